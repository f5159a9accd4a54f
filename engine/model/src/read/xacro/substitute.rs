//! `${expression}` and `$(command …)` in text.

use super::value::Value;
use super::{Expander, python};
use crate::{Diagnostic, Place};

impl Expander<'_> {
    /// What `text` stands for. A lone expression keeps its type.
    pub(super) fn substitute(&mut self, text: &str, scope: usize, place: &Place) -> Result<Value, Diagnostic> {
        self.spend(0, text.len(), place)?;
        let (mut parts, mut rest) = (Vec::new(), text);
        while !rest.is_empty() {
            let dollars = rest.len() - rest.trim_start_matches('$').len();
            let closer = match rest[dollars..].chars().next() {
                Some('{') if dollars > 0 => '}',
                Some('(') if dollars > 0 => ')',
                _ => {
                    let plain;
                    (plain, rest) = rest.split_at(rest[dollars..].find('$').map_or(rest.len(), |end| dollars + end));
                    parts.push(Value::from(plain));
                    continue;
                }
            };
            if dollars > 1 {
                parts.push(Value::from(&rest[1..=dollars]));
                rest = &rest[dollars + 1..];
                continue;
            }
            let unclosed = || place.error(format!("`{}` is never closed", &rest[..2])).help(format!("add `{closer}`"));
            let inside;
            (inside, rest) = rest[2..].split_once(closer).ok_or_else(unclosed)?;
            parts.push(self.nested(place, |this| {
                let inside = this.substitute(inside, scope, place)?.to_string();
                let value = if closer == '}' {
                    this.expression(&inside, scope, place)
                } else {
                    this.command(&inside, scope, place)
                };
                this.weigh(value?, place)
            })?);
        }
        Ok(match <[_; 1]>::try_from(parts) {
            Ok([only]) => only,
            Err(parts) => Value::from(parts.iter().map(Value::to_string).collect::<String>().as_str()),
        })
    }

    pub(super) fn expression(&mut self, text: &str, scope: usize, place: &Place) -> Result<Value, Diagnostic> {
        self.spend(text.len() / 4, 0, place)?;
        let syntax = python::parse(text).map_err(|fault| {
            place
                .error(format!("cannot read `{}`: {fault}", text.trim()))
                .help("what stands in `${}` is a Python expression")
        })?;
        self.evaluate(&syntax, scope, place)
    }

    pub(super) fn argument(&mut self, name: &str, place: &Place) -> Result<Value, Diagnostic> {
        self.wanted.insert(name.into());
        self.arguments.get(name).map(|value| value.as_str().into()).ok_or_else(|| {
            place
                .error(format!("the argument `{name}` has no value"))
                .help(format!("give it one with the option `arg={name}=VALUE`"))
        })
    }

    fn command(&mut self, text: &str, scope: usize, place: &Place) -> Result<Value, Diagnostic> {
        let text = match text.split_whitespace().collect::<Vec<_>>()[..] {
            ["arg", name] => return self.argument(name, place),
            ["eval", ..] => self.expression(&text.trim_start()["eval".len()..], scope, place)?.to_string(),
            // A package is often named only for meshes and plugins, so its absence matters once a file of it is opened.
            ["find" | "find-pkg-share", package] => {
                if !self.packages.contains_key(package) {
                    self.spend(super::MOST_STEPS / 200, 0, place)?;
                    let folder = self.files.package(package, self.path()).unwrap_or(format!("package://{package}"));
                    self.packages.insert(package.into(), folder);
                }
                self.packages[package].clone()
            }
            ["optenv", name, ref default @ ..] => self.files.variable(name).unwrap_or(default.join(" ")),
            ["env", name] => self.files.variable(name).ok_or_else(|| {
                place.error(format!("the environment variable `{name}` is not set")).help("set it, or use `optenv`")
            })?,
            // A path is taken from the current file's folder in any case.
            ["dirname"] => ".".into(),
            _ => {
                let error = place.error(format!("`$({text})` is not a substitution that is known here"));
                return Err(error.help("those are `arg`, `find`, `env`, `optenv`, `eval` and `dirname`"));
            }
        };
        Ok(text.as_str().into())
    }
}

//! Names, numbers and brackets, with the calls, indices and fields that follow them.

use std::rc::Rc;

use super::{Parsed, Parser};
use crate::code::lexer::Class;
use crate::code::tree::{Expression, Function, Kind, Statement};
use crate::format::Language;
use crate::read::Span;

impl Parser<'_> {
    pub(super) fn postfixed(&mut self) -> Parsed {
        let (depth, mut value) = (self.depth, self.primary()?);
        loop {
            let (next, start, language) = (self.peek(), value.span, self.language);
            if next.class != Class::Symbol || self.in_matrix && next.spaced {
                break;
            }
            let kind = match next.text {
                "(" => self.arguments_of(&value).map(|arguments| Kind::Call(value.into(), arguments))?,
                "[" if language != Language::Matlab => subscripted(value, self.arguments()?),
                "{" if language == Language::Matlab => Kind::Call(value.into(), self.arguments()?),
                "{" if language == Language::Rust && self.names_a_type(&value) => self.within(Self::record)?,
                "{" if language == Language::C && !next.spaced => Kind::Call(value.into(), self.arguments()?),
                "!" if language == Language::Rust && self.ahead(1).opens() => self.rust_macro(value)?,
                "'" | ".'" => {
                    self.take();
                    Kind::Transpose(value.into())
                }
                "." | "->" | "::" if language != Language::Python || next.is(".") => {
                    self.take();
                    match self.peek().class {
                        Class::Name => Kind::Member(value.into(), self.take().text.into()),
                        Class::Number => Kind::Index(value.into(), vec![self.primary()?]),
                        _ if self.skip_generics() => continue,
                        _ => return Err(self.stuck()),
                    }
                }
                "?" if language == Language::Rust && self.eat("?") => continue,
                "<" if language == Language::C && self.sees_template() => {
                    let start = self.at;
                    if !self.skip_generics() {
                        break;
                    }
                    value = self.as_cast(value, start);
                    continue;
                }
                _ => break,
            };
            self.deepen()?;
            value = self.made(kind, start);
        }
        self.depth = depth;
        Ok(value)
    }

    fn names_a_type(&self, value: &Expression) -> bool {
        let (Kind::Name(name) | Kind::Member(_, name)) = &value.kind else { return false };
        !self.in_condition && name.starts_with(char::is_uppercase)
    }

    /// Whether the `<` that comes next opens the arguments of a template, as in `cast<double>(x)`.
    fn sees_template(&self) -> bool {
        let is_inner = |count: &usize| {
            let token = self.ahead(*count);
            matches!(token.class, Class::Name | Class::Number) || token.is_any(&[",", "::"])
        };
        let length = (1..16).take_while(is_inner).count();
        self.ahead(length + 1).is(">") && self.ahead(length + 2).is_any(&["(", "::", "{"])
    }

    /// Passes over `<…>`, if that comes next.
    pub(super) fn skip_generics(&mut self) -> bool {
        if !self.peek().is("<") {
            return false;
        }
        let (start, mut depth) = (self.at, 0);
        while !self.is_done() && !self.peek().is_any(&[";", "{"]) && self.at < start + 200 {
            depth += i32::from(self.peek().is("<")) - i32::from(self.peek().is(">"));
            self.skip();
            if depth == 0 {
                return true;
            }
        }
        self.at = start;
        false
    }

    fn primary(&mut self) -> Parsed {
        let next = self.peek();
        let kind = match (next.class, next.text, self.language) {
            (Class::Number, ..) => Kind::Number(self.take().text.into()),
            (Class::Text, ..) => {
                while self.take().class == Class::Text && self.peek().class == Class::Text && !self.peek().spaced {}
                Kind::Text(next.text.into())
            }
            (Class::Name, "lambda", Language::Python) => self.python_lambda()?,
            (_, "|" | "||" | "move", Language::Rust) => self.closure()?,
            (_, "if" | "match" | "{" | "unsafe", Language::Rust) => Kind::Block(self.statement()),
            (Class::Name, ..) | (_, "~", Language::Matlab) | (_, "...", Language::Python) => {
                Kind::Name(self.take().text.into())
            }
            (_, "@", Language::Matlab) => self.matlab_handle()?,
            (_, "[", Language::C) => self.cpp_lambda()?,
            (_, "(" | "[" | "{", _) if next.partner.is_some() => {
                let inner = self.within(|parser| parser.bracket(next.text));
                inner.unwrap_or_else(|fault| Kind::Other(Rc::new(fault)))
            }
            _ => return Err(self.stuck()),
        };
        Ok(self.made(kind, next.span))
    }

    fn bracket(&mut self, opening: &str) -> Parsed<Kind> {
        match (opening, self.language) {
            ("[" | "{", Language::Matlab) => {
                self.in_matrix = true;
                self.rows()
            }
            ("{", Language::Python) => self.record(),
            ("{", Language::C) if self.peek().is(".") => self.record(),
            _ => {
                let mut entries = self.listed()?;
                if self.language == Language::Rust && self.eat(";") {
                    // `[0.0; 4]`
                    let filled = Expression { kind: Kind::Name("full".into()), span: self.peek().span };
                    entries.insert(0, self.expression()?);
                    return Ok(Kind::Call(filled.into(), entries));
                }
                let is_group = opening == "(" && entries.len() == 1 && !self.tokens[self.at - 1].is(",");
                Ok(if is_group { entries.remove(0).kind } else { Kind::List(entries) })
            }
        }
    }

    pub(super) fn arguments(&mut self) -> Parsed<Vec<Expression>> {
        let start = self.peek();
        self.within(Self::listed).or_else(|fault| match start.partner {
            Some(_) => Ok(vec![self.made(Kind::Other(Rc::new(fault)), start.span)]),
            None => Err(fault),
        })
    }

    fn listed(&mut self) -> Parsed<Vec<Expression>> {
        let mut entries = Vec::new();
        while !self.is_done() && !self.peek().is(";") {
            entries.push(self.argument()?);
            if !self.eat(",") {
                break;
            }
            while self.peek().class == Class::Newline {
                self.take();
            }
        }
        Ok(entries)
    }

    fn argument(&mut self) -> Parsed {
        let start = self.peek();
        if start.class == Class::Name && self.ahead(1).is("=") {
            self.at += 2;
            let value = self.expression()?;
            return Ok(self.made(Kind::Keyword(start.text.into(), value.into()), start.span));
        }
        let mut parts = [None, None, None];
        for (index, part) in parts.iter_mut().enumerate() {
            let is_slice = self.language == Language::Python && (index > 0 || self.peek().is(":"));
            if !is_slice || !self.is_done() && !self.peek().is_any(&[":", ","]) {
                *part = Some(Box::new(self.expression()?));
            }
            if self.language != Language::Python || !self.eat(":") {
                match part.take_if(|_| index == 0) {
                    Some(only) => return Ok(*only),
                    None => break,
                }
            }
        }
        Ok(self.made(Kind::Range(parts), start.span))
    }

    /// Entries parted by commas or spaces, in rows parted by semicolons or line breaks.
    pub(super) fn rows(&mut self) -> Parsed<Kind> {
        let mut rows = vec![Vec::new()];
        while !self.is_done() {
            if self.peek().is(";") || self.peek().class == Class::Newline {
                self.take();
                rows.push(Vec::new());
            } else if !self.eat(",") {
                let entry = self.expression()?;
                rows.last_mut().into_iter().zip([entry]).for_each(|(row, entry)| row.push(entry));
            }
        }
        rows.retain(|row| !row.is_empty());
        Ok(Kind::Rows(rows))
    }

    /// `'m': 1`, `m: 1`, `.m = 1` or a bare `m`, with commas between.
    fn record(&mut self) -> Parsed<Kind> {
        let mut fields = Vec::new();
        while !self.is_done() {
            if self.eat("..") {
                self.at = self.limit;
                break;
            }
            self.eat(".");
            let key = self.take();
            let value = match self.eat(":") || self.eat("=") {
                true => self.expression()?,
                false => key.as_name(),
            };
            fields.push((key.text.into(), value));
            if !self.eat(",") {
                break;
            }
        }
        Ok(Kind::Record(fields))
    }

    /// A function with no name, whose value is `value`.
    pub(super) fn lambda(&self, parameters: Vec<Expression>, value: Expression, start: Span) -> Kind {
        let body = match value.kind {
            Kind::Block(block) => super::rust::returning(block),
            _ => vec![Statement::Return(value)],
        };
        let parameters = parameters.into_iter().map(|parameter| (parameter, None)).collect();
        let (owner, span) = (self.owner.clone(), self.since(start));
        Kind::Lambda(Rc::new(Function { name: "".into(), owner, parameters, results: Vec::new(), body, span }))
    }
}

/// `p['m']` is a field, and `M[(0, 1)]` and `M[[0, 1]]` in Rust have two indices.
fn subscripted(base: Expression, mut indices: Vec<Expression>) -> Kind {
    match &mut indices[..] {
        [Expression { kind: Kind::Text(field), .. }] => Kind::Member(base.into(), field.clone()),
        _ => Kind::Index(base.into(), std::mem::take(&mut indices)),
    }
}

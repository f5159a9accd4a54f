//! The value of a Python expression.

use super::python::Python;
use super::value::Value;
use super::{Expander, MOST_DEPTH, functions};
use crate::{Diagnostic, Place};

const MODULES: [&str; 3] = ["math", "python", "xacro"];

fn fault(place: &Place) -> impl Fn(String) -> Diagnostic {
    |cause| place.error(format!("this has no value: {cause}")).help("check the expression, and the properties in it")
}

impl Expander<'_> {
    /// Counts the size of `value` as work. Lists share their parts, so their size can far exceed the work of making them.
    pub(super) fn weigh(&mut self, value: Value, place: &Place) -> Result<Value, Diagnostic> {
        let mut pending = vec![(&value, 0)];
        while let Some((part, depth)) = pending.pop() {
            let before = pending.len();
            match part {
                _ if depth > MOST_DEPTH => return Err(place.past_limit("this value nests deeper", MOST_DEPTH, "")),
                Value::Text(text) => self.spend(0, text.len(), place)?,
                Value::List(list) => pending.extend(list.iter().map(|item| (item, depth + 1))),
                Value::Dictionary(entries) => {
                    pending.extend(entries.iter().flat_map(|(a, b)| [(a, depth + 1), (b, depth + 1)]))
                }
                _ => {}
            }
            self.spend(pending.len() - before, 0, place)?;
        }
        Ok(value)
    }

    /// The same as `evaluate`, for an operand that is then worked through.
    fn operand(&mut self, syntax: &Python, scope: usize, place: &Place) -> Result<Value, Diagnostic> {
        let value = self.evaluate(syntax, scope, place)?;
        self.weigh(value, place)
    }

    pub(super) fn evaluate(&mut self, syntax: &Python, scope: usize, place: &Place) -> Result<Value, Diagnostic> {
        self.nested(place, |this| match syntax {
            Python::Constant(value) => Ok(value.clone()),
            Python::Name(name) => this.name(name, scope, place),
            Python::Not(inner) => Ok(Value::Bool(!this.evaluate(inner, scope, place)?.is_true())),
            Python::Chain(first, rest) => this.operations(first, rest, scope, place),
            Python::Comparison(first, rest) => this.comparison(first, rest, scope, place),
            Python::Choice(parts) => {
                let holds = this.evaluate(&parts[1], scope, place)?.is_true();
                this.evaluate(&parts[if holds { 0 } else { 2 }], scope, place)
            }
            Python::List(items) => {
                items.iter().map(|item| this.operand(item, scope, place)).collect::<Result<_, _>>().map(Value::List)
            }
            Python::Comprehension { item, names, list, condition } => {
                let list = this.operand(list, scope, place)?.items().map_err(fault(place))?;
                this.comprehension(item, names, list, condition.as_deref(), scope, place)
            }
            Python::Member(whole, name) => this.member(whole, name, scope, place),
            Python::Index(parts) => this.subscript(&parts[..], scope, place),
            Python::Slice(parts) => this.subscript(&parts[..], scope, place),
            Python::Call(function, arguments) => this.function(function, arguments, scope, place),
        })
    }

    fn name(&mut self, name: &str, scope: usize, place: &Place) -> Result<Value, Diagnostic> {
        self.lookup(name, scope, place)?.or_else(|| functions::constant(name)).ok_or_else(|| {
            let mut known: Vec<_> =
                self.chain(scope).flat_map(|scope| self.scopes[scope].properties.keys()).map(String::as_str).collect();
            known.sort_unstable();
            place.error(format!("there is no property `{name}`")).suggest(
                name,
                known,
                "define it with `<xacro:property>`",
            )
        })
    }

    fn is_module(&self, syntax: &Python, scope: usize) -> bool {
        matches!(syntax, Python::Name(name) if MODULES.contains(name) && self.find(name, scope).is_none())
    }

    fn member(&mut self, whole: &Python, name: &str, scope: usize, place: &Place) -> Result<Value, Diagnostic> {
        if self.is_module(whole, scope) {
            return functions::constant(name).ok_or_else(|| fault(place)(format!("there is no constant `{name}`")));
        }
        match self.evaluate(whole, scope, place)? {
            Value::Namespace(inner) => self.name(name, inner, place),
            whole => self.index(&whole, &name.into(), place),
        }
    }

    fn index(&mut self, whole: &Value, key: &Value, place: &Place) -> Result<Value, Diagnostic> {
        let steps = match whole {
            Value::Text(text) => text.len(),
            Value::Dictionary(entries) => entries.len() / 8,
            _ => 0,
        };
        self.spend(steps, 0, place)?;
        functions::index(whole, key).map_err(fault(place))
    }

    fn subscript(&mut self, parts: &[Python], scope: usize, place: &Place) -> Result<Value, Diagnostic> {
        let whole = self.evaluate(&parts[0], scope, place)?;
        match &parts[1..].iter().map(|part| self.operand(part, scope, place)).collect::<Result<Vec<_>, _>>()?[..] {
            [key] => self.index(&whole, key, place),
            bounds => functions::slice(&self.weigh(whole, place)?, bounds).map_err(fault(place)),
        }
    }

    fn operations(
        &mut self,
        first: &Python,
        rest: &[(&str, Python)],
        scope: usize,
        place: &Place,
    ) -> Result<Value, Diagnostic> {
        let mut value = self.evaluate(first, scope, place)?;
        for (operator, operand) in rest {
            value = match *operator {
                "and" | "or" if value.is_true() == (*operator == "or") => break,
                "and" | "or" => self.evaluate(operand, scope, place)?,
                _ => {
                    let (left, right) = (self.weigh(value, place)?, self.operand(operand, scope, place)?);
                    functions::operation(&left, operator, &right).map_err(fault(place))?
                }
            };
        }
        Ok(value)
    }

    fn comparison(
        &mut self,
        first: &Python,
        rest: &[(&str, Python)],
        scope: usize,
        place: &Place,
    ) -> Result<Value, Diagnostic> {
        let mut left = self.operand(first, scope, place)?;
        for (relation, operand) in rest {
            let right = self.operand(operand, scope, place)?;
            if !left.compare(relation, &right).map_err(fault(place))? {
                return Ok(Value::Bool(false));
            }
            left = right;
        }
        Ok(Value::Bool(true))
    }

    fn comprehension(
        &mut self,
        item: &Python,
        names: &[&str],
        list: Vec<Value>,
        condition: Option<&Python>,
        scope: usize,
        place: &Place,
    ) -> Result<Value, Diagnostic> {
        let (inner, mut items) = (self.new_scope(scope, false), Vec::new());
        for value in list {
            let values = if names.len() == 1 { vec![value] } else { value.items().map_err(fault(place))? };
            names.iter().zip(values).for_each(|(name, value)| self.define(name, value, inner));
            if condition.map(|test| self.evaluate(test, inner, place)).transpose()?.is_none_or(|test| test.is_true()) {
                items.push(self.operand(item, inner, place)?);
            }
        }
        Ok(Value::List(items.into()))
    }

    fn function(
        &mut self,
        function: &Python,
        given: &[(Option<&str>, Python)],
        scope: usize,
        place: &Place,
    ) -> Result<Value, Diagnostic> {
        let (name, receiver) = match function {
            Python::Name(name) => (*name, None),
            Python::Member(module, name) if self.is_module(module, scope) => (*name, None),
            Python::Member(receiver, name) => (*name, Some(self.operand(receiver, scope, place)?)),
            _ => return Err(fault(place)("only a function can be called".into())),
        };
        if let ("isinstance", [(_, value), (_, classes)]) = (name, given) {
            let value = self.evaluate(value, scope, place)?;
            let classes = if let Python::List(classes) = classes { classes } else { std::slice::from_ref(classes) };
            let is_one = |class: &Python| matches!(class, Python::Name(name) | Python::Member(_, name) if functions::is_instance(&value, name));
            return Ok(Value::Bool(classes.iter().any(is_one)));
        }
        let (mut arguments, mut keywords) = (Vec::new(), Vec::new());
        for (keyword, syntax) in given {
            match (keyword, self.operand(syntax, scope, place)?) {
                (None, value) => arguments.push(value),
                (Some(keyword), value) => keywords.push((Value::from(*keyword), value)),
            }
        }
        let value = match (name, receiver, &arguments[..]) {
            (_, Some(receiver), _) => functions::method(&receiver, name, &arguments, keywords),
            ("load_yaml", _, [Value::Text(file)]) => Ok(self.load_yaml(file, place)?),
            ("arg", _, [Value::Text(name)]) => Ok(self.argument(name, place)?),
            ("fatal", ..) => {
                let message = arguments.iter().map(Value::to_string).collect::<Vec<_>>().join(" ");
                return Err(place
                    .error(format!("the file says: {message}"))
                    .help("check the arguments that it is given"));
            }
            _ => functions::function(name, &arguments, keywords),
        };
        self.weigh(value.map_err(fault(place))?, place)
    }
}

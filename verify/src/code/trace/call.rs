//! The file's own functions: each followed alone, and again wherever it is called.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::builtin::Builtin;
use super::scope::{SHARED, Scope};
use super::{Closure, Event, Key, Tracer, Unit, Value, Var, Vector};
use crate::code::tree::{Expression, Function, Kind, Name};
use crate::format::Language;
use crate::read::{Fault, Span};
use crate::syntax::Id;

/// How many calls deep a formula is followed.
const MOST_CALLS: usize = 6;
/// Through how many assignments a unit looks back for its arrays, so that the work stays proportional to the file.
const MOST_RECALLED: usize = 4096;

/// Whether `function` is named as one that sets constants.
pub(super) fn sets_up(function: &Function) -> bool {
    let name = function.name.to_lowercase();
    let is_constructor =
        function.owner.as_ref() == Some(&function.name) || matches!(&*name, "new" | "default" | "main");
    is_constructor || ["init", "setup", "param", "config"].iter().any(|word| name.contains(word))
}

impl Tracer<'_> {
    pub(super) fn declare(&mut self, closure: &Closure) {
        let Function { name, owner, .. } = &*closure.function;
        let names = owner.iter().map(|owner| format!("{owner}.{name}").into()).chain([name.clone()]);
        self.functions.extend(names.map(|name: Name| (name, closure.clone())));
    }

    pub(super) fn queue(&mut self, closure: &Closure) {
        if self.queued.insert(closure.function.span.range().start) {
            self.pending.push_back(closure.clone());
        }
    }

    pub(super) fn call(&mut self, callee: &Expression, arguments: &[Expression], span: Span) -> Value {
        let held = self.key(callee).and_then(|key| self.find(&key));
        let (name, receiver) = match &callee.kind {
            Kind::Name(name) => (name.clone(), None),
            Kind::Member(receiver, name) => (name.clone(), Some(&**receiver)),
            _ => ("".into(), None),
        };
        let own = match (&held, receiver) {
            (Some(Value::Function(closure)), _) => Some(closure),
            (Some(_), _) => None,
            (None, Some(receiver)) if self.is_self(receiver) => {
                self.functions.get(&self.member_key(&name)).or(self.functions.get(&name))
            }
            (None, Some(_)) => self.functions.get(&name).filter(|_| Builtin::named(&name).is_none()),
            (None, None) => self.functions.get(&name),
        };
        if let Some(closure) = own.cloned() {
            return self.inline(&closure, arguments, span);
        }
        if held.is_none()
            && let Some(value) = self.library(&name, receiver, arguments, span)
        {
            return value;
        }
        let is_numeral = |argument: &Expression| matches!(argument.kind, Kind::Number(_) | Kind::Range(_));
        let is_time = matches!(arguments, [only] if only.is_named("t"));
        let may_index = matches!(self.trace.language, Language::Matlab | Language::C) && !arguments.is_empty();
        if may_index && (held.is_some() || arguments.iter().all(is_numeral)) {
            return self.indexed(callee, arguments, span);
        }
        // `theta(t)` in a symbolic script, and an input `u(t)`.
        if is_time && (held.is_some() || name.is_empty()) {
            return self.value(callee);
        }
        // A getter stands for the field that it gets.
        if name.len() > 3 && name.starts_with("get") && arguments.iter().all(|argument| argument.name().is_some()) {
            let object =
                receiver.map(|receiver| self.value(receiver)).unwrap_or_else(|| self.named(&"self".into(), span));
            return self.field(&object, &name, span);
        }
        self.unknown_call(&name, receiver, arguments, span)
    }

    fn unknown_call(
        &mut self,
        name: &str,
        receiver: Option<&Expression>,
        arguments: &[Expression],
        span: Span,
    ) -> Value {
        let keyword = |argument| match argument {
            &Expression { kind: Kind::Keyword(ref name, ref value), .. } => Some((name, &**value)),
            _ => None,
        };
        let builds = name.starts_with(char::is_uppercase) || name == "dict";
        if let Some(fields) =
            arguments.iter().map(keyword).collect::<Option<Vec<_>>>().filter(|all| builds && !all.is_empty())
        {
            return self.record(fields.into_iter());
        }
        let mut values = self.values(arguments);
        values.extend(receiver.filter(|receiver| receiver.path().is_none()).map(|receiver| self.value(receiver)));
        let is_formula = |value: &Value| match *value {
            Value::Node(id) => self.trace.datum(id).is_none() && !self.trace.is_numeral(id),
            Value::Cells(ref cells) => !cells.entries.is_empty(),
            _ => false,
        };
        let fault =
            Fault::new(span, format!("`{name}` is no function of this file's, nor one of mathematics that is known"));
        let gives_samples =
            name.starts_with("ode") || ["ivp", "integrat", "gradient", "interp"].iter().any(|word| name.contains(word));
        Value::Node(self.opaque(Rc::new(fault), !gives_samples && values.iter().any(is_formula)))
    }

    /// The parameters of `function`, without the object of a method.
    fn parameters<'f>(&self, function: &'f Function) -> &'f [(Expression, Option<Expression>)] {
        let is_method = function
            .parameters
            .first()
            .is_some_and(|(first, _)| self.is_self(first) || function.owner.is_some() && first.is_named("obj"));
        &function.parameters[usize::from(is_method)..]
    }

    /// Follows the body of `closure` in a new scope, whose parameters `bind` sets, and gives what `finish` makes of it.
    fn enter<T>(&mut self, closure: &Closure, bind: impl FnOnce(&mut Self), finish: impl FnOnce(&mut Self) -> T) -> T {
        let function = &closure.function;
        self.scopes.push(Scope::default());
        self.time += 1;
        let scope = std::mem::replace(&mut self.scope, self.scopes.len() - 1);
        let level = std::mem::replace(&mut self.level, self.time);
        let owner = std::mem::replace(&mut self.owner, function.owner.clone());
        let returned = std::mem::take(&mut self.returned);
        self.scopes[self.scope].outer = Some(closure.outer);
        self.calls.push(function.clone());
        for name in function.parameters.iter().filter_map(|(parameter, _)| parameter.name()) {
            self.write(self.scope, name.clone(), Some(Value::Text("none".into())));
        }
        bind(self);
        self.run(&function.body);
        if let Some(first) = function.results.first() {
            let results = self.values(&function.results);
            let value = if results.len() == 1 { results[0].clone() } else { Value::List(results.into()) };
            self.give_back(value, first);
        }
        let result = finish(self);
        self.calls.pop();
        (self.scope, self.level, self.owner, self.returned) = (scope, level, owner, returned);
        result
    }

    /// Notes a value that is returned. A formula that has no name yet takes the function's.
    pub(super) fn give_back(&mut self, value: Value, expression: &Expression) {
        let name = self.calls.last().map(|function| function.name.clone()).unwrap_or_default();
        // `np.array([a, b])` is one result, and `a, b` are two.
        let is_one = matches!(value, Value::Node(_)) || matches!(expression.kind, Kind::Call(..));
        let value = match value {
            Value::Node(_) | Value::List(_) if !name.is_empty() && is_one => self.stored(&name, value, expression.span),
            Value::Cells(ref cells) if !name.is_empty() && cells.shape.0 > 1 && cells.shape.1 > 1 => {
                let matrix = Value::Node(self.node_of(&value, expression.span));
                self.stored(&name, matrix, expression.span)
            }
            Value::Node(id) if self.trace.variable(id).is_none() => self.stored("result", value, expression.span),
            value => value,
        };
        if !self.is_inlined() {
            let own = expression.name().cloned().unwrap_or(name);
            self.note_vector(&own, &value, true);
        }
        self.returned.push(value);
    }

    fn inline(&mut self, closure: &Closure, arguments: &[Expression], span: Span) -> Value {
        let function = &closure.function;
        if self.calls.len() >= MOST_CALLS || self.calls.iter().any(|outer| Rc::ptr_eq(outer, function)) {
            return Value::Node(self.failed(span, "these calls are nested too deeply to follow"));
        }
        let is_keyword = |argument: &Expression| matches!(argument.kind, Kind::Keyword(..));
        let (placed, keywords) = arguments.split_at(arguments.iter().position(is_keyword).unwrap_or(arguments.len()));
        let (values, parameters) = (self.values(placed), self.parameters(function));
        let by_name = |argument: &Expression| match &argument.kind {
            Kind::Keyword(name, value) => Some((name.clone(), self.value(value))),
            _ => None,
        };
        let keywords: Vec<_> = keywords.iter().filter_map(by_name).collect();
        let bind = |tracer: &mut Self| {
            let events = tracer.unit.events.len();
            for (index, (parameter, default)) in parameters.iter().enumerate() {
                let keyword = keywords.iter().find(|(name, _)| Some(name) == parameter.name()).map(|(_, value)| value);
                let value = values.get(index).or(keyword).cloned();
                let value = value.or_else(|| Some(tracer.value(default.as_ref()?)));
                let value = value.unwrap_or_else(|| Value::Node(tracer.failed(span, "this call lacks an argument")));
                tracer.assign(parameter, value, parameter.span);
            }
            tracer.unit.events.truncate(events);
        };
        let finish = |tracer: &mut Self| {
            let filled = |(parameter, _): &(Expression, _)| {
                tracer.find(parameter.name()?).filter(|value| matches!(value, Value::Cells(_) | Value::Record(..)))
            };
            (parameters.iter().map(filled).collect::<Vec<_>>(), std::mem::take(&mut tracer.returned))
        };
        let (filled, returned) = self.enter(closure, bind, finish);
        // But for MATLAB, a function fills the very array that it is given.
        for (argument, value) in placed.iter().zip(filled).filter(|_| function.results.is_empty()) {
            value.into_iter().for_each(|value| self.replace(argument, value));
        }
        match &returned[..] {
            [] => Value::Node(self.unfollowed(span, "this function returns nothing")),
            [.., last] if !matches!(last, Value::Node(_)) => last.clone(),
            all => {
                let value = self.merged(all, span);
                self.name_choice(&value, &function.name);
                self.met(value, span)
            }
        }
    }

    /// Follows `closure` as a unit, with its arguments unknown.
    pub(super) fn follow_alone(&mut self, closure: &Closure) {
        let (function, start) = (&closure.function, self.journal.len());
        self.unit = Unit { name: function.name.clone(), span: function.span, ..Unit::default() };
        let parameters = self.parameters(function);
        let bind = |tracer: &mut Self| {
            for (parameter, default) in parameters {
                let name = parameter.name().map_or("", |name| name);
                let var = match default.as_ref().map(|default| tracer.value(default)) {
                    Some(Value::Node(number)) if tracer.is_scalar(number) => {
                        tracer.defined(name, number, parameter.span)
                    }
                    Some(Value::Text(text)) if &*text != "none" => {
                        tracer.assign(parameter, Value::Text(text), parameter.span);
                        continue;
                    }
                    _ => tracer.unknown(name, parameter.span),
                };
                tracer.unit.arguments.push(var);
                let value = Value::Node(tracer.used(var, parameter.span));
                if name.is_empty() {
                    tracer.assign(parameter, value, parameter.span)
                } else {
                    tracer.replace(parameter, value)
                }
            }
        };
        self.enter(closure, bind, Self::close_unit);
        // What a function leaves in a field is what the others find there, unless that is a formula already.
        for (_, name, value) in self.undo(start).into_iter().filter(|&(scope, ..)| scope == SHARED) {
            let is_formula = |tracer: &Self, value: &Value| match value {
                Value::Node(id) => tracer.trace.datum(*id).is_none(),
                Value::Cells(cells) => cells.entries.values().any(|&id| tracer.trace.datum(id).is_none()),
                _ => true,
            };
            let old = self.find(&name);
            if old.is_none_or(|old| !is_formula(self, &old) && (is_formula(self, &value) || sets_up(function))) {
                self.write(SHARED, name, Some(value));
            }
        }
    }

    /// Ends the unit, once the arrays that it leaves behind are noted.
    pub(super) fn close_unit(&mut self) {
        let mut names: Vec<_> = self
            .journal
            .iter()
            .rev()
            .take(MOST_RECALLED)
            .filter(|line| [self.scope, SHARED].contains(&line.0))
            .take(512)
            .map(|line| line.1.clone())
            .collect();
        names.sort();
        names.dedup();
        for name in names {
            if let Some(value @ (Value::Cells(_) | Value::Record(..))) = self.find(&name) {
                let is_argument = self.unit.arguments.iter().any(|&var| self.trace[var].name == name);
                self.note_vector(&name, &value, is_argument);
            }
        }
        let named = |event: &Event| if let Event::Set(var) = event { Some(*var) } else { None };
        for var in self.unit.events.iter().filter_map(named).collect::<Vec<_>>() {
            let (name, node) = (self.trace[var].name.clone(), self.trace[var].node);
            if self.may_go_on(self.trace[var].span)
                && !self.trace[var].is_inlined
                && !self.trace[var].is_partial
                && self.trace.syntax.value(node).is_vector()
            {
                let value = Value::Node(self.used(var, self.trace[var].span));
                self.note_vector(&name, &value, false);
            }
        }
        self.trace.units.push(std::mem::take(&mut self.unit));
    }

    fn note_vector(&mut self, name: &Name, value: &Value, is_returned: bool) {
        let mut entries = match value {
            Value::Record(fields, _) => {
                let scalar = |(field, value): (&Name, &Value)| match *value {
                    Value::Node(id) => self.trace.syntax.scalar(id).map(|_| (Key::Field(field.clone()), id)),
                    _ => None,
                };
                fields.iter().filter_map(scalar).collect()
            }
            _ => (0..).map(Key::Index).zip(self.scalars(value)).collect::<Vec<_>>(),
        };
        // Constants that ride at the end of a state have no rate.
        while entries.len() > self.state_size()
            && entries.pop_if(|(_, id)| self.integer(*id) == Some(0) && self.trace.is_numeral(*id)).is_some()
        {}
        // An entry of the state has a rate even if no formula uses it.
        let array = |var: Var| match self.trace[var].parent {
            Some((array, Key::Index(1..))) if self.trace[array].body.is_none() => Some(array),
            _ => None,
        };
        let formulas = entries.iter().map(|&(_, id)| id).filter(|_| entries.len() == self.state_size());
        for array in self.trace.variables_in(formulas).into_iter().filter_map(array).collect::<BTreeSet<_>>() {
            (0..entries.len() as i64).for_each(|index| _ = self.part(array, Key::Index(index), self.trace[array].span));
        }
        if let Value::Record(fields, _) = value {
            for (field, part) in fields.iter().filter(|(_, part)| matches!(part, Value::Cells(_))) {
                self.note_vector(field, part, is_returned);
            }
        }
        if let Value::List(parts) = value {
            // MATLAB's `[dx, y] = f(…)` returns the rates and something else.
            for part in parts.iter().filter(|part| matches!(part, Value::Cells(_))) {
                self.note_vector(name, part, is_returned);
            }
        }
        let name = name.rsplit('.').next().unwrap_or_default().into();
        self.unit.vectors.extend((!entries.is_empty()).then_some(Vector { name, entries, is_returned }));
    }

    /// The entries of a list or of a vector.
    fn scalars(&mut self, value: &Value) -> Vec<Id> {
        if let Value::List(parts) = value {
            return parts.iter().flat_map(|part| self.scalars(part)).collect();
        }
        let id = self.node_of(value, Span::default());
        if matches!(self.shape(id), (1, _) | (_, 1)) { self.entries(id) } else { Vec::new() }
    }
}

//! Assignments to names, fields, entries and lists of them.

use std::rc::Rc;

use super::array::{LONGEST, Pick};
use super::call::sets_up;
use super::{Cells, Event, Key, Tracer, Value, Var};
use crate::code::tree::{Expression, Kind, Name};
use crate::format::Language;
use crate::read::Span;
use crate::syntax::{Form, Id};

impl Tracer<'_> {
    pub(super) fn assignment(&mut self, targets: &[Expression], value: &Expression, span: Span) {
        // Each pair of `a, b = x, y` is a statement of its own.
        if let ([Expression { kind: Kind::List(targets), .. }], Kind::List(parts)) = (targets, &value.kind)
            && targets.len() == parts.len()
        {
            let values: Vec<_> = parts.iter().map(|part| self.value(part)).collect();
            return targets
                .iter()
                .zip(values)
                .zip(parts)
                .for_each(|((to, value), part)| self.assign(to, value, part.span));
        }
        let is_limit = self.limits(&targets[0], value);
        let result = self.value(value);
        if is_limit {
            return self.unit.events.push(Event::Passed(span, "it only keeps a value within bounds"));
        }
        targets.iter().for_each(|target| self.assign(target, result.clone(), span));
    }

    pub(super) fn assign(&mut self, target: &Expression, value: Value, span: Span) {
        if let Some(key) = self.key(target) {
            let name = key.trim_end_matches("[]").rsplit('.').next().unwrap_or_default();
            let old = self.find(&key).or_else(|| target.name().is_none().then(|| self.value(target)));
            let old = old.or_else(|| self.outside.get(&key).map(|&var| Value::Node(self.trace[var].node)));
            if let Some(value) = self.renewed(name, old, value, span) {
                if key.contains('.') {
                    self.note_field(&name.into(), &value);
                }
                self.set(&key, value);
            }
            return;
        }
        match &target.kind {
            Kind::List(targets) => self.unpack(targets, &value, span),
            Kind::Rows(rows) => self.unpack(&rows.concat(), &value, span),
            Kind::Record(fields) => fields.iter().for_each(|(field, target)| {
                let part = self.field(&value, field, target.span);
                self.assign(target, part, span);
            }),
            Kind::Member(base, field) => {
                let holder = self.value(base);
                let old = self.field(&holder, field, target.span);
                if let Some(value) = self.renewed(field, Some(old), value, span) {
                    self.note_field(field, &value);
                    self.set_as_part(&value, field);
                    self.replace(target, value);
                }
            }
            // Eigen's `M.noalias() = …`.
            Kind::Call(callee, none) if none.is_empty() => {
                if let Kind::Member(base, _) = &callee.kind {
                    self.assign(base, value, span);
                }
            }
            Kind::Index(..) | Kind::Call(..) => self.assign_entries(target, value, span),
            _ => {}
        }
    }

    fn unpack(&mut self, targets: &[Expression], value: &Value, span: Span) {
        let parts = if targets.len() == 1 && self.trace.language == Language::Matlab {
            vec![value.clone()]
        } else {
            self.unpacked(value, targets.len(), span)
        };
        targets.iter().zip(parts).for_each(|(target, part)| self.assign(target, part, span));
    }

    /// What a name holds once `value` takes the place of `old`. `None` if it still stands for what it did.
    fn renewed(&mut self, name: &str, old: Option<Value>, value: Value, span: Span) -> Option<Value> {
        let old = if let Some(Value::Node(old)) = old { Some(old) } else { None };
        if let Value::Node(body) = value {
            if let Some(state) = self.step(name, old, body, span) {
                let is_in_place = old.and_then(|old| self.state(old)) == Some(state);
                return (!is_in_place).then(|| Value::Node(self.used(state, span)));
            }
            if let Some(old) = old.and_then(|old| self.trace.variable(old)) {
                let is_built_on = self.trace.syntax.reach([body], false).contains(&self.trace[old].node);
                self.edit(old).is_partial |= is_built_on && self.trace.variable(body).is_none();
            }
        }
        Some(self.stored(name, value, span))
    }

    /// `value` as a variable called `name`, if it is a scalar or a matrix.
    pub(super) fn stored(&mut self, name: &str, value: Value, span: Span) -> Value {
        let body = match &value {
            Value::Node(body) => *body,
            Value::List(entries) if self.is_table(entries) => self.node_of(&value, span),
            _ => return value,
        };
        // After `m2 = m1` the two are constants of their own, which happen to be equal.
        let digits = |name: &str| name.chars().filter(char::is_ascii_digit).collect::<String>();
        let is_other = |&var: &Var| {
            ![String::new(), digits(name)].contains(&digits(&self.trace[var].name)) && !digits(name).is_empty()
        };
        let twin = self
            .trace
            .datum(body)
            .filter(|twin| is_other(twin) || self.trace[*twin].aliases.iter().take(8).any(is_other));
        let body =
            twin.and_then(|twin| self.trace[twin].body.filter(|_| self.trace[twin].parent.is_none())).unwrap_or(body);
        // Each number of a list is a datum of its own, as the masses are in `m = [1, 2]`.
        let is_data = self.trace.syntax.value(body).is_vector() && self.trace.is_numeral(body);
        let numbers = if is_data { self.entries(body) } else { Vec::new() };
        let data: Vec<_> =
            (1..).zip(numbers).map(|(index, number)| self.defined(&format!("{name}_{index}"), number, span)).collect();
        let uses = data.iter().map(|&datum| self.used(datum, span)).collect();
        let body =
            if is_data { self.matrix(if self.shape(body).0 == 1 { data.len() } else { 1 }, uses, span) } else { body };
        let var = self.defined(name, body, span);
        self.edit(var).has_parts = is_data;
        for (index, datum) in (0..).zip(data) {
            self.edit(datum).parent = Some((var, Key::Index(index)));
            self.trace.children.insert((var, Key::Index(index)), datum);
        }
        self.unit.events.push(Event::Set(var));
        Value::Node(self.used(var, span))
    }

    /// Notes that `label` says where `value` is put, and not what it is: `rates.theta = omega` does not rename `omega`.
    pub(super) fn set_as_part(&mut self, value: &Value, label: &str) {
        if let Value::Node(id) = *value
            && let Some(var) = self.trace.variable(id).filter(|&var| *self.trace[var].name == *label)
        {
            self.edit(var).is_entry = true;
            self.edit(self.trace.root(var)).aliases.pop_if(|alias| *alias == var);
        }
    }

    /// `list.append(x)`, unless the list gathers the steps of a simulation.
    pub(super) fn append(&mut self, call: &Expression) -> Option<()> {
        let Kind::Call(callee, arguments) = &call.kind else { return None };
        let (Kind::Member(list, method), [entry]) = (&callee.kind, &arguments[..]) else { return None };
        let key =
            self.key(list).filter(|_| matches!(&**method, "append" | "push" | "push_back") && self.open_loops == 0)?;
        let old = self.find(&key)?;
        let mut cells = self.cells_of(&old, call.span);
        let (label, value) = (format!("{key}_{}", cells.shape.0 + 1), self.formula(entry));
        if self.is_scalar(value) && cells.shape.0 < LONGEST && cells.shape.1 <= 1 {
            let value = self.stored(&label, Value::Node(value), call.span);
            self.set_as_part(&value, &label);
            cells.entries.insert((cells.shape.0, 0), self.node_of(&value, call.span));
            cells.shape = (cells.shape.0 + 1, 1);
            self.set(&key, Value::Cells(Rc::new(cells)));
        }
        Some(())
    }

    /// Whether `entries` are scalars, or rows of scalars of one length.
    fn is_table(&self, entries: &[Value]) -> bool {
        let is_scalar = |value: &Value| matches!(value, Value::Node(id) if self.is_scalar(*id));
        let width = |value: &Value| match value {
            Value::List(row) => row.iter().all(is_scalar).then_some(row.len()),
            _ => is_scalar(value).then_some(0),
        };
        entries.first().and_then(width).is_some_and(|first| entries.iter().all(|entry| width(entry) == Some(first)))
    }

    /// Remembers what a field is set to at the start, for a structure that reaches a function as an unknown.
    pub(super) fn note_field(&mut self, field: &Name, value: &Value) {
        if let Value::Node(id) = *value
            && self.calls.last().is_none_or(|function| sets_up(function))
        {
            let syntax = &self.trace.syntax;
            let known = self.fields.entry(field.clone()).or_insert(Some(id));
            *known = known.filter(|&known| syntax.value(known).entries() == syntax.value(id).entries());
        }
    }

    /// Puts `value` where `target` is kept, with no new variable.
    pub(super) fn replace(&mut self, target: &Expression, value: Value) {
        match (self.key(target), &target.kind) {
            (Some(key), _) => self.set(&key, value),
            (None, Kind::Member(base, field)) => {
                let (mut fields, rest) = match self.value(base) {
                    Value::Record(fields, rest) => (fields, rest),
                    Value::Node(rest) => (Rc::default(), Some(rest)),
                    _ => (Rc::default(), None),
                };

                Rc::make_mut(&mut fields).insert(field.clone(), value);
                let record = self.bounded(Value::Record(fields, rest), target.span);
                self.replace(base, record);
            }
            _ => {}
        }
    }

    fn assign_entries(&mut self, target: &Expression, value: Value, span: Span) {
        let (mut base, mut picks) = (target, Vec::new());
        while let Kind::Index(inner, indices) | Kind::Call(inner, indices) = &base.kind {
            picks.splice(0..0, self.picks(indices));
            base = inner;
        }
        let sample = self.sample(base, &mut picks);
        let base = sample.as_ref().unwrap_or(base);
        if picks.iter().all(|pick| pick.is_all()) {
            return self.assign(base, value, span);
        }
        let (old, path) = (self.value(base), base.path().unwrap_or_default());
        let name = path.trim_end_matches("[]").rsplit('.').next().unwrap_or_default();
        let mut cells = self.cells_of(&old, span);
        let body = self.node_of(&value, span);
        let Some(indices) = self.indices(&cells, &picks, body) else {
            let unknown = self.failed(target.span, "which entries this sets is not known");
            return self.replace(base, Value::Node(unknown));
        };
        let label = match (&indices[..], picks.len()) {
            ([(row, column)], 1) => format!("{name}_{}", row + column + 1),
            ([(row, 0)], _) if cells.shape.1 == 1 => format!("{name}_{}", row + 1),
            ([(row, column)], _) => format!("{name}_{}{}", row + 1, column + 1),
            _ => format!("{name}_part"),
        };
        let is_set = cells.rest.is_some() || cells.entries.contains_key(&indices[0]);
        let before = (indices.len() == 1 && is_set).then(|| self.picked(&old, &picks, span));
        let body = self.as_vector(body, indices.len());
        let Some(Value::Node(part)) = self.renewed(&label, before, Value::Node(body), span) else { return };
        self.set_as_part(&Value::Node(part), &label);
        let entries = self.entries(part);
        for (index, &entry) in indices.into_iter().zip(entries.iter().cycle()) {
            cells.shape = (cells.shape.0.max(index.0 + 1), cells.shape.1.max(index.1 + 1));
            cells.entries.insert(index, entry);
        }
        self.replace(base, Value::Cells(Rc::new(cells)));
    }

    /// The rows and columns that `picks` set to `body`.
    fn indices(&self, cells: &Cells, picks: &[Pick], body: Id) -> Option<Vec<(usize, usize)>> {
        let ((rows, columns), size) = (cells.shape, self.trace.syntax.value(body).entries().len());
        let length = |pick: Pick, known: usize| match pick {
            Pick::Several(start @ 0.., None, step) if size > 1 => known.max(start as usize + (size - 1) * step + 1),
            _ if known == 0 => self.state_size(),
            _ => known,
        };
        // A whole axis of no known length runs over samples.
        let picks: Vec<_> = picks
            .iter()
            .zip([rows, columns])
            .filter(|(pick, known)| !pick.is_all() || *known > 1 || size > 1)
            .collect();
        let (down, across) = match picks[..] {
            [(only, _)] if rows == 1 && columns > 1 => (vec![0], only.indices(length(*only, columns))?),
            [(only, _)] => (only.indices(length(*only, rows))?, (0..columns.max(1)).collect()),
            [(down, _), (across, _)] => (
                down.indices(if rows > 0 { rows } else { size })?,
                across.indices(if columns > 0 { columns } else { size })?,
            ),
            _ => return None,
        };
        Some(down.iter().flat_map(|&row| across.iter().map(move |&column| (row, column))).collect())
    }

    fn cells_of(&mut self, value: &Value, span: Span) -> Cells {
        if let Value::Cells(cells) = value {
            self.work += cells.entries.len() / 8;
            return Cells::clone(cells);
        }
        let id = self.node_of(value, span);
        if self.is_scalar(id) {
            return Cells { rest: self.unknown_at(id).map(|_| id), ..Cells::default() };
        }
        let (shape, entries) = (self.shape(id), self.entries(id));
        let entries = entries.into_iter().enumerate().map(|(index, id)| ((index / shape.1, index % shape.1), id));
        Cells { entries: entries.collect(), shape, rest: None }
    }

    /// Eigen's `M << a, b, c, d`.
    pub(super) fn fill(&mut self, target: &Expression, entries: &[Expression], span: Span) {
        let parts: Vec<_> = entries.iter().map(|entry| self.formula(entry)).collect();
        let entries: Vec<_> = parts.into_iter().flat_map(|part| self.entries(part)).collect();
        let side = entries.len().isqrt();
        let is_matrix = match self.value(target) {
            Value::Cells(cells) => cells.shape.1 > 1,
            // A member is declared in a header, and its capital is all that there is to go by.
            _ => target.name().is_some_and(|name| {
                self.matrices.contains(name) || self.find(name).is_none() && name.starts_with(char::is_uppercase)
            }),
        };
        let body = self.node(
            Form::Matrix { columns: if is_matrix && side * side == entries.len() { side } else { 1 }, entries },
            span,
        );
        self.assign(target, Value::Node(body), span);
    }
}

//! Statements in order. Every arm of a branch is followed, and a loop once, unless it runs over a few entries.

use std::rc::Rc;

use super::array::LONGEST;
use super::scope::{SHARED, TOP};
use super::{Cells, Closure, Event, Tracer, Value};
use crate::code::tree::{Block, Expression, Kind, Name, Statement, walk};
use crate::format::Language;
use crate::read::Span;

impl Tracer<'_> {
    /// Follows `block`, and says whether it always returns.
    pub(super) fn run(&mut self, block: &[Statement]) -> bool {
        self.depth += 1;
        let returns = block.iter().any(|statement| self.trace.limit.is_some() || self.statement(statement));
        self.depth -= 1;
        returns
    }

    fn statement(&mut self, statement: &Statement) -> bool {
        match statement {
            Statement::Assign { targets, value, span } => self.assignment(targets, value, *span),
            Statement::Fill { target, entries, span } => self.fill(target, entries, *span),
            Statement::Declare { name, is_matrix } => {
                _ = if *is_matrix { self.matrices.insert(name.clone()) } else { self.matrices.remove(name) };
                let unset = self.unknown(name, Span::default());
                let value = Value::Node(self.used(unset, Span::default()));
                self.write(self.scope, name.clone(), Some(value));
            }
            Statement::Evaluate(expression) => self.append(expression).unwrap_or_else(|| _ = self.value(expression)),
            Statement::Return(expression) => {
                let value = self.value(expression);
                self.give_back(value, expression);
                return true;
            }
            Statement::Branch(arms) => return self.branch(arms),
            Statement::Loop(heading, body) => self.repeat(heading.as_ref(), body),
            Statement::Function(function) => {
                let closure = Closure { function: function.clone(), outer: (self.scope, self.time) };
                self.declare(&closure);
                self.queue(&closure);
                if function.owner.is_none() && self.trace.language == Language::Python {
                    self.set(&function.name, Value::Function(closure));
                }
            }
            Statement::Class(name, body) => self.class(name, body),
        }
        false
    }

    /// What the body of a class sets is also a field of its objects.
    fn class(&mut self, name: &Name, body: &[Statement]) {
        let (outer, start) = (self.owner.replace(name.clone()), self.journal.len());
        self.run(body);
        let set: Vec<_> = self.journal[start..].iter().map(|(scope, field, _)| (*scope, field.clone())).collect();
        for (scope, field) in set {
            if let Some(value) = self.scopes[scope].latest(&field).filter(|_| scope == TOP) {
                self.note_field(&field, &value);
                self.write(SHARED, self.member_key(&field), Some(value));
            }
        }
        self.owner = outer;
    }

    fn branch(&mut self, arms: &[(Option<Expression>, Block)]) -> bool {
        // A mode chooses among mechanisms, but an inequality only parts the states of one.
        let is_mode =
            !arms.iter().filter_map(|(test, _)| test.as_ref()).any(|test| matches!(test.kind, Kind::Inequality));
        let (mut outcomes, mut is_settled, mut all_return) = (Vec::new(), false, true);
        for (condition, body) in arms {
            let holds = condition.as_ref().map_or(Some(true), |condition| self.truth(condition));
            if is_settled || holds == Some(false) {
                walk(body, &mut |statement| {
                    if let Statement::Assign { span, .. } = statement {
                        self.unit.events.push(Event::Passed(*span, "its branch is not the one that is chosen"));
                    }
                });
                continue;
            }
            is_settled = holds == Some(true);
            let start = self.journal.len();
            let is_open = usize::from(is_mode && (holds.is_none() || arms.len() > 1));
            self.open_branches += is_open;
            let returns = self.run(body);
            self.open_branches -= is_open;
            let changes = self.undo(start);
            all_return &= returns;
            outcomes.extend((!returns).then_some(changes));
        }
        outcomes.extend((!is_settled).then(Vec::new));
        let mut names: Vec<_> = outcomes.iter().flatten().map(|(scope, name, _)| (*scope, name.clone())).collect();
        names.sort();
        names.dedup();
        self.work += names.len() * names.len() / 64;
        for (scope, name) in names.into_iter().filter(|_| !outcomes.is_empty()) {
            let old = self.scopes[scope].latest(&name);
            let new = |changes: &Vec<(usize, Name, Value)>| {
                let found = changes.iter().find(|(its, other, _)| *its == scope && *other == name);
                found.map(|(.., value)| value.clone()).or(old.clone())
            };
            let mut values: Vec<_> = outcomes.iter().filter_map(new).collect();
            // Where a branch is not taken, the value from before it holds, and it goes first.
            values.rotate_right(usize::from(!is_settled && old.is_some()));
            let value = self.merged(&values, Span::default());
            self.name_choice(&value, name.rsplit('.').next().unwrap_or_default());
            self.write(scope, name, Some(value));
        }
        is_settled && all_return
    }

    /// One value for several that a condition chooses among. A lone formula is taken for the rule and the rest for
    /// exceptions to it, such as a limit or a guard against dividing by zero.
    pub(super) fn merged(&mut self, values: &[Value], span: Span) -> Value {
        let mut nodes = Vec::new();
        for value in values {
            match value {
                Value::Node(id) => nodes.push(*id),
                Value::Cells(cells)
                    if cells.entries.is_empty() && values.iter().any(|value| matches!(value, Value::Node(_))) => {}
                Value::Cells(_) => return self.merged_cells(values, span),
                other => return other.clone(),
            }
        }
        let trace = &self.trace;
        let root = |id| trace.variable(id).map(|var| trace.root(var));
        nodes.dedup_by(|a, b| a == b || root(*a).is_some() && root(*a) == root(*b));
        let formulas: Vec<_> =
            nodes.iter().copied().filter(|&id| trace.datum(id).is_none() && !trace.is_numeral(id)).collect();
        let span =
            if span == Span::default() { nodes.last().map_or(span, |&last| trace.syntax.span(last)) } else { span };
        match (&nodes[..], &formulas[..]) {
            ([only], _) | (_, [only]) => Value::Node(*only),
            ([first, ..], []) if self.unknown_at(*first).is_some() => Value::Node(*first),
            _ => {
                let id = self.unfollowed(span, "this value depends on a condition");
                self.trace.variable(id).into_iter().for_each(|var| self.edit(var).choices = formulas.clone());
                Value::Node(id)
            }
        }
    }

    /// Names the unknown that [`Self::merged`] may have made.
    pub(super) fn name_choice(&mut self, value: &Value, name: &str) {
        if let Value::Node(id) = *value
            && let Some(var) = self.trace.named_by(id).filter(|&var| self.trace[var].name.is_empty())
        {
            self.edit(var).name = name.into();
        }
    }

    fn merged_cells(&mut self, values: &[Value], span: Span) -> Value {
        let all: Vec<_> = values
            .iter()
            .filter_map(|value| if let Value::Cells(cells) = value { Some(cells) } else { None })
            .collect();
        let mut merged = Cells::clone(all[0]);
        for cells in &all {
            merged.shape = (merged.shape.0.max(cells.shape.0), merged.shape.1.max(cells.shape.1));
            merged.entries.extend(&cells.entries);
        }
        for (index, entry) in &mut merged.entries {
            let choices: Vec<_> =
                all.iter().filter_map(|cells| Some(Value::Node(*cells.entries.get(index)?))).collect();
            let choice = self.merged(&choices, span);
            *entry = self.node_of(&choice, span);
        }
        Value::Cells(Rc::new(merged))
    }

    fn repeat(&mut self, heading: Option<&(Expression, Expression)>, body: &[Statement]) {
        if let Some((variable, over)) = heading {
            if let Some(indices) =
                self.counted(over).filter(|indices| indices.len() <= self.state_size().clamp(4, LONGEST))
            {
                for index in indices {
                    let index = Value::Node(self.whole(index));
                    self.key(variable).into_iter().for_each(|key| self.write(self.scope, key, Some(index.clone())));
                    self.run(body);
                }
                return;
            }
            let any = self.unfollowed(variable.span, "this changes as the loop goes round");
            self.assign(variable, Value::Node(any), variable.span);
        }
        self.time += 1;
        let outer = std::mem::replace(&mut self.level, self.time);
        self.open_loops += 1;
        self.run(body);
        (self.level, self.open_loops) = (outer, self.open_loops - 1);
    }

    /// The whole numbers of a range whose ends are known.
    fn counted(&mut self, over: &Expression) -> Option<std::ops::Range<usize>> {
        let (start, end) = match &over.kind {
            Kind::Range([Some(start), Some(end), None]) => (Some(&**start), &**end),
            Kind::Call(callee, bounds) if callee.path().is_some_and(|name| name.ends_with("range")) => {
                match &bounds[..] {
                    [end] => (None, end),
                    [start, end] => (Some(start), end),
                    _ => return None,
                }
            }
            _ => return None,
        };
        let mut whole = |bound| {
            let id = self.formula(bound);
            usize::try_from(self.integer(id)?).ok()
        };
        let (start, end) = (start.map_or(Some(0), &mut whole)?, whole(end)?);
        Some(start..end + usize::from(self.trace.language == Language::Matlab)).filter(|range| !range.is_empty())
    }
}

//! What each name holds.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Key, Tracer, Value, Var};
use crate::code::tree::{Expression, Kind, Name};
use crate::format::Language;
use crate::read::Span;
use crate::syntax::Id;

/// The file's top level.
pub(super) const TOP: usize = 0;
/// What functions share: the fields of `self` as `Owner.field`, and C's globals and members.
pub(super) const SHARED: usize = 1;

#[derive(Default)]
pub(super) struct Scope {
    /// Each value that a name has had, with when it got it. A function sees those of the time of its definition.
    names: FxHashMap<Name, Vec<(usize, Option<Value>)>>,
    pub outer: Option<(usize, usize)>,
}

impl Scope {
    pub fn latest(&self, name: &str) -> Option<Value> {
        self.names.get(name)?.last()?.1.clone()
    }

    /// The value at `time`, or else the first that was given later.
    fn at(&self, name: &str, time: usize) -> Option<Value> {
        let history = self.names.get(name)?;
        let index = history.partition_point(|&(when, _)| when <= time).saturating_sub(1);
        history[index..].iter().find_map(|(_, value)| value.clone())
    }
}

impl Tracer<'_> {
    pub(super) fn write(&mut self, scope: usize, name: Name, value: Option<Value>) {
        self.time += 1;
        self.journal.push((scope, name.clone(), self.scopes[scope].latest(&name)));
        self.scopes[scope].names.entry(name).or_default().push((self.time, value));
    }

    /// Takes back the changes since the journal had `length` lines, and gives the values that they had led to.
    pub(super) fn undo(&mut self, length: usize) -> Vec<(usize, Name, Value)> {
        let (mut changes, lines) = (FxHashMap::default(), self.journal.split_off(length));
        self.work += lines.len();
        for (index, (scope, name, old)) in lines.into_iter().enumerate().rev() {
            changes.entry((scope, name.clone())).or_insert((index, self.scopes[scope].latest(&name)));
            self.write(scope, name, old);
        }
        self.journal.truncate(length);
        let mut changes: Vec<_> = changes.into_iter().collect();
        changes.sort_by_key(|(_, (index, _))| *index);
        changes.into_iter().filter_map(|((scope, name), (_, value))| Some((scope, name, value?))).collect()
    }

    pub(super) fn find(&self, name: &str) -> Option<Value> {
        let own = self.scopes[self.scope].latest(name).or_else(|| self.scopes[SHARED].latest(name));
        let mut outers = std::iter::successors(self.scopes[self.scope].outer, |&(scope, _)| self.scopes[scope].outer);
        own.or_else(|| outers.find_map(|(scope, time)| self.scopes[scope].at(name, time)))
    }

    /// The unknown for a name that nothing sets.
    pub(super) fn outsider(&mut self, name: &str, span: Span) -> Var {
        self.outside.get(name).copied().unwrap_or_else(|| {
            let var = self.unknown(name.trim_end_matches("[]").rsplit('.').next().unwrap_or(name), span);
            self.edit(var).level = 0;
            self.outside.insert(name.into(), var);
            var
        })
    }

    /// The name under which `expression` is kept, if it is a variable or a field of `self`.
    pub(super) fn key(&self, expression: &Expression) -> Option<Name> {
        match &expression.kind {
            Kind::Name(name) => Some(name.clone()),
            Kind::Member(base, field) if self.is_self(base) => Some(self.member_key(field)),
            _ => None,
        }
    }

    pub(super) fn is_self(&self, expression: &Expression) -> bool {
        expression.name().is_some_and(|name| {
            matches!(&**name, "self" | "this" | "Self" | "cls") || self.owner.is_some() && &**name == "obj"
        })
    }

    pub(super) fn member_key(&self, field: &str) -> Name {
        match self.trace.language {
            Language::C => field.into(),
            _ => format!("{}.{field}", self.owner.as_deref().unwrap_or("self")).into(),
        }
    }

    /// Gives `key` its value, in the scope where it lives.
    pub(super) fn set(&mut self, key: &Name, value: Value) {
        let is_undeclared = || self.scope != TOP && self.scopes[self.scope].latest(key).is_none();
        let is_shared = key.contains('.') || self.trace.language == Language::C && is_undeclared();
        self.write(if is_shared { SHARED } else { self.scope }, key.clone(), Some(value));
    }

    /// The entry or the field of an unknown.
    pub(super) fn part(&mut self, parent: Var, key: Key, span: Span) -> Id {
        let child = self.trace.child(parent, key.clone()).unwrap_or_else(|| {
            let child = match &key {
                Key::Field(name) if let Some(&Some(start)) = self.fields.get(name) => {
                    // A number is copied, since two structures that share a field's name need not share its meaning.
                    let number = self.trace.datum(start).map(|datum| self.trace[datum].body);
                    match number.unwrap_or(Some(start)) {
                        Some(body) => self.defined(name, body, span),
                        None => self.unknown(name, span),
                    }
                }
                Key::Field(name) => self.unknown(name, span),
                Key::Index(_) => self.unknown("", span),
            };
            let (fault, level) = (self.trace[parent].fault.as_ref().map(Rc::clone), self.trace[parent].level);
            let hides_formula = self.trace[parent].hides_formula;
            let variable = self.edit(child);
            (variable.parent, variable.fault, variable.level) = (Some((parent, key.clone())), fault, level);
            variable.hides_formula = hides_formula;
            self.edit(parent).has_parts |= key != Key::Index(0);
            self.trace.children.insert((parent, key), child);
            child
        });
        self.used(child, span)
    }

    /// The unknown that `id` names, by whatever alias.
    pub(super) fn unknown_at(&self, id: Id) -> Option<Var> {
        Some(self.trace.root(self.trace.variable(id)?)).filter(|&root| self.trace[root].body.is_none())
    }

    /// How long a state is, which is the best guess at the length of an unknown array.
    pub(super) fn state_size(&self) -> usize {
        self.trace.syntax.model.state_symbols().len()
    }

    pub(super) fn is_model_name(&self, name: &str) -> bool {
        let (model, graph) = (self.trace.syntax.model, self.trace.syntax.graph());
        let inputs = model.inputs.iter().map(|input| input.symbol);
        let mut symbols = model.parameters.iter().map(|parameter| parameter.symbol).chain(inputs);
        symbols.any(|symbol| graph.name(symbol).replace('_', "") == name.replace('_', ""))
    }
}

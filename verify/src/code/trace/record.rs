//! What following the code leaves behind: its variables, its units, and the formulas that they are made of.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::tree::Name;
use crate::format::Language;
use crate::read::{Fault, Span};
use crate::syntax::{Form, Id, Syntax};

/// How many nodes all the walks over one file's formulas may visit.
const MOST_VISITS: usize = 20_000_000;

/// The index of a [`Variable`] in the trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(in crate::code) struct Var(pub(super) usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::code) enum Key {
    /// Counted from 0, or back from the end.
    Index(i64),
    Field(Name),
}

/// One value of a name: each assignment makes a new one.
pub(in crate::code) struct Variable {
    /// Empty for the result of what cannot be followed.
    pub name: Name,
    /// Its definition or its unknown.
    pub node: Id,
    pub body: Option<Id>,
    /// The statement that sets it, or where it is first met.
    pub span: Span,
    /// The array or structure that it is part of.
    pub parent: Option<(Var, Key)>,
    /// Whether it is an array or a structure whose parts are data.
    pub has_parts: bool,
    /// Why it cannot be followed.
    pub fault: Option<Rc<Fault>>,
    /// Whether what could not be followed is a formula, and not just a call or a value from outside.
    pub hides_formula: bool,
    /// The variables that only give it another name.
    pub aliases: Vec<Var>,
    /// What it is in each arm of a branch.
    pub choices: Vec<Id>,
    /// Whether the next value of its name is made from it, as a sum that is built term by term.
    pub is_partial: bool,
    /// Whether it is set as an entry or a field, so that its name says where it is put.
    pub is_entry: bool,
    /// Whether it was set in a function that the unit calls.
    pub is_inlined: bool,
    /// Whether it was set in an arm of a branch that chooses among modes.
    pub is_conditional: bool,
    /// The variable that it is only another name for, or else itself.
    pub(super) root: Var,
    /// The function or the loop that it belongs to.
    pub(super) level: usize,
}

/// What a statement did.
pub(in crate::code) enum Event {
    Set(Var),
    /// `Eq(a, b)` in a symbolic script.
    Equation(Span, Id, Id),
    /// It has no bearing on the equations, for this reason.
    Passed(Span, &'static str),
}

/// A formula that the code treats as the time derivative of a variable.
#[derive(Clone, Copy)]
pub(in crate::code) struct Rate {
    pub of: Var,
    pub formula: Id,
    /// The statement that says so.
    pub span: Span,
}

#[derive(Default)]
pub(in crate::code) struct Unit {
    /// Empty for the top level and for a lambda.
    pub name: Name,
    pub span: Span,
    pub arguments: Vec<Var>,
    pub events: Vec<Event>,
    /// What it returns, and the arrays that it fills.
    pub vectors: Vec<Vector>,
    /// From the steps of an integrator.
    pub steps: Vec<Rate>,
}

/// Scalars that may be the rates of a state.
pub(in crate::code) struct Vector {
    pub name: Name,
    pub entries: Vec<(Key, Id)>,
    pub is_returned: bool,
}

pub(in crate::code) struct Trace<'m> {
    pub syntax: Syntax<'m>,
    pub language: Language,
    pub units: Vec<Unit>,
    /// Remarks, each on a stretch of the file.
    pub remarks: Vec<(Span, String)>,
    /// Where the file became too much to follow.
    pub limit: Option<Span>,
    pub(super) visits: Cell<usize>,
    pub(super) variables: Vec<Variable>,
    pub(super) by_node: FxHashMap<Id, Var>,
    /// The nodes in which a variable stands.
    pub(super) worded: FxHashSet<Id>,
    pub(super) children: FxHashMap<(Var, Key), Var>,
}

impl std::ops::Index<Var> for Trace<'_> {
    type Output = Variable;

    fn index(&self, var: Var) -> &Variable {
        &self.variables[var.0]
    }
}

impl Trace<'_> {
    /// The variable that `id` is, or is a bare use of.
    pub fn variable(&self, id: Id) -> Option<Var> {
        let name = if let Form::Use { name, marks: 0 } = *self.syntax.form(id) { name } else { id };
        self.by_node.get(&name).copied()
    }

    /// The variable that `var` is only another name for, or else `var`.
    pub fn root(&self, var: Var) -> Var {
        self[var].root
    }

    /// Counts work that is done on the trace, and says whether more may be.
    pub fn afford(&self, visits: usize) -> bool {
        self.visits.set(self.visits.get() + visits);
        self.limit.is_none() && self.visits.get() <= MOST_VISITS
    }

    /// Whether `var` is an unknown or a number, and so may stand for one of the model's symbols.
    pub fn is_datum(&self, var: Var) -> bool {
        self[var].body.is_none_or(|body| self.syntax.scalar(body).is_some() && self.is_numeral(body))
    }

    /// The datum that `id` names, by whatever alias.
    pub fn datum(&self, id: Id) -> Option<Var> {
        Some(self.root(self.variable(id)?)).filter(|&root| self.is_datum(root))
    }

    /// Whether no variable stands in `id`.
    pub fn is_numeral(&self, id: Id) -> bool {
        !self.worded.contains(&id)
    }

    /// The nodes that `roots` are made of, each after its operands, without entering the variables that `stops`.
    pub fn reach(&self, roots: impl IntoIterator<Item = Id>, stops: impl Fn(Var) -> bool) -> Vec<Id> {
        let (mut pending, mut seen) = (Vec::from_iter(roots), FxHashSet::default());
        while let Some(id) = pending.pop() {
            if seen.insert(id) && !self.by_node.get(&id).is_some_and(|&var| stops(var)) {
                pending.extend(self.syntax.form(id).operands());
            }
        }
        self.afford(seen.len());
        let mut nodes = Vec::from_iter(seen);
        nodes.sort_unstable();
        nodes
    }

    /// The variable whose definition or unknown `id` is.
    pub fn named_by(&self, id: Id) -> Option<Var> {
        self.by_node.get(&id).copied()
    }

    /// The variables that `roots` are made of, in the order in which they were set.
    pub fn variables_in(&self, roots: impl IntoIterator<Item = Id>) -> Vec<Var> {
        self.reach(roots, |_| false).into_iter().filter_map(|id| self.named_by(id)).collect()
    }

    /// How the code writes `var`: by a name that it gives it, or else as an entry of an array.
    pub fn spelt(&self, var: Var) -> String {
        let aliases = self[var].aliases.iter().copied().filter(|&alias| !self[alias].is_inlined);
        let mut names = aliases.take(1).chain([var]).map(|var| &self[var].name);
        let name =
            names.find(|name| !name.is_empty()).filter(|_| self[var].body.is_none() || self[var].parent.is_none());
        name.map(Name::to_string).or_else(|| self.as_entry(var)).unwrap_or(self[var].name.to_string())
    }

    /// `x[0]`, or in MATLAB `x(1)`.
    pub fn as_entry(&self, var: Var) -> Option<String> {
        let Some((parent, Key::Index(index))) = self[var].parent else { return None };
        Some(match self.language {
            Language::Matlab => format!("{}({})", self.spelt(parent), index + 1),
            _ => format!("{}[{index}]", self.spelt(parent)),
        })
    }

    /// The names of all the variables, each once.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().map(|variable| &*variable.name).collect::<FxHashSet<_>>().into_iter()
    }

    pub fn child(&self, parent: Var, key: Key) -> Option<Var> {
        self.children.get(&(parent, key)).copied()
    }

    /// The entry of `matrix` at `index`, if the code writes it out and does not compute it with the others.
    pub fn written_entry(&self, mut matrix: Id, mut index: usize) -> Option<Id> {
        loop {
            matrix = match self.syntax.form(matrix) {
                Form::Use { name, marks: 0 } => *name,
                Form::Definition { body, .. } => *body,
                Form::Transpose(inner) => {
                    let (rows, columns) = self.syntax.value(matrix).shape();
                    index = index % columns * rows + index / columns;
                    *inner
                }
                Form::Matrix { entries, .. } => return entries.get(index).copied(),
                _ => return None,
            };
        }
    }
}

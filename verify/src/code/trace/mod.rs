//! Follows assignments in order, on formulas and never on numbers, to learn what each variable is made of.
//!
//! The file's top level and each of its functions is a [`Unit`], followed once with its arguments unknown. A call of
//! one of the file's own functions is followed into it. The formulas go into a [`Syntax`] of their own, where a
//! [`Variable`] is a definition or an unknown. Which of the model's symbols each is, is settled later.

mod array;
mod assign;
mod builtin;
mod call;
mod flow;
mod formula;
mod library;
mod scope;
mod step;

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use qddot_algebra::SymbolInfo;
use rustc_hash::{FxHashMap, FxHashSet};

use super::tree::{Function, Name, Statement, walk};
use crate::format::Language;
use crate::read::{Fault, Span};
use crate::syntax::{Form, Id, Role, Syntax};
use scope::{SHARED, Scope, TOP};

/// How many expressions may be followed in one file, and how many nodes all later walks over them may visit.
const MOST_WORK: usize = 400_000;
const MOST_VISITS: usize = 20_000_000;
/// How many values a list or a structure may hold in all, and how deeply.
const MOST_HELD: usize = 4096;
const MOST_NESTED: usize = 6;

/// The index of a [`Variable`] in the trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Var(usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Key {
    /// Counted from 0, or back from the end.
    Index(i64),
    Field(Name),
}

/// One value of a name: each assignment makes a new one.
pub(super) struct Variable {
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
    /// Whether it was set in an arm of a branch that may not be taken.
    pub is_conditional: bool,
    /// The variable that it is only another name for, or else itself.
    root: Var,
    /// The function or the loop that it belongs to.
    level: usize,
}

/// What a statement did.
pub(super) enum Event {
    Set(Var),
    /// `Eq(a, b)` in a symbolic script.
    Equation(Span, Id, Id),
    /// It has no bearing on the equations, for this reason.
    Passed(Span, &'static str),
}

/// A formula that the code treats as the time derivative of a variable.
#[derive(Clone, Copy)]
pub(super) struct Rate {
    pub of: Var,
    pub formula: Id,
    /// The statement that says so.
    pub span: Span,
}

#[derive(Default)]
pub(super) struct Unit {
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
pub(super) struct Vector {
    pub name: Name,
    pub entries: Vec<(Key, Id)>,
    pub is_returned: bool,
}

pub(super) struct Trace<'m> {
    pub syntax: Syntax<'m>,
    pub language: Language,
    pub units: Vec<Unit>,
    /// Remarks, each on a stretch of the file.
    pub remarks: Vec<(Span, String)>,
    /// Where the file became too much to follow.
    pub limit: Option<Span>,
    visits: Cell<usize>,
    variables: Vec<Variable>,
    by_node: FxHashMap<Id, Var>,
    /// The nodes in which a variable stands.
    worded: FxHashSet<Id>,
    children: FxHashMap<(Var, Key), Var>,
}

#[derive(Clone)]
enum Value {
    /// A scalar or a matrix. An unknown passes for a scalar until it is indexed.
    Node(Id),
    List(Rc<[Value]>),
    Cells(Rc<Cells>),
    /// Fields that have been set, and the unknown that holds the others.
    Record(Rc<BTreeMap<Name, Value>>, Option<Id>),
    Text(Name),
    Function(Closure),
}

/// An array that is filled entry by entry.
#[derive(Clone, Default)]
struct Cells {
    entries: BTreeMap<(usize, usize), Id>,
    shape: (usize, usize),
    /// The unknown that holds the entries that are not set. With none they are zero.
    rest: Option<Id>,
}

#[derive(Clone)]
struct Closure {
    function: Rc<Function>,
    /// The scope that it was defined in, and when.
    outer: (usize, usize),
}

struct Tracer<'m> {
    trace: Trace<'m>,
    unit: Unit,
    scopes: Vec<Scope>,
    scope: usize,
    /// Each change to a scope, so that a branch can be undone.
    journal: Vec<(usize, Name, Option<Value>)>,
    time: usize,
    /// By name, and as `Owner.name`.
    functions: FxHashMap<Name, Closure>,
    /// The functions that are still to be followed as units, and where all that were ever queued start.
    pending: VecDeque<Closure>,
    queued: FxHashSet<usize>,
    /// The functions being followed, outermost first.
    calls: Vec<Rc<Function>>,
    returned: Vec<Value>,
    /// Names that nothing in the file sets.
    outside: FxHashMap<Name, Var>,
    /// What a field of each name is set to when the program starts; `None` if several structures have one.
    fields: FxHashMap<Name, Option<Id>>,
    /// The nodes on which Python's `*` is a matrix product.
    algebraic: FxHashSet<Id>,
    /// The names that are declared as Eigen's matrices, and not as its vectors.
    matrices: FxHashSet<Name>,
    /// The nodes that are made from an integrator's time step.
    timed: FxHashSet<Id>,
    owner: Option<Name>,
    level: usize,
    open_branches: usize,
    open_loops: usize,
    depth: usize,
    work: usize,
}

/// Follows `block`. `syntax` is empty.
pub(super) fn trace<'m>(block: &[Statement], language: Language, syntax: Syntax<'m>) -> Trace<'m> {
    let (variables, by_node, worded, children) = Default::default();
    let trace = Trace {
        syntax,
        language,
        units: Vec::new(),
        remarks: Vec::new(),
        limit: None,
        visits: Cell::new(0),
        variables,
        by_node,
        worded,
        children,
    };
    let mut tracer = Tracer {
        trace,
        unit: Unit::default(),
        scopes: [TOP, SHARED].map(|_| Scope::default()).into(),
        scope: TOP,
        journal: Vec::new(),
        time: 0,
        functions: FxHashMap::default(),
        pending: VecDeque::new(),
        queued: FxHashSet::default(),
        calls: Vec::new(),
        returned: Vec::new(),
        outside: FxHashMap::default(),
        fields: FxHashMap::default(),
        algebraic: FxHashSet::default(),
        matrices: FxHashSet::default(),
        timed: FxHashSet::default(),
        owner: None,
        level: 0,
        open_branches: 0,
        open_loops: 0,
        depth: 0,
        work: 0,
    };
    // A function may be called before the line that defines it.
    walk(block, &mut |statement| {
        if let Statement::Function(function) = statement {
            tracer.declare(&Closure { function: function.clone(), outer: (TOP, 0) });
        }
    });
    tracer.run(block);
    tracer.close_unit();
    tracer.pending.make_contiguous().sort_by_key(|closure| !call::sets_up(&closure.function));
    while let Some(closure) = tracer.pending.pop_front().filter(|_| tracer.trace.limit.is_none()) {
        tracer.follow_alone(&closure);
    }
    tracer.trace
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

impl Tracer<'_> {
    fn add(&mut self, name: &str, node: Id, body: Option<Id>, span: Span) -> Var {
        let var = Var(self.trace.variables.len());
        let root = body.and_then(|body| self.trace.variable(body)).map_or(var, |other| self.trace.root(other));
        self.trace.variables.push(Variable {
            name: name.into(),
            node,
            body,
            span,
            parent: None,
            has_parts: false,
            fault: None,
            hides_formula: false,
            aliases: Vec::new(),
            choices: Vec::new(),
            is_partial: false,
            is_entry: false,
            is_inlined: self.is_inlined(),
            is_conditional: self.open_branches > 0,
            root,
            level: self.level,
        });
        self.trace.by_node.insert(node, var);
        self.trace.worded.insert(node);
        self.timed.extend(self.is_time_step(node).then_some(node));
        self.edit(root).aliases.extend((root != var).then_some(var));
        var
    }

    fn is_inlined(&self) -> bool {
        self.calls.len() > usize::from(self.unit.span != Span::default())
    }

    fn edit(&mut self, var: Var) -> &mut Variable {
        &mut self.trace.variables[var.0]
    }

    fn unknown(&mut self, name: &str, span: Span) -> Var {
        let graph = self.trace.syntax.graph();
        let node = self.trace.syntax.known(name, graph.symbol(graph.declare(SymbolInfo::variable(name))), Role::Free);
        self.add(name, node, None, span)
    }

    fn defined(&mut self, name: &str, body: Id, span: Span) -> Var {
        let node = self.node(Form::Definition { label: name.into(), body }, span);
        self.add(name, node, Some(body), span)
    }

    fn used(&mut self, var: Var, span: Span) -> Id {
        self.node(Form::Use { name: self.trace[var].node, marks: 0 }, span)
    }

    /// An unknown for what cannot be followed.
    fn opaque(&mut self, fault: Rc<Fault>, hides_formula: bool) -> Id {
        let var = self.unknown("", fault.span);
        (self.edit(var).fault, self.edit(var).hides_formula) = (Some(fault), hides_formula);
        self.trace[var].node
    }

    fn failed(&mut self, span: Span, reason: impl Into<String>) -> Id {
        self.opaque(Rc::new(Fault::new(span, reason)), true)
    }

    fn node(&mut self, form: Form, span: Span) -> Id {
        let marks =
            [&self.algebraic, &self.timed, &self.trace.worded].map(|set| form.operands().any(|id| set.contains(&id)));
        let sizes = form.operands().map(|id| self.trace.syntax.value(id).shape());
        let is_heavy = matches!(form, Form::Product(_) | Form::Inverse(_) | Form::Determinant(_));
        let cost = sizes.map(|(rows, columns)| rows * columns * if is_heavy { rows } else { 1 }).sum::<usize>() / 8;
        let id = self.trace.syntax.push(form, span).unwrap_or_else(|reason| self.failed(span, reason));
        for (set, is_marked) in [&mut self.algebraic, &mut self.timed, &mut self.trace.worded].into_iter().zip(marks) {
            set.extend(is_marked.then_some(id));
        }
        self.work += cost;
        id
    }

    /// Whether there is work left for one more expression, which stands at `span`.
    fn may_go_on(&mut self, span: Span) -> bool {
        self.work += 1;
        if self.work > MOST_WORK || !self.trace.afford(0) {
            self.trace.limit.get_or_insert(span);
        }
        self.trace.limit.is_none()
    }

    /// `value`, unless it holds too much: `a = [a, a]` doubles it.
    fn bounded(&mut self, value: Value, span: Span) -> Value {
        let (mut pending, mut count) = (vec![(&value, 0)], 0);
        while let Some((next, depth)) = pending.pop() {
            match next {
                _ if depth > MOST_NESTED || count + pending.len() > MOST_HELD => {
                    return Value::Node(self.opaque(Rc::new(Fault::new(span, "this holds too much to follow")), false));
                }
                Value::List(parts) => pending.extend(parts.iter().map(|part| (part, depth + 1))),
                Value::Record(fields, _) => pending.extend(fields.values().map(|part| (part, depth + 1))),
                _ => {}
            }
            count += 1;
        }
        self.work += count / 8;
        value
    }
}

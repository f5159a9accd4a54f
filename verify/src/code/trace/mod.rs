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
mod record;
mod scope;
mod step;

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use qddot_algebra::SymbolInfo;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use record::{Event, Key, Rate, Trace, Unit, Var, Vector};

use super::tree::{Function, Name, Statement, walk};
use crate::format::Language;
use crate::read::{Fault, Span};
use crate::syntax::{Form, Id, Role, Syntax};
use record::Variable;
use scope::{SHARED, Scope, TOP};

pub(super) const TRUNCATED: &str = "this is cut to a whole number, which is not read in a formula";
/// How many expressions may be followed in one file.
const MOST_WORK: usize = 400_000;
/// How many values a list or a structure may hold in all, and how deeply.
const MOST_HELD: usize = 4096;
const MOST_NESTED: usize = 6;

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

    /// An unknown for a value that hides no formula.
    fn unfollowed(&mut self, span: Span, reason: &str) -> Id {
        self.opaque(Rc::new(Fault::new(span, reason)), false)
    }

    /// An unknown for a formula that cannot be read.
    fn failed(&mut self, span: Span, reason: impl Into<String>) -> Id {
        self.opaque(Rc::new(Fault::new(span, reason)), true)
    }

    fn is_scalar(&self, id: Id) -> bool {
        self.trace.syntax.scalar(id).is_some()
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
                    return Value::Node(self.unfollowed(span, "this holds too much to follow"));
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

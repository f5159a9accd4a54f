//! Statements as they were written: a tree for each side, whose nodes keep their places in the file.
//!
//! All nodes of a file live in one arena, each after its operands. A use of a name points at the name's own node, so
//! a definition is part of every statement that uses it, and an edit to it shows in all of them.

mod dependence;
mod form;
mod link;
mod momentum;
mod print;
mod rebuild;
mod value;

use std::cell::{OnceCell, RefCell};

use qddot_algebra::{Expr, Formula, Graph, Partial, Rational, Symbol, SymbolInfo, parse_decimal};
use qddot_model::Equations;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use form::{Energy, Form, Id, Link, Role, Statement};
pub(crate) use print::Names;
pub(crate) use value::{Arithmetic, Value, combine};

use crate::read::Span;

/// How many nodes the statements of one file may add to the model's graph.
const MOST_GRAPH_NODES: usize = 4_000_000;

/// Nodes, each with the node that stands in for it.
pub(crate) type Changes = [(Id, Id)];

struct Item {
    form: Form,
    span: Span,
    value: Value<Expr>,
    holds: Holds,
}

/// What is to be found under a node.
#[derive(Clone, Copy)]
struct Holds {
    /// A built-in energy or momentum.
    built_in: bool,
    differentiated_built_in: bool,
    momentum: bool,
    free_name: bool,
}

/// An impact or an event, in terms of the state before it.
#[derive(Clone)]
pub(crate) struct Jump {
    /// The coordinates and rates that it changes, with their new values.
    pub after: Vec<(Symbol, Expr)>,
    /// Each multiplier's impulse.
    pub impulses: Vec<(Symbol, Expr)>,
    /// The rates that an event's strike leaves, if it goes on to assign others.
    pub struck: Vec<Expr>,
    /// What vanishes where it happens.
    pub gaps: Vec<Expr>,
    /// The changes of rates and the impulses that could not be solved for.
    pub unsolved: Vec<Symbol>,
}

pub(crate) struct Syntax<'m> {
    pub model: &'m Equations,
    /// The jump that `v⁺` and `v⁻` speak of.
    pub jump: Option<Jump>,
    /// The cyclic coordinates that a reduced model lacks, each with its rate.
    pub eliminated: Vec<(Symbol, Expr)>,
    items: Vec<Item>,
    /// ∂q'/∂u, a column for each speed.
    partial_rates: OnceCell<Vec<Vec<Expr>>>,
    dependences: RefCell<FxHashMap<Expr, dependence::Dependence>>,
    graph_limit: usize,
    free_names: FxHashMap<String, Id>,
}

impl<'m> Syntax<'m> {
    pub fn new(model: &'m Equations) -> Self {
        let graph_limit = model.graph().node_count() + MOST_GRAPH_NODES;
        Self {
            model,
            jump: None,
            eliminated: Vec::new(),
            items: Vec::new(),
            partial_rates: OnceCell::new(),
            dependences: RefCell::default(),
            graph_limit,
            free_names: FxHashMap::default(),
        }
    }

    pub fn graph(&self) -> &'m Graph {
        self.model.graph()
    }

    pub fn form(&self, id: Id) -> &Form {
        &self.items[id.0 as usize].form
    }

    pub fn span(&self, id: Id) -> Span {
        self.items[id.0 as usize].span
    }

    pub fn widen(&mut self, id: Id, span: Span) {
        self.items[id.0 as usize].span = span;
    }

    pub fn value(&self, id: Id) -> &Value<Expr> {
        &self.items[id.0 as usize].value
    }

    pub fn scalar(&self, id: Id) -> Option<Expr> {
        self.value(id).scalar()
    }

    /// The value of one of the model's functions, by its law unless the model leaves it unspecified.
    pub fn applied(&self, partial: Partial, arguments: &[Expr]) -> Expr {
        let is_unspecified = self.model.parameters.iter().any(|parameter| parameter.symbol == partial.function);
        let value = self.graph().apply(partial, arguments);
        if is_unspecified { value } else { self.model.with_function_laws(&[value])[0] }
    }

    /// Whether the model has impacts or events.
    pub fn may_jump(&self) -> bool {
        !self.model.stops.is_empty() || !self.model.events.is_empty()
    }

    /// Whether `id` is a decimal, which may have been rounded.
    pub fn is_rounded(&self, id: Id) -> bool {
        matches!(self.form(id), Form::Number { slack, .. } if *slack > 0.0)
    }

    /// Whether `id` is a decimal of 14 digits or more, as a program prints its floats.
    pub fn is_printed_float(&self, id: Id) -> bool {
        matches!(self.form(id), Form::Number { slack, text, .. }
            if *slack > 0.0 && text.parse().is_ok_and(|value: f64| *slack <= 5e-14 * value))
    }

    /// Whether a built-in energy or momentum is differentiated under `id`.
    pub fn differentiates_built_in(&self, id: Id) -> bool {
        self.holds(id).differentiated_built_in
    }

    /// Whether a name that nothing defines stands under `id`.
    pub fn has_free_name(&self, id: Id) -> bool {
        self.holds(id).free_name
    }

    fn holds(&self, id: Id) -> Holds {
        self.items[id.0 as usize].holds
    }

    /// Adds a node, unless it has no value: a sum of matrices of different shapes, say.
    pub fn push(&mut self, form: Form, span: Span) -> Result<Id, String> {
        let value = self.lower(&form, &|id| self.value(id).clone())?;
        Ok(self.add(form, span, value))
    }

    fn add(&mut self, form: Form, span: Span, value: Value<Expr>) -> Id {
        let any = |flag: fn(Holds) -> bool| form.operands().any(|id| flag(self.holds(id)));
        let built_in =
            matches!(form, Form::Known { role: Role::Energy(_) | Role::Momentum, .. }) || any(|holds| holds.built_in);
        let is_momentum = matches!(&form, Form::Known { label, .. } | Form::Definition { label, .. } if self.names_momentum(label, &value));
        let holds = Holds {
            built_in,
            differentiated_built_in: built_in && form.differentiates() || any(|holds| holds.differentiated_built_in),
            momentum: is_momentum || any(|holds| holds.momentum),
            free_name: matches!(form, Form::Known { role: Role::Free, .. }) || any(|holds| holds.free_name),
        };
        self.items.push(Item { form, span, value, holds });
        Id(self.items.len() as u32 - 1)
    }

    fn leaf(&mut self, form: Form, value: Expr) -> Id {
        self.add(form, Span::default(), Value::Scalar(value))
    }

    pub fn known(&mut self, label: &str, value: Expr, role: Role) -> Id {
        self.leaf(Form::Known { label: label.into(), value, role }, value)
    }

    /// The free symbol that stands for `label` throughout the file.
    pub fn free(&mut self, label: &str, constant: bool) -> Id {
        if let Some(&name) = self.free_names.get(label) {
            return name;
        }
        let info = if constant { SymbolInfo::constant(label) } else { SymbolInfo::variable(label) };
        let name = self.known(label, self.graph().symbol(self.graph().declare(info)), Role::Free);
        self.free_names.insert(label.into(), name);
        name
    }

    /// A number as it was written: `2`, `0.25`, `1e-3`.
    pub fn decimal(&mut self, text: &str, span: Span) -> Option<Id> {
        let value = self.graph().number(parse_decimal(text)?);
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let decimals = mantissa.split_once('.').map_or(0, |(_, decimals)| decimals.len() as i32);
        let slack = if decimals > 0 { 0.5 * 10f64.powi(exponent.parse().unwrap_or(0) - decimals) } else { 0.0 };
        self.push(Form::Number { value, text: text.into(), slack }, span).ok()
    }

    /// A copy of the formula at `id` that stands at `span`, and uses the same names.
    pub fn copy(&mut self, id: Id, span: Span) -> Result<Id, String> {
        let mut form = self.form(id).clone();
        let is_name = matches!(form, Form::Definition { .. } | Form::Use { .. });
        for operand in form.operands_mut().into_iter().filter(|_| !is_name) {
            *operand = self.copy(*operand, span)?;
        }
        self.push(form, span)
    }

    /// A copy of the formula at `id`, with each node in the same place.
    pub fn copy_in_place(&mut self, id: Id) -> Option<Id> {
        let mut form = self.form(id).clone();
        let is_name = matches!(form, Form::Definition { .. } | Form::Use { .. });
        for operand in form.operands_mut().into_iter().filter(|_| !is_name) {
            *operand = self.copy_in_place(*operand)?;
        }
        Some(self.add(form, self.span(id), self.value(id).clone()))
    }

    pub fn omitted(&mut self, value: Expr) -> Id {
        self.leaf(Form::Omitted(value), value)
    }

    /// A node that is no part of the file.
    pub fn make(&mut self, form: Form) -> Option<Id> {
        self.push(form, Span::default()).ok()
    }

    pub fn whole_number(&mut self, magnitude: impl ToString + Into<Rational>) -> Id {
        let (text, value) = (magnitude.to_string().into(), self.graph().number(magnitude.into()));
        self.leaf(Form::Number { value, text, slack: 0.0 }, value)
    }

    /// The nodes of a formula in the model's symbols.
    pub fn adopt(&mut self, formula: &Formula) -> Option<Id> {
        let mut all = |parts: &[Formula]| parts.iter().map(|part| self.adopt(part)).collect::<Option<Vec<_>>>();
        let form = match formula {
            Formula::Sum(terms) => Form::Sum(all(terms)?),
            Formula::Product(factors) => Form::Product(all(factors)?),
            Formula::Number(value) if value.is_int() => return Some(self.whole_number(value.numerator().clone())),
            Formula::Number(value) => Form::Quotient(
                self.whole_number(value.numerator().clone()),
                self.whole_number(value.denominator().clone()),
            ),
            Formula::Pi => Form::Use { name: self.known("pi", Expr::PI, Role::Constant), marks: 0 },
            Formula::Symbol(symbol) => Form::Use { name: self.symbol(*symbol), marks: 0 },
            Formula::Negative(a) => Form::Negative(self.adopt(a)?),
            Formula::Quotient(a, b) => Form::Quotient(self.adopt(a)?, self.adopt(b)?),
            Formula::Power(a, b) => Form::Power(self.adopt(a)?, self.adopt(b)?),
            Formula::Call(function, a) => Form::Call(*function, self.adopt(a)?),
            Formula::Call2(function, a, b) => Form::Call2(*function, self.adopt(a)?, self.adopt(b)?),
            Formula::Apply(partial, arguments) => Form::Apply(partial.clone(), all(arguments)?),
        };
        self.make(form)
    }

    fn symbol(&mut self, symbol: Symbol) -> Id {
        self.known(&self.graph().name(symbol), self.graph().symbol(symbol), Role::Signal)
    }

    /// The role of the known name that `id` is a use of, with its marks.
    pub fn role(&self, id: Id) -> Option<(Role, u8)> {
        match *self.form(id) {
            Form::Known { role, .. } => Some((role, 0)),
            Form::Use { name, marks } => Some((self.role(name)?.0, marks)),
            _ => None,
        }
    }

    /// Whether `id` names an energy whose zero is a matter of choice.
    pub fn is_relative_energy(&self, id: Id) -> bool {
        matches!(self.role(id), Some((Role::Energy(energy), 0)) if energy != Energy::Kinetic)
    }

    /// What the name at `id` is called.
    pub fn label(&self, id: Id) -> Option<&str> {
        match self.form(id) {
            Form::Known { label, .. } | Form::Definition { label, .. } => Some(label),
            Form::Use { name, .. } => self.label(*name),
            _ => None,
        }
    }

    /// The nodes under `roots`, each after its operands. Definitions are entered only if `deep`.
    pub fn reach(&self, roots: impl IntoIterator<Item = Id>, deep: bool) -> Vec<Id> {
        let (mut pending, mut seen) = (Vec::from_iter(roots), FxHashSet::default());
        while let Some(id) = pending.pop() {
            if seen.insert(id) && (deep || !matches!(self.form(id), Form::Definition { .. })) {
                pending.extend(self.form(id).operands());
            }
        }
        let mut nodes = Vec::from_iter(seen);
        nodes.sort_unstable();
        nodes
    }

    /// The two sides of `link` when the nodes in `changed` have the values given there. `nodes` must hold, in order,
    /// every node that lies between those and the sides.
    pub fn revalue(
        &self,
        link: Link,
        nodes: &[Id],
        mut changed: FxHashMap<Id, Value<Expr>>,
    ) -> Option<[Value<Expr>; 2]> {
        for &id in nodes {
            if !changed.contains_key(&id) && self.form(id).operands().any(|operand| changed.contains_key(&operand)) {
                let value = self.lower(self.form(id), &|id| changed.get(&id).unwrap_or(self.value(id)).clone());
                changed.insert(id, value.ok()?);
            }
        }
        Some(link.sides().map(|side| changed.get(&side).unwrap_or(self.value(side)).clone()))
    }

    fn lower(&self, form: &Form, value: &dyn Fn(Id) -> Value<Expr>) -> Result<Value<Expr>, String> {
        if self.graph().node_count() > self.graph_limit {
            return Err(format!("the file's formulas pass the limit of {MOST_GRAPH_NODES} operations"));
        }
        let rate = |value: Value<Expr>| value.with_entries(self.model.space.time_derivatives(value.entries()));
        match *form {
            Form::Use { name, marks } => Ok((0..marks).fold(value(name), |value, _| rate(value))),
            Form::Rate(a) => Ok(rate(value(a))),
            Form::Apply(ref partial, ref arguments) => {
                let arguments: Option<Vec<_>> = arguments.iter().map(|&argument| value(argument).scalar()).collect();
                Ok(Value::Scalar(
                    self.applied(partial.clone(), &arguments.ok_or("a function's arguments are scalars")?),
                ))
            }
            Form::Jumped(a, is_after) => {
                let (jump, before) = (self.jump.as_ref().ok_or("nothing jumps here")?, value(a));
                Ok(before
                    .with_entries(self.graph().substitute(before.entries(), if is_after { &jump.after } else { &[] })))
            }
            Form::Partial(a, variable) if let Some(slope) = self.at_fixed_momenta(a, variable, value) => Ok(slope),
            Form::Partial(a, variable) => self.partial(&value(a), self.role(variable), &value(variable)),
            _ => value::combine(form, value, self.graph()),
        }
    }

    fn partial(&self, of: &Value<Expr>, role: Option<(Role, u8)>, by: &Value<Expr>) -> Result<Value<Expr>, String> {
        let (graph, model) = (self.graph(), self.model);
        let along = |rate: &dyn Fn(Symbol) -> Expr| of.with_entries(graph.total_derivatives(of.entries(), rate));
        match role {
            Some((Role::Speed(speed), 0)) => {
                let (rates, column) = (model.rates(), &self.partial_rates()[speed]);
                return Ok(along(&|symbol| rates.iter().position(|&q| q == symbol).map_or(Expr::ZERO, |q| column[q])));
            }
            Some((Role::Time, 0)) => {
                let outside = |symbol| symbol == model.time || model.inputs.iter().any(|input| input.symbol == symbol);
                return Ok(along(&|symbol| if outside(symbol) { model.space.rate_of(symbol) } else { Expr::ZERO }));
            }
            _ => {}
        }
        let column = |&variable: &Expr| match graph.symbols_in(&[variable])[..] {
            [symbol] => {
                let scale = graph.derivative(variable, symbol);
                Ok(graph.derivatives(of.entries(), symbol).into_iter().map(|entry| graph.expr(entry / scale)).collect())
            }
            _ => Err("a partial derivative needs a single variable to be taken by".to_owned()),
        };
        let columns = by.entries().iter().map(column).collect::<Result<Vec<Vec<_>>, _>>()?;
        Ok(match (of, by) {
            (_, Value::Scalar(_)) => of.with_entries(columns.concat()),
            (Value::Scalar(_), _) => by.with_entries(columns.concat()),
            _ => Value::matrix(of.entries().len(), columns.concat()).transposed(),
        })
    }

    fn partial_rates(&self) -> &[Vec<Expr>] {
        self.partial_rates.get_or_init(|| {
            let (graph, rates) = (self.graph(), self.model.rate_map());
            let speeds: Vec<_> = self.model.speeds.iter().map(|speed| (speed.symbol, speed.definition)).collect();
            speeds.iter().map(|&(speed, _)| graph.substitute(&graph.derivatives(&rates, speed), &speeds)).collect()
        })
    }
}

//! Dimensions, inferred from the model: whatever it adds together has one dimension, and an angle has none.
//!
//! Each symbol starts with a dimension of its own. Every sum in the model's equations ties some together, and what
//! stays free are the ways in which the model can be rescaled.

use std::collections::BTreeMap;

use qddot_algebra::{Expr, Function, Graph, Node, Symbol, Tape};
use rustc_hash::FxHashMap;

use crate::judge::Oracle;
use crate::syntax::{Form, Id, Link, Syntax};

/// The exponent of each symbol's dimension.
type Dimension = BTreeMap<Symbol, f64>;

fn plus(mut a: Dimension, times: f64, b: &Dimension) -> Dimension {
    b.iter().for_each(|(&symbol, exponent)| *a.entry(symbol).or_default() += times * exponent);
    a.retain(|_, exponent| exponent.abs() > 1e-9);
    a
}

pub(super) struct Dimensions<'m> {
    graph: &'m Graph,
    time: Symbol,
    /// The symbol that stands for each name, whatever its marks.
    by_name: FxHashMap<String, Symbol>,
    /// Dimensions that are known in terms of the others.
    solved: BTreeMap<Symbol, Dimension>,
}

impl<'m> Dimensions<'m> {
    pub fn new(oracle: &Oracle<'m>) -> Self {
        let (model, graph) = (oracle.model, oracle.graph());
        let mut dimensions = Self { graph, time: model.time, by_name: FxHashMap::default(), solved: BTreeMap::new() };
        let ties = model.parameters.iter().filter(|p| p.tied).filter_map(|p| Some(graph.expr(p.symbol - p.value?)));
        let states = model.states.iter().map(|state| graph.expr(state.rate - state.derivative));
        let constraints = model.constraints.iter().filter_map(|constraint| constraint.on_positions);
        let named =
            model.outputs.iter().map(|output| output.value).chain(model.speeds.iter().map(|speed| speed.definition));
        let roots: Vec<_> = oracle
            .equations
            .iter()
            .copied()
            .chain(ties)
            .chain(states)
            .chain(constraints)
            .chain(named)
            .chain([model.lagrangian])
            .collect();
        dimensions.of(&roots, true);
        dimensions
    }

    fn reduced(&self, dimension: &Dimension) -> Dimension {
        dimension.iter().fold(Dimension::new(), |sum, (&symbol, &exponent)| match self.solved.get(&symbol) {
            Some(known) => plus(sum, exponent, known),
            None => plus(sum, exponent, &Dimension::from([(symbol, 1.0)])),
        })
    }

    /// Learns that `dimension` is that of a pure number.
    fn learn(&mut self, dimension: &Dimension) {
        let mut rest = self.reduced(dimension);
        let Some((symbol, exponent)) = rest.pop_last() else { return };
        let value = plus(Dimension::new(), -1.0 / exponent, &rest);
        for known in self.solved.values_mut() {
            if let Some(share) = known.remove(&symbol) {
                *known = plus(std::mem::take(known), share, &value);
            }
        }
        self.solved.insert(symbol, value);
    }

    fn of(&mut self, roots: &[Expr], learning: bool) -> Vec<Dimension> {
        let (graph, none) = (self.graph, Dimension::new);
        Tape::new(graph, roots).fold(|expr, node: Node<&Dimension>| {
            let (dimension, pure) = match node {
                Node::Number(_) | Node::Pi => (none(), None),
                Node::Symbol(symbol) => {
                    let info = graph.info(symbol);
                    let own = Dimension::from([(*self.by_name.entry(info.name).or_insert(symbol), 1.0)]);
                    let time = *self.by_name.entry(graph.name(self.time)).or_insert(self.time);
                    (plus(own, -f64::from(info.primes), &Dimension::from([(time, 1.0)])), None)
                }
                Node::Neg(a) | Node::Call(Function::Abs, a) => (a.clone(), None),
                Node::Call2(qddot_algebra::BinaryFunction::Atan2, a, b) => (none(), Some(plus(a.clone(), -1.0, b))),
                Node::Add(a, b) | Node::Sub(a, b) => (a.clone(), Some(plus(a.clone(), -1.0, b))),
                // One of the two may be the number 0, which has any dimension.
                Node::Call2(_, a, b) => (if a.is_empty() { b } else { a }.clone(), None),
                Node::Mul(a, b) => (plus(a.clone(), 1.0, b), None),
                Node::Div(a, b) => (plus(a.clone(), -1.0, b), None),
                Node::Call(Function::Sqrt, a) => (plus(none(), 0.5, a), None),
                Node::Call(Function::Sign, _) => (none(), None),
                Node::Pow(a, _)
                    if let Some(power) =
                        graph.node(expr).operands().nth(1).and_then(|&power| graph.as_number(power)) =>
                {
                    (plus(none(), power.to_f64().value(), a), None)
                }
                // The first operand is the function's name, which has the dimension of its values.
                Node::Apply(ref applied) => {
                    let own = node.operands().next().map_or_else(none, |&own| own.clone());
                    let per = |all, index: usize| plus(all, -1.0, applied.arguments()[index]);
                    (applied.partial.differentiations().fold(own, per), None)
                }
                Node::Pow(a, _) | Node::Call(_, a) => (none(), Some(a.clone())),
            };
            pure.iter().filter(|_| learning).for_each(|pure| self.learn(pure));
            self.reduced(&dimension)
        })
    }

    /// The term of `link` whose dimension differs from its neighbours'. Between two, it is the one that holds `suspect`.
    pub fn misfit(&mut self, syntax: &Syntax, link: Link, suspect: Option<Id>) -> Option<Id> {
        let terms_of = |id| if let Form::Sum(terms) = syntax.form(id) { terms.clone() } else { vec![id] };
        let inner = syntax.reach(link.sides(), true).into_iter().filter(|&id| id != link.left && id != link.right);
        let sums = inner.map(terms_of).filter(|terms| terms.len() > 1).take(300);
        sums.chain([[terms_of(link.left), terms_of(link.right)].concat()]).find_map(|terms| {
            let (terms, values): (Vec<_>, Vec<_>) = terms
                .into_iter()
                .filter_map(|id| Some((id, syntax.scalar(id).filter(|&value| value != Expr::ZERO)?)))
                .take(200)
                .unzip();
            let dimensions = self.of(&values, false);
            let company = |index: usize| {
                dimensions.iter().filter(|other| plus(dimensions[index].clone(), -1.0, other).is_empty()).count()
            };
            let is_clear = |index: usize| {
                !suspect.is_some_and(|suspect| {
                    syntax.reach([terms[index]], true).contains(&suspect)
                        || syntax.reach([suspect], true).contains(&terms[index])
                })
            };
            let loneliest = (0..terms.len())
                .rev()
                .filter(|&index| company(index) < terms.len())
                .min_by_key(|&index| (company(index), is_clear(index)));
            // Where an edit elsewhere mends the line, the model merely leaves these dimensions open.
            loneliest.filter(|&index| suspect.is_none() || !is_clear(index)).map(|index| terms[index])
        })
    }
}

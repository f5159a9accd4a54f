//! Generalized forces as sums of constants times what varies.

use qddot_algebra::{Expr, Graph, Node, Tape};
use qddot_model::Equations;
use rustc_hash::FxHashSet;

use super::Column;

/// A product is not multiplied out into more terms than this. It then counts as known, and stays whole.
const MOST_TERMS: usize = 256;

#[derive(Clone)]
struct Separated {
    /// Each constant, with what it multiplies.
    terms: Vec<(Expr, Expr)>,
    varies: bool,
}

/// A column for each different constant in `forces`. Equal numbers of a URDF are different parameters.
pub(super) fn columns(model: &Equations, forces: &[Expr]) -> Vec<Column> {
    let graph = model.graph();
    let separated = Tape::new(graph, forces).fold(|expr, node| separate(graph, expr, node));
    let terms = separated.iter().enumerate().flat_map(|(row, force)| force.terms.iter().map(move |&term| (row, term)));
    let constants: Vec<_> = terms.clone().map(|term| term.1.0).collect();
    let anonymous: FxHashSet<_> = model.constants.iter().map(|constant| constant.symbol).collect();
    let (mut keys, mut columns) = (Vec::new(), Vec::<Column>::new());
    for ((row, (parameter, factor)), fingerprint) in terms.zip(graph.fingerprints(&constants, 0)) {
        let own_row = graph.symbols_in(&[parameter]).iter().any(|symbol| anonymous.contains(symbol)).then_some(row);
        let index = keys.iter().position(|&key| key == (fingerprint.value, own_row)).unwrap_or_else(|| {
            keys.push((fingerprint.value, own_row));
            columns.push(Column { parameter, entries: vec![Expr::ZERO; forces.len()] });
            columns.len() - 1
        });
        columns[index].entries[row] = graph.expr(columns[index].entries[row] + factor);
    }
    columns
}

fn separate(graph: &Graph, expr: Expr, node: Node<&Separated>) -> Separated {
    let varies = match node {
        Node::Symbol(symbol) => !graph.info(symbol).constant,
        _ => node.operands().any(|operand| operand.varies),
    };
    let negated = |a: &Separated| a.terms.iter().map(|&(constant, factor)| (constant, graph.expr(-factor))).collect();
    let product = |a: &Separated, b: &Separated| {
        let pairs = a.terms.iter().flat_map(|x| b.terms.iter().map(move |y| (x, y)));
        pairs.map(|(x, y)| (graph.expr(x.0 * y.0), graph.expr(x.1 * y.1))).collect()
    };
    let is_short = |a: &Separated, b: &Separated| a.terms.len() * b.terms.len() <= MOST_TERMS;
    let is_square = matches!(graph.node(expr), Node::Pow(_, exponent) if graph.as_integer(exponent) == Some(2));
    let terms: Vec<_> = match node {
        _ if expr == Expr::ZERO => Vec::new(),
        Node::Number(_) | Node::Pi => vec![(Expr::ONE, expr)],
        Node::Neg(a) => negated(a),
        Node::Mul(a, b) if is_short(a, b) => product(a, b),
        _ if !varies => vec![(expr, Expr::ONE)],
        Node::Add(a, b) => [a.terms.clone(), b.terms.clone()].concat(),
        Node::Sub(a, b) => [a.terms.clone(), negated(b)].concat(),
        Node::Pow(a, _) if is_square && is_short(a, a) => product(a, a),
        Node::Div(a, b) if let Node::Div(_, whole) = graph.node(expr) => {
            let below = if let [only] = b.terms[..] { only } else { (Expr::ONE, whole) };
            a.terms.iter().map(|x| (graph.expr(x.0 / below.0), graph.expr(x.1 / below.1))).collect()
        }
        _ => vec![(Expr::ONE, expr)],
    };
    let mut gathered: Vec<(Expr, Expr)> = Vec::new();
    for (constant, factor) in terms {
        match gathered.iter_mut().find(|term| term.0 == constant) {
            Some(term) => term.1 = graph.expr(term.1 + factor),
            None => gathered.push((constant, factor)),
        }
    }
    Separated { terms: gathered, varies }
}

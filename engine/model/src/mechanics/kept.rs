//! Definitions that documents leave by their names.

use qddot_algebra::{Expr, Function, Graph, Node, Symbol};

/// A definition that varies along a motion, and that documents print by its name. Equations hold it written out.
///
/// One that is constant is a tied parameter of [`Model::by_name`](crate::Model::by_name).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Kept {
    /// A symbol with its name, which no expression of the model holds.
    pub symbol: Symbol,
    /// What it equals.
    pub value: Expr,
}

impl Kept {
    /// Its value, and the roots and radicands within it, each with what that is in its symbol. Derivatives hold those
    /// in other ways: that of γ = 1/√u holds √u and u, and no γ.
    pub(crate) fn forms(&self, graph: &Graph) -> Vec<(Expr, Expr)> {
        let (mut inner, mut named, mut forms) = (self.value, graph.symbol(self.symbol), Vec::new());
        let mut is_wanted = true;
        loop {
            let (negative, size) = graph.split_sign(inner);
            (inner, named) = (size, if negative { graph.expr(-named) } else { named });
            let node = graph.node(inner);
            let root = match node {
                Node::Call(Function::Sqrt, radicand) => Some((radicand, 2)),
                Node::Pow(base, exponent) => match graph.as_integer(graph.expr(1 / exponent)) {
                    Some(-2) => Some((base, -2)),
                    _ => None,
                },
                _ => None,
            };
            if (is_wanted || root.is_some()) && node.operands().next().is_some() {
                forms.push((inner, named));
            }
            (inner, named) = match node {
                _ if let Some((radicand, power)) = root => (radicand, graph.powi(named, power)),
                Node::Mul(a, b) if graph.is_constant(a) => (b, graph.expr(named / a)),
                Node::Mul(a, b) if graph.is_constant(b) => (a, graph.expr(named / b)),
                Node::Div(a, b) if graph.is_constant(a) => (b, graph.expr(a / named)),
                Node::Div(a, b) if graph.is_constant(b) => (a, graph.expr(named * b)),
                _ => return forms,
            };
            is_wanted = root.is_some();
        }
    }
}

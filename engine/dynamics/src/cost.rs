//! An estimate of the operations that expressions take, quick enough to rank many plans by.

use qddot_algebra::{Expr, Function, Graph, Node};
use rustc_hash::{FxHashMap, FxHashSet};

/// What a sine with its cosine, or any other function, weighs beside an arithmetic operation.
pub const WEIGHT_OF_A_CALL: usize = 10;

/// Counts operations, leaving out those on constants alone.
pub(super) struct CostEstimator<'a> {
    graph: &'a Graph,
    constants: FxHashSet<Expr>,
}

impl<'a> CostEstimator<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, constants: FxHashSet::default() }
    }

    pub fn cost(&mut self, roots: &[Expr]) -> usize {
        let (mut varying, mut angles) = (FxHashSet::default(), FxHashSet::default());
        let (mut cost, mut quotients) = (0, FxHashMap::<Expr, usize>::default());
        let mut pending: Vec<_> = roots.iter().map(|&root| (root, None::<Node<Expr>>)).collect();
        while let Some((expr, opened)) = pending.pop() {
            let Some(node) = opened else {
                if !varying.contains(&expr) && !self.constants.contains(&expr) {
                    let node = self.graph.node(expr);
                    pending.push((expr, Some(node.clone())));
                    pending.extend(node.operands().map(|&operand| (operand, None)));
                }
                continue;
            };
            let varies = match node {
                Node::Symbol(symbol) => !self.graph.info(symbol).constant,
                _ => node.operands().any(|operand| varying.contains(operand)),
            };
            if !varies {
                self.constants.insert(expr);
                continue;
            }
            varying.insert(expr);
            cost += match node {
                Node::Symbol(_) | Node::Neg(_) => 0,
                Node::Call(Function::Sin | Function::Cos, angle) => {
                    WEIGHT_OF_A_CALL * usize::from(angles.insert(angle))
                }
                Node::Div(_, divisor) if varying.contains(&divisor) => {
                    // The third quotient by one divisor brings in its reciprocal.
                    1 + usize::from(*quotients.entry(divisor).and_modify(|count| *count += 1).or_insert(1) == 3)
                }
                Node::Call(Function::Sqrt, _) => 1,
                Node::Call(..) | Node::Call2(..) => WEIGHT_OF_A_CALL,
                _ => 1,
            };
        }
        cost
    }
}

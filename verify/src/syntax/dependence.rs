//! What kinds of symbol a value holds. Answers are remembered, so a long chain of definitions is walked only once.

use qddot_algebra::{Expr, Node};

use super::{Id, Syntax};

#[derive(Clone, Copy, Default)]
pub(crate) struct Dependence {
    pub on_positions: bool,
    pub on_rates: bool,
    /// On anything that changes along a motion.
    pub on_variables: bool,
    pub on_symbols: bool,
}

impl Dependence {
    fn with(self, other: Self) -> Self {
        Self {
            on_positions: self.on_positions || other.on_positions,
            on_rates: self.on_rates || other.on_rates,
            on_variables: self.on_variables || other.on_variables,
            on_symbols: self.on_symbols || other.on_symbols,
        }
    }
}

impl Syntax<'_> {
    pub fn dependence(&self, id: Id) -> Dependence {
        let (graph, entries, mut known) = (self.graph(), self.value(id).entries(), self.dependences.borrow_mut());
        let mut pending: Vec<Expr> = entries.iter().copied().filter(|entry| !known.contains_key(entry)).collect();
        while let Some(&expr) = pending.last() {
            let (node, waiting) = (graph.node(expr), pending.len());
            pending.extend(node.operands().filter(|operand| !known.contains_key(operand)));
            if pending.len() == waiting {
                let own = match node {
                    Node::Symbol(symbol) => Dependence {
                        on_positions: self.model.coordinates.iter().any(|q| q.symbol == symbol),
                        on_rates: self.model.coordinates.iter().any(|q| q.rate == symbol),
                        on_variables: !graph.info(symbol).constant,
                        on_symbols: true,
                    },
                    _ => node.operands().map(|operand| known[operand]).fold(Dependence::default(), Dependence::with),
                };
                known.insert(expr, own);
                pending.pop();
            }
        }
        entries.iter().map(|entry| known[entry]).fold(Dependence::default(), Dependence::with)
    }
}

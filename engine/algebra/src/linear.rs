//! Sums with their like terms collected, and nothing else multiplied out.

use std::collections::BTreeMap;

use crate::number::{MOST_BITS, bits};
use crate::{Expr, Graph, Node, Rational};

impl Graph {
    /// `expr` as Σ coefficient · term, where no term is a sum or a multiple. A constant is a multiple of 1.
    pub fn linear_terms(&self, expr: Expr) -> Vec<(Rational, Expr)> {
        // Newest first, so that a shared node is opened once, with its whole coefficient.
        let mut pending = BTreeMap::from([(expr, Rational::ONE)]);
        let mut terms = Vec::new();
        while let Some((expr, coefficient)) = pending.pop_last() {
            let mut open = |part, share| *pending.entry(part).or_default() += share;
            match self.node(expr) {
                _ if coefficient.is_zero() || expr == Expr::ZERO => {}
                _ if bits(&coefficient) > MOST_BITS => terms.push((coefficient, expr)),
                Node::Number(number) if expr != Expr::ONE => open(Expr::ONE, coefficient * number.exact()),
                Node::Neg(a) => open(a, -coefficient),
                Node::Add(a, b) => {
                    open(a, coefficient.clone());
                    open(b, coefficient);
                }
                Node::Sub(a, b) => {
                    open(a, coefficient.clone());
                    open(b, -coefficient);
                }
                Node::Mul(a, b) if let Some(factor) = self.as_number(a) => open(b, coefficient * factor),
                _ => terms.push((coefficient, expr)),
            }
        }
        terms.reverse();
        terms
    }

    /// `expr` with the like terms of its outermost sum collected: a + (b − a) is b.
    pub fn collect(&self, expr: Expr) -> Expr {
        self.sum(
            self.linear_terms(expr).into_iter().map(|(coefficient, term)| self.expr(self.number(coefficient) * term)),
        )
    }
}

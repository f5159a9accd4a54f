//! True kinks, for programs: tests without a branch, to be made at each state.

use crate::{Expr, Function, Graph, Node, Symbol, Tape};

impl Graph {
    /// For each `abs`, `sign`, `min` and `max` of `by` in `root`, a value that is zero exactly where the switch is at its
    /// zero and the root, or one of its derivatives, differs between the two sides.
    ///
    /// Terms with a root or a quotient of `by` are left out, since their own values show where they fail.
    pub fn kink_tests(&self, root: Expr, by: &[Symbol]) -> Vec<Expr> {
        let may_fail = |&expr: &Expr| match self.node(expr) {
            Node::Call(Function::Sign, _) => false,
            Node::Div(_, divisor) => self.mentions(divisor, by),
            _ => self.breaks_at_zero_of(expr).is_some_and(|radicand| self.mentions(radicand, by)),
        };
        let mut terms = if self.switches(&[root]).is_empty() { Vec::new() } else { self.linear_terms(root) };
        terms.retain(|&(_, term)| {
            !self.switches(&[term]).is_empty() && !Tape::new(self, &[term]).exprs().iter().any(may_fail)
        });
        let switched = self.sum(terms.into_iter().map(|(factor, term)| self.expr(self.number(factor) * term)));
        let values = [vec![switched], self.gradient(switched, by)].concat();
        let test = |&sign: &Expr| {
            let [above, below] =
                [1, -1].map(|side| self.rewrite(&values, |expr| (expr == sign).then(|| self.integer(side))));
            let jumps = self
                .without_hidden_zeros(&above.into_iter().zip(below).map(|(a, b)| self.expr(a - b)).collect::<Vec<_>>());
            let jump = self.sum(jumps.into_iter().map(|jump| self.call(Function::Abs, jump)));
            (jump != Expr::ZERO)
                .then(|| self.expr(self.call(Function::Abs, sign) + 1 - self.call(Function::Sign, jump)))
        };
        let is_switch =
            |&&expr: &&Expr| matches!(self.node(expr), Node::Call(Function::Sign, _)) && self.mentions(expr, by);
        Tape::new(self, &values).exprs().iter().filter(is_switch).filter_map(test).collect()
    }
}

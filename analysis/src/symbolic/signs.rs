//! Signs that follow from those of the parameters, and the inequalities that are left when they do not.

use qddot_algebra::{Expr, Factors, Function, Node, Rational};

use super::{Algebra, Condition, Relation, Requirement};

fn sign_of(number: &Rational) -> i64 {
    number.cmp(&Rational::ZERO) as i64
}

impl Algebra<'_> {
    /// −1, 0 or 1, if that is the sign of `expr` for almost all values at which each of `facts` is positive.
    pub fn sign(&self, expr: Expr, facts: &[Expr]) -> Option<i64> {
        self.unsettled(expr, facts).and_then(|(sign, rest)| rest.is_empty().then_some(sign))
    }

    /// When all of `positive` are above zero, or at least zero. Each requirement becomes one of the `facts`.
    /// `None` past the budget.
    pub fn condition(&self, positive: &[Expr], relation: Relation, facts: &mut Vec<Expr>) -> Option<Condition> {
        let (graph, mut requirements) = (self.graph, Vec::new());
        let mut open = positive.iter().map(|&expr| self.unsettled(expr, facts).map(|rest| (rest.1.len(), expr)));
        // One of few factors may settle a factor of another.
        let mut open = open.by_ref().collect::<Option<Vec<_>>>()?;
        open.sort_by_key(|entry| entry.0);
        for (_, expr) in open {
            let (sign, factors) = self.unsettled(expr, facts)?;
            let product = graph.expr(graph.integer(sign) * graph.product(factors.iter().copied()));
            match factors[..] {
                [] if sign > 0 || sign == 0 && relation != Relation::Greater => continue,
                [] => return Some(Condition::Never),
                [_] => requirements.push(self.requirement(product, relation)),
                _ => requirements.push(Requirement { left: product, relation, right: Expr::ZERO }),
            }
            facts.push(product);
        }
        Some(Condition::All(requirements))
    }

    /// `polynomial` against zero, with its negative terms taken to the right.
    pub fn requirement(&self, polynomial: Expr, relation: Relation) -> Requirement {
        let Some(terms) = self.terms(polynomial) else {
            return Requirement { left: polynomial, relation, right: Expr::ZERO };
        };
        let side = |sign: i64| {
            let terms = terms.iter().filter(|term| sign_of(&term.number) == sign);
            self.graph.sum(terms.map(|term| term.to_expr(self.graph)))
        };
        match (side(1), self.graph.neg(side(-1))) {
            (Expr::ZERO, right) if relation == Relation::Equal => {
                Requirement { left: right, relation, right: Expr::ZERO }
            }
            (left, right) => Requirement { left, relation, right },
        }
    }

    /// A sign and some factors, whose product has the sign of `expr`.
    fn unsettled(&self, expr: Expr, facts: &[Expr]) -> Option<(i64, Vec<Expr>)> {
        // Multiplying out what is written as a product would only swell it.
        match self.graph.node(expr) {
            Node::Neg(a) => return self.unsettled(a, facts).map(|(sign, rest)| (-sign, rest)),
            Node::Pow(_, exponent)
                if self.graph.as_integer(exponent).is_some_and(|n| n % 2 == 0) && !self.graph.all_vanish(&[expr]) =>
            {
                return Some((1, Vec::new()));
            }
            Node::Pow(a, exponent) if self.graph.as_integer(exponent).is_some() => return self.unsettled(a, facts),
            Node::Mul(a, b) | Node::Div(a, b) => {
                let ((one, first), (other, second)) = (self.unsettled(a, facts)?, self.unsettled(b, facts)?);
                let once = |factor: &&Expr| one * other != 0 && first.contains(factor) != second.contains(factor);
                return Some((one * other, first.iter().chain(&second).filter(once).copied().collect()));
            }
            _ => {}
        }
        let factors = self.factor(self.tidy(expr))?;
        let (mut sign, mut rest) = (sign_of(&factors.number), Vec::new());
        for &(factor, _) in factors.powers.iter().filter(|power| power.1 % 2 != 0) {
            let (own, others) = match self.factor_sign(factor, facts) {
                Some(sign) => (sign, Vec::new()),
                None => self.without_root(factor, facts).unwrap_or((1, vec![factor])),
            };
            sign *= own;
            rest.extend(others);
        }
        Some((sign, rest))
    }

    pub(super) fn factor_sign(&self, factor: Expr, facts: &[Expr]) -> Option<i64> {
        let graph = self.graph;
        if graph.symbols_in(&[factor]).is_empty() {
            return Some(if self.is_zero_here(factor) { 0 } else { self.value(factor).signum() as i64 });
        }
        let term_sign = |term: &Factors| {
            let mut odd = term.powers.iter().filter(|power| power.1 % 2 != 0);
            odd.try_fold(sign_of(&term.number), |sign, power| Some(sign * self.kernel_sign(power.0, facts)?))
        };
        let common = |sum: Expr| {
            let signs = self.terms(sum)?.iter().map(term_sign).collect::<Option<Vec<_>>>()?;
            signs.iter().all(|&sign| sign == signs[0]).then(|| signs.first().copied().unwrap_or(0))
        };
        let by_fact = |&fact: &Expr| {
            [1, -1].into_iter().find(|&sign| common(graph.expr(sign * factor - fact)).is_some_and(|rest| rest >= 0))
        };
        common(factor).or_else(|| facts.iter().find_map(by_fact))
    }

    fn kernel_sign(&self, kernel: Expr, facts: &[Expr]) -> Option<i64> {
        use Function::*;
        let graph = self.graph;
        let is_parameter = |symbol| graph.info(symbol).constant && graph.info(symbol).sign.is_some();
        match graph.node(kernel) {
            _ if facts.contains(&kernel) => Some(1),
            Node::Symbol(symbol) => {
                graph.info(symbol).sign.map(|sign| if sign == qddot_algebra::Sign::Positive { 1 } else { -1 })
            }
            Node::Pi | Node::Pow(..) | Node::Call(Sqrt | Exp | Cosh | Abs | Acos, _) => Some(1),
            Node::Call(Asin | Atan | Sinh | Tanh, inner) => self.sign(inner, facts),
            // An angle that is a parameter keeps its quadrant, as any parameter keeps its sign.
            Node::Call(Sin | Cos, angle)
                if graph.symbols_in(&[angle]).len() <= 1
                    && graph.symbols_in(&[angle]).into_iter().all(is_parameter)
                    && self.value(kernel).abs() > 1e-9 =>
            {
                Some(self.value(kernel).signum() as i64)
            }
            _ => None,
        }
    }

    /// Where a and b have opposite signs, a + b √d has the sign of a (a² − b² d).
    fn without_root(&self, factor: Expr, facts: &[Expr]) -> Option<(i64, Vec<Expr>)> {
        let (graph, terms) = (self.graph, self.terms(factor)?);
        let kernels = terms.iter().flat_map(|term| &term.powers).map(|power| power.0);
        let root = kernels.filter(|&kernel| matches!(graph.node(kernel), Node::Call(Function::Sqrt, _))).max()?;
        let part = |has_root: bool| {
            let terms = terms.iter().filter(|term| term.powers.iter().any(|power| power.0 == root) == has_root);
            graph.sum(terms.map(|term| term.to_expr(graph)))
        };
        let (a, b) = (Some(part(false)).filter(|&a| a != Expr::ZERO)?, part(true));
        let (of_a, of_b) = (self.sign(a, facts), self.sign(b, facts));
        if of_a.is_some() && of_a == of_b {
            return Some((of_a?, Vec::new()));
        }
        let (sign, rest) = (of_a.or(of_b).is_some()).then(|| self.unsettled(graph.expr(a * a - b * b), facts))??;
        match (of_a, of_b) {
            (Some(of_a), Some(_)) => Some((of_a * sign, rest)),
            // The larger part decides.
            _ if rest.is_empty() => Some((if sign > 0 { of_a? } else { of_b? }, rest)),
            _ => None,
        }
    }
}

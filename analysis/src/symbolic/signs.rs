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
        let given = facts.len();
        for (_, expr) in open {
            let (mut sign, mut factors) = self.unsettled(expr, facts)?;
            // A fact may give the sign of a product, and not that of its factors.
            for (own, parts) in facts.iter().filter_map(|&fact| self.unsettled(fact, &[])) {
                if parts.len() > 1 && parts.iter().all(|part| factors.contains(part)) {
                    factors.retain(|factor| !parts.contains(factor));
                    sign *= own;
                }
            }
            let product = graph.expr(graph.integer(sign) * graph.product(factors.iter().copied()));
            match factors[..] {
                [] if sign > 0 || sign == 0 && relation != Relation::Greater => continue,
                [] => return Some(Condition::Never),
                [_] => requirements.push(self.requirement(product, relation)),
                _ => requirements.push(Requirement { left: product, relation, right: Expr::ZERO }),
            }
            facts.push(product);
        }
        // A later requirement may imply an earlier one.
        let mut is_needed = (given..facts.len()).map(|i| {
            let others = [&facts[..given], &facts[i + 1..]].concat();
            i + 1 == facts.len() || self.sign(facts[i], &others) != Some(1)
        });
        requirements.retain(|_| is_needed.next() == Some(true));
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
            let (own, others) = match self.factor_sign(factor, facts).or_else(|| self.sign_with_square(factor, facts)) {
                Some(sign) => (sign, Vec::new()),
                None => (self.without_root(factor, facts).or_else(|| self.without_higher_root(factor, facts)))
                    .unwrap_or((1, vec![factor])),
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
        self.common_sign(factor, facts).or_else(|| facts.iter().find_map(|&fact| self.sign_by(factor, fact, facts)))
    }

    fn term_sign(&self, term: &Factors, facts: &[Expr]) -> Option<i64> {
        let mut odd = term.powers.iter().filter(|power| power.1 % 2 != 0);
        odd.try_fold(sign_of(&term.number), |sign, power| Some(sign * self.kernel_sign(power.0, facts)?))
    }

    /// The sign that all the terms of `sum` have.
    fn common_sign(&self, sum: Expr, facts: &[Expr]) -> Option<i64> {
        let signs = self.terms(sum)?.iter().map(|term| self.term_sign(term, facts)).collect::<Option<Vec<_>>>()?;
        signs.iter().all(|&sign| sign == signs[0]).then(|| signs.first().copied().unwrap_or(0))
    }

    /// The sign of `factor`, if it is a multiple of `fact` plus terms of the multiple's sign.
    fn sign_by(&self, factor: Expr, fact: Expr, facts: &[Expr]) -> Option<i64> {
        let graph = self.graph;
        let exceeds = |a: Expr, b: Expr| self.common_sign(graph.expr(a - b), facts).is_some_and(|rest| rest >= 0);
        if let Some(sign) = [1, -1].into_iter().find(|&sign| exceeds(graph.expr(sign * factor), fact)) {
            return Some(sign);
        }
        let (own, others) = (self.signed_terms(factor, facts)?, self.signed_terms(fact, facts)?);
        let cancelling = |own: &[(i64, Expr)]| {
            let sum = graph.sum(own.iter().map(|&(sign, size)| graph.expr(sign * size)));
            let mut pairs = own.iter().flat_map(|one| others.iter().map(move |other| (one, other)));
            pairs.find_map(|(one, other)| {
                let sign = one.0 * other.0;
                exceeds(graph.expr(sign * other.1 * sum), graph.expr(one.1 * fact)).then_some(sign)
            })
        };
        // a − b has the sign of a² − b².
        let squares: Vec<_> = own.iter().map(|&(sign, size)| (sign, graph.powi(size, 2))).collect();
        cancelling(&own).or_else(|| cancelling(&squares).filter(|_| own.len() == 2))
    }

    /// The sign and the size of each term of a short sum.
    fn signed_terms(&self, sum: Expr, facts: &[Expr]) -> Option<Vec<(i64, Expr)>> {
        let signed = |term: &Factors| {
            self.term_sign(term, facts).map(|sign| (sign, self.graph.expr(sign * term.to_expr(self.graph))))
        };
        self.terms(sum).filter(|terms| terms.len() <= 3)?.iter().map(signed).collect()
    }

    /// The sign of a square plus terms of one sign, as the discriminant of two coupled oscillators is.
    fn sign_with_square(&self, factor: Expr, facts: &[Expr]) -> Option<i64> {
        let graph = self.graph;
        let terms = self.terms(factor).filter(|terms| (4..=12).contains(&terms.len()))?;
        graph.symbols_in(&[factor]).into_iter().find_map(|coupling| {
            let (with, without): (Vec<_>, Vec<_>) =
                terms.iter().map(|term| term.to_expr(graph)).partition(|&term| graph.mentions(term, &[coupling]));
            let sign = (without.len() >= 3).then(|| self.common_sign(graph.sum(with), facts))??;
            (self.term_sign(&self.factor(graph.sum(without))?, facts)? == sign).then_some(sign)
        })
    }

    /// With a and b positive, a − b has the sign of aⁿ − bⁿ, in which an nth root is gone.
    fn without_higher_root(&self, factor: Expr, facts: &[Expr]) -> Option<(i64, Vec<Expr>)> {
        let (graph, terms) = (self.graph, self.terms(factor).filter(|terms| terms.len() == 2)?);
        let (root, base, exponent) = terms.iter().flat_map(|term| &term.powers).find_map(|power| {
            let Node::Pow(base, exponent) = graph.node(power.0) else { return None };
            Some((power.0, base, graph.as_number(exponent).filter(|exponent| !exponent.is_int())?))
        })?;
        let degree = i32::try_from(exponent.denominator()).ok().filter(|&degree| degree <= 12)?;
        let whole = graph.powi(base, i32::try_from(exponent.numerator()).ok()?);
        let raised = |term: &Factors| {
            let (sign, mut rest) = (self.term_sign(term, facts)?, term.clone());
            let count: i32 = rest.powers.extract_if(.., |power| power.0 == root).map(|power| power.1).sum();
            Some(
                graph
                    .expr(sign * graph.powi(graph.expr(sign * rest.to_expr(graph)), degree) * graph.powi(whole, count)),
            )
        };
        self.unsettled(graph.sum(terms.iter().map(raised).collect::<Option<Vec<_>>>()?), facts)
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
            // The sign of a matters only where it is the larger.
            (None, Some(of_b)) if rest.len() == 1 => {
                let of_a = self.sign(a, &[facts, &[graph.expr(sign * rest[0])]].concat())?;
                Some(if of_a == of_b { (of_a, Vec::new()) } else { (of_a * sign, rest) })
            }
            _ => None,
        }
    }
}

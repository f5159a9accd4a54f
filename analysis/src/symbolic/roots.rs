//! One equation solved for one unknown: a quadratic, a pure power or an exponential.

use qddot_algebra::{Expr, Function, Node, Rational, Symbol};

use super::Algebra;

/// One way for an equation to hold.
#[derive(Clone, Debug, Default)]
pub(super) struct Case {
    /// What the unknown then is, if this finds it.
    pub value: Option<Expr>,
    /// What else must be zero.
    pub equations: Vec<Expr>,
    /// What must not be negative.
    pub positive: Vec<Expr>,
}

impl Case {
    pub fn at(value: Expr, positive: &[Expr]) -> Self {
        Self { value: Some(value), equations: Vec::new(), positive: positive.to_vec() }
    }

    pub fn when(equations: &[Expr]) -> Self {
        Self { equations: equations.to_vec(), ..Self::default() }
    }

    /// The cases that `next` makes of its value, each with its conditions as well.
    pub fn then(self, next: impl FnOnce(Expr) -> Option<Vec<Self>>) -> Option<Vec<Self>> {
        let Some(value) = self.value else { return Some(vec![self]) };
        let mut cases = next(value)?;
        for case in &mut cases {
            case.positive.splice(..0, self.positive.iter().copied());
            case.equations.extend(&self.equations);
        }
        Some(cases)
    }
}

pub(super) fn each(cases: Vec<Case>, next: impl Fn(Expr) -> Option<Vec<Case>>) -> Option<Vec<Case>> {
    Some(cases.into_iter().map(|case| case.then(&next)).collect::<Option<Vec<_>>>()?.concat())
}

impl Algebra<'_> {
    /// Every way for `factor`, a polynomial in its kernels, to vanish by the choice of `x`. The other `unknowns` may
    /// stand in the result only if it is linear in `x`, or as the shift of an angle.
    pub(super) fn cases(&self, factor: Expr, x: Symbol, unknowns: &[Symbol]) -> Option<Vec<Case>> {
        let (graph, groups) = (self.graph, self.collect(factor, &[x])?);
        let mut kernels: Vec<_> = groups.iter().flat_map(|group| &group.0).map(|power| power.0).collect();
        kernels.sort_unstable();
        kernels.dedup();
        if kernels.iter().all(|&kernel| matches!(graph.node(kernel), Node::Call(Function::Sin | Function::Cos, _))) {
            return self.angle_cases(self.tidy(factor), x, unknowns);
        }
        let terms: Vec<_> = groups.iter().map(|(powers, value)| (powers.first().map_or(0, |p| p.1), *value)).collect();
        let is_linear = kernels == [graph.symbol(x)] && terms.iter().all(|term| term.0 <= 1);
        if !is_linear && terms.iter().any(|term| graph.mentions(term.1, unknowns)) {
            return None;
        }
        match kernels[..] {
            [kernel] => each(self.polynomial_cases(&terms, unknowns)?, |value| self.inverted(kernel, value)),
            _ => {
                let whole = |(powers, value): &(Vec<(Expr, i32)>, Expr)| {
                    graph.expr(*value * graph.product(powers.iter().map(|&(base, power)| graph.powi(base, power))))
                };
                let [one, other] = &groups[..] else { return None };
                self.where_one(graph.expr(-whole(one) / whole(other)), x, unknowns)
            }
        }
    }

    /// The real roots of a polynomial, given as degrees with coefficients, that is a quadratic in some power.
    pub(super) fn polynomial_cases(&self, terms: &[(i32, Expr)], unknowns: &[Symbol]) -> Option<Vec<Case>> {
        let (graph, degree) = (self.graph, terms.iter().map(|term| term.0).max()?);
        let step = (1..=degree).rev().find(|step| terms.iter().all(|term| term.0 % step == 0))?;
        let of = |power: i32| terms.iter().find(|term| term.0 == power * step).map_or(Expr::ZERO, |term| term.1);
        let (cases, lead) = match degree / step {
            1 => (vec![Case::at(graph.expr(-of(0) / of(1)), &[])], of(1)),
            2 => {
                let (roots, discriminant) = self.quadratic_roots([of(0), of(1), of(2)]);
                (roots.map(|root| Case::at(root, &[discriminant])).into(), of(2))
            }
            _ => return None,
        };
        let mut cases = each(cases, |value| Some(self.real_roots(value, step)))?;
        if graph.mentions(lead, unknowns) || self.is_zero_here(lead) {
            let lower: Vec<_> = terms.iter().copied().filter(|term| term.0 < degree).collect();
            let mut others = self.polynomial_cases(&lower, unknowns).unwrap_or_else(|| vec![Case::when(&[of(0)])]);
            others.iter_mut().for_each(|case| case.equations.push(lead));
            cases.extend(others);
        }
        Some(cases)
    }

    /// The roots of c + b x + a x², and what is under their square root.
    pub fn quadratic_roots(&self, [c, b, a]: [Expr; 3]) -> ([Expr; 2], Expr) {
        let (graph, discriminant) = (self.graph, self.graph.expr(b * b - 4 * a * c));
        let root = self.root(discriminant, 2);
        ([graph.expr((-b - root) / (2 * a)), graph.expr((-b + root) / (2 * a))], discriminant)
    }

    fn real_roots(&self, power: Expr, degree: i32) -> Vec<Case> {
        let graph = self.graph;
        let (root, opposite) = (|| self.root(power, degree), graph.neg(power));
        match degree {
            1 => vec![Case::at(power, &[])],
            _ if degree % 2 == 0 => [graph.neg(root()), root()].map(|root| Case::at(root, &[power])).into(),
            _ => vec![Case::at(root(), &[power]), Case::at(graph.neg(self.root(opposite, degree)), &[opposite])],
        }
    }

    /// A root of `power`, with whole powers taken out of it. An even one may have either sign.
    pub fn root(&self, power: Expr, degree: i32) -> Expr {
        let graph = self.graph;
        let exponent = graph.fraction(1, degree.into());
        let Some(mut inside) = self.factor(self.tidy(power)) else { return graph.pow(power, exponent) };
        let mut outside = inside.clone();
        outside.number = Rational::ONE;
        for (inner, outer) in inside.powers.iter_mut().zip(&mut outside.powers) {
            // What might be negative stays under an odd root, so that the radicand keeps its sign.
            let comes_out = degree == 2 || inner.1 % degree == 0 && self.factor_sign(inner.0, &[]) == Some(1);
            outer.1 = if comes_out { inner.1 / degree } else { 0 };
            inner.1 -= outer.1 * degree;
        }
        let inside = inside.to_expr(graph);
        let whole = graph.as_number(inside).map(|_| self.value(inside).powf(f64::from(degree).recip()).round() as i64);
        let whole = whole.map(|whole| graph.integer(whole)).filter(|&whole| graph.powi(whole, degree) == inside);
        graph.expr(outside.to_expr(graph) * whole.unwrap_or_else(|| graph.pow(inside, exponent)))
    }

    /// The square root of `square` that is positive at the parameters' values.
    pub fn positive_root(&self, square: Expr) -> Expr {
        let root = self.root(square, 2);
        if self.value(root) < 0.0 { self.graph.neg(root) } else { root }
    }

    /// How `kernel` comes to have `value`.
    fn inverted(&self, kernel: Expr, value: Expr) -> Option<Vec<Case>> {
        let graph = self.graph;
        let log = |argument: Expr| graph.call(Function::Log, argument);
        let case = |inner: Expr, equal: Expr, positive: Expr| Case {
            positive: vec![positive],
            ..Case::when(&[graph.expr(inner - equal)])
        };
        let spread = |sign: i64| graph.expr(value + (value * value + sign).sqrt());
        Some(match graph.node(kernel) {
            Node::Symbol(_) => vec![Case::at(value, &[])],
            Node::Call(Function::Exp | Function::Cosh, _) if value == Expr::ZERO => Vec::new(),
            Node::Call(Function::Sqrt, a) => vec![case(a, graph.powi(value, 2), value)],
            Node::Pow(a, _) if value == Expr::ZERO => vec![Case::when(&[a])],
            Node::Pow(a, exponent) if graph.is_constant(exponent) => {
                vec![case(a, graph.pow(value, graph.expr(1 / exponent)), value)]
            }
            Node::Call(Function::Exp, a) => vec![case(a, log(value), value)],
            Node::Call(Function::Log, a) => vec![case(a, graph.call(Function::Exp, value), Expr::ONE)],
            Node::Call(Function::Sinh, a) => vec![case(a, log(spread(1)), Expr::ONE)],
            Node::Call(Function::Cosh, a) => {
                [log(spread(-1)), graph.neg(log(spread(-1)))].map(|equal| case(a, equal, graph.expr(value - 1))).into()
            }
            Node::Call(Function::Tanh, a) => {
                vec![case(a, graph.expr(log(graph.expr((1 + value) / (1 - value))) / 2), graph.expr(1 - value * value))]
            }
            _ => return None,
        })
    }

    /// Where `ratio` is 1, if it is a constant times xⁿ or times eⁿˣ. A power with any exponent needs x > 0.
    fn where_one(&self, ratio: Expr, x: Symbol, unknowns: &[Symbol]) -> Option<Vec<Case>> {
        let graph = self.graph;
        graph.symbols_in(&[ratio]).iter().all(|symbol| *symbol == x || !unknowns.contains(symbol)).then_some(())?;
        let at = |expr: Expr, value: Expr| self.shortest(graph.substitute(&[expr], &[(x, value)])[0]);
        let growth = graph.expr(graph.derivative(ratio, x) / ratio);
        let is_constant = |expr: Expr| graph.all_vanish(&[graph.derivative(expr, x)]);
        if is_constant(graph.expr(x * growth)) {
            let degree = at(growth, Expr::ONE);
            let side = if self.value(degree) < 0.0 { -1 } else { 1 };
            let scale = at(graph.powi(ratio, -side), Expr::ONE);
            let exponent = self.tidy(graph.expr(graph.integer(side.into()) / degree));
            return Some(vec![Case::at(graph.pow(scale, exponent), &[scale])]);
        }
        let scale = is_constant(growth).then(|| at(graph.expr(1 / ratio), Expr::ZERO))?;
        Some(vec![Case::at(graph.expr(graph.call(Function::Log, scale) / at(growth, Expr::ZERO)), &[scale])])
    }
}

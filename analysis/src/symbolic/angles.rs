//! An equation in the sines and cosines of one angle, solved for that angle.

use qddot_algebra::{Expr, Function, Node, Rational, Symbol, Tape};

use super::Algebra;
use super::roots::{Case, each};

/// The powers of the sine and of the cosine, and the coefficient.
type Term = (i32, i32, Expr);

/// The ways of writing a polynomial in a sine and a cosine, in the order in which they are tried.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    AsGiven,
    InCosines,
    InSines,
    InTangents,
}

impl Algebra<'_> {
    /// The values of `x` in one turn at which `equation` holds.
    pub(super) fn angle_cases(&self, equation: Expr, x: Symbol, unknowns: &[Symbol]) -> Option<Vec<Case>> {
        const MOST_TURNS: u32 = 12;
        let (graph, [angle, sine, cosine]) = (self.graph, self.spare);
        let argument = |&expr: &Expr| match graph.node(expr) {
            Node::Call(Function::Sin | Function::Cos | Function::Tan, a) if graph.mentions(a, &[x]) => Some(a),
            _ => None,
        };
        let arguments: Vec<_> = Tape::new(graph, &[equation]).exprs().iter().filter_map(argument).collect();
        let slopes: Vec<_> = graph.derivatives(&arguments, x).into_iter().map(|slope| self.tidy(slope)).collect();
        let first = *slopes.first().filter(|&&slope| !graph.mentions(slope, unknowns))?;
        let ratios = slopes.iter().map(|&slope| graph.as_number(self.tidy(graph.expr(slope / first))));
        let ratios = ratios.collect::<Option<Vec<_>>>()?;
        let parts =
            (1..=MOST_TURNS).find(|&parts| ratios.iter().all(|ratio| (ratio * Rational::from(parts)).is_int()))?;
        // The new angle is unit · x + shift, and every argument is a multiple of it, plus a constant.
        let share = graph.fraction(if graph.split_sign(first).0 { -1 } else { 1 }, parts.into());
        let unit = graph.expr(share * first);
        let offsets =
            arguments.iter().zip(ratios).map(|(&a, ratio)| graph.expr(a - graph.number(ratio) * arguments[0]));
        let shift = match graph.all_vanish(&offsets.collect::<Vec<_>>()) {
            true => graph.expr(share * graph.substitute(&arguments[..1], &[(x, Expr::ZERO)])[0]),
            false => Expr::ZERO,
        };
        let turned = self.tidy(graph.substitute(&[equation], &[(x, graph.expr((angle - shift) / unit))])[0]);
        let factors = self.factor(turned)?;
        let above = factors.powers.iter().filter(|power| power.1 > 0).map(|power| power.0);
        let whole = graph.rewrite(&[graph.product(above)], |expr| match graph.node(expr) {
            Node::Call(Function::Sin, a) if a == graph.symbol(angle) => Some(graph.symbol(sine)),
            Node::Call(Function::Cos, a) if a == graph.symbol(angle) => Some(graph.symbol(cosine)),
            _ => None,
        })[0];
        (!graph.mentions(whole, &[unknowns, &[angle]].concat())).then_some(())?;

        let turns = graph.as_number(unit).map_or(Some(1), |unit| u32::try_from(unit.numerator()).ok());
        let turns = turns.filter(|&turns| turns <= MOST_TURNS)?;
        each(self.angles(whole, Form::AsGiven)?, |value| {
            let in_turn = |turn: u32| graph.expr((value + graph.integer((2 * turn).into()) * Expr::PI - shift) / unit);
            Some((0..turns).map(|turn| Case::at(in_turn(turn), &[])).collect())
        })
    }

    /// The angles at which `polynomial` vanishes, if it comes apart when it is written in `form` or in a later one.
    fn angles(&self, polynomial: Expr, form: Form) -> Option<Vec<Case>> {
        let (graph, [_, sine, cosine]) = (self.graph, self.spare);
        let terms = self.trigonometric_terms(polynomial)?;
        let degree = terms.iter().map(|term| term.0 + term.1).max()?;
        let power = |base: Symbol, exponent: i32| graph.powi(graph.symbol(base), exponent);
        let odd = |own: Symbol, exponent: i32, other: Symbol| {
            graph.expr(power(own, exponent % 2) * graph.powi(graph.expr(1 - other.powi(2)), exponent / 2))
        };
        let written = |&(i, j, value): &Term| {
            let product = match form {
                Form::AsGiven => [power(sine, i), power(cosine, j)],
                Form::InCosines => [odd(sine, i, cosine), power(cosine, j)],
                Form::InSines => [power(sine, i), odd(cosine, j, sine)],
                // Over the highest power of the cosine, with the tangent in the place of the sine.
                Form::InTangents if (degree - i - j) % 2 != 0 => return None,
                Form::InTangents => [power(sine, i), graph.powi(graph.expr(1 + sine.powi(2)), (degree - i - j) / 2)],
            };
            Some(graph.expr(value * graph.product(product)))
        };
        let factors = self.factor(graph.sum(terms.iter().map(written).collect::<Option<Vec<_>>>()?))?;
        let factors =
            factors.powers.iter().map(|power| power.0).filter(|&factor| graph.mentions(factor, &[sine, cosine]));
        let cases = |factor: Expr| {
            let next = match form {
                Form::AsGiven => Form::InCosines,
                Form::InCosines => Form::InSines,
                Form::InSines => Form::InTangents,
                Form::InTangents => {
                    let terms: Vec<_> = self.trigonometric_terms(factor)?.iter().map(|term| (term.0, term.2)).collect();
                    return each(self.polynomial_cases(&terms, &[])?, |value| Some(self.arcs(Function::Atan, value)));
                }
            };
            self.simple_angles(&self.trigonometric_terms(factor)?).or_else(|| self.angles(factor, next))
        };
        Some(factors.map(cases).collect::<Option<Vec<_>>>()?.concat())
    }

    fn trigonometric_terms(&self, polynomial: Expr) -> Option<Vec<Term>> {
        let [_, sine, cosine] = self.spare;
        let term = |(powers, value): (Vec<(Expr, i32)>, Expr)| {
            let of =
                |symbol| powers.iter().find(|power| power.0 == self.graph.symbol(symbol)).map_or(0, |power| power.1);
            (of(sine), of(cosine), value)
        };
        Some(self.collect(polynomial, &[sine, cosine])?.into_iter().map(term).collect())
    }

    /// For an equation in the sine alone, or in the cosine alone, or a cos + b sin + c = 0.
    fn simple_angles(&self, terms: &[Term]) -> Option<Vec<Case>> {
        let graph = self.graph;
        for (function, is_alone) in [
            (Function::Acos, terms.iter().all(|term| term.0 == 0)),
            (Function::Asin, terms.iter().all(|term| term.1 == 0)),
        ] {
            if is_alone {
                let terms: Vec<_> = terms.iter().map(|term| (term.0 + term.1, term.2)).collect();
                return each(self.polynomial_cases(&terms, &[])?, |value| Some(self.arcs(function, value)));
            }
        }
        terms.iter().all(|term| term.0 + term.1 <= 1).then_some(())?;
        let of = |i, j| terms.iter().find(|term| (term.0, term.1) == (i, j)).map_or(Expr::ZERO, |term| term.2);
        let (a, b, c) = (of(0, 1), of(1, 0), of(0, 0));
        if self.is_zero_here(a) && self.is_zero_here(b) {
            return None;
        }
        // a cos θ + b sin θ = ± √(a² + b²) sin(θ + phase), with the sign of `lead`.
        let (lead, phase) = match self.is_zero_here(b) {
            false => (b, self.arc(Function::Atan, graph.expr(a / b))),
            true => (a, graph.expr(Expr::PI / 2 - self.arc(Function::Atan, graph.expr(b / a)))),
        };
        let signs = self.sign(lead, &[]).or((c == Expr::ZERO).then_some(1)).map_or(vec![1, -1], |sign| vec![sign]);
        let with_sign = |sign: i64| {
            let sine = graph.expr(-c * sign / graph.dot(&[a, b], &[a, b]).sqrt());
            let side = if c == Expr::ZERO { Expr::ONE } else { graph.expr(sign * lead) };
            each(self.arcs(Function::Asin, sine), |arc| Some(vec![Case::at(graph.expr(arc - phase), &[side])]))
        };
        Some(signs.into_iter().map(with_sign).collect::<Option<Vec<_>>>()?.concat())
    }

    /// The angles in one turn whose sine, cosine or tangent is `value`.
    fn arcs(&self, inverse: Function, value: Expr) -> Vec<Case> {
        let (graph, arc) = (self.graph, self.arc(inverse, value));
        let within = [graph.expr(1 - value), graph.expr(1 + value)];
        let is_extreme = inverse != Function::Atan && within.iter().any(|&gap| self.tidy(gap) == Expr::ZERO);
        let (other, within) = match inverse {
            Function::Acos if self.sign(value, &[]).is_some() => (graph.neg(arc), within.to_vec()),
            Function::Acos => (graph.neg(arc), vec![graph.expr(within[0] * within[1])]),
            Function::Asin => (graph.expr(Expr::PI - arc), vec![graph.expr(1 - value * value)]),
            _ => (graph.expr(arc + Expr::PI), Vec::new()),
        };
        [arc, other][..if is_extreme { 1 } else { 2 }].iter().map(|&angle| Case::at(angle, &within)).collect()
    }

    /// `inverse` of `value`, as a multiple of π where it is a plain one.
    fn arc(&self, inverse: Function, value: Expr) -> Expr {
        let (graph, value) = (self.graph, self.shortest(value));
        let twelfths = inverse.apply(self.value(value)) * 12.0 / std::f64::consts::PI;
        if graph.symbols_in(&[value]).is_empty() && (twelfths - twelfths.round()).abs() < 1e-14 {
            return graph.expr(graph.fraction(twelfths.round() as i64, 12) * Expr::PI);
        }
        match self.sign(value, &[]) {
            Some(-1) if inverse != Function::Acos => graph.neg(graph.call(inverse, self.tidy(graph.neg(value)))),
            _ => graph.call(inverse, value),
        }
    }
}

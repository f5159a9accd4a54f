//! Taylor models in one variable: a polynomial in s, for −1 ≤ s ≤ 1, and a bound on what it leaves out.
//!
//! Unlike intervals they know that two values move together, so the gap between two fast bodies has a tight bound.

use std::array::from_fn;

use qddot_algebra::{BinaryFunction, Function};

use super::enclosure::Enclosure;
use super::interval::Interval;

/// The coefficients of a polynomial, enough for the dense output of every method.
pub(crate) const TERMS: usize = 8;

/// The order to which a function is expanded, where its derivatives are simple.
const ORDER: usize = 5;

const FACTORIALS: [f64; ORDER + 2] = [1.0, 1.0, 2.0, 6.0, 24.0, 120.0, 720.0];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Taylor {
    terms: [f64; TERMS],
    remainder: f64,
    /// The better of the polynomial's bound and interval arithmetic's.
    range: Interval<f64>,
}

const ANYTHING: Interval<f64> = Interval { low: f64::NEG_INFINITY, high: f64::INFINITY };

fn magnitude(terms: &[f64]) -> f64 {
    terms.iter().map(|term| term.abs()).sum()
}

impl Taylor {
    pub fn polynomial(terms: [f64; TERMS]) -> Self {
        Self::new(terms, 0.0, ANYTHING)
    }

    pub fn range(&self) -> Interval<f64> {
        self.range
    }

    fn new(terms: [f64; TERMS], remainder: f64, range: Interval<f64>) -> Self {
        let reach = magnitude(&terms[1..]);
        if !((terms[0] + reach + remainder).is_finite() && remainder <= range.radius()) {
            return Self::flat(range);
        }
        let is_monotonic = terms[1].abs() >= (2..TERMS).map(|k| k as f64 * terms[k].abs()).sum();
        let [even, odd] = [0, 1].map(|first| terms[first..].iter().step_by(2).sum::<f64>());
        let (center, radius) = if is_monotonic { (even, odd.abs()) } else { (terms[0], reach) };
        let radius = radius + remainder + 4.0 * f64::EPSILON * (reach + remainder);
        let inside = |end: f64| end.max(range.low).min(range.high);
        let range = Interval { low: inside(center - radius), high: inside(center + radius) };
        Self { terms, remainder, range }
    }

    /// Knows nothing but the range.
    fn flat(range: Interval<f64>) -> Self {
        Self { terms: from_fn(|k| if k == 0 { range.center() } else { 0.0 }), remainder: range.radius(), range }
    }

    /// The terms and the remainder of a product with the given ones.
    fn times(&self, (terms, remainder): ([f64; TERMS], f64)) -> ([f64; TERMS], f64) {
        let mut product = [0.0; 2 * TERMS];
        for (i, a) in terms.into_iter().enumerate().filter(|term| term.1 != 0.0) {
            product[i..i + TERMS].iter_mut().zip(self.terms).for_each(|(term, b)| *term += a * b);
        }
        let of_remainders = self.remainder * (magnitude(&terms) + remainder) + remainder * magnitude(&self.terms);
        (from_fn(|k| product[k]), magnitude(&product[TERMS..]) + of_remainders)
    }

    fn product(&self, other: &Self, range: Interval<f64>) -> Self {
        let (terms, remainder) = other.times((self.terms, self.remainder));
        Self::new(terms, remainder, range)
    }

    /// A function with this `range`, expanded about the center of the operand's. `derivative(k)` is taken there, and
    /// `next` bounds the derivative after the one of `order`.
    fn expand(&self, range: Interval<f64>, order: usize, derivative: impl Fn(usize) -> f64, next: f64) -> Self {
        let tail = next * self.range.radius().powi(order as i32 + 1) / FACTORIALS[order + 1];
        if tail >= range.radius() || tail.is_nan() {
            return Self::flat(range);
        }
        let (mut offset, mut sum) = (*self, ([0.0; TERMS], 0.0));
        offset.terms[0] -= self.range.center();
        for k in (0..=order).rev() {
            sum = offset.times(sum);
            sum.0[0] += derivative(k) / FACTORIALS[k];
        }
        Self::new(sum.0, sum.1 + tail, range)
    }

    fn power(&self, exponent: f64, range: Interval<f64>) -> Self {
        let at = |x: f64, k: usize| (0..k).fold(x.powf(exponent), |value, i| value * (exponent - i as f64) / x);
        if self.range.least_magnitude() == 0.0 {
            return Self::flat(range);
        }
        let next = at(self.range.low, ORDER + 1).abs().max(at(self.range.high, ORDER + 1).abs());
        self.expand(range, ORDER, |k| at(self.range.center(), k), next)
    }
}

impl Enclosure for Taylor {
    fn constant(value: f64) -> Self {
        Self::flat(Interval::constant(value))
    }

    fn neg(&self) -> Self {
        Self { terms: self.terms.map(|term| -term), remainder: self.remainder, range: self.range.neg() }
    }

    fn add(&self, other: &Self) -> Self {
        let terms = from_fn(|k| self.terms[k] + other.terms[k]);
        Self::new(terms, self.remainder + other.remainder, self.range.add(&other.range))
    }

    fn mul(&self, other: &Self) -> Self {
        self.product(other, self.range.mul(&other.range))
    }

    fn square(&self) -> Self {
        self.product(self, self.range.square())
    }

    fn reciprocal(&self) -> Self {
        self.power(-1.0, self.range.reciprocal())
    }

    fn pow(&self, exponent: &Self) -> Self {
        let range = self.range.pow(&exponent.range);
        if exponent.range.radius() == 0.0 { self.power(exponent.range.low, range) } else { Self::flat(range) }
    }

    /// Each function's series in numbers, with a bound on its remainder, which the algebra's derivative rules do not give.
    fn call(&self, function: Function) -> Self {
        let Interval { low, high } = self.range;
        let (x, largest, range) = (self.range.center(), high.max(-low), self.range.call(function));
        let linear =
            |first: f64, second| self.expand(range, 1, |k| if k == 0 { function.apply(x) } else { first }, second);
        match function {
            Function::Sin | Function::Cos => {
                let ((sin, cos), shift) = (x.sin_cos(), usize::from(function == Function::Cos));
                self.expand(range, ORDER, |k| [sin, cos, -sin, -cos][(k + shift) % 4], 1.0)
            }
            Function::Exp => self.expand(range, ORDER, |_| x.exp(), range.high),
            Function::Sqrt => self.power(0.5, range),
            Function::Log if low > 0.0 => linear(1.0 / x, low.powi(-2)),
            Function::Asin | Function::Acos if largest < 1.0 => {
                let sign = if function == Function::Asin { 1.0 } else { -1.0 };
                linear(sign / (1.0 - x * x).sqrt(), (1.0 - largest * largest).powf(-1.5))
            }
            Function::Atan => linear(1.0 / (1.0 + x * x), 1.0),
            Function::Tanh => linear(x.cosh().powi(-2), 1.0),
            Function::Sinh => linear(x.cosh(), largest.cosh()),
            Function::Cosh => linear(x.sinh(), largest.cosh()),
            Function::Abs if low >= 0.0 => *self,
            Function::Abs if high <= 0.0 => self.neg(),
            Function::Log | Function::Asin | Function::Acos | Function::Tan | Function::Abs | Function::Sign => {
                Self::flat(range)
            }
        }
    }

    fn call2(&self, function: BinaryFunction, other: &Self) -> Self {
        let range = self.range.call2(function, &other.range);
        if function == BinaryFunction::Atan2 {
            if range.radius() > 0.5 {
                return Self::flat(range);
            }
            // Turned back by the middle angle, the point lies near the positive x axis.
            let (sin, cos) = range.center().sin_cos();
            let mix = |y: f64, x: f64| self.mul(&Self::constant(y)).add(&other.mul(&Self::constant(x)));
            let rest = mix(cos, -sin).mul(&mix(sin, cos).reciprocal()).call(Function::Atan);
            let angle = rest.add(&Self::constant(range.center()));
            return Self::new(angle.terms, angle.remainder, range);
        }
        let (lead, is_max) = (self.add(&other.neg()).range, function == BinaryFunction::Max);
        match (lead.low >= 0.0, lead.high <= 0.0) {
            (false, false) => Self::flat(range),
            (is_greater, _) if is_greater == is_max => *self,
            _ => *other,
        }
    }
}

//! Quotients. Common factors are cancelled by trial division, and there is no general gcd.

use super::polynomial::product_of_powers;
use super::{Atom, Polynomial, Powers, Ring};
use crate::Rational;
use crate::simplify::budget::Outcome;
use crate::simplify::collections::merged;

/// A polynomial over powers of [`Ring::factors`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fraction {
    pub numerator: Polynomial,
    pub denominator: Powers,
}

impl From<Polynomial> for Fraction {
    fn from(numerator: Polynomial) -> Self {
        Self { numerator, denominator: Powers::new() }
    }
}

impl Fraction {
    pub fn number(value: Rational) -> Self {
        Polynomial::number(value).into()
    }

    pub fn as_polynomial(&self) -> Option<&Polynomial> {
        self.denominator.is_empty().then_some(&self.numerator)
    }

    pub fn as_number(&self) -> Option<Rational> {
        self.as_polynomial()?.as_number()
    }

    pub fn negated(&self) -> Self {
        self.with_numerator(self.numerator.negated())
    }

    pub fn scaled(&self, factor: &Rational) -> Self {
        self.with_numerator(self.numerator.scaled(factor))
    }

    pub fn with_numerator(&self, numerator: Polynomial) -> Self {
        Self { numerator, denominator: self.denominator.clone() }
    }
}

/// A sum to a higher power than this is not multiplied out.
const MOST_EXPANDED_POWER: u32 = 12;

impl Ring<'_> {
    /// `numerator` over `denominator`, in lowest terms.
    pub fn cancel(&mut self, mut numerator: Polynomial, denominator: &Powers) -> Outcome<Fraction> {
        if numerator.is_empty() {
            return Ok(Fraction::default());
        }
        let mut denominator = denominator.clone();
        for (factor, exponent) in &mut denominator {
            *exponent -= self.divide_out(&mut numerator, &self.factors.get(*factor), *exponent)?;
        }
        denominator.retain(|entry| entry.1 > 0);
        Ok(Fraction { numerator, denominator })
    }

    /// `polynomial` times powers of factors.
    fn times_factors(&mut self, polynomial: &Polynomial, powers: &Powers) -> Outcome<Polynomial> {
        let mut product = polynomial.clone();
        for &(factor, exponent) in powers {
            let power = self.power(&self.factors.get(factor), exponent.unsigned_abs())?;
            product = self.multiply(&product, &power)?;
        }
        Ok(product)
    }

    pub fn sum(&mut self, a: &Fraction, b: &Fraction) -> Outcome<Fraction> {
        if a.denominator == b.denominator {
            return self.cancel(self.add(&a.numerator, &b.numerator)?, &a.denominator);
        }
        let common = merged(&a.denominator, &b.denominator, |a, b| *a.max(b));
        let mut widened =
            |x: &Fraction| self.times_factors(&x.numerator, &merged(&common, &x.denominator, |a, b| a - b));
        let (a, b) = (widened(a)?, widened(b)?);
        self.cancel(self.add(&a, &b)?, &common)
    }

    pub fn product(&mut self, a: &Fraction, b: &Fraction) -> Outcome<Fraction> {
        if let (Some(a), Some(b)) = (a.as_polynomial(), b.as_polynomial()) {
            return Ok(self.multiply(a, b)?.into());
        }
        let first = self.cancel(a.numerator.clone(), &b.denominator)?;
        let second = self.cancel(b.numerator.clone(), &a.denominator)?;
        let numerator = self.multiply(&first.numerator, &second.numerator)?;
        let denominator = product_of_powers(&first.denominator, &second.denominator)?;
        if self.reducible || numerator.is_empty() {
            self.cancel(numerator, &denominator)
        } else {
            Ok(Fraction { numerator, denominator })
        }
    }

    pub fn quotient(&mut self, a: &Fraction, b: &Fraction) -> Outcome<Fraction> {
        if b.numerator.is_empty() {
            let undefined = self.atom(Atom::Power(b.clone(), Fraction::number(Rational::NEG_ONE)));
            return self.product(a, &undefined.into());
        }
        // Factors that both denominators hold are dropped before any is multiplied out.
        let excess = |x: &Fraction, y: &Fraction| merged(&x.denominator, &y.denominator, |x, y| (x - y).max(0));
        let top = Fraction { numerator: self.times_factors(&a.numerator, &excess(b, a))?, denominator: excess(a, b) };
        let reciprocal = self.reciprocal(&b.numerator)?;
        self.product(&top, &reciprocal)
    }

    /// 1/√p becomes √p/p, so that equal values have one form.
    fn reciprocal(&mut self, polynomial: &Polynomial) -> Outcome<Fraction> {
        let (scale, powers) = self.factorise(polynomial)?;
        let (mut reciprocal, mut plain) = (Fraction::number(Rational::ONE / scale), Powers::new());
        for (id, exponent) in powers {
            let factor = self.factors.get(id);
            let atom = factor.as_monomial().map(|(monomial, _)| self.monomials[monomial][0].0);
            match atom.map(|atom| self.square_of(atom)).transpose()?.flatten() {
                Some(square) => {
                    let inverse = self.quotient(&Polynomial::clone(&factor).into(), &square.into())?;
                    let power = self.whole_power(&inverse, exponent)?;
                    reciprocal = self.product(&reciprocal, &power)?;
                }
                None => plain.push((id, exponent)),
            }
        }
        reciprocal.denominator = product_of_powers(&reciprocal.denominator, &plain)?;
        Ok(reciprocal)
    }

    pub fn whole_power(&mut self, base: &Fraction, exponent: i32) -> Outcome<Fraction> {
        let count = exponent.unsigned_abs();
        let inverse;
        let base = if exponent < 0 {
            inverse = self.quotient(&Polynomial::one().into(), base)?;
            &inverse
        } else {
            base
        };
        let numerator = if count > MOST_EXPANDED_POWER && base.numerator.as_monomial().is_none() {
            let (scale, primitive) = base.numerator.primitive();
            let whole = if primitive.is_empty() { primitive } else { self.atom(Atom::Whole(primitive)) };
            self.power(&whole.scaled(&scale), count)?
        } else {
            self.power(&base.numerator, count)?
        };
        let raised = base.denominator.iter().map(|&(factor, power)| (factor, power.saturating_mul(count as i32)));
        self.cancel(numerator, &product_of_powers(&raised.collect(), &Powers::new())?)
    }
}

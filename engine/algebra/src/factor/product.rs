//! Rational functions as products of powers, in which a sum multiplies out only what its terms do not share.

use std::collections::BTreeMap;

use super::meter::Meter;
use super::polynomial::Polynomial;
use crate::Rational;

/// A number times powers of primitive polynomials. Zero has no powers.
#[derive(Clone, Debug, Default)]
pub struct Product {
    pub number: Rational,
    pub powers: BTreeMap<Polynomial, i32>,
}

impl From<Rational> for Product {
    fn from(number: Rational) -> Self {
        Self { number, powers: BTreeMap::new() }
    }
}

impl From<&Polynomial> for Product {
    fn from(polynomial: &Polynomial) -> Self {
        let (number, primitive) = polynomial.primitive();
        Self {
            number: number.into(),
            powers: (!primitive.is_constant()).then_some((primitive, 1)).into_iter().collect(),
        }
    }
}

impl Product {
    pub fn one() -> Self {
        Rational::ONE.into()
    }

    pub fn negated(&self) -> Self {
        Self { number: -&self.number, powers: self.powers.clone() }
    }

    /// This times a power of `other`. `None` for a division by zero, or a power in the thousands.
    pub fn times(&self, other: &Self, exponent: i32) -> Option<Self> {
        const MOST_POWER: i32 = 1 << 10;
        let size = crate::number::bits(&other.number).checked_mul(exponent.unsigned_abs() as usize)?;
        (size <= crate::number::MOST_BITS && (exponent >= 0 || !other.number.is_zero())).then_some(())?;
        let factor = if exponent < 0 { Rational::ONE / &other.number } else { other.number.clone() };
        let number = (0..exponent.abs()).fold(self.number.clone(), |number, _| number * &factor);
        let mut powers = self.powers.clone();
        for (base, power) in &other.powers {
            let total = powers.entry(base.clone()).or_default();
            *total = Some(*total + power * exponent).filter(|total| total.abs() <= MOST_POWER)?;
        }
        powers.retain(|_, power| *power != 0 && !number.is_zero());
        Some(Self { number, powers })
    }

    pub fn plus(&self, other: &Self, meter: &Meter) -> Option<Self> {
        if self.number.is_zero() || other.number.is_zero() {
            return Some(if self.number.is_zero() { other } else { self }.clone());
        }
        let power = |product: &Self, base| product.powers.get(base).copied().unwrap_or(0);
        let shared = self.powers.keys().chain(other.powers.keys());
        let mut common = Self {
            number: Rational::ONE / Rational::from(self.number.denominator() * other.number.denominator()),
            powers: shared.map(|base| (base.clone(), power(self, base).min(power(other, base)))).collect(),
        };
        let mut sum = self.times(&common, -1)?.expanded(meter)?.plus(&other.times(&common, -1)?.expanded(meter)?);
        for (base, power) in &mut common.powers {
            while *power < 0
                && let Some(quotient) = sum.over(base, meter)
            {
                (sum, *power) = (quotient, *power + 1);
            }
        }
        Self::from(&sum).times(&common, 1)
    }

    /// The numerator, multiplied out.
    pub fn expanded(&self, meter: &Meter) -> Option<Polynomial> {
        let mut factors = self.powers.iter().flat_map(|(base, &power)| (0..power).map(move |_| base));
        factors
            .try_fold(Polynomial::constant(self.number.numerator().clone()), |product, base| product.times(base, meter))
    }

    /// How many terms a reader would see.
    pub fn length(&self) -> usize {
        self.powers.keys().map(|base| base.len().pow(2)).sum()
    }
}

//! Polynomials with whole coefficients in numbered variables.

use std::collections::BTreeMap;

use dashu_base::{BitTest, Gcd, Signed, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::meter::Meter;

/// The power of each variable, with no zeros at the end, so that the order of lists is a monomial order.
pub type Exponents = Vec<u16>;

const MOST_EXPONENT: u16 = 1 << 10;

/// Coefficients, none of them zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Polynomial(BTreeMap<Exponents, IBig>);

fn power_of(exponents: &[u16], variable: usize) -> u16 {
    exponents.get(variable).copied().unwrap_or(0)
}

fn combined(a: &[u16], b: &[u16], combine: impl Fn(u16, u16) -> Option<u16>) -> Option<Exponents> {
    let all = (0..a.len().max(b.len())).map(|i| combine(power_of(a, i), power_of(b, i)));
    all.collect::<Option<_>>().map(trimmed)
}

fn trimmed(mut exponents: Exponents) -> Exponents {
    while exponents.pop_if(|last| *last == 0).is_some() {}
    exponents
}

fn with_power(exponents: &[u16], variable: usize, power: u16) -> Exponents {
    let mut exponents = exponents.to_vec();
    exponents.resize(exponents.len().max(variable + 1), 0);
    exponents[variable] = power;
    trimmed(exponents)
}

/// The remainder of least size.
pub fn balanced(value: &IBig, modulus: &IBig) -> IBig {
    let rest = value % modulus;
    match (&rest).unsigned_abs() * 2u8 > modulus.unsigned_abs() {
        true if rest.is_negative() => rest + modulus,
        true => rest - modulus,
        false => rest,
    }
}

impl FromIterator<(Exponents, IBig)> for Polynomial {
    fn from_iter<I: IntoIterator<Item = (Exponents, IBig)>>(terms: I) -> Self {
        let mut sum = Self::default();
        terms.into_iter().for_each(|(exponents, coefficient)| sum.add_term(exponents, coefficient));
        sum
    }
}

impl Polynomial {
    pub fn constant(value: IBig) -> Self {
        Self::from_iter([(Exponents::new(), value)])
    }

    pub fn variable(variable: usize) -> Self {
        Self::from_iter([(with_power(&[], variable, 1), IBig::ONE)])
    }

    /// Σ cᵢ xⁱ.
    pub fn from_coefficients(variable: usize, coefficients: impl IntoIterator<Item = Self>) -> Self {
        let terms = |(part, power): (Self, u16)| {
            part.0.into_iter().map(move |(exponents, value)| (with_power(&exponents, variable, power), value))
        };
        coefficients.into_iter().zip(0..).flat_map(terms).collect()
    }

    fn add_term(&mut self, exponents: Exponents, coefficient: IBig) {
        let sum = self.0.remove(&exponents).unwrap_or_default() + coefficient;
        if !sum.is_zero() {
            self.0.insert(exponents, sum);
        }
    }

    pub fn terms(&self) -> impl Iterator<Item = (&Exponents, &IBig)> {
        self.0.iter()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_constant(&self) -> bool {
        self.0.keys().all(Vec::is_empty)
    }

    pub fn degree(&self, variable: usize) -> u16 {
        self.0.keys().map(|exponents| power_of(exponents, variable)).max().unwrap_or(0)
    }

    pub fn variables(&self) -> Vec<usize> {
        (0..self.0.keys().map(Vec::len).max().unwrap_or(0)).filter(|&variable| self.degree(variable) > 0).collect()
    }

    /// The length of the largest coefficient.
    pub fn bits(&self) -> usize {
        self.0.values().map(|value| value.unsigned_abs().bit_len()).max().unwrap_or(0)
    }

    /// Those of each power of `variable`, from the 0th.
    pub fn coefficients(&self, variable: usize) -> Vec<Self> {
        let mut parts = vec![Self::default(); usize::from(self.degree(variable)) + 1];
        for (exponents, value) in &self.0 {
            parts[usize::from(power_of(exponents, variable))]
                .0
                .insert(with_power(exponents, variable, 0), value.clone());
        }
        parts
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.0.clone().into_iter().chain(other.0.clone()).collect()
    }

    pub fn scaled(&self, factor: &IBig) -> Self {
        self.0.iter().map(|(exponents, value)| (exponents.clone(), value * factor)).collect()
    }

    pub fn times(&self, other: &Self, meter: &Meter) -> Option<Self> {
        let bits = self.bits() + other.bits();
        meter.spend(1 + self.len() * other.len() * (1 + bits / 256))?;
        let mut product = Self::default();
        for ((a, x), (b, y)) in self.0.iter().flat_map(|a| other.0.iter().map(move |b| (a, b))) {
            product.add_term(combined(a, b, |a, b| Some(a + b).filter(|&sum| sum <= MOST_EXPONENT))?, x * y);
        }
        meter.allow(product.len(), bits).map(|()| product)
    }

    /// The quotient, if it is exact and within the budget.
    pub fn over(&self, divisor: &Self, meter: &Meter) -> Option<Self> {
        let (lead, lead_value) = divisor.0.last_key_value()?;
        // The last terms must divide as well as the first, which settles most trials at once.
        if let Some((last, other)) = self.0.keys().next().zip(divisor.0.keys().next()) {
            combined(last, other, u16::checked_sub)?;
        }
        let (mut rest, mut quotient) = (self.clone(), Self::default());
        while let Some((top, value)) = rest.0.last_key_value() {
            meter.spend(divisor.len())?;
            let step = combined(top, lead, u16::checked_sub)?;
            let share = (value % lead_value).is_zero().then(|| value / lead_value)?;
            for (exponents, value) in &divisor.0 {
                rest.add_term(combined(&step, exponents, u16::checked_add)?, -(&share * value));
            }
            quotient.0.insert(step, share);
        }
        Some(quotient)
    }

    pub fn derivative(&self, variable: usize) -> Self {
        let parts = self.coefficients(variable).into_iter().zip(0u16..).skip(1);
        Self::from_coefficients(variable, parts.map(|(part, power)| part.scaled(&power.into())))
    }

    /// A number, and the polynomial with coprime coefficients, the leading one positive, that it multiplies.
    pub fn primitive(&self) -> (IBig, Self) {
        let size = self.0.values().fold(UBig::ZERO, |size, value| if size.is_one() { size } else { size.gcd(value) });
        let is_negative = self.0.last_key_value().is_some_and(|lead| lead.1.is_negative());
        let scale = if is_negative { -IBig::from(size) } else { size.into() };
        let primitive = self.0.iter().map(|(exponents, value)| (exponents.clone(), value / &scale)).collect();
        (scale, Self(primitive))
    }

    /// With `value` in place of `variable`.
    pub fn at(&self, variable: usize, value: &IBig) -> Self {
        self.coefficients(variable).iter().rev().fold(Self::default(), |sum, part| sum.scaled(value).plus(part))
    }

    /// Undoes [`at`](Self::at), if `value` was more than twice any coefficient: they are its digits.
    pub fn interpolated(&self, variable: usize, value: &IBig) -> Self {
        let mut whole = Self::default();
        for (exponents, number) in &self.0 {
            let (mut rest, mut power) = (number.clone(), 0);
            while !rest.is_zero() && power <= MOST_EXPONENT {
                let digit = balanced(&rest, value);
                rest = (rest - &digit) / value;
                whole.add_term(with_power(exponents, variable, power), digit);
                power += 1;
            }
        }
        whole
    }

    /// The value of one that has no variable.
    pub fn to_integer(&self) -> IBig {
        self.0.get(&Exponents::new()).cloned().unwrap_or_default()
    }
}

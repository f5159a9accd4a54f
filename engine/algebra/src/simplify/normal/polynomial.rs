//! Sums and products of terms, each a number times a monomial times a harmonic.

use dashu_base::Signed;
use rustc_hash::FxHashMap;

use super::Ring;
use crate::Rational;
use crate::number::bits;
use crate::simplify::budget::{Outcome, OverBudget};
use crate::simplify::collections::{Id, aligned, content, grouped, half, merged};

/// Exponents by id, sorted by id.
pub type Powers = Vec<(Id, i32)>;

const MOST_EXPONENT: i32 = 1 << 20;

/// The sine or cosine of an angle that is not negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Harmonic {
    pub angle: Id,
    pub sine: bool,
}

impl Harmonic {
    /// cos 0.
    pub const ONE: Self = Self { angle: 0, sine: false };
}

/// A term without its coefficient.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key {
    pub monomial: Id,
    pub harmonic: Harmonic,
}

impl Key {
    pub const ONE: Self = Self { monomial: 0, harmonic: Harmonic::ONE };
}

/// Coefficients, none of them zero, sorted by key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Polynomial(Vec<(Key, Rational)>);

impl Polynomial {
    pub fn term(key: Key, coefficient: Rational) -> Self {
        Self(if coefficient.is_zero() { Vec::new() } else { vec![(key, coefficient)] })
    }

    pub fn number(value: Rational) -> Self {
        Self::term(Key::ONE, value)
    }

    pub fn one() -> Self {
        Self::number(Rational::ONE)
    }

    pub fn terms(&self) -> &[(Key, Rational)] {
        &self.0
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn as_number(&self) -> Option<Rational> {
        match &self.0[..] {
            [] => Some(Rational::ZERO),
            [(Key::ONE, value)] => Some(value.clone()),
            _ => None,
        }
    }

    /// The monomial and coefficient, if there is one term and it has no harmonic.
    pub fn as_monomial(&self) -> Option<(Id, &Rational)> {
        match &self.0[..] {
            [(Key { monomial, harmonic: Harmonic::ONE }, coefficient)] => Some((*monomial, coefficient)),
            _ => None,
        }
    }

    pub fn has_harmonics(&self) -> bool {
        self.0.iter().any(|(key, _)| key.harmonic != Harmonic::ONE)
    }

    pub fn scaled(&self, factor: &Rational) -> Self {
        Self(self.0.iter().filter(|_| !factor.is_zero()).map(|(key, value)| (*key, value * factor)).collect())
    }

    pub fn negated(&self) -> Self {
        Self(self.0.iter().map(|(key, value)| (*key, -value)).collect())
    }

    pub fn plus(&self, other: &Self) -> Self {
        let mut terms = Vec::with_capacity(self.len() + other.len());
        terms.extend(aligned(&self.0, &other.0).filter_map(|(key, a, b)| match (a, b) {
            (Some(a), Some(b)) => Some((*key, a + b)).filter(|term| !term.1.is_zero()),
            _ => Some((*key, a.or(b)?.clone())),
        }));
        Self(terms)
    }

    /// A number, and the polynomial with coprime whole coefficients, the first positive, that it multiplies.
    pub fn primitive(&self) -> (Rational, Self) {
        let size = content(self.0.iter().map(|term| &term.1));
        let scale = if self.0.first().is_some_and(|term| term.1.is_negative()) { -size } else { size };
        let primitive = if scale.is_one() { self.clone() } else { self.scaled(&(Rational::ONE / &scale)) };
        (scale, primitive)
    }

    /// The terms sorted into parts, by a label that `split` takes from each key along with the key to keep.
    pub fn parts<L: Clone + Eq + std::hash::Hash>(&self, mut split: impl FnMut(Key) -> (L, Key)) -> Vec<(L, Self)> {
        let labelled = self.0.iter().map(|(key, value)| {
            let (label, key) = split(*key);
            (label, (key, value.clone()))
        });
        grouped(labelled).into_iter().map(|(label, terms)| (label, terms.into_iter().collect())).collect()
    }

    fn bits(&self) -> usize {
        self.0.iter().map(|term| bits(&term.1)).max().unwrap_or(0)
    }
}

impl FromIterator<(Key, Rational)> for Polynomial {
    fn from_iter<I: IntoIterator<Item = (Key, Rational)>>(terms: I) -> Self {
        let mut terms: Vec<_> = terms.into_iter().collect();
        terms.sort_unstable_by_key(|term| term.0);
        terms.dedup_by(|later, earlier| {
            let alike = later.0 == earlier.0;
            if alike {
                earlier.1 += &later.1;
            }
            alike
        });
        terms.retain(|term| !term.1.is_zero());
        Self(terms)
    }
}

/// The exponents of a product.
pub fn product_of_powers(a: &Powers, b: &Powers) -> Outcome<Powers> {
    let product = merged(a, b, |a, b| a + b);
    if product.iter().any(|entry| entry.1 > MOST_EXPONENT) { Err(OverBudget::Bits) } else { Ok(product) }
}

impl Ring<'_> {
    pub fn add(&self, a: &Polynomial, b: &Polynomial) -> Outcome<Polynomial> {
        // Most terms of a sum are only copied.
        self.meter.spend(1 + (a.len() + b.len()) / 2)?;
        let sum = a.plus(b);
        self.meter.allow_terms(sum.len())?;
        self.meter.allow_bits(sum.bits())?;
        Ok(sum)
    }

    /// a b, with the squares of roots and the harmonics of known value replaced.
    pub fn multiply(&mut self, a: &Polynomial, b: &Polynomial) -> Outcome<Polynomial> {
        let product = self.multiply_out(a, b)?;
        if self.reducible { self.reduce(product) } else { Ok(product) }
    }

    /// a b, taking all atoms and bases as unrelated.
    pub fn multiply_out(&mut self, a: &Polynomial, b: &Polynomial) -> Outcome<Polynomial> {
        let (pairs, bits) = (a.len() * b.len(), a.bits() + b.bits());
        // Like terms seldom shrink a product by more than this.
        self.meter.allow_terms(pairs / 16)?;
        self.meter.allow_bits(bits)?;
        self.meter.spend(1 + pairs * (1 + bits / 128))?;
        if let Some((number, other)) = a.as_number().zip(Some(b)).or(b.as_number().zip(Some(a))) {
            return Ok(other.scaled(&number));
        }
        let mut sums = FxHashMap::<Key, Rational>::default();
        for (x, x_value) in a.terms() {
            let halved = x_value * half();
            for (y, y_value) in b.terms() {
                let monomial = self.multiply_monomials(x.monomial, y.monomial)?;
                let mut add = |harmonic, value| {
                    let sum = sums.entry(Key { monomial, harmonic }).or_default();
                    *sum = if sum.is_zero() { value } else { &*sum + value };
                };
                if x.harmonic == Harmonic::ONE || y.harmonic == Harmonic::ONE {
                    add(x.harmonic.max(y.harmonic), x_value * y_value);
                    continue;
                }
                let value = &halved * y_value;
                for (harmonic, negative) in self.multiply_harmonics(x.harmonic, y.harmonic) {
                    if harmonic.angle != 0 || !harmonic.sine {
                        add(harmonic, if negative { -&value } else { value.clone() });
                    }
                }
            }
            self.meter.allow_terms(sums.len() / 2)?;
        }
        let product: Polynomial = sums.into_iter().collect();
        self.meter.allow_terms(product.len())?;
        Ok(product)
    }

    /// Twice the product, as two harmonics, each with whether it is subtracted.
    fn multiply_harmonics(&mut self, a: Harmonic, b: Harmonic) -> [(Harmonic, bool); 2] {
        let (pair, sine) = (self.angle_pair(a.angle, b.angle), a.sine != b.sine);
        [
            (Harmonic { angle: pair.sum, sine }, a.sine && b.sine),
            (Harmonic { angle: pair.difference, sine }, sine && b.sine != pair.reversed),
        ]
    }

    fn multiply_monomials(&mut self, a: Id, b: Id) -> Outcome<Id> {
        if a == 0 || b == 0 {
            return Ok(a.max(b));
        }
        Ok(self.monomials.intern(product_of_powers(&self.monomials[a], &self.monomials[b])?))
    }

    pub fn power(&mut self, base: &Polynomial, exponent: u32) -> Outcome<Polynomial> {
        match exponent {
            0 => Ok(Polynomial::one()),
            1 => Ok(base.clone()),
            _ => {
                let root = self.power(base, exponent / 2)?;
                let square = self.multiply(&root, &root)?;
                if exponent % 2 == 1 { self.multiply(&square, base) } else { Ok(square) }
            }
        }
    }

    /// The highest power of each atom in `polynomial`.
    pub fn degrees(&self, polynomial: &Polynomial) -> Powers {
        let mut powers: Powers =
            polynomial.terms().iter().flat_map(|term| &self.monomials[term.0.monomial]).copied().collect();
        powers.sort_unstable_by_key(|&(atom, exponent)| (atom, -exponent));
        powers.dedup_by_key(|entry| entry.0);
        powers
    }

    /// The greatest monomial that divides `polynomial`, and the quotient.
    pub fn split_monomial(&mut self, polynomial: &Polynomial) -> (Powers, Polynomial) {
        let monomials = polynomial.terms().iter().map(|term| &self.monomials[term.0.monomial]);
        let common = monomials.fold(None, |common: Option<Powers>, powers| {
            Some(merged(common.as_ref().unwrap_or(powers), powers, |a, b| *a.min(b)))
        });
        let common = common.unwrap_or_default();
        let rest = self.divide_by_monomial(polynomial, &common).unwrap_or_default();
        (common, rest)
    }

    pub fn divide_by_monomial(&mut self, polynomial: &Polynomial, divisor: &Powers) -> Option<Polynomial> {
        if divisor.is_empty() {
            return Some(polynomial.clone());
        }
        let divide = |(key, value): &(Key, Rational)| {
            Some((Key { monomial: self.monomial_quotient(key.monomial, divisor)?, ..*key }, value.clone()))
        };
        polynomial.terms().iter().map(divide).collect()
    }

    pub(super) fn monomial_quotient(&mut self, monomial: Id, divisor: &Powers) -> Option<Id> {
        let quotient = merged(&self.monomials[monomial], divisor, |a, b| a - b);
        quotient.iter().all(|entry| entry.1 > 0).then(|| self.monomials.intern(quotient))
    }

    /// The powers in `monomial` of the atoms that are not among `atoms`.
    pub fn outside(&self, monomial: Id, atoms: &Powers) -> Powers {
        merged(&self.monomials[monomial], atoms, |&exponent, &inside| if inside == 0 { exponent } else { 0 })
    }
}

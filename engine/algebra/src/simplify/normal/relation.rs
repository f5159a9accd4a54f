//! Reduction by an equation that is known to hold, such as a quaternion's unit norm.

use std::cmp::Reverse;

use super::{Atom, Fraction, Key, Polynomial, Powers, Ring};
use crate::Rational;
use crate::simplify::budget::Outcome;
use crate::simplify::collections::Id;

/// A polynomial that is zero.
#[derive(Clone, Debug)]
pub struct Relation {
    zero: Polynomial,
    /// The leading monomial and what it equals, unless a harmonic multiplies it.
    rule: Option<(Powers, Polynomial)>,
}

impl Ring<'_> {
    /// The relation that `zero` vanishes; `None` if it is a number, which teaches nothing.
    pub fn relation(&mut self, zero: &Polynomial) -> Option<Relation> {
        let parts = zero.parts(|key| (key.monomial, key));
        let (_, lead) = parts.iter().filter(|_| zero.as_number().is_none()).max_by_key(|part| self.weight(part.0))?;
        let rule = lead.as_monomial().map(|(monomial, coefficient)| {
            (self.monomials[monomial].clone(), lead.plus(&zero.negated()).scaled(&(Rational::ONE / coefficient)))
        });
        Some(Relation { zero: zero.clone(), rule })
    }

    /// One order for all relations, so that rewriting ends: rates go first, and constants last.
    fn weight(&self, monomial: Id) -> impl Ord + use<> {
        let weight = |&(atom, exponent): &(Id, i32)| match self.atoms[atom] {
            Atom::Symbol(symbol) => {
                let info = self.graph.info(symbol);
                (!info.constant, info.primes, Reverse(symbol.index()), atom, exponent)
            }
            _ => (false, 0, Reverse(usize::MAX), atom, exponent),
        };
        let mut weights: Vec<_> = self.monomials[monomial].iter().map(weight).collect();
        weights.sort_unstable_by(|a, b| b.cmp(a));
        weights
    }

    /// `fraction` with its numerator and each factor below it reduced, where that leaves fewer terms.
    pub fn shortened(&mut self, fraction: &Fraction, relations: &[Relation]) -> Outcome<Fraction> {
        let shorter = |ring: &mut Self, polynomial: &Polynomial| -> Outcome<Fraction> {
            let reduced = ring.modulo(polynomial, relations)?;
            Ok(if reduced.len() < polynomial.len() { reduced } else { polynomial.clone() }.into())
        };
        let mut result = shorter(self, &fraction.numerator)?;
        for &(factor, exponent) in &fraction.denominator {
            let factor = shorter(self, &self.factors.get(factor))?;
            let power = self.whole_power(&factor, -exponent)?;
            result = self.product(&result, &power)?;
        }
        Ok(result)
    }

    /// A polynomial that equals `polynomial` wherever the relations hold.
    pub fn modulo(&mut self, polynomial: &Polynomial, relations: &[Relation]) -> Outcome<Polynomial> {
        let mut current = polynomial.clone();
        loop {
            let before = current.clone();
            for relation in relations {
                current = match &relation.rule {
                    Some((lead, value)) => self.rewrite_once(&current, lead, value)?,
                    None if self.divide(&current, &relation.zero)?.is_some() => Polynomial::default(),
                    None => current,
                };
            }
            if current == before {
                return Ok(current);
            }
        }
    }

    fn rewrite_once(&mut self, polynomial: &Polynomial, lead: &Powers, value: &Polynomial) -> Outcome<Polynomial> {
        let parts = polynomial.parts(|key| match self.monomial_quotient(key.monomial, lead) {
            Some(monomial) => (true, Key { monomial, ..key }),
            None => (false, key),
        });
        parts.into_iter().try_fold(Polynomial::default(), |sum, (divided, part)| {
            let part = if divided { self.multiply(&part, value)? } else { part };
            self.add(&sum, &part)
        })
    }
}

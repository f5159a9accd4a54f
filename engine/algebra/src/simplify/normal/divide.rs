//! Exact division, and as much factoring as trial division finds.

use std::collections::BTreeMap;
use std::rc::Rc;

use dashu_base::Abs;

use super::polynomial::product_of_powers;
use super::{Angle, Harmonic, Key, Polynomial, Powers, Ring};
use crate::Rational;
use crate::simplify::budget::Outcome;
use crate::simplify::collections::{Id, aligned, half, merged};

/// A term's position in an order that multiplication respects, followed by the ids of its monomial and angle.
type TermOrder = (Powers, Rc<Angle>, Id, Id);

/// Terms in that order, each with the coefficients of its angle's cosine and sine.
type Ordered = BTreeMap<TermOrder, [Rational; 2]>;

/// Trial division by more known factors than this, the latest first, costs more than it finds.
const MOST_TRIALS: usize = 48;

impl Ring<'_> {
    /// a / b, if that is a polynomial. With cos A + i sin A as a variable, this is ordinary long division.
    pub fn divide(&mut self, a: &Polynomial, b: &Polynomial) -> Outcome<Option<Polynomial>> {
        self.meter.spend(1 + a.len() / 2)?;
        if let Some((monomial, coefficient)) = b.as_monomial() {
            let quotient = self.divide_by_monomial(a, &self.monomials.get(monomial));
            return Ok(quotient.map(|quotient| quotient.scaled(&(Rational::ONE / coefficient))));
        }
        if a.is_empty() {
            return Ok(Some(Polynomial::default()));
        }
        let Some(reach) = self.reach_of_quotient(a, b) else { return Ok(None) };
        let (mut remainder, mut divisor) = (Ordered::new(), Ordered::new());
        self.accumulate(&mut remainder, a);
        self.accumulate(&mut divisor, b);
        let Some(lead) = divisor.last_key_value() else { return Ok(None) };
        let mut quotient = Vec::new();
        while let Some(top) = remainder.last_key_value() {
            // (x^1000 − 1)/(x − 1) is exact, and no simpler.
            let step = self.divide_leading(top, lead, &reach).filter(|_| quotient.len() <= 4 * a.len() + 8);
            let Some(step) = step else { return Ok(None) };
            let product = self.multiply_out(&step.negated(), b)?;
            self.meter.spend(2 * product.len())?;
            self.accumulate(&mut remainder, &product);
            quotient.extend_from_slice(step.terms());
        }
        Ok(Some(quotient.into_iter().collect()))
    }

    /// The greatest multiple of each base that a / b could hold; `None` if b reaches further than a.
    fn reach_of_quotient(&self, a: &Polynomial, b: &Polynomial) -> Option<Angle> {
        if aligned(&self.degrees(a), &self.degrees(b)).any(|(_, a, b)| a < b) {
            return None;
        }
        let reach = self.reach(a).plus(&Rational::NEG_ONE, &self.reach(b));
        reach.0.iter().all(|entry| entry.1 > Rational::ZERO).then_some(reach)
    }

    /// The greatest multiple of each base in `polynomial`, whatever its sign.
    pub fn reach(&self, polynomial: &Polynomial) -> Angle {
        let mut angles: Vec<_> = polynomial.terms().iter().map(|term| term.0.harmonic.angle).collect();
        angles.sort_unstable();
        angles.dedup();
        let widen =
            |reach: Vec<_>, &angle| merged(&reach, &self.angles[angle].0, |a, b| b.clone().abs().max(a.clone()));
        Angle(angles.iter().fold(Vec::new(), widen))
    }

    fn accumulate(&self, sum: &mut Ordered, polynomial: &Polynomial) {
        for (Key { monomial, harmonic }, value) in polynomial.terms() {
            let highest_first = self.monomials[*monomial].iter().rev().copied().collect();
            let order = (highest_first, self.angles.get(harmonic.angle), *monomial, harmonic.angle);
            let mut pair = sum.remove(&order).unwrap_or_default();
            pair[usize::from(harmonic.sine)] += value;
            if pair.iter().any(|value| !value.is_zero()) {
                sum.insert(order, pair);
            }
        }
    }

    fn divide_leading(
        &mut self,
        (top, [a, b]): (&TermOrder, &[Rational; 2]),
        (bottom, [c, d]): (&TermOrder, &[Rational; 2]),
        reach: &Angle,
    ) -> Option<Polynomial> {
        let monomial = self.monomial_quotient(top.2, &self.monomials.get(bottom.2))?;
        let angle = top.1.plus(&Rational::NEG_ONE, &bottom.1);
        if angle.is_negative() || angle.0.iter().any(|(base, value)| value.clone().abs() > reach.multiple_of(*base)) {
            return None;
        }
        let angle = self.angles.intern(angle);
        // A product of two harmonics puts half its amplitude at the sum of their angles, hence the factor 2.
        let share = if angle != 0 && bottom.3 != 0 { half() } else { Rational::ONE };
        let norm = (c * c + d * d) * share;
        let (cosine, sine) = ((a * c + b * d) / &norm, (b * c - a * d) / &norm);
        let key = |sine| Key { monomial, harmonic: Harmonic { angle, sine } };
        (angle != 0 || sine.is_zero()).then(|| [(key(false), cosine), (key(true), sine)].into_iter().collect())
    }

    /// Divides `polynomial` by `divisor` as often as that is exact, up to `most` times, and says how often.
    pub fn divide_out(&mut self, polynomial: &mut Polynomial, divisor: &Polynomial, most: i32) -> Outcome<i32> {
        let mut count = 0;
        while count < most
            && let Some(quotient) = self.divide(polynomial, divisor)?
        {
            (*polynomial, count) = (quotient, count + 1);
        }
        Ok(count)
    }

    /// A polynomial that is not zero, as a number times powers of [`Ring::factors`].
    pub fn factorise(&mut self, polynomial: &Polynomial) -> Outcome<(Rational, Powers)> {
        let (scale, primitive) = polynomial.primitive();
        if let Some((rest, powers)) = self.factorisations.get(&primitive) {
            return Ok((scale * rest, powers.clone()));
        }
        let (monomial, mut rest) = self.split_monomial(&primitive);
        let mut powers = Powers::new();
        for (atom, exponent) in monomial {
            let factor = self.monomial(vec![(atom, 1)]);
            powers = product_of_powers(&powers, &vec![(self.factors.intern(factor), exponent)])?;
        }
        for divisor in self.trial_divisors(&rest) {
            let count = self.divide_out(&mut rest, &divisor, i32::MAX)?;
            if count > 0 {
                powers = product_of_powers(&powers, &vec![(self.factors.intern(divisor), count)])?;
            }
        }
        let (number, others) = self.factorise_unknown(&rest)?;
        let powers = product_of_powers(&powers, &others)?;
        self.factorisations.insert(primitive, (number.clone(), powers.clone()));
        Ok((scale * number, powers))
    }

    fn trial_divisors(&self, polynomial: &Polynomial) -> Vec<Polynomial> {
        if polynomial.len() == 1 && !polynomial.has_harmonics() {
            return Vec::new();
        }
        let known = self.factors.items().iter().rev().filter(|factor| factor.as_monomial().is_none());
        let angles = self.written_angles.items().iter().filter(|_| polynomial.has_harmonics()).take(MOST_TRIALS);
        let harmonics = angles.flat_map(|angle| [true, false].map(|sine| Harmonic { angle: **angle, sine }));
        let harmonics = harmonics.map(|harmonic| Polynomial::term(Key { monomial: 0, harmonic }, Rational::ONE));
        harmonics.chain(known.take(MOST_TRIALS).map(|factor| Polynomial::clone(factor))).collect()
    }

    /// Splits off a factor that lacks some atom, if it is the shortest coefficient of a power of that atom, or a
    /// repeated one that is linear in the atom.
    fn factorise_unknown(&mut self, polynomial: &Polynomial) -> Outcome<(Rational, Powers)> {
        if let Some(number) = polynomial.as_number() {
            return Ok((number, Powers::new()));
        }
        for (atom, _) in self.degrees(polynomial) {
            self.meter.spend(polynomial.len())?;
            let exponent = |key: Key| self.monomials[key.monomial].iter().find(|entry| entry.0 == atom).copied();
            let parts = polynomial.parts(|key| (exponent(key), key));
            let Some((_, shortest)) = parts.iter().min_by_key(|part| part.1.len()) else { continue };
            let (_, divisor) = self.split_monomial(shortest);
            // (a x + b)ⁿ starts with aⁿ xⁿ + n aⁿ⁻¹ b xⁿ⁻¹, so its first two parts give a multiple of a x + b.
            let degree = parts.iter().filter_map(|part| part.0).max().map_or(0, |power| power.1);
            let part = |power| parts.iter().find(|part| part.0 == Some((atom, power))).map(|part| &part.1);
            let start =
                part(degree).zip(part(degree - 1)).map(|(first, second)| first.scaled(&degree.into()).plus(second));
            let root = start.map(|start| self.split_monomial(&start).1);
            for divisor in Some(divisor).filter(|_| parts.len() > 1).into_iter().chain(root) {
                if (2..polynomial.len()).contains(&divisor.len())
                    && let Some(quotient) = self.divide(polynomial, &divisor)?
                {
                    let (first, second) = (self.factorise(&divisor)?, self.factorise(&quotient)?);
                    return Ok((first.0 * second.0, product_of_powers(&first.1, &second.1)?));
                }
            }
        }
        let (scale, primitive) = polynomial.primitive();
        Ok((scale, vec![(self.factors.intern(primitive), 1)]))
    }
}

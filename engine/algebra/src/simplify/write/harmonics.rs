//! From a sum of harmonics back to the products that people write: ½ − ½ cos 2θ is sin²θ.
//!
//! One angle A is split off at a time, which leaves a polynomial in cos A and sin A whose coefficients are sums of
//! harmonics in the other angles. A is a written angle where one fits, so cos q₂ cos(q₂ + q₃) is found again.

use std::rc::Rc;

use dashu_base::Abs;
use rustc_hash::FxHashSet;

use super::FormulaWriter;
use crate::Rational;
use crate::simplify::budget::Outcome;
use crate::simplify::collections::{Id, content, half};
use crate::simplify::normal::{Angle, Harmonic, Polynomial};

/// Σ number · Π harmonicⁿ.
pub type Products = Vec<(Rational, Vec<(Harmonic, i32)>)>;

/// Σ coefficient · cosⁱ A · sinʲ A.
type Expansion = Vec<([i32; 2], Polynomial)>;

/// A higher multiple of an angle stays as it is.
const MOST_MULTIPLE: usize = 12;

impl FormulaWriter<'_> {
    /// A short form of `harmonics`, which holds no atoms.
    pub(super) fn products(&mut self, harmonics: &Polynomial) -> Outcome<Products> {
        let plain = |harmonic: Harmonic| harmonic == Harmonic::ONE || self.multiples_in(harmonic.angle) == 0;
        if let [(key, _)] = harmonics.terms()
            && plain(key.harmonic)
        {
            return Ok(as_they_stand(harmonics));
        }
        let (scale, primitive) = harmonics.primitive();
        let products = match self.known_products.get(&primitive) {
            Some(products) => products.clone(),
            None => {
                let candidates = self.split_products(&primitive)?.into_iter().chain([as_they_stand(&primitive)]);
                let shortest = candidates.min_by_key(|products| (self.length_of_products(products), products.len()));
                let products = Rc::new(shortest.unwrap_or_default());
                self.known_products.insert(primitive, products.clone());
                products
            }
        };
        Ok(products.iter().map(|(number, harmonics)| (number * &scale, harmonics.clone())).collect())
    }

    /// How many bases an angle that was never written holds more than once.
    fn multiples_in(&self, angle: Id) -> usize {
        let written = self.ring.written_angles.find(&angle).is_some();
        self.ring.angles[angle].0.iter().filter(|entry| !written && !entry.1.clone().abs().is_one()).count()
    }

    fn length_of_products(&self, products: &Products) -> usize {
        let harmonic = |&(harmonic, _): &(Harmonic, i32)| {
            let bases = 2 + self.ring.angles[harmonic.angle].0.len();
            if self.multiples_in(harmonic.angle) > 0 { 2 * bases } else { bases }
        };
        products.iter().map(|product| 4 + product.1.iter().map(harmonic).sum::<usize>()).sum()
    }

    fn split_products(&mut self, harmonics: &Polynomial) -> Outcome<Option<Products>> {
        let Some((base, angle)) = self.angle_to_split(harmonics)? else { return Ok(None) };
        let Some(classes) = self.expand_in(harmonics, base, &angle)? else { return Ok(None) };
        let (negative, angle) = self.ring.unsigned_angle(angle);
        let mut products = Products::new();
        for (parity, coefficients) in classes.iter().enumerate() {
            for ([cosines, sines], coefficient) in shortest_expansion(coefficients) {
                let (cosines, sines) = (cosines + parity as i32 % 2, sines + parity as i32 / 2);
                let own = [(Harmonic { angle, sine: true }, sines), (Harmonic { angle, sine: false }, cosines)];
                for (number, mut harmonics) in self.products(&coefficient)? {
                    harmonics.extend(own.iter().filter(|entry| entry.1 > 0));
                    products.push((if negative && sines % 2 == 1 { -number } else { number }, harmonics));
                }
            }
        }
        Ok(Some(products))
    }

    /// The outermost base, and the angle holding it that leaves the fewest different angles behind.
    fn angle_to_split(&mut self, harmonics: &Polynomial) -> Outcome<Option<(Id, Angle)>> {
        let mut bases = Vec::new();
        for (base, _) in self.ring.reach(harmonics).0 {
            bases.push((self.base_order(base)?, base));
        }
        let Some(&(_, base)) = bases.iter().max() else { return Ok(None) };
        let angles: Vec<_> = harmonics.terms().iter().map(|term| self.ring.angles.get(term.0.harmonic.angle)).collect();
        let multiples: Vec<_> = angles.iter().map(|angle| angle.multiple_of(base)).collect();
        let step = content(multiples.iter().filter(|multiple| !multiple.is_zero()));
        let fits = |angle: &Angle| {
            let multiple = angle.multiple_of(base);
            !multiple.is_zero()
                && (&step / multiple).is_int()
                && angle.0.iter().all(|x| bases.iter().any(|y| x.0 == y.1))
        };
        let written = self.ring.written_angles.items().iter().map(|angle| &self.ring.angles[**angle]);
        let alone = Angle(vec![(base, if step.is_int() { Rational::ONE } else { step.clone() })]);
        // cos(A + B) + cos(A − B) is 2 cos A cos B, even if neither A nor B was written.
        let means = match &angles[..] {
            [a, b] => vec![a.plus(&Rational::ONE, b).scaled(&half()), a.plus(&Rational::NEG_ONE, b).scaled(&half())],
            _ => Vec::new(),
        };
        let means = means.iter().filter(|mean| mean.0.iter().all(|entry| entry.1.is_int()));
        let candidates: Vec<_> = written.chain(means).filter(|angle| fits(angle)).chain([&alone]).collect();
        self.ring.meter.spend(2 * candidates.len() * angles.len())?;
        let left_behind = |candidate: &Angle| {
            let own = candidate.multiple_of(base);
            let rests = angles.iter().zip(&multiples).map(|(angle, multiple)| {
                let rest = angle.plus(&-(multiple / &own), candidate);
                if rest.is_negative() { rest.scaled(&Rational::NEG_ONE) } else { rest }
            });
            let rests: FxHashSet<_> = rests.collect();
            (rests.iter().map(|rest| 1 + rest.0.len()).sum::<usize>(), candidate.0.len())
        };
        Ok(candidates.into_iter().min_by_key(|angle| left_behind(angle)).map(|angle| (base, angle.clone())))
    }

    /// The coefficients of the powers of sin²A, in what multiplies each of 1, cos A, sin A and sin A cos A.
    fn expand_in(&mut self, harmonics: &Polynomial, base: Id, angle: &Angle) -> Outcome<Option<[Vec<Polynomial>; 4]>> {
        let mut classes: [Vec<Polynomial>; 4] = Default::default();
        for (key, value) in harmonics.terms() {
            let whole = self.ring.angles.get(key.harmonic.angle);
            let multiple = whole.multiple_of(base) / angle.multiple_of(base);
            let count =
                usize::try_from(multiple.clone().abs().numerator()).ok().filter(|&count| count <= MOST_MULTIPLE);
            let Some(count) = count else { return Ok(None) };
            let rest = whole.plus(&-&multiple, angle);
            for own_sine in [false, true] {
                let negative = own_sine && (key.harmonic.sine == (multiple < Rational::ZERO));
                let other = self.ring.harmonic(key.harmonic.sine != own_sine, rest.clone()).scaled(value);
                let class = &mut classes[2 * usize::from(own_sine) + (count + usize::from(own_sine)) % 2];
                for (power, number) in multiple_angle(count, own_sine).into_iter().enumerate() {
                    class.resize(class.len().max(power + 1), Polynomial::default());
                    let share = other.scaled(&if negative { -number } else { number }.into());
                    class[power] = self.ring.add(&class[power], &share)?;
                }
            }
        }
        Ok(Some(classes))
    }
}

fn as_they_stand(harmonics: &Polynomial) -> Products {
    let factors = |harmonic| if harmonic == Harmonic::ONE { Vec::new() } else { vec![(harmonic, 1)] };
    harmonics.terms().iter().map(|(key, value)| (value.clone(), factors(key.harmonic))).collect()
}

fn binomial(n: usize, k: usize) -> i64 {
    (0..k).fold(1, |product, i| product * (n - i) as i64 / (i + 1) as i64)
}

fn alternating(k: usize) -> i64 {
    if k.is_multiple_of(2) { 1 } else { -1 }
}

/// cos nA or sin nA as a polynomial in sin²A, after any odd cos A or sin A is taken out. From (cos A + i sin A)ⁿ.
fn multiple_angle(n: usize, sine: bool) -> Vec<i64> {
    let Some(degree) = n.checked_sub(usize::from(sine)).map(|rest| rest / 2) else { return Vec::new() };
    let mut coefficients = vec![0; degree + 1];
    for k in 0..=degree {
        for j in 0..=degree - k {
            coefficients[k + j] +=
                alternating(k + j) * binomial(n, 2 * k + usize::from(sine)) * binomial(degree - k, j);
        }
    }
    coefficients
}

/// A polynomial in sin²A as it is, in cos²A, or with all terms of one degree in both: whichever has fewest harmonics.
fn shortest_expansion(coefficients: &[Polynomial]) -> Expansion {
    let Some(degree) = coefficients.iter().rposition(|coefficient| !coefficient.is_empty()) else { return Vec::new() };
    let expansion = |powers: &dyn Fn(usize) -> [usize; 2], weight: &dyn Fn(usize, usize) -> i64| -> Expansion {
        let coefficient = |new| {
            let shares = (0..=degree).map(|old| coefficients[old].scaled(&weight(new, old).into()));
            shares.fold(Polynomial::default(), |sum, share| sum.plus(&share))
        };
        let terms = (0..=degree).map(|new| (powers(new).map(|power| 2 * power as i32), coefficient(new)));
        terms.filter(|term| !term.1.is_empty()).collect()
    };
    let candidates = [
        expansion(&|k| [0, k], &|new, old| i64::from(new == old)),
        expansion(&|k| [k, 0], &|new, old| if old < new { 0 } else { alternating(new) * binomial(old, new) }),
        expansion(&|k| [degree - k, k], &|new, old| if new < old { 0 } else { binomial(degree - old, new - old) }),
    ];
    // 1 + cos²A reads better than 2 − sin²A.
    let size = |expansion: &Expansion| {
        let values = expansion.iter().flat_map(|term| term.1.terms()).map(|term| term.1.clone().abs());
        (values.clone().count(), values.fold(Rational::ZERO, |sum, value| sum + value))
    };
    candidates.into_iter().min_by_key(size).unwrap_or_default()
}

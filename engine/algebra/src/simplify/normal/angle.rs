//! Angles, as rational combinations of bases such as θ, ω t, π and 1.

use std::cmp::Ordering;

use dashu_base::Signed;

use super::{Harmonic, Key, Polynomial, Ring};
use crate::Rational;
use crate::simplify::collections::{Id, aligned, merged};

/// The multiple of each base, sorted by base. Angles are ordered lexicographically, which addition respects.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Angle(pub Vec<(Id, Rational)>);

impl Angle {
    /// This angle plus `multiple` times `other`.
    pub fn plus(&self, multiple: &Rational, other: &Self) -> Self {
        Self(merged(&self.0, &other.0, |a, b| if b.is_zero() { a.clone() } else { a + multiple * b }))
    }

    pub fn scaled(&self, multiple: &Rational) -> Self {
        Self::default().plus(multiple, self)
    }

    pub fn multiple_of(&self, base: Id) -> Rational {
        self.0.iter().find(|entry| entry.0 == base).map_or(Rational::ZERO, |entry| entry.1.clone())
    }

    pub fn without(&self, base: Id) -> Self {
        Self(self.0.iter().filter(|entry| entry.0 != base).cloned().collect())
    }

    pub fn is_negative(&self) -> bool {
        self.0.first().is_some_and(|entry| entry.1.is_negative())
    }
}

impl Ord for Angle {
    fn cmp(&self, other: &Self) -> Ordering {
        let zero = Rational::ZERO;
        let mut orders = aligned(&self.0, &other.0).map(|(_, a, b)| a.unwrap_or(&zero).cmp(b.unwrap_or(&zero)));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }
}

impl PartialOrd for Angle {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A + B and |A − B|.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub sum: Id,
    pub difference: Id,
    /// Whether A − B is negative.
    pub reversed: bool,
}

impl Ring<'_> {
    /// Whether `angle` is negative, and the id of its magnitude.
    pub fn unsigned_angle(&mut self, angle: Angle) -> (bool, Id) {
        let negative = angle.is_negative();
        (negative, self.angles.intern(if negative { angle.scaled(&Rational::NEG_ONE) } else { angle }))
    }

    /// The sine or cosine of `angle`, as it stands.
    pub fn harmonic(&mut self, sine: bool, angle: Angle) -> Polynomial {
        match self.unsigned_angle(angle) {
            (_, 0) if sine => Polynomial::default(),
            (negative, angle) => {
                let sign = if sine && negative { Rational::NEG_ONE } else { Rational::ONE };
                Polynomial::term(Key { monomial: 0, harmonic: Harmonic { angle, sine } }, sign)
            }
        }
    }

    pub(super) fn angle_pair(&mut self, a: Id, b: Id) -> Pair {
        if let Some(&pair) = self.angle_pairs.get(&(a, b)) {
            return pair;
        }
        let sum = self.angles.intern(self.angles[a].plus(&Rational::ONE, &self.angles[b]));
        let (reversed, difference) = self.unsigned_angle(self.angles[a].plus(&Rational::NEG_ONE, &self.angles[b]));
        let pair = Pair { sum, difference, reversed };
        self.angle_pairs.insert((a, b), pair);
        pair
    }
}

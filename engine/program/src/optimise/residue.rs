//! Values at one random point of a prime field, by which equal steps are found however they are bracketed.

use std::hash::{Hash, Hasher};
use std::ops::{Add, Mul, Neg};

use rustc_hash::FxHasher;

/// The prime is 2⁶⁴ less this.
const GAP: u64 = 59;
const PRIME: u64 = GAP.wrapping_neg();

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Residue(u64);

impl Residue {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);
    const HALF: Self = Self(PRIME.div_ceil(2));

    /// A value unrelated to that of any other key.
    pub fn unrelated(key: impl Hash) -> Self {
        let mut hasher = FxHasher::default();
        key.hash(&mut hasher);
        Self(fastrand::Rng::with_seed(hasher.finish()).u64(2..PRIME))
    }

    /// Small multiples of ¼ are themselves. Any other number has been rounded, so it is taken as a symbol.
    pub fn of_magnitude(value: f64) -> Self {
        let quarters = 4.0 * value;
        if quarters < 1e9 && quarters == (quarters as u64) as f64 {
            Self(quarters as u64) * Self::HALF * Self::HALF
        } else {
            Self::unrelated(value.to_bits().swap_bytes())
        }
    }

    /// The reciprocal; 0 for 0.
    pub fn inverse(self) -> Self {
        (0..64)
            .rev()
            .fold(Self::ONE, |power, bit| power * power * if (PRIME - 2) >> bit & 1 == 1 { self } else { Self::ONE })
    }

    /// A point on the unit circle that depends on this value alone.
    pub fn cos_sin(self) -> (Self, Self) {
        let slope = Self::unrelated(("angle", self));
        let scale = (Self::ONE + slope * slope).inverse();
        ((Self::ONE + -(slope * slope)) * scale, (slope + slope) * scale)
    }

    /// What this value and its negative have in common.
    pub fn unsigned(self) -> Self {
        Self(self.0.min(PRIME - self.0))
    }

    fn reduced(wide: u128) -> Self {
        let fold = |x: u128| (x >> 64) * u128::from(GAP) + u128::from(x as u64);
        let near = fold(fold(wide));
        Self(if near >= PRIME.into() { near - u128::from(PRIME) } else { near } as u64)
    }
}

impl Add for Residue {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (sum, carry) = self.0.overflowing_add(other.0);
        Self(if carry || sum >= PRIME { sum.wrapping_sub(PRIME) } else { sum })
    }
}

impl Mul for Residue {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::reduced(u128::from(self.0) * u128::from(other.0))
    }
}

impl Neg for Residue {
    type Output = Self;

    fn neg(self) -> Self {
        Self(if self.0 == 0 { 0 } else { PRIME - self.0 })
    }
}

//! Arithmetic modulo a prime. Formulas that agree at a random point of so large a field are, in practice, equal.

use std::hash::{Hash, Hasher};
use std::ops::{Add, Div, Mul, Neg, Sub};

use dashu_base::UnsignedAbs;
use rustc_hash::FxHasher;

use crate::Rational;

/// The prime for angles; see `fingerprint`.
pub(crate) const Q: u64 = 4_503_599_627_370_517;
pub(crate) const FULL_TURN: u64 = 1440;
/// The prime for values.
pub(crate) const P: u64 = FULL_TURN * Q + 1;

/// An integer modulo the prime `M`, which is below 2⁶³.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Modular<const M: u64>(pub(crate) u64);

/// An element of the prime field in which expressions and programs are compared.
pub type Residue = Modular<P>;

/// Random numbers that depend on `key` alone.
pub(crate) fn generator(key: impl Hash) -> fastrand::Rng {
    let mut hasher = FxHasher::default();
    key.hash(&mut hasher);
    fastrand::Rng::with_seed(hasher.finish())
}

impl<const M: u64> Modular<M> {
    /// 0.
    pub const ZERO: Self = Self(0);
    /// 1.
    pub const ONE: Self = Self(1);
    /// ½.
    pub const HALF: Self = Self(M.div_ceil(2));

    /// A value unrelated to that of any other key.
    pub fn random(key: impl Hash) -> Self {
        Self(generator(key).u64(2..M))
    }

    /// The magnitude of `value`.
    pub(crate) fn of(value: &Rational) -> Self {
        Self(value.numerator().unsigned_abs() % M) / Self(value.denominator() % M)
    }

    /// The reciprocal; 0 for 0.
    pub fn inverse(self) -> Self {
        if self.0 == 1 { self } else { self.pow(M - 2) }
    }

    /// What this value and its negative have in common.
    pub fn unsigned(self) -> Self {
        Self(self.0.min(M - self.0))
    }

    /// By Barrett's reduction, which needs no division.
    const fn times(self, other: Self) -> Self {
        let shift = const { M.ilog2() };
        let reciprocal = const { ((1u128 << (M.ilog2() + 64)) / M as u128) as u64 };
        let product = self.0 as u128 * other.0 as u128;
        let quotient = (((product >> shift) as u64 as u128 * reciprocal as u128) >> 64) as u64;
        // The quotient is at most 2 short, which could leave more than 64 bits.
        let rest = product - quotient as u128 * M as u128;
        Self((if rest >= M as u128 { rest - M as u128 } else { rest }) as u64).below_modulus()
    }

    const fn below_modulus(self) -> Self {
        Self(if self.0 >= M { self.0 - M } else { self.0 })
    }

    pub(crate) const fn pow(mut self, mut exponent: u64) -> Self {
        let mut power = Self::ONE;
        while exponent > 0 {
            if exponent & 1 == 1 {
                power = power.times(self);
            }
            self = self.times(self);
            exponent >>= 1;
        }
        power
    }
}

impl<const M: u64> From<u64> for Modular<M> {
    fn from(value: u64) -> Self {
        Self(value % M)
    }
}

impl<const M: u64> Neg for Modular<M> {
    type Output = Self;

    fn neg(self) -> Self {
        Self(M - self.0).below_modulus()
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident |$a:ident, $b:ident| $result:expr;)*) => {$(
        impl<const M: u64> $operator for Modular<M> {
            type Output = Self;

            #[allow(clippy::suspicious_arithmetic_impl, reason = "each is defined by another")]
            fn $method(self, $b: Self) -> Self {
                let $a = self;
                $result
            }
        }
    )*};
}

operators! {
    Add add |a, b| Modular(a.0 + b.0).below_modulus();
    Sub sub |a, b| a + -b;
    Mul mul |a, b| a.times(b);
    Div div |a, b| a * b.inverse();
}

#[test]
fn products_equal_the_remainders_of_a_division() {
    fn check<const M: u64>() {
        let mut random = generator(M);
        let drawn: Vec<_> = (0..300).map(|_| random.u64(..M)).chain([0, 1, M / 2, M - 2, M - 1]).collect();
        for (&a, &b) in drawn.iter().flat_map(|a| drawn.iter().map(move |b| (a, b))) {
            assert_eq!(u128::from((Modular::<M>(a) * Modular(b)).0), u128::from(a) * u128::from(b) % u128::from(M));
        }
    }
    check::<P>();
    check::<Q>();
}

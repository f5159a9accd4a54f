//! Two numbers in one register, in which generated code takes a robot's left and right limbs through their steps at once.

use core::ops::{Add, Div, Mul, Neg, Sub};

use super::scalar::Scalar;

/// Two scalars that go through the same arithmetic. Generated code uses it where [`Scalar::HAS_PAIRS`].
#[derive(Clone, Copy, Debug)]
pub struct Pair<T>([T; 2]);

impl<T: Scalar> Pair<T> {
    /// These two, side by side.
    #[inline(always)]
    pub fn new(first: T, second: T) -> Self {
        Self([first, second])
    }

    /// The first of the two.
    #[inline(always)]
    pub fn first(self) -> T {
        self.0[0]
    }

    /// The second of the two.
    #[inline(always)]
    pub fn second(self) -> T {
        self.0[1]
    }

    /// `self + a * b`, as [`Scalar::add_product`].
    #[inline(always)]
    pub fn add_product(self, a: Self, b: Self) -> Self {
        Self(T::in_pairs::<'f'>(a.0, b.0, self.0))
    }

    /// `self - a * b`, likewise.
    #[inline(always)]
    pub fn sub_product(self, a: Self, b: Self) -> Self {
        self.add_product(-a, b)
    }

    /// `self * b - c`, likewise.
    #[inline(always)]
    pub fn mul_sub(self, b: Self, c: Self) -> Self {
        (-c).add_product(self, b)
    }
}

impl<T: Scalar> Neg for Pair<T> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(T::in_pairs::<'n'>(self.0, self.0, self.0))
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $operation:literal),*) => {$(
        impl<T: Scalar> $name for Pair<T> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(T::in_pairs::<$operation>(self.0, other.0, other.0))
            }
        }
    )*};
}

operators!(Add add '+', Sub sub '-', Mul mul '*', Div div '/');

//! A processor of which nothing is known, or an x87.

use super::float::Native;

macro_rules! native {
    ($float:ident) => {
        impl Native for $float {
            /// An x87 keeps extra digits until a number is stored, and the sine needs this sum rounded.
            #[cfg(all(target_arch = "x86", not(target_feature = "sse2")))]
            #[inline(always)]
            fn plus_product(self, a: Self, b: Self) -> Self {
                core::hint::black_box(self + a * b)
            }
        }
    };
}

native!(f32);
native!(f64);

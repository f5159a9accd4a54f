//! Arm's M profile with a floating-point unit.
//!
//! Stable Rust reaches its fused multiply-add and square root only through `std` or assembly.
#![allow(unsafe_code, reason = "each block is one instruction that touches only its registers")]

use core::arch::asm;

use super::float::Native;

macro_rules! accumulate {
    ($instruction:literal, $sum:ident, $a:ident, $b:ident) => {{
        let mut sum = $sum;
        // SAFETY: every floating-point unit of the M profile has the instruction.
        unsafe {
            asm!(concat!($instruction, " {}, {}, {}"), inout(sreg) sum, in(sreg) $a, in(sreg) $b,
                options(pure, nomem, nostack, preserves_flags));
        }
        sum
    }};
}

impl Native for f32 {
    const FUSED: bool = true;

    #[inline(always)]
    fn plus_product(self, a: Self, b: Self) -> Self {
        accumulate!("vfma.f32", self, a, b)
    }

    #[inline(always)]
    fn minus_product(self, a: Self, b: Self) -> Self {
        accumulate!("vfms.f32", self, a, b)
    }

    #[inline(always)]
    fn taken_from_product(self, a: Self, b: Self) -> Self {
        accumulate!("vfnms.f32", self, a, b)
    }

    #[inline(always)]
    fn root(self) -> Self {
        let root;
        // SAFETY: every floating-point unit of the M profile has the instruction.
        unsafe {
            asm!("vsqrt.f32 {}, {}", lateout(sreg) root, in(sreg) self, options(pure, nomem, nostack, preserves_flags));
        }
        root
    }

    /// An exact rotation, which spares moving both results through the integer registers.
    #[inline(always)]
    fn turn(sin: Self, cos: Self, quarters: Self) -> (Self, Self) {
        let [turn_sin, turn_cos] = [[0.0, 1.0], [1.0, 0.0], [0.0, -1.0], [-1.0, 0.0]][quarters.to_bits() as usize % 4];
        ((sin * turn_cos).plus_product(cos, turn_sin), (cos * turn_cos).minus_product(sin, turn_sin))
    }
}

impl Native for f64 {}

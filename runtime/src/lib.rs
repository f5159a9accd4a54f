//! Scalars and integrators for the code that qddot generates, without `std` or allocation.
//!
//! Generated code is written once over [`Scalar`], which `f32`, `f64`, SIMD lanes and types of your own implement.
//! Its results are [`Checked`], so a singular state is a value to test and never a panic.
#![no_std]

mod number;
#[cfg(feature = "nalgebra")]
mod step;

#[cfg(feature = "nalgebra")]
pub use nalgebra;
pub use number::checked::{Checked, InvalidState};
#[cfg(feature = "wide")]
pub use number::lanes::{F32Lanes, F64Lanes, LaneMask, Lanes};
pub use number::pair::Pair;
pub use number::scalar::{Mask, Scalar};
#[cfg(feature = "nalgebra")]
pub use step::{Constrained, DormandPrince, Mechanical, StepError, System, matrix, project, rk4, symplectic};
#[cfg(feature = "wide")]
pub use wide;

/// What `qddot-codegen` copies from this crate into generated code. Its values change from release to release.
pub mod embedded {
    pub use crate::number::trigonometry::{DOUBLE, SINGLE, Tables};

    macro_rules! sources {
        ($($path:literal)*) => { &[$(($path, include_str!($path))),*] };
    }

    /// This crate's files by their paths under `src/`.
    pub const SOURCES: &[(&str, &str)] = sources!(
        "lib.rs" "number/mod.rs" "number/checked.rs" "number/cortex_m.rs" "number/elementary.rs" "number/float.rs"
        "number/host.rs" "number/lanes.rs" "number/pair.rs" "number/portable.rs" "number/scalar.rs" "number/trigonometry.rs"
        "step/mod.rs" "step/dormand_prince.rs" "step/project.rs" "step/rk4.rs" "step/symplectic.rs"
    );
}

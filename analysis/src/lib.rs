//! What a model's equations say without integrating them: values, conserved quantities, equilibria and small motions.
//!
//! Each result owns its names, numbers and formulas. This crate serves the other qddot crates, and its API may change
//! in any release.

mod check;
mod delays;
mod equilibrium;
mod evaluate;
mod formulas;
mod linear;
mod names;
mod solve;

pub use check::{Check, Conserved, ConstraintClass, ConstraintKind, Obstruction, check};
pub use equilibrium::{Equilibrium, EquilibriumOptions, equilibrium};
pub use evaluate::{Evaluation, evaluate};
pub use formulas::Formulas;
pub use linear::{
    LinearFormulas, Linearization, LinearizeOptions, Mode, OperatingPoint, linearize, linearize_in_formulas,
};

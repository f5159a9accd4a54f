//! What a model's equations say without integrating them: values, conserved quantities, equilibria and small motions.
//!
//! This crate serves the other qddot crates, and its API may change in any release.

mod check;
mod eliminate;
mod equilibrium;
mod evaluate;
mod linear;
mod newton;
mod regular;
mod slopes;

pub use check::{Check, Conserved, Obstruction, check};
pub use equilibrium::{Equilibrium, equilibrium};
pub use evaluate::{Evaluation, evaluate};
pub use linear::{Linear, LinearFormulas, LinearizeError, Mode, linearize, linearize_in_formulas};

//! What a model's equations say without integrating them: values, conserved quantities, equilibria and small motions.
//!
//! This crate serves the other qddot crates, and its API may change in any release.

mod check;
mod delays;
mod equilibrium;
mod evaluate;
mod linear;
mod newton;
mod search;
mod solve;

pub use check::{Check, Conserved, Obstruction, check};
pub use equilibrium::{Equilibrium, equilibrium};
pub use evaluate::{Evaluation, evaluate};
pub use linear::{Linear, LinearFormulas, Mode, OperatingPoint, linearize, linearize_in_formulas};

//! Numbers on the host: evaluates, integrates, balances and linearizes a qddot model.
//!
//! This crate serves the `qddot` command, and its API may change in any release.
#![doc(hidden)]

mod check;
mod eliminate;
mod equilibrium;
mod evaluate;
mod linear;
mod newton;
mod regular;
mod run;
mod slopes;

pub use check::{Check, Conserved, Obstruction, check};
pub use equilibrium::{Equilibrium, equilibrium};
pub use evaluate::{Evaluation, evaluate};
pub use linear::{Linear, LinearFormulas, LinearizeError, Mode, linearize, linearize_in_formulas};
pub use run::*;

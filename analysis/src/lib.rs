//! What a model's equations say without integrating them: values, conserved quantities, equilibria and small motions.
//!
//! Each result owns its names, numbers and formulas. This crate serves the other qddot crates, and its API may change
//! in any release.

mod check;
mod contacts;
mod delays;
mod eigenvalues;
mod equilibrium;
mod evaluate;
mod formulas;
mod linear;
mod names;
mod rest;
mod setting;
mod solve;
mod symbolic;

pub use check::{Check, Conserved, ConstraintClass, ConstraintKind, Obstruction, check};
pub use contacts::{equations_near, rest_among_contacts};
pub use equilibrium::{Entry, Equilibria, Equilibrium, EquilibriumOptions, Rest, Section, equilibria, equilibrium};
pub use evaluate::{Evaluation, evaluate};
pub use formulas::Formulas;
pub use linear::{
    LinearFormulas, Linearization, LinearizeOptions, Mode, NormalMode, OperatingPoint, Oscillations, Quantity,
    SecondOrder, linearize, linearize_in_formulas,
};
pub use setting::Momentum;
pub use symbolic::{Condition, Relation, Requirement};

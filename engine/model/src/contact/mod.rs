//! Stops, dry friction and strikes in numbers: which of them bear, and with what forces or impulses.
//!
//! [`Reactions`] puts an unknown force along each of them into one set of equations, which then serves every mode. The
//! motion is linear in those forces, and the [`ContactSolver`] finds the ones that obey the laws of contact.

mod instant;
mod linear;
mod reactions;
mod search;
mod solver;
mod start;

pub use instant::Instant;
pub use reactions::{Element, ElementKind, Reactions, Row};
pub use search::Freedom;
pub use solver::{ContactSolver, Direction, Problem, Status, polar};

//! From a model to straight-line programs, which the back ends print.

mod choose;
mod compiled;
mod routine;
mod routines;

pub use compiled::{Compiled, Extra};
pub use routine::{Port, Routine, Shape};

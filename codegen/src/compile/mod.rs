//! From a model to straight-line programs, which the back ends print and the interpreter runs.

mod choose;
mod compiled;
mod extra;
mod formulas;
mod routine;
mod statistics;

pub use compiled::{Compiled, Prepared};
pub use extra::Extra;
pub use routine::{Port, Routine, Shape};
pub use statistics::{F32Error, Statistics};

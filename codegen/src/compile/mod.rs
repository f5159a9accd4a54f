//! From a model to straight-line programs, which the back ends print and the interpreter runs.

mod builder;
mod choose;
mod compiled;
mod count;
mod hoist;
mod interpret;
mod lower;
mod optimise;
mod program;
mod routine;
mod routines;

pub use choose::cheapest_solution;
pub use compiled::{Compiled, Extra};
pub use count::Counts;
pub use hoist::hoist;
pub use interpret::{Interpreter, Lanes, Workspace};
pub use lower::{Guard, Lowering};
pub use program::{Angle, Id, Op, Program, Stage};
pub use qddot_derive::BaseParameter;
pub use routine::{Port, Routine, Shape};

impl Program {
    /// A program with the same outputs and fewer operations, if any can be saved. Call it before [`hoist`].
    pub fn optimised(&self) -> Self {
        optimise::optimise(self)
    }
}

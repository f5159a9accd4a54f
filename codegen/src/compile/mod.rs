//! From a model to straight-line programs, which the back ends print and the interpreter runs.

mod builder;
mod count;
mod hoist;
mod interpret;
mod lower;
mod optimise;
mod program;

pub use count::Counts;
pub use hoist::hoist;
pub use interpret::{Interpreter, Lanes, Workspace};
pub use lower::{Guard, Lowering};
pub use program::{Angle, Id, Op, Program, Stage};

impl Program {
    /// A program with the same outputs and fewer operations, if any can be saved. Call it before [`hoist`].
    pub fn optimised(&self) -> Self {
        optimise::optimise(self)
    }
}

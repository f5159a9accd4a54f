//! Straight-line programs: expressions are lowered to one, which is optimised, and then printed or evaluated.
//!
//! There is no mechanics here. This crate serves the other qddot crates, and its API may change in any release.

mod builder;
mod count;
mod hoist;
mod interpret;
mod lower;
mod optimise;
mod pair;
mod program;
mod scalar;

pub use count::Counts;
pub use hoist::hoist;
pub use interpret::{Interpreter, Lanes, Workspace};
pub use lower::{Guard, Lowering};
pub use program::{Angle, Id, Op, Program, Stage};
pub use scalar::{Evaluator, ScalarInterpreter};

impl Program {
    /// A program with the same outputs and fewer operations, if any can be saved. Call it before [`hoist`].
    pub fn optimised(&self) -> Self {
        optimise::optimise(self)
    }
}

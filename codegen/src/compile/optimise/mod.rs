//! Passes that make a program cheaper and keep its value.

use super::Program;

/// A program with the same outputs and no more operations. The work on parameters has not been hoisted yet.
pub(super) fn optimise(program: &Program) -> Program {
    program.clone()
}

/// The steps of a hoisted program in the order in which they are to run.
pub(super) fn schedule(program: &Program) -> Program {
    program.clone()
}

//! One module for each command, with its arguments and its `run`.

mod derive;
mod eval;
mod generate;
mod simulate;
mod verify;

use crate::failure::Failure;

/// Equations of motion from a description of a mechanism: typeset, compiled and checked.
#[derive(clap::Parser)]
#[command(name = "qddot", version)]
pub enum Command {
    Derive(derive::Arguments),
    Eval(eval::Arguments),
    Generate(generate::Arguments),
    Simulate(simulate::Arguments),
    Verify(verify::Arguments),
}

impl Command {
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Self::Derive(arguments) => derive::run(arguments),
            Self::Eval(arguments) => eval::run(arguments),
            Self::Generate(arguments) => generate::run(arguments),
            Self::Simulate(arguments) => simulate::run(arguments),
            Self::Verify(arguments) => verify::run(arguments),
        }
    }
}

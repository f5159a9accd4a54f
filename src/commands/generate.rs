//! `qddot generate`.

use crate::arguments::ModelArguments;
use crate::failure::Failure;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    arguments.model.load()?;
    Err(qddot_derive::Diagnostic::new("this command is not built yet").into())
}

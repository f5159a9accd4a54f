//! `qddot schema`.

use std::path::PathBuf;

use crate::cli::failure::Failure;
use crate::cli::output;

/// Print the JSON Schema of a model file, for editors
#[derive(clap::Args)]
#[command(after_help = "Example:\n  qddot schema -o qddot.schema.json\n\
                        and start a model file with the line `#:schema ./qddot.schema.json`")]
pub struct Arguments {
    /// Write to this file, which appears whole or not at all
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    output::write(arguments.output.as_deref(), qddot::SCHEMA)
}

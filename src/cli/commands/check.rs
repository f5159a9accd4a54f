//! `qddot check`.

use crate::arguments::{ModelArguments, assembled};
use crate::failure::Failure;
use crate::output;

/// Say what a model is: its degrees of freedom, its constraints and what it conserves
#[derive(clap::Args)]
#[command(after_help = "Example:\n  qddot check rolling_disk.toml")]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    let mechanism = arguments.model.load()?;
    let findings = mechanism.check(&assembled(&mechanism)?)?;
    arguments.model.write(&if arguments.json { output::json(&findings) } else { findings.to_string() })
}

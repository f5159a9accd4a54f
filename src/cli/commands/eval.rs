//! `qddot eval`.

use crate::arguments::ModelArguments;
use crate::failure::Failure;
use crate::output;

/// Print accelerations, multipliers, outputs and energies at one state
#[derive(clap::Args)]
#[command(after_help = "Example:\n  qddot eval double_pendulum.toml --set theta1=30*deg --set \"theta2'=1.5\"")]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    let mechanism = arguments.model.load()?;
    let evaluation = mechanism.evaluate(&arguments.model.state(&mechanism)?)?;
    arguments.model.write(&if arguments.json { output::json(&evaluation) } else { evaluation.to_string() })
}

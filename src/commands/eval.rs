//! `qddot eval`.

use qddot_analysis::evaluate;
use qddot_report::evaluation_text;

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
    let model = arguments.model.load()?.equations();
    let evaluation = evaluate(&model, &arguments.model.initial_state(&model)?)?;
    arguments.model.write(&if arguments.json { output::json(&evaluation) } else { evaluation_text(&evaluation) })
}

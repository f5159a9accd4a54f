//! `qddot check`.

use qddot_analysis::check;
use qddot_report::check_text;

use crate::arguments::ModelArguments;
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
    let model = arguments.model.load()?.equations();
    let state = if model.constraints.is_empty() { None } else { arguments.model.known_state(&model, true)? };
    let findings = check(&model, state.as_ref())?;
    arguments.model.write(&if arguments.json { output::json(&findings) } else { check_text(&findings) })
}

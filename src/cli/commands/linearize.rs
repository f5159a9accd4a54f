//! `qddot linearize`.

use qddot::analysis::LinearizeOptions;

use super::derive::FormatArguments;
use crate::arguments::ModelArguments;
use crate::failure::Failure;
use crate::output;

/// Linearize about the state: A, B, C, D, eigenvalues and modes in numbers or, with --format, in formulas
#[derive(clap::Args)]
#[command(after_help = "Example:\n  qddot linearize bicycle.toml --states \"lean,steer,lean',steer'\" --set v=5")]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    /// The states; fewer than all will do if the rest do not feed back into them [default: independent ones]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    states: Vec<String>,
    #[command(flatten)]
    format: FormatArguments,
    /// Print JSON
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    let mechanism = arguments.model.load()?;
    let (state, mut options) = (arguments.model.state(&mechanism)?, LinearizeOptions::default());
    options.states = arguments.states;
    if let Some(format) = arguments.format.format()? {
        return arguments.model.write(&mechanism.linearize_in_formulas(&state, &options)?.render(format));
    }
    let linear = mechanism.linearize(&state, &options)?;
    arguments.model.write(&if arguments.json { output::json(&linear) } else { linear.to_string() })
}

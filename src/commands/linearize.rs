//! `qddot linearize`.

use qddot_analysis::{LinearizeOptions, linearize, linearize_in_formulas};
use qddot_report::{linear_formulas_document, linearization_text};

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
    let model = arguments.model.load()?.equations();
    let mut options = LinearizeOptions::default();
    options.states = arguments.states;
    if let Some(format) = arguments.format.format()? {
        let formulas = linearize_in_formulas(&model, arguments.model.known_state(&model, false)?.as_ref(), &options)?;
        return arguments.model.write(&linear_formulas_document(&formulas, format));
    }
    let linear = linearize(&model, &arguments.model.initial_state(&model)?, &options)?;
    arguments.model.write(&if arguments.json { output::json(&linear) } else { linearization_text(&linear) })
}

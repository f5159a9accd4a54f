//! `qddot equilibrium`.

use qddot_analysis::{EquilibriumOptions, equilibrium};
use qddot_report::equilibrium_document;

use super::derive::FormatArguments;
use crate::arguments::ModelArguments;
use crate::failure::Failure;
use crate::output;

/// Find a state of rest by virtual work, in formulas and in numbers
#[derive(clap::Args)]
#[command(after_help = "Example:\n  qddot equilibrium lever.toml --solve B")]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    /// The unknowns: coordinates, parameters, inputs or first-order states [default: the coordinates and those states]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    solve: Vec<String>,
    #[command(flatten)]
    format: FormatArguments,
    /// Print JSON
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    let model = arguments.model.load()?.equations();
    let (mut options, format) = (EquilibriumOptions::default(), arguments.format.format()?.unwrap_or_default());
    options.solve = arguments.solve;
    let rest = equilibrium(&model, arguments.model.known_state(&model, false)?.as_ref(), &options)?;
    rest.note().iter().for_each(output::tell);
    arguments.model.write(&if arguments.json { output::json(&rest) } else { equilibrium_document(&rest, format) })
}

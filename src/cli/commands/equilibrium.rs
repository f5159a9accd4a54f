//! `qddot equilibrium`.

use qddot::analysis::EquilibriumOptions;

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
    let mechanism = arguments.model.load()?;
    let (mut options, format) = (EquilibriumOptions::default(), arguments.format.format()?.unwrap_or_default());
    options.solve = arguments.solve;
    let rest = mechanism.equilibrium(&arguments.model.state(&mechanism)?, &options)?;
    rest.note().iter().for_each(output::tell);
    arguments.model.write(&if arguments.json { output::json(&rest) } else { rest.render(format) })
}

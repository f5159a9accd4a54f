//! `qddot linearize`.

use qddot::Format;
use qddot::analysis::LinearizeOptions;
use qddot::simulation::Quantity;

use super::check::layout;
use super::derive::FormatArguments;
use crate::cli::arguments::ModelArguments;
use crate::cli::failure::Failure;
use crate::cli::output;

/// Linearize about the state: A, B, C, D, eigenvalues and modes in numbers or, with --format, in formulas
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  qddot linearize double_pendulum.toml --at-equilibrium --steps\n  \
    qddot linearize bicycle.toml --states \"lean,steer,lean',steer'\" --set v=5")]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    /// The states; fewer than all will do if the rest do not feed back into them [default: independent ones]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    states: Vec<String>,
    /// Move to the nearest equilibrium first
    #[arg(long)]
    at_equilibrium: bool,
    /// Eliminate these cyclic coordinates first, keeping their momenta
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    reduce: Vec<String>,
    /// Work out small oscillations in formulas: M, K, the determinant, the frequencies and the mode shapes
    #[arg(long, conflicts_with = "dt")]
    steps: bool,
    /// Give A and B for a step of this length, with the inputs held over it
    #[arg(long, value_name = "DT", allow_negative_numbers = true)]
    dt: Option<String>,
    #[command(flatten)]
    format: FormatArguments,
    /// Print JSON
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    let mechanism = arguments.model.load()?;
    let (state, mut options) = (arguments.model.state(&mechanism)?, LinearizeOptions::default());
    let dt = arguments.dt.as_deref().map(|dt| Quantity::from(dt).in_model(&mechanism.model().equations(), "dt"));
    (options.states, options.reduce, options.dt) = (arguments.states, arguments.reduce, dt.transpose()?);
    (options.at_equilibrium, options.steps) = (arguments.at_equilibrium, arguments.steps);
    // A step has numbers alone, so those are what its JSON holds.
    let json = arguments.json
        || arguments.dt.is_some()
            && arguments.format.format_for(arguments.model.output.as_deref())? == Some(Format::Json);
    let layout = match json {
        true => arguments.steps.then(|| Format::Json.into()),
        false => layout(&arguments.format, &arguments.model)?.or(arguments.steps.then(Default::default)),
    };
    if let Some(layout) = layout {
        return arguments.model.write(&mechanism.linearize_in_formulas(&state, &options)?.render(layout));
    }
    let linear = mechanism.linearize(&state, &options)?;
    arguments.model.write(&if json { output::json(&linear) } else { linear.to_string() })
}

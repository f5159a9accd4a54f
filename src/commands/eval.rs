//! `qddot eval`.

use qddot_algebra::Symbol;
use qddot_analysis::{Evaluation, evaluate};
use qddot_model::Equations;
use serde_json::json;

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
    let coordinates: Vec<_> = model.positions().into_iter().map(|symbol| model.graph().name(symbol)).collect();
    let values = named_values(&model, &evaluation);
    arguments.model.write(&if arguments.json {
        output::json(&json!({
            "coordinates": coordinates,
            "values": output::json_object(&values),
            "mass_matrix": evaluation.mass_matrix,
            "forcing": evaluation.forcing,
        }))
    } else {
        let rows = evaluation.mass_matrix.iter().zip(&evaluation.forcing);
        let rows: Vec<_> = rows.map(|(row, &forcing)| [&row[..], &[forcing]].concat()).collect();
        let columns: Vec<_> = coordinates.iter().cloned().chain(["forcing".into()]).collect();
        format!(
            "{}\nmass matrix and forcing\n{}",
            output::listing(&values),
            output::table(&coordinates, &columns, &rows)
        )
    })
}

fn named_values(model: &Equations, evaluation: &Evaluation) -> Vec<(String, f64)> {
    let symbols: [Vec<Symbol>; 9] = [
        model.positions(),
        model.rates(),
        model.accelerations(),
        model.speeds.iter().map(|speed| speed.symbol).collect(),
        model.speeds.iter().map(|speed| speed.derivative).collect(),
        model.states.iter().flat_map(|state| [state.symbol, state.rate]).collect(),
        model.inputs.iter().map(|input| input.symbol).filter(|&input| evaluation.values[input].is_finite()).collect(),
        model.multipliers(),
        model.outputs.iter().map(|output| output.symbol).collect(),
    ];
    let named = symbols.into_iter().flatten().map(|symbol| (model.graph().name(symbol), evaluation.values[symbol]));
    named.chain([("kinetic".into(), evaluation.kinetic), ("potential".into(), evaluation.potential)]).collect()
}

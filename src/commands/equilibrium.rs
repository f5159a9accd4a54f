//! `qddot equilibrium`.

use qddot_algebra::Symbol;
use qddot_analysis::{Equilibrium, equilibrium};
use qddot_derive::{Format, Typesetter};
use qddot_model::Equations;
use serde_json::{Value, json};

use super::derive::FormatArguments;
use crate::arguments::{ModelArguments, symbols_named};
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
    let state: Vec<_> = model.positions().into_iter().chain(model.states.iter().map(|state| state.symbol)).collect();
    let others = model.parameters.iter().map(|p| p.symbol).chain(model.inputs.iter().map(|input| input.symbol));
    let choices: Vec<_> = state.iter().copied().chain(others).collect();
    let named =
        symbols_named(&model, &arguments.solve, &choices, "a coordinate, parameter, input or first-order state")?;
    let unknowns = if named.is_empty() { state } else { named };

    let without_value = model.parameters.iter().filter(|p| p.value.is_none() && unknowns.contains(&p.symbol));
    let guesses: Vec<_> = without_value.map(|parameter| (parameter.symbol, 1.0)).collect();
    let guess = if guesses.is_empty() {
        arguments.model.initial_state(&model)?
    } else {
        model.initial_values_with(&guesses)?
    };
    let rest = equilibrium(&model, &guess, &unknowns)?;

    let name = |&symbol: &Symbol| model.graph().name(symbol);
    let undetermined: Vec<_> = rest.undetermined.iter().map(name).collect();
    if !undetermined.is_empty() {
        output::note(format!(
            "the conditions do not fix {}; this is the solution nearest the guess",
            undetermined.join(", ")
        ));
    }
    let values: Vec<_> = rest.values.iter().map(|(symbol, value)| (name(symbol), *value)).collect();
    if !arguments.json {
        return arguments.model.write(&report(&model, &rest, arguments.format.format()?.unwrap_or_default()));
    }
    let mut formulas = Typesetter::new(&model, Format::Ascii);
    let closed_form: Value =
        rest.closed_form.iter().map(|(symbol, value)| (name(symbol), Value::from(formulas.inline(*value)))).collect();
    let result = json!({ "values": output::json_object(&values), "formulas": closed_form, "undetermined": undetermined, "only_at_time": rest.only_at_time });
    arguments.model.write(&output::json(&result))
}

fn report(model: &Equations, rest: &Equilibrium, format: Format) -> String {
    let (graph, mut document) = (model.graph(), Typesetter::new(model, format));
    if !rest.conditions.is_empty() {
        document.heading("Conditions");
        document.prose("At rest the forces do no virtual work, so on each coordinate they balance.");
        rest.conditions.iter().for_each(|&(left, right)| document.equation(left, right));
    }
    if !rest.closed_form.is_empty() {
        document.heading("In closed form");
        rest.closed_form.iter().for_each(|&(symbol, value)| document.equation(graph.symbol(symbol), value));
    }
    document.heading("In numbers");
    rest.values.iter().for_each(|&(symbol, value)| document.value(symbol, value));
    if let Some(time) = rest.only_at_time {
        document.prose("The forces change with time, and balance only at this instant:");
        document.value(model.time, time);
    }
    document.to_string()
}

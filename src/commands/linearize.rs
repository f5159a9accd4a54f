//! `qddot linearize`.

use qddot_algebra::{Expr, Symbol};
use qddot_analysis::{Linear, LinearFormulas, Mode, linearize, linearize_in_formulas};
use qddot_derive::{Format, Typesetter};
use qddot_model::Equations;
use serde_json::{Value, json};

use super::derive::FormatArguments;
use crate::arguments::{ModelArguments, symbols_named};
use crate::failure::Failure;
use crate::output::{self, number};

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
    let choices = [model.state_symbols(), model.rates()].concat();
    let states = symbols_named(&model, &arguments.states, &choices, "a coordinate, rate, speed or first-order state")?;
    if let Some(format) = arguments.format.format()? {
        // Formulas need numbers only to choose their pivots, so any unequal ones serve for parameters that have none.
        let without_value = model.parameters.iter().filter(|parameter| parameter.value.is_none());
        let invented: Vec<_> = without_value
            .zip(2..)
            .map(|(parameter, i)| (parameter.symbol, f64::from(i).sqrt().fract() + 0.7))
            .collect();
        let state = if invented.is_empty() {
            arguments.model.initial_state(&model)?
        } else {
            model.initial_values_with(&invented)?
        };
        let formulas = linearize_in_formulas(&model, &state, &states)?;
        return arguments.model.write(&in_formulas(&model, &formulas, format));
    }
    let linear = linearize(&model, &arguments.model.initial_state(&model)?, &states)?;
    let names = Names::new(&model, &linear);
    arguments.model.write(&if arguments.json {
        output::json(&in_json(&names, &linear))
    } else {
        in_numbers(&names, &linear)
    })
}

struct Names {
    coordinates: Vec<String>,
    states: Vec<String>,
    inputs: Vec<String>,
    outputs: Vec<String>,
}

impl Names {
    fn new(model: &Equations, linear: &Linear) -> Self {
        let name = |symbol: Symbol| model.graph().name(symbol);
        Self {
            coordinates: model.positions().into_iter().map(name).collect(),
            states: linear.states.iter().copied().map(name).collect(),
            inputs: model.inputs.iter().map(|input| name(input.symbol)).collect(),
            outputs: model.outputs.iter().map(|output| name(output.symbol)).collect(),
        }
    }
}

fn in_json(names: &Names, linear: &Linear) -> Value {
    let mode = |mode: &Mode| {
        let shape: Value = names
            .coordinates
            .iter()
            .zip(&mode.shape)
            .map(|(name, amplitude)| (name.clone(), json!(amplitude)))
            .collect();
        json!({ "frequency": mode.frequency, "damping_ratio": mode.damping_ratio, "shape": shape })
    };
    json!({
        "states": names.states,
        "inputs": names.inputs,
        "outputs": names.outputs,
        "A": linear.a,
        "B": linear.b,
        "C": linear.c,
        "D": linear.d,
        "eigenvalues": linear.eigenvalues,
        "residual": linear.residual,
        "steady": linear.steady,
        "time_varying": linear.time_varying,
        "modes": linear.modes.iter().map(mode).collect::<Value>(),
    })
}

fn complex([re, im]: [f64; 2]) -> String {
    match (re, im) {
        (_, 0.0) => number(re),
        (0.0, _) => format!("{}i", number(im)),
        _ => format!("{} {} {}i", number(re), if im < 0.0 { '-' } else { '+' }, number(im.abs())),
    }
}

fn in_numbers(names: &Names, linear: &Linear) -> String {
    let rates: Vec<_> = names.states.iter().map(|state| format!("{state}'")).collect();
    let matrices = [
        ("A", &rates, &names.states, &linear.a),
        ("B", &rates, &names.inputs, &linear.b),
        ("C", &names.outputs, &names.states, &linear.c),
        ("D", &names.outputs, &names.inputs, &linear.d),
    ];
    let shown = matrices.into_iter().filter(|(_, rows, columns, _)| !rows.is_empty() && !columns.is_empty());
    let mut sections: Vec<_> = shown
        .map(|(name, rows, columns, matrix)| format!("{name}\n{}", output::table(rows, columns, matrix)))
        .collect();

    let drifting = rates.iter().zip(&linear.residual).zip(&linear.drifts).filter(|(_, drifts)| **drifts);
    let drift: Vec<_> = drifting.map(|((name, &rate), _)| (format!("  {name}"), rate)).collect();
    if !drift.is_empty() {
        let what = if linear.steady { "a steady motion" } else { "not an equilibrium" };
        sections.push(format!("This state is {what}:\n{}", output::listing(&drift)));
    }
    let heading = match (linear.time_varying, linear.steady) {
        (true, _) => {
            "The matrices change with time, so there are no modes.\nEigenvalues of A at this instant, which say nothing of stability"
        }
        (_, false) => "Eigenvalues of A at this instant, which say nothing of stability",
        _ => "Eigenvalues",
    };
    sections.push(linear.eigenvalues.iter().fold(format!("{heading}\n"), |text, &s| text + "  " + &complex(s) + "\n"));
    for (mode, count) in linear.modes.iter().zip(1..) {
        let (frequency, hertz) = (number(mode.frequency), number(mode.frequency / std::f64::consts::TAU));
        let moving = names.coordinates.iter().zip(&mode.shape).filter(|(_, amplitude)| **amplitude != [0.0; 2]);
        let shape: String = moving.map(|(name, &amplitude)| format!("  {name}: {}\n", complex(amplitude))).collect();
        sections.push(format!(
            "Mode {count}: {frequency} rad/s ({hertz} Hz), damping ratio {}\n{shape}",
            number(mode.damping_ratio)
        ));
    }
    sections.join("\n")
}

fn in_formulas(model: &Equations, linear: &LinearFormulas, format: Format) -> String {
    let (graph, mut document) = (model.graph(), Typesetter::new(model, format));
    let away: Vec<_> = linear.about.formulas.iter().filter(|(_, value)| *value != Expr::ZERO).collect();
    document.heading("Small motions");
    if away.is_empty() {
        document.prose("About the state where every variable is zero.");
    } else {
        document.prose("About the state below, where any other variable is zero.");
        away.iter().for_each(|&&(symbol, value)| document.equation(graph.symbol(symbol), value));
        if !linear.about.implicit.is_empty() {
            document.prose("The constraints fix the rest of it:");
            linear.about.constraints.iter().for_each(|&(left, right)| document.equation(left, right));
            document.prose("With the model's values, at the start:");
            linear.about.implicit.iter().for_each(|&(symbol, value)| document.value(symbol, value));
        }
        document.prose("From here on, each variable stands for its deviation from that state.");
    }

    if !linear.steady {
        document.prose("That state is not an equilibrium, so on the left stands the whole rate, not its deviation.");
    }

    let inputs = model.inputs.iter().map(|input| input.symbol);
    let deviations: Vec<_> = linear.states.iter().copied().chain(inputs).map(|symbol| graph.symbol(symbol)).collect();
    let rate = |&state: &Symbol| match model.states.iter().find(|first_order| first_order.symbol == state) {
        Some(first_order) => graph.symbol(first_order.rate),
        None => model.space.rate_of(state),
    };
    let of_states = linear.states.iter().map(rate).zip(linear.a.iter().zip(&linear.b));
    let of_outputs = linear.outputs.iter().map(|&output| graph.symbol(output)).zip(linear.c.iter().zip(&linear.d));
    let drifts = linear.residual.iter().copied().chain(std::iter::repeat(Expr::ZERO));
    for ((left, (by_states, by_inputs)), drift) in of_states.chain(of_outputs).zip(drifts) {
        let right = graph.add(graph.dot(&[&by_states[..], by_inputs].concat(), &deviations), drift);
        // That a rate is the rate of its coordinate goes without saying.
        if !deviations.contains(&left) {
            document.equation(left, right);
        }
    }

    document.heading("State space");
    let names: Vec<_> = linear.states.iter().map(|&state| graph.name(state)).collect();
    document.prose(&format!("The states, in order, are {}.", names.join(", ")));
    for (name, matrix) in [("A", &linear.a), ("B", &linear.b), ("C", &linear.c), ("D", &linear.d)] {
        if matrix.first().is_some_and(|row| !row.is_empty()) {
            document.matrix(name, matrix);
        }
    }
    if !linear.squared_frequencies.is_empty() {
        document.heading("Natural frequencies");
    }
    for (&square, count) in linear.squared_frequencies.iter().zip(1..) {
        let name = if linear.squared_frequencies.len() == 1 { "omega".into() } else { format!("omega_{count}") };
        document.define_square(&name, square);
    }
    document.to_string()
}

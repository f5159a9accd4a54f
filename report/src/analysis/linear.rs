//! Small motions, in numbers and in formulas.

use qddot_algebra::Expr;
use qddot_analysis::{LinearFormulas, Linearization};
use qddot_derive::{Format, Typesetter};

use super::table::{listing, number, table};

fn complex([re, im]: [f64; 2]) -> String {
    match (re, im) {
        (_, 0.0) => number(re),
        (0.0, _) => format!("{}i", number(im)),
        _ => format!("{} {} {}i", number(re), if im < 0.0 { '-' } else { '+' }, number(im.abs())),
    }
}

fn kinked_outputs(names: &[String]) -> Option<String> {
    (!names.is_empty()).then(|| format!("Left out, for having no slope at this state: {}.", names.join(", ")))
}

/// The matrices, the eigenvalues and the modes.
pub fn linearization_text(linear: &Linearization) -> String {
    let rates: Vec<_> = linear.states.iter().map(|state| format!("{state}'")).collect();
    let matrices = [
        ("A", &rates, &linear.states, &linear.a),
        ("B", &rates, &linear.inputs, &linear.b),
        ("C", &linear.outputs, &linear.states, &linear.c),
        ("D", &linear.outputs, &linear.inputs, &linear.d),
    ];
    let section = |(name, labels, columns, matrix): (_, &Vec<String>, &Vec<String>, &Vec<Vec<f64>>)| {
        let rows = labels.iter().cloned().zip(matrix.iter().cloned());
        let (labels, rows): (Vec<_>, Vec<_>) = rows.filter(|(label, _)| !linear.kinked_outputs.contains(label)).unzip();
        (!rows.is_empty() && !columns.is_empty()).then(|| format!("{name}\n{}", table(&labels, columns, &rows)))
    };
    let mut sections: Vec<_> = matrices.into_iter().filter_map(section).collect();
    sections.extend(kinked_outputs(&linear.kinked_outputs).map(|line| line + "\n"));

    let drifting = rates.iter().zip(&linear.residual).zip(&linear.drifts).filter(|(_, drifts)| **drifts);
    let drift: Vec<_> = drifting.map(|((name, &rate), _)| (format!("  {name}"), rate)).collect();
    if !drift.is_empty() {
        let what = if linear.steady { "a steady motion" } else { "not an equilibrium" };
        sections.push(format!("This state is {what}:\n{}", listing(drift)));
    }
    if linear.time_varying {
        sections.push("The matrices change with time, so there are no modes.\n".into());
    }
    let lasts = linear.steady && !linear.time_varying;
    let heading =
        if lasts { "Eigenvalues" } else { "Eigenvalues of A at this instant, which say nothing of stability" };
    sections.push(linear.eigenvalues.iter().fold(format!("{heading}\n"), |text, &s| text + "  " + &complex(s) + "\n"));
    for (mode, count) in linear.modes.iter().zip(1..) {
        let (frequency, hertz) = (number(mode.frequency), number(mode.frequency / std::f64::consts::TAU));
        let moving = mode.shape.iter().filter(|(_, amplitude)| **amplitude != [0.0; 2]);
        let shape: String = moving.map(|(name, &amplitude)| format!("  {name}: {}\n", complex(amplitude))).collect();
        let damping = number(mode.damping_ratio);
        sections.push(format!("Mode {count}: {frequency} rad/s ({hertz} Hz), damping ratio {damping}\n{shape}"));
    }
    sections.join("\n")
}

/// The operating point, the linear equations, the matrices and the natural frequencies.
pub fn linear_formulas_document(linear: &LinearFormulas, format: Format) -> String {
    let (graph, mut document) = (linear.model.graph(), Typesetter::new(&linear.model, format));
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
    linear.equations.iter().for_each(|&(left, right)| document.equation(left, right));
    kinked_outputs(&linear.kinked_outputs).inspect(|line| document.prose(line));

    document.heading("State space");
    document.prose(&format!("The states, in order, are {}.", linear.states.join(", ")));
    for (name, matrix) in [("A", &linear.a), ("B", &linear.b), ("C", &linear.c), ("D", &linear.d)] {
        if matrix.first().is_some_and(|row| !row.is_empty()) {
            document.matrix(name, matrix);
        }
    }
    if !linear.squared_frequencies.is_empty() {
        document.heading("Natural frequencies");
        if !linear.steady_if_zero.is_empty() {
            document.prose("The state is an equilibrium at the model's values, and at any others for which");
            linear.steady_if_zero.iter().for_each(|&drift| document.equation(drift, Expr::ZERO));
            document.prose("and there");
        }
    }
    for (&square, count) in linear.squared_frequencies.iter().zip(1..) {
        let name = if linear.squared_frequencies.len() == 1 { "omega".into() } else { format!("omega_{count}") };
        document.define_square(&name, square);
    }
    document.to_string()
}

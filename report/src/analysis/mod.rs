//! The results of the analyses, for people to read.

mod check;
mod linear;
mod table;

use qddot_analysis::{Equilibrium, Evaluation};
use qddot_derive::{Format, Typesetter};

pub use check::check_text;
pub use linear::{linear_formulas_document, linearization_text};
pub use table::number;
use table::{listing, table};

/// The values, and then M beside f.
pub fn evaluation_text(evaluation: &Evaluation) -> String {
    let rows = evaluation.mass_matrix.iter().zip(&evaluation.forcing);
    let rows: Vec<_> = rows.map(|(row, &forcing)| [&row[..], &[forcing]].concat()).collect();
    let columns: Vec<_> = evaluation.coordinates.iter().cloned().chain(["forcing".into()]).collect();
    let values = listing(evaluation.values.iter().map(|(name, &value)| (name.clone(), value)).collect());
    format!("{values}\nmass matrix and forcing\n{}", table(&evaluation.coordinates, &columns, &rows))
}

/// The conditions for rest, and their solution in formulas and in numbers.
pub fn equilibrium_document(rest: &Equilibrium, format: Format) -> String {
    let model = &rest.formulas.model;
    let mut document = Typesetter::new(model, format);
    if !rest.conditions.is_empty() {
        document.heading("Conditions");
        document.prose("At rest the forces do no virtual work, so on each coordinate they balance.");
        rest.conditions.iter().for_each(|&(left, right)| document.equation(left, right));
    }
    if !rest.formulas.exprs.is_empty() {
        document.heading("In closed form");
    }
    for (name, &value) in &rest.formulas.exprs {
        document.equation(model.graph().symbol(rest.symbols[name]), value);
    }
    document.heading("In numbers");
    rest.values.iter().for_each(|(name, &value)| document.value(rest.symbols[name], value));
    if let Some(time) = rest.only_at_time {
        document.prose("The forces change with time, and balance only at this instant:");
        document.value(model.time, time);
    }
    document.to_string()
}

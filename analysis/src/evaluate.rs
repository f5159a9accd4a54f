//! Every number at one state.

use indexmap::IndexMap;
use qddot_algebra::Values;
use qddot_model::{Diagnostic, Equations, ForwardDynamics};
use serde::Serialize;

use crate::names::{named_values, names};

/// What a model does at one state.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// Their names, in order.
    pub coordinates: Vec<String>,
    /// Each coordinate, rate and acceleration; each speed, first-order state and its rate; each input, multiplier and
    /// output; and `kinetic` and `potential`.
    pub values: IndexMap<String, f64>,
    /// M, as rows.
    pub mass_matrix: Vec<Vec<f64>>,
    /// f in M q'' = f + Kᵀλ.
    pub forcing: Vec<f64>,
}

/// Evaluates `model` at `state`, which gives the parameters, time, coordinates, rates, first-order states and inputs.
///
/// The error names the cause if the state breaks a constraint, or the model is singular or undefined there.
///
/// ```
/// let text = r#"
///     coordinates = { x = 0.5 }
///     energy = { kinetic = "x'^2", potential = "4*x^2" }
/// "#;
/// let model = qddot_model::Model::parse("spring.toml", text, &[])?.equations();
/// let at_start = qddot_analysis::evaluate(&model, &model.initial_values()?)?;
/// assert!((at_start.values["x''"] + 2.0).abs() < 1e-12);
/// # Ok::<(), qddot_model::Diagnostic>(())
/// ```
pub fn evaluate(model: &Equations, state: &Values) -> Result<Evaluation, Diagnostic> {
    let dynamics = ForwardDynamics::new(model);
    let state = dynamics.evaluate(state)?;
    let symbols = [
        model.positions(),
        model.rates(),
        model.accelerations(),
        model.speeds.iter().map(|speed| speed.symbol).collect(),
        model.speeds.iter().map(|speed| speed.derivative).collect(),
        model.states.iter().flat_map(|state| [state.symbol, state.rate]).collect(),
        model.inputs.iter().map(|input| input.symbol).filter(|&input| state[input].is_finite()).collect(),
        model.multipliers(),
        model.outputs.iter().map(|output| output.symbol).collect(),
    ];
    let mut values = named_values(model, &symbols.concat(), &state);
    let energies = model.evaluate(&[model.kinetic, model.potential], &state)?;
    values.extend([("kinetic".into(), energies[0] + 0.0), ("potential".into(), energies[1] + 0.0)]);
    let mass = model.evaluate(&dynamics.terms.mass_matrix.concat(), &state)?;
    Ok(Evaluation {
        coordinates: names(model, model.positions()),
        mass_matrix: mass.chunks(model.coordinates.len()).map(<[f64]>::to_vec).collect(),
        forcing: model.evaluate(&dynamics.terms.forcing, &state)?,
        values,
    })
}

//! Every number at one state, straight from Euler–Lagrange and a pivoted solve. It shares no step with generated code.

use qddot_algebra::Values;
use qddot_model::{Equations, ForwardDynamics, StateError};

/// What a model does at one state.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// The state, and with it each acceleration, multiplier and output, and the rate of each speed and first-order state.
    pub values: Values,
    /// T.
    pub kinetic: f64,
    /// V.
    pub potential: f64,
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
/// assert!((at_start.values[model.coordinates[0].acceleration] + 2.0).abs() < 1e-12);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn evaluate(model: &Equations, state: &Values) -> Result<Evaluation, StateError> {
    let dynamics = ForwardDynamics::new(model);
    let (values, terms) = (dynamics.evaluate(state)?, &dynamics.terms);
    let energies = model.evaluate(&[model.kinetic, model.potential], state)?;
    let mass = model.evaluate(&terms.mass_matrix.concat(), state)?;
    Ok(Evaluation {
        values,
        kinetic: energies[0],
        potential: energies[1],
        mass_matrix: mass.chunks(model.coordinates.len()).map(<[f64]>::to_vec).collect(),
        forcing: model.evaluate(&terms.forcing, state)?,
    })
}

//! Every number at one state, straight from Euler–Lagrange and a pivoted solve. It shares no step with generated code.

use nalgebra::DMatrix;
use qddot_algebra::{Expr, Symbol, Values};
use qddot_model::{Equations, StateError, Terms};

use crate::regular::Factored;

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
    model.check_state(state)?;
    let terms = model.terms();
    let energies = model.evaluate(&[model.kinetic, model.potential], state)?;
    let (mut values, _) = accelerate(model, &terms, state)?;

    let speeds: Vec<_> = model.speeds.iter().map(|speed| speed.definition).collect();
    let speed_rates = model.speeds.iter().map(|speed| speed.derivative).zip(model.space.time_derivatives(&speeds));
    let (symbols, exprs): (Vec<Symbol>, Vec<Expr>) =
        (model.speeds.iter().map(|speed| (speed.symbol, speed.definition)))
            .chain(speed_rates)
            .chain(model.states.iter().map(|state| (state.rate, state.derivative)))
            .unzip();
    values.assign(&symbols, &model.evaluate(&exprs, &values)?);
    for output in &model.outputs {
        let in_output =
            |error| StateError::new(format!("{error}, in the output `{}`", model.graph().name(output.symbol)));
        values[output.symbol] = model.evaluate(&[output.value], &values).map_err(in_output)?[0];
    }
    let mass = model.evaluate(&terms.mass_matrix.concat(), state)?;
    Ok(Evaluation {
        values,
        kinetic: energies[0],
        potential: energies[1],
        mass_matrix: mass.chunks(model.coordinates.len()).map(<[f64]>::to_vec).collect(),
        forcing: model.evaluate(&terms.forcing, state)?,
    })
}

/// `state` with the accelerations and multipliers added, and the factors that gave them.
pub(crate) fn accelerate(model: &Equations, terms: &Terms, state: &Values) -> Result<(Values, Factored), StateError> {
    let conditions = model.conditions();
    let targets = conditions.iter().map(|condition| model.graph().neg(condition.target));
    let right = model.evaluate(&terms.forcing.iter().copied().chain(targets).collect::<Vec<_>>(), state)?;
    let system = Factored::new(model, &terms.mass_matrix, &conditions, state)?;
    let solved = system.solve(DMatrix::from_column_slice(right.len(), 1, &right))?;

    let mut values = state.clone();
    model.multipliers().into_iter().for_each(|multiplier| values[multiplier] = 0.0);
    let unknowns: Vec<_> = model.accelerations().into_iter().chain(conditions.iter().map(|c| c.multiplier)).collect();
    values.assign(&unknowns, solved.as_slice());
    Ok((values, system))
}

//! Small motions about a state: x' = A x + B u and y = C x + D u, in the deviations of independent states.
//!
//! The equations are differentiated with their multipliers in them, so a constraint's force lends its stiffness.

mod formulas;
mod modes;
mod motion;
mod plan;
mod point;
mod states;

use qddot_algebra::{Symbol, Values};
use qddot_model::{Diagnostic, Equations};

pub use formulas::{LinearFormulas, linearize_in_formulas};
pub use modes::Mode;
use motion::Motion;
use plan::{Plan, Tangent};
pub use point::OperatingPoint;

/// A linear model. Each matrix is a list of rows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Linear {
    /// x.
    pub states: Vec<Symbol>,
    /// A.
    pub a: Vec<Vec<f64>>,
    /// B, with a column for each of the model's inputs.
    pub b: Vec<Vec<f64>>,
    /// C, with a row for each of the model's outputs. That of an output with a kink at the state is NaN, here and in D.
    pub c: Vec<Vec<f64>>,
    /// D.
    pub d: Vec<Vec<f64>>,
    /// x' at the state itself; zero at an equilibrium.
    pub residual: Vec<f64>,
    /// A's eigenvalues as real and imaginary parts, in ascending order.
    pub eigenvalues: Vec<[f64; 2]>,
    /// The slowest oscillations, at most twenty. There are none unless the state is `steady` and A is constant.
    pub modes: Vec<Mode>,
    /// Whether the state is an equilibrium, or one in which only coordinates change, as in a steady rotation.
    pub steady: bool,
    /// Whether A or B changes with time, or along the steady motion.
    pub time_varying: bool,
    /// Whether each entry of `residual` is more than rounding.
    pub drifts: Vec<bool>,
}

/// Linearizes `model` about `state`, with the inputs held.
///
/// `states` names coordinates, rates, speeds or first-order states; if it is empty, independent ones are chosen.
/// It may name fewer than the model has, if the rest do not feed back into them.
pub fn linearize(model: &Equations, state: &Values, states: &[Symbol]) -> Result<Linear, Diagnostic> {
    let (plan, tangent, motion) = examine(model, state, states)?;
    let (kept, chosen) = (motion.drifts.len(), plan.choice.states.len());
    let block = |rows: std::ops::Range<usize>, left, width| -> Vec<Vec<f64>> {
        rows.map(|i| (left..left + width).map(|j| tangent.matrix[(i, j)]).collect()).collect()
    };
    let a = tangent.matrix.view((0, 0), (kept, kept)).into_owned();
    let eigenvalues = modes::eigenvalues(&a)?;
    let oscillating = if motion.is_steady && !motion.is_time_varying { &eigenvalues[..] } else { &[] };
    Ok(Linear {
        modes: modes::modes(
            &a,
            oscillating,
            &tangent.follow.view((0, 0), (model.coordinates.len(), kept)).into_owned(),
        ),
        states: plan.choice.states[..kept].to_vec(),
        a: block(0..kept, 0, kept),
        b: block(0..kept, chosen, model.inputs.len()),
        c: block(chosen..plan.targets.len(), 0, kept),
        d: block(chosen..plan.targets.len(), chosen, model.inputs.len()),
        residual: tangent.residual[..kept].to_vec(),
        steady: motion.is_steady,
        time_varying: motion.is_time_varying,
        drifts: motion.drifts,
        eigenvalues,
    })
}

/// What numbers and formulas both start from.
fn examine<'m>(
    model: &'m Equations,
    state: &Values,
    states: &[Symbol],
) -> Result<(Plan<'m>, Tangent, Motion), Diagnostic> {
    let (plan, tangent) = Plan::new(model, state, states)?;
    let kept = if states.is_empty() { plan.choice.states.len() } else { states.len() };
    plan.choice.refuse_feedback(model, &tangent.matrix, kept)?;
    let motion = Motion::new(&plan, &tangent, kept);
    Ok((plan, tangent, motion))
}

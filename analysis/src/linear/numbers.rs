//! The linearization in numbers.

use qddot_algebra::Values;
use qddot_model::{Diagnostic, Equations};
use serde::Serialize;

use super::modes::{Mode, eigenvalues, modes};
use super::motion::LinearMotion;
use super::plan::{LinearizeOptions, Plan};
use crate::names::names;

/// A linear model. Each matrix is a list of rows.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Linearization {
    /// x.
    pub states: Vec<String>,
    /// u.
    pub inputs: Vec<String>,
    /// y.
    pub outputs: Vec<String>,
    /// ∂x'/∂x.
    #[serde(rename = "A")]
    pub a: Vec<Vec<f64>>,
    /// ∂x'/∂u.
    #[serde(rename = "B")]
    pub b: Vec<Vec<f64>>,
    /// ∂y/∂x.
    #[serde(rename = "C")]
    pub c: Vec<Vec<f64>>,
    /// ∂y/∂u.
    #[serde(rename = "D")]
    pub d: Vec<Vec<f64>>,
    /// A's eigenvalues as real and imaginary parts, in ascending order.
    pub eigenvalues: Vec<[f64; 2]>,
    /// x' at the state itself; zero at an equilibrium.
    pub residual: Vec<f64>,
    /// Whether each entry of `residual` is more than rounding.
    #[serde(skip)]
    pub drifts: Vec<bool>,
    /// Whether the state is an equilibrium, or one in which only coordinates change, as in a steady rotation.
    pub steady: bool,
    /// Whether A or B changes with time, or along the steady motion.
    pub time_varying: bool,
    /// The slowest oscillations, at most twenty. There are none unless the state is `steady` and A is constant.
    pub modes: Vec<Mode>,
    /// The outputs that have no slope at the state. Their rows of C and D are NaN.
    #[serde(skip)]
    pub kinked_outputs: Vec<String>,
}

/// Linearizes `model` about `state`, with the inputs held.
pub fn linearize(model: &Equations, state: &Values, options: &LinearizeOptions) -> Result<Linearization, Diagnostic> {
    let (plan, tangent) = Plan::new(model, state, options)?;
    let (kept, chosen, motion) = (plan.kept, plan.choice.states.len(), LinearMotion::new(&plan, &tangent));
    let block = |rows: std::ops::Range<usize>, left, width| -> Vec<Vec<f64>> {
        rows.map(|i| (left..left + width).map(|j| tangent.matrix[(i, j)]).collect()).collect()
    };
    let a = tangent.matrix.view((0, 0), (kept, kept)).into_owned();
    let eigenvalues = eigenvalues(&a)?;
    let oscillating = if motion.is_steady && !motion.is_time_varying { &eigenvalues[..] } else { &[] };
    let coordinates = tangent.follow.view((0, 0), (model.coordinates.len(), kept)).into_owned();
    Ok(Linearization {
        states: names(model, plan.choice.states[..kept].to_vec()),
        inputs: names(model, model.inputs.iter().map(|input| input.symbol)),
        outputs: names(model, model.outputs.iter().map(|output| output.symbol)),
        a: block(0..kept, 0, kept),
        b: block(0..kept, chosen, model.inputs.len()),
        c: block(chosen..plan.targets.len(), 0, kept),
        d: block(chosen..plan.targets.len(), chosen, model.inputs.len()),
        residual: tangent.residual[..kept].to_vec(),
        drifts: motion.drifts,
        steady: motion.is_steady,
        time_varying: motion.is_time_varying,
        modes: modes(&a, oscillating, &coordinates, &names(model, model.positions())),
        kinked_outputs: names(model, tangent.kinked_outputs),
        eigenvalues,
    })
}

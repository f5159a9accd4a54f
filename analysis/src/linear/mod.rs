//! Small motions about a state: x' = A x + B u and y = C x + D u, in the deviations of independent states.
//!
//! The equations are differentiated with their multipliers in them, so a constraint's force lends its stiffness.

mod formulas;
mod modes;
mod states;

use nalgebra::DMatrix;
use qddot_algebra::{BinaryFunction, Expr, Function, Node, Symbol, Tape, Values};
use qddot_model::{Equations, StateError};

pub use formulas::{LinearFormulas, linearize_in_formulas};
pub use modes::Mode;
use states::Choice;

use crate::evaluate::accelerate;
use crate::slopes::Slopes;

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
    /// C, with a row for each of the model's outputs.
    pub c: Vec<Vec<f64>>,
    /// D.
    pub d: Vec<Vec<f64>>,
    /// x' at the state itself; zero at an equilibrium.
    pub residual: Vec<f64>,
    /// A's eigenvalues as real and imaginary parts, in ascending order.
    pub eigenvalues: Vec<[f64; 2]>,
    /// The slowest oscillations, at most twenty.
    pub modes: Vec<Mode>,
}

/// Why a model has no linearization in the states asked for.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LinearizeError {
    /// The state is illegal or singular, or the equations have no derivative there.
    #[error(transparent)]
    State(#[from] StateError),
    /// The states that were named do not form a system of their own.
    #[error("{0}")]
    Choice(String),
    /// Formulas were asked of a model with more coordinates than this.
    #[error("formulas are limited to {0} coordinates")]
    TooLarge(usize),
}

/// The expressions that a linearization differentiates.
struct Plan {
    choice: Choice,
    /// q, q' and the first-order states, and then the inputs.
    variables: Vec<Symbol>,
    inputs: usize,
    /// q'' and λ.
    unknowns: Vec<Symbol>,
    /// What vanishes along a motion and so determines the unknowns.
    dynamics: Vec<Expr>,
    /// The derivative of each chosen state, and then each output.
    targets: Vec<Expr>,
}

impl Plan {
    fn new(model: &Equations, state: &Values, named: &[Symbol]) -> Result<Self, LinearizeError> {
        let (graph, conditions, choice) = (model.graph(), model.conditions(), Choice::new(model, state, named)?);
        let accelerations: Vec<_> = model.accelerations().into_iter().map(|symbol| graph.symbol(symbol)).collect();
        let balances = model
            .euler_lagrange()
            .residuals
            .into_iter()
            .zip(model.reactions())
            .map(|(left, right)| graph.sub(left, right));
        let dynamics =
            balances.chain(conditions.iter().map(|c| graph.sub(c.target, graph.dot(&c.row, &accelerations)))).collect();
        let mut targets = model.space.time_derivatives(&choice.definitions);
        targets.extend(model.outputs.iter().map(|output| output.value));
        let unused: Vec<_> =
            model.constraints.iter().filter(|c| c.redundant).map(|c| (c.multiplier, Expr::ZERO)).collect();
        let others = model.states.iter().map(|state| state.symbol).chain(model.inputs.iter().map(|input| input.symbol));
        Ok(Self {
            variables: model.positions().into_iter().chain(model.rates()).chain(others).collect(),
            inputs: model.inputs.len(),
            unknowns: model.accelerations().into_iter().chain(conditions.iter().map(|c| c.multiplier)).collect(),
            targets: graph.substitute(&targets, &unused),
            choice,
            dynamics,
        })
    }

    fn refuse_kinks(&self, model: &Equations, values: &Values) -> Result<(), StateError> {
        let Some(derived) = self.kink_in(model, &[&self.dynamics[..], &self.targets].concat(), values) else {
            return Ok(());
        };
        // Differentiating has turned an energy's `abs` or `max` into a `sign` that the user never wrote.
        let sides = model.constraints.iter().flat_map(|constraint| [constraint.left, constraint.right]);
        let written: Vec<_> = sides.chain([model.lagrangian, model.dissipation]).collect();
        let name = self.kink_in(model, &written, values).unwrap_or(derived);
        Err(StateError::new(format!(
            "`{name}` has a kink at this state, and qddot does not differentiate across one; \
            move the state off it, or smooth it, as `tanh` does `sign`"
        )))
    }

    fn kink_in(&self, model: &Equations, exprs: &[Expr], values: &Values) -> Option<&'static str> {
        let tape = Tape::new(model.graph(), exprs);
        let trace = tape.trace_values(values);
        let varies = tape.trace(|_, node| match node {
            Node::Symbol(symbol) => self.variables.contains(&symbol) || self.unknowns.contains(&symbol),
            _ => node.operands().any(|&&varies| varies),
        });
        // A sum that cancels, or the sine of π, is zero in all but its rounding.
        let is_zero = |place: usize| {
            trace[place].abs()
                <= 1e-14 * tape.steps()[place].operands().map(|&i| trace[i].abs()).fold(0.0, f64::max).min(1e3)
        };
        tape.steps().iter().zip(varies).find_map(|(step, varies)| match *step {
            Node::Call(function @ (Function::Abs | Function::Sign), a) if varies && is_zero(a) => Some(function.name()),
            Node::Call2(function, a, b) if varies && function != BinaryFunction::Atan2 && trace[a] == trace[b] => {
                Some(function.name())
            }
            _ => None,
        })
    }
}

/// Linearizes `model` about `state`, with the inputs held.
///
/// `states` names coordinates, rates, speeds or first-order states; if it is empty, independent ones are chosen.
/// It may name fewer than the model has, if the rest do not feed back into them.
pub fn linearize(model: &Equations, state: &Values, states: &[Symbol]) -> Result<Linear, LinearizeError> {
    model.check_state(state)?;
    let (values, system) = accelerate(model, &model.terms(), state)?;
    let plan = Plan::new(model, &values, states)?;
    plan.refuse_kinks(model, &values)?;
    let jacobian = |exprs: &[Expr], by: &[Symbol]| Slopes::new(model, exprs).jacobian(by, &values);

    // How every variable follows from the chosen states and the inputs.
    let (size, chosen, inputs) = (plan.variables.len(), plan.choice.states.len(), plan.inputs);
    let mut fixing = jacobian(&plan.choice.fixing(model), &plan.variables)?;
    let mut given = DMatrix::identity(size, size).columns(size - chosen - inputs, chosen + inputs).into_owned();
    for (mut row, mut given) in fixing.row_iter_mut().zip(given.row_iter_mut()) {
        let scale = row.amax().log2().round().exp2();
        row /= scale;
        given /= scale;
    }
    let follow = fixing
        .lu()
        .solve(&given)
        .ok_or_else(|| StateError::new("the chosen states do not determine the others here"))?;

    let response = system.solve(-product(&jacobian(&plan.dynamics, &plan.variables)?, &follow))?;
    let mut stacked = follow.clone().resize_vertically(size + response.nrows(), 0.0);
    stacked.rows_mut(size, response.nrows()).copy_from(&response);
    let everything = [&plan.variables[..], &plan.unknowns].concat();
    let name_the_output = |error: StateError| {
        let mut outputs = model.outputs.iter().zip(&plan.targets[chosen..]);
        let Some((output, error)) =
            outputs.find_map(|(output, &value)| Some((output, jacobian(&[value], &everything).err()?)))
        else {
            return error;
        };
        let name = model.graph().name(output.symbol);
        StateError::new(format!("the output `{name}` has no slope here, so remove it or move the state: {error}"))
    };
    let whole = product(&jacobian(&plan.targets, &everything).map_err(name_the_output)?, &stacked);

    let kept = if states.is_empty() { chosen } else { states.len() };
    plan.choice.refuse_feedback(model, &whole, kept)?;
    let block = |top, height, left, width| -> Vec<Vec<f64>> {
        (top..top + height).map(|i| (left..left + width).map(|j| whole[(i, j)] + 0.0).collect()).collect()
    };
    let a = whole.view((0, 0), (kept, kept)).into_owned();
    let eigenvalues = modes::eigenvalues(&a)?;
    Ok(Linear {
        modes: modes::modes(&a, &eigenvalues, &follow.view((0, 0), (model.coordinates.len(), kept)).into_owned()),
        states: plan.choice.states[..kept].to_vec(),
        a: block(0, kept, 0, kept),
        b: block(0, kept, chosen, inputs),
        c: block(chosen, model.outputs.len(), 0, kept),
        d: block(chosen, model.outputs.len(), chosen, inputs),
        residual: model.evaluate(&plan.targets[..kept], &values)?.iter().map(|value| value + 0.0).collect(),
        eigenvalues,
    })
}

/// a b, with 0 where the terms of an entry cancel to rounding error.
fn product(a: &DMatrix<f64>, b: &DMatrix<f64>) -> DMatrix<f64> {
    (a * b).zip_map(&(a.abs() * b.abs()), |entry, size| if entry.abs() < 1e-14 * size { 0.0 } else { entry })
}

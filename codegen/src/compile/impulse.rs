//! How the velocities jump under an impulse, while the constraints and drives go on holding: M Δv = impulse + KᵀΛ.

use qddot_algebra::{Expr, OrthonormalBasis, Pivot, Symbol};
use qddot_model::{AccelerationConstraint, Constraint, Reduced};

use super::definition::Context;

/// A row within this angle of those before it depends on them.
const DEPENDENT: f64 = 1e-7;

pub(super) struct Impulses<'a> {
    context: Context<'a>,
    mass: Vec<Vec<Expr>>,
    /// Independent rows, each with the jump that it asks of its velocity.
    pub held: Vec<AccelerationConstraint>,
    /// The parameters that are given at run time.
    free: &'a [Symbol],
}

pub(super) struct Response {
    /// Δv.
    pub change: Vec<Expr>,
    /// Λ, for each row that is held.
    pub reactions: Vec<Expr>,
    pub pivots: Vec<Pivot>,
}

impl<'a> Impulses<'a> {
    pub fn new(context: Context<'a>, free: &'a [Symbol]) -> Self {
        let keeping = |condition| AccelerationConstraint { target: Expr::ZERO, ..condition };
        let held = context.model.velocity_constraints().into_iter().map(keeping).collect();
        Self { context, mass: context.dynamics.mass_matrix(), held, free }
    }

    /// The same where the `released` constraints take no impulse, and `strikes` are brought to rest.
    pub fn striking(&self, strikes: &[Constraint], released: &[usize]) -> Self {
        let (model, graph) = (self.context.model, self.context.graph());
        let condition = |constraint: &Constraint, target| AccelerationConstraint {
            multiplier: constraint.multiplier,
            row: self.row(constraint.on_rates),
            target,
        };
        // A constraint that was redundant may be needed once others let go.
        let kept = model.constraints.iter().enumerate().filter(|(i, c)| !released.contains(i) && !model.is_norm(c));
        let mut held: Vec<_> = kept.map(|(_, constraint)| condition(constraint, Expr::ZERO)).collect();
        held.extend_from_slice(&self.held[self.held.len() - model.drives.len()..]);
        held.extend(strikes.iter().map(|strike| condition(strike, graph.expr(-strike.on_rates))));
        if let Some(sample) = model.manifold().sample_states(1, 0).pop() {
            let mut basis = OrthonormalBasis::default();
            held.retain(|c| graph.evaluate(&c.row, &sample).map_or(true, |row| basis.add(row, 0.0, DEPENDENT)));
        }
        Self { held, mass: self.mass.clone(), ..*self }
    }

    /// The coefficients of the velocities in `velocity`.
    pub fn row(&self, velocity: Expr) -> Vec<Expr> {
        let velocities = self.context.model.velocities();
        velocities.written_in(&velocities.jacobian(&[velocity])[0])
    }

    pub fn response(&self, impulse: Vec<Expr>) -> Response {
        let (context, model, count) = (self.context, self.context.model, impulse.len());
        let names = [model.velocities().labels(), context.names(self.held.iter().map(|row| row.multiplier))].concat();
        let reduced = Reduced {
            mass: self.mass.clone(),
            forcing: impulse,
            conditions: self.held.clone(),
            vacant: vec![Expr::ZERO; self.held.len()],
            names,
            is_definite: false,
            free: self.free,
        };
        let (mut change, mut pivots) = reduced.solve(model);
        if model.constraints.iter().any(|constraint| constraint.redundant) {
            // These test that what is left out still follows from the rest.
            pivots.extend_from_slice(&context.formulation.solution.pivots);
        }
        let reactions = change.split_off(count).into_iter().map(|opposite| context.graph().expr(-opposite)).collect();
        Response { change, reactions, pivots }
    }

    /// The velocity along `row` that a unit impulse along it gives, which is zero if the constraints allow none.
    pub fn mobility(&self, row: &[Expr], response: &Response, name: &str) -> Pivot {
        let (graph, diagonal) = (self.context.graph(), (0..row.len()).map(|i| self.mass[i][i]).collect::<Vec<_>>());
        Pivot::new(
            graph.dot(row, &response.change),
            graph.expr(graph.dot(row, row) / self.context.size(&diagonal)),
            name,
        )
    }

    /// The state after the velocities jump by `change`.
    pub fn state_after(&self, change: &[Expr]) -> Vec<Expr> {
        let (model, graph, mut state) = (self.context.model, self.context.graph(), self.context.state());
        let changes = match model.speeds.is_empty() || !model.joints.is_empty() {
            true => change.to_vec(),
            false => model.speeds.iter().map(|speed| graph.dot(&self.row(speed.definition), change)).collect(),
        };
        let velocities = state[model.coordinates.len()..].iter_mut();
        velocities.zip(changes).for_each(|(entry, change)| *entry = graph.expr(*entry + change));
        state
    }
}

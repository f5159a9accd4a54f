//! Jacobi's integral and the momenta of cyclic coordinates.

use qddot_algebra::{Expr, Function, Node, Symbol, Tape};
use qddot_model::{AccelerationConstraint, ForwardDynamics};

use super::Legal;

/// A quantity that is constant along every motion.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Conserved {
    /// The cyclic coordinate whose momentum ∂L/∂q' this is; `None` for Jacobi's integral Σ q' ∂L/∂q' − L.
    pub coordinate: Option<Symbol>,
    /// The quantity.
    pub value: Expr,
}

pub(super) fn find(legal: &Legal) -> Vec<Conserved> {
    let (model, graph) = (legal.model, legal.model.graph());
    let (equations, constraints) = (model.euler_lagrange(), model.acceleration_constraints());
    let rates: Vec<_> = model.rates().into_iter().map(|rate| graph.symbol(rate)).collect();
    let forces: Vec<_> =
        model.coordinates.iter().zip(&equations.damping).map(|(q, &damping)| graph.sub(q.force, damping)).collect();

    // The integral changes at the rate −∂L/∂t + q'·(Q − ∂D/∂q') + Σ λ K q'.
    let power = graph.sub(graph.dot(&rates, &forces), legal.explicit_rates(&[model.lagrangian])[0]);
    let slips =
        legal.vanish(&constraints.iter().map(|constraint| graph.dot(&constraint.row, &rates)).collect::<Vec<_>>());
    let idle = constraints.iter().zip(slips).all(|(constraint, still)| still || is_never_loaded(legal, constraint));
    // A `sign` jumps with no derivative to show it.
    let jumps: Vec<_> = Tape::new(graph, &[model.lagrangian])
        .exprs()
        .iter()
        .copied()
        .filter(|&expr| matches!(graph.node(expr), Node::Call(Function::Sign, _)))
        .collect();
    let own = [model.positions(), model.rates()].concat();
    let is_switched =
        graph.symbols_in(&jumps).iter().any(|&symbol| !graph.info(symbol).constant && !own.contains(&symbol));
    let jacobi = (idle && !is_switched && legal.vanish(&[power])[0]).then(|| Conserved {
        coordinate: None,
        value: graph.sub(graph.dot(&rates, &equations.momenta), model.lagrangian),
    });

    let columns = constraints.iter().map(|constraint| &constraint.row);
    let pushes: Vec<_> =
        [&equations.gradient, &forces].into_iter().chain(columns).map(|push| legal.vanish(push)).collect();
    let cyclic = (0..rates.len()).filter(|&i| pushes.iter().all(|push| push[i]) && equations.momenta[i] != Expr::ZERO);
    let momenta =
        cyclic.map(|i| Conserved { coordinate: Some(model.coordinates[i].symbol), value: equations.momenta[i] });
    jacobi.into_iter().chain(momenta).collect()
}

/// Whether the reaction is zero at every state, to rounding beside the other forces.
fn is_never_loaded(legal: &Legal, constraint: &AccelerationConstraint) -> bool {
    let (model, dynamics) = (legal.model, ForwardDynamics::new(legal.model));
    let largest =
        |exprs: &[Expr], state| Some(model.evaluate(exprs, state).ok()?.iter().fold(0.0, |most, x| x.abs().max(most)));
    let unloaded = |state| {
        let multiplier = dynamics.solve(state).ok()?.0[constraint.multiplier];
        Some(multiplier.abs() * largest(&constraint.row, state)? <= 1e-12 * largest(&dynamics.terms.forcing, state)?)
    };
    !legal.states.is_empty() && legal.states.iter().all(|state| unloaded(state) == Some(true))
}

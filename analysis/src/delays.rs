//! When to look again at something that may change with time.

use qddot_algebra::{Expr, Values};
use qddot_model::Equations;

/// Delays after `state` at which `exprs` would show a change with time, if they have one.
pub fn delays(model: &Equations, exprs: &[Expr], state: &Values) -> Vec<f64> {
    const OF_EVERY_SCALE: [f64; 5] = [0.731, 0.0137, 11.3, 1.9e-4, 617.0];
    let graph = model.graph();
    let timed = model.inputs.iter().filter(|input| graph.mentions(input.law, &[model.time]));
    let exprs = graph.substitute(exprs, &timed.map(|input| (input.symbol, input.law)).collect::<Vec<_>>());
    // A `sign` has no derivative to show it, and fixed delays would miss a brief pulse.
    let sides = graph.beside_switches(&exprs, &[model.time], state);
    let rates = graph.without_hidden_zeros(&graph.derivatives(&exprs, model.time));
    if sides.is_empty() && rates.iter().all(|&rate| rate == Expr::ZERO) {
        return Vec::new();
    }
    OF_EVERY_SCALE.into_iter().chain(sides.iter().map(|side| side[model.time] - state[model.time])).collect()
}

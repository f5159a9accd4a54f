//! Whether true equations, with the model's constraints, determine every acceleration.

use qddot_algebra::{Expr, Symbol};

use super::oracle::Oracle;
use super::point::Point;
use crate::Basis;

/// The accelerations that `residuals` leave open. If `rounded`, they hold only to the precision of `f64`.
pub(crate) fn undetermined(oracle: &Oracle, residuals: &[Expr], rounded: bool) -> Vec<Symbol> {
    let (model, graph) = (oracle.model, oracle.graph());
    let accelerations = model.accelerations();
    // Multipliers come first, so that they are eliminated before any acceleration is settled.
    let unknowns = [model.multipliers(), accelerations.clone()].concat();
    let equations: Vec<_> = residuals.iter().filter(|&&residual| graph.mentions(residual, &unknowns)).collect();
    let equations = equations.into_iter().chain(&oracle.equations[accelerations.len()..]);
    let mut rows: Vec<_> = equations.map(|&equation| graph.gradient(equation, &unknowns)).collect();
    let points = oracle.points(Basis::Motion, &rows.concat());
    let is_defined = |point: &&Point| rows.iter().flatten().all(|&entry| point.value(entry).is_finite());
    let Some(point) = points.iter().rev().find(is_defined) else { return accelerations };
    let is_nonzero = |entry| match rounded {
        _ if entry == Expr::ZERO => false,
        true => point.estimate(entry).is_clearly_nonzero(),
        false => point.vanishes(entry) == Some(false),
    };
    let pivots = graph.row_reduce(&mut rows, unknowns.len(), is_nonzero);
    let is_settled =
        |row: usize| rows[row].iter().zip(&pivots).all(|(&entry, pivot)| pivot.is_some() || !is_nonzero(entry));
    let open = unknowns
        .iter()
        .zip(&pivots)
        .filter(|(unknown, pivot)| accelerations.contains(unknown) && !pivot.is_some_and(is_settled));
    open.map(|(&unknown, _)| unknown).collect()
}

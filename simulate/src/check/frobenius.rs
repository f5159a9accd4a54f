//! Frobenius's criterion: the forms ω = K dq + a dt are integrable if each dω vanishes on their common kernel.

use qddot_algebra::{Expr, Symbol};

use super::Legal;
use crate::eliminate::reduce;

/// A term of dω that does not vanish: `term` d`first` ∧ d`second`, once the dependent differentials are eliminated.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Obstruction {
    /// The place among the constraints of the one whose form is ω.
    pub constraint: usize,
    /// An independent coordinate.
    pub first: Symbol,
    /// Another, or time.
    pub second: Symbol,
    /// The coefficient.
    pub term: Expr,
}

pub(super) fn obstruction(legal: &Legal) -> Option<Obstruction> {
    let (model, graph) = (legal.model, legal.model.graph());
    // The form of a constraint on positions is exact. One of those stands in for a constraint on rates that it repeats.
    let mut inexact =
        model.constraints.iter().enumerate().filter(|(_, c)| c.on_positions.is_none() && !c.redundant).peekable();
    inexact.peek()?;
    let at_rest: Vec<_> = model.rates().into_iter().map(|rate| (rate, Expr::ZERO)).collect();
    let form = |constraint: &qddot_derive::Constraint| {
        [&constraint.row[..], &graph.substitute(&[constraint.on_rates], &at_rest)].concat()
    };
    let active = model.constraints.iter().filter(|constraint| !constraint.redundant);
    let variables: Vec<_> = model.positions().into_iter().chain([model.time]).collect();
    let reduced = reduce(graph, active.map(form).collect(), variables.len() - 1, legal.states.first()?);

    let free: Vec<_> = (0..variables.len()).filter(|column| !reduced.pivots.contains(column)).collect();
    let direction = |&along: &usize| -> Vec<Expr> {
        let component = |i| reduced.row_for(i).map_or(graph.integer((i == along).into()), |row| graph.neg(row[along]));
        (0..variables.len()).map(component).collect()
    };
    let kernel: Vec<_> = free.iter().map(direction).collect();
    inexact.find_map(|(index, constraint)| {
        let form = form(constraint);
        let change_along = |direction: &Vec<Expr>| {
            let (by_time, by_position) = direction.split_last().expect("time is a variable");
            let rate = |symbol| {
                variables.iter().zip(by_position).find(|(q, _)| **q == symbol).map_or(Expr::ZERO, |(_, &rate)| rate)
            };
            let parts = graph.total_derivatives(&form, rate).into_iter().zip(legal.explicit_rates(&form));
            parts.map(|(spatial, temporal)| graph.add(spatial, graph.mul(*by_time, temporal))).collect::<Vec<_>>()
        };
        let changes: Vec<_> = kernel.iter().map(change_along).collect();
        let pairs: Vec<_> = (0..free.len()).flat_map(|a| (a + 1..free.len()).map(move |b| (a, b))).collect();
        let curl = |&(a, b): &(usize, usize)| {
            graph.sub(graph.dot(&changes[a], &kernel[b]), graph.dot(&changes[b], &kernel[a]))
        };
        let terms: Vec<_> = pairs.iter().map(curl).collect();
        let found = legal.vanish(&terms).iter().position(|vanishes| !vanishes)?;
        let (first, second) = (variables[free[pairs[found].0]], variables[free[pairs[found].1]]);
        Some(Obstruction { constraint: index, first, second, term: terms[found] })
    })
}

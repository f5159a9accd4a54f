//! Constraints, each brought to the form K q' + a = 0.

use qddot_algebra::Expr;

use super::{Attempt, Dependence, Elaborator};
use crate::{Constraint, Diagnostic, Place};

impl Elaborator<'_> {
    /// K in `expr` = K q' + a. `what` is refused if it does not have that form.
    pub(super) fn coefficients_of_rates(&self, expr: Expr, what: &str, place: &Place) -> Result<Vec<Expr>, Diagnostic> {
        let (graph, rates) = (self.space.graph(), &self.declared.coordinates[1]);
        let row = graph.gradient(expr, rates);
        // It is linear if K and a stay the same when other symbols are put in for the rates.
        let moved: Vec<_> = rates.iter().map(|&rate| (rate, self.space.rate_of(rate))).collect();
        let rest =
            graph.expr(expr - graph.dot(&row, &rates.iter().map(|&rate| graph.symbol(rate)).collect::<Vec<_>>()));
        let parts = [&row[..], &[rest]].concat();
        let changes = graph.substitute(&parts, &moved).into_iter().zip(&parts).map(|(new, &old)| graph.expr(new - old));
        if !graph.all_vanish(&changes.collect::<Vec<_>>()) {
            let error = place.error(format!("{what} is not linear in the rates"));
            return Err(error.help("it must be a sum of rates with coefficients in the coordinates and time"));
        }
        let at_rest: Vec<_> = rates.iter().map(|&rate| (rate, Expr::ZERO)).collect();
        Ok(graph.without_hidden_zeros(&graph.substitute(&row, &at_rest)))
    }

    pub(super) fn constraint(&self, index: usize) -> Attempt<Constraint> {
        let (graph, [positions, rates, _]) = (self.space.graph(), &self.declared.coordinates);
        let (name, left, right) = &self.draft.constraints[index];
        let what = format!("constraint `{}`", name.text);
        let left = self.checked_scalar(left, Dependence::Velocities, &what)?;
        let right = self.checked_scalar(right, Dependence::Velocities, &what)?;
        let difference = graph.expr(left - right);
        let (on_positions, on_rates, row) = if graph.mentions(difference, rates) {
            (None, difference, self.coefficients_of_rates(difference, &what, &name.place)?)
        } else {
            let row = graph.without_hidden_zeros(&graph.gradient(difference, positions));
            (Some(difference), self.space.time_derivative(difference), row)
        };
        if row.iter().all(|&entry| entry == Expr::ZERO) && !graph.all_vanish(&self.untie_except(&[difference], None)?) {
            let error = name.place.error(format!("{what} holds no coordinate or rate, so no motion can satisfy it"));
            return Err(error.help("to tie one parameter to others, give it their formula as its value").into());
        }
        let (multiplier, place) = (self.declared.multipliers[index], name.place.clone());
        Ok(Constraint {
            name: name.text.clone(),
            multiplier,
            left,
            right,
            on_positions,
            on_rates,
            row,
            redundant: false,
            place,
        })
    }
}

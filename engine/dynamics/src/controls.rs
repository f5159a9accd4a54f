//! What a controller needs: inverse dynamics, and C and G in M q'' + C q' + G = Q.

use qddot_algebra::{Expr, Symbol};

use super::Dynamics;
use super::multibody::{Joint, Multibody};

impl<'a> Dynamics<'a> {
    /// The generalized forces that actuators and constraints must supply for the accelerations q''.
    ///
    /// Inputs count as zero unless they prescribe a motion or enter an energy; damping and other loads are overcome.
    pub fn inverse_dynamics(&self) -> Vec<Expr> {
        self.in_known_symbols(
            &self.unactuated(self.confirmed()).inverse_dynamics(&self.exprs(&self.model.accelerations())),
        )
    }

    /// The mechanism, if Newton–Euler on it agrees with the definition, and otherwise the definition.
    pub(super) fn confirmed(&self) -> Multibody<'a> {
        let forces = self.multibody.inverse_dynamics(&self.exprs(&self.model.accelerations()));
        if self.agree(&forces, &self.residuals) { self.multibody.clone() } else { Multibody::of_lagrangian(self.model) }
    }

    /// `multibody` with no input that only applies a force.
    pub(super) fn unactuated(&self, multibody: Multibody<'a>) -> Multibody<'a> {
        let model = self.model;
        let in_energies = self.graph.symbols_in(&[model.lagrangian, model.dissipation]);
        let name = |symbol: Symbol| self.graph.info(symbol).name;
        let prescribing: Vec<_> = in_energies.into_iter().map(name).collect();
        let inputs = model.inputs.iter().map(|input| input.symbol);
        let actuators: Vec<_> = inputs.filter(|&input| !prescribing.contains(&name(input))).collect();
        Multibody { applied: self.with_zeroed(&multibody.applied, &actuators), ..multibody }
    }

    /// G = ∂V/∂q, with each body's mass held fixed.
    pub fn gravity(&self) -> Vec<Expr> {
        let (model, graph, multibody) = (self.model, self.graph, self.confirmed());
        if multibody.links.is_empty() {
            return model.potential_gradient(&model.space);
        }
        let held = |joint: &Joint| Joint { rate: Expr::ZERO, bias: Expr::ZERO, ..joint.clone() };
        let at_rest = Multibody { joints: multibody.joints.iter().map(held).collect(), ..multibody };
        let weights = at_rest.link_forces(&at_rest.motions(&vec![Expr::ZERO; model.coordinates.len()]));
        weights
            .into_iter()
            .zip(graph.gradient(model.extra_potential, &model.positions()))
            .map(|(a, b)| graph.expr(a + b))
            .collect()
    }

    /// C, as rows, from the Christoffel symbols of M: Cᵢⱼ = ½ Σₖ (∂Mᵢⱼ/∂qₖ + ∂Mᵢₖ/∂qⱼ − ∂Mⱼₖ/∂qᵢ) qₖ'.
    pub fn coriolis(&self) -> Vec<Vec<Expr>> {
        let (graph, rates, multibody) = (self.graph, self.model.rates(), self.confirmed());
        let count = rates.len();
        // The symbols are symmetric in j and k, so C is half the derivative of the links' forces of second degree in q'.
        let weightless = Multibody { gravity: [Expr::ZERO; 3], ..multibody };
        let forces = weightless.link_forces(&weightless.motions(&vec![Expr::ZERO; count]));
        let half = graph.fraction(1, 2);
        let mut columns = Vec::new();
        for &rate in &rates {
            let derivatives = graph.total_derivatives(&forces, |symbol| if symbol == rate { half } else { Expr::ZERO });
            let at_rest = graph.without_hidden_zeros(&self.with_zeroed(&derivatives, &rates));
            columns.push(derivatives.into_iter().zip(at_rest).map(|(a, b)| graph.expr(a - b)).collect::<Vec<_>>());
        }
        let (positions, rates) = (self.model.positions(), self.exprs(&rates));
        for (row, column, entry) in weightless.extra_mass.lower() {
            for (k, derivative) in graph
                .gradient(entry, &positions)
                .into_iter()
                .enumerate()
                .filter(|derivative| derivative.1 != Expr::ZERO)
            {
                let share = graph.expr(half * derivative);
                for (i, j) in [(row, column), (column, row)].into_iter().take(if row == column { 1 } else { 2 }) {
                    columns[j][i] = graph.expr(columns[j][i] + share * rates[k]);
                    columns[k][i] = graph.expr(columns[k][i] + share * rates[j]);
                    columns[i][k] = graph.expr(columns[i][k] - share * rates[j]);
                }
            }
        }
        let entries = graph.without_hidden_zeros(&self.in_known_symbols(&columns.concat()));
        (0..count).map(|row| entries[row..].iter().step_by(count).copied().collect()).collect()
    }
}

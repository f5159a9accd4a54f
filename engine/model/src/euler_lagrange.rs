//! The equations of motion as they are defined: Euler–Lagrange on the energies.

use qddot_algebra::Expr;

use crate::{Mechanics, Space};

/// The parts of d/dt ∂L/∂q' − ∂L/∂q + ∂D/∂q' − Q = Σ λ K, each with an entry for every coordinate.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EulerLagrange {
    /// ∂L/∂q'.
    pub momenta: Vec<Expr>,
    /// d/dt ∂L/∂q'.
    pub momentum_rates: Vec<Expr>,
    /// ∂L/∂q.
    pub gradient: Vec<Expr>,
    /// ∂D/∂q'.
    pub damping: Vec<Expr>,
    /// The whole left side, which is M q'' − f.
    pub residuals: Vec<Expr>,
}

impl EulerLagrange {
    pub(crate) fn new(model: &Mechanics, space: &Space) -> Self {
        let graph = space.graph();
        let momenta = graph.gradient(model.lagrangian, &model.rates());
        let momentum_rates = space.time_derivatives(&momenta);
        let gradient = graph.gradient(model.lagrangian, &model.positions());
        let damping = graph.gradient(model.dissipation, &model.rates());
        let residual = |i: usize| graph.expr(momentum_rates[i] - gradient[i] + damping[i] - model.coordinates[i].force);
        let residuals = (0..momenta.len()).map(residual).collect();
        Self { momenta, momentum_rates, gradient, damping, residuals }
    }
}

//! The equations of motion as they are defined: Euler–Lagrange on the energies.

use qddot_algebra::{Expr, Symbol};

use crate::Model;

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

/// M and f in M q'' = f + Kᵀλ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Terms {
    /// M, as rows. It is symmetric.
    pub mass_matrix: Vec<Vec<Expr>>,
    /// f.
    pub forcing: Vec<Expr>,
}

impl Terms {
    /// M and f from any formulation.
    pub fn new(mass_matrix: Vec<Vec<Expr>>, forcing: Vec<Expr>) -> Self {
        Self { mass_matrix, forcing }
    }
}

/// A linear condition on the accelerations, `row` · q'' = `target`, whose reaction is `multiplier` · `row`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Condition {
    /// λ.
    pub multiplier: Symbol,
    /// K, with an entry for each coordinate.
    pub row: Vec<Expr>,
    /// b, which holds no acceleration.
    pub target: Expr,
}

pub(crate) fn zeroed(symbols: &[Symbol]) -> Vec<(Symbol, Expr)> {
    symbols.iter().map(|&symbol| (symbol, Expr::ZERO)).collect()
}

#[doc(hidden)]
impl Model {
    /// Applies Euler–Lagrange. The result is a fixed multiple of the model's size, however many coordinates it has.
    pub fn euler_lagrange(&self) -> EulerLagrange {
        let graph = self.graph();
        let momenta = graph.gradient(self.lagrangian, &self.rates());
        let momentum_rates = self.space.time_derivatives(&momenta);
        let gradient = graph.gradient(self.lagrangian, &self.positions());
        let damping = graph.gradient(self.dissipation, &self.rates());
        let residual = |i: usize| {
            graph.sub(graph.add(graph.sub(momentum_rates[i], gradient[i]), damping[i]), self.coordinates[i].force)
        };
        let residuals = (0..momenta.len()).map(residual).collect();
        EulerLagrange { momenta, momentum_rates, gradient, damping, residuals }
    }

    /// M and f, as the literal expansion of [`Model::euler_lagrange`].
    pub fn terms(&self) -> Terms {
        let (graph, equations, size) = (self.graph(), self.euler_lagrange(), self.coordinates.len());
        let column = |(i, &rate): (usize, &Symbol)| graph.derivatives(&equations.momenta[i..], rate);
        let lower: Vec<_> = self.rates().iter().enumerate().flat_map(column).collect();
        let mut entries = graph.without_hidden_zeros(&lower).into_iter();
        let mut mass_matrix = vec![vec![Expr::ZERO; size]; size];
        for ((row, column), entry) in
            (0..size).flat_map(|column| (column..size).map(move |row| (row, column))).zip(&mut entries)
        {
            (mass_matrix[row][column], mass_matrix[column][row]) = (entry, entry);
        }
        let unaccelerated = graph.substitute(&equations.residuals, &zeroed(&self.accelerations()));
        Terms { mass_matrix, forcing: unaccelerated.into_iter().map(|residual| graph.neg(residual)).collect() }
    }

    /// What the constraints that are not redundant, and then the drives, ask of the accelerations.
    pub fn conditions(&self) -> Vec<Condition> {
        let graph = self.graph();
        let active = self.constraints.iter().filter(|constraint| !constraint.redundant);
        let changes =
            self.space.time_derivatives(&active.clone().map(|constraint| constraint.on_rates).collect::<Vec<_>>());
        let drifts = graph.substitute(&changes, &zeroed(&self.accelerations()));
        let of_constraints = active.zip(drifts).map(|(constraint, drift)| Condition {
            multiplier: constraint.multiplier,
            row: constraint.row.clone(),
            target: graph.neg(drift),
        });
        let of_drives = self.drives.iter().map(|drive| Condition {
            multiplier: drive.multiplier,
            row: (0..self.coordinates.len()).map(|i| graph.integer((i == drive.coordinate).into())).collect(),
            target: drive.acceleration,
        });
        of_constraints.chain(of_drives).collect()
    }

    /// Σ λ K on each coordinate, from the constraints that are not redundant and the drives.
    pub fn reactions(&self) -> Vec<Expr> {
        let (graph, conditions) = (self.graph(), self.conditions());
        let reaction = |i| graph.sum(conditions.iter().map(|c| graph.mul(graph.symbol(c.multiplier), c.row[i])));
        (0..self.coordinates.len()).map(reaction).collect()
    }
}

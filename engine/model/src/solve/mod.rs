//! The equations solved in closed form, without branches, by an elimination that is safe at every regular state.

mod square;
mod symmetric;

use nalgebra::DMatrix;
use qddot_algebra::{Expr, Pivot, Rational, Symbol, Values};

pub use square::solve_square;
use symmetric::solve_symmetric;

use crate::manifold::matrix;
use crate::{Condition, Equations, Terms};

/// How a model moves, in time, parameters, inputs and [`Equations::state_symbols`].
#[derive(Clone, Debug)]
pub struct Solution {
    /// q'.
    pub rates: Vec<Expr>,
    /// q''.
    pub accelerations: Vec<Expr>,
    /// λ, in the order of [`Equations::multipliers`].
    pub multipliers: Vec<Expr>,
    /// d/dt of the state vector.
    pub derivative: Vec<Expr>,
    /// The divisors that vanish at a singular state.
    pub pivots: Vec<Pivot>,
}

impl Solution {
    /// `exprs` with the rates, accelerations and multipliers replaced by their solutions.
    pub fn apply(&self, model: &Equations, exprs: &[Expr]) -> Vec<Expr> {
        let symbols = [model.rates(), model.accelerations(), model.multipliers()].concat();
        let solved = self.rates.iter().chain(&self.accelerations).chain(&self.multipliers).copied();
        model.graph().substitute(exprs, &symbols.into_iter().zip(solved).collect::<Vec<_>>())
    }
}

/// The equations for the coordinates that are not driven.
pub struct Reduced {
    /// M.
    pub mass: Vec<Vec<Expr>>,
    /// f.
    pub forcing: Vec<Expr>,
    /// What the constraints ask of the accelerations.
    pub conditions: Vec<Condition>,
    /// The coordinates, for messages.
    pub names: Vec<String>,
    /// Whether `mass` is known to be positive definite at every pose.
    pub is_definite: bool,
}

impl Equations {
    /// Solves M q'' = f + Kᵀλ with the constraints and drives.
    pub fn solve(&self, terms: &Terms) -> Solution {
        let graph = self.graph();
        let mut accelerations = vec![Expr::ZERO; self.coordinates.len()];
        self.drives.iter().for_each(|drive| accelerations[drive.coordinate] = drive.acceleration);
        let free: Vec<_> =
            (0..accelerations.len()).filter(|&i| self.drives.iter().all(|drive| drive.coordinate != i)).collect();
        let mut conditions = self.conditions();
        conditions.truncate(conditions.len() - self.drives.len());

        let restrict = |row: &[Expr]| free.iter().map(|&i| row[i]).collect::<Vec<_>>();
        let less_driven = |total: Expr, row: &[Expr]| graph.sub(total, graph.dot(row, &accelerations));
        let reduce = |c: &Condition| Condition { row: restrict(&c.row), target: less_driven(c.target, &c.row), ..*c };
        let unknowns = free.iter().map(|&i| self.coordinates[i].symbol).chain(conditions.iter().map(|c| c.multiplier));
        let (solved, pivots) = self.solve_reduced(Reduced {
            mass: free.iter().map(|&i| restrict(&terms.mass_matrix[i])).collect(),
            forcing: free.iter().map(|&i| less_driven(terms.forcing[i], &terms.mass_matrix[i])).collect(),
            conditions: conditions.iter().map(reduce).collect(),
            names: unknowns.map(|symbol| graph.name(symbol)).collect(),
            is_definite: false,
        });

        free.iter().zip(&solved).for_each(|(&i, &acceleration)| accelerations[i] = acceleration);
        let of_conditions: Vec<_> = solved[free.len()..].iter().map(|&opposite| graph.neg(opposite)).collect();
        let mut next = of_conditions.iter().copied();
        let of_constraints =
            self.constraints.iter().map(|c| if c.redundant { None } else { next.next() }.unwrap_or(Expr::ZERO));
        let of_drives = self.drives.iter().map(|drive| {
            let (i, column) =
                (drive.coordinate, conditions.iter().map(|c| c.row[drive.coordinate]).collect::<Vec<_>>());
            let unbalanced = graph.sub(graph.dot(&terms.mass_matrix[i], &accelerations), terms.forcing[i]);
            graph.sub(unbalanced, graph.dot(&column, &of_conditions))
        });
        let multipliers = of_constraints.chain(of_drives).collect();
        self.complete_solution(accelerations, multipliers, pivots)
    }

    /// The solution of a model without constraints or drives, from q'' in the coordinates and their rates.
    pub fn solution_from(&self, accelerations: Vec<Expr>, pivots: Vec<Pivot>) -> Solution {
        self.complete_solution(accelerations, vec![Expr::ZERO; self.multipliers().len()], pivots)
    }

    fn complete_solution(&self, accelerations: Vec<Expr>, multipliers: Vec<Expr>, mut pivots: Vec<Pivot>) -> Solution {
        let graph = self.graph();
        let (rates, rate_pivots) = self.solve_for_rates();
        let state_rates = self.states.iter().map(|state| state.derivative);
        if self.speeds.is_empty() {
            let derivative = rates.iter().chain(&accelerations).copied().chain(state_rates).collect();
            return Solution { rates, accelerations, multipliers, derivative, pivots };
        }
        let rate_map: Vec<(Symbol, Expr)> = self.rates().into_iter().zip(rates.iter().copied()).collect();
        let in_speeds = |exprs: &[Expr]| graph.substitute(exprs, &rate_map);
        let divisors = in_speeds(&pivots.iter().flat_map(|pivot| [pivot.value, pivot.scale]).collect::<Vec<_>>());
        pivots
            .iter_mut()
            .zip(divisors.chunks(2))
            .for_each(|(pivot, new)| (pivot.value, pivot.scale) = (new[0], new[1]));
        pivots.splice(0..0, rate_pivots);
        let (accelerations, multipliers) = (in_speeds(&accelerations), in_speeds(&multipliers));
        let mut solution = Solution { derivative: rates.clone(), rates, accelerations, multipliers, pivots };
        let mut rest =
            self.space.time_derivatives(&self.speeds.iter().map(|speed| speed.definition).collect::<Vec<_>>());
        rest.extend(state_rates);
        let rest = solution.apply(self, &rest);
        solution.derivative.extend(rest);
        solution
    }

    /// q'' and then −λ, which makes the system symmetric.
    pub fn solve_reduced(&self, mut system: Reduced) -> (Vec<Expr>, Vec<Pivot>) {
        let graph = self.graph();
        let only_bodies = self.extra_kinetic == Expr::ZERO && self.extra_lagrangian == Expr::ZERO;
        let samples = if system.is_definite || only_bodies && system.conditions.is_empty() {
            Vec::new()
        } else {
            self.sample_states(8, 0)
        };
        let numbers = |rows: &[Vec<Expr>]| -> Vec<_> {
            samples.iter().filter_map(|values: &Values| matrix(graph, rows, values).ok()).collect()
        };
        let masses = numbers(&system.mass);
        let least = masses.iter().map(least_scaled_eigenvalue).fold(1.0, f64::min);
        let is_constant =
            || graph.symbols_in(&system.mass.concat()).into_iter().all(|symbol| graph.info(symbol).constant);
        let is_indefinite = least < -1e-9;
        if !(is_indefinite || system.is_definite || system.conditions.is_empty() || least > 1e-6 && is_constant()) {
            let rows = numbers(&system.conditions.iter().map(|condition| condition.row.clone()).collect::<Vec<_>>());
            self.stiffen(&mut system, &masses, &rows);
        }

        let Reduced { mut mass, mut forcing, conditions, names, .. } = system;
        let size = forcing.len();
        for (i, row) in mass.iter_mut().enumerate() {
            row.extend(conditions.iter().map(|condition| condition.row[i]));
        }
        for condition in &conditions {
            mass.push([&condition.row[..], &vec![Expr::ZERO; conditions.len()]].concat());
            forcing.push(condition.target);
        }
        if is_indefinite {
            solve_square(graph, mass, forcing, &names)
        } else {
            solve_symmetric(graph, mass, forcing, size, &names)
        }
    }

    /// Adds ρ Kᵀ(K q'' − b) = 0, which changes no solution and makes M definite wherever the whole system is regular.
    ///
    /// Each ρ is the power of two that makes its term as large as the least inertia that it touches.
    fn stiffen(&self, system: &mut Reduced, masses: &[DMatrix<f64>], rows: &[DMatrix<f64>]) {
        let graph = self.graph();
        let size = system.forcing.len();
        let inertias: Vec<f64> = (0..size).map(|i| masses.iter().map(|mass| mass[(i, i)]).sum()).collect();
        let least =
            |ratios: &mut dyn Iterator<Item = f64>| ratios.filter(|ratio| ratio.is_normal()).min_by(f64::total_cmp);
        for (k, condition) in system.conditions.iter().enumerate() {
            let weights: Vec<f64> = (0..size).map(|i| rows.iter().map(|row| row[(k, i)].powi(2)).sum()).collect();
            let touched = least(&mut inertias.iter().zip(&weights).map(|(inertia, weight)| inertia / weight));
            let any = || least(&mut inertias.iter().map(|inertia| inertia / weights.iter().sum::<f64>()));
            let rho = touched.or_else(any).unwrap_or(1.0).abs().log2().round().exp2();
            let rho = graph.number(Rational::try_from(rho).unwrap_or(Rational::ONE));
            for (i, &entry) in condition.row.iter().enumerate() {
                let scaled = graph.mul(rho, entry);
                system.forcing[i] = graph.add(system.forcing[i], graph.mul(scaled, condition.target));
                for j in 0..=i {
                    system.mass[i][j] = graph.add(system.mass[i][j], graph.mul(scaled, condition.row[j]));
                    system.mass[j][i] = system.mass[i][j];
                }
            }
        }
    }
}

/// The least eigenvalue of a symmetric matrix, once its rows and columns are brought to unit size.
fn least_scaled_eigenvalue(mass: &DMatrix<f64>) -> f64 {
    let scale = |i: usize| {
        [mass[(i, i)].abs(), mass.row(i).amax(), 1.0].into_iter().find(|&size| size > 0.0).unwrap_or(1.0).sqrt()
    };
    let scaled = DMatrix::from_fn(mass.nrows(), mass.ncols(), |i, j| mass[(i, j)] / scale(i) / scale(j));
    if scaled.is_empty() {
        return 1.0;
    }
    scaled.try_symmetric_eigen(f64::EPSILON, 10_000).map_or(-1.0, |eigen| eigen.eigenvalues.min())
}

//! Exact derivatives of the state's rate of change and of the outputs, by the state and the inputs.

use qddot_algebra::{Expr, Pivot, Symbol, SymmetricMatrix};
use qddot_model::Solution;
use rustc_hash::FxHashMap;

use super::Dynamics;
use super::candidates::Route;
use super::cost::CostEstimator;
use crate::Formulation;

/// With x' = F(x, u) and y = H(x, u): the four matrices, as rows, on the state's [tangent space](qddot_model::Tangent).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Jacobians {
    /// ∂F/∂x.
    pub a: Vec<Vec<Expr>>,
    /// ∂F/∂u.
    pub b: Vec<Vec<Expr>>,
    /// ∂H/∂x.
    pub c: Vec<Vec<Expr>>,
    /// ∂H/∂u.
    pub d: Vec<Vec<Expr>>,
    /// Values that are zero where F has a kink or a jump, and so no derivative.
    pub kinks: Vec<Pivot>,
}

/// Differentiating through the solver is tried up to this many coordinates, beyond which it has never won.
const LARGEST_FOR_DIRECT: usize = 6;

impl Dynamics<'_> {
    /// The Jacobians of a confirmed formulation.
    pub fn jacobians(&self, formulation: &Formulation) -> Jacobians {
        let (model, graph, solution) = (self.model, self.graph, &formulation.solution);
        let (state, tangent) = (model.state_symbols(), model.tangent());
        let inputs = model.inputs.iter().map(|input| input.symbol);
        let by: Vec<_> = state.iter().copied().chain(inputs.clone()).collect();
        let directions: Vec<_> =
            tangent.directions.iter().cloned().chain(inputs.map(|input| vec![(input, Expr::ONE)])).collect();
        let outputs: Vec<_> = model.outputs.iter().map(|output| output.value).collect();
        let implicit = (matches!(formulation.route, Route::Unconstrained) && !self.has_own_speeds())
            .then(|| self.implicit(solution, &outputs, &directions));
        let direct = (implicit.is_none() || model.velocity_count() <= LARGEST_FOR_DIRECT).then(|| {
            let roots = [solution.derivative.clone(), solution.apply(model, &outputs)].concat();
            if model.joints.is_empty() {
                return graph.jacobian(&roots, &by);
            }
            let rows = tangent.jacobian(&roots).into_iter().zip(graph.jacobian(&roots, &by[state.len()..]));
            rows.map(|(by_state, by_inputs)| [by_state, by_inputs].concat()).collect()
        });
        let mut estimator = CostEstimator::new(graph);
        let rows =
            direct.into_iter().chain(implicit).min_by_key(|rows| estimator.cost(&rows.concat())).unwrap_or_default();
        let (of_state, of_outputs) = rows.split_at(state.len());
        let (of_state, width) = (&tangent.error_rates(of_state), tangent.symbols.len());
        let by_state = |rows: &[Vec<Expr>]| rows.iter().map(|row| row[..width].to_vec()).collect();
        let by_inputs = |rows: &[Vec<Expr>]| rows.iter().map(|row| row[width..].to_vec()).collect();
        let (a, b, c, d) = (by_state(of_state), by_inputs(of_state), by_state(of_outputs), by_inputs(of_outputs));
        Jacobians { a, b, c, d, kinks: self.kinks(solution, &by) }
    }

    /// These come from the model's own equations, since a solver's `sign` only chooses among ways to one value.
    fn kinks(&self, solution: &Solution, by: &[Symbol]) -> Vec<Pivot> {
        let (model, graph, by) = (self.model, self.graph, [by, &self.model.rates()].concat());
        let equations = (self.velocities().derivatives.iter().copied().zip(self.residuals.iter().copied()))
            .chain(
                model.drives.iter().map(|drive| (model.coordinates[drive.coordinate].acceleration, drive.acceleration)),
            )
            .chain(model.states.iter().map(|state| (state.rate, state.derivative)));
        let all: Vec<_> = equations.collect();
        if graph.switches(&all.iter().map(|equation| equation.1).collect::<Vec<_>>()).is_empty() {
            return Vec::new();
        }
        let pivots = |(symbol, equation): (Symbol, Expr)| {
            let tests = solution.apply(model, &self.in_known_symbols(&graph.kink_tests(equation, &by)));
            tests.into_iter().map(move |test| Pivot::new(test, test, format!("∂{}", graph.name(symbol))))
        };
        all.into_iter().flat_map(pivots).collect()
    }

    /// The inverse dynamics r vanish along the motion, so M ∂q''/∂x = −∂r/∂x, and M is factored once for all x.
    fn implicit(&self, solution: &Solution, outputs: &[Expr], directions: &[Vec<(Symbol, Expr)>]) -> Vec<Vec<Expr>> {
        let (model, graph, accelerations) = (self.model, self.graph, &self.velocities().derivatives);
        let rows = self.mass_matrix();
        let mass = SymmetricMatrix::from_fn(rows.len(), |row, column| rows[row][column]);
        let factors = mass.factor(graph, (0..accelerations.len()).collect());
        let residuals = self.in_known_symbols(&self.confirmed().inverse_dynamics(&self.accelerations()));
        let state_rates = model.states.iter().map(|state| state.derivative).collect();
        let wanted = [self.exprs(&model.rates()), self.accelerations(), state_rates, outputs.to_vec()].concat();
        let wanted = self.velocities().written_in(&wanted);
        let mut entries = Vec::new();
        let along = |roots: &[Expr], changes: &FxHashMap<Symbol, Expr>| {
            graph.total_derivatives(roots, |symbol| changes.get(&symbol).copied().unwrap_or(Expr::ZERO))
        };
        for direction in directions {
            let mut changes = direction.iter().copied().collect();
            let mut derivatives: Vec<_> = along(&residuals, &changes).into_iter().map(|x| graph.expr(-x)).collect();
            factors.solve(graph, &mut derivatives);
            changes.extend(accelerations.iter().copied().zip(derivatives));
            entries.extend(along(&wanted, &changes));
        }
        let entries = solution.apply(model, &entries);
        (0..wanted.len()).map(|row| entries[row..].iter().step_by(wanted.len()).copied().collect()).collect()
    }
}

//! Exact derivatives of the state's rate of change and of the outputs, by the state and the inputs.

use qddot_algebra::{Expr, Pivot, Symbol, SymmetricMatrix};
use qddot_model::Solution;
use rustc_hash::FxHashMap;

use super::Dynamics;
use super::candidates::Route;
use super::cost::CostEstimator;
use crate::Formulation;

/// With x' = F(x, u) and y = H(x, u): the four matrices, as rows.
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
        let state = model.state_symbols();
        let by: Vec<_> = state.iter().copied().chain(model.inputs.iter().map(|input| input.symbol)).collect();
        let outputs: Vec<_> = model.outputs.iter().map(|output| output.value).collect();
        let implicit = (matches!(formulation.route, Route::Unconstrained) && model.speeds.is_empty())
            .then(|| self.implicit(solution, &outputs, &by));
        let direct = (implicit.is_none() || model.coordinates.len() <= LARGEST_FOR_DIRECT)
            .then(|| graph.jacobian(&[solution.derivative.clone(), solution.apply(model, &outputs)].concat(), &by));
        let mut estimator = CostEstimator::new(graph);
        let rows =
            direct.into_iter().chain(implicit).min_by_key(|rows| estimator.cost(&rows.concat())).unwrap_or_default();
        let (of_state, of_outputs) = rows.split_at(state.len());
        let by_state = |rows: &[Vec<Expr>]| rows.iter().map(|row| row[..state.len()].to_vec()).collect();
        let by_inputs = |rows: &[Vec<Expr>]| rows.iter().map(|row| row[state.len()..].to_vec()).collect();
        let (a, b, c, d) = (by_state(of_state), by_inputs(of_state), by_state(of_outputs), by_inputs(of_outputs));
        Jacobians { a, b, c, d, kinks: self.kinks(solution, &by) }
    }

    /// These come from the model's own equations, since a solver's `sign` only chooses among ways to one value.
    fn kinks(&self, solution: &Solution, by: &[Symbol]) -> Vec<Pivot> {
        let (model, graph, by) = (self.model, self.graph, [by, &self.model.rates()].concat());
        let equations = (model.accelerations().into_iter().zip(self.residuals.iter().copied()))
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
    fn implicit(&self, solution: &Solution, outputs: &[Expr], by: &[Symbol]) -> Vec<Vec<Expr>> {
        let (model, graph, accelerations) = (self.model, self.graph, self.model.accelerations());
        let rows = self.mass_matrix();
        let mass = SymmetricMatrix::from_fn(rows.len(), |row, column| rows[row][column]);
        let factors = mass.factor(graph, (0..accelerations.len()).collect());
        let residuals = self.in_known_symbols(&self.confirmed().inverse_dynamics(&self.exprs(&accelerations)));
        let state_rates = model.states.iter().map(|state| state.derivative).collect();
        let wanted = [self.exprs(&model.rates()), self.exprs(&accelerations), state_rates, outputs.to_vec()].concat();
        let mut entries = Vec::new();
        for &symbol in by {
            let mut derivatives: Vec<_> =
                graph.derivatives(&residuals, symbol).into_iter().map(|derivative| graph.expr(-derivative)).collect();
            factors.solve(graph, &mut derivatives);
            let changes: FxHashMap<_, _> =
                accelerations.iter().copied().zip(derivatives).chain([(symbol, Expr::ONE)]).collect();
            entries
                .extend(graph.total_derivatives(&wanted, |symbol| changes.get(&symbol).copied().unwrap_or(Expr::ZERO)));
        }
        let entries = solution.apply(model, &entries);
        (0..wanted.len()).map(|row| entries[row..].iter().step_by(wanted.len()).copied().collect()).collect()
    }
}

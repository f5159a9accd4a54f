//! What a model is: its freedoms, its constraints and what it conserves.

mod conserved;
mod frobenius;

use qddot_algebra::{Expr, Symbol, Tape, Values};
use qddot_model::{Equations, StateError};

pub use conserved::Conserved;
pub use frobenius::Obstruction;

/// The findings of [`check`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Check {
    /// For each constraint, whether it changes with time or with an input.
    pub time_dependent: Vec<bool>,
    /// Why the constraints together are not integrable, if they are not.
    pub obstruction: Option<Obstruction>,
    /// The quantities that are constant along every motion, with the inputs left free.
    pub conserved: Vec<Conserved>,
}

/// Classifies the constraints, applies Frobenius's criterion, and finds the conserved quantities.
///
/// The verdicts hold for the parameters as symbols. It fails only if no state satisfies the constraints.
pub fn check(model: &Equations) -> Result<Check, StateError> {
    let (graph, states) = (model.graph(), model.manifold().sample_nearby_states(4, 0));
    if states.is_empty() && !model.constraints.is_empty() {
        let cause = model.initial_values().ok().and_then(|mut values| model.manifold().assemble(&mut values).err());
        return Err(cause.unwrap_or_else(|| StateError::new("no state near the initial one satisfies the constraints")));
    }
    let legal = Legal { model, states };
    let sides: Vec<_> =
        model.constraints.iter().map(|constraint| graph.sub(constraint.left, constraint.right)).collect();
    Ok(Check {
        time_dependent: graph
            .vanish(&legal.explicit_rates(&model.with_ties(&sides)))
            .iter()
            .map(|steady| !steady)
            .collect(),
        obstruction: frobenius::obstruction(&legal),
        conserved: conserved::find(&legal),
    })
}

/// A model with random states on its constraints.
struct Legal<'a> {
    model: &'a Equations,
    states: Vec<Values>,
}

impl Legal<'_> {
    /// ∂/∂t with the coordinates and rates held, while inputs and first-order states change.
    fn explicit_rates(&self, exprs: &[Expr]) -> Vec<Expr> {
        let held: Vec<Symbol> = [self.model.positions(), self.model.rates()].concat();
        let rate = |symbol| if held.contains(&symbol) { Expr::ZERO } else { self.model.space.rate_of(symbol) };
        self.model.graph().total_derivatives(exprs, rate)
    }

    /// Whether each of `exprs` is zero on the constraints: everywhere, or to rounding beside its value just off them.
    fn vanish(&self, exprs: &[Expr]) -> Vec<bool> {
        let (model, graph) = (self.model, self.model.graph());
        let exprs = model.with_ties(exprs);
        let everywhere = graph.vanish(&model.with_constants(&graph.without_hidden_zeros(&exprs)));
        if model.constraints.is_empty() {
            return everywhere;
        }
        let tape = Tape::new(graph, &exprs);
        let (mut on, mut off, mut random) =
            (vec![0.0; exprs.len()], vec![0.0; exprs.len()], fastrand::Rng::with_seed(0));
        for state in &self.states {
            let mut state = state.clone();
            // Derivatives of inputs that the equations themselves do not need are as free as the inputs.
            for symbol in tape.symbols().into_iter().filter(|&symbol| state[symbol].is_nan()).collect::<Vec<_>>() {
                state[symbol] = 0.5 + random.f64();
            }
            record_largest(&tape, &state, &mut on);
            for symbol in [model.positions(), model.rates()].concat() {
                state[symbol] +=
                    0.1 * (random.f64() + 0.5) * if state[symbol].abs() > 1e-12 { state[symbol] } else { 1.0 };
            }
            record_largest(&tape, &state, &mut off);
        }
        (0..exprs.len()).map(|i| everywhere[i] || on[i] < 1e-9 * off[i]).collect()
    }
}

fn record_largest(tape: &Tape, state: &Values, largest: &mut [f64]) {
    let trace = tape.trace_values(state);
    largest.iter_mut().zip(tape.roots()).for_each(|(largest, &root)| *largest = largest.max(trace[root].abs()));
}

//! Identities that need hold only on the constraints.

use qddot_algebra::{Expr, Symbol, Tape, Values};
use qddot_model::Equations;

/// A model with random states on its constraints.
pub(super) struct Samples<'a> {
    pub model: &'a Equations,
    pub states: Vec<Values>,
}

impl Samples<'_> {
    /// ∂/∂t with the coordinates and rates held, while inputs and first-order states change.
    pub fn explicit_rates(&self, exprs: &[Expr]) -> Vec<Expr> {
        let held: Vec<Symbol> = [self.model.positions(), self.model.rates()].concat();
        let rate = |symbol| if held.contains(&symbol) { Expr::ZERO } else { self.model.space.rate_of(symbol) };
        self.model.graph().total_derivatives(exprs, rate)
    }

    /// Whether each of `exprs` is zero on the constraints: everywhere, or to rounding beside its value just off them.
    pub fn vanish(&self, exprs: &[Expr]) -> Vec<bool> {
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
    largest.iter_mut().zip(tape.values(state)).for_each(|(largest, value)| *largest = largest.max(value.abs()));
}

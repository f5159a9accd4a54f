//! Random states on the constraints. What holds at all of them holds, in practice, at every legal state.

use std::cell::LazyCell;

use fastrand::Rng;
use qddot_algebra::{Expr, Symbol, Tape, Values};

use super::Manifold;
use super::Projector;
use super::surface::Surface;
use crate::StateError;

/// How far from the initial state each attempt strays. Narrower ones follow when the model is undefined further out.
pub(super) const SPREADS: [f64; 8] = [3.0, 1.0, 0.3, 0.3, 0.1, 0.03, 1e-3, 1e-5];

pub(super) fn noise(random: &mut Rng) -> f64 {
    2.0 * random.f64() - 1.0
}

impl Manifold<'_> {
    /// A state within about `spread` of the initial one, not yet on the constraints.
    ///
    /// Parameters without a value get one. If `perturb`, the others move too, keeping their signs.
    pub(super) fn scatter(&self, random: &mut Rng, spread: f64, perturb: bool) -> Option<Values> {
        let width = 0.3 * spread.min(1.0);
        let parameter = |_, value: Option<f64>| match value {
            None => 1.0 + 0.5 * noise(random),
            Some(value) if !perturb => value,
            Some(0.0) => width * noise(random),
            Some(value) => value * (1.0 + width * noise(random)),
        };
        let mut values = self.model.constant_values(parameter).ok()?;
        self.model.start(&mut values).ok()?;
        let mut stray = |values: &mut Values, symbols: &[Symbol], spread: f64| {
            for &symbol in symbols {
                let center = if values[symbol].is_finite() { values[symbol] } else { 0.0 };
                values[symbol] = center + spread * noise(random) * center.abs().max(1.0);
            }
        };
        stray(&mut values, &[self.model.time], spread);
        values[self.model.time] = values[self.model.time].abs();
        self.model.follow_laws(&mut values);
        stray(&mut values, &self.model.inputs.iter().map(|input| input.symbol).collect::<Vec<_>>(), spread);
        stray(&mut values, &self.model.states.iter().map(|state| state.symbol).collect::<Vec<_>>(), spread);
        stray(&mut values, &self.model.positions(), spread);
        stray(&mut values, &self.model.rates(), if spread < 0.1 { spread.sqrt() } else { 2.0 });
        Some(values)
    }

    /// Up to `count` random states that satisfy the constraints and at which the equations are defined.
    ///
    /// Parameters are perturbed, so that no coincidence among their defaults shows, unless the mechanism depends on one.
    /// Inputs take free values. There are fewer states, or none, only if the constraints cannot be met.
    pub fn sample_states(&self, count: usize, seed: u64) -> Vec<Values> {
        self.sample_within(count, seed, &SPREADS)
    }

    /// As [`Manifold::sample_states`], but near the initial state, and so on the same branch of a linkage.
    pub fn sample_nearby_states(&self, count: usize, seed: u64) -> Vec<Values> {
        self.sample_within(count, seed, &SPREADS[2..])
    }

    /// Refuses constraints that no pose meets at any time, whatever values of their own signs the parameters take.
    ///
    /// With `fold`, the parameters keep the values that they have.
    pub fn check_solvable(&self, fold: bool) -> Result<(), StateError> {
        // A search that fails takes the cube of the size.
        let attempts = if self.model.constraints.len() > 30 { 1 } else { 6 };
        let (graph, mut random) = (self.model.graph(), Rng::with_seed(0));
        let (names, equations): (Vec<_>, Vec<_>) =
            self.model.constraints.iter().filter_map(|c| Some((format!("`{}`", c.name), c.on_positions?))).unzip();
        let equations = self.model.with_ties(&equations);
        let adjustable =
            self.model.parameters.iter().filter(|p| !(p.tied || fold && p.value.is_some())).map(|p| p.symbol);
        let adjustable: Vec<_> = adjustable.collect();
        let mut unknowns = graph.symbols_in(&equations);
        unknowns.retain(|symbol| !graph.info(*symbol).constant || adjustable.contains(symbol));
        let mut can_meet = |equations: &[Expr]| {
            let coordinates = Projector::new(graph, equations, self.model.positions());
            let everything = LazyCell::new(|| Projector::new(graph, equations, unknowns.clone()));
            let spreads = [0.0, 0.01, 0.3, 1.0, 3.0, 30.0, 1e3].into_iter().flat_map(|spread| vec![spread; attempts]);
            let (mut is_defined, mut is_met) = (false, false);
            for start in spreads.filter_map(|spread| self.scatter(&mut random, spread, false)) {
                let keeps_sign =
                    |values: &Values, &p: &Symbol| graph.info(p).sign.is_none() || values[p] / start[p] > 1e-6;
                let mut values = start.clone();
                is_defined |= graph.evaluate(equations, &start).is_ok();
                is_met = coordinates.project(&mut start.clone())
                    || everything.project(&mut values) && adjustable.iter().all(|p| keeps_sign(&values, p));
                if is_met {
                    break;
                }
            }
            // Where the constraints could not be tried, nothing is known against them.
            is_met || !is_defined
        };
        if equations.is_empty() || can_meet(&equations) {
            return Ok(());
        }
        let counts: Vec<_> = (1..equations.len()).collect();
        let met = counts.partition_point(|&count| can_meet(&equations[..count]));
        let others = if met == 0 { "" } else { " together with those before it" };
        Err(StateError::new(format!("no pose satisfies the constraint {}{others}", names[met])))
    }

    fn sample_within(&self, count: usize, seed: u64, spreads: &[f64]) -> Vec<Values> {
        let (positions, rates) = (Surface::positions(self.model), Surface::rates(self.model));
        let forces = self.model.coordinates.iter().map(|coordinate| coordinate.force);
        let roots: Vec<_> = forces.chain([self.model.lagrangian, self.model.dissipation]).collect();
        let (defined, mut random) = (Tape::new(self.model.graph(), &roots), Rng::with_seed(seed));
        let mut attempt = |(spread, perturb): (f64, bool)| {
            let mut values = self.scatter(&mut random, spread, perturb)?;
            let legal = positions.project(&mut values) && rates.project(&mut values);
            self.model.speeds_from_rates(&mut values);
            (legal && defined.evaluate(&values).is_ok()).then_some(values)
        };
        let perturbations = if self.model.special_geometry { &[false][..] } else { &[true, false] };
        let attempts =
            perturbations.iter().flat_map(|&perturb| spreads.iter().flat_map(move |&spread| [(spread, perturb); 3]));
        (0..count).map_while(|_| attempts.clone().find_map(&mut attempt)).collect()
    }
}

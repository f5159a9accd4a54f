//! Finds a root: from the guess, from around it, and then from afar.

use nalgebra::DVector;
use qddot_algebra::{Function, Node, Symbol, Values};
use qddot_model::{Projector, StateError};

use super::newton::{GaussNewton, Iterate, TOLERANCE};
use super::search::sign_changes;

pub enum Root {
    Found {
        undetermined: Vec<Symbol>,
    },
    /// The condition that is furthest from holding, and its value.
    Missed {
        worst: usize,
        left: f64,
    },
    /// A condition that only fades, and the unknown that went furthest with the value that it got to.
    Runaway {
        fading: usize,
        unknown: Symbol,
        reached: f64,
    },
}

impl GaussNewton<'_> {
    /// Moves `values` to a root, trying nearby guesses if the given one leads to none.
    pub fn solve(&self, values: &mut Values) -> Result<Root, StateError> {
        let forces = self.model.evaluate(self.conditions, values)?;
        let (guess, mut random, mut missed) = (values.clone(), fastrand::Rng::with_seed(0), None);
        for attempt in 0..8 {
            *values = guess.clone();
            for &unknown in self.variables[..self.unknowns - self.multipliers].iter().filter(|_| attempt > 0) {
                // The second attempt goes the way that the forces push, and so toward a stable equilibrium.
                let pushed =
                    self.model.positions().iter().position(|&q| q == unknown).map(|i| Function::Sign.apply(forces[i]));
                values[unknown] += 0.3 * pushed.filter(|_| attempt == 1).unwrap_or_else(|| 2.0 * random.f64() - 1.0);
            }
            let Some(iterate) = self.descend(values) else { continue };
            let (worst, error) = iterate.worst();
            if error < TOLERANCE {
                let Some(runaway) = self.only_fades(values, &iterate) else {
                    return Ok(self.found(values, &guess, &iterate));
                };
                missed.get_or_insert(runaway);
                continue;
            }
            let (left, distance) =
                (iterate.residuals[worst], |&unknown: &Symbol| (values[unknown] - guess[unknown]).abs());
            let moved = self.variables[..self.unknowns - self.multipliers].iter();
            missed.get_or_insert(match moved.max_by(|a, b| distance(a).total_cmp(&distance(b))) {
                Some(&unknown)
                    if left.abs() < 1e-9 * forces[worst].abs() && distance(&unknown) > guess[unknown].abs() =>
                {
                    Root::Runaway { fading: worst, unknown, reached: values[unknown] }
                }
                _ => Root::Missed { worst, left },
            });
        }
        *values = guess.clone();
        if let Some(iterate) = self.search_afar(values, &forces) {
            return Ok(self.found(values, &guess, &iterate));
        }
        missed.ok_or_else(|| StateError::new("the forces have no derivative near the first guess"))
    }

    /// An unknown that seems free only because a function of it has come to its asymptote.
    pub fn only_fades(&self, values: &Values, iterate: &Iterate) -> Option<Root> {
        self.residuals.saturated(values).into_iter().find_map(|(argument, fading)| {
            let unknown =
                self.undetermined(iterate).into_iter().find(|&x| self.model.graph().mentions(argument, &[x]))?;
            Some(Root::Runaway { fading, unknown, reached: values[unknown] })
        })
    }

    /// Where each switch changes over, and where each function that is flat at `values` is at its steepest.
    fn landmarks(&self, values: &Values, unknowns: &[Symbol]) -> impl Iterator<Item = Values> {
        let graph = self.model.graph();
        let flat = self.residuals.saturated(values).into_iter().map(|(argument, _)| argument);
        flat.chain(graph.switches(self.conditions)).filter(|&argument| graph.mentions(argument, unknowns)).map(
            |argument| {
                let mut landmark = values.clone();
                Projector::new(graph, &[argument], unknowns.to_vec()).project(&mut landmark);
                landmark
            },
        )
    }

    fn found(&self, values: &mut Values, guess: &Values, root: &Iterate) -> Root {
        // A `sign` has no slope, and yet its zero fixes an unknown.
        let graph = self.model.graph();
        let signs =
            self.residuals.exprs().iter().filter(|&&expr| matches!(graph.node(expr), Node::Call(Function::Sign, _)));
        let at_zero = signs.copied().filter(|&sign| graph.evaluate(&[sign], values) == Ok(vec![0.0]));
        let (fixed, mut undetermined) = (graph.symbols_in(&at_zero.collect::<Vec<_>>()), self.undetermined(root));
        undetermined.retain(|unknown| !fixed.contains(unknown));
        self.put_back(&undetermined, guess, values, root);
        undetermined.chunks(1).for_each(|unknown| self.put_back(unknown, guess, values, root));
        Root::Found { undetermined }
    }

    /// Starts again wherever the conditions change their sign, and goes on from where that leads: Newton's method
    /// follows a force that fades away from the root, and stands still where a force is constant.
    fn search_afar(&self, values: &mut Values, first: &[f64]) -> Option<Iterate> {
        const STARTS_IN_A_ROUND: usize = 4;
        let (unknowns, positions) = (&self.variables[..self.unknowns - self.multipliers], self.model.positions());
        let rounds = if self.unknowns > crate::solve::MOST_COORDINATES { 2 } else { 4 + 2 * self.unknowns };
        let size = first.iter().fold(0.0, |size, force| force.abs().max(size));
        for _ in 0..rounds {
            if let Some(here) = self.linearize(values) {
                self.improve(values, &here, unknowns.len());
            }
            let forces = self.residuals.values(values);
            let push = unknowns.iter().map(|x| positions.iter().position(|q| q == x).map_or(0.0, |i| forces[i]));
            let mut next = None;
            let crossings = sign_changes(&self.residuals, values, unknowns, push.collect());
            let landmarks: Vec<_> = self.landmarks(values, unknowns).take(STARTS_IN_A_ROUND).collect();
            let leads_on = !crossings.is_empty();
            for start in crossings.into_iter().take(STARTS_IN_A_ROUND).chain(landmarks) {
                let mut end = start.clone();
                let Some(iterate) = self.descend(&mut end) else { continue };
                // Far out, the rounding of a coordinate would excuse any error.
                let terms = self.terms.values(&end).iter().fold(size, |size, term| term.abs().max(size));
                if iterate.worst().1 < TOLERANCE
                    && iterate.residuals.amax() <= 1e-6 * terms
                    && self.only_fades(&end, &iterate).is_none()
                {
                    *values = end;
                    return Some(iterate);
                }
                let distance =
                    |a: &Values, b: &Values| (DVector::from(a.of(unknowns)) - DVector::from(b.of(unknowns))).norm();
                let ran_away = distance(&end, &start) > 100.0 * distance(&start, values);
                next.get_or_insert(if ran_away { start } else { end });
            }
            *values = next.filter(|_| leads_on)?;
        }
        None
    }
}

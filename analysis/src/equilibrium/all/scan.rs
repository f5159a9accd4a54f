//! The roots of equations that have no closed form, by Newton's method from many starts.

use qddot_algebra::{Symbol, Tape, Values};

use super::balance::Balance;
use super::place::Place;
use crate::equilibrium::newton::{GaussNewton, TOLERANCE};
use crate::symbolic::Branch;

/// The starts, times the size of the equations and of their Jacobian.
const WORK: usize = 150_000;

impl Balance<'_> {
    /// Values of `unknowns` at which the open equations of `branch` hold, each with the unknowns that it leaves free.
    pub fn scan(&self, branch: &Branch, unknowns: &[Symbol], start: &Values) -> Vec<(Values, Vec<Symbol>)> {
        let equations = self.numbers.lawful(&branch.open);
        let newton = GaussNewton::new(self.numbers.model, &equations, unknowns, 0);
        let starts = match unknowns {
            [x] => self.dips(&newton.residuals, *x, start),
            _ => self.scattered(WORK / (newton.residuals.steps().len() * unknowns.len()), unknowns, start),
        };
        let mut roots: Vec<(Values, Vec<Symbol>)> = Vec::new();
        for mut values in starts {
            let Some(iterate) = newton.descend(&mut values).filter(|iterate| iterate.worst().1 < TOLERANCE) else {
                continue;
            };
            // A double root has no slope either, but a family needs more unknowns than one.
            let free = if unknowns.len() > 1 { newton.undetermined(&iterate) } else { Vec::new() };
            let is_far = unknowns.iter().any(|&x| values[x].abs() > 1e9 * (1.0 + start[x].abs()));
            let is_known = !free.is_empty() && roots.iter().any(|root| root.1 == free);
            if !is_far && !is_known && newton.only_fades(&values, &iterate).is_none() {
                roots.push((values, free));
            }
        }
        roots
    }

    /// The values of `x` near which the equations change sign or come closest to zero, the nearest first.
    fn dips(&self, equations: &Tape, x: Symbol, start: &Values) -> Vec<Values> {
        let (size, steps) = (start[x].abs().max(1.0), (-500..=500).map(|step| f64::from(step) / 500.0));
        let mut grid: Vec<f64> = match self.period(x) {
            Some(period) => steps.map(|step| 0.505 * period * step).collect(),
            None => {
                steps.flat_map(|step| [4.0 * step, 1e9f64.powf(step), -(1e9f64.powf(step))]).map(|x| size * x).collect()
            }
        };
        grid.sort_by(f64::total_cmp);
        let at = |value: f64| {
            let mut values = start.clone();
            values[x] = value;
            values
        };
        let errors: Vec<_> = grid.iter().map(|&value| equations.values(&at(value))[0]).collect();
        let dip = |(x, error): (&[f64], &[f64])| match error[1] * error[2] < 0.0 {
            true => Some(x[1] + (x[2] - x[1]) * error[1] / (error[1] - error[2])),
            false => (error[1].abs() < 0.999 * error[0].abs().max(error[2].abs())
                && error[1].abs() <= error[0].abs().min(error[2].abs()))
            .then_some(x[1]),
        };
        let mut dips: Vec<_> = grid.windows(3).zip(errors.windows(3)).filter_map(dip).collect();
        dips.sort_by(|a, b| (a - start[x]).abs().total_cmp(&(b - start[x]).abs()));
        dips.into_iter().take(3 * Place::MOST).map(at).collect()
    }

    /// The state, and then random points at several scales.
    fn scattered(&self, count: usize, unknowns: &[Symbol], start: &Values) -> Vec<Values> {
        let mut random = fastrand::Rng::with_seed(0);
        let draw = |index: usize| {
            let mut values = start.clone();
            for &x in unknowns.iter().filter(|_| index > 0) {
                let (offset, scale) = (2.0 * random.f64() - 1.0, [1.5, 0.3, 1.5, 8.0][index % 4]);
                values[x] = offset * self.period(x).map_or(scale * start[x].abs().max(1.0), |period| period / 2.0);
            }
            values
        };
        (0..count.clamp(4, 200)).map(draw).collect()
    }
}

//! Where some conditions change their sign, along lines from a point and at every scale.

use qddot_algebra::{Symbol, Tape, Values};

/// With more unknowns than this, only the lines that move them all are tried.
const MOST_AXES: usize = 12;

/// Points at which `residuals` stop leaning the way that they do at `start`, the nearest first.
///
/// The lines run both ways along `push` and along each of the `unknowns`, and in from each toward zero.
pub fn sign_changes(residuals: &Tape, start: &Values, unknowns: &[Symbol], push: Vec<f64>) -> Vec<Values> {
    let (origin, first) = (start.of(unknowns), residuals.values(start));
    let lean = |values: &Values| residuals.values(values).iter().zip(&first).map(|(a, b)| a * b).sum::<f64>();
    let axis = |i: usize, length: f64| (0..origin.len()).map(|j| if i == j { length } else { 0.0 }).collect::<Vec<_>>();
    let axes = 0..if origin.len() > MOST_AXES { 0 } else { origin.len() };
    let strongest = push.iter().fold(f64::MIN_POSITIVE, |most, force| force.abs().max(most));
    let outward =
        [push.iter().map(|force| force / strongest).collect()].into_iter().chain(axes.clone().map(|i| axis(i, 1.0)));

    // A line is a base and a direction, and its points are base + 2^power · direction.
    let mut lines = Vec::new();
    for direction in outward {
        lines.extend(
            [1.0, -1.0].map(|sign| (origin.clone(), direction.iter().map(|x| sign * x).collect(), -50.0..70.0)),
        );
    }
    for direction in [origin.clone()].into_iter().chain(axes.map(|i| axis(i, origin[i]))) {
        lines.push((origin.iter().zip(&direction).map(|(x, own)| x - own).collect(), direction, 0.0..-70.0));
    }
    let crossing = |(base, direction, powers): (Vec<f64>, Vec<f64>, std::ops::Range<f64>)| {
        let at = |power: f64| {
            let mut values = start.clone();
            values
                .assign(unknowns, &base.iter().zip(&direction).map(|(x, d)| x + power.exp2() * d).collect::<Vec<_>>());
            values
        };
        let power = |rung: u32| powers.start + (powers.end - powers.start) * f64::from(rung) / 480.0;
        let rung = (1..=480)
            .take_while(|&rung| !lean(&at(power(rung))).is_nan())
            .find(|&rung| lean(&at(power(rung))) < 0.0)?;
        let (mut before, mut after) = (power(rung - 1), power(rung));
        let largest = lean(&at(before)).max(-lean(&at(after)));
        for _ in 0..20 {
            let middle = (before + after) / 2.0;
            *if lean(&at(middle)) < 0.0 { &mut after } else { &mut before } = middle;
        }
        // The sign changes at a pole too.
        Some(at(after)).filter(|values| -lean(values) <= largest)
    };
    let distance = |values: &Values| values.of(unknowns).iter().zip(&origin).map(|(a, b)| (a - b).powi(2)).sum::<f64>();
    let mut found: Vec<_> = lines.into_iter().filter_map(crossing).collect();
    found.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    found.dedup_by(|a, b| (distance(a) - distance(b)).abs() < 1e-4 * distance(b));
    found
}

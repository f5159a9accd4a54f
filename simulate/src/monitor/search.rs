//! Finds the first time in a step at which a function of the motion is negative, however briefly.

/// A stretch of time this short beside the step is not divided.
const FINEST_SHARE: f64 = 1e-12;

/// Bounds close in on a margin in a few dozen stretches, unless it hugs zero in a way that they cannot follow. After
/// this many, the rest of the step is sampled in [`SAMPLES`] stretches.
const MOST_STRETCHES: u32 = 20_000;
const SAMPLES: f64 = 64.0;

/// A function of time within one step.
pub(super) trait Margin {
    fn at(&mut self, time: f64) -> f64;

    /// A lower bound for the times from `early` to `late`.
    fn least(&mut self, early: f64, late: f64) -> f64;
}

/// The first time after `start`, and up to `end`, at which `margin` is negative.
pub(super) fn first_negative(start: f64, end: f64, margin: &mut impl Margin) -> Option<f64> {
    let finest = (FINEST_SHARE * (end - start)).max(4.0 * f64::EPSILON * start.abs().max(end.abs()));
    // A step may start or end on a crossing, where rounding would keep the bound below zero.
    let edge = finest.max(1e-9 * (end - start));
    // All is clear up to `early`. The stretches that follow it end at `ends`, the nearest last.
    let (mut early, mut ends, mut found, mut stretches) = (start, vec![end], None, 0);
    while let Some(&late) = ends.last() {
        stretches += 1;
        let (value, finest) =
            (margin.at(late), if stretches > MOST_STRETCHES { (end - start) / SAMPLES } else { finest });
        if value < 0.0 {
            // There may be an earlier crossing than the one that is found.
            let time = *found.insert(crossing(early, (late, value), |time| margin.at(time)));
            ends.clear();
            ends.extend(Some(time - edge).filter(|&before| before > early));
        } else if late - early > finest && margin.least(early.max(start + edge).min(late), late) < 0.0 {
            ends.push(0.5 * (early + late));
        } else if stretches <= MOST_STRETCHES
            && late - early <= finest
            && (-1e-300..0.0).contains(&margin.least(early, late))
        {
            // It touches zero between two floats, as abs(x) does, and a comparison with `<=` counts that.
            return Some(late);
        } else {
            early = late;
            ends.pop();
        }
    }
    found
}

/// Narrows a change of sign down to rounding, by the Illinois method, and returns its negative side.
fn crossing(early: f64, mut late: (f64, f64), mut margin: impl FnMut(f64) -> f64) -> f64 {
    let (mut early, mut last_was_late) = ((early, margin(early)), None);
    let resolution = 2.0 * f64::EPSILON * early.0.abs().max(late.0.abs());
    for round in 0..100 {
        let width = late.0 - early.0;
        if width <= 2.0 * resolution {
            break;
        }
        // Halving takes over where the margin jumps, or rests at zero.
        let secant = early.1 / (early.1 - late.1);
        let share = if round < 16 && secant.is_finite() { secant } else { 0.5 };
        let time = (early.0 + share * width).min(late.0 - resolution).max(early.0 + resolution);
        let value = margin(time);
        let (moved, kept) = if value < 0.0 { (&mut late, &mut early) } else { (&mut early, &mut late) };
        *moved = (time, value);
        if last_was_late.replace(value < 0.0) == Some(value < 0.0) {
            kept.1 /= 2.0;
        }
    }
    late.0
}

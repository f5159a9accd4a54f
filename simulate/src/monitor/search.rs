//! Finds the first time in a step at which a function of the motion is negative, however briefly.

/// A stretch of time this short beside the step is not divided.
const FINEST_SHARE: f64 = 1e-12;

/// Bounds close in on a margin in a few dozen stretches, unless it hugs zero in a way that they cannot follow. After
/// this many, the rest of the step is sampled in [`SAMPLES`] stretches.
const MOST_STRETCHES: u32 = 20_000;
const SAMPLES: f64 = 64.0;

/// Sampling halves a stretch no more often than this, and samples no more stretches of a step.
const DEEPEST: u32 = 14;
const MOST_SAMPLED: u32 = 200;

/// A function of time within one step.
pub(crate) trait Margin {
    fn at(&mut self, time: f64) -> f64;

    /// A lower bound for the times from `early` to `late`.
    fn least(&mut self, early: f64, late: f64) -> f64;
}

/// The first time after `start`, and up to `end`, at which `margin` is negative.
pub(crate) fn first_negative(start: f64, end: f64, margin: &mut impl Margin) -> Option<f64> {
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

/// The same for smooth `margins` that have no formula to bound, such as the forces that a solver finds.
///
/// A stretch is halved until its five samples show each margin to be monotonic, or to bend too little to reach zero.
pub(crate) fn first_negative_sample(start: f64, end: f64, mut margins: impl FnMut(f64) -> Vec<f64>) -> Option<f64> {
    let mut sample = |time: f64| (time, margins(time));
    let least = |values: &[f64]| values.iter().copied().fold(f64::INFINITY, f64::min);
    let [a, b, c, d, e] = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| sample(end - (1.0 - share) * (end - start)));
    let (mut pending, mut sampled) = (vec![([c.clone(), d, e], 0), ([a, b, c], 0)], 0);
    while let Some(([a, c, e], depth)) = pending.pop() {
        let (b, d) = (sample(0.5 * (a.0 + c.0)), sample(0.5 * (c.0 + e.0)));
        let samples = [a, b, c, d, e];
        let is_resolved = |index: usize| {
            let values = samples.each_ref().map(|sample| sample.1[index]);
            let rises = [0, 1, 2, 3].map(|i| values[i + 1] - values[i]);
            let bend = [0, 1, 2].map(|i| (rises[i + 1] - rises[i]).abs()).into_iter().fold(0.0, f64::max);
            least(&values) >= bend || least(&rises.map(f64::abs)) > 2.0 * bend
        };
        sampled += 1;
        if depth < DEEPEST && sampled < MOST_SAMPLED && !(0..samples[0].1.len()).all(is_resolved) {
            let [a, b, c, d, e] = samples;
            pending.extend([([c.clone(), d, e], depth + 1), ([a, b, c], depth + 1)]);
        } else if let Some([early, late]) = samples.windows(2).find(|pair| least(&pair[1].1) < 0.0) {
            return Some(crossing(early.0, (late.0, least(&late.1)), |time| least(&sample(time).1)));
        }
    }
    None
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

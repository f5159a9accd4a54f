//! A sweep's result as a curve over one axis, or as a map in colours over two.

use std::fmt::Write;

use qddot_derive::as_title;
use qddot_model::Diagnostic;
use qddot_simulate::{Axis, Ending, Simulation, SweepRow, rounded};

use super::chart::{Scale, axes, chart, image, margin, sheet, text};
use super::style::bounds;

const SIDE: f64 = 512.0;
const CORNER: [f64; 2] = [76.0, 12.0];
const LEVELS: usize = 96;

/// From dark to light, so that it reads in grey too.
const RAMP: [[f64; 3]; 6] =
    [[24., 20., 70.], [84., 40., 135.], [170., 55., 125.], [232., 100., 80.], [250., 175., 70.], [252., 240., 170.]];

const UNSTOPPED: &str = "#e4e7eb";
const FAILED: &str = "#00c2a8";

const MOST_RUNS: f64 = 2048.0 * 2048.0;

/// One column of a sweep, gathered row by row, to be drawn as a curve or a map.
pub struct SweepPlot {
    /// Under their columns' names.
    axes: Vec<Axis>,
    column: (usize, String),
    /// The stop condition, if the column is the time at which it came to hold.
    stop: Option<String>,
    /// A failed run's is NaN, and that of one that never stopped is infinite.
    values: Vec<f64>,
}

impl SweepPlot {
    /// For `column`, which by default is the time if there is a stop condition, and else the first coordinate.
    pub fn new(simulation: &Simulation, column: Option<&str>) -> Result<Self, Diagnostic> {
        let (options, mut names) = (simulation.options(), simulation.sweep_columns());
        let runs: f64 = options.sweep.iter().map(|axis| axis.count as f64).product();
        if runs > MOST_RUNS {
            let runs = rounded(runs, 7);
            return Err(Diagnostic::new(format!(
                "that would be {runs} runs, and a plotted sweep is limited to {MOST_RUNS}"
            )));
        }
        if !(1..=2).contains(&options.sweep.len()) {
            return Err(Diagnostic::new("a plot shows a sweep over one axis or two")
                .help("fix each other with the setting `NAME=VALUE`"));
        }
        names.pop();
        let shown = column.unwrap_or(&names[options.sweep.len() + usize::from(options.stop_when.is_empty())]);
        let index = names.iter().position(|name| name == shown).ok_or_else(|| {
            let error = Diagnostic::new(format!("the sweep has no column `{shown}`"));
            error.suggest(shown, names.iter().map(String::as_str), &format!("it has {}", names.join(", ")))
        })?;
        let axes = options.sweep.iter().zip(&names).map(|(axis, name)| Axis { name: name.clone(), ..*axis }).collect();
        let stop = Some(options.stop_when.join(" or ")).filter(|stop| !stop.is_empty() && shown == "t");
        Ok(Self { axes, column: (index, shown.into()), stop, values: Vec::new() })
    }

    /// Takes the next run.
    pub fn push(&mut self, row: &SweepRow) {
        self.values.extend(match row.summary.ending {
            Ending::Failed(_) => Some(f64::NAN),
            Ending::Finished if self.stop.is_some() => Some(f64::INFINITY),
            _ => row.numbers().nth(self.column.0),
        });
    }

    /// The SVG image of a whole sweep of the model with this `name`.
    pub fn svg(self, name: &str) -> String {
        let (name, quantity) = (as_title(name), self.column.1);
        let heading =
            self.stop.map_or(format!("{name}: final {quantity}"), |stop| format!("{name}: time until {stop}"));
        let [across, up] = &self.axes[..] else {
            let across: Vec<_> = (0..self.axes[0].count).map(|index| self.axes[0].value(index)).collect();
            return sheet(
                &heading,
                &[chart("Sweep", (&self.axes[0].name, &across), &[(quantity, self.values)], 0, &[])],
            );
        };
        map(&heading, [across, up], &quantity, &self.values)
    }
}

fn shade(level: usize) -> String {
    let along = (level as f64 + 0.5) / LEVELS as f64 * (RAMP.len() - 1) as f64;
    let (below, share) = (along as usize, along.fract());
    let [r, g, b] = [0, 1, 2].map(|i| (RAMP[below][i] * (1.0 - share) + RAMP[below + 1][i] * share) as u8);
    format!("#{r:02x}{g:02x}{b:02x}")
}

/// The range of `values`, but for a few tiny ones, as of runs that stop at once, which would take most of the colours.
fn colour_range(values: &[f64]) -> (f64, f64) {
    let mut finite: Vec<_> = values.iter().copied().filter(|value| value.is_finite()).collect();
    finite.sort_unstable_by(f64::total_cmp);
    match bounds(finite.iter().copied()) {
        (low, high) if (0.0..high).contains(&low) && low < 0.01 * finite[finite.len() / 10] => {
            (finite[finite.len() / 10] / 2.0, high)
        }
        range => range,
    }
}

fn map(heading: &str, swept: [&Axis; 2], quantity: &str, values: &[f64]) -> String {
    let (low, high) = colour_range(values);
    let logarithmic = low > 0.0 && high > 20.0 * low;
    let warp = |value: f64| if logarithmic { value.max(low).ln() } else { value };
    let [left, top] = CORNER;
    let bar = Scale::new((warp(low), warp(high)), 0.0, (0.0, LEVELS as f64));
    let level = |&value: &f64| match value {
        _ if value.is_nan() => LEVELS + 1,
        f64::INFINITY => LEVELS,
        _ => (bar.at(warp(value)) as usize).min(LEVELS - 1),
    };
    let levels: Vec<_> = values.iter().map(level).collect();
    let scale = |axis: &Axis, pixels| {
        let half_cell =
            if axis.from == axis.to { 0.5 } else { (axis.to - axis.from) / (2 * axis.count.max(2) - 2) as f64 };
        Scale { values: (axis.from - half_cell, axis.to + half_cell), pixels }
    };
    let (across, up) = (scale(swept[0], (left, left + SIDE)), scale(swept[1], (top + SIDE, top)));
    let mut body = axes(&across, &up, swept.map(|axis| axis.name.as_str())) + &cells(&levels, swept[1].count as usize);

    let (x, height) = (left + SIDE + 24.0, SIDE - 90.0);
    if low <= high {
        body += &text("t", [x, top + 12.0], quantity);
        let bar = Scale { pixels: (top + 26.0 + height, top + 26.0), ..bar };
        for level in 0..LEVELS {
            let (cell, fill) = (height / LEVELS as f64, shade(level));
            let y = bar.pixels.0 - cell * (level + 1) as f64;
            let _ = write!(
                body,
                "<rect x=\"{x}\" y=\"{y:.1}\" width=\"16\" height=\"{:.1}\" fill=\"{fill}\"/>",
                cell + 0.6
            );
        }
        let ticks = if logarithmic { decades(low, high, &bar) } else { bar.ticks(45.0) };
        body.extend(ticks.iter().map(|(y, label)| text("", [x + 22.0, y + 4.0], label)));
    }
    for (level, fill, label, y) in [(LEVELS, UNSTOPPED, "never stopped", 44.0), (LEVELS + 1, FAILED, "failed", 20.0)] {
        if levels.contains(&level) {
            let y = top + SIDE - y;
            let _ = write!(body, "<rect x=\"{x}\" y=\"{y}\" width=\"16\" height=\"16\" fill=\"{fill}\"/>");
            body += &text("", [x + 22.0, y + 12.0], label);
        }
    }
    let shift = (margin(&up) - left).max(0.0);
    image(heading, [shift + x + 130.0, top + SIDE + 48.0], &format!("<g transform=\"translate({shift})\">{body}</g>"))
}

/// Ticks for a logarithmic scale.
fn decades(low: f64, high: f64, bar: &Scale) -> Vec<(f64, String)> {
    let powers = low.log10().floor() as i32..=high.log10().ceil() as i32;
    let digits: &[f64] = if high < 1e4 * low { &[1.0, 2.0, 5.0] } else { &[1.0] };
    let stride = 1 + powers.clone().count() / 16;
    let values = powers.step_by(stride).flat_map(|power| digits.iter().map(move |digit| digit * 10_f64.powi(power)));
    values.filter(|value| (low..=high).contains(value)).map(|value| (bar.at(value.ln()), rounded(value, 2))).collect()
}

/// A path for each colour, of strokes along the stretches of a column that have it.
fn cells(levels: &[usize], rows: usize) -> String {
    let mut paths = vec![String::new(); LEVELS + 2];
    for (x, column) in levels.chunks(rows).enumerate() {
        let mut y = 0;
        for stretch in column.chunk_by(|a, b| a == b) {
            let _ = write!(paths[stretch[0]], "M{x} {y}v{}", stretch.len());
            y += stretch.len();
        }
    }
    let (width, height) = (SIDE * rows as f64 / levels.len() as f64, SIDE / rows as f64);
    let (left, bottom) = (CORNER[0] + width / 2.0, CORNER[1] + SIDE);
    let mut cells =
        format!("<g shape-rendering=\"crispEdges\" transform=\"matrix({width} 0 0 -{height} {left} {bottom})\">");
    let strokes = (0..LEVELS).map(shade).chain([UNSTOPPED.into(), FAILED.into()]);
    for (stroke, data) in strokes.zip(paths).filter(|path| !path.1.is_empty()) {
        let _ = writeln!(cells, "<path stroke=\"{stroke}\" d=\"{data}\"/>");
    }
    cells + "</g>"
}

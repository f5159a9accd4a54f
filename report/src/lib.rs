//! Pictures of a run or a sweep: rows of numbers go in, and SVG or a self-contained HTML page comes out.

mod analysis;
mod chart;
mod map;
mod plots;
mod report;
mod scene;
mod still;

pub use analysis::{
    check_text, equilibrium_document, evaluation_text, linear_formulas_document, linearization_text, number,
};
pub use chart::round_step;
pub use map::sweep_plot;
pub use plots::plot;
pub use report::report;

/// A run, sampled finely enough to draw.
pub struct Trajectory<'a> {
    /// The time is first.
    pub columns: &'a [String],
    /// A value for each column, at each time.
    pub rows: Vec<Vec<f64>>,
}

impl Trajectory<'_> {
    fn column(&self, place: usize) -> Vec<f64> {
        self.rows.iter().map(|row| row[place]).collect()
    }
}

/// The first six are Okabe and Ito's, which readers with any common colour blindness can tell apart.
const COLOURS: [&str; 8] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6f5aa8", "#8c6d31"];

fn colour(place: usize) -> &'static str {
    COLOURS[place % COLOURS.len()]
}

/// `text` as XML or HTML that shows just that text, in an element or an attribute.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            // XML has no way to write these.
            '\0'..='\x08' | '\x0b'..='\x1f' | '\u{fffe}' | '\u{ffff}' => escaped.push(' '),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// The least and the greatest of the finite `values`.
fn bounds(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)))
}

/// `value` to `digits` significant digits, without trailing zeros.
pub fn rounded(value: f64, digits: usize) -> String {
    let value: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if value == 0.0 || (1e-3..1e7).contains(&value.abs()) { format!("{}", value + 0.0) } else { format!("{value:e}") }
}

//! Blocks to text in each format.

mod json;
mod latex;
mod math;
mod python;
mod rows;
mod text;

use std::fmt;

use qddot_algebra::Formula;

use super::{Format, Typesetter};
pub use latex::{Inline, Part};

impl fmt::Display for Typesetter<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let paragraphs = match self.format {
            Format::Text | Format::Ascii => text::paragraphs(self),
            Format::Latex => latex::fragment(self),
            Format::Standalone => latex::standalone(self),
            Format::Markdown => latex::markdown(self),
            Format::Sympy => python::script(self),
            Format::Json => vec![json::object(self)],
        };
        writeln!(out, "{}", paragraphs.join("\n\n"))
    }
}

impl Typesetter<'_> {
    /// Whether a matrix of these entries, with a short name before it, fits on the page.
    pub(super) fn fits(&self, rows: &[Vec<Formula>]) -> bool {
        /// `amsmath` takes no more columns than this.
        const MOST_ROWS: usize = 10;
        let (printer, columns) = (self.printer(), rows.first().map_or(0, Vec::len));
        let width = |entry: &Formula| printer.notation().width(&printer.print(entry));
        let column_width = |column: usize| rows.iter().map(|row| width(&row[column])).fold(0.0, f64::max);
        let (gap, name) = if self.format.is_plain() { (2.0, 14.0) } else { (1.0, 6.0) };
        self.format.is_for_programs()
            || rows.len().max(columns) <= MOST_ROWS
                && (0..columns).map(|column| column_width(column) + gap).sum::<f64>() + name <= self.width()
    }
}

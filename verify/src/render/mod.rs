//! The report for people, as text or as a page. Both give the answer first, then each fault, then every statement.

mod html;
mod mathml;
mod text;
mod words;

pub use text::Text;
pub(crate) use words::on_lines;

use crate::report::{Line, Report, Verdict};

/// How many faults are shown in full.
const MOST_SHOWN: usize = 50;

impl Report {
    /// The wrong statements, and then the unreadable ones.
    fn faults(&self) -> Vec<&Line> {
        let mut faults: Vec<_> = self.lines.iter().filter(|line| line.hint.is_some()).collect();
        faults.sort_by_key(|line| line.verdict != Verdict::Wrong);
        faults
    }

    fn count(&self, verdict: Verdict) -> usize {
        self.lines.iter().filter(|line| line.verdict == verdict).count()
    }

    /// Passes each message through `reword`, as a command does to name its flags.
    pub fn reword(&mut self, reword: impl Fn(&str) -> String) {
        let of_lines = self.lines.iter_mut().flat_map(|line| {
            let labels = line.marks.iter_mut().map(|mark| &mut mark.label);
            let telling = [&mut line.telling.headline].into_iter().chain(&mut line.telling.remarks);
            line.hint.iter_mut().chain(&mut line.notes).chain(labels).chain(telling)
        });
        of_lines.chain(&mut self.notes).for_each(|message| *message = reword(message));
    }
}

impl Line {
    fn is_folded(&self) -> bool {
        matches!(self.verdict, Verdict::Given | Verdict::Aside)
    }

    /// `line 12`, or `line 12 (cell 3)`.
    fn place(&self) -> String {
        format!("line {}{}", self.line, self.cell.map(|cell| format!(" (cell {cell})")).unwrap_or_default())
    }
}

//! Breaking statements into rows that fit the page. A row that goes on from another starts with +, − or =.

use qddot_algebra::{Notation, Piece, Printer};

use super::math::{pieces, prefixed, print};
use crate::block::{Math, Statement};

/// One statement, or several short ones side by side.
pub(super) struct Rows {
    /// What stands before the point at which a group is aligned.
    pub lead: String,
    /// What stands after it, on each row.
    pub rows: Vec<String>,
}

pub(super) struct Page<'p> {
    pub printer: &'p Printer<'p>,
    pub width: f64,
}

impl Page<'_> {
    fn measure(&self, printed: &str) -> f64 {
        self.printer.notation().width(printed)
    }

    fn is_latex(&self) -> bool {
        self.printer.notation() == Notation::Latex
    }

    /// The indentation of a row that starts with a sign.
    fn indent(&self) -> f64 {
        if self.is_latex() { 2.0 } else { 4.0 }
    }

    /// `statements` aligned at their first equals signs if there is room for that, and otherwise at their starts.
    pub fn lay_out(&self, statements: &[Statement]) -> Vec<Rows> {
        let widest = |member: usize| {
            let width = |statement: &Statement| self.measure(&print(self.printer, &statement.members[member]));
            statements.iter().map(width).fold(0.0, f64::max)
        };
        let lead_width = widest(0);
        let aligns = lead_width <= self.width / 4.0
            || !statements.iter().any(Statement::is_equation) && lead_width <= self.width / 2.0
            || self.is_latex() && lead_width + self.measure(" = ") + widest(1) <= self.width;
        if !aligns {
            return statements.iter().map(|statement| self.flush_left(statement)).collect();
        }
        let mut laid: Vec<Rows> = Vec::new();
        for statement in statements {
            let lead = print(self.printer, &statement.members[0]);
            // Only LaTeX moves a short first member over to meet the others.
            let room = |lead: &str| self.width - if self.is_latex() { lead_width } else { self.measure(lead) };
            let rows = self.chain(statement, room(&lead));
            if let (true, [row], Some(Rows { lead: first, rows: before })) =
                (statement.beside, &rows[..], laid.last_mut())
                && let [before] = &mut before[..]
                && let both = format!("{before}{}{lead}{row}", if self.is_latex() { r", \qquad " } else { ",   " })
                && self.measure(&both) <= room(first)
                && !both.contains('\n')
            {
                *before = both;
            } else {
                laid.push(Rows { lead, rows });
            }
        }
        laid
    }

    /// The later members of a chain. One that does not fit beside the one before starts a row of its own.
    fn chain(&self, statement: &Statement, room: f64) -> Vec<String> {
        let (mut rows, sign): (Vec<String>, _) = (Vec::new(), statement.sign(self.printer.notation()));
        for member in &statement.members[1..] {
            let pieces = prefixed(sign, pieces(self.printer, member, room - 2.0 * self.indent()));
            let more =
                if matches!(member, Math::Matrix(_)) { vec![pieces[0].text.clone()] } else { self.fill(&pieces, room) };
            match (rows.last_mut(), &more[..]) {
                (Some(last), [row]) if last.starts_with(" =") && self.measure(last) + self.measure(row) <= room => {
                    last.push_str(row);
                }
                _ => rows.extend(more),
            }
        }
        rows
    }

    fn flush_left(&self, statement: &Statement) -> Rows {
        let member = |(index, member)| {
            let mut pieces = pieces(self.printer, member, self.width - 3.0 * self.indent());
            if index == 0 {
                return pieces;
            }
            // A break before the equals sign is better than one after it.
            pieces.iter_mut().skip(1).for_each(|piece| piece.depth += 1);
            prefixed(statement.sign(self.printer.notation()), pieces)
        };
        let pieces: Vec<_> = statement.members.iter().enumerate().flat_map(member).collect();
        Rows { lead: String::new(), rows: self.fill(&pieces, self.width) }
    }

    /// The best rows for `pieces`: few, of even length, and broken outside brackets.
    pub fn fill(&self, pieces: &[Piece], room: f64) -> Vec<String> {
        let widths: Vec<_> = pieces.iter().map(|piece| self.measure(&piece.text)).collect();
        // For each piece, the least cost of the rows from it on, and where its row then ends.
        let mut best = vec![(0.0, 0); pieces.len() + 1];
        for start in (0..pieces.len()).rev() {
            let mut used = if start == 0 { 0.0 } else { self.indent() };
            let mut shallowest = usize::MAX;
            best[start].0 = f64::INFINITY;
            for end in start + 1..=pieces.len() {
                used += widths[end - 1];
                if used > room && end > start + 1 {
                    break;
                }
                let slack = (1.0 - used / room).powi(2);
                // A bracket that has to be broken should at least open on a row of its own.
                let break_before = |next: &Piece| 1.2 * next.depth as f64 + f64::from(shallowest < next.depth) * 2.0;
                let cost = 1.0 + best[end].0 + pieces.get(end).map_or(0.4 * slack, |next| break_before(next) + slack);
                shallowest = pieces.get(end).map_or(shallowest, |next| shallowest.min(next.depth));
                if cost <= best[start].0 {
                    best[start] = (cost, end);
                }
            }
        }
        let starts = std::iter::successors(Some(0), |&start| Some(best[start].1).filter(|&end| end < pieces.len()));
        starts.map(|start| pieces[start..best[start].1].iter().map(|piece| piece.text.as_str()).collect()).collect()
    }
}

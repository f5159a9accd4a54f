//! Brackets: those that group, and lists and matrices.

use super::expression::{Parsed, Parser};
use super::identifier::{Identifier, run_length};
use crate::read::{Bracket, Break, Fault, Kind, Span};
use crate::syntax::{Form, Id};

/// How many entries `diag` takes.
const MOST_DIAGONAL: usize = 80;

impl Parser<'_, '_> {
    /// `diag(a, b)`.
    pub fn diagonal(&mut self, diagonal: &[Id], start: Span) -> Parsed {
        let diagonal = match (diagonal, self.syntax.form(diagonal[0])) {
            ([_], Form::Matrix { entries, .. }) => entries.clone(),
            _ => diagonal.to_vec(),
        };
        if diagonal.len() > MOST_DIAGONAL {
            return Err(Fault::past_limit(start, format!("this passes the limit of {MOST_DIAGONAL} rows")));
        }
        let (columns, zero) = (diagonal.len(), self.syntax.whole_number(0));
        self.syntax.widen(zero, start);
        let entry = |index| if index % (columns + 1) == 0 { diagonal[index / columns] } else { zero };
        self.node(Form::Matrix { columns, entries: (0..columns * columns).map(entry).collect() }, start)
    }

    /// Whether the next entry is a bold `I`, or one that names nothing else.
    fn sees_identity(&self) -> bool {
        let (run, rest) = self.rest.split_at(run_length(self.rest));
        let name = Identifier::of(run);
        let ends = rest.first().is_none_or(|next| next.kind.is_one_of(",;") || matches!(next.kind, Kind::Break(_)));
        ends && name.text == "I" && (name.style.is_some() || self.scope.find(self.syntax, &name).is_none())
    }

    /// A 1, which among blocks is the identity.
    fn identity(&mut self) -> Id {
        let (one, span) = (self.syntax.whole_number(1), self.here());
        self.syntax.widen(one, span);
        self.advance(run_length(self.rest));
        one
    }

    /// The rows of the list or matrix in the bracket that comes next.
    pub fn rows(&mut self) -> Parsed<Vec<Vec<Id>>> {
        let inner = self.bracketed()?;
        // An entry of a matrix is a scalar, though its letter may name a matrix too.
        let is_list = inner.iter().any(|token| token.kind.is_one_of(",;") || matches!(token.kind, Kind::Break(_)));
        let outer = self.prefers_matrices;
        self.prefers_matrices &= !is_list;
        let rows = self.within(inner, |parser| {
            while parser.eat(&Kind::Break(Break::Row)) {}
            let mut rows = vec![Vec::new()];
            while let Some(row) = rows.last_mut() {
                row.push(if is_list && parser.sees_identity() { parser.identity() } else { parser.sum()? });
                let comma = parser.eat(&Kind::Operator(','));
                if matches!(parser.rest, [cell, row, ..] if [&cell.kind, &row.kind] == [Break::Cell, Break::Row].map(Kind::Break).each_ref()) {
                    parser.advance(1);
                }
                let ends_row = parser.eat(&Kind::Operator(';')) || parser.eat(&Kind::Break(Break::Row));
                while ends_row && parser.eat(&Kind::Break(Break::Row)) {}
                if !(comma || ends_row || parser.eat(&Kind::Break(Break::Cell))) || parser.rest.is_empty() {
                    break;
                }
                rows.extend(ends_row.then(Vec::new));
            }
            Ok(rows)
        });
        self.prefers_matrices = outer;
        rows
    }

    pub fn brackets(&mut self) -> Parsed {
        let (start, opened) = (self.here(), self.peek().cloned());
        let mut rows = self.rows()?;
        if let [row] = &rows[..] {
            if let [only] = row[..] {
                if opened != Some(Kind::Open(Bracket::Argument)) {
                    self.syntax.widen(only, start.to(self.last));
                }
                return Ok(only);
            }
            let inner_row = |&id: &Id| match self.syntax.form(id) {
                Form::Matrix { columns: 1, entries } => entries.clone(),
                _ => vec![id],
            };
            if opened != Some(Kind::Open(Bracket::Matrix)) {
                rows = row.iter().map(inner_row).collect();
            }
        }
        let columns = rows[0].len();
        if rows.iter().any(|row| row.len() != columns) {
            return Err(Fault::new(start.to(self.last), "the rows of this matrix differ in length"));
        }
        self.node(Form::Matrix { columns, entries: rows.concat() }, start)
    }
}

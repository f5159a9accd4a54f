//! Showing a matrix: whole if it fits on the page, and otherwise entry by entry.

use qddot_algebra::{Expr, Formula, Graph, Spelling, Symbol};

use super::Typesetter;
use super::block::{Block, Math, Role, Statement};
use super::names::{Kind, Label};

/// How the entries of a matrix are named, if they have to be.
#[derive(Clone, Copy)]
pub(super) struct EntryNaming<'a> {
    /// The letter, and others for when the model has taken it.
    pub stems: &'a [&'a str],
    /// What comes before the row and column in the subscript.
    pub prefix: &'a [Label],
    pub symmetric: bool,
}

impl<'a> EntryNaming<'a> {
    pub fn called(stems: &'a [&'a str]) -> Self {
        Self { stems, prefix: &[], symmetric: false }
    }
}

/// A matrix as the reader has seen it.
#[derive(Clone)]
pub(super) struct ShownMatrix {
    /// `None` if even a matrix of names was too large for the page.
    pub name: Option<Symbol>,
    pub entries: Vec<Vec<Formula>>,
}

impl ShownMatrix {
    pub fn exprs(&self, graph: &Graph) -> Vec<Vec<Expr>> {
        self.entries.iter().map(|row| row.iter().map(|entry| entry.to_expr(graph)).collect()).collect()
    }
}

/// `entries` as a matrix of one column.
pub(super) fn column(entries: &[Expr]) -> Vec<Vec<Expr>> {
    entries.iter().map(|&entry| vec![entry]).collect()
}

impl Typesetter<'_> {
    /// Adds the definition of a new matrix, called `name` unless that is taken. If it is too wide for the page, its
    /// entries are listed.
    pub fn matrix(&mut self, name: &str, rows: &[Vec<Expr>]) -> Symbol {
        let symbol = self.declare(name, Kind::Array);
        self.show_matrix(symbol, EntryNaming::called(&[&Spelling::of(name).stem]), rows);
        symbol
    }

    /// Defines the matrix `name`, or as much of it as the page can hold.
    pub(super) fn show_matrix(&mut self, name: Symbol, naming: EntryNaming, rows: &[Vec<Expr>]) -> ShownMatrix {
        let mut entries = self.write_matrix(rows, naming.symmetric);
        if !self.fits(&entries) {
            entries = self.name_entries(naming, entries);
        }
        let name = self.fits(&entries).then_some(name);
        self.state(name.iter().map(|&name| Statement::definition(name, Math::Matrix(entries.clone()))).collect());
        ShownMatrix { name, entries }
    }

    /// Defines the entries of a matrix, and not the matrix itself. `words` announce them, if any needs a name.
    pub(super) fn show_entries(&mut self, words: &str, naming: EntryNaming, rows: &[Vec<Expr>]) -> ShownMatrix {
        self.prose(words);
        let shown = self.list_entries(naming, rows);
        self.blocks.pop_if(|block| matches!(block, Block::Prose(_)));
        shown
    }

    pub(super) fn list_entries(&mut self, naming: EntryNaming, rows: &[Vec<Expr>]) -> ShownMatrix {
        let entries = self.write_matrix(rows, naming.symmetric);
        ShownMatrix { name: None, entries: self.name_entries(naming, entries) }
    }

    fn write_matrix(&mut self, rows: &[Vec<Expr>], symmetric: bool) -> Vec<Vec<Formula>> {
        let first = |row: usize| if symmetric { row } else { 0 };
        let flat: Vec<_> = rows.iter().enumerate().flat_map(|(row, entries)| &entries[first(row)..]).copied().collect();
        let mut written = self.writer.write_all(&flat).into_iter();
        let mut entries: Vec<Vec<Formula>> = Vec::new();
        for (row, exprs) in rows.iter().enumerate() {
            let mirrored = entries[..first(row)].iter().map(|above| above[row].clone());
            entries.push(mirrored.chain(written.by_ref().take(exprs.len() - first(row))).collect());
        }
        entries
    }

    /// Whether `entry` is one symbol or number, no longer than a name for it would be.
    fn is_plain(&self, entry: &Formula) -> bool {
        let (printer, most) = (self.printer(), if self.format.is_plain() { 6.0 } else { 2.6 });
        let unsigned = if let Formula::Negative(inner) = entry { inner } else { entry };
        matches!(unsigned, Formula::Symbol(_) | Formula::Number(_))
            && printer.notation().width(&printer.print(unsigned)) <= most
    }

    /// Lists the entries that are not plain, and returns the matrix with their names in it.
    fn name_entries(&mut self, naming: EntryNaming, mut entries: Vec<Vec<Formula>>) -> Vec<Vec<Formula>> {
        let columns = entries.first().map_or(0, Vec::len);
        let indices = (0..entries.len()).flat_map(|row| (0..columns).map(move |column| (row, column)));
        // A rotation's entries have their names already, and M's should not go by those of other things.
        let is_term = |part: &Formula| {
            naming.prefix.is_empty() && matches!(part, Formula::Symbol(name) if self.writer.is_term(*name))
        };
        let is_plain =
            |entry: &Formula| self.is_plain(entry) && !is_term(entry) && !entry.parts().into_iter().any(is_term);
        let indices: Vec<_> = indices
            .filter(|&(row, column)| !is_plain(&entries[row][column]) && (row <= column || !naming.symmetric))
            .collect();
        let subscript = |&(row, column): &(usize, usize)| {
            [naming.prefix, &[Label::number(row), Label::number(column)][..columns.min(2)]].concat()
        };
        let subscripts: Vec<_> = indices.iter().map(subscript).collect();
        let names = self.writer.names.family(naming.stems, &subscripts, Kind::Scalar);
        let mut definitions = Vec::new();
        for ((row, column), name) in indices.into_iter().zip(names) {
            let value = std::mem::replace(&mut entries[row][column], Formula::Symbol(name));
            definitions.push(Statement::new(Role::Term, name, [value.into()]));
            if naming.symmetric {
                entries[column][row] = Formula::Symbol(name);
            }
        }
        self.state(definitions);
        entries
    }
}

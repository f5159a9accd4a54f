//! Small linear systems by Cramer's rule. The one division is by the determinant, so the answer holds wherever the
//! system is regular, and it is the form in which common factors cancel.

use qddot_algebra::{Expr, Graph, Symbol};
use rustc_hash::FxHashMap;

use super::without;

/// More minors than this would never simplify to something short.
const MOST_MINORS: usize = 600;

/// A solution as numerators over one determinant.
pub(super) struct Cramer {
    pub numerators: Vec<Expr>,
    pub determinant: Expr,
}

impl Cramer {
    /// Solves `matrix` x = `right`. `None` if the system is too large, not square, or singular.
    pub fn solve(graph: &Graph, matrix: &[Vec<Expr>], right: &[Expr]) -> Option<Self> {
        if matrix.len() > u64::BITS as usize || matrix.iter().any(|row| row.len() != matrix.len()) {
            return None;
        }
        let with_right = |column: usize| {
            let mut matrix = matrix.to_vec();
            matrix.iter_mut().zip(right).for_each(|(row, &entry)| row[column] = entry);
            minor(graph, &matrix, 0, &mut FxHashMap::default())
        };
        let determinant =
            minor(graph, matrix, 0, &mut FxHashMap::default()).filter(|&value| !graph.all_vanish(&[value]))?;
        Some(Self { numerators: (0..matrix.len()).map(with_right).collect::<Option<_>>()?, determinant })
    }

    /// Finds the `unknowns` that make each of `residuals`, which are linear in them, zero.
    pub fn of(graph: &Graph, residuals: &[Expr], unknowns: &[Symbol]) -> Option<Self> {
        let right: Vec<_> = without(graph, residuals, unknowns).into_iter().map(|rest| graph.neg(rest)).collect();
        Self::solve(graph, &graph.jacobian(residuals, unknowns), &right)
    }

    pub fn quotients(&self, graph: &Graph) -> Vec<Expr> {
        self.numerators.iter().map(|&numerator| graph.div(numerator, self.determinant)).collect()
    }
}

/// The sets of unknowns that a symmetric `matrix` couples, each in order.
pub(super) fn coupled_sets(matrix: &[Vec<Expr>]) -> Vec<Vec<usize>> {
    let mut sets: Vec<Vec<usize>> = Vec::new();
    for (place, row) in matrix.iter().enumerate() {
        let touched = sets.extract_if(.., |set| set.iter().any(|&other| row[other] != Expr::ZERO));
        let mut joined: Vec<_> = touched.flatten().chain([place]).collect();
        joined.sort_unstable();
        sets.push(joined);
    }
    sets
}

/// The cofactors of a square `matrix` of a few rows.
pub(super) fn cofactors(graph: &Graph, matrix: &[Vec<Expr>]) -> Vec<Vec<Expr>> {
    let cofactor = |row: usize, column: usize| {
        let mut replaced = matrix.to_vec();
        replaced[row] = (0..matrix.len()).map(|place| graph.integer((place == column).into())).collect();
        minor(graph, &replaced, 0, &mut FxHashMap::default()).expect("a few rows have few minors")
    };
    (0..matrix.len()).map(|row| (0..matrix.len()).map(|column| cofactor(row, column)).collect()).collect()
}

/// The determinant of the last rows of `matrix`, without the columns in the set `used`.
fn minor(graph: &Graph, matrix: &[Vec<Expr>], used: u64, known: &mut FxHashMap<u64, Expr>) -> Option<Expr> {
    let Some(row) = matrix.get(used.count_ones() as usize) else { return Some(Expr::ONE) };
    if let Some(&value) = known.get(&used) {
        return Some(value);
    }
    let mut sum = Expr::ZERO;
    for (place, column) in (0..row.len()).filter(|column| used >> column & 1 == 0).enumerate() {
        if row[column] != Expr::ZERO {
            let term = graph.mul(row[column], minor(graph, matrix, used | 1 << column, known)?);
            sum = if place % 2 == 0 { graph.add(sum, term) } else { graph.sub(sum, term) };
        }
    }
    known.insert(used, sum);
    (known.len() <= MOST_MINORS).then_some(sum)
}

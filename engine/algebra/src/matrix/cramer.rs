//! Cramer's rule. Its one division is by the determinant, so the answer holds wherever the system is regular.

use rustc_hash::FxHashMap;

use crate::{Expr, Graph};

/// More minors than this would never simplify to something short.
const MOST_MINORS: usize = 600;

/// A solution as numerators over one determinant.
#[derive(Clone, Debug)]
pub struct Cramer {
    /// For each unknown, the determinant with the right side in its column.
    pub numerators: Vec<Expr>,
    /// That of the matrix.
    pub determinant: Expr,
}

impl Cramer {
    /// Up to this many unknowns, the rule costs less than elimination.
    pub const LARGEST_CHEAP: usize = 4;

    /// Solves `matrix` x = `right`; `None` if the matrix is not square, or has too many minors.
    pub fn solve(graph: &Graph, matrix: &[Vec<Expr>], right: &[Expr]) -> Option<Self> {
        if matrix.len() > u64::BITS as usize || matrix.iter().any(|row| row.len() != matrix.len()) {
            return None;
        }
        let with_right = |column: usize| {
            let mut matrix = matrix.to_vec();
            matrix.iter_mut().zip(right).for_each(|(row, &entry)| row[column] = entry);
            minor(graph, &matrix, 0, &mut FxHashMap::default())
        };
        let determinant = minor(graph, matrix, 0, &mut FxHashMap::default())?;
        Some(Self { numerators: (0..matrix.len()).map(with_right).collect::<Option<_>>()?, determinant })
    }

    /// The unknowns.
    pub fn quotients(&self, graph: &Graph) -> Vec<Expr> {
        self.numerators.iter().map(|&numerator| graph.expr(numerator / self.determinant)).collect()
    }
}

/// The cofactors of a square `matrix` of a few rows.
pub fn cofactors(graph: &Graph, matrix: &[Vec<Expr>]) -> Vec<Vec<Expr>> {
    let cofactor = |row: usize, column: usize| {
        let mut replaced = matrix.to_vec();
        replaced[row] = (0..matrix.len()).map(|other| graph.integer((other == column).into())).collect();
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
    for (index, column) in (0..row.len()).filter(|column| used >> column & 1 == 0).enumerate() {
        if row[column] != Expr::ZERO {
            let term = graph.expr(row[column] * minor(graph, matrix, used | 1 << column, known)?);
            sum = if index % 2 == 0 { graph.expr(sum + term) } else { graph.expr(sum - term) };
        }
    }
    known.insert(used, sum);
    (known.len() <= MOST_MINORS).then_some(sum)
}

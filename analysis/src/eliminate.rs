//! Linear equations solved in formulas that hold near one state, whose numbers choose the pivots.

use qddot_algebra::{Expr, Graph, Tape, Values};

/// Elimination in formulas takes the cube of this in nodes, and nobody reads more.
pub const MOST_COORDINATES: usize = 30;

/// Rows after Gauss–Jordan elimination.
pub struct Reduced {
    /// Each has 1 in its own pivot's column and 0 in the others'.
    pub rows: Vec<Vec<Expr>>,
    /// The column of each row's pivot.
    pub pivots: Vec<usize>,
}

impl Reduced {
    /// The row whose pivot is in `column`.
    pub fn row_for(&self, column: usize) -> Option<&[Expr]> {
        self.pivots.iter().position(|&pivot| pivot == column).map(|row| &self.rows[row][..])
    }
}

/// Eliminates among the first `unknowns` columns. Rows that have no pivot there at `state` are dropped.
pub fn reduce(graph: &Graph, mut rows: Vec<Vec<Expr>>, unknowns: usize, state: &Values) -> Reduced {
    const CANCELLED: f64 = 1e-12;
    let mut numbers: Vec<Vec<f64>> = rows.iter().map(|row| values_or_zero(graph, &row[..unknowns], state)).collect();
    let of_rows: Vec<f64> = numbers.iter().map(|row| row.iter().fold(0.0, |most, x| x.abs().max(most))).collect();
    let of_columns: Vec<f64> =
        (0..unknowns).map(|j| numbers.iter().map(|row| row[j].abs()).fold(0.0, f64::max)).collect();
    let mut pivots = vec![None; rows.len()];
    loop {
        // A plain number keeps the formulas free of quotients; otherwise the entry that leads its row and column is safest.
        let open = (0..rows.len()).filter(|&i| pivots[i].is_none()).flat_map(|i| (0..unknowns).map(move |j| (i, j)));
        let merit = |i: usize, j: usize| {
            (graph.as_number(rows[i][j]).is_some(), numbers[i][j] / of_rows[i] * (numbers[i][j] / of_columns[j]))
        };
        let usable = open.filter(|&(i, j)| numbers[i][j] != 0.0).map(|(i, j)| (merit(i, j), i, j));
        let Some((_, row, column)) = usable.reduce(|best, next| if next.0 > best.0 { next } else { best }) else {
            break;
        };
        let pivot_row: Vec<_> = rows[row].iter().map(|&entry| graph.div(entry, rows[row][column])).collect();
        let pivot_numbers: Vec<_> = numbers[row].iter().map(|entry| entry / numbers[row][column]).collect();
        for (formulas, numbers) in rows.iter_mut().zip(&mut numbers).filter(|(row, _)| row[column] != Expr::ZERO) {
            let (factor, number) = (formulas[column], numbers[column]);
            for (entry, &own) in formulas.iter_mut().zip(&pivot_row).filter(|(_, own)| **own != Expr::ZERO) {
                *entry = graph.sub(*entry, graph.mul(factor, own));
            }
            for (entry, own) in numbers.iter_mut().zip(&pivot_numbers) {
                *entry = Some(*entry - number * own).filter(|rest| rest.abs() > CANCELLED * entry.abs()).unwrap_or(0.0);
            }
        }
        (rows[row], pivots[row]) = (pivot_row, Some(column));
    }
    let (rows, pivots) = rows.into_iter().zip(pivots).filter_map(|(row, pivot)| Some((row, pivot?))).unzip();
    Reduced { rows, pivots }
}

fn values_or_zero(graph: &Graph, exprs: &[Expr], state: &Values) -> Vec<f64> {
    let tape = Tape::new(graph, exprs);
    let trace = tape.trace_values(state);
    tape.roots().iter().map(|&root| if trace[root].is_finite() { trace[root] } else { 0.0 }).collect()
}

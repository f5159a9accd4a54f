//! Linear equations solved in formulas that hold near one state, whose numbers choose the pivots.

use qddot_algebra::{Expr, Graph, Tape, Values};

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
    const NEGLIGIBLE: f64 = 1e-9;
    let mut numbers: Vec<Vec<f64>> = rows.iter().map(|row| values_or_zero(graph, &row[..unknowns], state)).collect();
    let sizes: Vec<f64> = (0..unknowns).map(|j| numbers.iter().map(|row| row[j].abs()).fold(0.0, f64::max)).collect();
    let mut pivots = vec![None; rows.len()];
    loop {
        // A plain number keeps the formulas free of quotients; otherwise the largest entry is the safest.
        let open = (0..rows.len()).filter(|&i| pivots[i].is_none()).flat_map(|i| (0..unknowns).map(move |j| (i, j)));
        let usable = open.filter(|&(i, j)| numbers[i][j].abs() > NEGLIGIBLE * sizes[j]);
        let merit = |&(i, j): &(usize, usize)| (graph.as_number(rows[i][j]).is_some(), numbers[i][j].abs() / sizes[j]);
        let better = |best, next| if merit(&next) > merit(&best) { next } else { best };
        let Some((row, column)) = usable.reduce(better) else { break };
        let pivot_row: Vec<_> = rows[row].iter().map(|&entry| graph.div(entry, rows[row][column])).collect();
        let pivot_numbers: Vec<_> = numbers[row].iter().map(|entry| entry / numbers[row][column]).collect();
        for (formulas, numbers) in rows.iter_mut().zip(&mut numbers) {
            let (factor, number) = (formulas[column], numbers[column]);
            formulas
                .iter_mut()
                .zip(&pivot_row)
                .for_each(|(entry, &own)| *entry = graph.sub(*entry, graph.mul(factor, own)));
            numbers.iter_mut().zip(&pivot_numbers).for_each(|(entry, own)| *entry -= number * own);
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

//! Linear equations: in numbers by Gram and Schmidt, and in expressions by Gauss and Jordan.

use qddot_algebra::{Expr, Graph, Symbol};

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub(crate) fn norm(a: &[f64]) -> f64 {
    dot(a, a).sqrt()
}

/// Equations row · x = target, kept as orthonormal rows.
#[derive(Clone, Default)]
pub(crate) struct Planes(Vec<(Vec<f64>, f64)>);

impl Planes {
    /// Adds an equation, unless its row depends on the earlier ones.
    pub fn add(&mut self, mut row: Vec<f64>, mut target: f64) -> bool {
        let before = norm(&row);
        // The second pass removes what rounding left of the first.
        for (earlier, earlier_target) in self.0.iter().chain(&self.0) {
            let share = dot(&row, earlier);
            row.iter_mut().zip(earlier).for_each(|(entry, other)| *entry -= share * other);
            target -= share * earlier_target;
        }
        let length = norm(&row);
        let independent = length > 1e-8 * before;
        if independent {
            self.0.push((row.iter().map(|entry| entry / length).collect(), target / length));
        }
        independent
    }

    /// The solution that is nearest to `x`.
    pub fn nearest(&self, mut x: Vec<f64>) -> Vec<f64> {
        for (row, target) in &self.0 {
            let short = target - dot(row, &x);
            x.iter_mut().zip(row).for_each(|(x, entry)| *x += short * entry);
        }
        x
    }
}

/// Clears each of the first `columns` of `rows` but for a 1 in one row, and says in which. The earliest row whose
/// entry `is_nonzero` is taken.
pub(crate) fn eliminate(
    graph: &Graph,
    rows: &mut [Vec<Expr>],
    columns: usize,
    is_nonzero: impl Fn(Expr) -> bool,
) -> Vec<Option<usize>> {
    let mut pivots = Vec::new();
    for column in 0..columns {
        let usable = |&row: &usize| {
            !pivots.contains(&Some(row)) && rows[row][column] != Expr::ZERO && is_nonzero(rows[row][column])
        };
        let chosen = (0..rows.len()).find(usable);
        pivots.push(chosen);
        let Some(chosen) = chosen else { continue };
        let pivot: Vec<_> = rows[chosen].iter().map(|&entry| graph.div(entry, rows[chosen][column])).collect();
        for row in rows.iter_mut().filter(|row| row[column] != Expr::ZERO) {
            let factor = row[column];
            row.iter_mut().zip(&pivot).for_each(|(entry, &above)| *entry = graph.sub(*entry, graph.mul(factor, above)));
        }
        rows[chosen] = pivot;
    }
    pivots
}

/// Those of `unknowns` that the linear `equations` determine, each in terms of the rest.
pub(crate) fn solve(
    graph: &Graph,
    equations: &[Expr],
    unknowns: &[Symbol],
    is_nonzero: impl Fn(Expr) -> bool,
) -> Vec<(Symbol, Expr)> {
    let zeros: Vec<_> = unknowns.iter().map(|&unknown| (unknown, Expr::ZERO)).collect();
    let mut rows = graph.jacobian(equations, unknowns);
    rows.iter_mut().zip(graph.substitute(equations, &zeros)).for_each(|(row, constant)| row.push(constant));
    let pivots = eliminate(graph, &mut rows, unknowns.len(), is_nonzero);
    let free =
        |(&unknown, pivot): (&Symbol, &Option<usize>)| if pivot.is_none() { graph.symbol(unknown) } else { Expr::ZERO };
    let rest: Vec<_> = unknowns.iter().zip(&pivots).map(free).chain([Expr::ONE]).collect();
    unknowns
        .iter()
        .zip(pivots)
        .filter_map(|(&unknown, row)| Some((unknown, graph.neg(graph.dot(&rows[row?], &rest)))))
        .collect()
}

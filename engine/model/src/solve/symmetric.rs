//! Sparse LDLᵀ in a fixed order.

use qddot_algebra::{Expr, Graph, Pivot};

use super::reference::at_usual_angles;

/// Solves a symmetric system whose first `definite` rows and columns are positive definite, with nothing positive on
/// the rest of the diagonal.
///
/// That block goes from its last row to its first, which for a tree is from the leaves up and fills nothing in. What is
/// left is the Schur complement, negative definite, so no pivot vanishes unless the system is singular.
pub(super) fn solve_symmetric(
    graph: &Graph,
    mut matrix: Vec<Vec<Expr>>,
    mut right: Vec<Expr>,
    definite: usize,
    names: &[String],
) -> (Vec<Expr>, Vec<Pivot>) {
    let order: Vec<_> = (0..definite).rev().chain(definite..right.len()).collect();
    let (mut scales, mut pivots, mut factors) = (Vec::new(), Vec::new(), Vec::new());
    for (step, &k) in order.iter().enumerate() {
        if step == 0 || step == definite {
            scales = (0..right.len()).map(|i| matrix[i][i]).collect();
        }
        if step == definite {
            let usual = at_usual_angles(graph, &scales[definite..]);
            scales.splice(definite.., usual);
        }
        let coupled: Vec<_> = order[step + 1..].iter().copied().filter(|&i| matrix[k][i] != Expr::ZERO).collect();
        let (pivot, reciprocal) = (matrix[k][k], graph.div(Expr::ONE, matrix[k][k]));
        let column: Vec<_> = coupled.iter().map(|&i| (i, graph.mul(matrix[k][i], reciprocal))).collect();
        for (place, &(i, factor)) in column.iter().enumerate() {
            for &j in &coupled[place..] {
                matrix[i][j] = graph.sub(matrix[i][j], graph.mul(factor, matrix[k][j]));
                matrix[j][i] = matrix[i][j];
            }
            right[i] = graph.sub(right[i], graph.mul(factor, right[k]));
        }
        right[k] = if coupled.is_empty() { graph.div(right[k], pivot) } else { graph.mul(right[k], reciprocal) };
        pivots.push(Pivot::new(pivot, scales[k], &names[k]));
        factors.push(column);
    }
    for (&k, column) in order.iter().zip(&factors).rev() {
        right[k] = column.iter().fold(right[k], |rest, &(i, factor)| graph.sub(rest, graph.mul(factor, right[i])));
    }
    (right, pivots)
}

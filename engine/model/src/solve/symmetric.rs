//! Sparse LDLᵀ in a fixed order.

use qddot_algebra::{Expr, Function, Graph, Node, Pivot, Rational, Tape};

/// Solves a symmetric system whose first `definite` rows and columns are positive definite, with zeros on the rest of
/// the diagonal.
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

/// Each of `sizes` at a pose that is in no way special, if it varies through angles alone.
///
/// A whole row of K can vanish, as in a linkage that lies flat, and its pivot is then as small as its own diagonal.
fn at_usual_angles(graph: &Graph, sizes: &[Expr]) -> Vec<Expr> {
    let varying = graph.symbols_in(sizes).into_iter().filter(|&symbol| !graph.info(symbol).constant);
    let angle = |place: u64| graph.number(Rational::from(61 + 47 * place * place + 29 * place) / Rational::from(101));
    let pose: Vec<_> = varying.zip((0..).map(angle)).collect();
    let has_length = Tape::new(graph, sizes).fold(|_, node: Node<&bool>| match node {
        Node::Symbol(symbol) => !graph.info(symbol).constant,
        Node::Call(Function::Sin | Function::Cos, _) => false,
        _ => node.operands().any(|&&has_length| has_length),
    });
    let usual = graph.substitute(sizes, &pose);
    (0..sizes.len()).map(|i| if has_length[i] { sizes[i] } else { usual[i] }).collect()
}

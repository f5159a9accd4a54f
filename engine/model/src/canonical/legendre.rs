//! Legendre's transform of L in some of the rates, as the sum of squares that a textbook gives.

use qddot_algebra::{Budget, Cramer, Expr, Graph, Simplifier, Symbol, Tape};

use crate::equations::zeroed;
use crate::{Diagnostic, Equations, ErrorKind};

/// Σ p q' − L over some coordinates, with their momenta in place of their rates.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Legendre {
    /// Each rate, in the momenta.
    pub rates: Vec<Expr>,
    /// The terms that hold the momenta. They add up to the transform, with `rest`.
    pub terms: Vec<Expr>,
    /// −L where these rates are 0.
    pub rest: Expr,
}

/// Simplifies until that first fails, after which the rest would fail too.
pub(super) struct Tidier<'g>(&'g Graph, Option<Simplifier<'g>>);

impl<'g> Tidier<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        Self(graph, Some(Simplifier::new(graph, Budget::quick().with_work(300_000))))
    }

    pub fn tidy(&mut self, expr: Expr) -> Expr {
        let formula = self.1.as_mut().and_then(|simplifier| simplifier.tidy(expr).ok());
        self.1.take_if(|_| formula.is_none());
        formula.map_or(expr, |formula| formula.to_expr(self.0))
    }
}

impl Equations {
    /// The transform in the rates of the coordinates at `indices`, whose momenta are called `momenta`.
    ///
    /// It is an error if the momenta do not determine the rates, or do so in no closed form.
    pub fn legendre(&self, indices: &[usize], momenta: &[Symbol]) -> Result<Legendre, Diagnostic> {
        let (graph, mut tidier) = (self.graph(), Tidier::new(self.graph()));
        let rates: Vec<_> = indices.iter().map(|&index| self.coordinates[index].rate).collect();
        let definitions = graph.gradient(self.lagrangian, &rates);
        let matrix = graph.jacobian(&definitions, &rates);
        let holds_rates = |entry: &&Expr| graph.mentions(**entry, &rates);
        let changes = |entry: &Expr| !graph.all_vanish(&graph.gradient(*entry, &rates));
        if let Some(row) = matrix.iter().position(|row| row.iter().filter(holds_rates).any(changes)) {
            let name = graph.name(self.coordinates[indices[row]].symbol);
            let message = format!("the momentum of `{name}` is not linear in the rates, and cannot be solved for them");
            return Err(Diagnostic::new(message).with_kind(ErrorKind::NoSolution));
        }
        let at_rest = |roots: &[Expr]| graph.without_hidden_zeros(&graph.substitute(roots, &zeroed(&rates)));
        let matrix = matrix.iter().map(|row| at_rest(row).into_iter().map(|entry| tidier.tidy(entry)).collect());
        let matrix = matrix.collect();
        let excess = momenta.iter().zip(at_rest(&definitions)).map(|(&p, rest)| graph.expr(p - tidier.tidy(rest)));
        let excess = excess.collect();
        let (solved, terms) = complete_squares(graph, &mut tidier, matrix, excess).map_err(|row| {
            let name = graph.name(rates[row]);
            Diagnostic::new(format!("the Legendre map is singular: the momenta do not determine `{name}`"))
                .help("give every coordinate some inertia of its own, or use Lagrange's equations")
                .with_kind(ErrorKind::NoSolution)
        })?;
        Ok(Legendre { rates: solved, terms, rest: graph.expr(-at_rest(&[self.lagrangian])[0]) })
    }
}

/// Solves `matrix` x = `right`, and gives ½ x·`right` as a square for each unknown. The error is an unknown that is
/// not determined.
///
/// The shortest pivot goes first, which for a top gives p_ψ²/(2 I₃) + (p_φ − p_ψ cos θ)²/(2 I₁ sin² θ).
fn complete_squares(
    graph: &Graph,
    tidier: &mut Tidier,
    mut matrix: Vec<Vec<Expr>>,
    mut right: Vec<Expr>,
) -> Result<(Vec<Expr>, Vec<Expr>), usize> {
    let (mut open, mut steps): (Vec<_>, Vec<_>) = ((0..right.len()).collect(), Vec::new());
    let (mut values, mut terms) = (vec![Expr::ZERO; right.len()], vec![Expr::ZERO; right.len()]);
    loop {
        let is_zero = graph.vanish(&open.iter().map(|&k| matrix[k][k]).collect::<Vec<_>>());
        let usable = open.iter().zip(is_zero).filter(|(_, is_zero)| !is_zero).map(|(&k, _)| k);
        let Some(pivot) = usable.rev().min_by_key(|&k| Tape::new(graph, &[matrix[k][k]]).steps().len()) else { break };
        open.retain(|&k| k != pivot);
        let coupled: Vec<_> = open.iter().copied().filter(|&k| matrix[pivot][k] != Expr::ZERO).collect();
        let factors: Vec<_> =
            coupled.iter().map(|&k| (k, tidier.tidy(graph.expr(matrix[pivot][k] / matrix[pivot][pivot])))).collect();
        for (place, &(i, factor)) in factors.iter().enumerate() {
            right[i] = graph.expr(right[i] - factor * right[pivot]);
            for &j in &coupled[place..] {
                let entry = tidier.tidy(graph.expr(matrix[i][j] - factor * matrix[pivot][j]));
                (matrix[i][j], matrix[j][i]) = (entry, entry);
            }
        }
        terms[pivot] = graph.expr(graph.powi(right[pivot], 2) / (2 * matrix[pivot][pivot]));
        steps.push((pivot, factors));
    }
    // What is left has no diagonal, and may be regular all the same, as for L = x' y'.
    if let Some(&first) = open.first() {
        let rest: Vec<Vec<_>> = open.iter().map(|&i| open.iter().map(|&j| matrix[i][j]).collect()).collect();
        let sides: Vec<_> = open.iter().map(|&i| right[i]).collect();
        let solution = Cramer::solve(graph, &rest, &sides).filter(|found| !graph.all_vanish(&[found.determinant]));
        let solved = solution.ok_or(first)?.quotients(graph);
        terms[first] = graph.expr(graph.dot(&solved, &sides) / 2);
        open.iter().zip(solved).for_each(|(&k, value)| values[k] = value);
    }
    for (pivot, factors) in steps.into_iter().rev() {
        let others = graph.sum(factors.into_iter().map(|(k, factor)| graph.expr(factor * values[k])));
        values[pivot] = graph.expr(right[pivot] / matrix[pivot][pivot] - others);
    }
    terms.retain(|&term| term != Expr::ZERO);
    Ok((values, terms))
}

//! Proofs: a difference is reduced to zero in exact arithmetic, under a budget.
//!
//! Along the motion, a multiple of each of the model's equations is taken off first. Numbers only choose which
//! equations; whatever they choose, a remainder that reduces to zero is a proof.

use std::cell::{Cell, RefCell};

use qddot_algebra::{Budget, Expr, Formula, OrthonormalBasis, OverBudget, Simplifier, Tape};

use super::linear::{INDEPENDENT, norm};
use super::oracle::Oracle;
use crate::Basis;

/// The most equations that one statement is tried as a combination of.
const MOST_COMBINED: usize = 6;
/// After this many attempts have run out of budget, only small expressions are tried.
const MOST_FAILURES: usize = 4;
const SMALL: usize = 300;

pub(crate) struct Prover<'m> {
    free: RefCell<Simplifier<'m>>,
    /// One that takes the constraints to hold, made when it is first needed.
    constrained: RefCell<Option<Simplifier<'m>>>,
    fold: bool,
    failures: Cell<usize>,
}

fn simplifier<'m>(oracle: &Oracle<'m>) -> Simplifier<'m> {
    Simplifier::new(oracle.graph(), Budget::default().with_work(400_000))
}

impl<'m> Prover<'m> {
    pub fn new(oracle: &Oracle<'m>, fold: bool) -> Self {
        Self { free: RefCell::new(simplifier(oracle)), constrained: RefCell::new(None), fold, failures: Cell::new(0) }
    }

    fn written_out(&self, oracle: &Oracle, expr: Expr) -> Expr {
        let model = oracle.model;
        let folded = self.fold.then(|| model.with_values(&[expr]).ok()).flatten();
        folded.unwrap_or_else(|| model.with_constants(&model.with_ties(&[expr])))[0]
    }

    fn attempt<T>(
        &self,
        oracle: &Oracle<'m>,
        expr: Expr,
        basis: Basis,
        job: impl Fn(&mut Simplifier<'m>, Expr) -> Result<T, OverBudget>,
    ) -> Option<T> {
        let failures = self.failures.get();
        if failures >= 8 * MOST_FAILURES
            || failures >= MOST_FAILURES && Tape::new(oracle.graph(), &[expr]).steps().len() > SMALL
        {
            return None;
        }
        let expr = self.written_out(oracle, expr);
        let outcome = if basis == Basis::Identity || oracle.model.constraints.is_empty() {
            job(&mut self.free.borrow_mut(), expr)
        } else {
            job(self.constrained.borrow_mut().get_or_insert_with(|| self.on_constraints(oracle)), expr)
        };
        self.failures.set(failures + usize::from(outcome.is_err()));
        outcome.ok()
    }

    fn on_constraints(&self, oracle: &Oracle<'m>) -> Simplifier<'m> {
        let (constraints, mut simplifier) = (&oracle.model.constraints, simplifier(oracle));
        for zero in constraints.iter().filter_map(|c| c.on_positions).chain(constraints.iter().map(|c| c.on_rates)) {
            // One that is too large to be assumed only leaves more to the numbers.
            simplifier.assume_zero(self.written_out(oracle, zero)).ok();
        }
        simplifier
    }

    pub fn proves(&self, oracle: &Oracle<'m>, residual: Expr, basis: Basis) -> bool {
        let is_zero =
            |expr, basis| expr == Expr::ZERO || self.attempt(oracle, expr, basis, Simplifier::is_zero) == Some(true);
        if basis == Basis::Identity {
            return is_zero(residual, basis);
        }
        let Some(rest) = remainder(oracle, residual) else { return false };
        let off_constraints =
            oracle.points(Basis::Identity, &[]).last().is_some_and(|point| point.estimate(rest).may_be_zero());
        is_zero(rest, if off_constraints { Basis::Identity } else { basis })
    }

    /// `expr` as a textbook would print it. Tied parameters keep their names if that is no longer.
    pub fn tidy(&self, oracle: &Oracle<'m>, expr: Expr, basis: Basis) -> Option<Formula> {
        let (graph, written_out) = (oracle.graph(), self.attempt(oracle, expr, basis, Simplifier::tidy)?);
        let has_ties = !self.fold && oracle.model.with_ties(&[expr])[0] != expr;
        let kept = has_ties.then(|| self.free.borrow_mut().tidy(expr).ok()).flatten();
        kept.into_iter().chain([written_out]).min_by_key(|formula| formula.text(graph).len())
    }
}

/// `residual`, less the combination of the model's equations that has the same accelerations and multipliers.
pub(crate) fn remainder(oracle: &Oracle, residual: Expr) -> Option<Expr> {
    let graph = oracle.graph();
    if !graph.mentions(residual, &oracle.unknowns) {
        return Some(residual);
    }
    let (point, jacobian, wanted) = (oracle.typical()?, oracle.jacobian(), graph.gradient(residual, &oracle.unknowns));
    let numbers = |row: &[Expr]| row.iter().map(|&entry| point.value(entry)).collect::<Vec<_>>();
    let (rows, target) = (jacobian.iter().map(|row| numbers(row)).collect::<Vec<_>>(), numbers(&wanted));
    let mut planes = OrthonormalBasis::default();
    for (column, &target) in target.iter().enumerate() {
        planes.add(rows.iter().map(|row| row[column] / norm(row)).collect(), target, INDEPENDENT);
    }
    let shares = planes.nearest(vec![0.0; rows.len()]);
    let used: Vec<_> = (0..rows.len()).filter(|&row| shares[row].abs() > 1e-8 * norm(&target)).collect();
    if used.len() > MOST_COMBINED {
        return None;
    }
    let condition =
        |(column, &wanted): (usize, &Expr)| used.iter().map(|&row| jacobian[row][column]).chain([wanted]).collect();
    let mut conditions: Vec<Vec<_>> = wanted.iter().enumerate().map(condition).collect();
    // The shortest pivots give the shortest weights.
    conditions.sort_by_cached_key(|row| Tape::new(graph, row).steps().len());
    let pivots = graph.row_reduce(&mut conditions, used.len(), |entry| point.estimate(entry).is_clearly_nonzero());
    let taken = used
        .iter()
        .zip(pivots)
        .filter_map(|(&row, pivot)| Some(graph.expr(conditions[pivot?][used.len()] * oracle.equations[row])));
    Some(graph.expr(residual - graph.sum(taken)))
}

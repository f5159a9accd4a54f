//! Limits on simplification. They count work and not time, so the outcome is the same on every run.

use std::cell::Cell;

/// How far a [`Simplifier`](crate::Simplifier) may go before it gives up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Budget {
    /// The most terms in any one expanded sum.
    pub terms: usize,
    /// The most bits in any one coefficient.
    pub bits: usize,
    /// The most operations on terms in one call. A million take about a tenth of a second.
    pub work: usize,
}

impl Default for Budget {
    /// Enough for anything that a person would read.
    fn default() -> Self {
        Self { terms: 4000, bits: 2048, work: 2_000_000 }
    }
}

impl Budget {
    /// Enough for a few printed lines, and spent within milliseconds.
    pub fn quick() -> Self {
        Self { terms: 400, work: 60_000, ..Self::default() }
    }

    /// The same with another limit on terms.
    pub fn with_terms(self, terms: usize) -> Self {
        Self { terms, ..self }
    }

    /// The same with another limit on work.
    pub fn with_work(self, work: usize) -> Self {
        Self { work, ..self }
    }
}

/// The limit that stopped a simplification.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OverBudget {
    /// [`Budget::terms`].
    #[error("the expanded expression has too many terms")]
    Terms,
    /// [`Budget::bits`], or an exponent in the millions.
    #[error("the expanded expression has too large a number")]
    Bits,
    /// [`Budget::work`].
    #[error("the expression takes too much work to simplify")]
    Work,
    /// Functions stand inside functions dozens deep.
    #[error("the expression is nested too deeply to write out")]
    Depth,
}

pub(super) type Outcome<T> = Result<T, OverBudget>;

/// What is left of a budget during one call.
#[derive(Debug)]
pub(super) struct WorkCounter {
    pub budget: Budget,
    left: Cell<usize>,
}

impl WorkCounter {
    pub fn new(budget: Budget) -> Self {
        Self { budget, left: Cell::new(budget.work) }
    }

    pub fn refill(&self) {
        self.left.set(self.budget.work);
    }

    pub fn spend(&self, work: usize) -> Outcome<()> {
        self.left.set(self.left.get().checked_sub(work).ok_or(OverBudget::Work)?);
        Ok(())
    }

    pub fn allow_terms(&self, terms: usize) -> Outcome<()> {
        if terms > self.budget.terms { Err(OverBudget::Terms) } else { Ok(()) }
    }

    pub fn allow_bits(&self, bits: usize) -> Outcome<()> {
        if bits > self.budget.bits { Err(OverBudget::Bits) } else { Ok(()) }
    }
}

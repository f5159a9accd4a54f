//! The work that is left. Here a search that gives up looks like one that finds nothing, so running out is final.

use std::cell::Cell;

use crate::Budget;

#[derive(Debug)]
pub struct Meter {
    budget: Budget,
    left: Cell<Option<usize>>,
}

impl Meter {
    pub fn new(budget: Budget) -> Self {
        Self { budget, left: Cell::new(Some(budget.work)) }
    }

    pub fn refill(&self) {
        self.left.set(Some(self.budget.work));
    }

    pub fn spend(&self, work: usize) -> Option<()> {
        self.left.set(self.left.get().and_then(|left| left.checked_sub(work)));
        self.left.get().map(|_| ())
    }

    pub fn allow(&self, terms: usize, bits: usize) -> Option<()> {
        self.spend(if terms > self.budget.terms || bits > self.budget.bits { usize::MAX } else { 0 })
    }
}

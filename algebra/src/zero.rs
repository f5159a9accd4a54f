//! Deciding whether an expression is zero.

use crate::{Expr, Graph};

impl Graph {
    /// Whether each root is zero wherever it is defined. This is evidence from random points, never a proof.
    pub fn vanish(&self, roots: &[Expr]) -> Vec<bool> {
        self.fingerprints(roots, 0).iter().map(|fingerprint| fingerprint.value == 0).collect()
    }

    /// Whether all of `roots` [vanish](Self::vanish).
    pub fn all_vanish(&self, roots: &[Expr]) -> bool {
        self.vanish(roots).into_iter().all(|zero| zero)
    }
}

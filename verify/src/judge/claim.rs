//! What a relation claims, and what testing the claim can find.

use qddot_algebra::{Expr, Graph};

use crate::syntax::Value;
use crate::{Basis, Proof};

pub(crate) type Sides = [Value<Expr>; 2];

/// The sense in which two sides agree.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sense {
    Equal,
    UpToConstant,
    UpToTotalDerivative,
    /// Through this order of their series.
    Order(u32),
}

/// Expressions that all vanish if a relation holds in some sense.
pub(crate) struct Claim {
    pub sense: Sense,
    pub residuals: Vec<Expr>,
    /// The bases to try them on, and what each then means.
    pub(super) bases: &'static [(Basis, Basis)],
}

pub(super) const EITHER: &[(Basis, Basis)] = &[(Basis::Identity, Basis::Identity), (Basis::Motion, Basis::Motion)];
pub(super) const IDENTITY: &[(Basis, Basis)] = &[EITHER[0]];
pub(super) const MOTION: &[(Basis, Basis)] = &[EITHER[1]];
/// For residuals from which the constraints and the accelerations have been eliminated.
pub(super) const REDUCED: &[(Basis, Basis)] = &[(Basis::Identity, Basis::Motion)];

#[derive(Clone, Debug)]
pub(crate) struct Holding {
    pub basis: Basis,
    pub proof: Proof,
    pub sense: Sense,
    /// If it holds only to the digits written: the differences, with the decimals' true values.
    pub rounded: Option<Vec<Expr>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Finding {
    Holds(Holding),
    Fails,
    /// It cannot be judged, for this reason.
    Undefined(&'static str),
}

impl Claim {
    /// The weakest basis on which its residuals may vanish.
    pub fn basis(&self) -> Basis {
        self.bases[self.bases.len() - 1].0
    }
}

/// Left less right, entry by entry.
pub(crate) fn differences(graph: &Graph, [left, right]: &Sides) -> Vec<Expr> {
    left.zip(right, Expr::ZERO, |left, right| graph.expr(left - right))
        .map_or(vec![Expr::ONE], |value| value.entries().to_vec())
}

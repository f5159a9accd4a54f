//! Free and ball joints, whose attitude is a unit quaternion: four coordinates for three freedoms.
//!
//! In coordinates such a model is like any other, with a constraint on each norm. Its [`Velocities`] have one entry for
//! each freedom of the tree, and so has each half of its [`Tangent`] space.

mod quaternion;
mod tangent;
mod velocities;

use std::ops::Range;

use qddot_algebra::{Expr, Symbol};

pub use tangent::Tangent;
pub use velocities::Velocities;

use crate::{Constraint, Mechanics, Speed};

/// A free or a ball joint. It follows its body's `origin` and `rotation`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Joint {
    /// What the names of its coordinates start with.
    pub name: String,
    /// For a free joint, the index of x among the coordinates. Those of y and z follow, and then the quaternion's.
    pub position: Option<usize>,
    /// The index of the quaternion's w among the coordinates. Those of its x, y and z follow.
    pub attitude: usize,
    /// (w, x, y, z).
    pub quaternion: [Expr; 4],
    /// The origin's velocity from the parent in the child's axes, unless the velocities are the position's rates.
    pub linear: Option<[Speed; 3]>,
    /// The angular velocity from the parent, in the child's axes.
    pub angular: [Speed; 3],
    /// The attitude's error, a rotation vector in the child's axes. No expression of the model holds these.
    pub errors: [Symbol; 3],
    /// The multiplier of the constraint on the norm.
    pub(crate) norm: Symbol,
    /// Whether the initial w was left out, and so is what the other three leave of a unit norm.
    pub(crate) completes_w: bool,
}

impl Joint {
    /// The indices of the quaternion's entries among the coordinates.
    pub fn attitude_range(&self) -> Range<usize> {
        self.attitude..self.attitude + 4
    }

    /// Its linear speeds, if it has any, and then its angular ones.
    pub fn speeds(&self) -> impl Iterator<Item = &Speed> + Clone {
        self.linear.iter().flatten().chain(&self.angular)
    }

    /// The indices of the coordinates whose rates its speeds replace.
    pub(crate) fn replaced(&self) -> Range<usize> {
        self.position.filter(|_| self.linear.is_some()).unwrap_or(self.attitude)..self.attitude + 4
    }
}

impl Mechanics {
    /// Whether `constraint` is the one that keeps the norm of a joint's quaternion.
    pub fn is_norm(&self, constraint: &Constraint) -> bool {
        self.joints.iter().any(|joint| joint.norm == constraint.multiplier)
    }

    /// The [`multipliers`](Self::multipliers) that are forces. That of a joint's norm has no meaning.
    pub fn reported_multipliers(&self) -> Vec<Symbol> {
        let mut multipliers = self.multipliers();
        multipliers.retain(|&multiplier| self.joints.iter().all(|joint| joint.norm != multiplier));
        multipliers
    }

    /// The speeds that have names of their own. Beside a joint's, the others are the rates of the other coordinates.
    pub fn named_speeds(&self) -> Vec<&Speed> {
        match self.joints.is_empty() || self.speeds.is_empty() {
            true => self.speeds.iter().collect(),
            false => self.joints.iter().flat_map(Joint::speeds).collect(),
        }
    }
}

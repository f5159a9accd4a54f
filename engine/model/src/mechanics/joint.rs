//! A free or ball joint: its coordinates and its speeds.

use std::ops::Range;

use qddot_algebra::{Expr, Symbol};

use super::Speed;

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

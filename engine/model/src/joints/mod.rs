//! Free and ball joints, whose attitude is a unit quaternion: four coordinates for three freedoms.
//!
//! In coordinates such a model is like any other, with a constraint on each norm. Its [`Velocities`] have one entry for
//! each freedom of the tree, and so has each half of its [`Tangent`] space.

mod quaternion;
mod tangent;
mod velocities;

use qddot_algebra::Symbol;

pub use tangent::Tangent;
pub use velocities::Velocities;

use crate::{Constraint, Joint, Mechanics, Speed};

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

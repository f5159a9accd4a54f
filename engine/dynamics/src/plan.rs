//! The choices that tell one recursion over a tree from another, link by link.

use qddot_algebra::Expr;

use super::mechanism::Mechanism;

/// What to do at one link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Choice {
    /// The unknown is the link's own acceleration along the joint, not the joint's.
    pub absolute: bool,
    /// The unknowns of this joint and those beyond it are eliminated here, into an articulated inertia.
    pub articulated: bool,
    /// The joint's known acceleration is met by the whole inertia beyond it, and is not passed on from link to link.
    pub drifts: bool,
    pub coupling: Coupling,
}

/// How the unknowns beyond a link get their entries of the mass matrix with those nearer the root.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Coupling {
    /// Their forces are carried on to the parent.
    #[default]
    Carried,
    /// The nearer joints' axes are brought out to meet them, in the link's frame.
    MetAtLink,
    /// The same, in the frame before the joint.
    MetAtJoint,
}

/// How a joint's acceleration stands among the unknowns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// It is an unknown itself, in place of this coordinate's acceleration, whose coefficient in it is the number given.
    Free(usize, Expr),
    /// It is a multiple of this coordinate's acceleration, which moves no other joint but has a mass of its own.
    Geared(usize),
    /// It is prescribed, or shares its coordinates with other joints.
    Dependent,
}

impl Role {
    /// The unknown that belongs to this joint alone.
    pub fn unknown(self) -> Option<usize> {
        match self {
            Self::Free(unknown, _) | Self::Geared(unknown) => Some(unknown),
            Self::Dependent => None,
        }
    }
}

impl Mechanism<'_> {
    /// The role of each joint. A joint is free if it brings in a coordinate that only free joints use after it, so
    /// that angles measured from the vertical serve as well as those measured from the parent.
    pub fn roles(&self) -> Vec<Role> {
        let mut first_use = vec![usize::MAX; self.coordinates.len()];
        for (index, joint) in self.joints.iter().enumerate().rev() {
            joint.row.iter().for_each(|entry| first_use[entry.0] = index);
        }
        let (mut shared, mut roles) = (vec![false; first_use.len()], vec![Role::Dependent; self.joints.len()]);
        for (index, joint) in self.joints.iter().enumerate().rev() {
            let own = |c: usize| first_use[c] == index && !shared[c] && self.extra_mass.neighbours(c).next().is_none();
            let free = |&&(c, gear): &&(usize, Expr)| {
                own(c) && self.extra_mass.get(c, c) == Expr::ZERO && self.graph.as_number(gear).is_some()
            };
            roles[index] = match (joint.row.iter().find(free), &joint.row[..]) {
                (Some(&(coordinate, gear)), _) => Role::Free(coordinate, gear),
                (None, &[(coordinate, _)]) if own(coordinate) => Role::Geared(coordinate),
                _ => Role::Dependent,
            };
            if !matches!(roles[index], Role::Free(..)) {
                joint.row.iter().for_each(|entry| shared[entry.0] = true);
            }
        }
        roles
    }

    /// `plan` without the choices that the joints' roles, or the choices nearer the root, rule out.
    pub fn feasible(&self, roles: &[Role], mut plan: Vec<Choice>) -> Vec<Choice> {
        let mut open = vec![false; plan.len()];
        for (index, link) in self.links.iter().enumerate() {
            let choice = &mut plan[index];
            choice.articulated &= roles[index].unknown().is_some();
            choice.absolute = (choice.absolute || choice.articulated) && matches!(roles[index], Role::Free(..));
            choice.drifts &= !link.slides;
            open[index] = !choice.articulated && !choice.drifts && link.parent.is_none_or(|parent| open[parent]);
            if !open[index] || link.parent.is_none() {
                choice.coupling = Coupling::Carried;
            }
        }
        plan
    }
}

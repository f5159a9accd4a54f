//! Actuators that act in space: at a site, or in a free or ball joint.

use nalgebra::Vector3;

use super::bodies::in_axes;
use super::tree::{Kind, Tree};
use crate::read::builder::formula::{call, member, named, sum};
use crate::read::draft::{JointKind, LoadDraft, LoadKind, Name};
use crate::read::expression::Syntax;

/// What a unit force of an actuator exerts.
pub struct Wrench {
    /// With the point that it acts on.
    force: Option<(Syntax, Syntax)>,
    torque: Option<Syntax>,
    on: Name,
    against: Name,
}

/// The vector with these components in `axes`, unless it is zero.
fn along(axes: &Name, numbers: Vector3<f64>) -> Option<Syntax> {
    (numbers != Vector3::zeros()).then(|| in_axes(axes, &numbers))
}

fn halves(gear: [f64; 6]) -> (Vector3<f64>, Vector3<f64>) {
    (Vector3::from_row_slice(&gear[..3]), Vector3::from_row_slice(&gear[3..]))
}

impl Wrench {
    pub fn at_site(tree: &Tree, site: usize, gear: [f64; 6]) -> Self {
        let (site, (force, torque)) = (&tree.sites[site], halves(gear));
        let [on, against] = [site.body, 0].map(|body| tree.bodies[body].part.name.clone());
        let force = along(&on, site.pose * force).map(|force| (force, named(&site.name)));
        Self { force, torque: along(&on, site.pose * torque), on, against }
    }

    /// In a free or ball joint. The torque's axes are the child's, unless they are `in_parent`.
    pub fn in_joint(tree: &Tree, index: usize, gear: [f64; 6], in_parent: bool) -> Self {
        let (body, (first, second)) = (&tree.bodies[tree.joints[index].body], halves(gear));
        let (on, parent) = (body.part.name.clone(), tree.bodies[body.parent].part.name.clone());
        if tree.joints[index].kind != Kind::Compound(JointKind::Ball) {
            let force = along(&parent, first).map(|force| (force, member(&on, "origin")));
            return Self { force, torque: along(if in_parent { &parent } else { &on }, second), on, against: parent };
        }
        let (against, turned) = if index > body.joints.start {
            (tree.joints[index - 1].carrier.clone(), first)
        } else {
            (parent, body.pose * first)
        };
        Self { force: None, torque: if in_parent { along(&against, turned) } else { along(&on, first) }, on, against }
    }

    /// The rate of the actuator's length.
    pub fn power(&self) -> Syntax {
        let spin = call("angvel", vec![named(&self.on)]) - call("angvel", vec![named(&self.against)]);
        let linear =
            self.force.iter().map(|(force, at)| call("dot", vec![force.clone(), call("vel", vec![at.clone()])]));
        sum(linear.chain(self.torque.clone().map(|torque| call("dot", vec![torque, spin]))), &self.on.place)
    }

    pub fn loads(self, name: &Name, size: &Syntax) -> impl Iterator<Item = LoadDraft> {
        let load = |kind, vector, on, against| LoadDraft {
            name: name.clone(),
            kind,
            vector: size.clone() * vector,
            on,
            against,
        };
        let force = self.force.map(|(force, at)| load(LoadKind::Force, force, at, None));
        force.into_iter().chain(
            self.torque.map(|torque| load(LoadKind::Torque, torque, named(&self.on), Some(named(&self.against)))),
        )
    }
}

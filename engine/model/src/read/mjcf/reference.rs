//! How the bodies can move from where the file places them. MuJoCo tunes some springs and dampers to that.

use std::ops::Range;

use nalgebra::{DMatrix, Point3, Vector3};

use super::tree::{Joint, Kind, Tree};
use crate::read::draft::JointKind;
use crate::read::limits;
use crate::{Diagnostic, Place};

/// For each of the joint's velocities, in the world's axes: the angular velocity that it gives, and the velocity of
/// the material at `point`.
pub fn motions(tree: &Tree, joint: &Joint, point: &Point3<f64>) -> Vec<(Vector3<f64>, Vector3<f64>)> {
    let pose = &tree.bodies[joint.body].in_world;
    let slide = |axis| (Vector3::zeros(), axis);
    let turn = |axis: Vector3<f64>, anchor: Vector3<f64>| {
        (pose * axis, (pose * axis).cross(&(point - pose * Point3::from(anchor))))
    };
    let axes = [Vector3::x(), Vector3::y(), Vector3::z()];
    match joint.kind {
        Kind::Slide => vec![slide(pose * *joint.axis)],
        Kind::Hinge => vec![turn(*joint.axis, joint.anchor)],
        Kind::Compound(JointKind::Free(_)) => [axes.map(slide), axes.map(|axis| turn(axis, Vector3::zeros()))].concat(),
        Kind::Compound(_) => axes.map(|axis| turn(axis, joint.anchor)).into(),
    }
}

/// The mass matrix, and the rows that each joint has in it. `place` is what needs it.
pub fn mass_matrix(tree: &Tree, place: &Place) -> Result<(DMatrix<f64>, Vec<Range<usize>>), Diagnostic> {
    let (mut rows, mut size) = (Vec::new(), 0);
    for joint in &tree.joints {
        size = rows.push_mut(size..size + motions(tree, joint, &Point3::origin()).len()).end;
    }
    if size > limits::COORDINATES {
        return Err(place.past_limit("the model has more coordinates", limits::COORDINATES, ""));
    }
    let mut matrix = DMatrix::zeros(size, size);
    for (index, body) in tree.bodies.iter().enumerate() {
        let mass = body.mass.placed(&body.in_world);
        let of_joint = |joint: usize| rows[joint].clone().zip(motions(tree, &tree.joints[joint], &mass.center.into()));
        let columns: Vec<_> = tree.joints_above(index).flat_map(of_joint).collect();
        for (row, (spin, velocity)) in &columns {
            let (angular, linear) = (mass.inertia * spin, velocity * mass.mass);
            columns
                .iter()
                .for_each(|(column, other)| matrix[(*row, *column)] += angular.dot(&other.0) + linear.dot(&other.1));
        }
    }
    for (joint, rows) in tree.joints.iter().zip(&rows) {
        let armature: f64 = joint.passive.rotors.iter().map(|rotor| rotor.0).sum();
        rows.clone().for_each(|row| matrix[(row, row)] += armature);
    }
    Ok((matrix, rows))
}

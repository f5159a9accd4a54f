//! The tree as a draft's bodies, joints and points.

use nalgebra::{Isometry3, Translation3, Vector3};

use super::tree::{Body, Joint, Kind, Tree};
use crate::read::builder::formula::{
    Axis, call, constant, decimal, member, named, product, real, roll_pitch_yaw, suffixed, symbol, tidy, vector,
};
use crate::read::builder::{Builder, Freedom, Passive};
use crate::read::draft::{
    BodyDraft, INERTIA_ENTRIES, InertiaDraft, JointKind, Name, PointDraft, SymbolDraft, VectorDraft,
};
use crate::read::expression::Syntax;
use crate::{Diagnostic, Place};

pub fn components(vector: &Vector3<f64>, place: &Place) -> [Syntax; 3] {
    <[f64; 3]>::from(*vector).map(|entry| constant(tidy(entry, vector.amax()), place))
}

/// The vector with these components in the axes of `body`.
pub fn in_axes(body: &Name, numbers: &Vector3<f64>) -> Syntax {
    vector(body, components(numbers, &body.place))
}

/// The position of the point that has these components in `body`.
pub fn position(body: &Name, numbers: &Vector3<f64>) -> Syntax {
    call("pos", vec![member(body, "origin")]) + in_axes(body, numbers)
}

/// The potential of the force that bears a share of the body's weight.
pub fn compensation(body: &Body) -> Option<Syntax> {
    let (name, share) = (&body.part.name, body.gravity_compensation);
    (share != 0.0).then(|| constant(-share, &name.place) * call("potential", vec![named(name)]))
}

pub fn add(builder: &mut Builder, tree: &Tree) -> Result<(), Diagnostic> {
    for body in &tree.bodies[1..] {
        let (name, mass) = (&body.part.name, body.mass.tidied());
        let mut draft = place(builder, tree, body)?;
        let entry = |(_, row, column)| (row, column, constant(mass.inertia[(row, column)], &name.place));
        draft.mass = Some(constant(mass.mass, &name.place));
        draft.inertia = Some(InertiaDraft::Entries(INERTIA_ENTRIES.map(entry).into(), None));
        if mass.mass != 0.0 && mass.center != Vector3::zeros() {
            draft.center =
                Some(VectorDraft::Components(components(&mass.center, &name.place).into(), name.place.clone()));
        }
        builder.add_link(&body.part.written, draft, &mass);
        if let Some(potential) = compensation(body) {
            let weight = call("mass", vec![named(name)]) * symbol("gravity", 0, &name.place);
            let lift = constant(-body.gravity_compensation, &name.place) * weight;
            builder.draft.potential.push(potential);
            builder.draft.forces_of_energies.push((name.clone(), call("pos", vec![member(name, "center")]), lift));
        }
    }
    for site in &tree.sites {
        let (name, on) = (site.name.clone(), Some(tree.bodies[site.body].part.name.clone()));
        let at =
            VectorDraft::Components(components(&site.pose.translation.vector, &name.place).into(), name.place.clone());
        if site.pose.rotation.angle() != 0.0 {
            // Plain numbers, since a frame may be asked for after the model's constants have been collected.
            let numbers =
                |i| <[f64; 3]>::from(site.pose * Vector3::ith(i, 1.0)).map(|x| real(tidy(x, 1.0), &name.place));
            let axes = [0, 1, 2].map(|i| vector(&tree.bodies[site.body].part.name, numbers(i)));
            builder.draft.point_axes.push((builder.draft.points.len(), axes));
        }
        builder.draft.points.push(PointDraft { name, on, at: Some(at), contact: false });
    }
    Ok(())
}

/// A body at `pose` in `parent`: its origin, and the turns that later ones may follow.
fn at(builder: &mut Builder, parent: &Name, pose: &Isometry3<f64>, place: &Place) -> (Syntax, Vec<Syntax>) {
    let angles = roll_pitch_yaw(&pose.rotation).map(|angle| tidy(angle, 1.0));
    (vector(parent, components(&pose.translation.vector, place)), builder.turns(angles, place))
}

/// Declares the joints of `body`, and places it. Each joint but the last moves a massless body of its own.
fn place(builder: &mut Builder, tree: &Tree, body: &Body) -> Result<BodyDraft, Diagnostic> {
    let (name, mut parent) = (&body.part.name, &tree.bodies[body.parent].part.name);
    let placed = |name: &Name, parent: &Name, (origin, turns): (Syntax, Vec<Syntax>)| BodyDraft {
        parent: Some(parent.clone()),
        origin: Some(VectorDraft::Expression(origin)),
        rotation: Some(product(turns, &name.place)),
        ..BodyDraft::new(name.clone())
    };
    // The body's pose in `parent`, before the joints that are still to come.
    let mut pose = body.pose;
    for index in body.joints.clone() {
        let joint = &tree.joints[index];
        let range = joint.passive.range.filter(|_| tree.compiler.enables("limit"));
        let passive = Passive { range, rest_pose: pose, ..joint.passive.clone() };
        let anchor = if matches!(joint.kind, Kind::Hinge | Kind::Compound(JointKind::Ball)) {
            joint.anchor
        } else {
            Vector3::zeros()
        };
        let is_last = index + 1 == body.joints.end && (joint.kind == Kind::Hinge || anchor == Vector3::zeros());
        let (moved, place) = (if is_last { name } else { &joint.carrier }, &joint.part.name.place);
        let (mut origin, mut turns) = at(builder, parent, &(pose * Translation3::from(anchor)), place);
        if let Kind::Compound(kind) = joint.kind {
            if builder.add_compound_joint(joint.part.clone(), kind, moved, passive)? && kind != JointKind::Ball {
                start_at(builder, joint, &pose);
                (origin, turns) = (Syntax::number(0, place), Vec::new());
            }
        } else {
            let initial = (joint.reference != 0.0).then(|| real(joint.reference, place));
            let coordinate = builder.add_joint(Freedom::joint(joint.part.clone(), None, passive), None);
            coordinate.into_iter().for_each(|coordinate| coordinate.value.clone_from(&initial));
            let direction = joint.axis.map(|entry| tidy(entry / joint.axis.amax(), 1.0));
            let axis = Axis::along([0, 1, 2].map(|i| decimal(direction[i]).unwrap_or_default()), place);
            let axis =
                axis.ok_or_else(|| place.error("this joint's axis has no direction").help("check its frames"))?;
            if joint.kind == Kind::Hinge {
                turns.extend(axis.turns(named(&joint.part.name) - builder.angle(joint.reference, place)));
            } else {
                let travel = named(&joint.part.name) - constant(joint.reference, place);
                origin = origin + travel * vector(moved, axis.components(place));
            }
        }
        if is_last {
            return Ok(placed(name, parent, (origin - in_axes(name, &anchor), turns)));
        }
        builder.draft.bodies.push(placed(moved, parent, (origin, turns)));
        (parent, pose) = (moved, Translation3::from(-anchor).into());
    }
    Ok(placed(name, parent, at(builder, parent, &pose, &name.place)))
}

/// A free joint's coordinates are its body's pose in the world.
fn start_at(builder: &mut Builder, joint: &Joint, pose: &Isometry3<f64>) {
    let (at, turn) = (pose.translation, pose.rotation);
    for (ending, value) in
        [("x", at.x), ("y", at.y), ("z", at.z), ("qw", turn.w), ("qx", turn.i), ("qy", turn.j), ("qz", turn.k)]
    {
        let name = suffixed(&joint.part.name, ending);
        let value = Some(real(if value.abs() < 1e-15 { 0.0 } else { value }, &name.place));
        builder.draft.coordinates.push(SymbolDraft { value, ..SymbolDraft::new(name) });
    }
}

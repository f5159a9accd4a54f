//! A link as a body: its inertia and its shapes.

use nalgebra::{Isometry3, Matrix3, Quaternion, UnitQuaternion, Vector3};

use super::element::Element;
use super::tree::Link;
use crate::read::builder::formula::{measured, product, roll_pitch_yaw};
use crate::read::builder::{Builder, Mass};
use crate::read::draft::{BodyDraft, INERTIA_ENTRIES, InertiaDraft, VectorDraft};
use crate::read::expression::Syntax;
use crate::{Diagnostic, Place, Primitive};

/// The `xyz` of the `<origin>` in `element`.
pub fn position(element: Element) -> Result<[Syntax; 3], Diagnostic> {
    let (xyz, place) = element.triple("origin", "xyz")?.unwrap_or((Default::default(), element.place()));
    Ok(xyz.map(|value| measured(Syntax::number(value, &place))))
}

/// The turns of that `<origin>`.
pub fn orientation(builder: &mut Builder, element: Element) -> Result<Vec<Syntax>, Diagnostic> {
    Ok(angles(element)?.map_or(Vec::new(), |(angles, place)| builder.turns(angles, &place)))
}

fn angles(element: Element) -> Result<Option<([f64; 3], Place)>, Diagnostic> {
    let Some(origin) = element.child("origin") else { return Ok(None) };
    let rpy = origin.has_attribute("rpy").then(|| origin.reals("rpy")).transpose()?;
    if !origin.has_attribute("quat_xyzw") {
        return Ok(rpy);
    }
    let (quaternion, place) = origin.reals("quat_xyzw")?;
    let refuse = |message| place.error(message).help("give the orientation once, as `rpy` or a unit quaternion");
    let rotation = UnitQuaternion::try_new(Quaternion::from(quaternion), 0.0);
    let rotation = rotation.ok_or_else(|| refuse("this quaternion is zero"))?;
    match rpy {
        Some(_) => Err(refuse("this `<origin>` has both `rpy` and `quat_xyzw`")),
        None => Ok(Some((roll_pitch_yaw(&rotation), place))),
    }
}

fn pose(element: Element) -> Result<Isometry3<f64>, Diagnostic> {
    let xyz = element.triple("origin", "xyz")?.map_or([0.0; 3], |(xyz, _)| xyz.map(|value| value.to_f64().value()));
    let [roll, pitch, yaw] = angles(element)?.map_or([0.0; 3], |angles| angles.0);
    Ok(Isometry3::from_parts(xyz.into(), UnitQuaternion::from_euler_angles(roll, pitch, yaw)))
}

/// Adds `body`, which is placed already, with the mass and shapes of `link`.
pub fn add_link(builder: &mut Builder, link: &Link, mut body: BodyDraft) -> Result<(), Diagnostic> {
    // A link that is drawn by a mesh often has primitives to collide with.
    let primitives = |tag| link.element.children(tag).filter_map(primitive).collect::<Vec<_>>();
    let shapes =
        Some(primitives("visual")).filter(|shapes| !shapes.is_empty()).unwrap_or_else(|| primitives("collision"));
    shapes.iter().for_each(|(primitive, pose, sizes)| builder.add_solid(&body.name, *primitive, pose, *sizes));

    let is_used = |inertial: &Element| inertial.elements().any(|part| part.tag() != "origin");
    let mass = link.element.child("inertial").filter(is_used).map(|inertial| mass(builder, inertial, &mut body));
    if mass.is_some() || link.name.text != "world" {
        let written = link.element.value("name").unwrap_or_default();
        builder.add_link(written, body, &mass.transpose()?.unwrap_or_default());
    }
    Ok(())
}

/// The shape of a `<visual>` or a `<collision>`. It is only drawn, so one that is faulty is left out.
fn primitive(element: Element) -> Option<(Primitive, Isometry3<f64>, [f64; 3])> {
    let shape = element.child("geometry")?.elements().next()?;
    let size = |key| shape.reals(key).ok().map(|([size], _)| size);
    let round = || Some([size("radius")?, size("radius")?, size("length")? / 2.0]);
    let (primitive, sizes) = match shape.tag() {
        "box" => (Primitive::Box, shape.reals("size").ok()?.0.map(|side| side / 2.0)),
        "sphere" => (Primitive::Ellipsoid, [size("radius")?; 3]),
        "cylinder" => (Primitive::Cylinder, round()?),
        "capsule" => (Primitive::Capsule, round()?),
        _ => return None,
    };
    sizes.iter().all(|&size| size > 0.0).then_some((primitive, pose(element).ok()?, sizes))
}

/// Gives `body` the mass data in `inertial`, and returns them as numbers in the link's axes.
fn mass(builder: &mut Builder, inertial: Element, body: &mut BodyDraft) -> Result<Mass, Diagnostic> {
    let ([mass], mass_place) = inertial.required_child("mass")?.numbers("value")?;
    // With no `<inertia>`, the link is a particle.
    let (inertia, place) = (inertial.child("inertia"), inertial.place());
    let (mut entries, mut tensor) = (Vec::new(), Matrix3::zeros());
    for (inertia, (key, row, column)) in inertia.into_iter().cycle().zip(INERTIA_ENTRIES) {
        let ([value], place) = inertia.numbers(&format!("i{key}"))?;
        tensor[(row, column)] = value.to_f64().value();
        tensor[(column, row)] = tensor[(row, column)];
        entries.push((row, column, measured(Syntax::number(value, &place))));
    }
    let own = Mass { mass: mass.to_f64().value(), center: Vector3::zeros(), inertia: tensor };
    if let Some(fault) = impossibility(own.mass, tensor) {
        let message = format!("link `{}` has an impossible inertia: {fault}", body.name.text);
        let warning = inertia.unwrap_or(inertial).place().error(message);
        builder.draft.notes.push(warning.help("it is used as written").into_warning());
    }
    let placed = own.placed(&pose(inertial)?);
    if placed.center != Vector3::zeros() {
        body.center = Some(VectorDraft::Components(position(inertial)?.into(), place.clone()));
    }
    body.mass = Some(measured(Syntax::number(mass, &mass_place)));
    body.inertia = Some(InertiaDraft::Entries(entries, Some(product(orientation(builder, inertial)?, &place))));
    Ok(placed)
}

/// Why no distribution of mass has this inertia, if none has.
fn impossibility(mass: f64, tensor: Matrix3<f64>) -> Option<&'static str> {
    // A thin plate is on the limit, and a file rounds its moments.
    const SLACK: f64 = 1e-3;
    if mass < 0.0 {
        return Some("its mass is negative");
    }
    let size = Some(tensor.amax()).filter(|&size| size > 0.0)?;
    let moments = (tensor / size).try_symmetric_eigen(f64::EPSILON, 100)?.eigenvalues;
    if moments.min() < -SLACK {
        Some("a principal moment is negative")
    } else {
        (2.0 * moments.max() > moments.sum() + SLACK).then_some("one principal moment exceeds the other two together")
    }
}

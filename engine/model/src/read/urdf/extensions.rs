//! What other programs add to URDF. Whatever of it bears on the dynamics is applied, or else refused by name.

use qddot_algebra::Rational;

use super::element::Element;
use super::tree::Tree;
use crate::Diagnostic;
use crate::read::builder::formula::{call, half_square, measured, member, vector};
use crate::read::builder::{Builder, way_out};
use crate::read::draft::Draft;
use crate::read::expression::Syntax;

const SPRING: &str = "drake:linear_spring_damper";

/// Loops and force elements, as Drake and URDF+ write them. Each `drake:` element that is not known counts too.
const UNSUPPORTED: [&str; 5] = ["loop_joint", "force_element", "loop", "coupling", "constraint"];

/// Attributes of `<dynamics>` that some simulators apply.
const UNSUPPORTED_DYNAMICS: [&str; 2] = ["spring_stiffness", "armature"];

/// Drake's elements that are applied or do not bear on the dynamics, each with the path to it.
const KNOWN: [(&str, &str); 6] = [
    ("robot", SPRING),
    ("robot", "drake:collision_filter_group"),
    ("robot/joint", "drake:mimic"),
    ("robot/transmission/actuator", "drake:rotor_inertia"),
    ("robot/transmission/actuator", "drake:gear_ratio"),
    ("robot/transmission/actuator", "drake:controller_gains"),
];

/// What is in these only draws the robot, senses it, or defines a macro.
const UNREAD: [&str; 7] = ["visual", "collision", "material", "contact", "sensor", "ros2_control", "xacro:macro"];

/// `path` is the tags from `robot` down to `parent`.
pub fn refuse_unsupported(parent: Element, path: &str) -> Result<(), Diagnostic> {
    let refuse = |place: crate::Place, name: &str, advice: &str| {
        let error = place.error(format!("`{name}` would change the dynamics, and is not supported here"));
        Err(error.help(format!("{advice}. {}", way_out("urdf", name))))
    };
    let is_set = |value: &str| value.trim().parse() != Ok(0.0);
    for element in parent.elements().filter(|element| !UNREAD.contains(&element.tag())) {
        match element.tag() {
            // A definition does nothing until it is used, and that is refused.
            "xacro:property" | "xacro:arg" => {}
            tag if tag.starts_with("xacro:") => return Err(element.unexpanded()),
            tag if KNOWN.contains(&(path, tag)) => {}
            tag if tag.starts_with("drake:") || path == "robot" && UNSUPPORTED.contains(&tag) => {
                return refuse(element.place(), tag, "give it under [constraints] or [loads] in a model file");
            }
            tag @ ("gazebo" | "mujoco") => {
                let adds = |inner: &Element| match inner.tag() {
                    "joint" => inner.has_attribute("type"),
                    "springStiffness" => is_set(inner.text()),
                    other => other == "equality",
                };
                if let Some(inner) = element.elements().find(adds) {
                    return refuse(inner.place(), tag, "give its loop or spring in a model file");
                }
            }
            "dynamics" => {
                let mut set = element.attributes().filter(|found| is_set(found.1) && !element.ignores(found.0));
                if let Some((name, _, place)) = set.find(|found| UNSUPPORTED_DYNAMICS.contains(&found.0)) {
                    return refuse(place, name, "give it under [energy] in a model file");
                }
            }
            tag => refuse_unsupported(element, &format!("{path}/{tag}"))?,
        }
    }
    Ok(())
}

pub fn add_rotor(builder: &mut Builder, transmission: Element, tree: &Tree) -> Result<(), Diagnostic> {
    for actuator in transmission.children("actuator") {
        let Some(inertia) = actuator.child("drake:rotor_inertia") else { continue };
        let joint = tree.joint(transmission.required_child("joint")?, "name")?;
        // Drake gives no motor to a joint that is allowed no effort.
        let effort = joint.element.child("limit").and_then(|limit| limit.numbers("effort").ok());
        let has_motor = joint.moves() && effort.is_none_or(|([effort], _)| effort != Rational::ZERO);
        if let Some(passive) = builder.passive(&joint.name).filter(|_| has_motor) {
            let value = |element: Element| element.reals("value").map(|([value], _)| value);
            passive.rotors.push((value(inertia)?, actuator.child("drake:gear_ratio").map_or(Ok(1.0), value)?));
        }
    }
    Ok(())
}

/// Each spring and damper between a point of one link and a point of another.
pub fn add_springs(draft: &mut Draft, robot: Element, tree: &Tree) -> Result<(), Diagnostic> {
    for spring in robot.children(SPRING) {
        let place = &spring.place();
        let part = |name: &str| spring.required_child(&format!("{SPRING}_{name}"));
        let end = |body: &str, point: &str| -> Result<_, Diagnostic> {
            let (link, (at, _)) = (tree.link(part(body)?)?, part(point)?.numbers("value")?);
            let at = vector(&link, at.map(|value| measured(Syntax::number(value, place))));
            Ok((call("pos", vec![member(&link, "origin")]) + at, link))
        };
        let ((from, a), (to, b)) = (end("body_A", "p_AP")?, end("body_B", "p_BQ")?);
        let value = |name: &str| part(name)?.number("value").map(measured);
        let (stiffness, damping, span) = (value("stiffness")?, value("damping")?, to.clone() - from.clone());
        let length = call("norm", vec![span.clone()]);
        let (stretch, rate) = (length.clone() - value("free_length")?, call("dt", vec![length]));
        draft.potential.push(half_square(stiffness.clone(), stretch.clone()));
        draft.dissipation.push(half_square(damping.clone(), rate.clone()));
        let pull = (stiffness * stretch + damping * rate) * call("unit", vec![span]);
        draft.forces_of_energies.extend([(a, from, pull.clone()), (b, to, -pull)]);
    }
    Ok(())
}

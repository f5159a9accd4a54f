//! A joint: where it puts its child, and what acts in it.

use super::element::Element;
use super::link::{add_link, orientation, position};
use super::tree::{Joint, JointKind, Tree};
use crate::read::builder::formula::{Axis, constant, named, product, suffixed, symbol, vector};
use crate::read::builder::{Builder, Freedom, Part, Passive};
use crate::read::draft::{self, BodyDraft, LinearVelocity, Name, SymbolDraft, VectorDraft};
use crate::{Diagnostic, Rated};

const FREE: draft::JointKind = draft::JointKind::Free(LinearVelocity::InChild);

pub fn add_root(builder: &mut Builder, tree: &Tree) -> Result<(), Diagnostic> {
    let mut body = BodyDraft::new(tree.root.name.clone());
    if tree.floats {
        let name = Name { text: "base".into(), place: body.name.place.clone() };
        builder.add_compound_joint(Part { name, written: "base".into() }, FREE, &body.name, Passive::default())?;
    }
    // The world is no body, but mass on it still counts toward the potential.
    if body.name.text == "world" {
        body.name.text += "_link";
    }
    add_link(builder, &tree.root, body)
}

pub fn add(builder: &mut Builder, joint: &Joint, tree: &Tree) -> Result<(), Diagnostic> {
    let (place, child) = (&joint.name.place, &joint.child.name);
    let part = Part { name: joint.name.clone(), written: joint.written_name.into() };
    let mut origin = vector(&joint.parent, position(joint.element)?);
    let mut turns = orientation(builder, joint.element)?;
    // The turns from a planar joint's axes back to its child's.
    let mut back = Vec::new();
    let mut carried = child.clone();
    match joint.kind {
        JointKind::Fixed => {}
        JointKind::Revolute => turns.extend(axis(joint)?.turns(named(&joint.name))),
        JointKind::Prismatic => origin = origin + named(&joint.name) * vector(child, axis(joint)?.components(place)),
        JointKind::Compound(draft::JointKind::Planar) => {
            let there;
            (there, back) = axis(joint)?.alignment(place);
            turns.extend(there);
            if !back.is_empty() {
                carried = suffixed(&joint.name, "plane");
            }
        }
        JointKind::Compound(_) => {}
    }
    match joint.kind {
        JointKind::Fixed => {}
        JointKind::Compound(kind) => {
            let passive = passive(builder, joint)?;
            builder.add_compound_joint(part, kind, &carried, passive)?;
        }
        JointKind::Revolute | JointKind::Prismatic => add_variable(builder, joint, part, tree)?,
    }
    let mut body = BodyDraft {
        parent: Some(joint.parent.clone()),
        origin: Some(VectorDraft::Expression(origin)),
        rotation: Some(product(turns, place)),
        ..BodyDraft::new(carried.clone())
    };
    if !back.is_empty() {
        builder.draft.bodies.push(body);
        body =
            BodyDraft { parent: Some(carried), rotation: Some(product(back, place)), ..BodyDraft::new(child.clone()) };
    }
    add_link(builder, &joint.child, body)
}

fn axis(joint: &Joint) -> Result<Axis, Diagnostic> {
    let Some((direction, place)) = joint.element.triple("axis", "xyz")? else {
        return Ok(Axis::Principal { index: 0, reversed: false });
    };
    let zero = || place.error(format!("joint `{}` has a zero axis", joint.name.text)).help("give it a direction");
    Axis::along(direction, &place).ok_or_else(zero)
}

/// The joint's coordinate and input, or its definition if it mimics another.
fn add_variable(builder: &mut Builder, joint: &Joint, part: Part, tree: &Tree) -> Result<(), Diagnostic> {
    let (mut freedom, mut follows) = (Freedom::joint(part, None, passive(builder, joint)?), None);
    let mimic = joint.element.child("mimic").or_else(|| joint.element.child("drake:mimic"));
    if let Some(mimic) = mimic.filter(|_| builder.options.mimic) {
        let (leader, place) = (tree.joint(mimic, "joint")?, &mimic.place());
        if !matches!(leader.kind, JointKind::Revolute | JointKind::Prismatic) {
            let kind = leader.element.value("type").unwrap_or_default();
            let error = place.error(format!("joint `{}` mimics a {kind} joint", joint.written_name));
            return Err(error.help("name a revolute, continuous or prismatic joint"));
        }
        let (multiplier, offset) = (mimic.real_or("multiplier", 1.0)?, mimic.real_or("offset", 0.0)?);
        follows = Some(constant(multiplier, place) * symbol(&leader.name.text, 0, place) + constant(offset, place));
        freedom.leader = Some((leader.name.text.clone(), multiplier));
    }
    if builder.add_joint(freedom, follows).is_some() {
        let input = Name { text: format!("tau_{}", joint.name.text), place: joint.name.place.clone() };
        builder.draft.forces.push((joint.name.clone(), named(&input)));
        for (key, name, kind) in [("velocity", &joint.name, Rated::Velocity), ("effort", &input, Rated::Input)] {
            // Exporters write 0 for what was never set.
            let most = joint.element.child("limit").and_then(|limit| limit.real_or(key, 0.0).ok());
            builder.rate(name, kind, most.filter(|&most| most > 0.0).map(|most| [-most, most]));
        }
        builder.draft.inputs.push(SymbolDraft::new(input));
    }
    Ok(())
}

/// A range or a friction that cannot be read does not stop the work, since many uses of a robot need neither.
fn passive(builder: &mut Builder, joint: &Joint) -> Result<Passive, Diagnostic> {
    let (options, mut passive) = (builder.options, Passive::default());
    let mut warn = |fault: Diagnostic, help| builder.draft.notes.push(fault.help(help).into_warning());
    if let Some(dynamics) = joint.element.child("dynamics") {
        passive.damping[0] = if options.damping { dynamics.real_or("damping", 0.0)? } else { 0.0 };
        match dynamics.real_or("friction", 0.0) {
            _ if !options.friction || options.ignores("friction") => {}
            Ok(friction) => passive.friction = friction,
            Err(fault) => warn(fault, "the joint has no friction until this is a decimal"),
        }
    }
    let is_bounded = matches!(joint.element.value("type"), Some("revolute" | "prismatic"));
    let has_range = |limit: &Element| is_bounded && (limit.has_attribute("lower") || limit.has_attribute("upper"));
    let Some(limit) = joint.element.child("limit").filter(has_range) else { return Ok(passive) };
    let bound = |key| match limit.value(key).and_then(|text| text.trim().parse::<f64>().ok()) {
        Some(endless) if endless.is_infinite() => Ok(endless),
        _ => limit.real_or(key, 0.0),
    };
    match (bound("lower"), bound("upper")) {
        (Ok(lower), Ok(upper)) if lower < upper => passive.range = Some([lower, upper]),
        _ if !options.limits => {}
        (Err(fault), _) | (_, Err(fault)) => warn(fault, "the joint has no stops until this is a decimal"),
        // Exporters write 0 and 0 for a range that was never set, and Bullet takes 0 and -1 as none.
        _ => {
            let message = format!("joint `{}` has an empty range, so it has no stops", joint.written_name);
            warn(limit.place().error(message), "make `lower` less than `upper`, or `lock` the joint");
        }
    }
    Ok(passive)
}

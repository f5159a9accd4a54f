//! Equalities. MuJoCo's are soft; here they hold exactly.

use nalgebra::{Isometry3, Point3, Translation3, Unit, UnitQuaternion, Vector3};

use super::bodies::{in_axes, position};
use super::classes::Element;
use super::compiler::{quaternion, towards};
use super::tendon::{self, Path, Tendon};
use super::tree::Tree;
use super::vocabulary::lists;
use crate::Diagnostic;
use crate::read::builder::Builder;
use crate::read::builder::formula::{call, constant, named, power, suffixed, sum};
use crate::read::builder::names::{Names, identifier};
use crate::read::draft::Name;
use crate::read::expression::Syntax;
use crate::read::limits;

/// Axes that are this near to parallel, in radians, are taken to be.
const PARALLEL: f64 = 1e-9;

pub fn add(builder: &mut Builder, tree: &Tree, tendons: &[Tendon], names: &mut Names) -> Result<(), Diagnostic> {
    let is_read = |tag: &str| lists("connect weld joint tendon", tag) && !builder.options.ignores(tag);
    let is_on = tree.compiler.enables("equality") && !builder.options.ignores("equality");
    let nodes: Vec<_> = tree.section("equality").filter(|node| is_on && is_read(&node.tag)).collect();
    if let Some(node) = nodes.get(limits::COORDINATES) {
        return Err(node.place.past_limit("the model has more constraints", limits::COORDINATES, ""));
    }
    for (index, node) in nodes.into_iter().enumerate() {
        let element = tree.classes.element(node, "equality", None)?;
        if element.choice("active", "true false")? == "false" {
            continue;
        }
        // Only its multiplier has a name among the symbols.
        let written = element.name().map_or(format!("{}{index}", node.tag), str::to_owned);
        let text = names.symbol(&format!("lambda_{written}"), "equality")["lambda_".len()..].to_owned();
        let name = Name { text: identifier(&text), place: node.place.clone() };
        match node.tag.as_str() {
            "connect" | "weld" => join(builder, tree, &element, &name)?,
            _ => couple(builder, tree, tendons, &element, name)?,
        }
    }
    Ok(())
}

/// One joint's or tendon's travel as a polynomial in another's.
fn couple(
    builder: &mut Builder,
    tree: &Tree,
    tendons: &[Tendon],
    element: &Element,
    name: Name,
) -> Result<(), Diagnostic> {
    let (node, place, mut moves, mut is_ignored) = (element.node, &name.place, false, false);
    let mut travel = |reference| -> Result<Syntax, Diagnostic> {
        if node.tag == "joint" {
            let joint = tree.scalar_joint(reference)?;
            moves |= builder.lock(&joint.part).is_none();
            return Ok(named(&joint.part.name) - constant(joint.reference, place));
        }
        let tendon = tendon::find(tendons, reference)?;
        (moves, is_ignored) = (moves || tendon.moves, is_ignored || matches!(tendon.path, Path::Ignored));
        Ok(named(&tendon.name) - constant(tendon.reference, place))
    };
    let left = travel(node.required(&format!("{}1", node.tag))?)?;
    let other = node.attribute(&format!("{}2", node.tag)).map(travel).transpose()?.unwrap_or(Syntax::number(0, place));
    let factors = element.leading("polycoef", [0.0, 1.0, 0.0, 0.0, 0.0])?.into_iter().enumerate();
    let right = sum(factors.map(|(order, factor)| constant(factor, place) * power(other.clone(), order)), place);
    if moves && !is_ignored {
        builder.draft.constraints.push((name, left, right));
    }
    Ok(())
}

/// The two bodies, each with the frame in it that is to be joined to the other's.
fn ends(tree: &Tree, element: &Element) -> Result<[(usize, Isometry3<f64>); 2], Diagnostic> {
    let node = element.node;
    if let Some(first) = node.attribute("site1") {
        let sites = [tree.find("site", first)?, tree.find("site", node.required("site2")?)?];
        return Ok(sites.map(|site| (tree.sites[site].body, tree.sites[site].pose)));
    }
    let first = tree.find("body", node.required("body1")?)?;
    let second = node.attribute("body2").map_or(Ok(0), |body| tree.find("body", body))?;
    let anchor = Isometry3::from(Translation3::from(element.exactly("anchor")?.unwrap_or_default()));
    let second_in_first = tree.bodies[first].in_world.inv_mul(&tree.bodies[second].in_world);
    if node.tag == "connect" {
        node.required("anchor")?;
        return Ok([(first, anchor), (second, second_in_first.inv_mul(&anchor))]);
    }
    let in_first = match element.exactly("relpose")? {
        Some([x, y, z, w, i, j, k]) if [w, i, j, k] != [0.0; 4] => {
            Isometry3::from_parts([x, y, z].into(), quaternion([w, i, j, k], element.place("relpose"))?)
        }
        _ => second_in_first * anchor,
    };
    Ok([(first, in_first), (second, anchor)])
}

/// A `connect` or a `weld`, by its components in the axes of the nearest body that carries both ends.
///
/// A component that the joints between cannot change is left out, as is the one across a planar linkage.
fn join(builder: &mut Builder, tree: &Tree, element: &Element, name: &Name) -> Result<(), Diagnostic> {
    let ends = ends(tree, element)?;
    let base = tree.lineage(ends[0].0).find(|&body| tree.lineage(ends[1].0).any(|other| other == body)).unwrap_or(0);
    let joints = ends.iter().flat_map(|end| tree.lineage(end.0).take_while(|&body| body != base));
    let joints = joints.flat_map(|body| &tree.joints[tree.bodies[body].joints.clone()]);
    // A joint that is locked elsewhere than the file has it turns the axes beyond it.
    let (locked, loose): (Vec<_>, Vec<_>) = joints.partition(|joint| builder.lock(&joint.part).is_some());
    if loose.is_empty() {
        return Ok(());
    }
    let to_base = tree.bodies[base].in_world.rotation.inverse();
    let (mut turns, mut slides) = (Vec::new(), Vec::new());
    for (spin, velocity) in locked.iter().chain(&loose).flat_map(|joint| tree.motions(joint, &Point3::origin())) {
        if spin == Vector3::zeros() { slides.push(to_base * velocity) } else { turns.push(to_base * spin) }
    }
    let all_along = |axis: &Vector3<f64>| turns.iter().all(|turn| turn.cross(axis).norm() < PARALLEL);
    let skew_normal =
        turns.first().filter(|&normal| all_along(normal) && normal.iter().filter(|x| x.abs() > PARALLEL).count() > 1);
    let axes = skew_normal.map_or(UnitQuaternion::identity(), |&normal| towards(Unit::new_normalize(normal)));

    let [a, b] =
        ends.map(|(body, frame)| (&tree.bodies[body].part.name, frame, to_base * tree.bodies[body].in_world * frame));
    let gap = position(a.0, &a.1.translation.vector) - position(b.0, &b.1.translation.vector);
    // The sine of the angle between the frames, along the axis from one to the other.
    let crossed = |i| {
        call("cross", vec![in_axes(b.0, &(b.1 * Vector3::ith(i, 1.0))), in_axes(a.0, &(a.1 * Vector3::ith(i, 1.0)))])
    };
    let twist = sum((0..3).map(crossed), &name.place) / Syntax::number(2, &name.place);
    let holds_angles = element.node.tag == "weld" && element.number("torquescale", 1.0)? != 0.0;
    let (offset, tilt) = (a.2.translation.vector - b.2.translation.vector, (a.2.rotation / b.2.rotation).scaled_axis());
    let positions = ["x", "y", "z"].into_iter().enumerate().map(|(i, ending)| (i, ending, false));
    let angles = ["rx", "ry", "rz"].into_iter().enumerate().map(|(i, ending)| (i, ending, true));
    for (index, ending, is_angle) in positions.chain(angles.filter(|_| holds_angles)) {
        let axis = axes * Vector3::ith(index, 1.0);
        let is_across = |others: &[Vector3<f64>]| others.iter().all(|other| other.dot(&axis).abs() < PARALLEL);
        let is_idle = if is_angle {
            is_across(&turns) && turns.first().is_none_or(all_along)
        } else {
            all_along(&axis) && is_across(&slides)
        };
        if !is_idle {
            let along = in_axes(&tree.bodies[base].part.name, &axis);
            let error = call("dot", vec![if is_angle { twist.clone() } else { gap.clone() }, along]);
            builder.draft.constraints.push((suffixed(name, ending), error, Syntax::number(0, &name.place)));
        } else if axis.dot(if is_angle { &tilt } else { &offset }).abs() > 1e-3 {
            let error = name.place.error(format!("no motion of the joints can satisfy this `<{}>`", element.node.tag));
            return Err(error.help("its ends are apart in a direction in which they cannot move"));
        }
    }
    Ok(())
}

//! Tendons. Each is a definition: its length.

use nalgebra::{Point3, Rotation3};

use super::classes::{Element, missing, numbers};
use super::tree::{Kind, Tree, passive};
use crate::Diagnostic;
use crate::read::builder::Builder;
use crate::read::builder::formula::{call, constant, named, sum, tidy};
use crate::read::builder::names::Names;
use crate::read::draft::Name;
use crate::read::expression::Syntax;
use crate::read::limits;
use crate::read::xml::{Attribute, Node};

pub struct Tendon<'a> {
    pub element: Element<'a>,
    pub name: Name,
    /// Its length as the file places the bodies.
    pub reference: f64,
    pub path: Path,
    /// Whether any joint that changes its length is not locked.
    pub moves: bool,
}

pub enum Path {
    /// The index and the coefficient of each joint.
    Fixed(Vec<(usize, f64)>),
    /// The index of each site.
    Spatial(Vec<usize>),
    /// It wraps or branches, and the model goes on without it and whatever uses it.
    Ignored,
}

pub fn find<'t, 'a>(tendons: &'t [Tendon<'a>], reference: &Attribute) -> Result<&'t Tendon<'a>, Diagnostic> {
    let found = tendons.iter().find(|tendon| tendon.element.name() == Some(&reference.value));
    found.ok_or_else(|| missing(reference, "tendon", tendons.iter().filter_map(|tendon| tendon.element.name())))
}

pub fn add<'a>(builder: &mut Builder, tree: &Tree<'a>, names: &mut Names) -> Result<Vec<Tendon<'a>>, Diagnostic> {
    let mut tendons = Vec::new();
    for node in tree.section("tendon").filter(|node| node.tag == "fixed" || node.tag == "spatial") {
        if tendons.len() == limits::NAMES {
            return Err(node.place.past_limit("the robot has more tendons", limits::NAMES, ""));
        }
        let element = tree.classes.element(node, "tendon", None)?;
        let text = names.symbol(element.name().unwrap_or(&format!("tendon{}", tendons.len())), "tendon");
        let (name, path) = (Name { text, place: node.place.clone() }, path(tree, &element)?);
        let is_loose = |joint: usize| builder.lock(&tree.joints[joint].part).is_none();
        let (length, reference, moves) = match &path {
            Path::Fixed(joints) => {
                let term = |&(joint, factor): &(usize, f64)| {
                    constant(factor, &name.place) * named(&tree.joints[joint].part.name)
                };
                let reference = joints.iter().map(|&(joint, factor)| factor * tree.joints[joint].reference).sum();
                (sum(joints.iter().map(term), &name.place), reference, joints.iter().any(|joint| is_loose(joint.0)))
            }
            Path::Spatial(sites) => {
                let position = |site: usize| call("pos", vec![named(&tree.sites[site].name)]);
                let span = |ends: &[usize]| call("norm", vec![position(ends[1]) - position(ends[0])]);
                let at = |site| tree.site_in_world(site);
                let reference = sites.windows(2).map(|ends| (at(ends[1]) - at(ends[0])).norm()).sum();
                let movers = |site: usize| tree.joints_above(tree.sites[site].body).filter(|&joint| is_loose(joint));
                let moves = sites.windows(2).any(|ends| movers(ends[0]).ne(movers(ends[1])));
                (sum(sites.windows(2).map(span), &name.place), reference, moves)
            }
            Path::Ignored => (Syntax::number(0, &name.place), 0.0, false),
        };
        let tendon = tendons.push_mut(Tendon { element, name, reference: tidy(reference, 0.0), path, moves });
        if !matches!(tendon.path, Path::Ignored) {
            builder.draft.definitions.push((tendon.name.clone(), length));
        }
        if tendon.moves {
            let mut passive = passive(&tendon.element, tree.compiler)?;
            passive.range = passive.range.filter(|_| tree.compiler.enables("limit"));
            if passive.stiffness != [0.0; 3] {
                passive.rest = rest(tree, tendon)?;
            }
            builder.add_tendon(&tendon.name, passive);
        }
    }
    Ok(tendons)
}

fn path(tree: &Tree, element: &Element) -> Result<Path, Diagnostic> {
    let node = element.node;
    if node.tag == "fixed" {
        let term = |joint: &Node| {
            tree.scalar_joint(joint.required("joint")?)?;
            joint.required("coef")?;
            Ok((tree.find("joint", joint.required("joint")?)?, Element::plain(joint).number("coef", 0.0)?))
        };
        return node.children("joint").map(term).collect::<Result<_, _>>().map(Path::Fixed);
    }
    if node.elements().any(|part| part.tag != "site") {
        return Ok(Path::Ignored);
    }
    node.elements().map(|site| tree.find("site", site.required("site")?)).collect::<Result<_, _>>().map(Path::Spatial)
}

/// The lengths between which its spring is slack. By default it is so where the joints' springs are.
fn rest(tree: &Tree, tendon: &Tendon) -> Result<[f64; 2], Diagnostic> {
    match (&tendon.element.get("springlength").map(numbers).transpose()?.unwrap_or_default()[..], &tendon.path) {
        ([] | [-1.0] | [-1.0, -1.0], Path::Fixed(joints)) => {
            Ok([tidy(joints.iter().map(|&(joint, factor)| factor * tree.joints[joint].passive.rest[0]).sum(), 0.0); 2])
        }
        ([] | [-1.0] | [-1.0, -1.0], Path::Spatial(sites)) => {
            let points: Vec<_> = sites.iter().map(|&site| where_springs_rest(tree, site)).collect();
            Ok([tidy(points.windows(2).map(|ends| (ends[1] - ends[0]).norm()).sum(), 0.0); 2])
        }
        (&[length], _) => Ok([length; 2]),
        (&[shortest, longest], _) if shortest <= longest => Ok([shortest, longest]),
        _ => Err(tendon
            .element
            .place("springlength")
            .error("this is no length or range")
            .help("give one or two numbers")),
    }
}

/// The site's position in the world, with every joint at its `springref`.
fn where_springs_rest(tree: &Tree, site: usize) -> Point3<f64> {
    let mut point = tree.sites[site].pose * Point3::origin();
    for body in tree.lineage(tree.sites[site].body).map(|body| &tree.bodies[body]) {
        for joint in tree.joints[body.joints.clone()].iter().rev() {
            let travel = *joint.axis * (joint.passive.rest[0] - joint.reference);
            point = match joint.kind {
                Kind::Hinge => Rotation3::new(travel) * (point - joint.anchor) + joint.anchor,
                Kind::Slide => point + travel,
                Kind::Compound(_) => point,
            };
        }
        point = body.pose * point;
    }
    point
}

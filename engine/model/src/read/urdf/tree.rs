//! Links and joints as a tree in depth-first order, under names that expressions can use.

use qddot_algebra::Spelling;
use rustc_hash::{FxHashMap, FxHashSet};

use super::element::Element;
use crate::read::builder::names::identifier;
use crate::read::draft::{self, LinearVelocity, Name};
use crate::read::elaborate::RESERVED;
use crate::read::limits;
use crate::{Diagnostic, Place};

#[derive(Clone)]
pub struct Link<'a> {
    pub name: Name,
    pub element: Element<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum JointKind {
    Fixed,
    Revolute,
    Prismatic,
    /// Free, ball or planar.
    Compound(draft::JointKind),
}

#[derive(Clone)]
pub struct Joint<'a> {
    pub name: Name,
    pub kind: JointKind,
    pub parent: Name,
    pub child: Link<'a>,
    pub element: Element<'a>,
    pub written_name: &'a str,
    /// Whether its name was changed because another joint's is spelt alike.
    pub is_renamed: bool,
}

impl Joint<'_> {
    pub fn moves(&self) -> bool {
        self.kind != JointKind::Fixed
    }
}

pub struct Tree<'a> {
    pub root: Link<'a>,
    /// Whether the root is to be freed by a joint that the file does not have.
    pub floats: bool,
    pub joints: Vec<Joint<'a>>,
    /// The name in expressions of each link, by its name in the file.
    links: FxHashMap<&'a str, Name>,
}

fn joint_name(written: &str) -> String {
    let name = identifier(written);
    if RESERVED.contains(&name.as_str()) { name + "_joint" } else { name }
}

type Named<'a> = (&'a str, Place, Element<'a>);

/// Each joint's own name if no other moving joint's prints alike, and otherwise with `_joint` added until none does.
fn joint_names(joints: &[Named]) -> Vec<String> {
    let (mut names, mut taken): (Vec<_>, _) =
        (joints.iter().map(|joint| joint_name(joint.0)).collect(), FxHashSet::default());
    let mut moving: Vec<_> =
        (0..joints.len()).filter(|&i| !matches!(joints[i].2.attribute("type"), Ok(("fixed", _)))).collect();
    moving.sort_by_key(|&i| names[i] != joints[i].0);
    for i in moving {
        let spellings = |name: &str| [Spelling::of(name), Spelling::of(&format!("tau_{name}"))];
        while names[i].len() <= limits::NAME_CHARACTERS && spellings(&names[i]).iter().any(|name| taken.contains(name))
        {
            names[i] += "_joint";
        }
        taken.extend(spellings(&names[i]));
    }
    names
}

/// Each link's own name if that is free, and otherwise with `_link` added until it is.
fn link_names(links: &[Named], joints: &[String], fixed_root: Option<usize>) -> Vec<String> {
    let of_joints = joints.iter().flat_map(|name| [format!("tau_{name}"), name.clone()]);
    let mut taken: FxHashSet<_> = of_joints.chain(RESERVED.map(String::from)).collect();
    let mut names: Vec<_> = links.iter().map(|link| identifier(link.0)).collect();
    let world = fixed_root.filter(|&root| names[root] == "world");
    let clashing: Vec<_> =
        (0..names.len()).filter(|&i| !(taken.insert(names[i].clone()) || world == Some(i))).collect();
    for i in clashing {
        while names[i].len() <= limits::NAME_CHARACTERS && !taken.insert(names[i].clone()) {
            names[i] += "_link";
        }
    }
    names
}

/// The elements called `tag`, with their names, none of which may stand twice.
fn named<'a>(robot: Element<'a>, tag: &'a str) -> Result<Vec<Named<'a>>, Diagnostic> {
    let mut seen = FxHashSet::default();
    let read = |element: Element<'a>| match element.attribute("name")? {
        (_, place) if seen.len() == limits::NAMES => {
            Err(place.past_limit(&format!("there are more {tag}s"), limits::NAMES, ""))
        }
        (name, place) if seen.insert(name) => Ok((name, place, element)),
        (name, place) => Err(place.error(format!("there are two {tag}s called `{name}`")).help("rename one")),
    };
    robot.children(tag).map(read).collect()
}

fn kind(element: Element, name: &str) -> Result<JointKind, Diagnostic> {
    match element.attribute("type")? {
        ("fixed", _) => Ok(JointKind::Fixed),
        ("revolute" | "continuous", _) => Ok(JointKind::Revolute),
        ("prismatic", _) => Ok(JointKind::Prismatic),
        ("floating", _) => Ok(JointKind::Compound(draft::JointKind::Free(LinearVelocity::InChild))),
        ("planar", _) => Ok(JointKind::Compound(draft::JointKind::Planar)),
        // Bullet's word, and Drake's.
        ("spherical" | "ball", _) => Ok(JointKind::Compound(draft::JointKind::Ball)),
        (kind, place) => {
            let error = place.error(format!("joint `{name}` has the unknown type `{kind}`"));
            let kinds = ["fixed", "revolute", "continuous", "prismatic", "floating", "planar"];
            Err(error.suggest(
                kind,
                kinds,
                "it is `revolute`, `continuous`, `prismatic`, `floating`, `planar` or `fixed`",
            ))
        }
    }
}

impl<'a> Tree<'a> {
    pub fn new(robot: Element<'a>, floating: bool) -> Result<Self, Diagnostic> {
        let (mut links, joints) = (named(robot, "link")?, named(robot, "joint")?);
        // Drake has a link called `world` that a file need not declare.
        let on_world =
            |joint: &&Named| matches!(joint.2.child("parent").map(|end| end.attribute("link")), Some(Ok(("world", _))));
        if let Some(joint) = joints.iter().find(on_world).filter(|_| links.iter().all(|link| link.0 != "world")) {
            links.push(("world", joint.1.clone(), joint.2));
        }
        let indices: FxHashMap<_, _> = links.iter().enumerate().map(|(i, link)| (link.0, i)).collect();
        let link_at = |joint: Element<'a>, end: &'a str| {
            let (name, place) = joint.required_child(end)?.attribute("link")?;
            let known = links.iter().map(|link| link.0);
            let unknown =
                || place.error(format!("there is no link `{name}`")).suggest(name, known, "add a `<link>` for it");
            indices.get(name).copied().ok_or_else(unknown)
        };
        let (mut branches, mut attachments) = (vec![Vec::new(); links.len()], vec![None; links.len()]);
        for (index, (name, place, element)) in joints.iter().enumerate() {
            let (parent, child) = (link_at(*element, "parent")?, link_at(*element, "child")?);
            if let Some(first) = attachments[child].replace(name) {
                let message =
                    format!("link `{}` closes a loop: it is the child of `{first}` and of `{name}`", links[child].0);
                return Err(place
                    .error(message)
                    .help("remove one joint, and close the loop with [constraints] in a model file"));
            }
            branches[parent].push((index, parent, child));
        }
        let root = only_root(robot, &links, &attachments)?;

        let joint_names = joint_names(&joints);
        let is_free = matches!(branches[root][..], [(joint, ..)] if joints[joint].2.value("type") == Some("floating"));
        let floats = floating && !is_free;
        let link_names = link_names(&links, &joint_names, (!floats).then_some(root));
        let link = |index: usize| {
            let (_, place, element) = links[index].clone();
            Link { name: Name { text: link_names[index].clone(), place }, element }
        };
        let by_name = indices.iter().map(|(&name, &index)| (name, link(index).name)).collect();
        let (mut tree, mut reached) =
            (Self { root: link(root), floats, joints: Vec::new(), links: by_name }, vec![false; links.len()]);
        reached[root] = true;
        let mut pending: Vec<_> = branches[root].iter().rev().collect();
        while let Some(&(index, parent, child)) = pending.pop() {
            let ((written_name, place, element), text) = (joints[index].clone(), joint_names[index].clone());
            let (kind, is_renamed) = (kind(element, written_name)?, text != joint_name(written_name));
            let (name, parent, child_link) = (Name { text, place }, link(parent).name, link(child));
            tree.joints.push(Joint { name, kind, parent, child: child_link, element, written_name, is_renamed });
            reached[child] = true;
            pending.extend(branches[child].iter().rev());
        }
        match reached.iter().position(|&reached| !reached) {
            Some(index) => Err(in_a_loop(links[index].0, &links[index].1)),
            None => Ok(tree),
        }
    }

    /// The link that the `name` of `reference` names.
    pub fn link(&self, reference: Element) -> Result<Name, Diagnostic> {
        let (name, place) = reference.attribute("name")?;
        let unknown = || place.error(format!("there is no link `{name}`")).help("add a `<link>` for it");
        let world = (name == "world").then(|| Name { text: name.into(), place: place.clone() });
        self.links.get(name).cloned().or(world).ok_or_else(unknown)
    }

    /// The joint that the attribute `key` of `reference` names.
    pub fn joint(&self, reference: Element, key: &str) -> Result<&Joint<'a>, Diagnostic> {
        let ((name, place), known) = (reference.attribute(key)?, self.joints.iter().map(|joint| joint.written_name));
        let unknown =
            || place.error(format!("there is no joint `{name}`")).suggest(name, known, "add a `<joint>` for it");
        self.joints.iter().find(|joint| joint.written_name == name).ok_or_else(unknown)
    }
}

fn in_a_loop(name: &str, place: &Place) -> Diagnostic {
    place.error(format!("link `{name}` hangs from a loop of joints")).help("a URDF file describes a tree with one root")
}

fn only_root(robot: Element, links: &[Named], attachments: &[Option<&&str>]) -> Result<usize, Diagnostic> {
    let mut roots = (0..links.len()).filter(|&link| attachments[link].is_none());
    match (roots.next(), roots.next(), links.first()) {
        (Some(root), None, _) => Ok(root),
        (Some(first), Some(second), _) => {
            let message = format!("link `{}` is a second root, beside `{}`", links[second].0, links[first].0);
            Err(links[second].1.error(message).help("attach it with a joint, or remove it"))
        }
        (None, _, Some((name, place, _))) => Err(in_a_loop(name, place)),
        (None, _, None) => {
            Err(robot.place().error("the robot has no links").help("add `<link>` and `<joint>` elements"))
        }
    }
}

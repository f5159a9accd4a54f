//! Values that are misspelt or misplaced, which every URDF reader passes over in silence.
//!
//! Each comes with the element that was likely meant. The first of repeated elements counts, so putting that in front
//! gives the robot that was meant, and comparing the two shows whether the slip matters.

use super::element::Element;
use crate::read::draft::Slip;
use crate::{Place, closest};

/// An element that bears on the dynamics, with its attributes. The first is the one that bare text would be.
type Part = (&'static str, &'static [&'static str]);

const ORIGIN: Part = ("origin", &["xyz", "rpy", "quat_xyzw"]);
const OF_JOINT: [Part; 4] =
    [ORIGIN, ("axis", &["xyz"]), ("dynamics", &["damping"]), ("mimic", &["joint", "multiplier", "offset"])];
const OF_INERTIAL: [Part; 3] = [ORIGIN, ("mass", &["value"]), ("inertia", &["ixx", "iyy", "izz", "ixy", "ixz", "iyz"])];

/// Names that are no slip for one another.
const STANDARD: [&str; 9] = ["origin", "axis", "dynamics", "mimic", "limit", "inertial", "inertia", "mass", "xyz"];

/// What is in these is their own, even if it is called `origin`.
const FOREIGN: [&str; 7] =
    ["inertial", "visual", "collision", "contact", "sensor", "gazebo", "self_collision_checking"];

/// Whether `written` is `name`, or a slip for it. `pose` is SDFormat's word for `origin`.
fn means(written: &str, name: &str) -> bool {
    written == name
        || (written, name) == ("pose", "origin")
        || !STANDARD.contains(&written) && closest(written, [name]).is_some()
}

pub fn find(robot: Element) -> Vec<Slip> {
    let mut slips = Vec::new();
    for joint in robot.children("joint") {
        let strays = strays(joint);
        for part in OF_JOINT {
            let (meant, fault) = meant(Some(joint), &strays, part);
            slips.extend(fault.map(|fault| slip(joint, fault, meant)));
        }
    }
    for link in robot.children("link") {
        let inertial = link.child("inertial");
        let is_inertial = |inner: &Element| means(inner.tag(), "inertial") && !link.ignores(inner.tag());
        let stray_inertial = link.descendants().find(|inner| inertial.is_none() && is_inertial(inner));
        let strays: Vec<_> = inertial.or(stray_inertial).into_iter().chain([link]).flat_map(strays).collect();
        let parts = OF_INERTIAL.map(|part| meant(inertial, &strays, part));
        let mut faults = stray_inertial
            .map(|stray| (stray.tag(), stray.place()))
            .into_iter()
            .chain(parts.iter().filter_map(|part| part.1.clone()));
        let meant: String = parts.iter().map(|part| part.0.as_str()).collect();
        slips.extend(faults.next().map(|fault| slip(link, fault, format!("<inertial>{meant}</inertial>"))));
    }
    slips.sort_by_key(|slip| slip.offset);
    slips
}

/// The elements inside `owner` among which a misplaced one may be.
fn strays(owner: Element) -> Vec<Element> {
    let own = owner.elements().filter(|child| !FOREIGN.contains(&child.tag()));
    own.flat_map(|child| [child].into_iter().chain(child.descendants())).collect()
}

/// What is written where no reader looks: its name, and its place.
type Fault<'a> = (&'a str, Place);

fn slip(owner: Element, (name, place): Fault, insertion: String) -> Slip {
    let message = format!("`{name}` in {} is misspelt or misplaced, and would not be read", owner.owner());
    Slip { place, message, insertion, offset: owner.content_start(), way_out: super::way_out(name) }
}

/// The element `tag` of `owner` as it was likely meant, and the first fault in how it is written.
fn meant<'a>(owner: Option<Element<'a>>, strays: &[Element<'a>], (tag, keys): Part) -> (String, Option<Fault<'a>>) {
    let proper = owner.and_then(|owner| owner.child(tag));
    let element = proper.or_else(|| strays.iter().copied().find(|stray| means(stray.tag(), tag)));
    let (mut attributes, mut faults) = (String::new(), Vec::new());
    for &key in keys {
        let exact = element.and_then(|element| element.attributes().find(|found| found.0 == key));
        let found = exact.map(|(_, value, _)| (value.to_owned(), None)).or_else(|| {
            let inside = element.and_then(|element| inside(element, key, keys));
            inside.or_else(|| on_owner(owner?, tag, key, keys)).map(|(value, fault)| (value, Some(fault)))
        });
        let Some((value, fault)) = found else { continue };
        let escaped = value.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
        attributes += &format!(" {key}=\"{escaped}\"");
        faults.extend(element.filter(|_| proper.is_none()).map(|stray| (stray.tag(), stray.place())).or(fault));
    }
    let fault = faults.into_iter().find(|fault| !owner.or(element).is_some_and(|any| any.ignores(fault.0)));
    (if attributes.is_empty() { attributes } else { format!("<{tag}{attributes}/>") }, fault)
}

/// The value of `key`, where `element` holds it under a misspelt name, as a child, as text or by components.
fn inside<'a>(element: Element<'a>, key: &str, keys: &[&str]) -> Option<(String, Fault<'a>)> {
    let children = element.elements().map(|child| (child.tag(), child.text(), child.place()));
    let named: Vec<_> = element.attributes().chain(children).collect();
    let is_key = |name: &str| name == key || !keys.contains(&name) && closest(name, keys.iter().copied()) == Some(key);
    if let Some((name, value, place)) =
        named.iter().find(|found| is_key(found.0) || found.0 == "value" && key == keys[0])
    {
        return Some((value.to_string(), (name, place.clone())));
    }
    let components = match key {
        "xyz" => ["x", "y", "z"].map(|name| named.iter().find(|found| found.0 == name)),
        "rpy" => ["roll", "pitch", "yaw"].map(|name| named.iter().find(|found| found.0 == name)),
        _ => [None; 3],
    };
    if let Some((name, _, place)) = components.into_iter().flatten().next() {
        return Some((components.map(|found| found.map_or("0", |found| found.1)).join(" "), (name, place.clone())));
    }
    let words: Vec<_> = element.text().split_whitespace().collect();
    let words = match (key, words.len()) {
        ("xyz", 6) => &words[..3],
        ("rpy", 6) => &words[3..],
        (_, 1..) if key == keys[0] => &words,
        _ => return None,
    };
    Some((words.join(" "), (element.tag(), element.place())))
}

/// The value of `key`, where it is an attribute of the owner: `<joint axis="0 1 0">`, `<inertial xyz="0 0 1">`.
fn on_owner<'a>(owner: Element<'a>, tag: &str, key: &str, keys: &[&str]) -> Option<(String, Fault<'a>)> {
    let is_key = |name: &str| name == tag && key == keys[0] || name == key && !matches!(tag, "axis" | "mimic");
    owner.attributes().find(|found| is_key(found.0)).map(|(name, value, place)| (value.into(), (name, place)))
}

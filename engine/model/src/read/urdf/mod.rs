//! Reads a URDF file into the same draft that a model file gives.

mod element;
mod extensions;
mod link;
mod slips;
mod tree;

use element::Element;
use tree::{Joint, Tree};

use super::draft::{Draft, Name, SymbolDraft, VectorDraft};
use super::expression::{Kind, Syntax};
use crate::{Diagnostic, Place, Source};

/// Closer than this to a right angle, an `rpy` value is that angle as a file would round it.
const ROUNDING: f64 = 1e-8;

pub struct Options {
    pub damping: bool,
    pub mimic: bool,
    pub snap: f64,
    /// Tags to go on without.
    pub ignore: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { damping: true, mimic: true, snap: ROUNDING, ignore: Vec::new() }
    }
}

struct Reader<'a> {
    options: &'a Options,
    draft: Draft,
    /// The angles that only a widened `snap` changed.
    snapped: Vec<String>,
}

pub fn read(source: &Source, options: &Options) -> Result<Draft, Diagnostic> {
    let text = element::lenient(source)?;
    let document = element::parse(source, &text)?;
    let robot = Element::robot(source, &document, &options.ignore)?;
    extensions::refuse_unsupported(robot, "robot")?;
    let tree = Tree::new(robot)?;
    let mut reader = Reader { options, draft: Draft::default(), snapped: Vec::new() };

    let place = robot.place();
    let down = measured(Syntax::number(-981, &place) / Syntax::number(100, &place));
    let zero = Syntax::number(0, &place);
    reader.draft.gravity = Some(VectorDraft::Components(vec![zero.clone(), zero, down], place));
    reader.add_root(&tree.root)?;
    for joint in &tree.joints {
        if joint.moves() {
            reader.add_variable(joint, &tree)?;
        }
        reader.add_child(joint)?;
    }
    robot.children("transmission").try_for_each(|transmission| reader.add_rotor(transmission, &tree))?;
    reader.add_springs(robot, &tree)?;
    reader.add_notes(&tree, source);
    Ok(Draft { slips: slips::find(robot), ..reader.draft })
}

fn way_out(tag: &str) -> String {
    format!(
        "To go on without it, load the robot from a model file: `urdf = {{ file = \"...\", ignore = [\"{tag}\"] }}`"
    )
}

impl Reader<'_> {
    /// The joint's coordinate and input, or its definition if it mimics another; and its damping.
    fn add_variable(&mut self, joint: &Joint, tree: &Tree) -> Result<(), Diagnostic> {
        let (name, place) = (joint.name.clone(), &joint.name.place);
        let mimic = joint.element.child("mimic").or_else(|| joint.element.child("drake:mimic"));
        if let Some(mimic) = mimic.filter(|_| self.options.mimic) {
            let leader = tree.joint(mimic, "joint")?;
            if !leader.moves() {
                let error = mimic.place().error(format!("joint `{}` mimics a fixed joint", joint.written_name));
                return Err(error.help("name a revolute, continuous or prismatic joint"));
            }
            let leader = symbol(&leader.name.text, 0, &mimic.place());
            let angle = measured(mimic.number_or("multiplier", 1)?) * leader + measured(mimic.number_or("offset", 0)?);
            self.draft.definitions.push((name, angle));
        } else {
            let input = Name { text: format!("tau_{}", name.text), place: place.clone() };
            self.draft.forces.push((name.clone(), symbol(&input.text, 0, place)));
            self.draft.inputs.push(SymbolDraft::new(input));
            self.draft.coordinates.push(SymbolDraft::new(name));
        }
        if let Some(dynamics) = joint.element.child("dynamics").filter(|_| self.options.damping) {
            let damping = measured(dynamics.number_or("damping", 0)?);
            self.draft.dissipation.push(half_square(damping, symbol(&joint.name.text, 1, place)));
        }
        Ok(())
    }

    fn add_notes(&mut self, tree: &Tree, source: &Source) {
        let has_extras = |joint: &Joint| {
            joint.element.children("limit").next().is_some()
                || joint.element.children("dynamics").any(|dynamics| dynamics.has_attribute("friction"))
        };
        let mut note = |text: String| self.draft.notes.push(Diagnostic::new(text).into_note());
        if tree.joints.iter().any(|joint| joint.moves() && has_extras(joint)) {
            note(format!("the joint limits and Coulomb friction in {} do not apply", source.name()));
        }
        if !self.snapped.is_empty() {
            note(format!("`snap` took these angles as multiples of pi/2: {}", self.snapped.join(", ")));
        }
        for joint in tree.joints.iter().filter(|joint| joint.is_renamed) {
            note(format!(
                "joint `{}` is called `{}` here, to tell it from another",
                joint.written_name, joint.name.text
            ));
        }
        self.draft.notes.extend(element::bad_encoding(source).map(Diagnostic::into_warning));
    }
}

fn measured(syntax: Syntax) -> Syntax {
    Syntax { place: syntax.place.clone(), kind: Kind::Measured(Box::new(syntax)) }
}

fn symbol(name: &str, primes: u8, place: &Place) -> Syntax {
    Syntax::new(Kind::Name(name.into(), primes), place)
}

fn product(factors: impl IntoIterator<Item = Syntax>, place: &Place) -> Syntax {
    Syntax::new(Kind::Product(factors.into_iter().map(|factor| (false, factor)).collect()), place)
}

fn call(function: &str, arguments: Vec<Syntax>) -> Syntax {
    let place = arguments[0].place.clone();
    Syntax::new(Kind::Call(function.into(), arguments), &place)
}

/// The vector with these components in the axes of `body`.
fn vector(body: &Name, [x, y, z]: [Syntax; 3]) -> Syntax {
    x * member(body, "x") + y * member(body, "y") + z * member(body, "z")
}

fn member(body: &Name, member: &str) -> Syntax {
    Syntax::new(Kind::Member(body.text.clone(), member.into()), &body.place)
}

/// ½ `factor` `value`².
fn half_square(factor: Syntax, value: Syntax) -> Syntax {
    let two = Syntax::number(2, &value.place);
    factor * (value.clone() * value) / two
}

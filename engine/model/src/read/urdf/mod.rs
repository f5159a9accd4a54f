//! Reads a URDF file into the same draft that a model file gives.

mod element;
mod link;
mod tree;

use element::Element;
use tree::{Joint, Tree};

use super::draft::{Draft, Name, SymbolDraft, VectorDraft};
use super::expression::{Kind, Syntax};
use crate::{Diagnostic, Place, Source};

/// Closer than this to a right angle, an `rpy` value is that angle as a file would round it.
const ROUNDING: f64 = 1e-8;

/// Each warning costs a pass over the file, and the first few make the point.
const MOST_SLIPS: usize = 20;

pub struct Options {
    pub damping: bool,
    pub mimic: bool,
    pub snap: f64,
}

impl Default for Options {
    fn default() -> Self {
        Self { damping: true, mimic: true, snap: ROUNDING }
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
    let robot = Element::robot(source, &document)?;
    let tree = Tree::new(robot)?;
    let mut reader = Reader { options, draft: Draft::default(), snapped: Vec::new() };

    let place = robot.place();
    let down =
        measured(Syntax::number(qddot_algebra::Rational::from(-981) / qddot_algebra::Rational::from(100), &place));
    let zero = Syntax::number(0, &place);
    reader.draft.gravity = Some(VectorDraft::Components(vec![zero.clone(), zero, down], place));
    reader.add_root(&tree.root)?;
    for joint in &tree.joints {
        if joint.moves() {
            reader.add_variable(joint, &tree)?;
        }
        reader.add_child(joint)?;
    }
    reader.add_notes(&tree, source);
    reader.draft.notes.extend(slips(robot).into_iter().take(MOST_SLIPS));
    Ok(reader.draft)
}

impl Reader<'_> {
    /// The joint's coordinate and input, or its definition if it mimics another; and its damping.
    fn add_variable(&mut self, joint: &Joint, tree: &Tree) -> Result<(), Diagnostic> {
        let (name, place) = (joint.name.clone(), &joint.name.place);
        if let Some(mimic) = joint.element.child("mimic")?.filter(|_| self.options.mimic) {
            let leader = symbol(&tree.leader(joint, mimic)?.name.text, 0, &mimic.place());
            let scaled = product([measured(mimic.number_or("multiplier", 1)?), leader], place);
            let angle = sum([scaled, measured(mimic.number_or("offset", 0)?)], place);
            self.draft.definitions.push((name, angle));
        } else {
            let input = Name { text: format!("tau_{}", name.text), place: place.clone() };
            self.draft.forces.push((name.clone(), symbol(&input.text, 0, place)));
            self.draft.inputs.push(SymbolDraft::new(input));
            self.draft.coordinates.push(SymbolDraft::new(name));
        }
        if let Some(dynamics) = joint.element.child("dynamics")?.filter(|_| self.options.damping) {
            let rate = symbol(&joint.name.text, 1, place);
            let factors = [measured(dynamics.number_or("damping", 0)?), product([rate.clone(), rate], place)];
            let halved = Kind::Product(vec![(false, product(factors, place)), (true, Syntax::number(2, place))]);
            self.draft.dissipation.push(Syntax::new(halved, place));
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
    }
}

/// Warnings for the misspelt parts of `element`, and of those inside it that bear on the dynamics.
fn slips(element: Element) -> Vec<Diagnostic> {
    let known: &[&str] = match element.tag() {
        "robot" => &["link", "joint"],
        "link" => &["inertial"],
        "joint" => &["origin", "axis", "mimic", "dynamics", "limit"],
        "inertial" => &["origin"],
        "origin" => &["xyz", "rpy"],
        "axis" => &["xyz"],
        "mimic" => &["multiplier", "offset"],
        "dynamics" => &["damping"],
        _ => &[],
    };
    let inside = known.iter().flat_map(|tag| element.children(tag)).flat_map(slips);
    element.slip(known).into_iter().chain(inside).collect()
}

fn measured(syntax: Syntax) -> Syntax {
    Syntax { place: syntax.place.clone(), kind: Kind::Measured(Box::new(syntax)) }
}

fn symbol(name: &str, primes: u8, place: &Place) -> Syntax {
    Syntax::new(Kind::Name(name.into(), primes), place)
}

fn sum(terms: impl IntoIterator<Item = Syntax>, place: &Place) -> Syntax {
    Syntax::new(Kind::Sum(terms.into_iter().map(|term| (false, term)).collect()), place)
}

fn product(factors: impl IntoIterator<Item = Syntax>, place: &Place) -> Syntax {
    Syntax::new(Kind::Product(factors.into_iter().map(|factor| (false, factor)).collect()), place)
}

//! Reads a URDF file into the same draft that a model file gives.

mod element;
mod extensions;
mod joint;
mod link;
mod slips;
mod tree;

use element::Element;
use tree::Tree;

use super::builder::formula::measured;
use super::builder::{Builder, Options};
use super::draft::{Draft, VectorDraft};
use super::expression::Syntax;
use super::xml;
use crate::{Diagnostic, Source};

pub fn read(source: &Source, options: &Options) -> Result<Draft, Diagnostic> {
    let text = xml::lenient(source)?;
    let document = xml::parse(source, &text)?;
    let robot = Element::robot(source, &document, &options.ignore)?;
    extensions::refuse_unsupported(robot, "robot")?;
    let tree = Tree::new(robot, options.floating)?;
    let mut builder = Builder::new(options);

    let place = robot.place();
    let down = measured(Syntax::number(-981, &place) / Syntax::number(100, &place));
    let zero = Syntax::number(0, &place);
    builder.draft.gravity = Some(VectorDraft::Components(vec![zero.clone(), zero, down], place));
    joint::add_root(&mut builder, &tree)?;
    tree.joints.iter().try_for_each(|joint| joint::add(&mut builder, joint, &tree))?;
    robot.children("transmission").try_for_each(|found| extensions::add_rotor(&mut builder, found, &tree))?;
    extensions::add_springs(&mut builder.draft, robot, &tree)?;
    for joint in tree.joints.iter().filter(|joint| joint.is_renamed) {
        let (written, name) = (joint.written_name, &joint.name.text);
        builder.note(format!("joint `{written}` is called `{name}` here, to tell it from another"));
    }
    builder.draft.notes.extend(xml::bad_encoding(source).map(Diagnostic::into_warning));
    builder.draft.notes.extend(slips::in_limits_and_friction(robot));
    Ok(Draft { slips: slips::find(robot), ..builder.finish()? })
}

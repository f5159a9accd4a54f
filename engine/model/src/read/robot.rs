//! The keys of a model file that bring in a robot file and amend it.

use super::draft::{BodyDraft, Draft};
use super::entry::{Entry, Fields};
use super::expression::Kind;
use super::urdf;
use crate::{Diagnostic, Resolver};

pub type Loader<'a> = dyn Resolver + 'a;

/// The keys at the top of a model file that are read here.
pub const KEYS: &[&str] = &["urdf"];

/// The robot that `file` names, to which the rest of the file is added. It is empty if there is none.
pub fn read(file: &Fields, files: &dyn Resolver) -> Result<Draft, Diagnostic> {
    Ok(file.read("urdf", |entry| read_urdf(entry, files))?.unwrap_or_default())
}

/// Adds the model file's `bodies` to those of the robot, which are in `draft`.
pub fn add_bodies(draft: &mut Draft, bodies: Vec<BodyDraft>) -> Result<(), Diagnostic> {
    draft.bodies.extend(bodies);
    Ok(())
}

fn read_urdf(entry: &Entry, files: &dyn Resolver) -> Result<Draft, Diagnostic> {
    let mut options = urdf::Options::default();
    let file = if entry.value.is_table() {
        let fields = entry.fields(&["file", "damping", "mimic", "snap", "ignore"])?;
        options.damping = fields.read("damping", Entry::boolean)?.unwrap_or(options.damping);
        options.mimic = fields.read("mimic", Entry::boolean)?.unwrap_or(options.mimic);
        options.snap = fields.read("snap", snap)?.unwrap_or(options.snap);
        options.ignore = fields.read("ignore", tags)?.unwrap_or_default();
        fields.read("file", Entry::text)?.ok_or_else(|| entry.missing("file", "file = \"arm.urdf\""))?
    } else {
        entry.text()?
    };
    let unreadable = |error: Diagnostic| {
        file.place.error(error.message()).with_kind(error.kind()).help("the path starts from this file's folder")
    };
    urdf::read(&files.resolve(&file.content).map_err(unreadable)?, &options)
}

fn tags(entry: &Entry) -> Result<Vec<String>, Diagnostic> {
    let tags = entry.elements().ok_or_else(|| entry.expected("a list of tags, such as `[\"loop_joint\"]`"))?;
    tags.iter().map(|tag| Ok(tag.text()?.content.trim_matches(['<', '>', '/', ' ']).into())).collect()
}

fn snap(entry: &Entry) -> Result<f64, Diagnostic> {
    match entry.expression()?.kind {
        Kind::Number(value) if (0.0..0.5).contains(&value.to_f64().value()) => Ok(value.to_f64().value()),
        _ => Err(entry.place.error("`snap` is a small angle").help("give a number of radians from 0 to 0.5")),
    }
}

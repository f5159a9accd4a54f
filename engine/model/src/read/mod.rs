//! From a file to its mechanics: TOML or URDF gives a draft, settings amend it, and elaboration gives it meaning.

mod draft;
mod elaborate;
mod entry;
mod expression;
mod latex;
mod limits;
mod settings;
mod toml_file;
mod urdf;

use std::path::Path;

pub use elaborate::Predicate;
pub(crate) use elaborate::{Reading, Scope};

use crate::{Diagnostic, Source};

/// Reads `source`, which is the file at `path`.
pub(crate) fn read(source: &Source, path: &Path, settings: &[&str]) -> Result<Reading, Diagnostic> {
    let is_urdf = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("urdf") || ending == "xacro");
    let mut draft = if is_urdf {
        urdf::read(source, &urdf::Options::default())?
    } else {
        toml_file::read(source, path.parent().unwrap_or(Path::new("")))?
    };
    if draft.name.is_empty() {
        draft.name = path.file_stem().unwrap_or_default().to_string_lossy().into();
    }
    for setting in settings {
        settings::apply(&mut draft, setting)?;
    }
    elaborate::elaborate(draft, source)
}

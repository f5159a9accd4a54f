//! From a file to its mechanics: a reader fills a draft, settings amend it, and elaboration gives it meaning.

mod compare;
mod draft;
mod elaborate;
mod entry;
mod expression;
mod latex;
mod limits;
mod robot;
mod settings;
mod toml_file;
mod urdf;

use std::path::Path;

use draft::{Draft, Slip};
pub use elaborate::Predicate;
pub(crate) use elaborate::{Reading, Scope};

use crate::{Diagnostic, Resolver, Source};

/// Each warning costs a pass over its file, and the first few make the point.
const MOST_WARNINGS: usize = 20;

/// The reader for each kind of file. A new one is added here, and has only to fill a [`Draft`].
fn draft(source: &Source, files: &dyn Resolver, settings: &[&str]) -> Result<Draft, Diagnostic> {
    let path = Path::new(source.name());
    let mut draft = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("urdf" | "xacro") => urdf::read(source, &urdf::Options::default())?,
        _ => toml_file::read(source, files)?,
    };
    if draft.name.is_empty() {
        draft.name = path.file_stem().unwrap_or_default().to_string_lossy().into();
    }
    elaborate::declare_joints(&mut draft)?;
    settings.iter().try_for_each(|setting| settings::apply(&mut draft, setting))?;
    Ok(draft)
}

/// Reads `source`. A slip in it is an error if mending it changes the dynamics, and otherwise a warning.
pub(crate) fn read(source: &Source, files: &dyn Resolver, settings: &[&str]) -> Result<Reading, Diagnostic> {
    let mut written = draft(source, files, settings)?;
    let slips = std::mem::take(&mut written.slips);
    let mut reading = elaborate::elaborate(written, source)?;
    let is_harmless = |slips: &[Slip]| {
        let mended_files = |name: &str| files.resolve(name).map(|file| Slip::mend(&file, slips));
        let meant = draft(&Slip::mend(source, slips), &mended_files, settings);
        let meant = meant.and_then(|meant| elaborate::elaborate(meant, source));
        meant.is_ok_and(|meant| compare::have_same_dynamics(&reading, &meant))
    };
    if !slips.is_empty() && !is_harmless(&slips) {
        let counts: Vec<_> = (1..slips.len()).collect();
        return Err(slips[counts.partition_point(|&count| is_harmless(&slips[..count]))].refusal());
    }
    reading.notes.extend(slips.into_iter().take(MOST_WARNINGS).map(|slip| slip.warning()));
    Ok(reading)
}

//! `--inputs`: opens the log, and shows what its reader has to say.

use std::path::Path;

use qddot_model::{Diagnostic, Equations};
use qddot_simulate::Recording;

use crate::output;

pub fn read(model: &Equations, path: &Path, hold: bool) -> Result<Recording, Diagnostic> {
    let name = path.display().to_string();
    let file = std::fs::File::open(path).map_err(|error| Diagnostic::new(format!("cannot read {name}: {error}")))?;
    let (recording, notes) = Recording::read(model, &name, file, hold)?;
    notes.iter().for_each(output::tell);
    Ok(recording)
}

//! What the fuzz targets share. A target passes if it neither panics nor hangs.

use qddot_model::{Diagnostic, Model, Source};

/// Reads `text` as the file `name`, and shows the error or derives and evaluates the model.
pub fn read(name: &str, text: &str) {
    match Model::read(&Source::new(name, text), &|_: &str| Err(Diagnostic::new("no other file")), &[]) {
        Err(error) => drop(error.to_string()),
        Ok(model) => {
            model.notes.iter().for_each(|note| drop(note.to_string()));
            let model = model.equations();
            let solution = model.solve(&model.terms());
            match model.initial_values() {
                Err(error) => drop(error.to_string()),
                Ok(mut values) => drop(model.manifold().assemble(&mut values).and_then(|_| model.evaluate(&solution.derivative, &values))),
            }
        }
    }
}

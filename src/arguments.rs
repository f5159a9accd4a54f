//! The arguments that every command on a model takes.

use std::path::PathBuf;

use qddot_algebra::Values;
use qddot_model::{Equations, Model};

use crate::failure::Failure;
use crate::output;
pub use crate::output::protect;

#[derive(clap::Args)]
pub struct ModelArguments {
    /// A model file, in TOML or URDF
    pub model: PathBuf,
    /// Set a parameter, coordinate, rate ("theta'=0.5"), speed, state, input or t; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<String>,
    /// Move the state the least distance that satisfies the constraints
    #[arg(long)]
    pub assemble: bool,
    /// Write to this file, which appears whole or not at all
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl ModelArguments {
    /// Reads the model and shows its notes.
    pub fn load(&self) -> Result<Model, Failure> {
        let model = Model::load(&self.model, &self.set.iter().map(String::as_str).collect::<Vec<_>>())?;
        model.files.iter().try_for_each(|file| protect(file, self.output.as_deref()))?;
        model.notes.iter().for_each(output::tell);
        Ok(model)
    }

    /// The model's initial state, assembled if that was asked for.
    pub fn initial_state(&self, model: &Equations) -> Result<Values, Failure> {
        if self.assemble { self.assembled_state(model) } else { Ok(model.initial_values()?) }
    }

    /// The model's initial state, moved onto the constraints with a note of what moved.
    pub fn assembled_state(&self, model: &Equations) -> Result<Values, Failure> {
        let mut values = model.initial_values()?;
        let moves: Vec<_> = (model.manifold().assemble(&mut values)?.iter())
            .map(|moved| {
                let (from, to) = (output::number(moved.from), output::number(moved.to));
                format!("{} from {from} to {to}", model.graph().name(moved.symbol))
            })
            .collect();
        if !moves.is_empty() {
            output::note(format!("to satisfy the constraints, moved {}", moves.join(", ")));
        }
        Ok(values)
    }

    /// The initial state, unless a parameter has no value.
    pub fn known_state(&self, model: &Equations, assemble: bool) -> Result<Option<Values>, Failure> {
        let is_known = model.parameters.iter().all(|parameter| parameter.value.is_some());
        is_known.then(|| if assemble { self.assembled_state(model) } else { self.initial_state(model) }).transpose()
    }

    /// Writes the command's result.
    pub fn write(&self, text: &str) -> Result<(), Failure> {
        match &self.output {
            Some(path) => output::write_file(path, text),
            None => output::write_stdout(text),
        }
    }
}

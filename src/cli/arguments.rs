//! The arguments that every command on a model takes.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use qddot::{Choice, Diagnostic, GALLERY, Mechanism, Named, State};

use crate::cli::failure::Failure;
use crate::cli::output::{self, check_extension, extension, protect};

#[derive(clap::Args)]
pub struct ModelArguments {
    /// A model file in TOML, or a robot in URDF, xacro or MJCF
    pub model: PathBuf,
    /// Set a parameter, coordinate, rate ("theta'=0.5"), speed, state, input or t; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<String>,
    /// Free the robot's root by a joint called `base`
    #[arg(long)]
    pub floating: bool,
    /// Give a xacro file's argument a value; may be repeated
    #[arg(long = "arg", value_name = "NAME=VALUE")]
    pub xacro_arguments: Vec<String>,
    /// Move the state the least distance that satisfies the constraints
    #[arg(long)]
    pub assemble: bool,
    /// Write to this file, which appears whole or not at all
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl ModelArguments {
    /// All that changes how the model is read, as the library's settings.
    pub fn settings(&self) -> Vec<String> {
        let floating = self.floating.then(|| "robot.floating=true".to_owned());
        let of_xacro = self.xacro_arguments.iter().map(|argument| format!("xacro.{argument}"));
        floating.into_iter().chain(of_xacro).chain(self.set.iter().cloned()).collect()
    }

    /// Reads the model, and says nothing.
    pub fn read(&self) -> Result<Mechanism, Diagnostic> {
        let read = Mechanism::load(&self.model, &self.settings().iter().map(String::as_str).collect::<Vec<_>>());
        read.map_err(|error| match way_to_find(&self.model) {
            Some(advice) => error.help(advice),
            None => error,
        })
    }

    /// Whether the result is to be JSON: by the `flag`, or by the name of the output.
    pub fn wants_json(&self, flag: bool) -> bool {
        flag || self.output.as_deref().and_then(extension).is_some_and(|extension| extension == "json")
    }

    /// Reads the model and shows its notes.
    pub fn load(&self) -> Result<Mechanism, Failure> {
        check_extension("-o", self.output.as_deref(), &[])?;
        let mechanism = self.read()?;
        mechanism.model().files.iter().try_for_each(|file| protect(file, self.output.as_deref()))?;
        mechanism.model().notes.iter().for_each(output::tell);
        Ok(mechanism)
    }

    /// The model's initial state, assembled if that was asked for.
    pub fn state(&self, mechanism: &Mechanism) -> Result<State, Failure> {
        if self.assemble { assembled(mechanism) } else { Ok(mechanism.state()) }
    }

    /// Writes the command's result.
    pub fn write(&self, text: &str) -> Result<(), Failure> {
        output::write(self.output.as_deref(), text)
    }
}

/// What may have been meant by a `model` that is not there.
fn way_to_find(model: &Path) -> Option<String> {
    let stem = model.file_stem().filter(|_| !model.exists())?;
    if let Some(found) =
        [model.with_added_extension("toml"), model.with_added_extension("txt")].iter().find(|path| path.is_file())
    {
        return Some(format!("did you mean {}?", found.display()));
    }
    let (name, _) = GALLERY.iter().find(|(name, _)| stem == *name)?;
    Some(format!("`qddot new {name}` writes the gallery's model to {name}.toml"))
}

/// Reads one of the library's options by its name.
pub fn choice<T: Named>() -> impl TypedValueParser<Value = T> {
    let value = |choice: &Choice<T>| PossibleValue::new(choice.name).aliases(choice.aliases).help(choice.about);
    PossibleValuesParser::new(T::CHOICES.iter().map(value)).try_map(|name| T::named(&name))
}

/// The model's initial state, moved onto the constraints with a note of what moved.
pub fn assembled(mechanism: &Mechanism) -> Result<State, Failure> {
    let state = mechanism.state().assemble()?;
    state.note().into_iter().for_each(output::tell);
    Ok(state)
}

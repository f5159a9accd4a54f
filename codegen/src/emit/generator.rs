//! The choices of what to generate, and the entry point for a build script.

use std::path::{Path, PathBuf};

use qddot_model::{Diagnostic, ErrorKind, Model};

use super::{Code, Precision};
use crate::compile::Options;
use crate::{Extra, Method};

/// Turns models into source code.
///
/// ```
/// use qddot_codegen::{Extra, Generator, Model};
///
/// let toml = r#"
///     parameters = { m = 1, k = 40 }
///     coordinates = ["x"]
///     energy = { kinetic = "m*x'^2/2", potential = "k*x^2/2" }
/// "#;
/// let model = Model::parse("spring.toml", toml, &[])?;
/// let code = Generator::new().with([Extra::Energy]).generate(&model)?;
/// assert!(code.rust().contains("pub fn energy("));
/// # Ok::<(), qddot_codegen::Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Generator {
    options: Options,
    precision: Precision,
    single_file: bool,
}

impl Generator {
    /// A generator of the accelerations alone, with parameters given at run time.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds functions.
    pub fn with(mut self, extras: impl IntoIterator<Item = Extra>) -> Self {
        self.options.with.extend(extras);
        self
    }

    /// Whether the parameters' values are folded into the code.
    pub fn fold(mut self, fold: bool) -> Self {
        self.options.fold = fold;
        self
    }

    /// How [`Extra::Step`] integrates.
    pub fn method(mut self, method: Method) -> Self {
        self.options.method = method;
        self
    }

    /// Adds a function `frame_NAME` for each of these bodies or points, which gives its pose, Jacobian and bias.
    pub fn frames(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        for name in names.into_iter().map(Into::into) {
            if !self.options.frames.contains(&name) {
                self.options.frames.push(name);
            }
        }
        self
    }

    /// Keeps these stops closed, and these frictions stuck. All others are open, and slide.
    pub fn closed(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.closed.extend(names.into_iter().map(Into::into));
        self
    }

    /// The type that C computes in, and that Rust's generic types have by default.
    pub fn precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// Whether Rust is to depend on no crate. It then holds its own scalars, but no integrators and no lanes.
    pub fn single_file(self, single_file: bool) -> Self {
        Self { single_file, ..self }
    }

    /// Derives and optimises the functions of `model`.
    pub fn generate(&self, model: &Model) -> Result<Code, Diagnostic> {
        Code::new(self.options.equations(model)?, &self.options, self.precision, self.single_file)
    }

    /// In a build script, writes the module for the model file `NAME.toml` or `NAME.urdf` to `$OUT_DIR/NAME.rs`.
    ///
    /// It tells Cargo to run the script again when a file of the model changes, and passes warnings on. Return its
    /// error from `main`, and Cargo shows it with its excerpt.
    pub fn build(&self, model_file: impl AsRef<Path>) -> Result<PathBuf, Diagnostic> {
        let model_file = model_file.as_ref();
        let folder = std::env::var_os("OUT_DIR").ok_or_else(|| {
            Diagnostic::new("OUT_DIR is not set").help("`build` is for build scripts; elsewhere, call `generate`")
        })?;
        let model = Model::load(model_file, &[])?;
        for file in &model.files {
            println!("cargo::rerun-if-changed={}", file.display());
        }
        let code = self.generate(&model)?;
        for warning in model.notes.iter().chain(code.warnings()) {
            println!("cargo::warning={}: {}", model_file.display(), super::names::one_line(warning.message()));
        }
        let path = Path::new(&folder).join(model_file.file_name().unwrap_or_default()).with_extension("rs");
        std::fs::write(&path, code.rust()).map_err(|error| {
            Diagnostic::new(format!("cannot write {}: {error}", path.display())).with_kind(ErrorKind::Io)
        })?;
        Ok(path)
    }
}

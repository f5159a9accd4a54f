//! From a file to a [`Model`]: TOML or URDF gives a draft, settings amend it, and elaboration gives it meaning.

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

use qddot_algebra::Expr;

pub(crate) use elaborate::Scope;

use crate::{Diagnostic, Model, Source};

impl Model {
    /// Reads a model file: URDF if its name ends in `.urdf`, and otherwise TOML.
    ///
    /// Each of `settings` is `NAME=VALUE`, as the command's `--set` takes it.
    pub fn load(path: impl AsRef<Path>, settings: &[&str]) -> Result<Self, Diagnostic> {
        let path = path.as_ref();
        let mut model = Self::from_source(&Source::read(path)?, path, settings)?;
        model.files.insert(0, path.into());
        Ok(model)
    }

    /// Reads a model from memory, as if `text` were the file `name`.
    ///
    /// ```
    /// let text = r#"
    ///     parameters = { m = 2, k = 8 }
    ///     coordinates = ["x"]
    ///     energy = { kinetic = "m*x'^2/2", potential = "k*x^2/2" }
    /// "#;
    /// let model = qddot_derive::Model::parse("spring.toml", text, &["x=0.5"])?;
    /// assert_eq!(model.name, "spring");
    ///
    /// let fault = qddot_derive::Model::parse("spring.toml", &text.replace("k*x", "c*x"), &[]).unwrap_err();
    /// assert_eq!(fault.place().map(|place| place.line()), Some(4));
    /// # Ok::<(), qddot_derive::Diagnostic>(())
    /// ```
    pub fn parse(name: &str, text: &str, settings: &[&str]) -> Result<Self, Diagnostic> {
        Self::from_source(&Source::new(name, text), Path::new(name), settings)
    }

    fn from_source(source: &Source, path: &Path, settings: &[&str]) -> Result<Self, Diagnostic> {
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
        let mut model = elaborate::elaborate(draft, source)?;
        model.find_redundant_constraints()?;
        model.check_quaternions()?;
        model.check_speeds()?;
        Ok(model)
    }

    /// Reads a scalar expression in the model's names, as an output's is read. Messages call the text `origin`.
    #[doc(hidden)]
    pub fn parse_scalar(&self, origin: &str, text: &str) -> Result<Expr, Diagnostic> {
        let place = Source::new(origin, text).place(0..text.len());
        elaborate::scalar_of(self, &expression::parse(&expression::Text { content: text.into(), place })?)
    }
}

//! The way in: a model and options give equations that can be written, and a format gives their document.

use std::fmt;
use std::marker::PhantomData;

use qddot_model::{Diagnostic, Equations, Model};

use crate::{Derivation, Figure, Format, Typesetter};

/// A model's equations of motion, ready to be written in any format.
#[derive(Clone, Debug)]
pub struct Derived {
    equations: Equations,
    options: Derivation,
    draw: fn(&Equations) -> Option<Figure>,
}

impl Derived {
    /// It is an error to fold a parameter that has no value, or to have constraints that no values can meet.
    pub fn new(model: &Model, options: &Derivation) -> Result<Self, Diagnostic> {
        let equations = model.equations();
        equations.bindings(options.fold)?;
        equations.manifold().check_solvable(options.fold)?;
        Ok(Self { equations, options: *options, draw: |_| None })
    }

    /// The same, where a whole LaTeX document, or a worked solution in Markdown, opens with what `draw` gives.
    #[must_use]
    pub fn illustrated(self, draw: fn(&Equations) -> Option<Figure>) -> Self {
        Self { draw, ..self }
    }

    /// The drawing of the mechanism, if there is one.
    pub fn figure(&self) -> Option<Figure> {
        (self.draw)(&self.equations.clone())
    }

    /// Simplifies to fit the page of `format`. It fails only for the solved form of equations that are singular at
    /// every state.
    pub fn render(&self, format: Format) -> Result<Document<'static>, Diagnostic> {
        let equations = self.equations.clone();
        let mut document = Typesetter::derivation(&equations, format, &self.options)?;
        if format == Format::Standalone || format == Format::Markdown && self.options.steps {
            document.figure = self.figure();
        }
        Ok(Document(document.to_string(), PhantomData))
    }
}

/// A finished document. [`to_string`](ToString::to_string) gives its text.
#[derive(Clone, Debug)]
pub struct Document<'m>(String, PhantomData<&'m Model>);

impl<'m> Document<'m> {
    /// The equations of motion of `model`: [`Derived::new`], and then [`Derived::render`].
    pub fn derivation(model: &'m Model, format: Format, options: &Derivation) -> Result<Self, Diagnostic> {
        Derived::new(model, options)?.render(format)
    }
}

impl fmt::Display for Document<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

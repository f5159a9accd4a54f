//! Checks a hand derivation against a qddot model, and names the wrong term.
//!
//! The derivation may be plain text, LaTeX or Markdown. Each statement in it is judged against the model, and never
//! against the writer's earlier lines.
//!
//! ```
//! use qddot_verify::{Model, Options, Outcome, Slip, Source, verify};
//!
//! let pendulum = r#"
//!     parameters = ["m", "l", "g"]
//!     coordinates = ["theta"]
//!     energy = { kinetic = "m*l^2*theta'^2/2", potential = "-m*g*l*cos(theta)" }
//! "#;
//! let model = Model::parse("pendulum", pendulum, &[])?;
//! let work = Source::new("work.md", r"Hence $\ddot\theta = \frac{g}{l}\sin\theta$.");
//!
//! let report = verify(&model, &work, Options::default())?;
//! assert_eq!(report.outcome, Outcome::Wrong);
//! assert_eq!(report.lines[0].slip, Some(Slip::Sign));
//! assert_eq!(report.lines[0].correction.as_deref(), Some("theta'' = -g/l*sin(theta)"));
//! # Ok::<(), qddot_verify::Diagnostic>(())
//! ```

mod explain;
mod judge;
mod parse;
mod read;
mod render;
mod report;
mod review;
mod syntax;

use std::path::Path;

pub use qddot_model::{Diagnostic, Model, Source};
pub use report::{
    Basis, Conclusion, Counterexample, FinalEquations, Line, Mark, Outcome, Proof, Report, Slip, Verdict,
};

/// The size of the largest derivation that is read.
const MOST_BYTES: usize = 4 << 20;

/// How a derivation is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// One statement a line, with `#` comments.
    Text,
    /// A document or a fragment, whose prose is skipped.
    Latex,
    /// Prose, with mathematics between dollar signs.
    Markdown,
    /// reStructuredText, with `math` directives and roles.
    Rst,
    /// A Jupyter notebook.
    Notebook,
}

impl Format {
    /// The format that the extension of `name` stands for, or else plain text.
    fn of(name: &str) -> Self {
        match &*Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "tex" | "latex" | "ltx" => Self::Latex,
            "md" | "markdown" | "qmd" | "rmd" => Self::Markdown,
            "rst" => Self::Rst,
            "ipynb" => Self::Notebook,
            _ => Self::Text,
        }
    }
}

/// How to read and judge.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// By default, what the extension of the source's name says.
    pub format: Option<Format>,
    /// Whether parameters take their values, and decimals are judged to the digits written.
    pub fold: bool,
}

/// Judges every statement of `derivation` against `model`.
///
/// # Errors
///
/// If the derivation is larger than 4 MiB, or if [`Options::fold`] needs a value that the model lacks. A statement
/// that cannot be read is no error: the report says so, and the others are still judged.
pub fn verify(model: &Model, derivation: &Source, options: Options) -> Result<Report, Diagnostic> {
    if derivation.text().len() > MOST_BYTES {
        let message = format!("{} is larger than the limit of {} MiB", derivation.name(), MOST_BYTES >> 20);
        return Err(Diagnostic::new(message).help("check it in parts"));
    }
    let model = model.equations();
    if options.fold {
        model.initial_values()?;
    }
    // A carriage return alone also ends a line. The places of all else stay as they are.
    let source = match derivation.text() {
        text if text.contains('\r') && !text.contains('\n') => Source::new(derivation.name(), text.replace('\r', "\n")),
        _ => derivation.clone(),
    };
    let format = options.format.unwrap_or_else(|| Format::of(source.name()));
    let (equations, mut syntax) = (model.euler_lagrange(), syntax::Syntax::new(&model));
    let mut scope = parse::Scope::new(&mut syntax, &equations, format != Format::Text);
    let reading = read::read(source.text(), format, &scope.alphabet)
        .map_err(|message| Diagnostic::new(format!("{}: {message}", source.name())))?;
    let entries = parse::parse(&reading, &mut syntax, &mut scope);
    let line = |span: &read::Span| source.text()[..span.range().start].matches('\n').count() + 1;
    let inclusions: Vec<_> = reading.inclusions.iter().take(5).map(line).collect();
    let mut report = review::review(syntax, &scope, &equations, entries, source, options.fold);
    report.notes.extend(inclusions.iter().map(|line| format!("line {line} asks for another file, which was not read")));
    Ok(report)
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/verify.md")]
struct Manual;

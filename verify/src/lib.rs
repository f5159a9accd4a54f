//! Checks a hand derivation against a qddot model, and names the wrong term.
//!
//! The derivation may be a document, a notebook or source code. Each statement in it is judged against the model, and
//! never against the writer's earlier lines.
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

mod cases;
mod code;
mod contents;
mod explain;
mod focus;
mod format;
mod interpret;
mod judge;
mod own_model;
mod parse;
mod read;
mod render;
mod report;
mod review;
mod state_names;
mod syntax;

use qddot_model::ErrorKind;

pub use focus::Focus;
pub use format::Format;
pub use qddot_model::{Diagnostic, Model, Source};
pub use render::Text;
pub use report::{
    Basis, Conclusion, Counterexample, FinalEquations, Line, Mark, Outcome, OwnModel, Proof, Report, Slip, Verdict,
};

/// The size of the largest derivation that is read. A notebook's outputs do not count.
const MOST_BYTES: usize = 4 << 20;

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
/// If the derivation is larger than 4 MiB or has too much mathematics, or if [`Options::fold`] needs a value that the model lacks. A statement
/// that cannot be read is no error: the report says so, and the others are still judged.
pub fn verify(model: &Model, derivation: &Source, options: Options) -> Result<Report, Diagnostic> {
    verify_with(model, derivation, options, &Focus::default())
}

/// Judges a part of `derivation`, or gives its names their meanings first.
///
/// # Errors
///
/// As for [`verify`], and if the file has no such part or a meaning cannot be read.
pub fn verify_with(model: &Model, derivation: &Source, options: Options, focus: &Focus) -> Result<Report, Diagnostic> {
    let (source, format) = prepared(derivation, options)?;
    judge_against(model, source, format, options, focus, None)
}

/// Judges `derivation` against its own kinetic and potential energies, or its own Lagrangian. That shows whether the
/// rest follows from them, and not whether they are the mechanism's. [`Report::own_model`] says what was taken.
///
/// # Errors
///
/// As for [`verify_with`], and if it states no energies in coordinates and their rates.
pub fn verify_alone(derivation: &Source, options: Options, focus: &Focus) -> Result<Report, Diagnostic> {
    let (source, format) = prepared(derivation, options)?;
    let own = own_model::infer(&source, format, focus)?;
    judge_against(&own.model, source, format, options, focus, Some(&own))
}

fn judge_against(
    model: &Model,
    source: Source,
    format: Format,
    options: Options,
    focus: &Focus,
    own: Option<&own_model::Inferred>,
) -> Result<Report, Diagnostic> {
    // Code and numbers can only follow a function's law.
    let by_name = format.language().is_none() && !options.fold;
    let review = |focus: &Focus| {
        cases::judged(model, by_name, |case, is_explained| {
            let model = &case.equations;
            if options.fold {
                model.initial_values()?;
            }
            let (equations, mut syntax) = (model.euler_lagrange(), syntax::Syntax::new(model));
            syntax.jump.clone_from(&case.jump);
            syntax.eliminated.clone_from(&case.eliminated);
            let contents::Contents { scope, entries, assumptions, notes, fold } =
                contents::contents(&source, format, options.fold, focus, &mut syntax, &equations)?;
            let objections = own.map(|own| own_model::check(&syntax, &entries, &own.sources));
            let mut report = review::review(syntax, &scope, &equations, entries, source.clone(), fold, is_explained);
            report.assumptions = assumptions;
            report.notes.extend(notes);
            if let Some((own, objections)) = own.zip(objections) {
                own.amend(&mut report, objections);
            }
            Ok(report)
        })
    };
    Ok(state_names::with_state_named(review(focus)?, &model.equations(), focus, review))
}

/// The text to read, and its format.
fn prepared(derivation: &Source, options: Options) -> Result<(Source, Format), Diagnostic> {
    let (name, text) = (derivation.name(), derivation.text());
    let format = options.format.unwrap_or_else(|| Format::of(name));
    if text.len() > MOST_BYTES && format != Format::Notebook {
        let message = format!("{name} is larger than the limit of {} MiB", MOST_BYTES >> 20);
        return Err(Diagnostic::new(message).help("check it in parts").with_kind(ErrorKind::Limit));
    }
    // A carriage return alone also ends a line. The places of all else stay as they are.
    let has_bare_returns = text.contains('\r') && !text.contains('\n');
    Ok((if has_bare_returns { Source::new(name, text.replace('\r', "\n")) } else { derivation.clone() }, format))
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/verify.md")]
struct Manual;

//! `qddot verify`.

use std::io::IsTerminal;
use std::path::PathBuf;

use anstream::{AutoStream, ColorChoice};
use qddot_model::Source;
use qddot_verify::{Format, Options, Outcome, verify};
use serde_json::json;

use crate::arguments::{ModelArguments, protect};
use crate::failure::Failure;
use crate::output;

/// Judge a hand derivation line by line, and name the wrong term
#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 correct, 1 a statement is wrong, 2 one is unreadable or none was judged.\n\n\
    Example:\n  qddot verify double_pendulum.toml homework.tex")]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    /// The derivation, in plain text, LaTeX (.tex) or Markdown (.md)
    file: PathBuf,
    /// How the derivation is written, if its extension does not say
    #[arg(long)]
    format: Option<Written>,
    /// Give the parameters their values, and judge decimals to the digits written
    #[arg(long)]
    fold: bool,
    /// Exit with status 1 also if the equations do not determine every acceleration
    #[arg(long)]
    require_complete: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Written {
    Text,
    Latex,
    Markdown,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    let model = arguments.model.load()?;
    protect(&arguments.file, arguments.model.output.as_deref())?;
    let mut options = Options::default();
    options.fold = arguments.fold;
    options.format = arguments.format.map(|written| match written {
        Written::Text => Format::Text,
        Written::Latex => Format::Latex,
        Written::Markdown => Format::Markdown,
    });
    let report = verify(&model, &Source::read(&arguments.file)?, options)?;
    let stdout = std::io::stdout();
    let in_colour =
        arguments.model.output.is_none() && stdout.is_terminal() && AutoStream::choice(&stdout) != ColorChoice::Never;
    let written = arguments.model.write(&match (arguments.json, in_colour) {
        (true, _) => output::json(&json!(report)),
        (false, true) => report.styled().to_string(),
        (false, false) => report.to_string(),
    });
    // A reader that stops early must not turn a wrong derivation into a success.
    if !matches!(written, Ok(()) | Err(Failure::Reported(0))) {
        return written;
    }
    match report.outcome {
        Outcome::Correct if arguments.require_complete && !report.complete => Err(Failure::Reported(1)),
        Outcome::Correct => Ok(()),
        outcome => Err(Failure::Reported(outcome.exit_status())),
    }
}

//! `qddot verify`.

use std::io::IsTerminal;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use anstream::{AutoStream, ColorChoice};
use qddot::Source;
use qddot::verify::{Focus, Format, Options, Outcome};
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
    /// The derivation, in plain text, LaTeX, Markdown, reStructuredText, a notebook, Python, MATLAB, C or Rust
    file: PathBuf,
    /// How the derivation is written, if its extension does not say
    #[arg(long)]
    format: Option<Written>,
    /// Judge only the statements that start on these lines: 10-40, 10- or 10
    #[arg(long, value_name = "A-B", value_parser = line_range)]
    lines: Option<RangeInclusive<usize>>,
    /// Judge only what is under this heading, or in this function
    #[arg(long, value_name = "TITLE")]
    section: Option<String>,
    /// Say what a name of the file's stands for ("x_1=theta", "y[1]=theta'"); may be repeated
    #[arg(long = "let", value_name = "NAME=FORMULA", value_parser = meaning)]
    meanings: Vec<(String, String)>,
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
    Rst,
    Notebook,
    Python,
    Matlab,
    C,
    Rust,
}

fn line_range(text: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (first, last) = text.split_once(['-', '–', ':']).unwrap_or((text, text));
    let number = |text: &str, open| if text.trim().is_empty() { Some(open) } else { text.trim().parse().ok() };
    match (number(first, 1), number(last, usize::MAX)) {
        (Some(first @ 1..), Some(last)) if first <= last => Ok(first..=last),
        _ => Err("give the first line and the last, counted from 1, as in 10-40"),
    }
}

fn meaning(text: &str) -> Result<(String, String), &'static str> {
    let (name, formula) = text.split_once('=').ok_or("give a name and what it stands for, as in \"x_1=theta\"")?;
    Ok((name.trim().into(), formula.trim().into()))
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
        Written::Rst => Format::Rst,
        Written::Notebook => Format::Notebook,
        Written::Python => Format::Python,
        Written::Matlab => Format::Matlab,
        Written::C => Format::C,
        Written::Rust => Format::Rust,
    });
    let mut focus = Focus::default();
    (focus.lines, focus.section, focus.meanings) = (arguments.lines, arguments.section, arguments.meanings);
    let report = model.verify_with(&Source::read(&arguments.file)?, options, &focus)?;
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

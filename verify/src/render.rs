//! The report for people: every statement on a line, then each fault in the writer's own text, then the sum of it.

use std::fmt::{self, Write};

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Basis, Counterexample, Line, Outcome, Proof, Report, Verdict};

/// How much of a statement the list shows.
const LISTED_WIDTH: usize = 64;
/// How many faults are shown in full.
const MOST_SHOWN: usize = 50;
/// Longer formulas are left to the JSON.
const LONGEST_FORMULA: usize = 600;

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Page { report: self, colour: false }.write(formatter)
    }
}

impl Report {
    /// The report for people, with the colours of a terminal.
    pub fn styled(&self) -> impl fmt::Display {
        fmt::from_fn(|formatter| Page { report: self, colour: true }.write(formatter))
    }
}

struct Page<'a> {
    report: &'a Report,
    colour: bool,
}

impl Page<'_> {
    fn paint(&self, verdict: Verdict, text: &str) -> String {
        let style = match verdict {
            _ if !self.colour => Style::new(),
            Verdict::Correct => AnsiColor::Green.on_default(),
            Verdict::Wrong => AnsiColor::BrightRed.on_default().bold(),
            Verdict::Unreadable => AnsiColor::Yellow.on_default().bold(),
            Verdict::Definition | Verdict::Given | Verdict::Aside => Style::new().dimmed(),
        };
        format!("{style}{text}{style:#}")
    }

    fn write(&self, out: &mut impl Write) -> fmt::Result {
        let lines = &self.report.lines;
        let width = lines.iter().map(|line| line.line.to_string().len()).max().unwrap_or(0);
        for line in lines {
            let text = shortened(line.read_as.as_deref().unwrap_or(&line.text));
            writeln!(
                out,
                "{:>width$}  {}  {text}",
                line.line,
                self.paint(line.verdict, &format!("{:<20}", status(line)))
            )?;
            for note in &line.notes {
                writeln!(out, "{:width$}  {:20}  note: {note}", "", "")?;
            }
        }
        let faults: Vec<_> = lines.iter().filter(|line| line.hint.is_some()).collect();
        for line in faults.iter().take(MOST_SHOWN) {
            writeln!(out, "\n{}", self.fault(line))?;
        }
        if faults.len() > MOST_SHOWN {
            writeln!(out, "\n… and {} more, which --json gives in full.", faults.len() - MOST_SHOWN)?;
        }
        out.write_str(if lines.is_empty() { "" } else { "\n" })?;
        self.report.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))?;
        self.summary(out)
    }

    fn fault(&self, line: &Line) -> String {
        let (source, telling) = (&self.report.source, &line.telling);
        let name =
            format!("line {} is {}", line.line, if line.verdict == Verdict::Wrong { "wrong" } else { "unreadable" });
        let level = if line.verdict == Verdict::Wrong { Level::ERROR } else { Level::WARNING }.with_name(&name);
        let mut snippet = Snippet::source(source.text()).path(source.name());
        for mark in &line.marks {
            snippet = snippet.annotation(
                AnnotationKind::Primary
                    .span(mark.span.clone())
                    .label(Some(&mark.label).filter(|label| !label.is_empty())),
            );
        }
        if line.marks.is_empty() {
            snippet = snippet.annotation(AnnotationKind::Primary.span(telling.span.clone()));
        } else if line.definition_line.is_some() {
            snippet = snippet.annotation(AnnotationKind::Context.span(telling.span.clone()).label("and so this fails"));
        }
        let formula = |text: &Option<String>| {
            text.clone().filter(|text| text.len() <= LONGEST_FORMULA && line.verdict == Verdict::Wrong)
        };
        let rows = [("read as", formula(&line.read_as)), ("mended", formula(&telling.mended))].into_iter();
        let rows = rows.chain(telling.remarks.iter().map(|remark| ("note", Some(remark.clone()))));
        let rows = rows.chain([("check", line.counterexample.as_ref().map(shown))]);
        let messages = rows.filter_map(|(name, text)| Some(Level::NOTE.with_name(name).message(text?)));
        let renderer = if self.colour { Renderer::styled() } else { Renderer::plain() };
        renderer
            .render(&[Group::with_title(level.primary_title(&telling.headline)).element(snippet).elements(messages)])
    }

    fn summary(&self, out: &mut impl Write) -> fmt::Result {
        let report = self.report;
        let count = |verdict| report.lines.iter().filter(|line| line.verdict == verdict).count();
        let carried = report.lines.iter().filter(|line| line.carried_from.is_some()).count();
        let counts = [
            (count(Verdict::Correct), "correct".to_owned()),
            (
                count(Verdict::Wrong),
                if carried > 0 { format!("wrong ({carried} carried forward)") } else { "wrong".into() },
            ),
            (count(Verdict::Unreadable), "unreadable".into()),
            (
                count(Verdict::Definition),
                if count(Verdict::Definition) == 1 { "definition" } else { "definitions" }.into(),
            ),
        ];
        let counts: Vec<_> =
            counts.iter().filter(|(count, _)| *count > 0).map(|(count, words)| format!("{count} {words}")).collect();
        let title = match report.outcome {
            Outcome::Correct => self.paint(Verdict::Correct, "Correct"),
            Outcome::Wrong => self.paint(Verdict::Wrong, "Wrong"),
            Outcome::Unreadable => self.paint(Verdict::Unreadable, "Not all read"),
            Outcome::Empty => {
                let found = if counts.is_empty() {
                    "no statement with `=` or `≈` was found"
                } else {
                    "there are only definitions"
                };
                return writeln!(out, "{}: {found}.", self.paint(Verdict::Unreadable, "Nothing to judge"));
            }
        };
        writeln!(out, "{title}: {}.", counts.join(", "))?;
        match report.complete {
            true => writeln!(out, "Complete: the correct statements determine every acceleration."),
            false => writeln!(
                out,
                "Not complete: the correct statements do not determine {}.",
                report.undetermined.join(", ")
            ),
        }
    }
}

fn status(line: &Line) -> String {
    let basis = if line.basis == Some(Basis::Identity) { "identity" } else { "motion" };
    match line.verdict {
        Verdict::Correct => {
            format!("ok {basis}{}", if line.proof == Some(Proof::Exact) { ", exact" } else { ", numeric" })
        }
        Verdict::Wrong => line.carried_from.map_or("WRONG".into(), |from| format!("WRONG, from {from}")),
        Verdict::Definition => "definition".into(),
        Verdict::Given => "given".into(),
        Verdict::Aside => "aside".into(),
        Verdict::Unreadable => "UNREADABLE".into(),
    }
}

/// One line of at most [`LISTED_WIDTH`] characters, with nothing in it that a terminal would obey.
fn shortened(text: &str) -> String {
    let words: Vec<_> = text
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .take(LISTED_WIDTH)
        .collect();
    let line = words.join(" ");
    if line.chars().count() <= LISTED_WIDTH {
        line
    } else {
        line.chars().take(LISTED_WIDTH - 1).chain(['…']).collect()
    }
}

fn rounded(value: f64, digits: usize) -> String {
    let value: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if value == 0.0 || (1e-4..1e7).contains(&value.abs()) { format!("{}", value + 0.0) } else { format!("{value:e}") }
}

fn shown(example: &Counterexample) -> String {
    let given = &example.state[..example.state.len() - example.defaults];
    let state: Vec<_> = given.iter().map(|(name, value)| format!("{name} = {}", rounded(*value, 5))).collect();
    let digits = (4..17).find(|&digits| rounded(example.left, digits) != rounded(example.right, digits)).unwrap_or(17);
    // What is left of a zero is not worth its digits.
    let side =
        |value: f64, other: f64| rounded(if value.abs() < 1e-12 * other.abs() { 0.0 } else { value }, digits + 1);
    let entry = match example.entry {
        None => String::new(),
        Some((row, 1)) => format!("in row {row}, "),
        Some((row, column)) => format!("in row {row} and column {column}, "),
    };
    let sides = format!(
        "{entry}the left side is {} and the right {}",
        side(example.left, example.right),
        side(example.right, example.left)
    );
    if state.is_empty() { sides } else { format!("{sides}\nat {}", state.join(", ")) }
}

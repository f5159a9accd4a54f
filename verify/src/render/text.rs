//! The report as text, with each fault underlined in the writer's own line.

use std::fmt::{self, Formatter};

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::MOST_SHOWN;
use super::words::{counted, listed, shown};
use crate::report::{Line, Report, Verdict};

/// How much of a statement the list shows.
const LISTED_WIDTH: usize = 64;
/// Longer formulas are left to the JSON.
const LONGEST_FORMULA: usize = 600;

/// A [`Report`] as text, to display.
#[derive(Clone, Copy, Debug)]
pub struct Text<'a> {
    report: &'a Report,
    colour: bool,
    unfolded: bool,
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        self.text().fmt(formatter)
    }
}

impl Report {
    /// The report for people, as it displays: with no colours, and with given statements and asides only counted.
    pub fn text(&self) -> Text<'_> {
        Text { report: self, colour: false, unfolded: false }
    }

    /// The report for people, with the colours of a terminal.
    pub fn styled(&self) -> impl fmt::Display {
        self.text().styled(true)
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let report = self.report;
        if !report.lines.is_empty() {
            let (tone, answer) = report.answer();
            writeln!(out, "{}", self.paint(tone, &answer))?;
            report.findings().iter().chain(&report.premises()).try_for_each(|sentence| writeln!(out, "{sentence}"))?;
            let faults = report.faults();
            faults.iter().take(MOST_SHOWN).try_for_each(|line| writeln!(out, "\n{}", self.fault(line)))?;
            if faults.len() > MOST_SHOWN {
                writeln!(out, "\n… and {} more, which the option `json` gives in full.", faults.len() - MOST_SHOWN)?;
            }
            writeln!(out)?;
            self.list(out)?;
            writeln!(out)?;
        }
        report.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))?;
        let (tone, title, counts) = report.tally();
        writeln!(out, "{}: {counts}.", self.paint(tone, title))?;
        report.completeness().map_or(Ok(()), |sentence| writeln!(out, "{sentence}"))
    }
}

impl Text<'_> {
    /// With the colours of a terminal, or without.
    #[must_use]
    pub fn styled(self, colour: bool) -> Self {
        Self { colour, ..self }
    }

    /// With given statements and asides listed, or only counted.
    #[must_use]
    pub fn unfolded(self, unfolded: bool) -> Self {
        Self { unfolded, ..self }
    }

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

    fn list(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let report = self.report;
        let lines = || report.lines.iter().filter(|line| self.unfolded || !line.is_folded());
        let (width, mut cell) = (lines().map(|line| line.line.to_string().len()).max().unwrap_or(0), None);
        for line in lines() {
            if let Some(number) = line.cell.filter(|&number| cell.replace(number) != Some(number)) {
                writeln!(out, "cell {number}")?;
            }
            let status = self.paint(line.verdict, &format!("{:<20}", report.status(line)));
            writeln!(
                out,
                "{:>width$}  {status}  {}",
                line.line,
                shortened(line.read_as.as_deref().unwrap_or(&line.text))
            )?;
            line.notes.iter().try_for_each(|note| writeln!(out, "{:width$}  {:20}  note: {note}", "", ""))?;
        }
        let folded = [
            (report.count(Verdict::Given), "given statement", "given statements"),
            (report.count(Verdict::Aside), "aside", "asides"),
        ];
        let folded: Vec<_> = folded
            .into_iter()
            .filter(|&(count, ..)| count > 0)
            .map(|(count, one, several)| counted(count, one, several))
            .collect();
        if self.unfolded || folded.is_empty() {
            Ok(())
        } else {
            writeln!(out, "Not shown without the option `all`: {}.", listed(&folded))
        }
    }

    fn fault(&self, line: &Line) -> String {
        let (source, telling) = (&self.report.source, &line.telling);
        let name =
            format!("{} is {}", line.place(), if line.verdict == Verdict::Wrong { "wrong" } else { "unreadable" });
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

//! The report as one HTML page, which needs no script and no other file.

use std::fmt::Write;

use super::MOST_SHOWN;
use super::mathml::{escaped, typeset};
use super::words::{sentence, shown};
use crate::report::{Line, Report, Verdict};

const STYLE: &str = include_str!("page.css");
/// How many bytes of a statement's own text are shown.
const LONGEST_EXCERPT: usize = 2000;

fn class(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Correct => "correct",
        Verdict::Wrong => "wrong",
        Verdict::Unreadable => "unreadable",
        Verdict::Definition | Verdict::Given | Verdict::Aside => "neutral",
    }
}

/// A message, with what it quotes set as code.
fn prose(message: &str) -> String {
    let part = |(index, part): (usize, &str)| {
        if index % 2 == 1 { format!("<code>{}</code>", escaped(part)) } else { escaped(part) }
    };
    message.split('`').enumerate().map(part).collect()
}

fn formula(text: &str, other: Option<&str>) -> String {
    typeset(text, other).unwrap_or_else(|| verbatim(text))
}

fn verbatim(text: &str) -> String {
    let end = text.floor_char_boundary(LONGEST_EXCERPT);
    format!("<code>{}{}</code>", escaped(&text[..end]), if end < text.len() { "…" } else { "" })
}

fn row(title: &str, class: &str, content: &str) -> String {
    format!("<dt>{title}</dt><dd class=\"{class}\">{content}</dd>")
}

impl Report {
    /// The report as a page, with the statements typeset and each mend beside its slip.
    pub fn html(&self) -> String {
        let (name, (tone, answer)) = (escaped(self.source.name()), self.answer());
        let paragraphs = |sentences: Vec<String>, class: &str| -> String {
            sentences.iter().map(|sentence| format!("<p class=\"{class}\">{}</p>", prose(sentence))).collect()
        };
        let mut page = format!(
            "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"/>\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/><title>{name}</title>\n\
             <style>\n{STYLE}</style></head>\n<body><main>\n<h1>{name}</h1>\n\
             <header class=\"{}\"><p class=\"answer\">{}</p>",
            class(tone),
            prose(&answer)
        );
        let (_, title, counts) = self.tally();
        let summary = [format!("{title}: {counts}.")].into_iter().chain(self.completeness());
        let remarks = self.premises().into_iter().chain(self.notes.iter().map(|note| sentence(note)));
        page += &(paragraphs(self.findings(), "finding")
            + &paragraphs(summary.chain(remarks).collect(), "remark")
            + "</header>\n");
        let faults = self.faults();
        for (index, line) in faults.iter().take(MOST_SHOWN).enumerate() {
            page += &self.card(line, index);
        }
        let (folded, open): (Vec<_>, Vec<_>) = self.lines.iter().partition(|line| line.is_folded());
        if !open.is_empty() {
            let _ = writeln!(page, "<h2>Statements</h2>\n{}", self.table(&open, &faults));
        }
        if !folded.is_empty() {
            let (count, table) = (folded.len(), self.table(&folded, &[]));
            let _ =
                writeln!(page, "<details><summary>Given statements and asides ({count})</summary>\n{table}</details>");
        }
        page + "</main></body></html>\n"
    }

    /// The statement as it stands in the file, with what is at fault marked.
    fn excerpt(&self, line: &Line) -> String {
        let (text, span) = (self.source.text(), line.telling.span.clone());
        let mut marks: Vec<_> = line
            .marks
            .iter()
            .map(|mark| mark.span.clone())
            .filter(|mark| span.start <= mark.start && mark.end <= span.end)
            .collect();
        if span.len() > LONGEST_EXCERPT {
            return verbatim(&line.text);
        }
        marks.sort_by_key(|mark| mark.start);
        let (mut html, mut at, part) =
            (String::new(), span.start, |from: usize, to: usize| escaped(text.get(from..to).unwrap_or_default()));
        for mark in marks {
            let start = mark.start.max(at);
            let _ = write!(html, "{}<mark>{}</mark>", part(at, start), part(start, mark.end));
            at = mark.end.max(at);
        }
        format!("<code>{html}{}</code>", part(at, span.end))
    }

    fn card(&self, line: &Line, index: usize) -> String {
        let (telling, tone) = (&line.telling, class(line.verdict));
        // The slip may lie in a definition, and that is then what is mended.
        let holds_mark =
            |other: &&Line| line.marks.first().is_some_and(|mark| other.telling.span.contains(&mark.span.start));
        let holder = self.lines.iter().find(holds_mark).filter(|_| line.definition_line.is_some()).unwrap_or(line);
        let mut rows = row("written", "source", &self.excerpt(&Line { marks: line.marks.clone(), ..holder.clone() }));
        if let Some(read) = holder.read_as.as_deref().filter(|_| line.verdict == Verdict::Wrong) {
            rows += &row("read as", "slip", &formula(read, telling.mended.as_deref()));
            rows.extend(telling.mended.iter().map(|mended| row("mended", "mend", &formula(mended, Some(read)))));
        }
        let advice = line
            .marks
            .iter()
            .map(|mark| &mark.label)
            .filter(|label| line.verdict != Verdict::Wrong && !label.is_empty());
        rows.extend(advice.chain(&telling.remarks).map(|remark| row("note", "remark", &prose(remark))));
        rows.extend(line.counterexample.iter().map(|example| row("check", "remark", &escaped(&shown(example)))));
        let (title, headline) = (sentence(&format!("{} is {tone}", line.place())), prose(&sentence(&telling.headline)));
        format!(
            "<section class=\"{tone}\" id=\"fault-{index}\"><h3><b>{title}</b> {headline}</h3>\
             <dl>{rows}</dl></section>\n"
        )
    }

    fn table(&self, lines: &[&Line], faults: &[&Line]) -> String {
        let row = |line: &&Line| {
            let (status, text) = (self.status(line).to_lowercase(), line.read_as.as_deref());
            let card = faults.iter().take(MOST_SHOWN).position(|fault| std::ptr::eq(*fault, *line));
            let status = card.map_or(status.clone(), |index| format!("<a href=\"#fault-{index}\">{status}</a>"));
            let hint = line.hint.iter().filter(|_| card.is_none());
            let notes: String =
                hint.chain(&line.notes).map(|note| format!("<p class=\"remark\">{}</p>", prose(note))).collect();
            let statement = text.map_or_else(|| verbatim(&line.text), |text| formula(text, None));
            let place = line.place().replace("line ", "");
            format!(
                "<tr class=\"{}\"><th>{place}</th><td>{status}</td><td>{statement}{notes}</td></tr>\n",
                class(line.verdict)
            )
        };
        format!("<table>\n{}</table>", lines.iter().map(row).collect::<String>())
    }
}

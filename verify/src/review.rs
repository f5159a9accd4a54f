//! From parsed statements to the report: judge each statement, explain the wrong ones, and sum up.

use std::collections::BTreeMap;

use qddot_model::{EulerLagrange, Source};

use crate::explain::{Explainer, Explanation, weigh};
use crate::interpret::interpret;
use crate::judge::{Judge, Judged, Standing, final_equations, open_accelerations};
use crate::parse::{Entry, Scope};
use crate::read::Span;
use crate::render::on_lines;
use crate::report::Telling;
use crate::syntax::{Names, Syntax};
use crate::{Line, Mark, Outcome, Report, Verdict};

/// Where each line of a text starts.
pub(crate) struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    /// How many characters stand before each block of bytes. A file may be one long line with many marks in it.
    counts: Vec<usize>,
}

const BLOCK: usize = 256;

fn characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count()
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let starts = [0].into_iter().chain(text.match_indices('\n').map(|(index, _)| index + 1)).collect();
        let counts = text.as_bytes().chunks(BLOCK).scan(0, |count, block| {
            *count += characters(block);
            Some(*count)
        });
        Self { text, starts, counts: [0].into_iter().chain(counts).collect() }
    }

    fn characters_before(&self, byte: usize) -> usize {
        let byte = byte.min(self.text.len());
        self.counts[byte / BLOCK] + characters(&self.text.as_bytes()[byte - byte % BLOCK..byte])
    }

    fn number(&self, span: Span) -> usize {
        self.starts.partition_point(|&start| start <= span.range().start)
    }

    fn excerpt(&self, span: Span) -> String {
        self.text.get(span.range()).unwrap_or_default().to_owned()
    }

    pub fn mark(&self, span: Span, label: String) -> Mark {
        let line = self.number(span);
        let column = self.characters_before(span.range().start) - self.characters_before(self.starts[line - 1]) + 1;
        Mark { line, column, text: self.excerpt(span), label, span: span.range() }
    }
}

/// Only the statements whose index `is_explained` are searched for a mend.
pub(crate) fn review(
    mut syntax: Syntax,
    scope: &Scope,
    equations: &EulerLagrange,
    entries: Vec<Entry>,
    source: Source,
    fold: bool,
    is_explained: &dyn Fn(usize) -> bool,
) -> Report {
    let (judge, lines) = (Judge::new(syntax.model, equations, fold), Lines::new(source.text()));
    let mut work = interpret(&mut syntax, scope, &judge, &entries, |span| lines.number(span));
    work.iter_mut().enumerate().for_each(|(index, judged)| judged.is_explained = is_explained(index));
    weigh(&mut syntax, scope, &judge, &mut work);
    let open = open_accelerations(&judge, &syntax, &work);
    let final_equations = final_equations(&judge, &syntax, &work);
    let (explanations, mut notes) = Explainer::new(&mut syntax, scope, &judge, &work).explain();
    notes.extend(caveats(&work));
    let mut lines: Vec<_> =
        work.iter().zip(explanations).map(|(judged, told)| line(&syntax, &lines, judged, told)).collect();
    for ((line, judged), entry) in lines.iter_mut().zip(&work).zip(&entries) {
        line.telling.has_idle_term = line.verdict == Verdict::Correct
            && judged.statement.links.iter().any(|&link| judge.has_idle_term(&syntax, link));
        line.telling.unknown_names =
            entry.free.iter().filter_map(|&name| Some(syntax.label(name)?.to_owned())).collect();
    }
    let mut report = Report {
        verdict: Verdict::Wrong,
        outcome: Outcome::Empty,
        complete: open.is_empty() && lines.iter().any(|line| line.verdict == Verdict::Correct),
        undetermined: open,
        final_equations,
        first_wrong: None,
        lines,
        own_model: None,
        assumptions: Vec::new(),
        notes,
        source,
    };
    report.sum_up();
    report
}

/// A remark on the lines that pass without a check, for each reason that they do.
fn caveats(work: &[Judged]) -> Vec<String> {
    let mut lines = BTreeMap::<_, Vec<_>>::new();
    for (caveat, judged) in work.iter().filter_map(|judged| Some((judged.caveat.as_ref()?, judged))) {
        lines.entry(caveat).or_default().push(judged.line);
    }
    lines.into_iter().map(|(caveat, lines)| format!("not checked on {}: {caveat}", on_lines(&lines))).collect()
}

impl Report {
    /// Works out from the lines the outcome, the verdict and the first wrong line.
    pub(crate) fn sum_up(&mut self) {
        let any = |verdict| self.lines.iter().any(|line| line.verdict == verdict);
        self.outcome = match () {
            () if any(Verdict::Wrong) => Outcome::Wrong,
            () if any(Verdict::Unreadable) => Outcome::Unreadable,
            () if any(Verdict::Correct) || self.lines.iter().any(|line| line.telling.is_confirmed) => Outcome::Correct,
            () => Outcome::Empty,
        };
        self.verdict = if self.outcome == Outcome::Correct { Verdict::Correct } else { Verdict::Wrong };
        let wrong = self.lines.iter().filter(|line| line.verdict == Verdict::Wrong);
        self.first_wrong = wrong.map(|line| line.definition_line.unwrap_or(line.line).min(line.line)).min();
    }
}

fn line(syntax: &Syntax, lines: &Lines, judged: &Judged, mut told: Explanation) -> Line {
    let holdings = if let Standing::Correct(holdings) = &judged.standing { &holdings[..] } else { &[] };
    let verdict = match &judged.standing {
        Standing::Definition | Standing::Confirmed(_) | Standing::Suspect(_) | Standing::Fixes(_) => {
            Verdict::Definition
        }
        Standing::Given(_) => Verdict::Given,
        Standing::Aside(_) => Verdict::Aside,
        Standing::Correct(_) => Verdict::Correct,
        Standing::Wrong(_) => Verdict::Wrong,
        Standing::Unreadable(fault) => {
            (told.headline, told.marks) =
                (fault.message.clone(), vec![(fault.span, fault.help.clone().unwrap_or_default())]);
            Verdict::Unreadable
        }
    };
    let is_read = !matches!(verdict, Verdict::Unreadable | Verdict::Aside);
    let help =
        told.marks.iter().map(|(_, label)| label).filter(|label| verdict == Verdict::Unreadable && !label.is_empty());
    let hint: Vec<_> = [&told.headline].into_iter().chain(help).chain(&told.remarks).map(String::as_str).collect();
    Line {
        line: judged.line,
        cell: judged.cell,
        verdict,
        text: lines.excerpt(judged.span),
        read_as: is_read.then(|| syntax.print_statement(&judged.statement, &[], Names::Kept)).flatten(),
        basis: holdings.iter().map(|holding| holding.basis).max(),
        proof: holdings.iter().map(|holding| holding.proof).max(),
        hint: (!told.headline.is_empty()).then(|| hint.join("; ")),
        slip: told.slip,
        marks: told.marks.into_iter().map(|(span, label)| lines.mark(span, label)).collect(),
        correction: told.correction,
        counterexample: told.counterexample,
        carried_from: told.carried_from,
        definition_line: told.definition_line,
        convention: told.convention,
        notes: told.notes,
        telling: Telling {
            span: judged.span.range(),
            headline: told.headline,
            remarks: told.remarks,
            mended: told.mended,
            is_confirmed: matches!(judged.standing, Standing::Confirmed(_)),
            is_beside_the_mode: judged.is_beside_the_mode,
            has_jump: judged.has_jump,
            held: judged.held.clone(),
            has_readings: !judged.readings.is_empty() && verdict != Verdict::Wrong,
            is_unchecked: judged.caveat.is_some(),
            ..Telling::default()
        },
    }
}

//! From parsed statements to the report: judge each statement, explain the wrong ones, and sum up.

use qddot_model::{EulerLagrange, Source};

use crate::explain::{Explainer, Explanation};
use crate::judge::{Finding, Judge, Judged, Standing, final_equations, open_accelerations};
use crate::parse::{Entry, Scope};
use crate::read::{Fault, Span};
use crate::report::Telling;
use crate::syntax::{Names, Statement, Syntax};
use crate::{Line, Mark, Outcome, Report, Verdict};

/// Where each line of a text starts.
struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, starts: [0].into_iter().chain(text.match_indices('\n').map(|(place, _)| place + 1)).collect() }
    }

    fn number(&self, span: Span) -> usize {
        self.starts.partition_point(|&start| start <= span.range().start)
    }

    fn excerpt(&self, span: Span) -> String {
        self.text.get(span.range()).unwrap_or_default().to_owned()
    }

    fn mark(&self, span: Span, label: String) -> Mark {
        let line = self.number(span);
        let column =
            self.text.get(self.starts[line - 1]..span.range().start).map_or(0, |before| before.chars().count()) + 1;
        Mark { line, column, text: self.excerpt(span), label, span: span.range() }
    }
}

pub(crate) fn review(
    mut syntax: Syntax,
    scope: &Scope,
    equations: &EulerLagrange,
    entries: Vec<Entry>,
    source: Source,
    fold: bool,
) -> Report {
    let (judge, lines) = (Judge::new(syntax.model, equations, fold), Lines::new(source.text()));
    let weigh = |Entry { span, statement, fault, .. }: Entry| {
        let parsed = fault.map_or(Ok(statement.unwrap_or_default()), Err);
        let (statement, standing) = match parsed {
            Ok(statement) => (statement.clone(), standing(&judge, &syntax, &statement, span)),
            Err(fault) => (Statement::default(), Standing::Unreadable(fault)),
        };
        Judged { line: lines.number(span), span, statement, standing }
    };
    let work: Vec<_> = entries.into_iter().map(weigh).collect();
    let open = open_accelerations(&judge.oracle, &syntax, &work);
    let final_equations = final_equations(&judge.oracle, &syntax, &work);
    let (explanations, notes) = Explainer::new(&mut syntax, scope, &judge, &work).explain();
    let lines: Vec<_> =
        work.iter().zip(explanations).map(|(judged, told)| line(&syntax, &lines, judged, told)).collect();
    let any = |verdict| lines.iter().any(|line| line.verdict == verdict);
    let ranked = [
        (Verdict::Wrong, Outcome::Wrong),
        (Verdict::Unreadable, Outcome::Unreadable),
        (Verdict::Correct, Outcome::Correct),
    ];
    let outcome = ranked.into_iter().find(|&(verdict, _)| any(verdict)).map_or(Outcome::Empty, |(_, outcome)| outcome);
    let verdict = if outcome == Outcome::Correct { Verdict::Correct } else { Verdict::Wrong };
    Report {
        verdict,
        outcome,
        complete: open.is_empty() && any(Verdict::Correct),
        undetermined: open,
        final_equations,
        first_wrong: lines
            .iter()
            .filter(|line| line.verdict == Verdict::Wrong)
            .map(|line| line.carried_from.or(line.definition_line).unwrap_or(line.line))
            .min(),
        lines,
        assumptions: Vec::new(),
        notes,
        source,
    }
}

fn standing(judge: &Judge, syntax: &Syntax, statement: &Statement, span: Span) -> Standing {
    let (mut holdings, mut undefined) = (Vec::new(), None);
    for &link in &statement.links {
        match judge.judge(syntax, link, &[]) {
            Finding::Holds(holding) => holdings.push(holding),
            Finding::Fails => return Standing::Wrong(link),
            Finding::Undefined(reason) => undefined = Some(reason),
        }
    }
    match undefined {
        Some(reason) => Standing::Unreadable(Fault::new(span, reason)),
        None if holdings.is_empty() => Standing::Definition,
        None => Standing::Correct(holdings),
    }
}

fn line(syntax: &Syntax, lines: &Lines, judged: &Judged, mut told: Explanation) -> Line {
    let holdings = if let Standing::Correct(holdings) = &judged.standing { &holdings[..] } else { &[] };
    let verdict = match &judged.standing {
        Standing::Definition => Verdict::Definition,
        Standing::Correct(_) => Verdict::Correct,
        Standing::Wrong(_) => Verdict::Wrong,
        Standing::Unreadable(fault) => {
            (told.headline, told.marks) =
                (fault.message.clone(), vec![(fault.span, fault.help.clone().unwrap_or_default())]);
            Verdict::Unreadable
        }
    };
    let help =
        told.marks.iter().map(|(_, label)| label).filter(|label| verdict == Verdict::Unreadable && !label.is_empty());
    let hint: Vec<_> = [&told.headline].into_iter().chain(help).chain(&told.remarks).map(String::as_str).collect();
    Line {
        line: judged.line,
        cell: None,
        verdict,
        text: lines.excerpt(judged.span),
        read_as: syntax.print_statement(&judged.statement, &[], Names::Kept),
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
        },
    }
}

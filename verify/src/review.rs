//! The whole job, in order: read, parse, judge each statement, explain the wrong ones, and sum up.

use qddot_algebra::Expr;
use qddot_derive::{Model, Source};

use crate::explain::{Explainer, Explanation};
use crate::judge::{Finding, Judge, Judged, Sense, Standing, differences, undetermined};
use crate::parse::{Scope, parse};
use crate::read::{Fault, Relation, Span, read};
use crate::report::Telling;
use crate::syntax::{Id, Names, Statement, Syntax};
use crate::{Format, Line, Mark, Outcome, Report, Verdict};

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

pub(crate) fn review(model: &Model, source: Source, format: Format, fold: bool) -> Report {
    let (equations, mut syntax) = (model.euler_lagrange(), Syntax::new(model));
    let mut scope = Scope::new(&mut syntax, &equations, format != Format::Text);
    let (reading, lines) = (read(source.text(), format, &scope.alphabet), Lines::new(source.text()));
    let parsed = parse(&reading.statements, &mut syntax, &mut scope);
    let judge = Judge::new(model, &equations, fold);
    let weigh = |(span, parsed): (Span, Result<Statement, Fault>)| {
        let (statement, standing) = match parsed {
            Ok(statement) => (statement.clone(), standing(&judge, &syntax, &statement, span)),
            Err(fault) => (Statement { defines: None, links: Vec::new() }, Standing::Unreadable(fault)),
        };
        Judged { line: lines.number(span), span, statement, standing }
    };
    let work: Vec<_> = reading.statements.iter().map(|written| written.span).zip(parsed).map(weigh).collect();
    let open = open_accelerations(&judge, &syntax, &work);
    let (explanations, mut notes) = Explainer::new(&mut syntax, &scope, &judge, &work).explain();
    let inclusions = reading.inclusions.iter().take(5).map(|&span| lines.number(span));
    notes.extend(inclusions.map(|line| format!("line {line} asks for another file, which was not read")));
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
        lines,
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

/// The names of the accelerations that the correct statements do not determine.
fn open_accelerations(judge: &Judge, syntax: &Syntax, work: &[Judged]) -> Vec<String> {
    let (graph, mut residuals, mut rounded) = (syntax.graph(), Vec::new(), false);
    // The latest chain's first member, and the first of its members that is written out, with its difference from that.
    let mut chain: Option<(Id, Vec<Expr>)> = None;
    for Judged { statement, standing, .. } in work {
        let Standing::Correct(holdings) = standing else { continue };
        for (&link, holding) in statement.links.iter().zip(holdings) {
            if link.relation != Relation::Equal
                || holding.sense != Sense::Equal
                || syntax.differentiates_built_in(link.right)
            {
                continue;
            }
            rounded |= holding.rounded.is_some();
            let exact = || differences(graph, &[link.left, link.right].map(|side| syntax.value(side).clone()));
            let own = holding.rounded.clone().unwrap_or_else(exact);
            match &chain {
                _ if !syntax.differentiates_built_in(link.left) => residuals.extend(own),
                Some((head, first)) if *head == link.left => {
                    residuals.extend(own.iter().zip(first).map(|(&a, &b)| graph.sub(a, b)))
                }
                _ => chain = Some((link.left, own)),
            }
        }
    }
    undetermined(&judge.oracle, &residuals, rounded).into_iter().map(|symbol| graph.name(symbol)).collect()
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

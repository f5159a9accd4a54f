//! From source code to statements about the model. The code is only ever read.
//!
//! text → `lexer` → `parser` (one tree for four languages) → `trace` (what each variable is made of) → `claims` (which
//! formulas are rates, energies and the like) → `bind` (which variable is which of the model's quantities) → `emit` and
//! `statements` (the formulas in the model's names, with their places in the file).

mod bind;
mod claims;
mod comments;
mod emit;
mod lexer;
mod matching;
mod names;
mod parser;
mod quantity;
mod statements;
mod trace;
mod tree;

use std::collections::BTreeMap;

use qddot_model::{Diagnostic, EulerLagrange};

use crate::format::Language;
use crate::parse::{Entry, Scope};
use crate::read::{Context, Excerpt, Fault, Setting, Span};
use crate::report::Verdict;
use crate::syntax::{Energy, Role, Syntax};
use bind::{Binding, Meaning};
use comments::Comments;
use emit::Emitter;
use matching::Matcher;
use quantity::{Quantities, Sort};
use statements::{Finding, Rank, Reading};
use trace::{Trace, Unit, Var};

/// How many tokens the code of one language may have. So many would make more expressions than are followed.
const MOST_TOKENS: usize = 1_000_000;

/// Source code to read.
pub(crate) struct Code<'a> {
    pub file: &'a str,
    /// The whole file, or a notebook's cells.
    pub pieces: &'a [Excerpt],
    pub language: Language,
    /// What the reader says that names stand for.
    pub meanings: &'a [(String, String)],
    /// Whether a document quotes it. Only a part may be shown, so what cannot be read is an aside.
    pub is_quoted: bool,
    /// Whether it is all that the file holds.
    pub is_whole: bool,
    /// Whether parameters take their values. If that is left open, they do where the code has numbers for them.
    pub fold: Option<bool>,
}

#[derive(Default)]
pub(crate) struct Program {
    pub entries: Vec<Entry>,
    /// What was assumed of the names, with the statements that rest on it.
    pub assumptions: Vec<(Vec<Span>, String)>,
    pub remarks: Vec<(Span, String)>,
    /// The functions, by name.
    pub functions: Vec<(String, Span)>,
    /// The parameters that the code has numbers for, and no names. If there are any, all must take their values.
    pub unnamed: Vec<String>,
}

/// The energy that `name` is a word or an abbreviation for, as `E_kin` is.
pub(crate) fn energy_named(name: &str) -> Option<Energy> {
    names::Parts::of(name).energy().filter(|&(_, in_words)| in_words).map(|(energy, _)| energy)
}

/// Adds the statements of `code` to `program`. Its definitions join `scope`.
pub(crate) fn read(
    code: &Code,
    syntax: &mut Syntax,
    scope: &mut Scope,
    equations: &EulerLagrange,
    program: &mut Program,
) -> Result<(), Diagnostic> {
    let (mut block, mut faults, mut comments) = (Vec::new(), Vec::new(), Comments { file: code.file, all: Vec::new() });
    let mut room = MOST_TOKENS;
    for piece in code.pieces {
        let (tokens, found) = lexer::lex(&piece.text, code.language, room, &|range| piece.span(range));
        let Some(left) = room.checked_sub(tokens.len()) else {
            let (span, context) = (tokens[room].span, Context { setting: Setting::Code, ..Context::default() });
            let fault = past_limit(span, format!("this code is past the limit of {MOST_TOKENS} tokens"));
            let settled = code.is_quoted.then(|| (Verdict::Aside, fault.message.clone()));
            program.entries.push(Entry { settled, ..Entry::new(span, context, Err(fault)) });
            return Ok(());
        };
        room = left;
        let (statements, fault) = parser::parse(&tokens, code.language);
        block.extend(statements);
        faults.extend(fault);
        comments.all.extend(found);
    }
    let trace = trace::trace(&block, code.language, Syntax::new(syntax.model));
    let mut quantities = Quantities::new(syntax, &scope.own, equations);
    let told = told(code.meanings, syntax, &mut quantities)?;
    // In a document a name may be meant for the prose.
    let is_absent =
        |name: &&String| code.is_whole && trace.names().all(|own| Some(own) != name.split(['[', '(']).next());
    if let Some(absent) = told.keys().find(is_absent).filter(|_| trace.afford(0)) {
        return Err(Diagnostic::new(format!("the option `let` names `{absent}`, which the code does not have")));
    }
    let told = |var: Var| {
        let aliases = trace[var].aliases.iter().map(|&alias| trace[alias].name.to_string());
        let mut names = [trace[var].name.to_string()].into_iter().chain(trace.as_entry(var)).chain(aliases);
        (!told.is_empty()).then(|| names.find_map(|name| told.get(&name).copied())).flatten()
    };
    let matcher = Matcher { trace: &trace, model: syntax.model, equations, told: &told };
    let (units, bindings, unnamed) = matcher.settle(&mut quantities, code.fold);
    program.unnamed.extend(unnamed.into_iter().map(|index| quantities.all[index].label(syntax)));
    let mut emitter = Emitter::new(syntax, &trace, &quantities);
    let (mut chosen, mut assumptions, mut found) = (BTreeMap::new(), Vec::new(), Vec::new());
    for (index, ((unit, claims), binding)) in units.iter().zip(bindings).enumerate() {
        found.extend(binding.accelerations(&quantities).map(|subject| (subject, index)));
        assumptions.push((Vec::new(), assumed(&emitter, unit, &binding)));
        for finding in statements::list(&mut emitter, unit, claims, &binding) {
            choose(&mut chosen, finding, index, unit);
        }
    }
    let first = program.entries.len();
    if !trace.afford(chosen.len() * trace.units.len() / 8) {
        let span = trace.limit.or(code.pieces.first().map(|piece| piece.span(0..1))).unwrap_or_default();
        let fault = past_limit(span, "this code is past the limit of what is followed".into());
        (faults, chosen) = (vec![fault], Chosen::new());
    }
    let lenient = |reading| match reading {
        Reading::Unreadable(Fault { message, .. }) if code.is_quoted => Reading::Aside(message),
        reading => reading,
    };
    for (index, finding) in
        chosen.into_values().flat_map(|(_, index, findings)| findings.into_iter().map(move |it| (index, it)))
    {
        let is_found = |subject: Option<usize>| {
            found.iter().any(|it| it.1 != index && subject.is_none_or(|subject| subject == it.0))
        };
        let doubt = finding.doubt.filter(|&(_, subject)| is_found(subject)).map(|(reason, _)| reason);
        let reading = lenient(doubt.map_or(finding.reading, Reading::Aside));
        if matches!(&reading, Reading::Statement(statement) if !statement.links.is_empty()) {
            assumptions[index].0.push(finding.span);
            program.remarks.extend(remarks(&trace, units[index].0).filter(|_| finding.rank == Rank::Fails));
        }
        program.entries.push(entry(finding.span, reading, &trace, &comments));
    }
    let unreadable = |fault: Fault| entry(fault.span, lenient(Reading::Unreadable(fault)), &trace, &comments);
    program.entries.extend(faults.into_iter().map(unreadable));

    program.remarks.sort_by_key(|(span, _)| span.range().start);
    program.remarks.dedup();
    program.assumptions.extend(assumptions.into_iter().filter_map(|(spans, sentence)| Some((spans, sentence?))));
    scope.defined.extend(program.entries[first..].iter().filter_map(|entry| entry.statement.as_ref()?.defines));
    let functions = trace.units.iter().filter(|unit| !unit.name.is_empty());
    program.functions.extend(functions.map(|unit| (unit.name.to_string(), unit.span)));
    Ok(())
}

fn past_limit(span: Span, message: String) -> Fault {
    Fault::new(span, message).help("check the functions that hold the dynamics in a file of their own")
}

/// For each stretch of the file: how good its best reading is, whose that is, and what it found.
type Chosen = BTreeMap<(usize, usize), ((Rank, bool), usize, Vec<Finding>)>;

fn choose(chosen: &mut Chosen, finding: Finding, index: usize, unit: &Unit) {
    let range = finding.span.range();
    let merit = (finding.rank, unit.span.range().contains(&range.start));
    let (best, owner, findings) = chosen.entry((range.start, range.end)).or_insert((merit, index, Vec::new()));
    let is_claim = |finding: &Finding| matches!(finding.rank, Rank::Suspected | Rank::Fails | Rank::Holds);
    // `a, b = solve(…)` makes two claims.
    if findings.is_empty() || *owner == index && is_claim(&finding) && findings.iter().all(is_claim) {
        *best = merit.min(*best);
        findings.push(finding);
    } else if merit > *best {
        (*best, *owner, *findings) = (merit, index, vec![finding]);
    }
}

fn entry(span: Span, reading: Reading, trace: &Trace, comments: &Comments) -> Entry {
    let holders = trace.units.iter().enumerate().filter(|(_, unit)| unit.span.range().contains(&span.range().start));
    let (section, unit) =
        holders.min_by_key(|(_, unit)| (unit.name.is_empty(), unit.span.range().len())).unwrap_or((0, &trace.units[0]));
    let context = comments.context(span, section, unit);
    match reading {
        Reading::Statement(statement) => Entry::new(span, context, Ok(statement)),
        Reading::Unreadable(fault) => Entry::new(span, context, Err(fault)),
        Reading::Given(reason) => Entry { span, context, settled: Some((Verdict::Given, reason)), ..Entry::default() },
        Reading::Aside(reason) => Entry { span, context, settled: Some((Verdict::Aside, reason)), ..Entry::default() },
    }
}

fn remarks<'a>(trace: &'a Trace, unit: &'a Unit) -> impl Iterator<Item = (Span, String)> + 'a {
    let is_within =
        |(span, _): &&(Span, String)| unit.span == Span::default() || unit.span.range().contains(&span.range().start);
    trace.remarks.iter().filter(is_within).take(8).cloned()
}

/// The quantity that each of `meanings` names.
fn told(
    meanings: &[(String, String)],
    syntax: &mut Syntax,
    quantities: &mut Quantities,
) -> Result<BTreeMap<String, usize>, Diagnostic> {
    let mut told = BTreeMap::new();
    for (name, formula) in meanings {
        let label = |index: &usize| quantities.all[*index].label(syntax) == formula.trim();
        let index = match (0..quantities.all.len()).find(label) {
            Some(index) => index,
            None => {
                let value = syntax.model.parse_scalar("the option `let`", formula)?;
                let known = syntax.known(&format!("({})", formula.trim()), value, Role::Output);
                quantities.add(syntax, known, Sort::Told, 2)
            }
        };
        told.insert(name.replace(' ', "").rsplit('.').next().unwrap_or_default().to_owned(), index);
    }
    Ok(told)
}

/// A sentence on the meanings that were given to names which do not spell them.
fn assumed(emitter: &Emitter, unit: &Unit, binding: &Binding) -> Option<String> {
    let (trace, mut variables) = (emitter.trace, binding.assumed.clone());
    variables.retain(|var| !binding.groups.iter().any(|groups| groups.contains(var)));
    variables.sort_by_key(|&var| match &trace[var].parent {
        Some((parent, trace::Key::Index(index))) => (false, *parent, *index),
        _ => (true, var, 0),
    });
    let pair = |&var: &Var| {
        let meaning = binding.meanings[&var];
        let sign = if matches!(meaning, Meaning::Opposite(_)) { "-" } else { "" };
        let (name, label) = (trace.spelt(var), emitter.quantities.all[meaning.index()?].label(emitter.syntax));
        (name != label || !sign.is_empty()).then(|| format!("{name} = {sign}{label}"))
    };
    let mut pairs: Vec<_> = variables.iter().filter_map(pair).collect();
    pairs.dedup();
    let within = if unit.name.is_empty() { String::new() } else { format!("in `{}`, ", unit.name) };
    (!pairs.is_empty()).then(|| format!("{within}it is assumed that {}", pairs.join(", ")))
}

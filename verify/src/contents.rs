//! The statements of a file, be it a document, source code or a notebook with both.

use qddot_model::{Diagnostic, EulerLagrange, Source};

use crate::code::{self, Code};
use crate::focus::Focus;
use crate::format::{Format, Language};
use crate::parse::{Entry, Scope, parse};
use crate::read::{Excerpt, Reading, Span, read};
use crate::syntax::Syntax;

pub(crate) struct Contents {
    pub scope: Scope,
    /// Those in the part that is to be judged, in the file's order.
    pub entries: Vec<Entry>,
    /// What was assumed of the code's names.
    pub assumptions: Vec<String>,
    pub notes: Vec<String>,
    /// Whether the parameters are to take their values.
    pub fold: bool,
}

/// Reads the whole of `source`, so that definitions outside the part in `focus` still serve.
pub(crate) fn contents(
    source: &Source,
    format: Format,
    fold: bool,
    focus: &Focus,
    syntax: &mut Syntax,
    equations: &EulerLagrange,
) -> Result<Contents, Diagnostic> {
    let (file, language) = (source.text(), format.language());
    let refuse = |message: String| Diagnostic::new(format!("{}: {message}", source.name()));
    let mut scope = Scope::new(syntax, equations, format != Format::Text);
    let reading = match language {
        Some(_) => Reading { code: vec![Excerpt::of(file)], ..Reading::default() },
        None => {
            // Only code can have an entry such as `y[0]` among its names.
            let is_name = |(name, _): &&(String, String)| format != Format::Notebook || !name.ends_with([']', ')']);
            scope
                .bind(syntax, &focus.meanings.iter().filter(is_name).cloned().collect::<Vec<_>>())
                .map_err(Diagnostic::new)?;
            read(source, format, focus, &scope.alphabet)?
        }
    };
    let mut entries = parse(&reading, syntax, &mut scope);
    let starts: Vec<_> = [0].into_iter().chain(file.match_indices('\n').map(|(place, _)| place + 1)).collect();
    let line = |span: Span| starts.partition_point(|&start| start <= span.range().start);
    let inclusion = |&(span, has_macros): &(Span, bool)| {
        let fate = if has_macros { "of which only the macros were read" } else { "which was not read" };
        format!("line {} asks for another file, {fate}", line(span))
    };
    let mut notes: Vec<_> = reading.inclusions.iter().take(5).map(inclusion).collect();
    if reading.is_partial {
        notes.push("the whole file is past a limit, so only the definitions near this part were read".into());
    }
    // A document's own formulas must hold for all values, whatever numbers its code has.
    let (mut program, fold) = (code::Program::default(), Some(fold).filter(|&fold| fold || language.is_none()));
    match language.or(Language::named(&reading.language)) {
        _ if reading.code.is_empty() => {}
        Some(language) => {
            let code = Code {
                file,
                pieces: &reading.code,
                language,
                meanings: &focus.meanings,
                is_quoted: false,
                is_whole: format != Format::Notebook,
                fold,
            };
            code::read(&code, syntax, &mut scope, equations, &mut program)?;
        }
        None => notes.push(format!("the code cells are in {}, which is not read", reading.language)),
    }
    for language in [Language::Python, Language::Matlab, Language::C, Language::Rust] {
        let blocks =
            reading.blocks.iter().filter(|(name, _)| !name.is_empty() && Language::named(name) == Some(language));
        let pieces: Vec<_> = blocks.map(|(_, block)| block.clone()).collect();
        if !pieces.is_empty() {
            let code = Code {
                file,
                pieces: &pieces,
                language,
                meanings: &focus.meanings,
                is_quoted: true,
                is_whole: false,
                fold,
            };
            code::read(&code, syntax, &mut scope, equations, &mut program)?;
        }
    }
    for mut entry in program.entries {
        let cell = reading.cells.partition_point(|cell| cell.range().start <= entry.span.range().start);
        entry.context.cell = Some(cell).filter(|&cell| cell > 0);
        entry.context.section += reading.sections.len();
        entries.push(entry);
    }
    entries.sort_by_key(|entry| entry.span.range().start);
    let sections = focus
        .section
        .as_deref()
        .map(|title| sections(title, &reading, &program.functions))
        .transpose()
        .map_err(refuse)?;
    if let Some(lines) = focus.lines.as_ref().filter(|lines| lines.is_empty() || *lines.start() > file.lines().count())
    {
        let (first, last, count) = (lines.start(), lines.end(), file.lines().count());
        return Err(refuse(format!("there are no lines from {first} to {last}, of the {count} that it has")));
    }
    let is_chosen = |span: Span| {
        let is_in = |spans: &Vec<Span>| spans.iter().any(|section| section.range().contains(&span.range().start));
        focus.lines.as_ref().is_none_or(|lines| lines.contains(&line(span))) && sections.as_ref().is_none_or(is_in)
    };
    entries.retain(|entry| is_chosen(entry.span));
    let remarks = program.remarks.into_iter().filter(|&(span, _)| is_chosen(span));
    notes.extend(remarks.map(|(span, remark)| format!("on line {}, {remark}", line(span))));
    let assumptions = program.assumptions.into_iter().filter(|(spans, _)| spans.iter().any(|&span| is_chosen(span)));
    let mut assumptions: Vec<_> = assumptions.map(|(_, assumption)| assumption).collect();
    if !program.unnamed.is_empty() {
        let names = program.unnamed.join(", ");
        assumptions.push(format!(
            "the code has no name for {names}, so it is judged only at the model's values of the parameters"
        ));
    }
    Ok(Contents { scope, entries, assumptions, notes, fold: fold == Some(true) || !program.unnamed.is_empty() })
}

/// The functions called `title`, or else the sections.
fn sections(title: &str, reading: &Reading, functions: &[(String, Span)]) -> Result<Vec<Span>, String> {
    let spans: Vec<_> = functions.iter().filter(|(name, _)| name == title).map(|&(_, span)| span).collect();
    let names: Vec<_> = functions.iter().take(12).map(|(name, _)| format!("`{name}`")).collect();
    match (spans.is_empty(), reading.sections.is_empty()) {
        (false, _) => Ok(spans),
        (true, true) if names.is_empty() => Err(format!("there is no function `{title}`, nor any other")),
        (true, true) => Err(format!("there is no function `{title}` among {}", names.join(", "))),
        (true, false) => reading.section_spans(title),
    }
}

//! From a file's text to the tokens of its statements, each with its context. No name is looked up here.
//!
//! text → `notebook`, `rst`, `images`, `markdown` (all become prose with LaTeX in it) → `tex`, `macros` (commands)
//! → `passages` (where the mathematics is) → `lexer` (dressing dropped, one notation) → `statements`. Every token
//! keeps the stretch of the file that it came from.

mod alphabet;
mod columns;
mod delimiters;
mod dressing;
mod excerpt;
mod images;
mod inclusions;
mod lexer;
mod limits;
mod macros;
mod markdown;
mod notebook;
mod outline;
mod passages;
mod plain;
mod rst;
mod statements;
mod symbols;
mod tex;
mod token;

pub(crate) use alphabet::Alphabet;
pub(crate) use excerpt::Excerpt;
pub(crate) use inclusions::included_files;
pub(crate) use outline::{Context, Section, Setting};
pub(crate) use statements::Written;
pub(crate) use symbols::listed;
pub(crate) use token::{Bracket, Break, Cause, Fault, Gap, Kind, MOST_NESTING, Relation, Span, Style, Token};

use std::ops::Range;

use qddot_model::{Diagnostic, ErrorKind};

use crate::{Focus, Format, Source};
use lexer::Lexed;
use limits::{Excess, Tally};
use outline::Outline;
use passages::Passage;
use statements::Splitter;
use tex::{Atom, Raw};

/// How many bytes of a notebook's Markdown are read. Its outputs, which may be far larger, do not count.
const MOST_MARKDOWN: usize = 4 << 20;
/// How many bytes are read on each side of a part, so that no statement of it is cut short.
const MARGIN: usize = 64 << 10;

/// What a file holds.
#[derive(Default)]
pub(crate) struct Reading {
    pub statements: Vec<Written>,
    /// The first is the whole file.
    pub sections: Vec<Section>,
    /// Where it asks for another file, and whether the macros of that were read.
    pub inclusions: Vec<(Span, bool)>,
    /// All the cells of a notebook.
    pub cells: Vec<Span>,
    /// The text of its code cells, and their language in lower case.
    pub code: Vec<Excerpt>,
    pub language: String,
    /// The fenced blocks of code in Markdown, each with its language in lower case.
    pub blocks: Vec<(String, Excerpt)>,
    /// Whether the file is past a limit, so that the statements are only those around the part that is to be judged.
    pub is_partial: bool,
}

/// The statements in `source`, which may use the macros of the files that `focus` includes.
pub(crate) fn read(source: &Source, format: Format, focus: &Focus, alphabet: &Alphabet) -> Result<Reading, Diagnostic> {
    let (text, included) = (source.text(), &focus.included);
    let refuse = |message: String| Diagnostic::new(format!("{}: {message}", source.name()));
    let (mut reading, mut outline, mut splitter) = (Reading::default(), Outline::new(text.len()), Splitter::default());
    let raw = match format {
        Format::Latex => {
            for (language, range) in inclusions::listings(text) {
                let mut code = Excerpt::default();
                text[range.clone()].char_indices().for_each(|(at, c)| {
                    let start = range.start + at;
                    code.push(c.encode_utf8(&mut [0; 4]), Span::new(start..start + c.len_utf8()));
                });
                reading.blocks.push((language, code));
            }
            let others = included.iter().map(|(_, file)| tex::scan(file.text(), Some('%')));
            macros::expand(others.chain([tex::scan(text, Some('%'))]))
        }
        Format::Markdown => reading.scan_markdown(&[Excerpt::of(text)]),
        Format::Rst => reading.scan_markdown(&[rst::to_markdown(&images::as_formulas(&Excerpt::of(text)))]),
        Format::Notebook => {
            let notebook = notebook::read(text).map_err(refuse)?;
            if notebook.markdown.iter().chain(&notebook.code).map(|cell| cell.text.len()).sum::<usize>() > MOST_MARKDOWN
            {
                let message = format!("the text of its cells is larger than the limit of {} MiB", MOST_MARKDOWN >> 20);
                return Err(refuse(message).with_kind(ErrorKind::Limit));
            }
            (reading.cells, reading.code, reading.language) = (notebook.cells, notebook.code, notebook.language);
            reading.scan_markdown(&notebook.markdown)
        }
        _ => tex::scan(text, Some('#')),
    };
    let is_read =
        |start| inclusions::named_by(&raw[start..]).iter().any(|name| included.iter().any(|it| it.0 == *name));
    let inclusions = (0..raw.len()).filter(|&start| raw[start].includes_a_file());
    reading.inclusions = inclusions.map(|start| (raw[start].span, is_read(start))).collect();
    let is_plain = format == Format::Text;
    let mut passages = if is_plain {
        let raw = delimiters::without_bullets(raw);
        vec![Passage { raw, inline: false, typeset: false, after_prose: false, anchor: 0 }]
    } else {
        passages::find(&{ raw }, format != Format::Latex, &mut outline)
    };
    let mut formulas = lexed(&passages, alphabet);
    if formulas.is_err() && (focus.lines.is_some() || focus.section.is_some()) {
        let mut headed = Outline::new(text.len());
        plain::add_contexts(if is_plain { text } else { "" }, &mut [], &mut headed);
        reading.sections = if is_plain { headed.sections } else { outline.sections.clone() };
        let is_near = reading.near_part(text, focus).map_err(refuse)?;
        passages.retain_mut(|passage| {
            passage.raw.retain(|raw| is_near(raw.span.range().start));
            !passage.raw.is_empty()
        });
        (formulas, reading.is_partial) = (lexed(&passages, alphabet), true);
    }
    for (formula, passage) in formulas.map_err(|excess| excess.refusal(source.name(), text))?.into_iter().zip(passages)
    {
        let start = passage.raw.first().map_or(0, |first| first.span.range().start);
        let cell = Some(reading.cells.partition_point(|cell| cell.range().start <= start)).filter(|&cell| cell > 0);
        let context = if is_plain { Context::default() } else { Context { cell, ..outline.context(passage.anchor) } };
        splitter.add(formula, &passage, context);
    }
    reading.statements = splitter.finish();
    if is_plain {
        plain::add_contexts(text, &mut reading.statements, &mut outline);
    }
    Ok(Reading { sections: outline.sections, ..reading })
}

/// The tokens of each of `passages`, unless they pass a limit.
fn lexed(passages: &[Passage], alphabet: &Alphabet) -> Result<Vec<Lexed>, Excess> {
    let mut tally = Tally::of(passages)?;
    passages.iter().map(|passage| lexer::lex(&passage.raw, passage.typeset, alphabet, &mut tally)).collect()
}

impl Reading {
    /// The tokens of pieces of Markdown that share their macros, as a notebook's cells do.
    fn scan_markdown(&mut self, pieces: &[Excerpt]) -> Vec<Raw> {
        let mut all = Vec::new();
        for piece in pieces {
            let (prose, blocks) = markdown::without_code(&piece.text);
            for (language, range) in blocks {
                let mut code = Excerpt::default();
                code.copy(piece, range);
                self.blocks.push((language, code));
            }
            let piece = images::as_formulas(&piece.with_text(prose));
            let mut raw = tex::scan(&piece.text, None);
            raw.iter_mut().for_each(|raw| raw.span = piece.span(raw.span.range()));
            if all.is_empty() {
                all = raw
            } else {
                all.append(&mut raw)
            }
            let span = all.last().map_or(Span::default(), |last: &Raw| last.span);
            all.extend([Atom::Boundary, Atom::Char('\n')].map(|atom| Raw { atom, span }));
        }
        macros::expand([all])
    }

    /// A test of whether a byte of `text` lies in the part that `focus` chooses, or near it.
    fn near_part(&self, text: &str, focus: &Focus) -> Result<impl Fn(usize) -> bool + use<>, String> {
        let start_of = |line: usize| text.split_inclusive('\n').take(line).map(str::len).sum::<usize>();
        let lines = focus.lines.as_ref().map(|lines| start_of(lines.start().saturating_sub(1))..start_of(*lines.end()));
        let mut sections = focus.section.as_deref().map(|title| self.section_spans(title)).transpose()?;
        // A section that lies in another adds nothing, and without those the ends are in order too.
        sections.iter_mut().for_each(|spans| spans.dedup_by(|inner, outer| inner.range().end <= outer.range().end));
        Ok(move |byte| {
            let is_near = |range: Range<usize>| range.start <= byte + MARGIN && byte < range.end + MARGIN;
            let has = |spans: &Vec<Span>| {
                let next = spans.get(spans.partition_point(|span| span.range().end + MARGIN <= byte));
                next.is_some_and(|span| is_near(span.range()))
            };
            lines.clone().is_none_or(is_near) && sections.as_ref().is_none_or(has)
        })
    }

    /// The sections called `title`, or else those with it in their titles, whatever its case and punctuation.
    pub fn section_spans(&self, title: &str) -> Result<Vec<Span>, String> {
        let simplified = |title: &str| {
            let words = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
            words.fold(" ".to_owned(), |text, word| text + &word.to_lowercase() + " ")
        };
        let (wanted, sections) = (simplified(title), self.sections.get(1..).unwrap_or_default());
        let tests: [&dyn Fn(&str) -> bool; 3] =
            [&|it| it == wanted, &|it| it.contains(&wanted), &|it| it.contains(wanted.trim())];
        for test in tests.into_iter().filter(|_| !wanted.trim().is_empty()) {
            let found = sections.iter().filter(|section| test(&simplified(&section.title)));
            let spans: Vec<_> = found.map(|section| section.span).collect();
            if !spans.is_empty() {
                return Ok(spans);
            }
        }
        let titles: Vec<_> = sections.iter().take(12).map(|section| format!("`{}`", section.title)).collect();
        Err(match titles.len() {
            0 => format!("there is no section `{title}`: the file has no headings"),
            shown if shown < sections.len() => format!("there is no section `{title}` among {}, …", titles.join(", ")),
            _ => format!("there is no section `{title}` among {}", titles.join(", ")),
        })
    }
}

/// The tokens of a name or a formula, spelt in plain text or in LaTeX.
pub(crate) fn tokens_of(name: &str) -> Vec<Token> {
    let mut alphabet = Alphabet::default();
    alphabet.add_name(name);
    lexer::tokens_alone(&tex::scan(name, None), &alphabet)
}

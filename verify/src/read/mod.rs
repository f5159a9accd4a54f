//! From a file's text to the tokens of its statements. No name is looked up here.
//!
//! text → `tex` (commands, macros) → `passages` (where the mathematics is) → `lexer` (dressing dropped, one
//! notation) → `statements`. Every token keeps the stretch of the file that it came from.

mod alphabet;
mod lexer;
mod markdown;
mod passages;
mod statements;
mod symbols;
mod tex;
mod token;

pub(crate) use alphabet::Alphabet;
pub(crate) use statements::Written;
pub(crate) use token::{Bracket, Break, Fault, Gap, Kind, MOST_NESTING, Relation, Span, Style, Token};

use crate::Format;

/// What a file holds.
pub(crate) struct Reading {
    pub statements: Vec<Written>,
    /// Where it asks for another file, which is never opened.
    pub inclusions: Vec<Span>,
}

/// The statements in `text`, in order.
pub(crate) fn read(text: &str, format: Format, alphabet: &Alphabet) -> Reading {
    let raw = match format {
        Format::Text => tex::scan(text, Some('#')),
        Format::Latex => tex::expand(tex::scan(text, Some('%'))),
        Format::Markdown => tex::expand(tex::scan(&markdown::without_code(text), None)),
    };
    let inclusions = raw.iter().filter(|raw| raw.includes_a_file()).map(|raw| raw.span).collect();
    let mut splitter = statements::Splitter::default();
    for passage in passages::find(&raw, format) {
        splitter.add(lexer::lex(&passage.raw, format != Format::Text, alphabet), &passage);
    }
    Reading { statements: splitter.finish(), inclusions }
}

/// The tokens of a name, spelt in plain text or in LaTeX.
pub(crate) fn tokens_of(name: &str) -> Vec<Token> {
    let mut alphabet = Alphabet::default();
    alphabet.add_letters(name);
    lexer::lex(&tex::scan(name, None), true, &alphabet)
}

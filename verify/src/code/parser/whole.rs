//! Whole numbers in C and Rust, whose quotients round down.

use super::Parser;
use crate::code::lexer::Token;
use crate::code::tree::{Expression, Kind};
use crate::format::Language;
use crate::read::listed;

const TYPES: &str = "int long short unsigned size_t int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t";
/// How many tokens after the brackets of a function or a loop its body is looked for.
const LONGEST_HEAD: usize = 100;

pub(super) struct Declaration {
    is_whole: bool,
    /// The last token for which it holds.
    end: usize,
}

/// Whether these words of a C declaration or cast name a type of whole numbers.
pub(super) fn is_whole_type(words: &[Token]) -> bool {
    words.iter().any(|word| listed(TYPES, word.text)) && !words.iter().any(|word| word.is_any(&["double", "*"]))
}

impl Parser<'_> {
    /// Gives `name` a type up to the end of the block. In round brackets, that is the block which follows them.
    pub(super) fn note_type(&mut self, name: &str, is_whole: bool) {
        let mut end = self.limit;
        if self.tokens[end].is(")") {
            let next = self.tokens[end..].iter().take(LONGEST_HEAD).position(|token| token.is_any(&["{", ";"]));
            end = next.map_or(end, |next| self.tokens[end + next].partner.unwrap_or(end + next));
        }
        let declarations = self.declarations.entry(name.into()).or_default();
        while declarations.pop_if(|last| last.end < self.at).is_some() {}
        declarations.push(Declaration { is_whole, end });
    }

    pub(super) fn is_whole(&self, expression: &Expression) -> bool {
        match &expression.kind {
            _ if !matches!(self.language, Language::C | Language::Rust) => false,
            Kind::Number(text) => {
                let suffix = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '_');
                suffix.starts_with(['i', 'u']) || suffix.chars().all(|c| "UlLu".contains(c))
            }
            Kind::Call(function, _) => function.is_named("int"),
            Kind::Name(name) => {
                let mut declarations = self.declarations.get(name).into_iter().flatten().rev();
                declarations.find(|declaration| declaration.end >= self.at).is_some_and(|found| found.is_whole)
            }
            Kind::Negative(inner) | Kind::Index(inner, _) => self.is_whole(inner),
            Kind::Sum(terms) => terms.iter().all(|term| self.is_whole(term)),
            Kind::Product(first, rest) => self.is_whole(first) && rest.iter().all(|(_, factor)| self.is_whole(factor)),
            _ => false,
        }
    }

    /// `function`, whose template arguments began at the token `start`, as `int` if it is a cast to whole numbers.
    pub(super) fn as_cast(&self, function: Expression, start: usize) -> Expression {
        let is_cast = function.is_named("static_cast") && is_whole_type(&self.tokens[start..self.at]);
        if is_cast { Expression { kind: Kind::Name("int".into()), ..function } } else { function }
    }

    /// `value` as a variable of whole numbers holds it.
    pub(super) fn truncated(&self, value: Expression) -> Expression {
        if self.is_whole(&value) || matches!(value.kind, Kind::List(_) | Kind::Other(_)) {
            return value;
        }
        let (span, function) = (value.span, Kind::Name("int".into()));
        Expression { kind: Kind::Call(Expression { kind: function, span }.into(), vec![value]), span }
    }
}

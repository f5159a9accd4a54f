//! Whole numbers in C and Rust, whose quotients round down.

use super::Parser;
use crate::code::lexer::Token;
use crate::code::tree::{Expression, Kind};
use crate::format::Language;
use crate::read::listed;

const TYPES: &str = "int long short unsigned size_t int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t";

/// Whether these words of a C declaration or cast name a type of whole numbers.
pub(super) fn is_whole_type(words: &[Token]) -> bool {
    words.iter().any(|word| listed(TYPES, word.text)) && !words.iter().any(|word| word.is_any(&["double", "*"]))
}

impl Parser<'_> {
    /// A name has the type that it was last declared with.
    pub(super) fn note_type(&mut self, name: &str, is_whole: bool) {
        let _ = if is_whole { self.whole.insert(name.into()) } else { self.whole.remove(name) };
    }

    pub(super) fn is_whole(&self, expression: &Expression) -> bool {
        match &expression.kind {
            _ if !matches!(self.language, Language::C | Language::Rust) => false,
            Kind::Number(text) => text.bytes().all(|byte| byte.is_ascii_digit()),
            Kind::Name(name) => self.whole.contains(name),
            Kind::Negative(inner) => self.is_whole(inner),
            Kind::Sum(terms) => terms.iter().all(|term| self.is_whole(term)),
            Kind::Product(first, rest) => self.is_whole(first) && rest.iter().all(|(_, factor)| self.is_whole(factor)),
            _ => false,
        }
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

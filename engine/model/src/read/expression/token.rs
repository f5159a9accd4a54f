//! Splits an expression into tokens, reading pasted signs as the ASCII ones they look like.

use unicode_normalization::UnicodeNormalization;

use super::{Relation, Text};
use crate::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token {
    Number,
    Name,
    /// One of `+ - * / ^ ( ) , . ' & |`.
    Mark(char),
    Relation(Relation),
    /// A raised digit, as in x².
    Raised(u8),
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub token: Token,
    pub start: usize,
    pub end: usize,
}

/// A sign comes before those that it starts with.
const SIGNS: [(&str, Token); 11] = [
    ("**", Token::Mark('^')),
    ("&&", Token::Mark('&')),
    ("||", Token::Mark('|')),
    ("==", Token::Relation(Relation::Equal)),
    ("=", Token::Relation(Relation::Equal)),
    ("<=", Token::Relation(Relation::AtMost)),
    ("≤", Token::Relation(Relation::AtMost)),
    ("<", Token::Relation(Relation::Less)),
    (">=", Token::Relation(Relation::AtLeast)),
    ("≥", Token::Relation(Relation::AtLeast)),
    (">", Token::Relation(Relation::Greater)),
];

pub fn is_name_start(c: char) -> bool {
    c == '_' || unicode_ident::is_xid_start(c)
}

/// Unicode lets `·` continue an identifier; here it multiplies.
pub fn is_name_part(c: char) -> bool {
    c != '·' && unicode_ident::is_xid_continue(c) || ('₀'..='₉').contains(&c)
}

/// One form for names that look alike: accents composed, lowered digits plain.
pub fn normalize(name: &str) -> String {
    let plain =
        |c: char| if ('₀'..='₉').contains(&c) { char::from(b'0' + (c as u32 - '₀' as u32) as u8) } else { c };
    if name.is_ascii() { name.into() } else { name.nfc().map(plain).collect() }
}

/// The name whose rate `name` spells in another notation: `x` for `x_dot`, `xdot`, `dx` or `ẋ`.
pub fn undotted(name: &str) -> Option<String> {
    let decomposed: String = name.nfd().collect();
    let stem = ["_dot", "dot", "\u{307}"].iter().find_map(|ending| decomposed.strip_suffix(ending));
    stem.or(decomposed.strip_prefix('d')).map(normalize)
}

fn number_length(text: &str) -> usize {
    let digits_from = |start: usize| start + text[start..].bytes().take_while(u8::is_ascii_digit).count();
    let mut end = digits_from(0);
    if text[end..].starts_with('.') {
        end = digits_from(end + 1);
    }
    if text[end..].starts_with(['e', 'E']) {
        let first_digit = end + 1 + usize::from(text[end + 1..].starts_with(['+', '-']));
        if digits_from(first_digit) > first_digit {
            end = digits_from(first_digit);
        }
    }
    end
}

/// What follows the `{i + 1}` that `text` starts with, if it does.
fn after_index(text: &str) -> Option<&str> {
    let inner = text.strip_prefix('{')?;
    inner[inner.find(['{', '}'])?..].strip_prefix('}')
}

fn name_length(text: &str) -> usize {
    let mut rest = text.trim_start_matches(is_name_part);
    while let Some(after) = after_index(rest) {
        rest = after.trim_start_matches(is_name_part);
    }
    text.len() - rest.len()
}

fn advice(c: char) -> &'static str {
    match c {
        '!' | '≠' | '~' => "conditions are written with `<`, `>`, `and`, `or` and `not`",
        '[' | ']' | '{' | '}' => "group with parentheses; a vector's components go in a TOML array, outside the quotes",
        '½' | '⅓' | '¼' => "write a fraction with `/`, as in `m/2`",
        '√' => "write a root as `sqrt(...)`",
        '×' => "a product is `*`, or `cross(a, b)` for vectors",
        '°' => "write an angle in degrees as `30*deg`",
        '\\' => "write plain names, such as `theta`, not LaTeX",
        '\u{fffd}' => "the file is not in UTF-8; save it as UTF-8",
        _ => "the operators are `+ - * / ^`",
    }
}

pub fn tokenize(text: &Text) -> Result<Vec<Lexeme>, Diagnostic> {
    let (mut lexemes, mut start) = (Vec::new(), 0);
    while let Some(c) = text.content[start..].chars().next() {
        let rest = &text.content[start..];
        let (mut length, mut copies) = (c.len_utf8(), 1);
        let token = match c {
            _ if c.is_whitespace() || c == '\u{200b}' => {
                copies = 0;
                Token::End
            }
            _ if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) => {
                length = number_length(rest);
                Token::Number
            }
            _ if is_name_start(c) || after_index(rest).is_some_and(|after| after.starts_with(is_name_part)) => {
                length = name_length(rest);
                Token::Name
            }
            _ if let Some(&(sign, token)) = SIGNS.iter().find(|sign| rest.starts_with(sign.0)) => {
                length = sign.len();
                token
            }
            '+' | '-' | '*' | '/' | '^' | '(' | ')' | ',' | '.' | '\'' | '&' | '|' => Token::Mark(c),
            '−' | '–' => Token::Mark('-'),
            '·' | '⋅' | '∗' => Token::Mark('*'),
            '′' | '’' => Token::Mark('\''),
            '″' => {
                copies = 2;
                Token::Mark('\'')
            }
            '²' => Token::Raised(2),
            '³' => Token::Raised(3),
            _ => {
                let shown = if c == '\\' { c.to_string() } else { c.escape_debug().to_string() };
                let message = format!("`{shown}` has no meaning in an expression");
                return Err(text.place_of(start, start + length).error(message).help(advice(c)));
            }
        };
        lexemes.extend(std::iter::repeat_n(Lexeme { token, start, end: start + length }, copies));
        start += length;
    }
    lexemes.push(Lexeme { token: Token::End, start, end: start });
    Ok(lexemes)
}

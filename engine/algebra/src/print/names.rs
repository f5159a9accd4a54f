//! A symbol's name in each notation.

use unicode_normalization::UnicodeNormalization;

use super::Notation;
use super::escape::{code_point, greek_command, latin_command};
use crate::{Spelling, SymbolInfo};

const PYTHON_RESERVED: &str = "False None True and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while with yield sp __debug__";

impl Notation {
    /// The name that `info` describes, with its derivative marks.
    pub fn name(self, info: &SymbolInfo) -> String {
        match self {
            Self::Text => info.full_name(),
            Self::Unicode => with_greek_letters(&info.name) + &"'".repeat(info.primes.into()),
            Self::Latex => {
                let chosen = info.latex.as_deref().map(str::trim).filter(|latex| is_self_contained(latex));
                dotted(&chosen.map_or_else(|| latex_name(&info.name), str::to_owned), info.primes)
            }
            Self::Sympy => python_name(info),
        }
    }
}

fn with_greek_letters(name: &str) -> String {
    let part = |part: &str| {
        let word = part.trim_end_matches(|c: char| c.is_ascii_digit());
        // `varphi` has no letter apart from `phi`'s, and a model may use both.
        match Spelling::letter(word).filter(|letter| Spelling::of(&letter.to_string()).stem == word) {
            Some(letter) => format!("{letter}{}", &part[word.len()..]),
            None => part.to_owned(),
        }
    };
    name.split('_').map(part).collect::<Vec<_>>().join("_")
}

fn python_name(info: &SymbolInfo) -> String {
    let name: String = info.name.nfkc().map(|c| if c == '.' { '_' } else { c }).collect();
    match info.primes {
        0 if PYTHON_RESERVED.split_whitespace().any(|word| word == name) => name + "_",
        0 => name,
        primes => format!("{name}_{}ot", "d".repeat(primes.into())),
    }
}

fn latex_name(name: &str) -> String {
    let Spelling { stem, subscript, .. } = Spelling::of(name);
    if subscript.is_empty() {
        return latex_word(&stem);
    }
    // Two words, as in `normal_force`, are a phrase and not a symbol with an index.
    if !is_letter(&stem) && subscript.chars().filter(|c| c.is_alphabetic()).count() > 1 && !is_letter(&subscript) {
        // A robot's joint `3rd` is `_3rd`, whose one underscore is its stem.
        let has_one = stem == "_" && subscript.starts_with(|c: char| c.is_ascii_digit());
        return latex_word(&format!("{stem}{}{subscript}", if has_one { "" } else { "_" }));
    }
    // A subscript that is itself a letter with an index, as in `Q_theta1`, is set as that name.
    let inner = Spelling::of(&subscript);
    let is_indexed = is_letter(&inner.stem)
        && !inner.stem.starts_with(|c: char| c.is_ascii_digit())
        && !subscript.contains('_')
        && inner.subscript.bytes().all(|byte| byte.is_ascii_digit());
    let below = if is_indexed && !inner.subscript.is_empty() { latex_name(&subscript) } else { latex_word(&subscript) };
    if below.len() == 1 {
        format!("{}_{below}", latex_word(&stem))
    } else {
        format!("{}_{{{below}}}", latex_word(&stem))
    }
}

fn is_letter(word: &str) -> bool {
    word.len() == 1 && word != "_" || Spelling::letter(word).is_some()
}

/// One letter in italics, and any other word upright.
fn latex_word(word: &str) -> String {
    if Spelling::letter(word).is_some() {
        return format!(r"\{word}");
    }
    if is_letter(word) || word.bytes().all(|byte| byte.is_ascii_digit()) {
        return word.to_owned();
    }
    let letter = |c: char| match c {
        '_' => r"\_".to_owned(),
        _ if c.is_ascii_alphanumeric() => c.into(),
        _ if let Some(command) = greek_command(c) => command + " ",
        _ => latin_command(c).map_or_else(|| code_point(c), |command| format!(r"\textrm{{{command}}}")),
    };
    format!(r"\mathrm{{{}}}", word.chars().map(letter).collect::<String>().trim_end())
}

/// Whether a user's LaTeX stays inside the formula that it is put in.
fn is_self_contained(latex: &str) -> bool {
    let (mut depth, mut escaped) = (0, false);
    for c in latex.chars() {
        match c {
            _ if c.is_control() => return false,
            '\\' | '(' | ')' | '[' | ']' if escaped => return false,
            _ if escaped => {}
            '{' => depth += 1,
            '}' if depth > 0 => depth -= 1,
            '}' | '$' | '%' | '&' | '#' => return false,
            _ => {}
        }
        escaped = c == '\\';
    }
    !latex.is_empty() && depth == 0 && !escaped
}

/// The index of the first of `marks` outside all braces.
pub(super) fn find_outer(latex: &str, marks: &[char]) -> Option<usize> {
    let (mut depth, mut escaped) = (0, false);
    for (index, c) in latex.char_indices() {
        match c {
            _ if escaped => {}
            '{' => depth += 1,
            '}' => depth -= 1,
            _ if depth == 0 && marks.contains(&c) => return Some(index),
            _ => {}
        }
        escaped = c == '\\' && !escaped;
    }
    None
}

/// The dots go over the letter, and not over its subscript.
fn dotted(latex: &str, primes: u8) -> String {
    let (letter, scripts) = latex.split_at(find_outer(latex, &['_', '^', '\'']).unwrap_or(latex.len()));
    match primes {
        0 => latex.to_owned(),
        1..=4 => format!(r"\{}ot{{{letter}}}{scripts}", "d".repeat(primes.into())),
        _ => format!("{{{latex}}}{}", "'".repeat(primes.into())),
    }
}

#[test]
fn a_leading_underscore_is_printed_once() {
    assert_eq!(["_3rd", "_m", "__x"].map(latex_name), [r"\mathrm{\_3rd}", r"\mathrm{\_m}", r"\mathrm{\_}_x"]);
}

//! A name as it was typed, and the ways in which a run of letters splits into names.

use qddot_algebra::Spelling;

use super::function::Callee;
use super::scope::{Found, Match, Scope};
use crate::read::{Gap, Kind, Style, Token};
use crate::syntax::Syntax;

/// How many letters, digits and marks one name may have.
const LONGEST_NAME: usize = 96;

#[derive(Clone, Debug, Default)]
pub(super) struct Typed {
    /// Its letters, with Greek ones as words and the subscript after an underscore.
    pub text: String,
    pub marks: u8,
    pub style: Option<Style>,
}

impl Typed {
    pub fn of(tokens: &[Token]) -> Self {
        let mut typed = Self::default();
        for token in tokens {
            match &token.kind {
                Kind::Letter(c) | Kind::Digit(c) => typed.text.push(*c),
                Kind::Word(word) => typed.text.push_str(word),
                Kind::Underscore => typed.text.push('_'),
                Kind::Subscript(text) => typed.text.extend(["_", text]),
                Kind::Marks(count) => typed.marks = typed.marks.saturating_add(*count),
                Kind::Style(style) => typed.style = Some(*style),
                _ => {}
            }
        }
        typed
    }

    pub fn key(&self) -> (Spelling, Option<Style>) {
        (Spelling::of(&self.text), self.style)
    }

    /// How a message or a correction writes it.
    pub fn label(&self) -> String {
        let Spelling { stem, subscript, .. } = Spelling::of(&self.text);
        let joint = if subscript.bytes().all(|byte| byte.is_ascii_digit()) { "" } else { "_" };
        let style = match self.style {
            Some(Style::Star) => "^*",
            _ => "",
        };
        format!("{stem}{joint}{subscript}{style}")
    }

    /// Each name that this could be a derivative of, with the order.
    pub fn as_derivatives(&self) -> Vec<(String, u8, Match)> {
        let (text, mut readings) = (&self.text, Vec::new());
        for (word, marks) in [
            ("_dddot", 3),
            ("_ddot", 2),
            ("_dotdot", 2),
            ("_dot", 1),
            ("dddot", 3),
            ("ddot", 2),
            ("dotdot", 2),
            ("dot", 1),
        ] {
            if let Some((stem, rest)) = text.split_once(word)
                && !stem.is_empty()
                && rest.chars().next().is_none_or(|c| c == '_' || c.is_ascii_digit())
            {
                readings.push((format!("{stem}{rest}"), marks, Match::Exact));
            }
        }
        let prefixed = [("dd", 2), ("d", 1)].map(|(d, marks)| (text.strip_prefix(d), marks, Match::Prefixed));
        let suffixed = [("_dd", 2, Match::Prefixed), ("dd", 2, Match::Prefixed), ("d", 1, Match::Default)];
        let suffixed = suffixed.map(|(d, marks, by)| (text.strip_suffix(d), marks, by));
        for (rest, marks, by) in prefixed.into_iter().chain(suffixed) {
            readings.extend(
                rest.filter(|rest| !rest.is_empty() && !rest.ends_with('_')).map(|rest| (rest.into(), marks, by)),
            );
        }
        readings
    }
}

/// How many of `tokens` are letters and marks with nothing between them.
pub(super) fn run_length(tokens: &[Token]) -> usize {
    let goes_on = |token: &&Token| token.gap == Gap::None && (token.kind.starts_name() || token.kind.is_attachment());
    // A digit after a dressed letter is its index, as in `\dot\theta1`.
    let is_index = |token: &&Token| token.gap == Gap::Seam && token.kind.is_attachment();
    match tokens.split_first() {
        Some((first, rest)) if first.kind.starts_name() => {
            1 + rest.iter().take(2 * LONGEST_NAME).take_while(|token| goes_on(token) || is_index(token)).count()
        }
        _ => 0,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Part {
    Name(Found),
    Function(Callee),
}

/// Parts, each with its length in tokens.
pub(super) type Parts = Vec<(Part, usize)>;

pub(super) enum Split {
    Unknown,
    Unique(Parts),
    Ambiguous(Parts, Parts),
}

#[derive(Clone)]
struct Best {
    cost: usize,
    parts: Parts,
    rival: Option<Parts>,
}

impl Scope {
    /// The firmest way to read `run` as names and functions. `called` says whether a bracket follows it.
    pub(super) fn split(&self, syntax: &Syntax, run: &[Token], called: bool) -> Split {
        let whole = self.part(syntax, run, called);
        match whole {
            Some((part, Match::Exact)) => return Split::Unique(vec![(part, run.len())]),
            None if is_greek_word(run) => return Split::Unknown,
            _ => {}
        }
        let mut best: Vec<Option<Best>> = vec![None; run.len() + 1];
        best[run.len()] = Some(Best { cost: 0, parts: Vec::new(), rival: None });
        for start in (0..run.len()).rev().filter(|&start| run[start].kind.starts_name()) {
            for end in start + 1..=run.len().min(start + LONGEST_NAME) {
                // The argument in `sin2θ` is no part of the run.
                let argument = matches!(run.get(end), Some(Token { kind: Kind::Digit(_), .. }));
                let Some(rest) = best[if argument { run.len() } else { end }].as_ref() else { continue };
                let Some((part, by)) = self.part(syntax, &run[start..end], called && end == run.len()) else {
                    continue;
                };
                if argument && !matches!(part, Part::Function(_)) {
                    continue;
                }
                let with = |rest: &Parts| [&[(part, end - start)], &rest[..]].concat();
                let new = Best {
                    cost: rest.cost + by as usize,
                    parts: with(&rest.parts),
                    rival: rest.rival.as_ref().map(with),
                };
                match &mut best[start] {
                    Some(old) if old.cost == new.cost => old.rival = Some(new.parts),
                    Some(old) if old.cost < new.cost => {}
                    slot => *slot = Some(new),
                }
            }
        }
        match best.swap_remove(0) {
            None => Split::Unknown,
            Some(Best { parts, rival: Some(rival), .. }) => Split::Ambiguous(parts, rival),
            Some(Best { parts, .. }) => Split::Unique(parts),
        }
    }

    fn part(&self, syntax: &Syntax, tokens: &[Token], called: bool) -> Option<(Part, Match)> {
        let ends_name = |token: &Token| matches!(token.kind, Kind::Subscript(_) | Kind::Marks(_));
        let after_end = tokens.iter().skip_while(|token| !ends_name(token));
        if after_end.take_while(|token| token.kind != Kind::Underscore).any(|token| token.kind.starts_name()) {
            return None;
        }
        if tokens.last()?.kind == Kind::Underscore {
            return None;
        }
        let typed = Typed::of(tokens);
        let function = Callee::named(&typed.text).filter(|_| typed.marks == 0 && typed.style.is_none());
        let function = function.filter(|callee| called || callee.goes_without_brackets());
        let function = function.map(|callee| (Part::Function(callee), Match::Exact));
        let name = || self.find(syntax, &typed).map(|found| (Part::Name(found), found.by));
        if called {
            function.or_else(name)
        } else {
            name().filter(|&(_, by)| by == Match::Exact).or(function).or_else(name)
        }
    }
}

/// Whether `run` is `beta` or its like, which is never a product of its letters.
fn is_greek_word(run: &[Token]) -> bool {
    let stem = Typed::of(run).key().0.stem;
    stem.len() > 2
        && Spelling::letter(&stem).is_some()
        && !run.iter().any(|token| matches!(token.kind, Kind::Word(_)))
        && run[stem.len().min(run.len())..].iter().all(|token| token.kind.is_attachment())
}

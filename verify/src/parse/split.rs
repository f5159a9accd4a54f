//! Splits a run of letters, such as `mgcosθ`, into names and functions.

use qddot_algebra::Spelling;

use super::callee::Callee;
use super::identifier::{Identifier, LONGEST_NAME, Match, pieces};
use super::scope::{Found, Scope};
use crate::read::{Kind, Token};
use crate::syntax::Syntax;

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

    /// The known names among the pieces of a run that has an unknown one too.
    pub(super) fn known_pieces(&self, syntax: &Syntax, run: &[Token], typeset: bool) -> Parts {
        let parts =
            |piece| if let Split::Unique(parts) = self.split(syntax, piece, false) { parts } else { Vec::new() };
        pieces(run, typeset).flat_map(parts).collect()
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
        let typed = Identifier::of(tokens);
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
    let stem = Identifier::of(run).key().0.stem;
    stem.len() > 2
        && Spelling::letter(&stem).is_some()
        && !run.iter().any(|token| matches!(token.kind, Kind::Word(_)))
        && run[stem.len().min(run.len())..].iter().all(|token| token.kind.is_attachment())
}

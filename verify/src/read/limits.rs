//! How much mathematics a document may hold. It is counted in tokens, before any statement is built.

use qddot_model::{Diagnostic, ErrorKind};

use super::passages::Passage;
use super::token::{Kind, Span, Token};

const MOST_FORMULAS: usize = 300_000;
const MOST_RELATIONS: usize = 100_000;
const MOST_TOKENS: usize = 2_000_000;

/// A limit, and the place at which a file passes it.
pub(super) struct Excess {
    limit: usize,
    unit: &'static str,
    place: Span,
}

impl Excess {
    pub fn refusal(&self, name: &str, text: &str) -> Diagnostic {
        let Self { limit, unit, place } = self;
        let line = 1 + text.bytes().take(place.range().start).filter(|&byte| byte == b'\n').count();
        Diagnostic::new(format!("{name} passes the limit of {limit} {unit} on line {line}"))
            .help("choose a smaller part of it with the option `lines` or the option `section`")
            .with_kind(ErrorKind::Limit)
    }
}

#[derive(Default)]
pub(super) struct Tally {
    relations: usize,
    tokens: usize,
}

impl Tally {
    /// An empty one, unless there are too many `passages`.
    pub fn of(passages: &[Passage]) -> Result<Self, Excess> {
        let past = passages.iter().skip(MOST_FORMULAS).find_map(|passage| passage.raw.first());
        past.map_or(Ok(Self::default()), |raw| Err(Excess { limit: MOST_FORMULAS, unit: "formulas", place: raw.span }))
    }

    pub fn add(&mut self, tokens: &[Token]) -> Result<(), Excess> {
        for token in tokens {
            // What could not be read makes a statement, as a relation does.
            let is_unread = matches!(&token.kind, Kind::Fault(fault) if fault.hides_text);
            self.relations += usize::from(is_unread || matches!(token.kind, Kind::Relation(_)));
            self.tokens += 1;
            let (limit, unit) = match self {
                Self { relations, .. } if *relations > MOST_RELATIONS => (MOST_RELATIONS, "equals signs"),
                Self { tokens, .. } if *tokens > MOST_TOKENS => (MOST_TOKENS, "symbols in formulas"),
                _ => continue,
            };
            return Err(Excess { limit, unit, place: token.span });
        }
        Ok(())
    }
}

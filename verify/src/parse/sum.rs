//! Sums over an index, which are written out term by term.

use super::expression::{Parsed, Parser};
use crate::read::{Bracket, Cause, Fault, Gap, Kind, Token};
use crate::syntax::Form;

/// How many tokens the sums of one statement may be written out to.
const MOST_TOKENS: usize = 50_000;

impl Parser<'_, '_> {
    /// The sum that comes next. One with no last index goes on for as long as its names are known.
    pub fn indexed_sum(&mut self, index: char, first: u32, last: Option<u32>) -> Parsed {
        let (start, mut depth, mut terms) = (self.here(), 0, Vec::new());
        self.advance(1);
        let in_term = |(place, token): &(usize, &Token)| {
            depth += i32::from(matches!(token.kind, Kind::Open(_))) - i32::from(matches!(token.kind, Kind::Close(_)));
            depth > 0 || *place == 0 || !token.kind.is_one_of("+-,;") && !matches!(token.kind, Kind::Break(_))
        };
        let term = &self.rest[..self.rest.iter().enumerate().take_while(in_term).count()];
        let unsupported = Fault::new(start, "the range of this sum is not known").because(Cause::Unsupported);
        let admitted = self.unknowns.admitted;
        self.unknowns.admitted &= last.is_some();
        let mut failure = None;
        for value in first..=last.unwrap_or(u32::MAX) {
            let (tokens, is_indexed) = with_index(term, index, value);
            self.unknowns.written_out += tokens.len() + 1;
            if self.unknowns.written_out > MOST_TOKENS || last.is_none() && !is_indexed {
                let too_long = Fault::past_limit(start, format!("this sum passes the limit of {MOST_TOKENS} tokens"));
                failure = Some(if last.is_some() { too_long } else { unsupported.clone() });
                break;
            }
            let mut parser = Parser::new(self.syntax, self.scope, self.unknowns, &[], start);
            parser.depth = self.depth;
            match parser.within(&tokens, Parser::sum) {
                Ok(term) => terms.push(term),
                Err(fault) if last.is_none() && fault.cause == Cause::UnknownName => {
                    // A later definition may still add terms.
                    failure = if !admitted { Some(fault) } else { (terms.len() < 2).then(|| unsupported.clone()) };
                    break;
                }
                Err(fault) => {
                    failure = Some(fault);
                    break;
                }
            }
        }
        self.unknowns.admitted = admitted;
        self.advance(term.len());
        match failure {
            None if !terms.is_empty() => self.node(Form::Sum(terms), start),
            _ => Err(failure.unwrap_or(unsupported).help("write the terms out")),
        }
    }
}

/// `term` with `value` for `index`, and whether a subscript held that.
fn with_index(term: &[Token], index: char, value: u32) -> (Vec<Token>, bool) {
    let (mut tokens, mut is_indexed) = (Vec::<Token>::new(), false);
    for (place, token) in term.iter().enumerate() {
        let like = |kind| Token { kind, span: token.span, gap: Gap::None };
        let is_joined = |token: &Token| token.gap == Gap::None && token.kind.starts_name();
        let is_alone = !term.get(place + 1).is_some_and(is_joined)
            && (place == 0 || !term[place - 1].kind.starts_name() || token.gap > Gap::None);
        match &token.kind {
            Kind::Letter(letter)
                if *letter == index && tokens.pop_if(|last| last.kind == Kind::Underscore).is_some() =>
            {
                tokens.push(like(Kind::Subscript(value.to_string().into())));
                is_indexed = true;
            }
            Kind::Letter(letter) if *letter == index && is_alone => {
                let digits = value.to_string().chars().map(Kind::Digit).collect::<Vec<_>>();
                tokens.push(Token { kind: Kind::Open(Bracket::Argument), ..token.clone() });
                tokens.extend(digits.into_iter().chain([Kind::Close(Bracket::Argument)]).map(like));
            }
            Kind::Subscript(text) if text.split('_').any(|part| part.len() <= 3 && part.contains(index)) => {
                let with = |part: &str| {
                    let offset = part.strip_prefix(index).filter(|rest| rest.starts_with(['+', '-']));
                    match offset.and_then(|offset| offset.parse::<i64>().ok()) {
                        Some(offset) => (i64::from(value) + offset).to_string(),
                        None if part.len() <= 3 => part.replace(index, &value.to_string()),
                        None => part.into(),
                    }
                };
                tokens.push(like(Kind::Subscript(text.split('_').map(with).collect::<Vec<_>>().join("_").into())));
                is_indexed = true;
            }
            _ => tokens.push(token.clone()),
        }
    }
    (tokens, is_indexed)
}

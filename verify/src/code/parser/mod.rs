//! From tokens to statements, for Python, MATLAB, C and Rust.
//!
//! The languages share one grammar of formulas. What is not understood costs only its own bracket or statement, so a
//! fragment, a notebook's cell or a file whose headers are missing is still read.

mod braces;
mod expression;
mod macros;
mod matlab;
mod primary;
mod python;
mod rust;
mod whole;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::lexer::{Class, Token};
use super::tree::{Block, Expression, Kind, Name, Operator, Statement};
use crate::format::Language;
use crate::read::{Fault, MOST_NESTING, Span};

type Parsed<T = Expression> = Result<T, Fault>;

struct Parser<'a> {
    tokens: &'a [Token<'a>],
    language: Language,
    at: usize,
    /// The token that closes the bracket being read, or the end.
    limit: usize,
    depth: usize,
    /// Whether a space parts the entries here, as in MATLAB's brackets.
    in_matrix: bool,
    /// Whether a brace after a name opens a block, and not a structure.
    in_condition: bool,
    owner: Option<Name>,
    macros: FxHashMap<Name, macros::Macro>,
    /// Those of each name, the innermost last.
    declarations: FxHashMap<Name, Vec<whole::Declaration>>,
    /// What made the parser pass over text that may hold statements.
    lost: Option<Fault>,
}

/// The statements that `tokens` spell, and the reason if some could not even be found.
pub(super) fn parse(tokens: &[Token], language: Language) -> (Block, Option<Fault>) {
    let limit = tokens.len() - 1;
    let mut parser = Parser {
        tokens,
        language,
        at: 0,
        limit,
        depth: 0,
        in_matrix: false,
        in_condition: false,
        owner: None,
        macros: FxHashMap::default(),
        declarations: FxHashMap::default(),
        lost: None,
    };
    let block = match language {
        Language::Python => parser.python_block(None),
        Language::Matlab => parser.matlab_file(),
        Language::C | Language::Rust => parser.statements(),
    };
    let unclosed = |token: &&Token| token.opens() && token.partner.is_none();
    let unclosed = tokens.iter().find(unclosed).map(|token| Fault::new(token.span, "this bracket is never closed"));
    (block, unclosed.or(parser.lost))
}

impl Token<'_> {
    fn is(&self, text: &str) -> bool {
        self.text == text && self.class != Class::Text
    }

    fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    fn as_name(&self) -> Expression {
        Expression { kind: Kind::Name(self.text.into()), span: self.span }
    }

    fn opens(&self) -> bool {
        self.is_any(&["(", "[", "{"])
    }
}

impl<'a> Parser<'a> {
    fn ahead(&self, count: usize) -> Token<'a> {
        match self.at + count < self.limit {
            true => self.tokens[self.at + count],
            false => Token { class: Class::End, text: "", partner: None, ..self.tokens[self.limit] },
        }
    }

    fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    fn is_done(&self) -> bool {
        self.at >= self.limit
    }

    fn ends_line(&self) -> bool {
        matches!(self.peek().class, Class::Newline | Class::End)
    }

    fn take(&mut self) -> Token<'a> {
        let token = self.peek();
        self.at += usize::from(!self.is_done());
        token
    }

    /// Passes over one token, or over a bracket with all that it holds.
    fn skip(&mut self) {
        self.at = (self.peek().partner.unwrap_or(self.at) + 1).min(self.limit);
    }

    fn skip_to(&mut self, texts: &[&str]) {
        while !self.ends_line() && !self.peek().is_any(texts) {
            self.skip();
        }
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().is(text);
        self.at += usize::from(found);
        found
    }

    fn stuck(&self) -> Fault {
        Fault::new(self.peek().span, "this was not expected here")
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.stuck()) }
    }

    fn name(&mut self) -> Parsed {
        if self.peek().class != Class::Name {
            return Err(self.stuck());
        }
        Ok(self.take().as_name())
    }

    /// From `start` to the latest token.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at.saturating_sub(1)].span)
    }

    fn made(&self, kind: Kind, start: Span) -> Expression {
        Expression { kind, span: self.since(start) }
    }

    /// Goes one level deeper. The caller puts `depth` back.
    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth <= MOST_NESTING {
            return Ok(());
        }
        Err(self.lost.insert(Fault::too_deep(self.peek().span)).clone())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        let parsed = self.deepen().and_then(|()| parse(self));
        self.depth = depth;
        parsed
    }

    /// Reads all of the bracket that comes next with `parse`, and goes on after it whatever happens.
    fn within<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let close = self.peek().partner.filter(|&close| close < self.limit).ok_or_else(|| self.stuck())?;
        let outer = (self.limit, self.in_matrix, self.in_condition);
        (self.at, self.limit, self.in_matrix, self.in_condition) = (self.at + 1, close, false, false);
        let parsed = parse(self).and_then(|parsed| if self.is_done() { Ok(parsed) } else { Err(self.stuck()) });
        (self.limit, self.in_matrix, self.in_condition) = outer;
        self.at = close + 1;
        parsed
    }

    /// What `parse` reads, or else a stand-in for all up to one of `ends`.
    fn tolerant(&mut self, ends: &[&str], parse: impl FnOnce(&mut Self) -> Parsed) -> Expression {
        let (at, start) = (self.at, self.peek().span);
        let fault = match parse(self) {
            Ok(parsed) if self.ends_line() || self.peek().is_any(ends) => return parsed,
            Ok(_) => self.stuck(),
            Err(fault) => fault,
        };
        self.at = at;
        self.skip_to(ends);
        self.made(Kind::Other(Rc::new(fault)), start)
    }

    /// An assignment or an expression, which runs to the end of the line or to one of `ends`.
    fn simple(&mut self, ends: &[&str]) -> Statement {
        const UPDATES: [&str; 10] = ["+=", "-=", "*=", "/=", "**=", "//=", "%=", "^=", "|=", "&="];
        let stops = [ends, &UPDATES, &["="]].concat();
        let side = |parser: &mut Self| match parser.language {
            Language::Python => parser.tolerant(&stops, Self::python_side),
            _ => parser.tolerant(&stops, Self::expression),
        };
        let mut sides = vec![side(self)];
        while self.eat("=") {
            sides.push(side(self));
        }
        let mut value = sides.remove(sides.len() - 1);
        if self.peek().is_any(&UPDATES) && value.is_short() {
            let (sign, change) = (self.take(), Box::new(side(self)));
            let (old, span) = (value.clone(), self.since(value.span));
            let kind = match sign.text {
                "+=" => Kind::Sum(vec![old, *change]),
                "-=" => Kind::Sum(vec![old, self.made(Kind::Negative(change), sign.span)]),
                "*=" => Kind::Product(old.into(), vec![(Operator::Times, *change)]),
                "/=" => Kind::Product(old.into(), vec![(Operator::Divide, *change)]),
                "**=" => Kind::Power(old.into(), change),
                other => Expression::other(sign.span, format!("`{other}` is not read")).kind,
            };
            sides.push(std::mem::replace(&mut value, Expression { kind, span }));
        }
        if sides.iter().any(|target| self.is_whole(target)) {
            value = self.truncated(value);
        }
        self.skip_to(ends);
        match sides.first() {
            Some(first) => Statement::Assign { span: first.span.to(value.span), targets: sides, value },
            None => Statement::Evaluate(value),
        }
    }
}

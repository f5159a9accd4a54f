//! Recursive descent over the tokens. Sums and products are flat, so a tree is only as deep as its nesting.

use qddot_algebra::parse_decimal;

use super::token::{Lexeme, Token, normalize, tokenize};
use super::{Kind, Syntax, Text};
use crate::read::limits;
use crate::{Diagnostic, Place};

type Parsed = Result<Syntax, Diagnostic>;

pub fn parse(text: &Text) -> Parsed {
    let mut parser = Parser::new(text)?;
    let syntax = parser.sum()?;
    parser.finish().map(|()| syntax)
}

/// The two sides of `left = right`.
pub fn parse_equation(text: &Text) -> Result<(Syntax, Syntax), Diagnostic> {
    let mut parser = Parser::new(text)?;
    let left = parser.sum()?;
    if !parser.eat('=') {
        parser.finish()?;
        return Err(text.place.error("this is not an equation").help("give it a right side, such as `= 0`"));
    }
    let right = parser.sum()?;
    parser.finish().map(|()| (left, right))
}

struct Parser<'a> {
    text: &'a Text,
    lexemes: Vec<Lexeme>,
    next: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a Text) -> Result<Self, Diagnostic> {
        if text.content.len() > limits::EXPRESSION_BYTES {
            let message = format!("this expression is longer than the limit of {} bytes", limits::EXPRESSION_BYTES);
            return Err(text.place_of(0, 1).error(message).help("name its repeated parts under [definitions]"));
        }
        Ok(Self { text, lexemes: tokenize(text)?, next: 0, depth: 0 })
    }

    fn peek(&self) -> Token {
        self.lexemes[self.next].token
    }

    fn eat(&mut self, mark: char) -> bool {
        let found = self.peek() == Token::Mark(mark);
        self.next += usize::from(found);
        found
    }

    fn spelling(&self, lexeme: usize) -> &'a str {
        &self.text.content[self.lexemes[lexeme].start..self.lexemes[lexeme].end]
    }

    fn place(&self, first: usize, last: usize) -> Place {
        self.text.place_of(self.lexemes[first].start, self.lexemes[last].end)
    }

    fn since(&self, first: usize, kind: Kind) -> Syntax {
        Syntax { kind, place: self.place(first, self.next - 1) }
    }

    fn finish(&self) -> Result<(), Diagnostic> {
        if self.peek() == Token::End { Ok(()) } else { Err(self.stray()) }
    }

    /// The error for a token that cannot follow a complete operand.
    fn stray(&self) -> Diagnostic {
        let (before, here) = (self.next - 1, self.next);
        let (previous, found) = (self.spelling(before), self.spelling(here));
        let unexpected = self.place(here, here).error(format!("unexpected `{found}`"));
        match self.peek() {
            Token::Mark(',') if [before, here + 1].iter().all(|&i| self.lexemes[i].token == Token::Number) => {
                let fraction = self.spelling(here + 1);
                let error = self.place(before, here + 1).error(format!("`{previous},{fraction}` has a comma"));
                error
                    .help(format!("a decimal takes a point, as in `{previous}.{fraction}`, and thousands no separator"))
            }
            Token::Mark(')') => unexpected.help("no `(` is open here"),
            Token::Mark('\'') => unexpected.help("a prime follows a name; for anything else write `dt(...)`"),
            Token::Mark('=') => unexpected.help("only a constraint has an `=`, and only one"),
            Token::Number | Token::Name | Token::Mark('(') => self
                .place(before, here)
                .error(format!("an operator is missing between `{previous}` and `{found}`"))
                .help(format!("a product needs its sign: `{previous}*{found}`")),
            _ => unexpected.help("an operator or the end of the expression belongs here"),
        }
    }

    fn series(
        &mut self,
        [plain, inverse]: [char; 2],
        part: fn(&mut Self) -> Parsed,
    ) -> Result<Vec<(bool, Syntax)>, Diagnostic> {
        let mut parts = vec![(false, part(self)?)];
        loop {
            let inverted = self.eat(inverse);
            if !inverted && !self.eat(plain) {
                return Ok(parts);
            }
            parts.push((inverted, part(self)?));
        }
    }

    fn sum(&mut self) -> Parsed {
        let first = self.next;
        let mut terms = self.series(['+', '-'], Self::product)?;
        Ok(if terms.len() == 1 { terms.remove(0).1 } else { self.since(first, Kind::Sum(terms)) })
    }

    fn product(&mut self) -> Parsed {
        let first = self.next;
        let mut factors = self.series(['*', '/'], Self::signed)?;
        Ok(if factors.len() == 1 { factors.remove(0).1 } else { self.since(first, Kind::Product(factors)) })
    }

    fn signed(&mut self) -> Parsed {
        let first = self.next;
        if self.depth == limits::NESTING {
            let message = format!("this expression nests deeper than the limit of {}", limits::NESTING);
            return Err(self.place(first, first).error(message).help("name its inner parts under [definitions]"));
        }
        self.depth += 1;
        let negative = self.eat('-');
        let syntax = if negative || self.eat('+') {
            let operand = self.signed()?;
            self.since(first, Kind::Sum(vec![(negative, operand)]))
        } else {
            self.power()?
        };
        self.depth -= 1;
        Ok(syntax)
    }

    fn power(&mut self) -> Parsed {
        let first = self.next;
        let base = self.atom()?;
        let exponent = match self.peek() {
            Token::Raised(digit) => {
                self.next += 1;
                self.since(self.next - 1, Kind::Number(digit.into()))
            }
            _ if self.eat('^') => self.signed()?,
            _ => return Ok(base),
        };
        Ok(self.since(first, Kind::Power(Box::new(base), Box::new(exponent))))
    }

    fn atom(&mut self) -> Parsed {
        let (first, token) = (self.next, self.peek());
        let (spelling, place) = (self.spelling(first), self.place(first, first));
        self.next += 1;
        match token {
            Token::Number => match parse_decimal(spelling) {
                Some(value) => Ok(Syntax::number(value, &place)),
                None => {
                    Err(place.error("this number is beyond the range of a 64-bit float").help("choose other units"))
                }
            },
            Token::Name => self.after_name(first, normalize(spelling)),
            Token::Mark('(') => {
                let inner = self.sum()?;
                self.close(first)?;
                Ok(self.since(first, inner.kind))
            }
            Token::End => Err(place.error("the expression ends too soon").help("a number, a name or `(` belongs here")),
            _ => Err(place.error(format!("unexpected `{spelling}`")).help("a number, a name or `(` belongs here")),
        }
    }

    fn after_name(&mut self, first: usize, name: String) -> Parsed {
        if self.eat('(') {
            let mut arguments = vec![self.sum()?];
            while self.eat(',') {
                arguments.push(self.sum()?);
            }
            self.close(first + 1)?;
            return Ok(self.since(first, Kind::Call(name, arguments)));
        }
        if self.peek() == Token::Mark('.') && self.lexemes[self.next + 1].token == Token::Name {
            self.next += 2;
            return Ok(self.since(first, Kind::Member(name, self.spelling(first + 2).into())));
        }
        let mut primes = 0;
        while self.eat('\'') {
            primes += 1;
            if primes > 2 {
                return Err(self.place(first, self.next - 1).error("too many primes").help("a name takes at most two"));
            }
        }
        Ok(self.since(first, Kind::Name(name, primes)))
    }

    fn close(&mut self, opening: usize) -> Result<(), Diagnostic> {
        match self.peek() {
            _ if self.eat(')') => Ok(()),
            Token::End | Token::Mark('=') => {
                Err(self.place(opening, opening).error("this `(` is never closed").help("add the missing `)`"))
            }
            _ => Err(self.stray()),
        }
    }
}

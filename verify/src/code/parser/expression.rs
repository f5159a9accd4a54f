//! Operators, from the loosest to the tightest. A run of sums or products is one flat node, however long.

use super::whole::is_whole_type;
use super::{Parsed, Parser};
use crate::code::lexer::{Class, Token};
use crate::code::tree::{Expression, Kind, Operator};
use crate::format::Language;

const TESTS: [&str; 14] = ["==", "!=", "~=", "<", ">", "<=", ">=", "&&", "||", "&", "|", "^", "<<", "%"];

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed {
        self.nested(|parser| {
            let first = parser.test()?;
            let (start, is_python) = (first.span, parser.language == Language::Python);
            let parts = if is_python && parser.eat("if") {
                let condition = parser.test()?;
                parser.expect("else")?;
                [condition, first, parser.expression()?]
            } else if parser.language == Language::C && parser.eat("?") {
                let chosen = parser.expression()?;
                parser.expect(":")?;
                [first, chosen, parser.expression()?]
            } else {
                return Ok(first);
            };
            Ok(parser.made(Kind::Choice(parts.into()), start))
        })
    }

    fn take_test(&mut self) -> Option<Token<'_>> {
        let (next, is_python) = (self.peek(), self.language == Language::Python);
        let is_test = next.is_any(&TESTS) || is_python && next.is_any(&["and", "or", "in", "is", "not"]);
        if !is_test {
            return None;
        }
        self.take();
        let _ = next.is("not") && self.eat("in") || next.is(">") && self.eat(">");
        Some(next)
    }

    /// Comparisons, and operations on bits and truths. Only one test of equality is kept.
    fn test(&mut self) -> Parsed {
        let mut left = self.range()?;
        let (start, mut is_first) = (left.span, true);
        while let Some((sign, at)) = self.take_test().map(|sign| (sign.text.to_owned(), sign.span)) {
            let right = self.range()?;
            let kind = match &*sign {
                "==" | "is" if is_first => Kind::Equal(left.into(), right.into()),
                "!=" | "~=" if is_first => Kind::Not(self.made(Kind::Equal(left.into(), right.into()), start).into()),
                "<" | ">" | "<=" | ">=" => Kind::Inequality,
                _ if [&left, &right].iter().any(|side| matches!(side.kind, Kind::Inequality)) => Kind::Inequality,
                "^" => Expression::other(at, "in this language `^` is exclusive or, and no power").kind,
                _ => Expression::other(at, format!("`{sign}` is not read in a formula")).kind,
            };
            (left, is_first) = (self.made(kind, start), false);
        }
        Ok(left)
    }

    /// MATLAB's `a:b` and Rust's `a..b`.
    fn range(&mut self) -> Parsed {
        let signs: &[&str] = match self.language {
            Language::Matlab => &[":"],
            Language::Rust => &["..", "..="],
            Language::Python | Language::C => return self.sum(),
        };
        let start = self.peek().span;
        let part = |parser: &mut Self| {
            let is_left_out = parser.ends_line() || parser.peek().is_any(signs) || parser.peek().is_any(&[",", "{"]);
            (!is_left_out).then(|| parser.sum().map(Box::new)).transpose()
        };
        let first = if self.peek().is_any(signs) { None } else { Some(self.sum()?) };
        if !self.peek().is_any(signs) {
            return first.ok_or_else(|| self.stuck());
        }
        let sign = self.take();
        let (mut end, mut step) = (part(self)?, None);
        if sign.is(":") && self.eat(":") {
            (step, end) = (end, part(self)?);
        } else if sign.is("..=") {
            end = end.map(|end| self.one_more(*end).into());
        }
        Ok(self.made(Kind::Range([first.map(Box::new), end, step]), start))
    }

    pub(super) fn one_more(&self, end: Expression) -> Expression {
        let span = end.span;
        Expression { kind: Kind::Sum(vec![end, Expression { kind: Kind::Number("1".into()), span }]), span }
    }

    /// In `[a -b]` the sign starts another entry, and in `[a - b]` it does not.
    fn sees_sign(&self) -> bool {
        self.peek().is_any(&["+", "-"]) && !(self.in_matrix && self.peek().spaced && !self.ahead(1).spaced)
    }

    fn sum(&mut self) -> Parsed {
        let (start, mut terms) = (self.peek().span, Vec::new());
        while terms.is_empty() || self.sees_sign() {
            terms.push(self.signed(Self::product)?);
        }
        Ok(if terms.len() == 1 { terms.remove(0) } else { self.made(Kind::Sum(terms), start) })
    }

    fn signed(&mut self, parse: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let (start, mut negative) = (self.peek().span, false);
        while self.peek().is_any(&["+", "-"]) {
            negative ^= self.take().is("-");
        }
        let operand = parse(self)?;
        Ok(if negative { self.made(Kind::Negative(operand.into()), start) } else { operand })
    }

    fn product(&mut self) -> Parsed {
        let (first, mut rest) = (self.prefixed()?, Vec::new());
        let mut are_whole = self.is_whole(&first);
        while self.peek().class == Class::Symbol {
            let operator = match self.peek().text {
                "*" => Operator::Times,
                "/" => Operator::Divide,
                ".*" => Operator::EntryTimes,
                "./" => Operator::EntryDivide,
                "//" => Operator::FloorDivide,
                "\\" => Operator::Solve,
                "@" if self.language == Language::Python => Operator::MatrixTimes,
                _ => break,
            };
            self.take();
            let (at, factor) = (self.at, self.signed(Self::prefixed)?);
            are_whole &= self.is_whole(&factor);
            rest.push(match operator {
                Operator::Divide => {
                    (if are_whole { Operator::FloorDivide } else { operator }, self.as_divisor(factor, at))
                }
                _ => (operator, factor),
            });
        }
        let start = first.span;
        Ok(if rest.is_empty() { first } else { self.made(Kind::Product(first.into(), rest), start) })
    }

    /// Negations, and casts and references, which leave a value as it is.
    fn prefixed(&mut self) -> Parsed {
        let next = self.peek();
        let operand = |parser: &mut Self| parser.nested(|parser| parser.signed(Self::prefixed));
        let is_not = next.is("not") && self.language == Language::Python;
        if is_not || next.is_any(&["!", "~"]) && !self.ahead(1).is_any(&[",", ""]) {
            self.take();
            let inner = if is_not { self.nested(Self::test)? } else { operand(self)? };
            return Ok(self.made(Kind::Not(inner.into()), next.span));
        }
        if self.sees_cast() {
            // `(double) x` is read as `double(x)`, and `(State){…}` as its braces.
            let start = self.at;
            self.skip();
            let name = if is_whole_type(&self.tokens[start..self.at]) { "int" } else { "double" };
            let inner = operand(self)?;
            let function = self.made(Kind::Name(name.into()), next.span);
            return Ok(self.made(Kind::Call(function.into(), vec![inner]), next.span));
        }
        if next.is_any(&["&", "*", "**"]) && self.language != Language::Matlab {
            self.take();
            self.eat("mut");
            let inner = operand(self)?;
            // Python's `*state` spreads its entries.
            let spread = Expression { kind: Kind::Name("*".into()), span: next.span };
            let spreads = self.language == Language::Python;
            return Ok(if spreads { self.made(Kind::Call(spread.into(), vec![inner]), next.span) } else { inner });
        }
        let mut value = self.power()?;
        while self.language == Language::Rust && self.eat("as") {
            self.deepen()?;
            let kind = self.name()?;
            value = self.made(Kind::Call(kind.into(), vec![value]), next.span);
        }
        Ok(value)
    }

    /// `(double)` before a value.
    fn sees_cast(&self) -> bool {
        let Some(close) = self.peek().partner.filter(|_| self.language == Language::C && self.peek().is("(")) else {
            return false;
        };
        let inner = &self.tokens[self.at + 1..close];
        let is_type = |token: &Token| token.class == Class::Name || token.is("*");
        if inner.is_empty() || inner.len() > 4 || !inner.iter().all(is_type) {
            return false;
        }
        let after = self.ahead(close + 1 - self.at);
        let is_number_type = inner[inner.len() - 1].is_any(&["double", "float", "int", "long", "*"]);
        is_number_type || matches!(after.class, Class::Name | Class::Number) || after.is("{")
    }

    fn power(&mut self) -> Parsed {
        let (depth, mut base) = (self.depth, self.postfixed()?);
        let is_matlab = self.language == Language::Matlab;
        while self.peek().is("**") || is_matlab && self.peek().is_any(&["^", ".^"]) {
            let kind = if self.peek().is(".^") { Kind::EntryPower } else { Kind::Power };
            self.take();
            self.deepen()?;
            // MATLAB's powers group to the left, and Python's to the right.
            let (start, exponent) = (base.span, self.signed(if is_matlab { Self::postfixed } else { Self::power })?);
            base = self.made(kind(base.into(), exponent.into()), start);
        }
        self.depth = depth;
        Ok(base)
    }
}

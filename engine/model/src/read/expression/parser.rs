//! Recursive descent over the tokens. Sums and products are flat, so a tree is only as deep as its nesting.

use qddot_algebra::{Function, parse_decimal};

use super::token::{Lexeme, Token, normalize, tokenize};
use super::{Kind, Syntax, Text};
use crate::read::limits;
use crate::{Diagnostic, Place};

/// Those that people write after a number. `deg` is a name, and so a factor.
const UNITS: [&str; 13] = ["m", "cm", "mm", "km", "kg", "s", "ms", "N", "Nm", "kN", "rad", "Hz", "rpm"];

type Parsed = Result<Syntax, Diagnostic>;

/// A value, an equation or a condition. Which of them belongs in a place is the caller's to check.
pub fn parse(text: &Text) -> Parsed {
    parse_condition(text, true)
}

/// The same, but unless `not_is_a_name`, `not -x > 0` negates a comparison where it would subtract from `not`.
pub fn parse_condition(text: &Text, not_is_a_name: bool) -> Parsed {
    if text.content.len() > limits::EXPRESSION_BYTES {
        let error = text.place_of(0, 1).past_limit("this expression is longer", limits::EXPRESSION_BYTES, "bytes");
        return Err(error.help("name its repeated parts under [definitions]"));
    }
    let mut parser = Parser { text, lexemes: tokenize(text)?, next: 0, depth: 0, not_is_a_name };
    let syntax = parser.disjunction()?;
    if parser.peek() == Token::End { Ok(syntax) } else { Err(parser.stray()) }
}

struct Parser<'a> {
    text: &'a Text,
    lexemes: Vec<Lexeme>,
    next: usize,
    depth: usize,
    not_is_a_name: bool,
}

impl<'a> Parser<'a> {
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
            Token::Number | Token::Name | Token::Mark('(') => self
                .place(before, here)
                .error(format!("an operator is missing between `{previous}` and `{found}`"))
                .help(self.missing_operator()),
            Token::Mark(',') => unexpected.help("a vector's components go in a TOML array, as in `[\"x\", \"y\"]`"),
            _ => unexpected.help("an operator or the end of the expression belongs here"),
        }
    }

    /// What is likely to be meant where one operand follows another.
    fn missing_operator(&self) -> String {
        let back = |count| self.next.checked_sub(count).map_or("", |lexeme| self.spelling(lexeme));
        let is_function = |name| Function::named(name).is_some();
        let (previous, found, before) = (back(1), back(0), self.lexemes[self.next - 1].token);
        match before {
            Token::Name if back(2) == "." && found == "(" => format!("a function has no module: `{previous}(...)`"),
            Token::Name if is_function(previous) => format!("a function needs parentheses: `{previous}({found})`"),
            Token::Raised(power) if is_function(back(2)) => format!("the power goes last: `{}(...)^{power}`", back(2)),
            _ if back(2) == "^" && is_function(back(3)) => {
                format!("the power goes last: `{}(...)^{previous}`", back(3))
            }
            Token::Number if UNITS.contains(&found) => {
                format!("a product needs its sign, `{previous}*{found}`, and a number takes no unit")
            }
            _ => format!("a product needs its sign: `{previous}*{found}`"),
        }
    }

    /// `and` and `or` are operators only after an operand, where no name can stand. So they stay free as names.
    fn joined(
        &mut self,
        word: &str,
        mark: char,
        part: fn(&mut Self) -> Parsed,
        join: fn(Vec<Syntax>) -> Kind,
    ) -> Parsed {
        let is_joined = |parser: &Self| parser.peek() == Token::Mark(mark) || parser.spelling(parser.next) == word;
        let (first, left) = (self.next, part(self)?);
        if !is_joined(self) {
            return Ok(left);
        }
        let mut parts = vec![left];
        while is_joined(self) {
            self.next += 1;
            parts.push(part(self)?);
        }
        Ok(self.since(first, join(parts)))
    }

    fn disjunction(&mut self) -> Parsed {
        self.joined("or", '|', |parser| parser.joined("and", '&', Self::negation, Kind::And), Kind::Or)
    }

    fn negation(&mut self) -> Parsed {
        let first = self.next;
        let negates = self.spelling(first) == "not"
            && match self.lexemes[first + 1].token {
                Token::Number | Token::Name | Token::Mark('(') => true,
                Token::Mark('-' | '+') => !self.not_is_a_name,
                _ => false,
            };
        if !negates {
            return self.comparison();
        }
        self.next += 1;
        let inner = self.nested(Self::negation)?;
        Ok(self.since(first, Kind::Not(Box::new(inner))))
    }

    fn comparison(&mut self) -> Parsed {
        let (first, left, mut rest) = (self.next, self.sum()?, Vec::new());
        while let Token::Relation(relation) = self.peek() {
            self.next += 1;
            rest.push((relation, self.sum()?));
        }
        Ok(if rest.is_empty() { left } else { self.since(first, Kind::Compare(Box::new(left), rest)) })
    }

    fn nested(&mut self, part: fn(&mut Self) -> Parsed) -> Parsed {
        if self.depth == limits::NESTING {
            let error =
                self.place(self.next, self.next).past_limit("this expression nests deeper", limits::NESTING, "");
            return Err(error.help("name its inner parts under [definitions]"));
        }
        self.depth += 1;
        let syntax = part(self);
        self.depth -= 1;
        syntax
    }

    /// One `part`, or several between these two operators.
    fn series(
        &mut self,
        [plain, inverse]: [char; 2],
        part: fn(&mut Self) -> Parsed,
        join: fn(Vec<(bool, Syntax)>) -> Kind,
    ) -> Parsed {
        let (first, left) = (self.next, part(self)?);
        let operator =
            |parser: &mut Self| [false, true].into_iter().find(|&is| parser.eat(if is { inverse } else { plain }));
        let Some(inverted) = operator(self) else { return Ok(left) };
        let mut parts = vec![(false, left), (inverted, part(self)?)];
        while let Some(inverted) = operator(self) {
            parts.push((inverted, part(self)?));
        }
        Ok(self.since(first, join(parts)))
    }

    fn sum(&mut self) -> Parsed {
        self.series(['+', '-'], |parser| parser.series(['*', '/'], Self::signed, Kind::Product), Kind::Sum)
    }

    fn signed(&mut self) -> Parsed {
        self.nested(|parser| {
            let (first, negative) = (parser.next, parser.eat('-'));
            if !negative && !parser.eat('+') {
                return parser.power();
            }
            let operand = parser.signed()?;
            Ok(parser.since(first, Kind::Sum(vec![(negative, operand)])))
        })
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
                let inner = self.disjunction()?;
                self.close(first)?;
                Ok(self.since(first, inner.kind))
            }
            Token::End => Err(place.error("the expression ends too soon").help("a number, a name or `(` belongs here")),
            Token::Mark('|') => Err(place.error(format!("unexpected `{spelling}`")).help("write |x| as `abs(x)`")),
            _ => Err(place.error(format!("unexpected `{spelling}`")).help("a number, a name or `(` belongs here")),
        }
    }

    /// Those of a call whose `(` has just been read.
    fn arguments(&mut self) -> Result<Vec<Syntax>, Diagnostic> {
        let (opening, mut arguments) = (self.next - 1, Vec::with_capacity(1));
        while if arguments.is_empty() { self.peek() != Token::Mark(')') } else { self.eat(',') } {
            arguments.push(self.disjunction()?);
        }
        self.close(opening)?;
        Ok(arguments)
    }

    /// `f(x)`, or `diff(f, 1, 2)(x, y)`.
    fn call(&mut self, first: usize, name: String) -> Parsed {
        let arguments = self.arguments()?;
        let index = |argument: &Syntax| match &argument.kind {
            Kind::Number(count) if count.is_int() => usize::try_from(count.numerator()).ok()?.checked_sub(1).map(Some),
            _ => None,
        };
        if let [Syntax { kind: Kind::Name(function, 0), .. }, by @ ..] = &arguments[..]
            && let Some(by) = by.iter().map(index).collect::<Option<Vec<_>>>().filter(|by| !by.is_empty())
            && name == "diff"
            && self.eat('(')
        {
            return self.derivative(first, function.clone(), by);
        }
        Ok(self.since(first, Kind::Call(name, arguments)))
    }

    fn derivative(&mut self, first: usize, function: String, by: Vec<Option<usize>>) -> Parsed {
        if by.len() > limits::ORDER {
            return Err(self.place(first, self.next - 1).past_limit(
                "this derivative's order is higher",
                limits::ORDER,
                "",
            ));
        }
        let arguments = self.arguments()?;
        Ok(self.since(first, Kind::Derivative(function, by, arguments)))
    }

    fn after_name(&mut self, first: usize, name: String) -> Parsed {
        if self.eat('(') {
            return self.call(first, name);
        }
        if self.peek() == Token::Mark('.') && self.lexemes[self.next + 1].token == Token::Name {
            self.next += 2;
            return Ok(self.since(first, Kind::Member(name, self.spelling(first + 2).into())));
        }
        let mut primes = 0;
        while self.eat('\'') {
            primes += 1;
        }
        match primes {
            1.. if self.eat('(') => self.derivative(first, name, vec![None; primes]),
            0..=2 => Ok(self.since(first, Kind::Name(name, primes as u8))),
            _ => Err(self.place(first, self.next - 1).error("too many primes").help("a name takes at most two")),
        }
    }

    fn close(&mut self, opening: usize) -> Result<(), Diagnostic> {
        match self.peek() {
            _ if self.eat(')') => Ok(()),
            Token::End => {
                Err(self.place(opening, opening).error("this `(` is never closed").help("add the missing `)`"))
            }
            _ => Err(self.stray()),
        }
    }
}

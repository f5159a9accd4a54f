//! Parses the expressions of Python that xacro files use.

use super::value::Value;

/// Brackets and operators inside one another.
const MOST_DEPTH: usize = 60;

/// The longer of two that start alike goes first.
const SYMBOLS: [&str; 21] =
    ["**", "//", "==", "!=", "<=", ">=", "<", ">", "+", "-", "*", "/", "%", "(", ")", "[", "]", ",", ":", ".", "="];

/// The operators of each level of binding that takes a chain of them, the loosest first.
const LEVELS: [&[&str]; 5] = [
    &["or"],
    &["and"],
    &["==", "!=", "<=", ">=", "<", ">", "in", "not in", "is not", "is"],
    &["+", "-"],
    &["*", "/", "//", "%"],
];
const COMPARISONS: usize = 2;

pub enum Python<'a> {
    Constant(Value),
    Name(&'a str),
    Not(Box<Self>),
    /// Operators of one level, from left to right.
    Chain(Box<Self>, Vec<(&'static str, Self)>),
    Comparison(Box<Self>, Vec<(&'static str, Self)>),
    /// The value, the condition and the alternative.
    Choice(Box<[Self; 3]>),
    List(Vec<Self>),
    /// `[item for names in list if condition]`.
    Comprehension {
        item: Box<Self>,
        names: Vec<&'a str>,
        list: Box<Self>,
        condition: Option<Box<Self>>,
    },
    Member(Box<Self>, &'a str),
    Index(Box<[Self; 2]>),
    /// The whole, the start, the end and the step.
    Slice(Box<[Self; 4]>),
    /// Each argument may have a keyword.
    Call(Box<Self>, Vec<(Option<&'a str>, Self)>),
}

type Parsed<'a> = Result<Python<'a>, String>;

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

pub fn parse(text: &str) -> Parsed<'_> {
    let mut parser = Parser { rest: text, depth: 0 };
    let whole = parser.tuple("")?;
    parser.expect("")?;
    Ok(whole)
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl<'a> Parser<'a> {
    /// The next word or symbol; empty at the end.
    fn peek(&mut self) -> &'a str {
        self.rest = self.rest.trim_start();
        let word = self.rest.find(|c| !is_word(c)).unwrap_or(self.rest.len());
        let symbol = || SYMBOLS.iter().find(|&symbol| self.rest.starts_with(symbol)).map(|symbol| symbol.len());
        &self.rest[..if word > 0 { word } else { symbol().unwrap_or(self.rest.ceil_char_boundary(1)) }]
    }

    fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = &self.rest[token.len()..];
        token
    }

    /// Takes the tokens in `wanted`, if they are next.
    fn take(&mut self, wanted: &str) -> bool {
        let before = self.rest;
        let found = wanted.split(' ').all(|token| self.next() == token);
        if !found {
            self.rest = before;
        }
        found
    }

    fn unexpected(&mut self) -> String {
        if self.peek().is_empty() { "it ends too soon".into() } else { format!("`{}` is out of place", self.peek()) }
    }

    fn expect(&mut self, wanted: &str) -> Result<(), String> {
        if self.take(wanted) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn name(&mut self) -> Result<&'a str, String> {
        if self.peek().starts_with(is_word) { Ok(self.next()) } else { Err(self.unexpected()) }
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<'a>) -> Parsed<'a> {
        if self.depth >= MOST_DEPTH {
            return Err(format!("it nests deeper than the limit of {MOST_DEPTH}"));
        }
        let depth = self.depth;
        self.depth += 1;
        let parsed = parse(self);
        self.depth = depth;
        parsed
    }

    /// What stands before `closer`: one expression, several with commas, or a comprehension.
    fn tuple(&mut self, closer: &str) -> Parsed<'a> {
        let mut items = Vec::new();
        while self.peek() != closer {
            let item = self.element()?;
            let has_comma = self.take(",");
            if items.is_empty() && !has_comma && (closer != "]" || matches!(item, Python::Comprehension { .. })) {
                return Ok(item);
            }
            items.push(item);
            if !has_comma {
                break;
            }
        }
        Ok(Python::List(items))
    }

    fn element(&mut self) -> Parsed<'a> {
        let item = self.expression()?;
        if !self.take("for") {
            return Ok(item);
        }
        let mut names = vec![self.name()?];
        while self.take(",") {
            names.push(self.name()?);
        }
        self.expect("in")?;
        let list = self.nested(|this| this.chain(0))?.into();
        let condition = self.take("if").then(|| self.nested(|this| this.chain(0))).transpose()?.map(Box::new);
        Ok(Python::Comprehension { item: item.into(), names, list, condition })
    }

    fn expression(&mut self) -> Parsed<'a> {
        self.nested(|this| {
            let value = this.chain(0)?;
            if !this.take("if") {
                return Ok(value);
            }
            let condition = this.chain(0)?;
            this.expect("else")?;
            Ok(Python::Choice([value, condition, this.expression()?].into()))
        })
    }

    fn chain(&mut self, level: usize) -> Parsed<'a> {
        let Some(operators) = LEVELS.get(level) else { return self.power() };
        if level == COMPARISONS && self.take("not") {
            return Ok(Python::Not(self.nested(|this| this.chain(level))?.into()));
        }
        let (first, mut rest) = (self.chain(level + 1)?, Vec::new());
        while let Some(&operator) = operators.iter().find(|operator| self.take(operator)) {
            rest.push((operator, self.chain(level + 1)?));
        }
        Ok(match level {
            _ if rest.is_empty() => first,
            COMPARISONS => Python::Comparison(first.into(), rest),
            _ => Python::Chain(first.into(), rest),
        })
    }

    fn power(&mut self) -> Parsed<'a> {
        if let Some((_, sign)) = [("-", -1), ("+", 1)].into_iter().find(|sign| self.take(sign.0)) {
            return Ok(Python::Chain(
                Python::Constant(Value::Integer(sign)).into(),
                vec![("*", self.nested(Self::power)?)],
            ));
        }
        let atom = self.atom()?;
        let base = self.trailers(atom)?;
        Ok(if self.take("**") { Python::Chain(base.into(), vec![("**", self.nested(Self::power)?)]) } else { base })
    }

    /// `value` with the members, indices and calls that follow it.
    fn trailers(&mut self, value: Python<'a>) -> Parsed<'a> {
        let longer = if self.take(".") {
            Python::Member(value.into(), self.name()?)
        } else if self.take("[") {
            self.subscript(value)?
        } else if self.take("(") {
            self.arguments(value)?
        } else {
            return Ok(value);
        };
        self.nested(|this| this.trailers(longer))
    }

    fn subscript(&mut self, whole: Python<'a>) -> Parsed<'a> {
        let bound = |this: &mut Self| match this.peek() {
            ":" | "]" => Ok(Python::Constant(Value::None)),
            _ => this.expression(),
        };
        let start = bound(self)?;
        let subscript = if self.take(":") {
            let end = bound(self)?;
            self.take(":");
            Python::Slice([whole, start, end, bound(self)?].into())
        } else {
            Python::Index([whole, start].into())
        };
        self.expect("]").map(|()| subscript)
    }

    fn arguments(&mut self, function: Python<'a>) -> Parsed<'a> {
        let mut arguments = Vec::new();
        while self.peek() != ")" {
            let word = self.peek();
            let keyword = (word.starts_with(is_word) && self.take(&format!("{word} ="))).then_some(word);
            arguments.push((keyword, self.element()?));
            if !self.take(",") {
                break;
            }
        }
        self.expect(")").map(|()| Python::Call(function.into(), arguments))
    }

    fn atom(&mut self) -> Parsed<'a> {
        let value = match self.peek() {
            opener @ ("(" | "[") => {
                let closer = if opener == "(" { ")" } else { "]" };
                self.next();
                let inside = self.tuple(closer)?;
                return self.expect(closer).map(|()| inside);
            }
            "'" | "\"" => self.text()?,
            token if token.starts_with(|c: char| c.is_ascii_digit() || c == '.') => self.number()?,
            _ => match self.name()? {
                "True" => Value::Bool(true),
                "False" => Value::Bool(false),
                "None" => Value::None,
                name => return Ok(Python::Name(name)),
            },
        };
        Ok(Python::Constant(value))
    }

    fn number(&mut self) -> Result<Value, String> {
        let mut previous = ' ';
        let is_part = |c: char| {
            let is_sign = "eE".contains(std::mem::replace(&mut previous, c)) && "+-".contains(c);
            c.is_ascii_digit() || ".eE".contains(c) || is_sign
        };
        let digits;
        (digits, self.rest) = self.rest.split_at(self.rest.len() - self.rest.trim_start_matches(is_part).len());
        Value::number(digits).ok_or_else(|| format!("`{digits}` is not a number"))
    }

    fn text(&mut self) -> Result<Value, String> {
        let (mut characters, mut text) = (self.rest.chars(), String::new());
        let quote = characters.next();
        loop {
            match characters.next() {
                None => return Err("a quotation is never closed".into()),
                closer if closer == quote => break,
                Some('\\') => text.extend(characters.next().map(|c| {
                    if c == 'n' {
                        '\n'
                    } else if c == 't' {
                        '\t'
                    } else {
                        c
                    }
                })),
                Some(c) => text.push(c),
            }
        }
        self.rest = characters.as_str();
        Ok(text.as_str().into())
    }
}

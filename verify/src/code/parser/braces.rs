//! The statements that C and Rust share, and C's declarations. No header is read, so a type is known by its place.

use std::rc::Rc;

use super::whole::is_whole_type;
use super::{Parsed, Parser};
use crate::code::lexer::{Class, Token};
use crate::code::tree::{Block, Expression, Function, Kind, Statement};
use crate::format::Language;
use crate::read::Span;

impl<'a> Parser<'a> {
    /// All the statements up to the end of the file or of the bracket.
    pub(super) fn statements(&mut self) -> Block {
        let mut block = Vec::new();
        while !self.is_done() {
            block.extend(self.statement());
        }
        block
    }

    /// One statement, which may declare several names or none.
    pub(super) fn statement(&mut self) -> Block {
        let start = self.at;
        let block = self.nested(Self::shared_statement).unwrap_or_else(|_| {
            self.skip_to(&[";", "{"]);
            Vec::new()
        });
        if self.at == start {
            self.skip();
        }
        block
    }

    fn shared_statement(&mut self) -> Parsed<Block> {
        let (first, is_rust) = (self.peek(), self.language == Language::Rust);
        match first.text {
            _ if first.class == Class::Text => {}
            "{" => return self.within(|parser| Ok(parser.statements())),
            ";" | "\n" | "else" => {
                self.take();
                return Ok(Vec::new());
            }
            "if" => return Ok(vec![self.branch()]),
            "while" | "do" | "loop" if first.text != "loop" || is_rust => {
                self.take();
                let _ = first.is("while").then(|| self.condition());
                return Ok(vec![Statement::Loop(None, self.statement())]);
            }
            "return" => {
                self.take();
                let value = (!self.peek().is(";")).then(|| self.tolerant(&[";", ","], Self::expression));
                self.eat(";");
                return Ok(value.map(Statement::Return).into_iter().collect());
            }
            _ if let Some(block) = if is_rust { self.rust_statement()? } else { self.c_statement()? } => {
                return Ok(block);
            }
            _ => {}
        }
        let statement = self.simple(&[";", ","]);
        // Only an expression with no semicolon is the value of Rust's block.
        let has_value = !self.eat(";") && !self.eat(",") && is_rust;
        let is_dropped = is_rust && !has_value && matches!(statement, Statement::Evaluate(_));
        Ok([statement].into_iter().chain(is_dropped.then(|| Statement::Branch(Vec::new()))).collect())
    }

    pub(super) fn condition(&mut self) -> Expression {
        let start = self.peek().span;
        if self.language == Language::C {
            let parsed = self.within(Self::expression);
            return parsed.unwrap_or_else(|fault| self.made(Kind::Other(Rc::new(fault)), start));
        }
        let outer = std::mem::replace(&mut self.in_condition, true);
        let condition = self.tolerant(&["{"], Self::expression);
        self.in_condition = outer;
        condition
    }

    fn branch(&mut self) -> Statement {
        let mut arms = Vec::new();
        loop {
            let is_last = !self.eat("if");
            let unwrapped = (self.peek().is("let") && self.ahead(5).is("=")).then(|| {
                self.take();
                let name = self.unwrapped();
                self.at += 5;
                name
            });
            let condition = (!is_last).then(|| self.condition());
            let binding = unwrapped
                .flatten()
                .zip(condition.as_ref().filter(|it| it.is_short()).cloned())
                .map(|(name, value)| Statement::assign(name, value));
            arms.push((condition, binding.into_iter().chain(self.statement()).collect()));
            if is_last || !self.eat("else") {
                return Statement::Branch(arms);
            }
        }
    }

    fn c_statement(&mut self) -> Parsed<Option<Block>> {
        let first = self.peek();
        match first.text {
            "#" => return self.define().map(Some),
            "for" => {
                self.take();
                let heading = self.within(Self::counter).ok();
                return Ok(Some(vec![Statement::Loop(heading, self.statement())]));
            }
            "switch" => {
                self.take();
                self.skip();
                return Ok(Some(vec![Statement::Branch(self.within(Self::cases)?)]));
            }
            "public" | "private" | "protected" if self.ahead(1).is(":") => self.at += 2,
            "template" => _ = (self.take(), self.skip_generics()),
            "namespace" | "try" | "catch" => self.skip_to(&["{", ";"]),
            "extern" if self.ahead(1).class == Class::Text => self.at += 2,
            "typedef" | "using" | "break" | "continue" | "goto" | "delete" => self.skip_to(&[";"]),
            "enum" if self.ahead(1).is("{") || self.ahead(2).is("{") => return self.enumeration().map(Some),
            "class" | "struct" if self.ahead(1).is("{") || self.ahead(2).is_any(&["{", ":"]) => {
                let name = self.ahead(1).text;
                self.skip_to(&["{"]);
                return self.members(name).map(Some);
            }
            _ => return self.declaration(),
        }
        Ok(Some(Vec::new()))
    }

    /// The braces of a class, or of an `impl`.
    pub(super) fn members(&mut self, name: &str) -> Parsed<Block> {
        let outer = self.owner.replace(name.into());
        let body = self.within(|parser| Ok(parser.statements()));
        self.owner = outer;
        Ok(vec![Statement::Class(name.into(), body?)])
    }

    /// An enumeration's names may serve as the indices of a state.
    fn enumeration(&mut self) -> Parsed<Block> {
        self.skip_to(&["{"]);
        let (mut next, mut block) = (None, Vec::new());
        for entry in self.arguments()? {
            let span = entry.span;
            let (name, value) = match entry.kind {
                Kind::Keyword(name, value) => (Expression { kind: Kind::Name(name), span }, *value),
                _ => (entry, next.unwrap_or(Expression { kind: Kind::Number("0".into()), span })),
            };
            next = Some(self.one_more(name.clone()));
            block.push(Statement::Assign { targets: vec![name], value, span });
        }
        Ok(block)
    }

    fn cases(&mut self) -> Parsed<Vec<(Option<Expression>, Block)>> {
        let mut arms: Vec<(_, Block)> = Vec::new();
        while !self.is_done() {
            if self.peek().is_any(&["case", "default"]) {
                arms.push((Some(Expression::other(self.peek().span, "a case is not read")), Vec::new()));
                self.skip_to(&[":"]);
                self.take();
            } else if let (block, Some((_, arm))) = (self.statement(), arms.last_mut()) {
                arm.extend(block);
            }
        }
        Ok(arms)
    }

    /// `int i = 0; i < n; i++` as a variable and its range.
    fn counter(&mut self) -> Parsed<(Expression, Expression)> {
        while self.ahead(1).class == Class::Name {
            self.take();
        }
        let variable = self.name()?;
        self.expect("=")?;
        let from = self.expression()?;
        self.expect(";")?;
        self.name()?;
        let test = self.take();
        let end = self.expression()?;
        let counts_up = (1..4).filter(|&count| self.ahead(count).is("+")).count() == 2 && test.is_any(&["<", "<="]);
        self.at = self.limit;
        let (span, end) = (variable.span, if test.is("<=") { self.one_more(end) } else { end });
        let range = Expression { kind: Kind::Range([Some(from.into()), Some(end.into()), None]), span };
        Ok((variable, if counts_up { range } else { Expression::other(span, "its range is not read") }))
    }

    /// Passes over a type and the name after it, and gives their words. Those of `a::b` count as one.
    fn words(&mut self) -> Vec<Token<'a>> {
        let mut words = Vec::new();
        loop {
            if self.peek().class == Class::Name {
                words.push(self.take());
            } else if self.eat("::") {
                words.pop();
            } else if !(!words.is_empty() && (self.eat("*") || self.eat("&") || self.skip_generics())) {
                return words;
            }
        }
    }

    fn declaration(&mut self) -> Parsed<Option<Block>> {
        let (start, first) = (self.at, self.peek());
        let mut words = self.words();
        let Some(mut name) = words.pop() else { return Ok(None) };
        if name.is("operator") {
            self.skip();
            self.skip_to(&["(", ";"]);
        }
        let after = self.peek().partner.filter(|_| self.peek().is("(")).map(|close| self.ahead(close + 1 - self.at));
        if after.is_some_and(|after| after.is_any(&["{", ":", "const", "noexcept", "override"])) {
            return self.c_function(name.text, first.span).map(Some);
        }
        if words.is_empty() && self.eat("<<") {
            let mut entries = vec![self.tolerant(&[",", ";"], Self::expression)];
            while self.eat(",") {
                entries.push(self.tolerant(&[",", ";"], Self::expression));
            }
            let fill = Statement::Fill { span: self.since(first.span), target: name.as_name(), entries };
            return Ok(Some(if name.is_any(&["cout", "cerr"]) { Vec::new() } else { vec![fill] }));
        }
        if words.is_empty() || !self.peek().is_any(&["=", ";", ",", "[", "(", "{"]) {
            self.at = start;
            return Ok(None);
        }
        let has_one_column = self.tokens[start..self.at].windows(2).any(|pair| pair[0].is("1") && pair[1].is(">"));
        let (is_matrix, mut block) =
            (words.iter().any(|word| word.text.starts_with("Mat")) && !has_one_column, Vec::new());
        let is_vector = words.iter().any(|word| word.text.starts_with("Vec") || word.is_any(&["double", "float"]));
        let is_whole = is_whole_type(&words);
        loop {
            while self.peek().is("[") {
                self.skip();
            }
            let is_built = self.peek().is("(") && is_vector && !words.iter().any(|word| word.text.contains('X'));
            let value = match self.eat("=") || self.peek().is("{") || is_built {
                true => Some(self.tolerant(&[",", ";"], Self::expression)),
                false => None,
            };
            block.push(Statement::Declare { name: name.text.into(), is_matrix });
            // What looks like a value in round brackets may be the parameters of a prototype.
            let is_prototype = |value: &Expression| is_built && matches!(value.kind, Kind::Other(_));
            let value = value.filter(|value| !is_prototype(value));
            let value = value.map(|value| if is_whole { self.truncated(value) } else { value });
            self.note_type(name.text, is_whole);
            block.extend(value.map(|value| Statement::assign(name.as_name(), value)));
            self.skip_to(&[",", ";"]);
            if !self.eat(",") {
                self.eat(";");
                return Ok(Some(block));
            }
            while self.eat("*") || self.eat("&") {}
            name = self.take();
        }
    }

    /// The last name in each of the parameters that come next.
    fn c_parameters(&mut self) -> Parsed<Vec<Expression>> {
        self.within(|parser| {
            let mut parameters = Vec::new();
            while !parser.is_done() {
                if let [kind @ .., name] = &parser.words()[..]
                    && !name.is("void")
                {
                    parser.note_type(name.text, is_whole_type(kind));
                    parameters.push(name.as_name());
                }
                parser.skip_to(&[","]);
                parser.take();
            }
            Ok(parameters)
        })
    }

    fn c_function(&mut self, name: &str, start: Span) -> Parsed<Block> {
        let parameters = self.c_parameters()?.into_iter().map(|parameter| (parameter, None)).collect();
        let mut body = Vec::new();
        self.skip_to(&["{", ":", ";"]);
        while self.eat(":") || self.eat(",") {
            let (member, mut values) = (self.name()?, self.arguments()?);
            body.extend((values.len() == 1).then(|| Statement::assign(member, values.remove(0))));
        }
        body.extend(self.statement());
        let (owner, span) = (self.owner.clone(), self.since(start));
        let function = Function { name: name.into(), owner, parameters, results: Vec::new(), body, span };
        Ok(vec![Statement::Function(Rc::new(function))])
    }

    /// `[&](double t, State x) { … }`.
    pub(super) fn cpp_lambda(&mut self) -> Parsed<Kind> {
        let start = self.peek().span;
        self.skip();
        let parameters = self.c_parameters()?;
        self.skip_to(&["{", ";"]);
        let body = self.within(|parser| Ok(parser.statements()))?;
        Ok(self.lambda(parameters, self.made(Kind::Block(body), start), start))
    }
}

//! Rust's items, `let`, `match`, closures and macros.

use std::rc::Rc;

use super::{Parsed, Parser};
use crate::code::lexer::Class;
use crate::code::tree::{Block, Expression, Function, Kind, Statement};

/// `block` as the body of a function, which returns the expression that ends it.
pub(super) fn returning(mut block: Block) -> Block {
    let last = block.pop().map(|last| match last {
        Statement::Evaluate(value) => Statement::Return(value),
        Statement::Branch(arms) => {
            Statement::Branch(arms.into_iter().map(|(test, arm)| (test, returning(arm))).collect())
        }
        other => other,
    });
    block.extend(last);
    block
}

impl Parser<'_> {
    pub(super) fn rust_statement(&mut self) -> Parsed<Option<Block>> {
        let first = self.peek();
        let block = match first.text {
            "#" | "pub" | "async" | "unsafe" | "extern" => {
                self.take();
                self.eat("!");
                if self.peek().is_any(&["[", "("]) || self.peek().class == Class::Text {
                    self.skip();
                }
                if self.peek().is("{") { self.statement() } else { Vec::new() }
            }
            "let" | "const" | "static" if !self.ahead(1).is("fn") => self.binding(),
            "fn" | "const" => self.rust_function()?,
            "impl" | "trait" | "mod" => {
                self.take();
                self.skip_generics();
                let mut name = self.peek().text;
                self.skip_to(&["for", "{", ";"]);
                if self.eat("for") {
                    name = self.peek().text;
                    self.skip_to(&["{"]);
                }
                if first.is("mod") { self.statement() } else { self.members(name)? }
            }
            "use" | "type" | "struct" | "enum" | "macro_rules" | "break" | "continue" => {
                self.skip_to(if first.is_any(&["use", "type"]) { &[";"] } else { &["{", ";"] });
                self.skip();
                Vec::new()
            }
            "for" => {
                self.take();
                let variable = self.tolerant(&["in"], Self::pattern);
                self.expect("in")?;
                vec![Statement::Loop(Some((variable, self.condition())), self.statement())]
            }
            "match" => {
                self.take();
                let subject = self.condition();
                vec![Statement::Branch(self.within(|parser| parser.arms(&subject))?)]
            }
            _ => return Ok(None),
        };
        Ok(Some(block))
    }

    /// The `x` of the `Some(x)` or `Ok(x)` that comes next.
    pub(super) fn unwrapped(&self) -> Option<Expression> {
        (self.peek().is_any(&["Some", "Ok"]) && self.ahead(3).is(")")).then(|| self.ahead(2).as_name())
    }

    fn arms(&mut self, subject: &Expression) -> Parsed<Vec<(Option<Expression>, Block)>> {
        let mut arms = Vec::new();
        while !self.is_done() {
            let pattern = Expression::other(self.peek().span, "a pattern is not read");
            let binding = self
                .unwrapped()
                .filter(|_| arms.len() < 2 && subject.is_short())
                .map(|name| Statement::assign(name, subject.clone()));
            self.skip_to(&["=>"]);
            self.expect("=>")?;
            arms.push((Some(pattern), binding.into_iter().chain(self.statement()).collect()));
            self.eat(",");
        }
        Ok(arms)
    }

    /// A pattern with its type. `[a, b]`, `(a, b)` and `State { a, b }` read as the expressions that they look like.
    fn pattern(&mut self) -> Parsed {
        while self.eat("&") || self.eat("mut") || self.eat("ref") {}
        let start = self.peek();
        let pattern = match start.is_any(&["(", "["]) {
            true => {
                let entries = self.nested(|parser| parser.within(|parser| parser.patterns("")))?;
                self.made(Kind::List(entries), start.span)
            }
            false => self.postfixed()?,
        };
        if self.eat(":") {
            while !self.is_done() && !self.peek().is_any(&["=", ";", ",", "|"]) {
                if !self.skip_generics() {
                    self.skip();
                }
            }
        }
        Ok(pattern)
    }

    fn patterns(&mut self, end: &str) -> Parsed<Vec<Expression>> {
        let mut patterns = Vec::new();
        while !self.is_done() && !self.peek().is(end) {
            patterns.push(self.tolerant(&[",", end], Self::pattern));
            self.eat(",");
        }
        Ok(patterns)
    }

    fn binding(&mut self) -> Block {
        self.take();
        let (unwrapped, pattern) = (self.unwrapped(), self.tolerant(&["=", ";"], Self::pattern));
        let value = self.eat("=").then(|| self.tolerant(&[";", "else"], Self::expression));
        let target = unwrapped.unwrap_or(pattern);
        self.skip_to(&[";"]);
        self.eat(";");
        value.map(|value| Statement::assign(target, value)).into_iter().collect()
    }

    fn rust_function(&mut self) -> Parsed<Block> {
        self.eat("const");
        let (start, name) = (self.take().span, self.take().text.into());
        self.skip_generics();
        let parameters = self.within(|parser| parser.patterns(""))?;
        let parameters = parameters.into_iter().map(|parameter| (parameter, None)).collect();
        self.skip_to(&["{", ";"]);
        let body = returning(self.statement());
        let (owner, span) = (self.owner.clone(), self.since(start));
        let function = Function { name, owner, parameters, results: Vec::new(), body, span };
        Ok(vec![Statement::Function(Rc::new(function))])
    }

    pub(super) fn closure(&mut self) -> Parsed<Kind> {
        self.eat("move");
        let (start, mut parameters) = (self.take(), Vec::new());
        if start.is("|") {
            parameters = self.patterns("|")?;
            self.expect("|")?;
        }
        if self.eat("->") {
            self.skip_to(&["{"]);
        }
        let value = self.expression()?;
        Ok(self.lambda(parameters, value, start.span))
    }

    /// `vec![…]` and its like are calls, and `matrix![a, b; c, d]` has rows.
    pub(super) fn rust_macro(&mut self, name: Expression) -> Parsed<Kind> {
        self.take();
        if name.path().is_some_and(|path| path.ends_with("matrix")) {
            return self.within(Self::rows);
        }
        if !self.peek().is("[") {
            return Ok(Kind::Call(name.into(), self.arguments()?));
        }
        Ok(self.nested(Self::postfixed)?.kind)
    }
}

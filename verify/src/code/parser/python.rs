//! Python's statements, whose blocks are set in.

use std::rc::Rc;

use super::{Parsed, Parser};
use crate::code::lexer::Class;
use crate::code::tree::{Block, Expression, Function, Kind, Statement};

impl Parser<'_> {
    /// The statements that are set in further than `outer`.
    pub(super) fn python_block(&mut self, outer: Option<usize>) -> Block {
        let mut block = Vec::new();
        while !self.is_done() && outer.is_none_or(|outer| self.peek().indent > outer) {
            if self.nested(|parser| parser.python_line(&mut block)).is_err() {
                self.skip_to(&[]);
                self.take();
            }
        }
        block
    }

    /// What follows the colon of a line that is set in by `indent`.
    fn suite(&mut self, indent: usize) -> Parsed<Block> {
        self.skip_to(&[":"]);
        self.expect(":")?;
        let mut block = Vec::new();
        if self.ends_line() {
            self.take();
            return Ok(self.python_block(Some(indent)));
        }
        self.python_simple(&mut block);
        Ok(block)
    }

    fn python_line(&mut self, block: &mut Block) -> Parsed<()> {
        self.eat("async");
        let (first, indent) = (self.peek(), self.peek().indent);
        let is_pattern = first.is_any(&["match", "case"]) && self.ahead(1).class != Class::Symbol;
        const COMPOUND: [&str; 11] =
            ["def", "class", "if", "elif", "else", "for", "while", "with", "try", "except", "finally"];
        if !first.is_any(&COMPOUND) && !is_pattern {
            self.python_simple(block);
            return Ok(());
        }
        self.take();
        match first.text {
            "def" => {
                let name = self.take().text.into();
                let parameters = self.within(Self::python_parameters)?;
                let body = self.suite(indent)?;
                let (owner, span) = (self.owner.clone(), self.since(first.span));
                let function = Function { name, owner, parameters, results: Vec::new(), body, span };
                block.push(Statement::Function(Rc::new(function)));
            }
            "class" => {
                let name: Rc<str> = self.take().text.into();
                let outer = self.owner.replace(name.clone());
                let body = self.suite(indent);
                self.owner = outer;
                block.push(Statement::Class(name, body?));
            }
            "if" | "elif" | "else" | "except" | "case" => {
                let condition = (!first.is("else")).then(|| self.tolerant(&[":"], Self::expression));
                let arm = (condition, self.suite(indent)?);
                match block.last_mut() {
                    Some(Statement::Branch(arms)) if !first.is("if") => arms.push(arm),
                    _ => block.push(Statement::Branch(vec![arm])),
                }
            }
            "for" => {
                let variable = self.tolerant(&["in"], |parser| parser.tuple(Self::postfixed));
                self.expect("in")?;
                let over = self.tolerant(&[":"], Self::expression);
                block.push(Statement::Loop(Some((variable, over)), self.suite(indent)?));
            }
            "while" => block.push(Statement::Loop(None, self.suite(indent)?)),
            _ => block.extend(self.suite(indent)?),
        }
        Ok(())
    }

    /// The statements up to the end of the line.
    fn python_simple(&mut self, block: &mut Block) {
        while !self.ends_line() {
            if self.eat("return") || self.eat("yield") {
                block.extend((!self.ends_line()).then(|| Statement::Return(self.tolerant(&[";"], Self::python_side))));
            } else if !self.peek().is_any(&["import", "from", "global", "nonlocal", "assert", "raise", "del", "@"]) {
                block.push(self.simple(&[";"]));
            }
            self.skip_to(&[";"]);
            self.eat(";");
        }
        self.take();
    }

    /// One side of an assignment, with its annotation.
    pub(super) fn python_side(&mut self) -> Parsed {
        let side = self.tuple(Self::expression)?;
        if self.eat(":") {
            self.skip_to(&["=", ";"]);
        }
        Ok(side)
    }

    fn tuple(&mut self, entry: fn(&mut Self) -> Parsed) -> Parsed {
        let first = entry(self)?;
        if !self.peek().is(",") {
            return Ok(first);
        }
        let (start, mut entries) = (first.span, vec![first]);
        while self.eat(",") && !self.ends_line() && !self.peek().is_any(&["=", ";", "in"]) {
            entries.push(entry(self)?);
        }
        Ok(self.made(Kind::List(entries), start))
    }

    fn python_parameters(&mut self) -> Parsed<Vec<(Expression, Option<Expression>)>> {
        let mut parameters = Vec::new();
        while !self.is_done() {
            let _ = self.eat("*") || self.eat("**") || self.eat("/");
            let name = self.name().ok();
            self.skip_to(&["=", ","]);
            let default = self.eat("=").then(|| self.tolerant(&[","], Self::expression));
            parameters.extend(name.map(|name| (name, default)));
            self.take();
        }
        Ok(parameters)
    }

    pub(super) fn python_lambda(&mut self) -> Parsed<Kind> {
        let (start, mut parameters) = (self.take().span, Vec::new());
        while !self.ends_line() && !self.peek().is(":") {
            parameters.extend(self.name().ok());
            self.skip_to(&[",", ":"]);
            self.eat(",");
        }
        self.expect(":")?;
        let value = self.expression()?;
        Ok(self.lambda(parameters, value, start))
    }
}

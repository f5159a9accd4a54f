//! MATLAB's and Octave's statements, whose blocks close with `end`.

use std::rc::Rc;

use super::{Parsed, Parser};
use crate::code::lexer::Class;
use crate::code::tree::{Block, Expression, Function, Kind, Statement};

const ENDS: [&str; 8] =
    ["end", "endif", "endfor", "endwhile", "endswitch", "endfunction", "end_try_catch", "endclassdef"];
const ARMS: [&str; 5] = ["elseif", "else", "case", "otherwise", "catch"];
const OPENERS: [&str; 6] = ["if", "for", "parfor", "while", "switch", "try"];
const SEPARATORS: [&str; 2] = [";", ","];

impl Parser<'_> {
    pub(super) fn matlab_file(&mut self) -> Block {
        // Functions end with `end` either all or none, and only those that do can be nested.
        let mut spare_ends = 0;
        while !self.is_done() {
            spare_ends += i32::from(self.peek().is_any(&ENDS)) - i32::from(self.peek().is_any(&OPENERS));
            self.skip();
        }
        self.at = 0;
        let mut block = Vec::new();
        while !self.is_done() {
            if !self.peek().is("function") {
                block.extend(self.matlab_block(spare_ends > 0));
            }
            if self.peek().is("function") {
                block.extend(self.matlab_function(spare_ends > 0).ok());
            } else {
                self.take();
            }
        }
        block
    }

    /// The statements up to a word that ends their block, which is left to be read.
    fn matlab_block(&mut self, nests: bool) -> Block {
        let mut block = Vec::new();
        loop {
            let next = self.peek();
            if self.is_done() || next.is_any(&ENDS) || next.is_any(&ARMS) || next.is("function") && !nests {
                return block;
            }
            if next.class == Class::Newline || next.is_any(&SEPARATORS) {
                self.take();
            } else if self.nested(|parser| parser.matlab_statement(&mut block, nests)).is_err() {
                self.skip_to(&[]);
            }
        }
    }

    /// A block with the `end` that closes it.
    fn closed_block(&mut self, nests: bool) -> Block {
        let block = self.matlab_block(nests);
        self.at += usize::from(self.peek().is_any(&ENDS));
        block
    }

    fn matlab_statement(&mut self, block: &mut Block, nests: bool) -> Parsed<()> {
        let first = self.peek();
        let is_word = !self.ahead(1).is_any(&["=", "."]) && first.class == Class::Name;
        match first.text {
            _ if !is_word => block.push(self.simple(&SEPARATORS)),
            "function" => block.push(self.matlab_function(nests)?),
            "if" | "switch" | "try" => block.push(self.matlab_branch(nests)),
            "for" | "parfor" => {
                self.take();
                let heading = match self.simple(&SEPARATORS) {
                    Statement::Assign { mut targets, value, .. } => Some((targets.remove(0), value)),
                    _ => None,
                };
                block.push(Statement::Loop(heading, self.closed_block(nests)));
            }
            "while" => {
                self.skip_to(&SEPARATORS);
                block.push(Statement::Loop(None, self.closed_block(nests)));
            }
            "classdef" => {
                self.take();
                let name: Rc<str> = self.take().text.into();
                self.skip_to(&[]);
                self.owner = Some(name.clone());
                block.push(Statement::Class(name, self.closed_block(true)));
            }
            "properties" | "methods" | "arguments" | "events" => {
                self.skip_to(&[]);
                block.extend(self.closed_block(nests));
            }
            "syms" => {
                self.take();
                while let Ok(Expression { kind: Kind::Name(name), .. }) = self.name() {
                    block.push(Statement::Declare { name, is_matrix: false });
                    if self.peek().opens() {
                        self.skip();
                    }
                }
            }
            // A command, such as `hold on`.
            _ if self.ahead(1).class == Class::Name => self.skip_to(&SEPARATORS),
            _ => block.push(self.simple(&SEPARATORS)),
        }
        Ok(())
    }

    fn matlab_branch(&mut self, nests: bool) -> Statement {
        let (mut arms, mut subject) = (Vec::new(), None);
        loop {
            let word = self.take();
            let mut test = word.is_any(&["if", "elseif", "switch", "case"]).then(|| {
                self.expression()
                    .unwrap_or_else(|fault| Expression { kind: Kind::Other(Rc::new(fault)), span: word.span })
            });
            if word.is("case") {
                test = subject.clone().zip(test).map(|(subject, case): (Expression, _)| {
                    self.made(Kind::Equal(subject.into(), case.into()), word.span)
                });
            }
            let body = self.matlab_block(nests);
            match word.text {
                "switch" => {
                    subject =
                        test.map(|it| if it.is_short() { it } else { Expression::other(it.span, "this is not read") })
                }
                "try" | "catch" => arms.push((Some(Expression::other(word.span, "it may fail")), body)),
                _ => arms.push((test, body)),
            }
            if !self.peek().is_any(&ARMS) {
                self.at += usize::from(self.peek().is_any(&ENDS));
                return Statement::Branch(arms);
            }
        }
    }

    fn matlab_function(&mut self, nests: bool) -> Parsed<Statement> {
        let start = self.take().span;
        let (mut heading, mut results) = (self.postfixed()?, Vec::new());
        if self.eat("=") {
            results = match std::mem::replace(&mut heading, self.postfixed()?) {
                Expression { kind: Kind::Rows(rows), .. } => rows.concat(),
                only => vec![only],
            };
        }
        let (name, parameters) = match heading.kind {
            Kind::Call(name, parameters) => (name.path(), parameters),
            _ => (heading.path(), Vec::new()),
        };
        let parameters = parameters.into_iter().map(|parameter| (parameter, None)).collect();
        let body = self.closed_block(nests);
        let (name, owner, span) = (name.unwrap_or_default().into(), self.owner.clone(), self.since(start));
        Ok(Statement::Function(Rc::new(Function { name, owner, parameters, results, body, span })))
    }

    /// `@name` or `@(t, x) …`.
    pub(super) fn matlab_handle(&mut self) -> Parsed<Kind> {
        let start = self.take().span;
        if !self.peek().is("(") {
            return Ok(self.name()?.kind);
        }
        let parameters = self.arguments()?;
        let value = self.expression()?;
        Ok(self.lambda(parameters, value, start))
    }
}

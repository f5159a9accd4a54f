//! C's `#define`. A macro is read as a value or a function, but C pastes its text. Where that differs, it is refused.

use super::{Parsed, Parser};
use crate::code::lexer::{Class, Token};
use crate::code::tree::{Block, Expression, Statement};

/// How loosely some text holds together: by its loosest operator outside brackets.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Looseness {
    Operand,
    Product,
    Sum,
}

pub(super) struct Macro {
    body: Looseness,
    /// For each parameter, the loosest argument that stays in one piece wherever it is pasted.
    parameters: Vec<Looseness>,
}

impl Parser<'_> {
    /// `#define G 9.81` is an assignment, and `#define SQ(x) ((x)*(x))` a function.
    pub(super) fn define(&mut self) -> Parsed<Block> {
        let start = self.take().span;
        let name = self.name()?;
        let parameters = (self.peek().is("(") && !self.peek().spaced).then(|| self.arguments()).transpose()?;
        if self.ends_line() {
            return Ok(Vec::new());
        }
        let first = self.at;
        let mut value = self.tolerant(&[], Self::expression);
        let allowed = |parameter: &Expression| allowed(&self.tokens[first - 1..=self.at], parameter);
        let pasted = Macro {
            body: self.looseness(first, self.at),
            parameters: parameters.iter().flatten().map(allowed).collect(),
        };
        if pasted.body == Looseness::Sum {
            // Its terms would join whatever product it is pasted into.
            value = Expression::other(value.span, "a macro that is a sum needs brackets to have one value");
        }
        if let Some(name) = name.name() {
            self.note_type(name, parameters.is_none() && self.is_whole(&value));
            self.macros.insert(name.clone(), pasted);
        }
        if let Some(parameters) = parameters {
            value = self.made(self.lambda(parameters, value, start), start);
        }
        Ok(vec![Statement::assign(name, value)])
    }

    /// That of the tokens from `at` up to `end`, with the macros among them pasted.
    fn looseness(&self, mut at: usize, end: usize) -> Looseness {
        let (mut loosest, mut follows_operand) = (Looseness::Operand, false);
        while at < end {
            let token = self.tokens[at];
            let own = match token.text {
                "+" | "-" if follows_operand => Looseness::Sum,
                "*" | "/" if follows_operand => Looseness::Product,
                name => self.macros.get(name).map_or(Looseness::Operand, |pasted| pasted.body),
            };
            loosest = loosest.max(own);
            follows_operand = token.class != Class::Symbol || token.opens();
            at = token.partner.unwrap_or(at) + 1;
        }
        loosest
    }

    /// `divisor`, which was read from the token `first` on, unless it is a macro that only partly divides.
    pub(super) fn as_divisor(&self, divisor: Expression, first: usize) -> Expression {
        let name = self.tokens[first..self.at].iter().find(|token| !token.is_any(&["+", "-"]));
        match name.filter(|name| self.macros.get(name.text).is_some_and(|pasted| pasted.body == Looseness::Product)) {
            Some(Token { text, .. }) => {
                let reason = format!("C divides by only the first factor of `{text}`, whose #define needs brackets");
                Expression::other(divisor.span, reason)
            }
            None => divisor,
        }
    }

    /// The arguments that come next, of which one is refused if `callee` is a macro that would tear it apart.
    pub(super) fn arguments_of(&mut self, callee: &Expression) -> Parsed<Vec<Expression>> {
        let mut at = self.at + 1;
        let mut arguments = self.arguments()?;
        let Some((name, pasted)) = callee.name().and_then(|name| self.macros.get_key_value(name)) else {
            return Ok(arguments);
        };
        for (argument, &allowed) in arguments.iter_mut().zip(&pasted.parameters) {
            let first = at;
            while at + 1 < self.at && !self.tokens[at].is(",") {
                at = self.tokens[at].partner.unwrap_or(at) + 1;
            }
            if self.looseness(first, at) > allowed {
                let reason = format!("C pastes this into `{name}`, whose #define needs brackets round its parameters");
                *argument = Expression::other(argument.span, reason);
            }
            at += 1;
        }
        Ok(arguments)
    }
}

/// The loosest argument for `parameter`. `body` has one more token at each end.
fn allowed(body: &[Token], parameter: &Expression) -> Looseness {
    let uses = || body.windows(3).filter(|near| parameter.name().is_some_and(|name| near[1].is(name)));
    if uses().any(|near| near[0].is("/")) {
        Looseness::Operand
    } else if uses().any(|near| near[0].is_any(&["*", "-"]) || near[2].is_any(&["*", "/"])) {
        Looseness::Product
    } else {
        Looseness::Sum
    }
}

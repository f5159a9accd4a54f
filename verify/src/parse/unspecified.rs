//! The model's unspecified functions and their derivatives: `U(r)`, `U'(r)`, `∂₁f(0, y)` and `diff(f, 1)(0, y)`.

use qddot_algebra::{Partial, Symbol};

use super::expression::{Parsed, Parser};
use crate::read::{Bracket, Fault, Kind, Span};
use crate::syntax::{Form, Id, Role};

impl Parser<'_, '_> {
    pub fn function_named(&self, name: Id) -> Option<Symbol> {
        if let Some((Role::Function(function), 0)) = self.syntax.role(name) { Some(function) } else { None }
    }

    /// `function`, differentiated by the argument at each index of `by`. Its arguments are in the bracket that comes
    /// next, or else the usual ones.
    pub fn applied(&mut self, function: Symbol, by: &[usize], start: Span) -> Parsed {
        let graph = self.syntax.graph();
        let usual = graph.info(function).arguments;
        let arguments = match self.peek() {
            Some(Kind::Open(Bracket::Round)) => Some(self.rows()?.concat()),
            _ => usual.iter().map(|&argument| self.syntax.adopt(&graph.formula(argument)?)).collect(),
        };
        let fits = |arguments: &Vec<Id>| arguments.len() == usual.len() && by.iter().all(|&index| index < usual.len());
        let Some(arguments) = arguments.filter(fits) else {
            return Err(Fault::new(start.to(self.last), "this function takes another number of arguments"));
        };
        self.order(0, by.len().min(u8::MAX.into()) as u8)?;
        let partial = by.iter().fold(Partial::plain(function, usual.len()), |partial, &index| partial.by(index));
        self.node(Form::Apply(partial, arguments), start)
    }

    /// `diff(f, 1, 2)(x, y)`, if that is what `arguments` and the bracket after them are.
    pub fn slope_by_places(&mut self, arguments: &[Id], start: Span) -> Option<Parsed> {
        let (&of, places) = arguments.split_first()?;
        let Form::Apply(ref partial, _) = *self.syntax.form(of) else { return None };
        let index = |&place: &Id| usize::try_from(self.syntax.graph().as_integer(self.syntax.scalar(place)?)? - 1).ok();
        let (function, by) = (partial.function, places.iter().map(index).collect::<Option<Vec<_>>>()?);
        Some(self.applied(function, &by, start))
    }

    /// `∂₁∂₂f(x, y)` or `∂₁²f(x, y)`, if that comes next.
    pub fn slope_by_subscripts(&mut self) -> Option<Parsed> {
        self.peek().filter(|&kind| *kind == Kind::Partial)?;
        let (start, saved, mut by) = (self.here(), (self.rest, self.last), Vec::new());
        let digit = |kind: &Kind| match kind {
            Kind::Digit(digit) => digit.to_digit(10).map(|digit| digit as usize),
            Kind::Subscript(text) => text.parse().ok(),
            _ => None,
        };
        while self.eat(&Kind::Partial) {
            self.eat(&Kind::Underscore);
            let Some(index) = self.peek().and_then(digit).and_then(|place| place.checked_sub(1)) else { break };
            self.advance(1);
            let times = self.eat(&Kind::Operator('^')).then(|| self.primary().ok()).flatten();
            let times = times.and_then(|times| self.syntax.graph().as_integer(self.syntax.scalar(times)?));
            by.extend((0..times.unwrap_or(1).min(9)).map(|_| index));
        }
        let Some((function, length)) = self.sees_unspecified().filter(|_| !by.is_empty()) else {
            (self.rest, self.last) = saved;
            return None;
        };
        self.advance(length);
        Some(self.applied(function, &by, start))
    }
}

//! The steps of an integrator, and limits. After either, a variable of the state still stands for what it did.

use super::{Event, Key, Rate, Tracer, Var};
use crate::code::names::Parts;
use crate::code::tree::{Expression, Kind};
use crate::read::Span;
use crate::syntax::{Form, Id};

const TIME_STEPS: [&str; 14] = [
    "dt",
    "h",
    "ts",
    "tau",
    "timestep",
    "deltat",
    "deltatime",
    "delta",
    "step",
    "stepsize",
    "tstep",
    "sampletime",
    "delt",
    "δt",
];

impl Tracer<'_> {
    pub(super) fn is_time_step(&self, id: Id) -> bool {
        let Some(var) = self.trace.variable(id) else { return false };
        let name = &self.trace[var].name;
        let flat = name.to_lowercase().replace('_', "");
        // An `h` or a `delta` that is worked out from the state is something else.
        let is_plain = flat == "dt" || self.trace.is_datum(self.trace.root(var));
        TIME_STEPS.contains(&&*flat) && is_plain && !self.is_model_name(name)
    }

    /// `term` without the time step that is a factor of it.
    fn per_step(&mut self, term: Id) -> Option<Id> {
        let span = self.trace.syntax.span(term);
        let form = match self.trace.syntax.form(term).clone() {
            _ if self.is_time_step(term) => return Some(self.whole(1)),
            Form::Negative(inner) => Form::Negative(self.per_step(inner)?),
            Form::Quotient(top, bottom) => Form::Quotient(self.per_step(top)?, bottom),
            Form::Product(mut factors) => {
                let index = factors.iter().position(|&factor| self.timed.contains(&factor))?;
                if self.is_time_step(factors[index]) {
                    factors.remove(index);
                } else {
                    factors[index] = self.per_step(factors[index])?;
                }
                if let [only] = factors[..] {
                    return Some(only);
                }
                Form::Product(factors)
            }
            _ => return None,
        };
        Some(self.node(form, span))
    }

    /// Whether `rate` has a half as a factor, as the kicks of a leapfrog and the stages of Runge and Kutta do.
    fn is_halved(&self, rate: Id) -> bool {
        let (syntax, graph) = (&self.trace.syntax, self.trace.syntax.graph());
        let is = |id, value| self.trace.is_numeral(id) && syntax.scalar(id) == Some(value);
        match syntax.form(rate) {
            Form::Negative(inner) => self.is_halved(*inner),
            Form::Quotient(top, bottom) => is(*bottom, graph.integer(2)) || self.is_halved(*top),
            Form::Product(factors) => factors.iter().any(|&factor| self.is_halved(factor)),
            _ => is(rate, graph.fraction(1, 2)),
        }
    }

    /// The datum, or the array of data, that `id` names.
    pub(super) fn state(&self, id: Id) -> Option<Var> {
        let whole = |entries: &[Id]| {
            let parents: Option<Vec<_>> =
                entries.iter().map(|&entry| self.trace[self.trace.datum(entry)?].parent.clone()).collect();
            parents.filter(|parents| (0..).zip(parents).all(|(index, part)| *part == (parents[0].0, Key::Index(index))))
        };
        match self.trace.syntax.form(id) {
            Form::Matrix { entries, .. } => Some(whole(entries)?[0].0),
            _ => Some(self.trace.root(self.trace.variable(id)?))
                .filter(|&root| self.trace.is_datum(root) || self.trace[root].has_parts),
        }
    }

    /// The variable of the state that `name = body` advances, if it is such a step. `old` is what `name` held.
    pub(super) fn step(&mut self, name: &str, old: Option<Id>, body: Id, span: Span) -> Option<Var> {
        let Form::Sum(terms) = self.trace.syntax.form(body).clone() else { return None };
        let old = old.and_then(|old| self.state(old));
        let own = terms.iter().position(|&term| old.is_some() && self.state(term) == old);
        let start = own.or_else(|| terms.iter().position(|term| !self.timed.contains(term)))?;
        let state = self.state(terms[start])?;
        let changes: Vec<_> =
            terms.iter().enumerate().filter(|&(index, _)| index != start).map(|(_, &term)| term).collect();
        let is_timed = changes.iter().all(|&change| self.timed.contains(&change));
        // Whatever its name, a whole vector plus a step times a solved system is the next state.
        let is_solved = |&change: &Id| {
            self.trace
                .syntax
                .reach([change], false)
                .into_iter()
                .any(|id| matches!(self.trace.syntax.form(id), Form::Inverse(_)))
        };
        let is_next = ["new", "next", "nxt", "plus", "kp1"].iter().any(|word| name.to_lowercase().contains(word))
            || changes.iter().any(is_solved);
        let persists = own.is_some() && self.trace[state].level != self.level;
        if !(is_timed && (own.is_some() || is_next) || persists) {
            return None;
        }
        self.unit.events.push(Event::Passed(span, "it is a step of an integrator"));
        let rates: Option<Vec<_>> = changes.iter().map(|&change| self.per_step(change)).collect();
        let formula = match (rates.as_deref(), &changes[..]) {
            (Some(&[only]), _) => Some(only),
            (Some(rates), _) => Some(self.node(Form::Sum(rates.into()), self.trace.syntax.span(body))),
            // With no time step in sight, each frame of an animation is one.
            (None, &[only]) => Some(only).filter(|&only| {
                self.trace.variable(only).is_some_and(|var| Parts::of(&self.trace[var].name).may_be_a_rate())
            }),
            (None, _) => None,
        };
        match formula.filter(|&formula| {
            !self.trace.is_numeral(formula) && !self.is_halved(formula) && !self.timed.contains(&formula)
        }) {
            Some(formula) if !self.is_scalar(formula) => {
                for (index, formula) in (0..).zip(self.entries(formula)) {
                    let of = self.trace.child(state, Key::Index(index));
                    self.unit.steps.extend(of.map(|of| Rate { of, formula, span }));
                }
            }
            Some(formula) if !self.trace[state].has_parts => self.unit.steps.push(Rate { of: state, formula, span }),
            _ => {}
        }
        Some(state)
    }

    /// Whether `target = value` only clamps the target, or wraps it as an angle.
    pub(super) fn limits(&self, target: &Expression, value: &Expression) -> bool {
        let Kind::Call(callee, arguments) = &value.kind else { return false };
        let (Kind::Name(name) | Kind::Member(_, name)) = &callee.kind else { return false };
        let words = ["wrap", "normaliz", "mod", "bound", "limit", "satur", "min", "max", "clip", "clamp", "constrain"];
        let name = name.to_lowercase();
        let is_limit = words
            .iter()
            .any(|word| name.trim_start_matches(['_', 'f']).starts_with(word) && !name.starts_with("model"));
        let is_target = |argument: &Expression| {
            argument.path().is_some_and(|path| Some(path) == target.path()) || self.limits(target, argument)
        };
        is_limit && arguments.iter().any(is_target)
    }
}

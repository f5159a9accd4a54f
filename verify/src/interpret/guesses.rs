//! Readings of the statements that pass unjudged. One that fails, and shows a slip, makes its statement wrong after all.

use qddot_algebra::{Expr, Spelling};

use super::interpreter::Interpreter;
use super::quantities::{MOST_COMPARED, MOST_COORDINATES};
use crate::judge::{Evidence, Finding, Reading, Standing};
use crate::read::{Cause, Relation, Setting};
use crate::syntax::{Form, Id, Link, Role, Statement};

/// How many meanings of a statement's unknown names are tried, and how many of those are searched for a mend.
const MOST_GUESSES: usize = 12;
const MOST_READINGS: usize = 3;
/// As how many comparisons the readings of one statement count.
const READING_COST: usize = 5;
/// A statement with more unknown names is about something else.
const MOST_UNKNOWN: usize = 3;

impl Interpreter<'_, '_> {
    pub fn readings(&mut self, statement: &Statement, standing: &Standing) -> Vec<Reading> {
        let entry = self.entry();
        let count = self.syntax.model.coordinates.len();
        if entry.settled.is_some() || self.compared > MOST_COMPARED || !(1..=MOST_COORDINATES).contains(&count) {
            return Vec::new();
        }
        let is_prose = matches!(entry.context.setting, Setting::Display | Setting::Inline);
        let definition = statement.defines.map(|name| self.syntax.form(name).clone());
        let readings = match (standing, entry.fault.as_ref().map(|fault| fault.cause), definition) {
            (Standing::Definition | Standing::Correct(_), None, Some(Form::Definition { label, body })) => {
                self.likenesses(&label, body)
            }
            _ if !is_prose || statement.links.iter().any(|&link| self.has_jump(link)) => Vec::new(),
            (Standing::Unreadable(_) | Standing::Aside(_), Some(Cause::UnknownName), _) => {
                statement.links.iter().flat_map(|&link| self.with_names_guessed(link)).collect()
            }
            (Standing::Given(_) | Standing::Wrong(_), None, None) if let Some(reading) = self.as_tie(statement) => {
                vec![reading]
            }
            (Standing::Given(_) | Standing::Wrong(_), None, None) if !self.is_inline() => {
                let Some(&link) = statement.links.last() else { return Vec::new() };
                self.as_input_law(link).or_else(|| self.as_integral(link)).into_iter().collect()
            }
            _ => Vec::new(),
        };
        self.compared += usize::from(!readings.is_empty()) * READING_COST;
        readings
    }

    /// `I = m l`, where the model computes `I` from just those parameters.
    fn as_tie(&self, statement: &Statement) -> Option<Reading> {
        let (&[link], graph) = (&statement.links[..], self.syntax.graph()) else { return None };
        let [own, written] =
            link.sides().map(|side| graph.symbols_in(&self.syntax.model.with_ties(self.syntax.value(side).entries())));
        let is_tie = self.syntax.role(link.left) == Some((Role::Parameter, 0))
            && own.len() > 1
            && own.len() == written.len()
            && own.iter().all(|symbol| written.contains(symbol));
        let fails = is_tie && matches!(self.attempt(link, self.plain(link)), Finding::Fails);
        fails.then(|| Reading { link, words: String::new(), evidence: Evidence::OfPoint, meaning: None })
    }

    /// A law for an input, as the equation of motion that it may be but for a dot.
    fn as_input_law(&self, link: Link) -> Option<Reading> {
        let is_law = matches!(self.syntax.role(link.left), Some((Role::Signal, 0))) && self.is_literal(link);
        let fails = is_law && matches!(self.attempt(link, self.plain(link)), Finding::Fails);
        fails.then(|| Reading { link, words: String::new(), evidence: Evidence::Plain, meaning: None })
    }

    /// A relation between positions or rates, as the equation of motion that it is an integral of.
    fn as_integral(&mut self, written: Link) -> Option<Reading> {
        let model = self.syntax.model;
        let is_plain = written.relation == Relation::Equal && self.energies(written).is_empty();
        if !is_plain || self.is_constant(written.left) || self.is_constant(written.right) || !self.is_literal(written) {
            return None;
        }
        let mut link = written;
        for _ in 0..2 {
            if !self.mentions(link, &model.accelerations()) {
                let [left, right] = link.sides().map(|side| self.syntax.make(Form::Rate(side)));
                link = Link { left: left?, right: right?, ..link };
            }
        }
        let fails = link.left != written.left && matches!(self.attempt(link, self.plain(link)), Finding::Fails);
        let words = "it is judged as an integral of the motion, by its derivative".into();
        fails.then_some(Reading { link, words, evidence: Evidence::Plain, meaning: None })
    }

    /// `link` with the likeliest meanings for its unknown names, unless some meaning makes it true.
    fn with_names_guessed(&mut self, link: Link) -> Vec<Reading> {
        let (graph, open) = (self.syntax.graph(), self.open(link));
        if let Form::Use { name, marks: marks @ 1.. } = *self.syntax.form(link.left)
            && self.syntax.has_free_name(name)
            && !self.syntax.has_free_name(link.right)
        {
            let label = self.syntax.label(name).unwrap_or_default().to_owned() + &"'".repeat(marks.into());
            return if marks == 1 { self.likenesses(&label, link.right) } else { Vec::new() };
        }
        let is_open = |&&name: &&Id| open.iter().any(|&it| self.syntax.scalar(name) == Some(graph.symbol(it)));
        let unknown: Vec<_> = self.entry().free.iter().filter(is_open).copied().collect();
        // A constant of the writer's, such as an inertia, may be whatever makes the line true.
        let solved = self.difference(link).and_then(|rest| self.judge.oracle.solve_for_any(rest, &open));
        let is_true_for_some = solved.is_some_and(|(_, value)| self.is_conserved(value));
        if !(1..=MOST_UNKNOWN).contains(&unknown.len()) || is_true_for_some || !self.is_literal(link) {
            return Vec::new();
        }
        let mut guesses = vec![Vec::new()];
        for &name in &unknown {
            let meanings = self.meanings(name, link, unknown.len() == 1);
            let longer =
                |start: &Vec<_>| Vec::from_iter(meanings.iter().map(|&it| [&start[..], &[(name, it)]].concat()));
            guesses = guesses.iter().flat_map(longer).take(MOST_GUESSES).collect();
        }
        let mut readings = Vec::new();
        for guess in guesses {
            let Some(link) = self.syntax.rebuilt(link, &guess) else { continue };
            let premises: Vec<_> = [self.plain(link)].into_iter().chain(self.with_given(link)).collect();
            if self.first_holding(link, &premises).is_some() {
                return Vec::new();
            }
            let label = |name| self.syntax.label(name).unwrap_or_default();
            let pairs: Vec<_> =
                guess.iter().map(|&(old, new)| format!("`{}` for `{}`", label(new), label(old))).collect();
            let words = format!("it is judged with {}, which the model lacks", pairs.join(" and "));
            readings.push(Reading { link, words, evidence: Evidence::Plain, meaning: None });
        }
        readings.truncate(MOST_READINGS);
        readings
    }

    /// The names with the letter of `unknown`. If it is a constant and `is_alone`, also the inertias and parameters.
    fn meanings(&mut self, unknown: Id, link: Link, is_alone: bool) -> Vec<Id> {
        let (syntax, graph) = (&*self.syntax, self.syntax.graph());
        let letter = |name| Spelling::of(syntax.label(name).unwrap_or_default()).stem.to_lowercase();
        let is_absent = |name| syntax.scalar(name).is_some_and(|it| !self.mentions(link, &graph.symbols_in(&[it])));
        let names = self.scope.own.iter().chain(self.scope.defined.iter().rev().take(MOST_GUESSES)).copied();
        let (mut meanings, others): (Vec<_>, Vec<_>) = names
            .filter(|&name| syntax.scalar(name).is_some() && !syntax.has_free_name(name))
            .partition(|&name| letter(name) == letter(unknown));
        // A bold r beside the model's r is no misspelling of it.
        if meanings.iter().any(|&name| syntax.label(name) == syntax.label(unknown)) {
            return Vec::new();
        }
        let subscript = |name| Spelling::of(syntax.label(name).unwrap_or_default()).subscript;
        meanings.sort_by_key(|&name| (subscript(name) != subscript(unknown), !is_absent(name)));
        if !is_alone || !self.is_constant(unknown) {
            return meanings;
        }
        let is_spare = |&name: &Id| syntax.role(name) == Some((Role::Parameter, 0)) && is_absent(name);
        let parameters: Vec<_> = others.into_iter().filter(is_spare).collect();
        let is_inertia = ["i", "j"].contains(&&*letter(unknown));
        let masses = if is_inertia { self.terms().mass } else { Vec::new() };
        let mut inertias: Vec<Expr> = masses.iter().enumerate().map(|(index, row)| row[index]).collect();
        inertias.retain(|&inertia| self.is_conserved(inertia));
        for inertia in inertias {
            let Some(tidy) = self.judge.prover.tidy(&self.judge.oracle, inertia, crate::Basis::Identity) else {
                continue;
            };
            meanings.push(self.syntax.known(&format!("({})", tidy.text(graph)), inertia, Role::Output));
        }
        [meanings, parameters].concat()
    }
}

//! What each statement claims, and so its verdict.
//!
//! A statement is first taken at its word: true at every state. If it is not, the text may show that it means less: a
//! datum, an approximation, one motion, or another subject. Each such reading is a test that the statement can fail.

mod aliases;
mod comparison;
mod contacts;
mod cues;
mod energies;
mod families;
mod given;
mod guesses;
mod held;
mod integrals;
mod interpreter;
mod jumps;
mod likeness;
mod linear;
mod matrices;
mod operating;
mod parts;
mod period;
mod quantities;
mod reactions;
mod scalars;
mod spectrum;
mod statement;
mod steady;
mod stretches;
mod terms;
mod topic;
mod wording;

use qddot_algebra::Symbol;
use rustc_hash::FxHashMap;

use crate::judge::{Judge, Judged, Sense, Standing};
use crate::parse::{Entry, Scope};
use crate::read::{Cause, Fault, Relation, Setting, Span};
use crate::syntax::{Form, Id, Statement, Syntax};
use cues::{Cue, Cues, Surroundings};
use interpreter::Interpreter;
pub(crate) use terms::state_orders;

/// After this many exact nonlinear statements, an earlier mention of small motions has lapsed.
const LAPSE: usize = 3;
/// It lapses too after this many statements of any kind.
const FORGOTTEN: usize = 30;

const UNSOLVED: &str = "the mass matrix depends on the rates, so of a jump only the rebound can be judged";
const STEADY: &str = "it is about a steady motion at a given momentum, or small motions about one";

/// Each of `entries` with its verdict. `line` gives the line on which a span starts.
pub(crate) fn interpret<'m>(
    syntax: &mut Syntax<'m>,
    scope: &Scope,
    judge: &Judge<'m>,
    entries: &[Entry],
    line: impl Fn(Span) -> usize,
) -> Vec<Judged> {
    let mut interpreter = Interpreter::new(syntax, scope, judge, entries);
    let statements = entries.iter().enumerate().filter_map(|(index, entry)| Some((index, entry.statement.as_ref()?)));
    interpreter.assignments =
        statements.flat_map(|(index, statement)| interpreter.assignments_in(index, statement)).collect();
    let is_explicit = interpreter.marks_approximate_equations();
    let (mut work, mut sections) = (Vec::<Judged>::new(), FxHashMap::<usize, (Cues, usize)>::default());
    let mut announced = 0;
    for (index, entry) in entries.iter().enumerate() {
        let (said, exact) = sections.entry(entry.context.section).or_default();
        let (shown, withdrawn) = interpreter.shown_by(entry);
        let mut around = interpreter.surroundings[index];
        around.paragraph = around.paragraph.with(shown);
        around.paragraph = around.withdrawn().fold(around.paragraph, Cues::without);
        *said = withdrawn.into_iter().chain(around.withdrawn()).fold(*said, Cues::without);
        *exact = if around.paragraph.has(Cue::SmallMotions) { 0 } else { *exact };
        announced = if around.paragraph.has(Cue::SmallMotions) { index } else { announced };
        *said = if *exact >= LAPSE || index > announced + FORGOTTEN { said.without(Cue::SmallMotions) } else { *said }
            .with(around.paragraph);
        interpreter.surroundings[index] =
            Surroundings { section: if is_explicit { said.without(Cue::SmallMotions) } else { *said }, ..around };
        interpreter.said = interpreter.said.with(interpreter.surroundings[index].section);
        interpreter.index = index;
        let mut statement = entry.statement.clone().unwrap_or_default();
        let standing = interpreter.statement(&mut statement);
        match &standing {
            Standing::Correct(holdings) if holdings.iter().any(|holding| matches!(holding.sense, Sense::Order(_))) => {
                (*said, *exact, announced) = (said.with(Cues::only(Cue::SmallMotions)), 0, index);
                interpreter.note_operating_point(&statement);
            }
            Standing::Correct(_) => *exact += usize::from(interpreter.is_nonlinear(&statement)),
            _ => {}
        }
        interpreter.is_done |= interpreter.is_true_motion(&standing, entry);
        let is_cut = matches!(standing, Standing::Correct(_))
            && entry.fault.as_ref().is_some_and(|fault| fault.cause != Cause::UnknownName)
            || entry.statement.as_ref().is_some_and(|written| written.links.len() > statement.links.len());
        let skipped = entry
            .fault
            .as_ref()
            .filter(|_| is_cut)
            .map(|fault| format!("a general formula in it is not checked: {}", fault.message));
        // The series of a motion is only taken about rest.
        let is_steady =
            matches!(standing, Standing::Wrong(_) | Standing::Unreadable(_)) && interpreter.is_about_steady_motion();
        let standing = match standing {
            _ if is_steady => Standing::Aside(STEADY.into()),
            Standing::Wrong(link) if interpreter.is_about_unsolved_jump(link) => {
                Standing::Unreadable(Fault::new(entry.span, UNSOLVED))
            }
            Standing::Wrong(link) if interpreter.is_linear_model(link) => {
                Standing::Aside("it is a linear model, which is right for small motions".into())
            }
            standing => standing,
        };
        let otherwise = match standing {
            Standing::Wrong(link) => interpreter.otherwise(link),
            Standing::Suspect(_) if interpreter.loosely_named == Some(index) => Some(Standing::Definition),
            _ => None,
        };
        work.push(Judged {
            otherwise,
            is_beside_the_mode: interpreter.is_beside_the_mode(&statement, &standing),
            readings: if is_steady { Vec::new() } else { interpreter.readings(&statement, &standing) },
            rests_on: None,
            is_whole: !matches!(standing, Standing::Wrong(link) if interpreter.misreading(link).is_some()),
            caveat: is_steady.then(|| STEADY.into()),
            held: interpreter.held_momenta(),
            has_jump: interpreter.speaks_of_jump(&statement),
            is_integral: interpreter.is_constant_momentum(&statement),
            is_explained: true,
            line: line(entry.span),
            span: entry.span,
            cell: entry.context.cell,
            setting: entry.context.setting,
            statement,
            standing,
            skipped,
        });
    }
    interpreter.accept_shares(&mut work);
    interpreter.set_aside_other_mechanisms(&mut work);
    interpreter.settle_definitions(&mut work);
    interpreter.note_unchecked_reactions(&mut work);
    work
}

impl Interpreter<'_, '_> {
    /// Whether this is a plain file that writes `≈` in an equation of motion, and so means `=` exactly.
    fn marks_approximate_equations(&self) -> bool {
        let plain = self.entries.iter().filter(|entry| entry.context.setting == Setting::Line);
        let mut links = plain.flat_map(|entry| &entry.statement).flat_map(|statement| &statement.links);
        links.any(|&link| {
            link.relation == Relation::Approximate && self.mentions(link, &self.syntax.model.accelerations())
        })
    }

    /// The cues that `entry` gives by its mathematics, and those that it ends by bringing in a force or a damper.
    fn shown_by(&self, entry: &Entry) -> (Cues, Vec<Cue>) {
        let is_small = entry.context.setting != Setting::Line && self.small_angles(entry).next().is_some();
        let is_written = |symbols: &[Symbol]| {
            let has = |&(name, _): &(Id, u8)| {
                self.syntax
                    .scalar(name)
                    .and_then(|value| self.symbol(value))
                    .is_some_and(|symbol| symbols.contains(&symbol))
            };
            entry.context.setting != Setting::Inline && entry.mentions.iter().any(has)
        };
        let ended = [(Cue::Unforced, &self.inputs()), (Cue::Undamped, &self.dampers)]
            .into_iter()
            .filter(|(_, symbols)| is_written(symbols))
            .map(|(cue, _)| cue)
            .collect();
        (if is_small { Cues::only(Cue::SmallMotions) } else { Cues::default() }, ended)
    }

    fn is_nonlinear(&self, statement: &Statement) -> bool {
        let nodes = self.syntax.reach(statement.links.iter().map(|link| link.right), false);
        nodes.into_iter().any(|id| matches!(self.syntax.form(id), Form::Call(..)) && !self.is_constant(id))
    }
}

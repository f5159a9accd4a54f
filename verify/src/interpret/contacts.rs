//! Whether a statement can be about the mode at hand, in which some stops are closed and some frictions stick.
//!
//! A contact that holds a coordinate still takes every term in its rates out of the equations, and so hides every slip
//! in them. Such a mode counts only where the work speaks of it, as a linearization does.

use qddot_algebra::{Expr, Function};
use qddot_model::Constraint;

use super::cues::Cue;
use super::interpreter::Interpreter;
use crate::judge::Standing;
use crate::read::Setting;
use crate::syntax::{Form, Id, Link, Role, Statement};

impl<'m> Interpreter<'_, 'm> {
    /// The closed stops and the slips that stick, each with the words that speak of it.
    fn contacts(&self) -> Vec<(&'m Constraint, Cue)> {
        let (model, active) = (self.syntax.model, self.syntax.model.multipliers());
        let stops = model.stops.iter().map(|stop| (&stop.constraint, Cue::Closed));
        let slips = model.frictions.iter().flat_map(|friction| &friction.slips).map(|slip| (slip, Cue::Sticking));
        stops.chain(slips).filter(|(contact, _)| active.contains(&contact.multiplier)).collect()
    }

    /// Whether `statement` says nothing of this mode, even if it holds there.
    pub fn is_beside_the_mode(&mut self, statement: &Statement, standing: &Standing) -> bool {
        let contacts = self.contacts();
        if contacts.is_empty() || self.syntax.jump.is_some() {
            return false;
        }
        let (syntax, model, graph) = (&*self.syntax, self.syntax.model, self.syntax.graph());
        let links: Vec<_> = statement.links_and_name().collect();
        let names = |contact: &Constraint| links.iter().any(|&link| self.mentions(link, &[contact.multiplier]));
        let is_bare = |&link: &Link| {
            self.is_constant(link.right) && self.energies(link).is_empty() && !self.judge.has_idle_term(syntax, link)
        };
        let is_bare = statement.defines.is_none() && links.iter().all(is_bare);
        // `x' = 0` is the contact's own condition, and on a line of its own it announces the mode.
        if is_bare && !links.iter().any(|&link| self.mentions(link, &model.accelerations())) {
            if matches!(standing, Standing::Correct(_)) && !self.is_inline() {
                self.mode_stated_in = Some(self.entry().context.section);
            }
            return false;
        }
        let nodes = syntax.reach(links.iter().flat_map(|link| link.sides()), true);
        let is_zero = |id: Id| syntax.scalar(id).is_some_and(|value| self.vanishes(value));
        let is_of_sliding = nodes.iter().any(|&id| match *syntax.form(id) {
            Form::Call(Function::Sign, slip) => is_zero(slip) && contacts.iter().any(|&(_, cue)| cue == Cue::Sticking),
            _ => false,
        });
        let is_written =
            |&&id: &&Id| matches!(syntax.form(id), Form::Known { role: Role::Coordinate | Role::Speed(_), .. });
        let written: Vec<_> = nodes.iter().filter(is_written).filter_map(|&id| syntax.scalar(id)).collect();
        let is_idle = !is_bare
            && !written.is_empty()
            && written.iter().all(|&value| self.is_conserved(value))
            && !links.iter().any(|&link| self.mentions(link, &model.multipliers()));
        let is_frozen = model.rates().into_iter().all(|rate| self.vanishes(graph.symbol(rate)));
        let is_unspoken = |&(contact, cue): &(&Constraint, Cue)| {
            let holds_still = is_frozen || contact.row.iter().filter(|&&entry| entry != Expr::ZERO).count() == 1;
            let is_said = self.around().section.has(cue)
                || self.mode_stated_in == Some(self.entry().context.section)
                || self.entry().context.setting != Setting::Code && self.is_named_in_prose(contact);
            holds_still && !is_said && !names(contact) && !self.starts_closed(contact)
        };
        is_of_sliding || is_idle || contacts.iter().any(is_unspoken)
    }

    /// Whether the sentence that leads to the statement says "at the wall" or "on the floor" of `contact`.
    fn is_named_in_prose(&self, contact: &Constraint) -> bool {
        let before = self.entry().context.before.to_lowercase();
        ["at the", "on the", "against the"].iter().any(|lead| before.contains(&format!("{lead} {}", contact.name)))
    }

    /// A stop that the mechanism starts on, as a ball does on its lane, goes without saying.
    fn starts_closed(&self, contact: &Constraint) -> bool {
        let gap = contact
            .on_positions
            .zip(self.syntax.model.initial_values().ok())
            .and_then(|(gap, start)| self.syntax.graph().evaluate(&self.syntax.model.with_ties(&[gap]), &start).ok());
        gap.is_some_and(|gap| gap[0].abs() < 1e-9)
    }
}

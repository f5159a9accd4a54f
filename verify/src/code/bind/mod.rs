//! Which of the model's quantities each datum of a unit stands for.
//!
//! A name that spells a quantity settles it, so no slip is explained away by swapping two such names. For the other
//! data the likeliest meanings are tried first, and the first under which the unit's claims hold is taken. If there is
//! none, it is the one under which they come nearest to holding.

mod choices;
mod program;
mod search;

use rustc_hash::FxHashMap;

use super::claims::{Claim, Claims, Ground, Subject};
use super::quantity::Quantities;
use super::trace::{Key, Trace, Unit, Var};
use choices::Choice;
use program::Program;
pub(super) use search::Fit;

/// What a variable stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    Quantity(usize),
    /// Minus a parameter, as in `g = -9.81`.
    Opposite(usize),
    /// Its own formula or number; for an unknown, nothing.
    Own,
}

impl Meaning {
    pub fn place(self) -> Option<usize> {
        if let Self::Quantity(place) | Self::Opposite(place) = self { Some(place) } else { None }
    }
}

/// What was settled for the units before, which the next is likely to share.
#[derive(Default)]
pub(super) struct Memory {
    by_variable: FxHashMap<Var, Meaning>,
    by_name: FxHashMap<(String, Option<Key>), Meaning>,
    /// The work that searches have taken.
    work: usize,
}

pub(super) struct Binding {
    pub meanings: FxHashMap<Var, Meaning>,
    /// The data whose meanings rest on more than their spelling, in the file's order.
    pub assumed: Vec<Var>,
    /// Those for whose meanings nothing speaks but the claims.
    pub guessed: Vec<Var>,
    /// Those whose names do not tell one coordinate from another.
    pub vague: Vec<Var>,
    /// For each claim.
    pub fits: Vec<Fit>,
    /// For each claim, whether it is to be judged.
    pub kept: Vec<bool>,
    /// For each claim, whether it holds once the variables of the others have their true values.
    pub holds_alone: Vec<bool>,
}

pub(super) struct Binder<'a> {
    pub trace: &'a Trace<'a>,
    pub unit: &'a Unit,
    pub claims: &'a Claims,
    pub quantities: &'a Quantities,
    pub told: &'a dyn Fn(Var) -> Option<usize>,
}

impl Binder<'_> {
    pub fn bind(&self, memory: &mut Memory) -> Binding {
        let (choices, fixed) = self.choices(memory);
        let program = Program::new(self, &choices);
        let picks = search::best(self, &choices, &program, &mut memory.work);
        let meanings: Vec<_> = choices.iter().zip(&picks).map(|(choice, &pick)| choice.options[pick].0).collect();
        let fits = search::fits(self, &choices, &program, &meanings, &[]);
        let kept = self.kept(&fits);
        let truths = |left_out: Option<Var>| -> Vec<_> {
            let settled = self
                .claims
                .all
                .iter()
                .zip(&fits)
                .zip(&kept)
                .filter(|&((claim, _), &kept)| kept && claim.variable != left_out);
            settled.filter_map(|((claim, fit), _)| Some((claim.variable?, fit.subject?))).collect()
        };
        let holds_alone = (self.claims.all.iter().zip(&fits).enumerate())
            .map(|(place, (claim, fit))| {
                fit.holds
                    || kept[place]
                        && search::fits(self, &choices, &program, &meanings, &truths(claim.variable))[place].holds
            })
            .collect();
        let is_cut =
            |var| choices.iter().zip(&meanings).any(|(choice, meaning)| choice.var == var && *meaning != Meaning::Own);
        let used = self.trace.reach(self.claims.all.iter().map(|claim| claim.formula), is_cut);
        let is_used = |var: Var| {
            used.binary_search(&self.trace[var].node).is_ok()
                || self.claims.all.iter().any(|claim| claim.subject == Subject::RateOf(var))
        };
        let costly = |least: u32| -> Vec<_> {
            let is_costly = |(choice, pick): &(&Choice, &usize)| matches!(choice.options[**pick], (meaning, cost) if cost >= least && meaning != Meaning::Own);
            choices
                .iter()
                .zip(&picks)
                .filter(is_costly)
                .map(|(choice, _)| choice.var)
                .filter(|&var| is_used(var))
                .collect()
        };
        let [assumed, vague, guessed] = [1, choices::VAGUE, choices::BLIND].map(costly);
        let meanings: FxHashMap<_, _> = choices.iter().map(|choice| choice.var).zip(meanings).chain(fixed).collect();
        let is_confirmed = self
            .claims
            .all
            .iter()
            .zip(&fits)
            .any(|(claim, fit)| fit.is_near() && matches!(claim.subject, Subject::RateOf(_)) || fit.holds);
        for choice in choices.iter().filter(|choice| is_confirmed && meanings[&choice.var] != Meaning::Own) {
            memory.by_variable.insert(choice.var, meanings[&choice.var]);
            memory.by_name.insert(self.remembered_as(choice.var), meanings[&choice.var]);
        }
        Binding { assumed, guessed, vague, meanings, fits, kept, holds_alone }
    }

    /// Which claims stand. A variable that only seems to name a quantity is a step on the way to it, if a later
    /// formula that is made from it holds or is about the same quantity.
    fn kept(&self, fits: &[Fit]) -> Vec<bool> {
        let all = || self.claims.all.iter().zip(fits);
        let is_copy = |claim: &Claim| self.trace.variable(claim.formula).is_some();
        let inputs: Vec<_> = all().map(|(claim, _)| self.trace.variables_in([claim.formula])).collect();
        let stands = |(claim, fit): (&Claim, &Fit)| {
            let feeds = |(_, inputs): &(_, &Vec<Var>)| claim.variable.is_some_and(|var| inputs.contains(&var));
            let mut fed = all()
                .zip(&inputs)
                .filter(feeds)
                .map(|(other, _)| other)
                .filter(|(other, _)| !is_copy(other) && other.variable != claim.variable);
            let is_rival = |(other, its): (&Claim, &Fit)| {
                other.ground > claim.ground && its.subject == fit.subject || its.holds && its.subject == fit.subject
            };
            match claim.ground {
                _ if fit.holds => true,
                Ground::Use => true,
                Ground::Name => {
                    fit.subject.is_some()
                        && !fed
                            .any(|(other, its)| its.holds || its.subject == fit.subject && other.ground > Ground::Hint)
                }
                Ground::Hint => {
                    let is_acceleration =
                        fit.subject.is_some_and(|subject| self.quantities.all[subject].is_acceleration());
                    is_acceleration && fit.is_near() && fed.next().is_none() && !all().any(is_rival)
                }
            }
        };
        all().map(stands).collect()
    }

    fn remembered_as(&self, var: Var) -> (String, Option<Key>) {
        match &self.trace[var].parent {
            Some((parent, key @ Key::Index(_))) => (self.trace[*parent].name.to_string(), Some(key.clone())),
            _ => (self.trace[var].name.to_string(), None),
        }
    }
}

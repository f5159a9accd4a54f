//! Which of the model's quantities each datum of a unit stands for.
//!
//! A name that spells a quantity settles it, so no slip is explained away by swapping two such names. For the other
//! data the likeliest meanings are tried first, and the first under which the unit's claims hold is taken. If there is
//! none, it is the one under which they come nearest to holding.

mod choices;
mod groups;
mod program;
mod search;

use rustc_hash::FxHashMap;

use super::claims::{Claim, Claims, Ground, Subject};
use super::quantity::Quantities;
use super::trace::{Key, Trace, Unit, Var};
use program::Program;
pub(super) use search::Fit;

const MOST_TRACED: usize = 24;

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
    pub fn index(self) -> Option<usize> {
        if let Self::Quantity(index) | Self::Opposite(index) = self { Some(index) } else { None }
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
    /// Those for whose meanings neither their names speak nor a claim that holds.
    pub guessed: Vec<Var>,
    /// Those whose names do not tell one coordinate from another.
    pub vague: Vec<Var>,
    /// For each claim.
    pub fits: Vec<Fit>,
    /// For each claim, whether it is to be judged.
    pub kept: Vec<bool>,
    /// For each claim, whether it holds once the variables of the others have their true values.
    pub holds_alone: Vec<bool>,
    /// For each claim that fails only by terms in data that the model lacks, the first of those.
    pub extras: Vec<Option<Var>>,
    /// For each claim that fails only because some constants may be groups of parameters, those.
    pub groups: Vec<Vec<Var>>,
}

pub(super) struct Binder<'a> {
    pub trace: &'a Trace<'a>,
    pub unit: &'a Unit,
    pub claims: &'a Claims,
    pub quantities: &'a Quantities,
    pub told: &'a dyn Fn(Var) -> Option<usize>,
}

impl Binding {
    /// The accelerations that a claim holds for.
    pub fn accelerations<'a>(&'a self, quantities: &'a Quantities) -> impl Iterator<Item = usize> + 'a {
        self.fits
            .iter()
            .filter(|fit| fit.holds)
            .filter_map(|fit| fit.subject)
            .filter(|&it| quantities.all[it].is_acceleration())
    }

    pub fn has_failure(&self) -> bool {
        self.fits.iter().any(|fit| !fit.holds)
    }

    /// How well the claims about rates fit, in all.
    pub fn score(&self, quantities: &Quantities) -> i64 {
        let is_rate = |fit: &&Fit| fit.subject.is_some_and(|subject| quantities.all[subject].order > 0);
        self.fits
            .iter()
            .zip(&self.kept)
            .filter(|&(_, &kept)| kept)
            .map(|(fit, _)| fit)
            .filter(is_rate)
            .map(Fit::score)
            .sum()
    }
}

impl Binder<'_> {
    /// `None` if the file has taken all the work that it may.
    pub fn bind(&self, memory: &mut Memory) -> Option<Binding> {
        self.trace.afford(self.claims.all.len().pow(2) * 16).then_some(())?;
        let (choices, fixed) = self.choices(memory);
        let program = Program::new(self, &choices);
        let size = self.claims.all.len() * (program.len() + choices.len());
        self.trace.afford(size + choices.len().pow(2) * usize::from(size > 0)).then_some(())?;
        let picks = search::best(self, &choices, &program, &mut memory.work);
        let meanings: Vec<_> = choices.iter().zip(&picks).map(|(choice, &pick)| choice.options[pick].0).collect();
        let fits = search::fits(self, &choices, &program, &meanings, &[]);
        let meaning = |var| choices.iter().position(|choice| choice.var == var).map(|index| meanings[index]);
        let formulas = self.claims.all.iter().map(|claim| claim.formula);
        let used = self.trace.reach(formulas, |var| meaning(var).is_some_and(|meaning| meaning != Meaning::Own));
        let is_used = |var: Var| {
            used.binary_search(&self.trace[var].node).is_ok()
                || self.claims.all.iter().any(|claim| claim.subject == Subject::RateOf(var))
        };
        let costs = choices.iter().zip(&picks).map(|(choice, &pick)| (choice.var, choice.options[pick]));
        let bound: Vec<_> = costs.filter(|&(var, (meaning, _))| meaning != Meaning::Own && is_used(var)).collect();
        let whose = |test: &dyn Fn(Var, Meaning, u32) -> bool| -> Vec<_> {
            bound.iter().filter(|&&(var, (meaning, cost))| test(var, meaning, cost)).map(|&(var, _)| var).collect()
        };
        let held = self
            .claims
            .all
            .iter()
            .zip(&fits)
            .filter(|(claim, fit)| fit.holds && self.trace.datum(claim.formula).is_none())
            .map(|(claim, _)| claim);
        let mut borne_out = self.trace.variables_in(held.clone().map(|claim| claim.formula));
        borne_out
            .extend(held.filter_map(|claim| if let Subject::RateOf(var) = claim.subject { Some(var) } else { None }));

        let guessed = whose(&|var, _, cost| cost >= choices::BLIND && !borne_out.contains(&var));
        let vague = whose(&|var, meaning, _| self.spelling(var, meaning) >= choices::VAGUE);
        let kept = self.kept(&fits, &guessed);
        let groups = |(index, fit): (usize, &Fit)| match fit.subject.filter(|_| kept[index] && !fit.holds) {
            Some(subject) => {
                self.groups((&choices, &program, &meanings), (index, subject), &borne_out, &mut memory.work)
            }
            None => Vec::new(),
        };
        let groups: Vec<_> = fits.iter().enumerate().map(groups).collect();
        let standing = || self.claims.all.iter().zip(&kept).filter(|&(_, &kept)| kept).map(|(claim, _)| claim);
        let needed = self.trace.variables_in(standing().map(|claim| claim.formula));
        let assumed = whose(&|var, _, cost| {
            cost > 0
                && (needed.binary_search(&var).is_ok() || standing().any(|claim| claim.subject == Subject::RateOf(var)))
        });
        let holds_alone = |index: usize| {
            let own = self.claims.all[index].variable;
            let others = (0..fits.len()).filter(|&other| kept[other] && self.claims.all[other].variable != own);
            let truths: Vec<_> =
                others.filter_map(|other| self.claims.all[other].variable.zip(fits[other].subject.map(Some))).collect();
            search::fits(self, &choices, &program, &meanings, &truths)[index].holds
        };
        // Only the first of very many wrong claims are traced to the slips that they carry.
        let mut left = MOST_TRACED;
        let mut may_trace = || left.checked_sub(1).map(|less| left = less).is_some();
        let holds_alone = (0..fits.len())
            .map(|index| fits[index].holds || kept[index] && may_trace() && holds_alone(index))
            .collect();
        let lacking = choices
            .iter()
            .zip(&meanings)
            .filter(|(choice, meaning)| **meaning == Meaning::Own || guessed.contains(&choice.var));
        let zeros: Vec<_> = lacking
            .map(|(choice, _)| (choice.var, None))
            .filter(|&(var, _)| self.trace.is_datum(var) && is_used(var))
            .collect();
        let extra = |(index, fit): (usize, Fit)| {
            let data =
                (fit.holds && !fits[index].holds).then(|| self.trace.variables_in([self.claims.all[index].formula]))?;
            zeros.iter().map(|&(var, _)| var).find(|var| data.contains(var))
        };
        let extras =
            search::fits(self, &choices, &program, &meanings, &zeros).into_iter().enumerate().map(extra).collect();
        let confirms = |(claim, fit): (&Claim, &Fit)| fit.holds || fit.is_near() && claim.ground == Ground::Use;
        if self.claims.all.iter().zip(&fits).any(confirms) {
            for &(var, (meaning, _)) in &bound {
                memory.by_variable.insert(var, meaning);
                memory.by_name.insert(self.remembered_as(var), meaning);
            }
        }
        let meanings = choices.iter().map(|choice| choice.var).zip(meanings).chain(fixed).collect();
        Some(Binding { assumed, guessed, vague, meanings, fits, kept, holds_alone, extras, groups })
    }

    /// Which claims stand. A variable that only seems to name a quantity is a step on the way to it, if a later
    /// formula that is made from it holds or is about the same quantity.
    fn kept(&self, fits: &[Fit], guessed: &[Var]) -> Vec<bool> {
        let all = || self.claims.all.iter().zip(fits);
        let is_copy = |claim: &Claim| self.trace.variable(claim.formula).is_some();
        let inputs: Vec<_> = all().map(|(claim, _)| self.trace.variables_in([claim.formula])).collect();
        let stands = |(claim, fit): (&Claim, &Fit)| {
            let feeds =
                |(_, inputs): &(_, &Vec<Var>)| claim.variable.is_some_and(|var| inputs.binary_search(&var).is_ok());
            let mut fed = all()
                .zip(&inputs)
                .filter(feeds)
                .map(|(other, _)| other)
                .filter(|(other, _)| !is_copy(other) && other.variable != claim.variable);
            let is_rival =
                |(other, its): (&Claim, &Fit)| (other.ground > claim.ground || its.holds) && its.subject == fit.subject;
            match claim.ground {
                _ if fit.holds => true,
                // The rate of something that was only guessed to be of the model.
                _ if matches!(claim.subject, Subject::RateOf(var) if guessed.contains(&var))
                    && !fit.is_near()
                    && self.claims.state.is_empty() =>
                {
                    false
                }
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

//! Tries meanings in the order of their cost, within a fixed amount of work.

use super::choices::Choice;
use super::program::{Override, Program};
use super::{Binder, Meaning};
use crate::code::claims::{Claim, Ground, Subject};
use crate::code::quantity::Sort;

use crate::syntax::Energy;

/// The operations that the search may take, for one unit and for a file.
const UNIT_BUDGET: usize = 6_000_000;
pub(super) const FILE_BUDGET: usize = 30_000_000;
/// A unit with more data than this that their names do not settle takes the likeliest meanings.
const MOST_OPEN: usize = 64;

/// How well a claim agrees with the model.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::code) struct Fit {
    /// The quantity that it is about.
    pub subject: Option<usize>,
    pub holds: bool,
    /// Whether its formula has a value at all.
    pub is_defined: bool,
    /// 2 for each special state at which it holds, and 1 for each at which it does but for its sign.
    nearness: i64,
}

impl Fit {
    pub fn is_near(&self) -> bool {
        self.holds || self.nearness >= 2
    }

    pub fn is_very_near(&self) -> bool {
        self.holds || self.nearness >= 4
    }

    pub fn score(&self) -> i64 {
        if self.holds { 1000 } else { 4 * self.nearness + 20 * i64::from(self.is_defined && self.subject.is_some()) }
    }
}

/// How each claim fits under `meanings`.
pub(super) fn fits(
    binder: &Binder,
    choices: &[Choice],
    program: &Program,
    meanings: &[Meaning],
    overrides: &[Override],
) -> Vec<Fit> {
    let (all, samples) = (&binder.quantities.all, &binder.quantities.samples);
    let values: Vec<_> = samples.iter().map(|sample| program.run(meanings, overrides, sample)).collect();
    let agree = |a: f64, b: f64| {
        (a - b).is_finite() && (a - b).abs() <= binder.quantities.tolerance * a.abs().max(b.abs()) + 1e-13
    };
    let fit = |claim: usize, subject: usize| {
        let pairs = || values.iter().zip(samples).map(|(values, sample)| (values[claim], sample[subject]));
        let mut typical = pairs();
        let (Some(first), Some(second)) = (typical.next(), typical.next()) else {
            return Fit { subject: Some(subject), ..Fit::default() };
        };
        let has_free_zero = matches!(all[subject].sort, Sort::Energy(energy) if energy != Energy::Kinetic);
        let holds = agree(first.0, first.1) || has_free_zero && agree(first.0 - second.0, first.1 - second.1);
        let near = |(value, truth): (f64, f64)| match truth.is_finite() && truth.abs() > 1e-9 {
            true => i64::from(agree(value, truth)) + i64::from(agree(value.abs(), truth.abs())),
            false => 0,
        };
        Fit { subject: Some(subject), holds, is_defined: first.0.is_finite(), nearness: pairs().map(near).sum() }
    };
    let mut fits: Vec<Fit> = Vec::new();
    for (index, claim) in binder.claims.all.iter().enumerate() {
        let found = match &claim.subject {
            Subject::RateOf(var) => {
                let meaning = choices.iter().position(|choice| choice.var == *var).map(|choice| meanings[choice]);
                meaning.and_then(|meaning| all[meaning.index()?].rate).map(|subject| fit(index, subject))
            }
            Subject::Among(subjects) => {
                // Formulas that stand side by side are for different quantities.
                let earlier = || {
                    binder
                        .claims
                        .all
                        .iter()
                        .zip(&fits)
                        .filter(|(other, _)| other.subject == claim.subject && other.ground == claim.ground)
                };
                let is_taken =
                    |subject| earlier().rev().take(subjects.len() - 1).any(|(_, fit)| fit.subject == Some(subject));
                let all = subjects.iter().rev().map(|&subject| fit(index, subject));
                all.max_by_key(|fit| (fit.is_near().then(|| fit.score()), !fit.subject.is_some_and(is_taken)))
            }
        };
        fits.push(found.unwrap_or_default());
    }
    fits
}

struct Search<'a> {
    binder: &'a Binder<'a>,
    choices: &'a [Choice],
    program: &'a Program,
    /// The choices that have several options.
    open: Vec<usize>,
    /// Pairs of choices, of which the second must be the rate of the first.
    pairs: Vec<(usize, usize)>,
    picks: Vec<usize>,
    best: Option<(i64, Vec<usize>)>,
    is_done: bool,
    work: usize,
    budget: usize,
}

/// The option to take for each choice.
pub(super) fn best(binder: &Binder, choices: &[Choice], program: &Program, work: &mut usize) -> Vec<usize> {
    let index = |var| choices.iter().position(|choice| choice.var == var);
    let pairs = binder.claims.pairs.iter().filter_map(|&(of, rate)| index(of).zip(index(rate)));
    let pairs = pairs.filter(|&(of, rate)| !(choices[of].is_named && choices[rate].is_named)).collect();
    let open: Vec<_> = (0..choices.len()).filter(|&index| choices[index].options.len() > 1).take(MOST_OPEN).collect();
    let spread = |&index: &usize| choices[index].options.last().map_or(0, |last| last.1 - choices[index].options[0].1);
    let most: u32 = open.iter().map(spread).sum();
    let budget = UNIT_BUDGET.min(FILE_BUDGET.saturating_sub(*work)).max(UNIT_BUDGET / 100);
    let picks = vec![0; choices.len()];
    let mut search =
        Search { binder, choices, program, open, pairs, picks, best: None, is_done: false, work: 0, budget };
    search.first_fit();
    for extra in 0..=most {
        search.visit(0, extra);
    }
    *work += search.work;
    search.best.map_or(vec![0; choices.len()], |(_, picks)| picks)
}

impl Search<'_> {
    fn meaning(&self, choice: usize) -> Meaning {
        self.choices[choice].options[self.picks[choice]].0
    }

    /// Whether the open choice at `depth` agrees with those before it.
    fn is_consistent(&mut self, depth: usize) -> bool {
        self.work += 4 + depth;
        let (trace, own) = (self.binder.trace, self.open[depth]);
        let is_settled = |choice: usize| !self.open[depth + 1..].contains(&choice);
        let value = |choice: usize| trace[self.choices[choice].var].body.and_then(|body| trace.syntax.scalar(body));
        let clashes = |&other: &usize| {
            let is_cut = [own, other].iter().any(|&choice| !trace.is_datum(self.choices[choice].var));
            let is_twin = value(own).is_some() && value(own) == value(other);
            self.meaning(own).index().is_some()
                && self.meaning(own).index() == self.meaning(other).index()
                && !is_cut
                && !is_twin
        };
        let follows = |&(of, rate): &(usize, usize)| {
            let expected = self.meaning(of).index().and_then(|index| self.binder.quantities.all[index].rate);
            ![of, rate].contains(&own)
                || !is_settled(of)
                || !is_settled(rate)
                || expected == self.meaning(rate).index()
                || self.meaning(of) == Meaning::Own
                || self.meaning(rate) == Meaning::Own
        };
        !self.open[..depth].iter().any(clashes) && self.pairs.iter().all(follows)
    }

    /// Gives each choice in turn its cheapest option that is left, so that there is an answer whatever the budget.
    fn first_fit(&mut self) {
        for depth in 0..self.open.len() {
            let choice = self.open[depth];
            for pick in 0..self.choices[choice].options.len() {
                self.picks[choice] = pick;
                if self.is_consistent(depth) {
                    break;
                }
            }
        }
        self.weigh();
    }

    /// Tries every way to spend exactly `extra` more than the least on the choices from `depth` on.
    fn visit(&mut self, depth: usize, extra: u32) {
        let Some(&choice) = self.open.get(depth) else {
            return if extra == 0 {
                self.weigh()
            };
        };
        let options = &self.choices[choice].options;
        for (pick, &(_, cost)) in options.iter().enumerate() {
            let Some(left) =
                extra.checked_sub(cost - options[0].1).filter(|_| !self.is_done && self.work < self.budget)
            else {
                return;
            };
            self.picks[choice] = pick;
            if self.is_consistent(depth) {
                self.visit(depth + 1, left);
            }
        }
    }

    fn weigh(&mut self) {
        let claims = &self.binder.claims.all;
        let meanings: Vec<_> = (0..self.choices.len()).map(|choice| self.meaning(choice)).collect();
        let fits = fits(self.binder, self.choices, self.program, &meanings, &[]);
        self.work += (self.program.len() + 8 * claims.len()) * self.binder.quantities.samples.len();
        let cost: u32 = self.choices.iter().zip(&self.picks).map(|(choice, &pick)| choice.options[pick].1).sum();
        let weight = |(claim, fit): (&Claim, &Fit)| fit.score() * if claim.ground == Ground::Hint { 1 } else { 2 };
        let score = claims.iter().zip(&fits).map(weight).sum::<i64>() - 2 * i64::from(cost);
        if self.best.as_ref().is_none_or(|(best, _)| score > *best) {
            let firmest = claims.iter().map(|claim| claim.ground).max().map(|ground| ground.min(Ground::Name));
            self.is_done = claims.iter().zip(&fits).all(|(claim, fit)| fit.holds || Some(claim.ground) < firmest);
            self.best = Some((score, self.picks.clone()));
        }
    }
}

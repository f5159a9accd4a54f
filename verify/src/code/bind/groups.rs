//! Constants that may stand for a group of the model's parameters, as `mu` does for m₂/(m₁ + m₂).
//!
//! No one parameter makes a formula in such a constant true, and yet it may have no slip. That shows if the constant
//! has a value with which the formula holds at every state.

use qddot_algebra::{OrthonormalBasis, Spelling};

use super::choices::{BLIND, Choice, SURE};
use super::program::Program;
use super::search::FILE_BUDGET;
use super::{Binder, Meaning};
use crate::code::names::Parts;
use crate::code::quantity::Sort;
use crate::code::trace::Var;
use crate::syntax::Energy;

/// With more such constants in one formula, its values at a few states could be met by chance.
const MOST_GROUPS: usize = 5;
const MOST_STEPS: usize = 24;
/// Newton's method works on the logarithms of the values, so that none changes its sign. These are its starts.
const STARTS: [f64; 3] = [0.0, -1.5, 1.5];
const DIFFERENCE: f64 = 1e-6;
/// The least angle between two rows of slopes, which finite differences give to about six digits.
const LEAST_ANGLE: f64 = 1e-4;
/// Words for a constant that is made from several.
const COMBINING: [&str; 7] = ["tot", "sum", "ratio", "reduced", "eff", "over", "per"];

impl Binder<'_> {
    /// Whether the name and the value of `var` leave open that it is more than the one parameter that it was taken for.
    fn may_be_group(&self, var: Var, meaning: Meaning) -> bool {
        let quantity = meaning.index().map(|index| &self.quantities.all[index]);
        let is_constant = quantity.is_none_or(|quantity| matches!(quantity.sort, Sort::Parameter | Sort::Tied));
        if !is_constant || !self.trace.is_datum(var) || self.claims.state.contains(&var) {
            return false;
        }
        let (name, cost, value) = (Parts::of(&self.trace[var].name), self.spelling(var, meaning), self.value(var));
        let letters = name.letters.to_lowercase();
        // `mu` and `ml` only start as a mass does.
        let is_plain = cost < BLIND
            && (letters.len() == 1 || name.worded_kind().is_some())
            && Spelling::letter(&letters).is_none()
            && !COMBINING.iter().any(|word| letters.contains(word));
        let has_its_value = value.is_some() && value.map(f64::abs) == quantity.and_then(|quantity| quantity.default);
        cost > SURE && !is_plain && !has_its_value && value != Some(0.0)
    }

    /// The constants of the claim at `index`, which fails to be `subject`, that have values with which it is that.
    /// The variables that are `borne_out` keep their meanings.
    pub(super) fn groups(
        &self,
        (choices, program, meanings): (&[Choice], &Program, &[Meaning]),
        (index, subject): (usize, usize),
        borne_out: &[Var],
        work: &mut usize,
    ) -> Vec<Var> {
        let (quantities, used) = (self.quantities, self.trace.variables_in([self.claims.all[index].formula]));
        let is_open = |&choice: &usize| {
            let var = choices[choice].var;
            used.contains(&var) && !borne_out.contains(&var) && self.may_be_group(var, meanings[choice])
        };
        let open: Vec<_> = (0..choices.len()).filter(is_open).collect();
        let mut samples = quantities.samples[..quantities.alike].to_vec();
        samples.retain(|sample| sample[subject].is_finite());
        if !(1..=MOST_GROUPS).contains(&open.len()) || samples.len() <= open.len() || *work > FILE_BUDGET {
            return Vec::new();
        }
        // Each value follows the quantities' own in a sample.
        let mut meanings = meanings.to_vec();
        (quantities.all.len()..).zip(&open).for_each(|(place, &choice)| meanings[choice] = Meaning::Quantity(place));
        let guesses: Vec<_> = open.iter().map(|&choice| self.value(choices[choice].var).unwrap_or(1.0)).collect();
        let has_free_zero = matches!(quantities.all[subject].sort, Sort::Energy(energy) if energy != Energy::Kinetic);
        let error = |logarithms: &[f64], sample: &[f64]| {
            let values = guesses.iter().zip(logarithms).map(|(guess, by)| guess * by.exp());
            program.run(&meanings, &[], &Vec::from_iter(sample.iter().copied().chain(values)))[index] - sample[subject]
        };
        let mut errors = |logarithms: &[f64]| {
            *work += program.len() * samples.len();
            let offset = if has_free_zero { error(logarithms, &samples[0]) } else { 0.0 };
            Vec::from_iter(samples.iter().map(|sample| error(logarithms, sample) - offset))
        };
        let tolerance = quantities.tolerance * samples.iter().map(|sample| sample[subject].abs()).fold(0.0, f64::max);
        let found = STARTS.into_iter().find_map(|start| root(&mut errors, vec![start; open.len()], tolerance));
        // A value that serves for other parameters too is a mere number, and the code has another.
        let is_met = found.is_some_and(|found| error(&found, &quantities.varied).abs() > 10.0 * tolerance);
        open.into_iter().filter(|_| is_met).map(|choice| choices[choice].var).collect()
    }
}

/// Where Newton's method, from `at`, brings all `errors` within `tolerance`.
fn root(errors: &mut impl FnMut(&[f64]) -> Vec<f64>, mut at: Vec<f64>, tolerance: f64) -> Option<Vec<f64>> {
    for _ in 0..MOST_STEPS {
        let here = errors(&at);
        if here.iter().all(|error| error.abs() <= tolerance) {
            // A constant that runs off to zero only takes a term out.
            return at.iter().all(|logarithm| logarithm.abs() < 10.0).then_some(at);
        }
        let slopes = |unknown: usize| {
            let mut near = at.clone();
            near[unknown] += DIFFERENCE;
            Vec::from_iter(errors(&near).iter().zip(&here).map(|(there, here)| (there - here) / DIFFERENCE))
        };
        let (columns, mut planes) = (Vec::from_iter((0..at.len()).map(slopes)), OrthonormalBasis::default());
        for (row, error) in here.iter().enumerate() {
            planes.add(columns.iter().map(|column| column[row]).collect(), -error, LEAST_ANGLE);
        }
        let step = planes.nearest(vec![0.0; at.len()]);
        let longest = step.iter().map(|along| along.abs()).fold(1.0, f64::max);
        at.iter_mut().zip(step).for_each(|(logarithm, along)| *logarithm += along / longest);
    }
    None
}

//! Finding a written sum again in an expanded form, so that ½ k (r − l₀)² stays whole.

use std::cmp::Reverse;
use std::rc::Rc;

use super::FormulaWriter;
use super::layout::{self, Item};
use super::term::ACCELERATION;
use crate::number::bits;
use crate::simplify::budget::Outcome;
use crate::simplify::collections::aligned;
use crate::simplify::normal::{Atom, Fraction, Harmonic, Key, Polynomial};

/// Past this a form is unreadable either way.
const MOST_TERMS: usize = 300;
/// How many written sums are divided by, and how many of those that divide something are laid out.
const MOST_TRIALS: usize = 40;
const MOST_LAYOUTS: usize = 8;
/// The most bits in a whole coefficient of a sum that is kept, unless it is an offset such as r − 0.43.
const MOST_BITS: usize = 6;

impl FormulaWriter<'_> {
    /// Replaces `best` by a shorter layout of `fraction` with sums of up to `longest` terms kept whole, if there is
    /// one.
    pub(super) fn keep_sums_whole(&mut self, fraction: &Fraction, longest: usize, best: &mut Vec<Item>) -> Outcome<()> {
        if !(2..=MOST_TERMS).contains(&fraction.numerator.len()) {
            return Ok(());
        }
        let mut current = fraction.clone();
        for sum in self.promising_sums(&fraction.numerator, longest)? {
            let Some(gathered) = self.gather(&current.numerator, &sum)? else { continue };
            let candidate = current.with_numerator(gathered);
            let items = self.arrange(&candidate)?;
            if layout::length(&items) < layout::length(best) {
                (*best, current) = (items, candidate);
            }
        }
        Ok(())
    }

    /// The written sums that divide a part of `polynomial`, and save most terms.
    fn promising_sums(&mut self, polynomial: &Polynomial, longest: usize) -> Outcome<Vec<Rc<Polynomial>>> {
        let degrees = self.ring.degrees(polynomial);
        self.ring.meter.spend(self.ring.written_sums.items().len())?;
        let fits = |sum: &&Rc<Polynomial>| {
            sum.len() <= longest && aligned(&degrees, &self.ring.degrees(sum)).all(|(_, a, b)| a >= b)
        };
        let mut sums: Vec<_> = self.ring.written_sums.items().iter().filter(fits).cloned().collect();
        sums.sort_by_key(|sum| (sum.has_harmonics(), sum.len()));
        let mut promising = Vec::new();
        for sum in sums.into_iter().take(MOST_TRIALS) {
            if self.reads_well(&sum)?
                && let Some(gathered) = self.gather(polynomial, &sum)?
            {
                promising.push((gathered.len(), sum));
            }
        }
        promising.sort_by_key(|entry| entry.0);
        promising.truncate(MOST_LAYOUTS);
        // Taking q₁' + q₂' first would hide q₁' + q₂' + q₃'.
        promising.sort_by_key(|entry| Reverse(entry.1.len()));
        Ok(promising.into_iter().map(|entry| entry.1).collect())
    }

    /// Accelerations stand apart, and a sum of measured numbers would have to be scaled out of recognition.
    fn reads_well(&mut self, sum: &Polynomial) -> Outcome<bool> {
        let mut atoms = self.ring.degrees(sum).into_iter();
        let small =
            sum.terms().iter().all(|term| bits(&term.1) <= MOST_BITS) || matches!(sum.terms(), [(Key::ONE, _), _]);
        atoms.try_fold(small, |well, (atom, _)| Ok(well && self.atom(atom)?.level() < ACCELERATION))
    }

    /// `polynomial` with `sum` as an atom in each part that it divides. A part is the terms that agree in every atom
    /// outside `sum`.
    fn gather(&mut self, polynomial: &Polynomial, sum: &Polynomial) -> Outcome<Option<Polynomial>> {
        let (ring, harmonics) = (&mut self.ring, sum.has_harmonics());
        // The square of a sum with a root in it has lost the root's square, so it is no longer a multiple of the sum.
        let rooted = ring.degrees(sum).iter().any(|entry| matches!(ring.atoms[entry.0], Atom::Root(_)));
        let square = if rooted { ring.multiply(sum, sum)? } else { Polynomial::default() };
        let (divisor, power) = if square.len() < 2 { (sum, 1) } else { (&square, 2) };
        let atoms = ring.degrees(divisor);
        ring.meter.spend(polynomial.len())?;
        let parts = polynomial.parts(|key| {
            ((ring.outside(key.monomial, &atoms), if harmonics { Harmonic::ONE } else { key.harmonic }), key)
        });
        let (mut terms, mut found) = (Vec::new(), false);
        for (_, mut part) in parts {
            let count =
                if part.len() < sum.len() { 0 } else { power * ring.divide_out(&mut part, divisor, i32::MAX)? };
            if count > 0 {
                let whole = ring.atom(Atom::Whole(sum.clone()));
                let power = ring.power(&whole, count.unsigned_abs())?;
                (part, found) = (ring.multiply_out(&part, &power)?, true);
            }
            terms.extend_from_slice(part.terms());
        }
        Ok((found && terms.len() < polynomial.len()).then(|| terms.into_iter().collect()))
    }
}

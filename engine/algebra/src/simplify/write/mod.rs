//! From the normal form to what people read, or to what a machine evaluates.
//!
//! Harmonics become products (`harmonics`), which gives sorted terms (`term`); these are grouped (`layout`), with
//! written sums kept whole where that is shorter (`sums`), and become a formula (`render`) or code (`horner`).

mod harmonics;
mod horner;
mod layout;
mod render;
mod sums;
mod term;

use std::rc::Rc;

use dashu_base::Abs;
use rustc_hash::FxHashMap;

use super::budget::Outcome;
use super::collections::{Id, merged};
use super::normal::{Atom, Fraction, Harmonic, Key, Polynomial, Powers, Ring, split_square};
use crate::{Expr, Formula, Function, Rational};
use layout::Item;
use term::{ACCELERATION, Appearance, CONSTANT, Factor, FactorOrder, Level, Term};

/// Something in the ring that is written as one factor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Source {
    Atom(Id),
    Harmonic(Harmonic),
    Divisor(Id),
}

/// A ring, and how its parts have been written so far.
#[derive(Debug)]
pub(super) struct FormulaWriter<'g> {
    pub ring: Ring<'g>,
    factors: FxHashMap<Formula, Rc<Factor>>,
    written: FxHashMap<Source, Term>,
    base_orders: FxHashMap<Id, (Level, FactorOrder)>,
    known_products: FxHashMap<Polynomial, Rc<harmonics::Products>>,
}

impl<'g> FormulaWriter<'g> {
    pub fn new(ring: Ring<'g>) -> Self {
        let (factors, written, base_orders, known_products) = Default::default();
        Self { ring, factors, written, base_orders, known_products }
    }

    /// The textbook form.
    pub fn formula(&mut self, fraction: &Fraction) -> Outcome<Formula> {
        let mut items = self.arrange(fraction)?;
        // Out of budget, the search leaves the best layout that it has found, which is right as it stands.
        let _ = self.keep_sums_whole(fraction, fraction.numerator.len(), &mut items);
        Ok(render::sum(self.ring.graph, &items))
    }

    /// Each term on its own.
    pub fn expanded(&mut self, fraction: &Fraction) -> Outcome<Vec<Formula>> {
        let terms = self.terms_apart(fraction)?;
        Ok(terms.into_iter().map(|term| render::product(self.ring.graph, &term.into())).collect())
    }

    /// The form that takes few operations.
    pub fn code(&mut self, fraction: &Fraction) -> Outcome<Expr> {
        let terms = self.terms(fraction)?;
        horner::nest(self.ring.graph, &terms, &self.ring.meter)
    }

    /// The shorter of one quotient and several different ones. Accelerations never go over a denominator not theirs.
    fn arrange(&mut self, fraction: &Fraction) -> Outcome<Vec<Item>> {
        let apart = self.terms_apart(fraction)?;
        let items = layout::arrange(&apart, &self.ring.meter)?;
        if fraction.denominator.is_empty() || apart.iter().any(|term| term.level() >= ACCELERATION) {
            return Ok(items);
        }
        let together = self.terms(fraction)?;
        let quotient = vec![layout::quotient(&together, &self.ring.meter)?];
        let below = |item: &Item| item.term.factors.iter().filter(|factor| factor.1 < 0).cloned().collect::<Vec<_>>();
        let repeats = items.len() > 1 && items.iter().all(|item| below(item) == below(&quotient[0]));
        Ok(if repeats || layout::length(&quotient) <= layout::length(&items) { quotient } else { items })
    }

    /// Sorted terms, each over the whole denominator.
    fn terms(&mut self, fraction: &Fraction) -> Outcome<Vec<Term>> {
        let below = self.product(&Term::number(Rational::ONE), &fraction.denominator, Source::Divisor)?;
        let mut terms = Vec::new();
        for (monomial, harmonics) in fraction.numerator.parts(|key| (key.monomial, Key { monomial: 0, ..key })) {
            let start = Term::number(Rational::ONE).times(&below, -1);
            let atoms = self.product(&start, &self.ring.monomials.get(monomial), Source::Atom)?.with_roots_below();
            for (number, harmonics) in self.products(&harmonics)? {
                let term = self.product(&atoms.times(&Term::number(number), 1), &harmonics, Source::Harmonic)?;
                self.ring
                    .meter
                    .spend(1 + term.factors.iter().map(|factor| factor.0.appearance.length).sum::<usize>() / 4)?;
                terms.push(term);
            }
        }
        term::sort(&mut terms);
        Ok(terms)
    }

    /// Sorted terms, each over only as much of the denominator as does not divide the part that it belongs to.
    fn terms_apart(&mut self, fraction: &Fraction) -> Outcome<Vec<Term>> {
        let divisors = fraction.denominator.iter().map(|&(factor, _)| &self.ring.factors[factor]);
        let sums: Vec<_> = divisors.filter(|divisor| divisor.as_monomial().is_none()).collect();
        if sums.is_empty() {
            return self.terms(fraction);
        }
        let atoms = sums.iter().fold(Powers::new(), |all, sum| merged(&all, &self.ring.degrees(sum), |a, b| *a.max(b)));
        let mut terms = Vec::new();
        for (_, part) in fraction.numerator.parts(|key| (self.ring.outside(key.monomial, &atoms), key)) {
            let part = self.ring.cancel(part, &fraction.denominator)?;
            terms.extend(self.terms(&part)?);
        }
        term::sort(&mut terms);
        Ok(terms)
    }

    fn product<T: Copy>(&mut self, start: &Term, powers: &[(T, i32)], source: fn(T) -> Source) -> Outcome<Term> {
        powers.iter().try_fold(start.clone(), |product, &(part, exponent)| {
            let factor = self.write(source(part))?;
            self.ring.meter.allow_bits((crate::number::bits(&factor.number) - 2) * exponent.unsigned_abs() as usize)?;
            Ok(product.times(&factor, exponent))
        })
    }

    fn atom(&mut self, atom: Id) -> Outcome<Term> {
        self.write(Source::Atom(atom))
    }

    fn write(&mut self, source: Source) -> Outcome<Term> {
        if let Some(term) = self.written.get(&source) {
            return Ok(term.clone());
        }
        let term = match source {
            Source::Atom(atom) => self.write_atom(atom)?,
            Source::Harmonic(harmonic) => self.write_harmonic(harmonic)?,
            Source::Divisor(factor) => self.write_sum(&self.ring.factors.get(factor))?,
        };
        self.written.insert(source, term.clone());
        Ok(term)
    }

    /// `number` times the factor that reads as `formula`.
    fn factor(&mut self, number: Rational, formula: Formula, square: Option<Term>) -> Outcome<Term> {
        let id = self.factors.len();
        let factor = self.factors.entry(formula).or_insert_with_key(|formula| {
            Rc::new(Factor {
                id,
                formula: formula.clone(),
                appearance: Appearance::of(self.ring.graph, formula),
                square,
            })
        });
        self.ring.meter.allow_terms(factor.appearance.length / 8)?;
        Ok(Term { number, factors: vec![(factor.clone(), 1)] })
    }

    fn write_atom(&mut self, atom: Id) -> Outcome<Term> {
        let boxed = |writer: &mut Self, fraction| writer.formula(fraction).map(Box::new);
        let stored = self.ring.atoms.get(atom);
        let formula = match &*stored {
            Atom::Pi => Formula::Pi,
            Atom::Symbol(symbol) => Formula::Symbol(*symbol),
            Atom::Whole(sum) => return self.write_sum(sum),
            Atom::Root(radicand) => {
                let terms = self.terms(&radicand.clone().into())?;
                let (scale, _) = split_square(&term::common_number(&terms).abs());
                let inner = self.formula(&radicand.scaled(&(Rational::ONE / scale.sqr())).into())?;
                return self.write_root(atom, scale, Formula::Call(Function::Sqrt, Box::new(inner)));
            }
            Atom::Magnitude(inner) => {
                let (scale, inner) = self.scale_and_formula(inner)?;
                return self.write_root(atom, scale.abs(), Formula::Call(Function::Abs, Box::new(inner)));
            }
            Atom::Power(base, exponent) => Formula::Power(boxed(self, base)?, boxed(self, exponent)?),
            Atom::Call(function, a) => Formula::Call(*function, boxed(self, a)?),
            Atom::Call2(function, a, b) => Formula::Call2(*function, boxed(self, a)?, boxed(self, b)?),
            Atom::Apply(partial, arguments) => {
                Formula::Apply(partial.clone(), arguments.iter().map(|a| self.formula(a)).collect::<Outcome<_>>()?)
            }
        };
        self.factor(Rational::ONE, formula, None)
    }

    /// An atom that is `scale` times `formula`, and whose square is a polynomial.
    fn write_root(&mut self, atom: Id, scale: Rational, formula: Formula) -> Outcome<Term> {
        let square = self.ring.square_of(atom)?.unwrap_or_else(Polynomial::one);
        let (number, powers) = self.ring.factorise(&square)?;
        let square = self.product(&Term::number(number / scale.sqr()), &powers, Source::Divisor)?;
        self.factor(scale, formula, Some(square))
    }

    fn write_sum(&mut self, sum: &Polynomial) -> Outcome<Term> {
        if let [term] = &self.terms(&sum.clone().into())?[..] {
            return Ok(term.clone());
        }
        match self.scale_and_formula(sum)? {
            (scale, Formula::Negative(product)) => self.factor(-scale, *product, None),
            (scale, formula) => self.factor(scale, formula, None),
        }
    }

    /// `sum` as a number times a formula with its usual sign and size: r − l₀, x₁ − x₂, 1 − cos θ, l² − x².
    fn scale_and_formula(&mut self, sum: &Polynomial) -> Outcome<(Rational, Formula)> {
        let terms = self.terms(&sum.clone().into())?;
        let displacement = |term: &&Term| match &term.factors[..] {
            [(factor, 1)] => {
                factor.appearance.level > CONSTANT
                    && !matches!(factor.formula, Formula::Call(Function::Sin | Function::Cos, _))
            }
            _ => false,
        };
        let lead = terms.iter().find(displacement).unwrap_or(&terms[0]);
        let size = term::size(&terms);
        // A sum of plain numbers is written to be positive: 9π − 16.
        let is_negative = term::value(self.ring.graph, &terms).map_or(lead.is_negative(), |value| value < 0.0);
        let scale = if is_negative { -size } else { size };
        let mut items = layout::arrange(&term::divided(&terms, &Term::number(scale.clone())), &self.ring.meter)?;
        self.keep_sums_whole(&sum.scaled(&(Rational::ONE / &scale)).into(), sum.len() - 1, &mut items)?;
        Ok((scale, render::sum(self.ring.graph, &items)))
    }

    /// An angle starts with its first variable, taken as positive: θ₁ − θ₂, ω t + φ.
    fn write_harmonic(&mut self, harmonic: Harmonic) -> Outcome<Term> {
        let (mut terms, mut angle) = (Vec::new(), Fraction::default());
        for (base, multiple) in &self.ring.angles.get(harmonic.angle).0 {
            let part = self.ring.bases[*base].scaled(multiple);
            terms.extend(self.terms(&part)?);
            angle = self.ring.sum(&angle, &part)?;
        }
        term::sort(&mut terms);
        terms.sort_by_key(|term| (term.level() == CONSTANT, term.factors.iter().all(|x| x.0.formula == Formula::Pi)));
        let sign = Term::number(if terms[0].is_negative() { Rational::NEG_ONE } else { Rational::ONE });
        let mut items = layout::arrange(&term::divided(&terms, &sign), &self.ring.meter)?;
        if terms.iter().flat_map(|term| &term.factors).any(|factor| factor.1 > 1) {
            self.keep_sums_whole(&angle.scaled(&sign.number), angle.numerator.len() - 1, &mut items)?;
        }
        let (function, sign) =
            if harmonic.sine { (Function::Sin, sign.number) } else { (Function::Cos, Rational::ONE) };
        self.factor(sign, Formula::Call(function, Box::new(render::sum(self.ring.graph, &items))), None)
    }

    /// Where a base stands among the others: constants first, then variables in their order.
    fn base_order(&mut self, base: Id) -> Outcome<(Level, FactorOrder)> {
        if !self.base_orders.contains_key(&base) {
            let items = self.arrange(&self.ring.bases.get(base))?;
            let appearance = Appearance::of(self.ring.graph, &render::sum(self.ring.graph, &items));
            self.base_orders.insert(base, (appearance.level, appearance.order));
        }
        Ok(self.base_orders[&base].clone())
    }
}

//! Functions of normal forms: harmonics, roots and signs are worked out, and the rest become atoms.

use dashu_base::{Abs, Signed, SquareRoot, UnsignedAbs};
use dashu_int::UBig;

use super::{Angle, Atom, Fraction, Harmonic, Key, Polynomial, Ring};
use crate::simplify::budget::Outcome;
use crate::simplify::collections::{Id, half};
use crate::{BinaryFunction, Function, Rational, Sign};

/// A positive number as r² times a product of whole numbers, primes unless they are large.
pub fn split_square(number: &Rational) -> (Rational, Vec<UBig>) {
    let (mut rest, mut root) = (number.numerator().unsigned_abs() * number.denominator(), UBig::ONE);
    let mut others = Vec::new();
    for prime in [2u8, 3, 5, 7, 11, 13] {
        let count = rest.remove(&prime.into()).unwrap_or(0);
        root *= UBig::from(prime).pow(count / 2);
        others.extend((count % 2 == 1).then(|| prime.into()));
    }
    match rest.sqrt() {
        whole if whole.sqr() == rest => root *= whole,
        _ => others.push(rest),
    }
    (Rational::from_parts(root.into(), number.denominator().clone()), others)
}

fn as_small_integer(value: &Rational) -> Option<i32> {
    i32::try_from(value.numerator()).ok().filter(|whole| value.is_int() && whole.unsigned_abs() < 1 << 20)
}

impl Ring<'_> {
    pub fn call(&mut self, function: Function, a: &Fraction) -> Outcome<Fraction> {
        use Function::*;
        match (function, self.lone_atom(a).as_deref()) {
            (Sin | Cos, _) => self.sine_or_cosine(function == Sin, a),
            (Tan, _) => {
                let (sine, cosine) = (self.sine_or_cosine(true, a)?, self.sine_or_cosine(false, a)?);
                self.quotient(&sine, &cosine)
            }
            (Sqrt, _) => self.root(a),
            (Abs, _) => self.magnitude(a),
            (Sign, _) if let Some(sign) = self.sign(a) => Ok(Fraction::number(sign.into())),
            (Exp, Some(Atom::Call(Log, inner))) | (Log, Some(Atom::Call(Exp, inner))) => Ok(inner.clone()),
            _ if let Some(value) = a.as_number().and_then(|a| self.exact_value(function, a)) => Ok(value),
            _ => Ok(self.atom(Atom::Call(function, a.clone())).into()),
        }
    }

    fn exact_value(&self, function: Function, a: Rational) -> Option<Fraction> {
        self.graph.as_number(self.graph.call(function, self.graph.number(a))).map(Fraction::number)
    }

    pub fn call2(&mut self, function: BinaryFunction, a: &Fraction, b: &Fraction) -> Outcome<Fraction> {
        if function != BinaryFunction::Atan2 {
            let difference = self.sum(a, &b.negated())?;
            if let Some(sign) = self.sign(&difference) {
                return Ok(if (sign > 0) == (function == BinaryFunction::Max) { a.clone() } else { b.clone() });
            }
        }
        Ok(self.atom(Atom::Call2(function, a.clone(), b.clone())).into())
    }

    pub fn raise(&mut self, base: &Fraction, exponent: &Fraction) -> Outcome<Fraction> {
        match exponent.as_number().and_then(|exponent| as_small_integer(&(exponent / half()))) {
            Some(halves) if halves % 2 == 0 => self.whole_power(base, halves / 2),
            Some(halves) => {
                let root = self.root(base)?;
                self.whole_power(&root, halves)
            }
            None => Ok(self.atom(Atom::Power(base.clone(), exponent.clone())).into()),
        }
    }

    fn lone_atom(&self, a: &Fraction) -> Option<std::rc::Rc<Atom>> {
        let (monomial, coefficient) = a.as_polynomial()?.as_monomial()?;
        match self.monomials[monomial][..] {
            [(atom, 1)] if coefficient.is_one() => Some(self.atoms.get(atom)),
            _ => None,
        }
    }

    fn sine_or_cosine(&mut self, sine: bool, a: &Fraction) -> Outcome<Fraction> {
        let mut angle = Angle::default();
        for (key, coefficient) in a.numerator.terms() {
            let base = self.cancel(Polynomial::term(*key, Rational::ONE), &a.denominator)?;
            let (scale, primitive) = base.numerator.primitive();
            let base = self.bases.intern(base.with_numerator(primitive));
            self.meter.spend(angle.0.len())?;
            angle = angle.plus(coefficient, &Angle(vec![(base, scale)]));
        }
        self.harmonic_of(sine, angle)
    }

    fn harmonic_of(&mut self, sine: bool, angle: Angle) -> Outcome<Fraction> {
        if let [(base, multiple)] = &angle.0[..]
            && multiple.clone().abs().is_one()
            && let Some([cosine, opposite]) = self.undo_inverse(&self.bases.get(*base))?
        {
            return Ok(if sine { opposite.scaled(multiple) } else { cosine });
        }
        self.reducible |= !angle.multiple_of(Self::PI_BASE).is_zero();
        let harmonic = self.harmonic(sine, angle);
        let harmonic = self.reduce(harmonic)?;
        for (key, _) in harmonic.terms().iter().filter(|term| term.0.harmonic != Harmonic::ONE) {
            self.written_angles.intern(key.harmonic.angle);
        }
        Ok(harmonic.into())
    }

    /// The cosine and sine of an arcsine, arccosine or arctangent.
    fn undo_inverse(&mut self, angle: &Fraction) -> Outcome<Option<[Fraction; 2]>> {
        let one = Fraction::number(Rational::ONE);
        let (x, y) = match self.lone_atom(angle).as_deref() {
            Some(Atom::Call(function @ (Function::Asin | Function::Acos), side)) => {
                let square = self.product(side, side)?;
                let rest = self.sum(&one, &square.negated())?;
                let (side, other) = (side.clone(), self.root(&rest)?);
                return Ok(Some(if *function == Function::Acos { [side, other] } else { [other, side] }));
            }
            Some(Atom::Call(Function::Atan, y)) => (one, y.clone()),
            Some(Atom::Call2(BinaryFunction::Atan2, y, x)) if !y.numerator.is_empty() => (x.clone(), y.clone()),
            _ => return Ok(None),
        };
        let squares = (self.product(&x, &x)?, self.product(&y, &y)?);
        let sum = self.sum(&squares.0, &squares.1)?;
        let length = self.root(&sum)?;
        Ok(Some([self.quotient(&x, &length)?, self.quotient(&y, &length)?]))
    }

    /// Replaces the squares of roots and magnitudes, and takes quarter turns out of angles.
    pub(super) fn reduce(&mut self, mut polynomial: Polynomial) -> Outcome<Polynomial> {
        loop {
            let (mut terms, mut changed) = (Vec::new(), false);
            for (key, value) in polynomial.terms() {
                match self.reduction(*key)? {
                    Some((rest, factor)) => {
                        let product = self.multiply_out(&Polynomial::term(rest, value.clone()), &factor)?;
                        terms.extend_from_slice(product.terms());
                        changed = true;
                    }
                    None => terms.push((*key, value.clone())),
                }
            }
            if !changed {
                return Ok(polynomial);
            }
            polynomial = terms.into_iter().collect();
            self.meter.spend(polynomial.len())?;
            self.meter.allow_terms(polynomial.len())?;
        }
    }

    /// `key` as a simpler key times a polynomial.
    fn reduction(&mut self, key: Key) -> Outcome<Option<(Key, Polynomial)>> {
        for &(atom, _) in self.monomials.get(key.monomial).iter().filter(|entry| entry.1 > 1) {
            if let Some(square) = self.square_of(atom)?
                && let Some(monomial) = self.monomial_quotient(key.monomial, &vec![(atom, 2)])
            {
                return Ok(Some((Key { monomial, ..key }, square)));
            }
        }
        Ok(self.without_quarter_turns(key.harmonic).map(|value| (Key { harmonic: Harmonic::ONE, ..key }, value)))
    }

    /// The square of `atom`, if it can be written without it.
    pub fn square_of(&mut self, atom: Id) -> Outcome<Option<Polynomial>> {
        match &*self.atoms.get(atom) {
            Atom::Root(radicand) => Ok(Some(radicand.clone())),
            Atom::Magnitude(inner) => self.multiply_out(inner, inner).map(Some),
            _ => Ok(None),
        }
    }

    /// `harmonic` with less than π/2 in its angle, or its exact value; `None` if it is as simple as it gets.
    fn without_quarter_turns(&mut self, harmonic: Harmonic) -> Option<Polynomial> {
        let angle = self.angles.get(harmonic.angle);
        let (_, multiple) = angle.0.first().filter(|entry| entry.0 == Self::PI_BASE)?;
        let quarters = (multiple / half()).floor();
        if !quarters.is_zero() {
            let pi = Angle(vec![(Self::PI_BASE, half())]);
            let rest = angle.plus(&-Rational::from(quarters.clone()), &pi);
            // cos is sin a quarter turn on.
            let phase = quarters.unsigned_abs() % 4u8 + u8::from(!harmonic.sine);
            let turned = self.harmonic(phase.is_multiple_of(2), rest);
            return Some(if phase % 4 < 2 { turned } else { turned.negated() });
        }
        let radicand: u8 = match as_small_integer(&(Rational::ONE / multiple)).filter(|_| angle.0.len() == 1)? {
            6 if harmonic.sine => return Some(Polynomial::number(half())),
            3 if !harmonic.sine => return Some(Polynomial::number(half())),
            3 | 6 => 3,
            4 => 2,
            _ => return None,
        };
        Some(self.atom(Atom::Root(Polynomial::number(radicand.into()))).scaled(&half()))
    }

    pub fn has_phases(&self, polynomial: &Polynomial) -> bool {
        !self.reach(polynomial).multiple_of(Self::PI_BASE).is_zero()
    }

    /// The same value with multiples of π split from the angles, where identities such as Σ cos(θ + 2πk/3) = 0 show.
    pub fn split_phases(&mut self, polynomial: &Polynomial) -> Outcome<Polynomial> {
        let mut terms = Vec::new();
        for (key, value) in polynomial.terms() {
            let angle = self.angles.get(key.harmonic.angle);
            let rest = angle.without(Self::PI_BASE);
            let phase = angle.plus(&Rational::NEG_ONE, &rest);
            for phase_sine in [false, true] {
                let sign = if phase_sine && !key.harmonic.sine { -value } else { value.clone() };
                let (exact, other) = (self.harmonic(phase_sine, phase.clone()), key.harmonic.sine != phase_sine);
                let (exact, other) = (self.reduce(exact)?, self.harmonic(other, rest.clone()));
                let harmonic = self.multiply(&exact, &other)?;
                let term = Polynomial::term(Key { harmonic: Harmonic::ONE, ..*key }, sign);
                terms.extend_from_slice(self.multiply(&term, &harmonic)?.terms());
            }
        }
        Ok(terms.into_iter().collect())
    }

    fn root(&mut self, a: &Fraction) -> Outcome<Fraction> {
        let mut root = self.polynomial_root(&a.numerator)?;
        for &(factor, exponent) in &a.denominator {
            let factor = self.factors.get(factor);
            let below = match self.weak_sign(&factor) {
                _ if exponent % 2 == 0 => self.polynomial_magnitude(&factor)?,
                Some(1) => self.polynomial_root(&factor)?,
                _ => return Ok(self.atom(Atom::Call(Function::Sqrt, a.clone())).into()),
            };
            let power = self.whole_power(&below, if exponent % 2 == 0 { -exponent / 2 } else { -exponent })?;
            root = self.product(&root, &power)?;
        }
        Ok(root)
    }

    /// Squares and positive factors come out of the root.
    fn polynomial_root(&mut self, radicand: &Polynomial) -> Outcome<Fraction> {
        if radicand.is_empty() {
            return Ok(Fraction::default());
        }
        let (scale, powers) = self.factorise(radicand)?;
        let (mut outside, mut inside) = (Vec::new(), Polynomial::number(scale));
        for (factor, exponent) in powers {
            let factor = self.factors.get(factor);
            if exponent > 1 {
                let magnitude = self.polynomial_magnitude(&factor)?;
                outside.push(self.whole_power(&magnitude, exponent / 2)?.numerator);
            }
            match exponent % 2 {
                0 => {}
                _ if factor.len() == 1 && self.strict_sign(&factor) == Some(1) => {
                    outside.push(self.atom(Atom::Root(Polynomial::clone(&factor))));
                }
                _ => inside = self.multiply(&inside, &factor)?,
            }
        }
        let (square, primes) = split_square(&inside.primitive().0.abs());
        if inside.as_number().is_some_and(|number| number.is_positive()) {
            outside.extend(primes.into_iter().map(|prime| self.atom(Atom::Root(Polynomial::number(prime.into())))));
        } else {
            outside.push(self.atom(Atom::Root(inside.scaled(&(Rational::ONE / square.sqr())))));
        }
        Ok(outside.iter().try_fold(Polynomial::number(square), |root, factor| self.multiply(&root, factor))?.into())
    }

    fn magnitude(&mut self, a: &Fraction) -> Outcome<Fraction> {
        let mut magnitude = self.polynomial_magnitude(&a.numerator)?;
        for &(factor, exponent) in &a.denominator {
            let below = self.polynomial_magnitude(&self.factors.get(factor))?;
            let power = self.whole_power(&below, -exponent)?;
            magnitude = self.product(&magnitude, &power)?;
        }
        Ok(magnitude)
    }

    fn polynomial_magnitude(&mut self, a: &Polynomial) -> Outcome<Fraction> {
        if let Some(sign) = self.weak_sign(a) {
            return Ok(a.scaled(&sign.into()).into());
        }
        let (mut signed, _) = self.split_monomial(a);
        signed.retain(|&(atom, exponent)| self.power_sign(atom, exponent).is_some());
        let (scale, rest) = self.divide_by_monomial(a, &signed).unwrap_or_default().primitive();
        let (outside, inside) = (self.monomial(signed).scaled(&scale), self.atom(Atom::Magnitude(rest)));
        let outside = outside.scaled(&self.weak_sign(&outside).unwrap_or(1).into());
        Ok(self.multiply(&outside, &inside)?.into())
    }

    /// The sign that an atom's power has when it is not zero, and whether it never is.
    fn power_sign(&self, atom: Id, exponent: i32) -> Option<(i8, bool)> {
        let known = match &self.atoms[atom] {
            Atom::Pi | Atom::Call(Function::Exp | Function::Cosh, _) => Some((1, true)),
            Atom::Symbol(symbol) => {
                self.graph.info(*symbol).sign.map(|sign| (if sign == Sign::Positive { 1 } else { -1 }, true))
            }
            Atom::Root(inner) => Some((1, inner.len() == 1 && self.strict_sign(inner).is_some())),
            Atom::Magnitude(_) | Atom::Call(Function::Sqrt, _) => Some((1, false)),
            Atom::Power(_, exponent) if exponent.as_number().is_some_and(|n| !n.is_int()) => Some((1, false)),
            _ => None,
        };
        if exponent % 2 == 0 { Some((1, known.is_some_and(|known| known.1))) } else { known }
    }

    /// The sign that all terms share, and whether one of them is never zero.
    fn common_sign(&self, a: &Polynomial) -> Option<(i8, bool)> {
        let mut signs = a.terms().iter().map(|(key, value)| {
            let start = (key.harmonic == Harmonic::ONE).then_some((if value.is_negative() { -1 } else { 1 }, true))?;
            self.monomials[key.monomial].iter().try_fold(start, |(sign, strict), &(atom, exponent)| {
                self.power_sign(atom, exponent).map(|other| (sign * other.0, strict && other.1))
            })
        });
        let first = signs.next().unwrap_or(Some((0, true)))?;
        signs.try_fold(first, |(sign, strict), other| {
            other.filter(|other| other.0 == sign).map(|other| (sign, strict || other.1))
        })
    }

    fn weak_sign(&self, a: &Polynomial) -> Option<i8> {
        self.common_sign(a).map(|known| known.0)
    }

    fn strict_sign(&self, a: &Polynomial) -> Option<i8> {
        self.common_sign(a).filter(|known| known.1).map(|known| known.0)
    }

    fn sign(&self, a: &Fraction) -> Option<i8> {
        a.denominator.iter().try_fold(self.strict_sign(&a.numerator)?, |sign, &(factor, exponent)| {
            Some(if exponent % 2 == 0 { sign } else { sign * self.weak_sign(&self.factors[factor])? })
        })
    }
}

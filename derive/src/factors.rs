//! A written product taken apart, so that what several terms share can be drawn out or cancelled.

use qddot_algebra::{Formula, Function, Rational};

use crate::block::{is_zero, total};

/// A signed number times powers, in the order in which they were written.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Factors {
    pub number: Rational,
    pub powers: Vec<(Formula, i32)>,
}

impl Factors {
    pub fn of(formula: &Formula) -> Self {
        let one = Self { number: Rational::ONE, powers: Vec::new() };
        match formula {
            Formula::Number(number) => Self { number: number.clone(), ..one },
            Formula::Negative(inner) => Self { number: -Rational::ONE, ..one }.times(&Self::of(inner), 1),
            Formula::Product(factors) => factors.iter().fold(one, |all, factor| all.times(&Self::of(factor), 1)),
            Formula::Quotient(above, below) if !is_zero(below) => Self::of(above).times(&Self::of(below), -1),
            Formula::Power(base, exponent) if let Some(exponent) = small_integer(exponent) => {
                one.times(&Self::of(base), exponent)
            }
            other => Self { powers: vec![(other.clone(), 1)], ..one },
        }
    }

    pub fn is_one(&self) -> bool {
        self.number.is_one() && self.powers.is_empty()
    }

    /// This product times `other` to the power `exponent`.
    pub fn times(mut self, other: &Self, exponent: i32) -> Self {
        for _ in 0..exponent.abs() {
            self.number = if exponent > 0 { self.number * &other.number } else { self.number / &other.number };
        }
        for (base, power) in &other.powers {
            match self.powers.iter_mut().find(|own| own.0 == *base) {
                Some(own) => own.1 += power * exponent,
                None => self.powers.push((base.clone(), power * exponent)),
            }
        }
        self.powers.retain(|power| power.1 != 0);
        self
    }

    /// The powers that all of `terms` hold, and the greatest number that leaves them whole coefficients.
    pub fn common(terms: &[Self]) -> Self {
        let shared = |(base, first): &(Formula, i32)| {
            let power = terms.iter().try_fold(*first, |least, term| {
                let own = term.powers.iter().find(|own| own.0 == *base)?.1;
                (own.signum() == least.signum()).then(|| if own.abs() < least.abs() { own } else { least })
            });
            Some((base.clone(), power?))
        };
        let numbers = terms.iter().map(|term| magnitude(&term.number));
        let powers = terms.first().map(|first| first.powers.iter().filter_map(shared).collect()).unwrap_or_default();
        Self { number: numbers.reduce(common_measure).unwrap_or(Rational::ONE), powers }
    }

    /// The least product that clears the denominators of `terms`, numbers aside.
    pub fn denominator(terms: &[Self]) -> Self {
        let mut powers: Vec<(Formula, i32)> = Vec::new();
        for (base, power) in terms.iter().flat_map(|term| &term.powers).filter(|power| power.1 < 0) {
            match powers.iter_mut().find(|own| own.0 == *base) {
                Some(own) => own.1 = own.1.max(-power),
                None => powers.push((base.clone(), -power)),
            }
        }
        Self { number: Rational::ONE, powers }
    }

    pub fn formula(&self) -> Formula {
        let side = |number: Rational, sign: i32| {
            let power = |(base, power): &(Formula, i32)| match power.abs() {
                1 => base.clone(),
                power => Formula::Power(Box::new(base.clone()), Box::new(Formula::Number(power.into()))),
            };
            let mut own: Vec<_> = self.powers.iter().filter(|power| power.1.signum() == sign).collect();
            // Sines and cosines end a product, where they need no brackets.
            own.sort_by_key(|own| matches!(own.0, Formula::Call(Function::Sin | Function::Cos | Function::Tan, _)));
            own.sort_by_key(|own| sign < 0 && matches!(own.0, Formula::Sum(_)));
            let number = (!number.is_one() || own.is_empty()).then_some(Formula::Number(number));
            let mut factors: Vec<_> = number.into_iter().chain(own.into_iter().map(power)).collect();
            if factors.len() == 1 { factors.remove(0) } else { Formula::Product(factors) }
        };
        let number = magnitude(&self.number);
        let unsigned = if self.powers.iter().any(|power| power.1 < 0) {
            let below = if is_measured(&number) { Rational::ONE } else { number.denominator().clone().into() };
            Formula::Quotient(Box::new(side(number * &below, 1)), Box::new(side(below, -1)))
        } else {
            side(number, 1)
        };
        if self.number < Rational::ZERO { Formula::Negative(Box::new(unsigned)) } else { unsigned }
    }
}

fn small_integer(formula: &Formula) -> Option<i32> {
    let Formula::Number(number) = formula else { return None };
    i32::try_from(number.numerator()).ok().filter(|&power| number.is_int() && (1..=16).contains(&power))
}

fn magnitude(number: &Rational) -> Rational {
    if *number < Rational::ZERO { -number.clone() } else { number.clone() }
}

/// Whether it is a value such as 9.81, which is not taken apart.
fn is_measured(number: &Rational) -> bool {
    *number.denominator() > 48u8.into()
}

/// Euclid's algorithm. Measured values have none but 1.
fn common_measure(mut a: Rational, mut b: Rational) -> Rational {
    if a != b && (is_measured(&a) || is_measured(&b)) {
        return Rational::ONE;
    }
    while !b.is_zero() {
        let rest = &a - Rational::from((&a / &b).floor()) * &b;
        (a, b) = (b, rest);
    }
    a
}

/// The terms of `formula`, with its inner sums opened. Zero has none.
pub(crate) fn summands(formula: &Formula) -> Vec<Formula> {
    match formula {
        Formula::Sum(terms) => terms.iter().flat_map(summands).collect(),
        Formula::Negative(inner) => summands(inner).into_iter().map(opposite).collect(),
        _ if is_zero(formula) => Vec::new(),
        _ => vec![formula.clone()],
    }
}

pub(crate) fn opposite(formula: Formula) -> Formula {
    match formula {
        Formula::Negative(inner) => *inner,
        _ if is_zero(&formula) => formula,
        other => Formula::Negative(Box::new(other)),
    }
}

/// The sum of `terms`, led by one that is not negative if there is one.
pub(crate) fn led_by_plus(terms: impl IntoIterator<Item = Formula>) -> Formula {
    let mut terms: Vec<_> = terms.into_iter().flat_map(|term| summands(&term)).collect();
    if let Some(first) = terms.iter().position(|term| !matches!(term, Formula::Negative(_))) {
        terms[..=first].rotate_right(1);
    }
    total(terms)
}

/// What it takes to read `formula`: two for each symbol or whole number, one for a power or a function, and more for a
/// fraction in a bracket or in another fraction.
pub(crate) fn length(formula: &Formula) -> usize {
    fn within(formula: &Formula, fraction: usize) -> usize {
        let inside = |fraction| formula.parts().into_iter().map(|part| within(part, fraction)).sum::<usize>();
        match formula {
            Formula::Number(number) if !number.is_int() && !is_measured(number) => 4 + 2 * usize::from(fraction > 0),
            Formula::Power(base, exponent) if matches!(**exponent, Formula::Number(_)) => within(base, fraction) + 1,
            Formula::Call(..) => inside(0) + 1,
            Formula::Quotient(..) => inside(8) + fraction,
            // The coefficient of (J/R) θ'' is in no bracket that a sum has opened.
            Formula::Product(factors) => {
                let own =
                    |factor| within(factor, if matches!(factor, Formula::Sum(_)) { fraction.max(3) } else { fraction });
                factors.iter().map(own).sum()
            }
            _ => inside(fraction).max(2),
        }
    }
    within(formula, 0)
}

/// A sum with what its terms share drawn out, or over one denominator, if that is shorter. Of a product, each sum.
pub(crate) fn factored(formula: &Formula) -> Formula {
    let terms: Vec<_> = summands(formula).iter().map(Factors::of).collect();
    let forms = match &terms[..] {
        [] => Vec::new(),
        [product] if product.powers.iter().any(|power| matches!(power.0, Formula::Sum(_))) => {
            let one = Factors { number: product.number.clone(), powers: Vec::new() };
            let times = |all: Factors, (base, power): &(Formula, i32)| match base {
                Formula::Sum(_) if *power == 1 => all.times(&Factors::of(&drawn_out(base, true)), 1),
                _ => all.times(&Factors::of(base), *power),
            };
            vec![product.powers.iter().fold(one, times).formula()]
        }
        [_] => Vec::new(),
        _ => vec![drawn_out(formula, false)],
    };
    [formula.clone()].into_iter().chain(forms).min_by_key(length).unwrap_or_else(|| formula.clone())
}

/// The shortest product that equals `sum`. If it is `in_product`, a number that is drawn out costs little.
fn drawn_out(sum: &Formula, in_product: bool) -> Formula {
    let terms: Vec<_> = summands(sum).iter().map(Factors::of).collect();
    let common = Factors::common(&terms);
    let sign = if terms.iter().all(|term| term.number < Rational::ZERO) { -Rational::ONE } else { Rational::ONE };
    let rests: Vec<_> = terms.iter().map(|term| term.clone().times(&common, -1)).collect();
    // Only a sum is worth clearing the other denominators for, so that it is written once.
    let has_long_divisor = common.powers.iter().any(|(base, power)| *power < 0 && matches!(base, Formula::Sum(_)));
    let below = Factors::denominator(if has_long_divisor { &rests } else { &[] });
    let whole = Factors { number: &common.number * &sign, ..common.clone() };
    let mut factors = vec![(whole.clone(), Factors::denominator(&[])), (whole, below)];
    factors.extend((!in_product).then(|| (Factors { number: sign, ..common }, Factors::denominator(&[]))));
    let product = |(factor, below): (Factors, Factors)| {
        let rest = |term: &Factors| below.clone().times(&term.clone().times(&factor, -1), 1).formula();
        let rest = led_by_plus(terms.iter().map(rest));
        factor.times(&below, -1).times(&Factors::of(&rest), 1).formula()
    };
    factors.into_iter().map(product).min_by_key(length).unwrap_or_else(|| sum.clone())
}

//! Terms as a reader sees them, and the order in which a physicist writes their factors and themselves.

use std::cmp::{Ordering, Reverse};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use dashu_base::{Abs, Signed};

use crate::simplify::collections::{aligned, content, merged, raised};
use crate::{Formula, Function, Graph, Rational, Symbol};

/// How quickly something changes: 0 for a constant, 1 for a coordinate, and one more for each derivative.
pub type Level = u8;
pub const CONSTANT: Level = 0;
pub const POSITION: Level = 1;
pub const RATE: Level = 2;
pub const ACCELERATION: Level = 3;

/// What a factor looks like, in the order of writing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Numeric,
    Symbol,
    Sum,
    Function,
    Harmonic,
}

/// A factor's position in a product: m l x sin θ θ'. In print, the harmonics then move to the end.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FactorOrder {
    tier: Level,
    shape: Shape,
    symbols: Vec<(Level, i8, Symbol)>,
    function: Option<Function>,
}

/// What decides where a formula is sorted, and how long it counts as.
#[derive(Clone, Debug)]
pub struct Appearance {
    pub level: Level,
    pub order: FactorOrder,
    /// About two for each symbol.
    pub length: usize,
}

impl Appearance {
    pub fn of(graph: &Graph, formula: &Formula) -> Self {
        let (mut symbols, mut length, mut pending) = (Vec::new(), 0, vec![formula]);
        while let Some(formula) = pending.pop() {
            length += 1;
            match formula {
                Formula::Symbol(symbol) => {
                    let info = graph.info(*symbol);
                    symbols.push((if info.constant { CONSTANT } else { POSITION + info.primes }, info.rank, *symbol));
                    length += 1;
                }
                Formula::Apply(partial, arguments) => {
                    symbols.push((CONSTANT, 0, partial.function));
                    length += partial.differentiations().count();
                    pending.extend(arguments);
                }
                _ => pending.extend(formula.parts()),
            }
        }
        // a − b is as short as a + b.
        if let Formula::Sum(terms) = formula {
            length -= terms.iter().filter(|term| matches!(term, Formula::Negative(_))).count();
        }
        symbols.sort_unstable();
        symbols.dedup();
        let level = symbols.last().map_or(CONSTANT, |symbol| symbol.0);
        let function = if let Formula::Call(function, _) = formula { Some(*function) } else { None };
        let shape = match (formula, function) {
            (_, Some(Function::Sin | Function::Cos | Function::Tan)) => Shape::Harmonic,
            _ if symbols.is_empty() => Shape::Numeric,
            (Formula::Symbol(_), _) => Shape::Symbol,
            // Among constants a sum stands where its first symbol would: (m₁ + m₂) g, but m (l₁ + l₂).
            (Formula::Sum(_), _) if level == CONSTANT => Shape::Symbol,
            (Formula::Sum(_), _) => Shape::Sum,
            _ => Shape::Function,
        };
        let tier = if shape >= Shape::Function { level.max(POSITION) } else { level };
        // sin(ω t) goes by t, and not by ω.
        symbols.sort_by_key(|symbol| Reverse(symbol.0));
        Self { level, order: FactorOrder { tier, shape, symbols, function }, length }
    }
}

/// Something that is multiplied. There is one for each formula, and they are ordered as in a product.
#[derive(Debug)]
pub struct Factor {
    pub id: usize,
    pub formula: Formula,
    pub appearance: Appearance,
    /// The square of a root or a magnitude.
    pub square: Option<Term>,
}

impl PartialEq for Factor {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Factor {}

impl Hash for Factor {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl Ord for Factor {
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other {
            return Ordering::Equal;
        }
        (&self.appearance.order, self.appearance.length, self.id).cmp(&(
            &other.appearance.order,
            other.appearance.length,
            other.id,
        ))
    }
}

impl PartialOrd for Factor {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Factors in order, with their exponents, which are negative below the line.
pub type Factors = Vec<(Rc<Factor>, i32)>;

/// A number times powers of factors.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    pub number: Rational,
    pub factors: Factors,
}

impl Term {
    pub fn number(number: Rational) -> Self {
        Self { number, factors: Vec::new() }
    }

    pub fn is_negative(&self) -> bool {
        self.number.is_negative()
    }

    /// This term times a power of `other`.
    pub fn times(&self, other: &Self, exponent: i32) -> Self {
        let number = match exponent {
            _ if other.number.is_one() => self.number.clone(),
            1 => &self.number * &other.number,
            _ => &self.number * raised(&other.number, exponent),
        };
        Self { number, factors: merged(&self.factors, &other.factors, |a, b| a + b * exponent) }
    }

    pub fn level(&self) -> Level {
        self.factors.iter().map(|factor| factor.0.appearance.level).max().unwrap_or(CONSTANT)
    }

    /// The factors whose level is `wanted`.
    pub fn select(&self, wanted: impl Fn(Level) -> bool) -> Factors {
        self.factors.iter().filter(|factor| wanted(factor.0.appearance.level)).cloned().collect()
    }

    /// The same value with √p / p written as 1 / √p.
    pub fn with_roots_below(mut self) -> Self {
        for (root, _) in self.factors.clone() {
            let Some(square) = root.square.as_ref().filter(|square| !square.factors.is_empty()) else { continue };
            let below = |term: &Self| {
                aligned(&square.factors, &term.factors).all(|(_, a, b)| a.is_none_or(|a| b.is_some_and(|b| a + b <= 0)))
            };
            while below(&self) {
                self =
                    self.times(square, 1).times(&Self { number: Rational::ONE, factors: vec![(root.clone(), 1)] }, -2);
            }
        }
        self
    }

    /// Accelerations, then products of rates, then the rest from the simplest up.
    fn rank(&self) -> impl Ord + use<> {
        let part = |wanted: fn(Level) -> bool| {
            let factors = self.select(wanted);
            let degree: i32 = factors.iter().map(|factor| factor.1.abs()).sum();
            (degree, factors.into_iter().map(|(factor, exponent)| (factor, Reverse(exponent))).collect::<Vec<_>>())
        };
        let (accelerations, rates) = (part(|level| level >= ACCELERATION), part(|level| level == RATE));
        let slow = (part(|level| level == POSITION), part(|level| level == CONSTANT));
        (Reverse(self.level().max(POSITION)), accelerations, Reverse(rates.0), rates.1, slow)
    }
}

pub fn sort(terms: &mut [Term]) {
    terms.sort_by_cached_key(Term::rank);
}

/// The sum of `terms`, if they hold no symbol.
pub fn value(graph: &Graph, terms: &[Term]) -> Option<f64> {
    let factor = |(factor, power): &(Rc<Factor>, i32)| {
        let expr = factor.appearance.order.symbols.is_empty().then(|| factor.formula.to_expr(graph))?;
        Some(graph.evaluate(&[expr], &crate::Values::default()).ok()?[0].powi(*power))
    };
    let term =
        |term: &Term| Some(term.factors.iter().map(factor).product::<Option<f64>>()? * term.number.to_f64().value());
    terms.iter().map(term).sum()
}

pub fn divided(terms: &[Term], divisor: &Term) -> Vec<Term> {
    terms.iter().map(|term| term.times(divisor, -1)).collect()
}

/// The number worth taking out of a sum: the ½ of ½ a + b, but not the 0.01 of 0.35 a + 1.27 b.
pub fn common_number(terms: &[Term]) -> Rational {
    let size = content(terms.iter().map(|term| &term.number));
    let matching = terms.iter().filter(|term| term.number.clone().abs() == size).count();
    let are_small = terms.iter().all(|term| (&term.number / &size).abs() <= 16.into());
    let plain = size.is_int()
        || matching == terms.len()
        || matching > 0
            && u8::try_from(size.denominator())
                .is_ok_and(|parts| matches!(parts, 2 | 3 | 4 | 6 | 12) || are_small && !matches!(parts, 10 | 100..));
    let size = if plain { size } else { Rational::ONE };
    let negatives = terms.iter().filter(|term| term.is_negative()).count();
    if 2 * negatives > terms.len() && terms[0].is_negative() { -size } else { size }
}

/// What to divide a sum by to give it small whole coefficients, or else short decimals and a 1.
pub fn natural_size(terms: &[Term]) -> Option<Rational> {
    let size = content(terms.iter().map(|term| &term.number));
    let ratios = |size: &Rational| terms.iter().map(|term| (&term.number / size).abs()).collect::<Vec<_>>();
    if ratios(&size).iter().all(|ratio| *ratio <= 16.into()) {
        return Some(size);
    }
    let shift = raised(&10.into(), 6);
    let mut sizes = terms.iter().map(|term| term.number.clone().abs());
    sizes.find(|size| ratios(size).iter().all(|ratio| (ratio * &shift).is_int()))
}

/// What to divide any sum by. Failing a natural size, its coefficients become decimals below 10.
pub fn size(terms: &[Term]) -> Rational {
    natural_size(terms).unwrap_or_else(|| {
        let size = content(terms.iter().map(|term| &term.number));
        let digits = terms.iter().map(|term| (&term.number / &size).abs().to_string().len()).max().unwrap_or(1);
        size * raised(&10.into(), digits as i32 - 1)
    })
}

/// What all of `terms` have in common.
pub fn common(terms: &[Term]) -> Term {
    let shared = |a: &i32, b: &i32| if a.signum() == b.signum() { a.signum() * a.abs().min(b.abs()) } else { 0 };
    let first = terms.first().map(|term| term.factors.clone()).unwrap_or_default();
    let factors = terms.iter().skip(1).fold(first, |common, term| merged(&common, &term.factors, shared));
    Term { number: common_number(terms), factors }
}

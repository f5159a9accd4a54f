//! Where the brackets go: sorted terms in, the shortest of a few natural groupings out.

use dashu_base::Abs;

use super::term::{self, ACCELERATION, CONSTANT, Factors, Level, POSITION, RATE, Term};
use crate::simplify::budget::{Outcome, WorkCounter};
use crate::simplify::collections::{grouped, half, merged};
use crate::{Formula, Rational};

/// A term times powers of bracketed sums.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub term: Term,
    pub sums: Vec<(Vec<Item>, i32)>,
}

impl From<Term> for Item {
    fn from(term: Term) -> Self {
        Self { term, sums: Vec::new() }
    }
}

/// Ways to split a term into the part to collect by and its coefficient, the most usual first.
const COLLECTED: [fn(Level) -> bool; 4] =
    [|level| level >= RATE, |level| level >= POSITION, |level| level == POSITION, |level| level == CONSTANT];

impl Item {
    fn varies(&self) -> bool {
        self.term.level() > CONSTANT || self.inner().any(Self::varies)
    }

    fn inner(&self) -> impl Iterator<Item = &Self> {
        self.sums.iter().flat_map(|sum| &sum.0)
    }

    pub fn divides(&self) -> bool {
        self.term.factors.iter().any(|factor| factor.1 < 0)
    }

    fn holds_quotient(&self) -> bool {
        self.inner().any(|item| item.divides() || item.holds_quotient())
    }

    /// The cost of a layout: about two for each symbol, and more for what a textbook avoids.
    fn length(&self) -> usize {
        let Term { number, factors } = &self.term;
        let bare = factors.is_empty() && self.sums.is_empty();
        let number = if number.is_int() { usize::from(bare || !number.clone().abs().is_one()) } else { 2 };
        let symbols: usize =
            factors.iter().map(|(factor, power)| factor.appearance.length + usize::from(*power != 1)).sum();
        let left_inside = |factor| self.inner().any(|item| item.term.factors.iter().any(|other| other.0 == factor));
        let split_powers = factors.iter().filter(|factor| left_inside(factor.0.clone())).count();
        let stacked = self.divides() && self.holds_quotient();
        let brackets: usize = self.sums.iter().map(|(sum, _)| length(sum) + bracket_length(sum)).sum();
        number + symbols + brackets + 4 * split_powers + 12 * usize::from(stacked)
    }
}

/// Brackets round a constant or round r − l₀ are nearly free. Others are not, least of all when nested.
fn bracket_length(sum: &[Item]) -> usize {
    let nested = sum.iter().filter(|item| !item.sums.is_empty());
    let charge = |item: &Item| if item.inner().any(Item::varies) { 6 } else { 2 };
    let idle =
        |item: &&Item| matches!(&item.term.factors[..], [(factor, 1)] if matches!(factor.formula, Formula::Sum(_)));
    let idle_brackets = sum.iter().filter(|item| item.sums.is_empty()).filter(idle).count();
    let simple = sum.iter().all(|item| item.term.factors.len() <= 1) || !sum.iter().any(Item::varies);
    (if simple { 1 } else { 3 }) + nested.map(charge).sum::<usize>().min(12) + 8 * idle_brackets
}

/// How hard a sum is to read.
pub fn length(items: &[Item]) -> usize {
    items.iter().map(Item::length).sum()
}

fn flat(terms: &[Term]) -> Vec<Item> {
    terms.iter().cloned().map(Item::from).collect()
}

fn shortest(candidates: impl IntoIterator<Item = Vec<Item>>) -> Vec<Item> {
    candidates.into_iter().min_by_key(|items| length(items)).unwrap_or_default()
}

/// A whole expression. In an equation of motion each acceleration, the rates and the rest stand apart.
pub fn arrange(terms: &[Term], meter: &WorkCounter) -> Outcome<Vec<Item>> {
    if terms.iter().all(|term| term.level() < ACCELERATION) {
        return block(terms, meter);
    }
    let label = |term: &Term| (term.level().max(POSITION), term.select(|level| level >= ACCELERATION));
    let mut items = Vec::new();
    for ((level, _), terms) in grouped(terms.iter().map(|term| (label(term), term.clone()))) {
        items.extend(if level >= ACCELERATION { vec![product(&terms, meter)?] } else { block(&terms, meter)? });
    }
    Ok(items)
}

/// A sum, with its common factor taken out if that is shorter.
fn block(terms: &[Term], meter: &WorkCounter) -> Outcome<Vec<Item>> {
    if terms.len() < 2 {
        return Ok(flat(terms));
    }
    let (common, whole) = (term::common(terms), product(terms, meter)?);
    if common.factors.iter().any(|factor| factor.1 < 0 && factor.0.appearance.length > 2) && !whole.holds_quotient() {
        return Ok(vec![whole]);
    }
    let factored = !common.factors.is_empty() || !matches!(whole.sums[..], [(_, 1)]);
    Ok(shortest([sum(terms, meter)?].into_iter().chain(factored.then(|| vec![whole]))))
}

/// `terms` as one item, over their least common denominator.
pub fn quotient(terms: &[Term], meter: &WorkCounter) -> Outcome<Item> {
    let factors = terms.iter().fold(Factors::new(), |below, term| merged(&below, &term.factors, |a, b| *a.min(b)));
    let below = Term { number: Rational::ONE, factors };
    let above = product(&term::divided(terms, &below), meter)?;
    Ok(Item { term: above.term.times(&below, 1), ..above })
}

/// `terms` as one item.
pub fn product(terms: &[Term], meter: &WorkCounter) -> Outcome<Item> {
    if let [term] = terms {
        return Ok(term.clone().into());
    }
    meter.spend(2 * terms.len())?;
    let common = term::common(terms);
    let rest = term::divided(terms, &common);
    if let Some((scale, root)) = square_root(&rest) {
        return Ok(Item { term: common.times(&Term::number(scale), 1), sums: vec![(flat(&root), 2)] });
    }
    if let Some([a, b]) = COLLECTED[..2].iter().find_map(|&collected| two_factors(&rest, collected)) {
        let (mut a, b) = (product(&a, meter)?, product(&b, meter)?);
        a.sums.extend(b.sums);
        return Ok(Item { term: common.times(&a.term, 1).times(&b.term, 1), sums: a.sums });
    }
    let mut inner = sum(&rest, meter)?;
    let mut shared = Vec::new();
    if inner.iter().all(|item| item.sums == inner[0].sums) {
        inner.iter_mut().for_each(|item| shared = std::mem::take(&mut item.sums));
    }
    shared.insert(0, (inner, 1));
    Ok(Item { term: common, sums: shared })
}

/// `terms` as two or more items.
fn sum(terms: &[Term], meter: &WorkCounter) -> Outcome<Vec<Item>> {
    if terms.len() < 3 {
        return Ok(flat(terms));
    }
    meter.spend(4 * terms.len())?;
    let mut partitions: Vec<Vec<Vec<usize>>> = Vec::new();
    let mut offer = |partition: Vec<Vec<usize>>| {
        if (2..terms.len()).contains(&partition.len()) && !partitions.contains(&partition) {
            partitions.push(partition);
        }
        partitions.len()
    };
    let natural = COLLECTED.iter().map(|&collected| offer(bundles(terms, collected))).last();
    if natural == Some(0) || terms.len() <= 8 {
        offer(by_frequent_factors(terms, meter)?);
    }
    let mut candidates = vec![flat(terms)];
    for partition in partitions {
        let mut items = Vec::new();
        for part in partition {
            let part: Vec<_> = part.iter().map(|&index| terms[index].clone()).collect();
            items.extend(shortest([flat(&part), vec![product(&part, meter)?]]));
        }
        candidates.push(items);
    }
    Ok(shortest(candidates))
}

/// The indices of the terms that share each collected part.
fn rows(terms: &[Term], collected: fn(Level) -> bool) -> Vec<(Factors, Vec<usize>)> {
    grouped(terms.iter().enumerate().map(|(index, term)| (term.select(collected), index)))
}

/// The coefficient of a row, scaled to start with 1.
fn coefficient(terms: &[Term], row: &[usize], collected: fn(Level) -> bool) -> Vec<Term> {
    let part = |term: &Term| Term {
        number: &term.number / &terms[row[0]].number,
        factors: term.select(|level| !collected(level)),
    };
    row.iter().map(|&index| part(&terms[index])).collect()
}

/// The rows, with those joined whose coefficients are in proportion.
fn bundles(terms: &[Term], collected: fn(Level) -> bool) -> Vec<Vec<usize>> {
    let labelled = rows(terms, collected).into_iter().map(|(_, row)| {
        let coefficient = coefficient(terms, &row, collected);
        let bare = coefficient.iter().all(|term| term.factors.is_empty());
        ((coefficient, bare.then_some(row[0])), row)
    });
    let join = |(_, rows): (_, Vec<Vec<usize>>)| {
        let mut indices = rows.concat();
        indices.sort_unstable();
        indices
    };
    grouped(labelled).into_iter().map(join).collect()
}

/// `terms` as (a + b)(x + y).
fn two_factors(terms: &[Term], collected: fn(Level) -> bool) -> Option<[Vec<Term>; 2]> {
    let rows = (terms.len() >= 4).then(|| rows(terms, collected)).filter(|rows| rows.len() > 1)?;
    let primitive = |row: &[usize]| {
        let coefficient = coefficient(terms, row, collected);
        term::divided(&coefficient, &Term { number: Rational::ONE, ..term::common(&coefficient) })
    };
    let first = rows.iter().all(|row| row.1.len() == rows[0].1.len()).then(|| primitive(&rows[0].1))?;
    let alike = first.len() > 1 && rows.iter().all(|row| primitive(&row.1) == first);
    let first = term::divided(&first, &Term::number(alike.then(|| term::natural_size(&first))??));
    let second = rows.iter().map(|(_, row)| terms[row[0]].times(&first[0], -1)).collect();
    Some([first, second])
}

/// Takes the terms that hold the factor which saves most, then does the same with the rest.
fn by_frequent_factors(terms: &[Term], meter: &WorkCounter) -> Outcome<Vec<Vec<usize>>> {
    let (mut left, mut parts): (Vec<_>, Vec<Vec<usize>>) = ((0..terms.len()).collect(), Vec::new());
    loop {
        meter.spend(left.len())?;
        let uses = left.iter().flat_map(|&index| terms[index].factors.iter().map(move |x| ((&x.0, x.1 > 0), index)));
        let shared = grouped(uses).into_iter().filter(|(_, users)| (2..terms.len()).contains(&users.len()));
        let saving =
            |factor: &term::Factor, users: &[usize]| std::cmp::Reverse((users.len() - 1) * factor.appearance.length);
        let Some((_, users)) = shared.min_by_key(|((factor, _), users)| (saving(factor, users), *factor)) else {
            break;
        };
        left.retain(|index| users.binary_search(index).is_err());
        parts.push(users);
    }
    parts.extend(left.into_iter().map(|index| vec![index]));
    parts.sort_unstable();
    Ok(parts)
}

/// Three terms as a number times (a + b)².
fn square_root(terms: &[Term]) -> Option<(Rational, Vec<Term>)> {
    let [a, b, c] = terms else { return None };
    [(a, b, c), (a, c, b), (b, a, c)].into_iter().find_map(|(first, middle, last)| {
        let halved = first.factors.iter().map(|(factor, power)| (power % 2 == 0).then(|| (factor.clone(), power / 2)));
        let x = Term { number: Rational::ONE, factors: halved.collect::<Option<_>>()? };
        let y = middle.times(&x, -1).times(&Term::number(half() / &first.number), 1);
        let turned = y.is_negative() && x.level() < y.level();
        let root = (Term::number(first.number.clone()).times(&y, 2) == *last).then_some([x, y])?;
        let size = term::size(&root);
        Some((&first.number * size.sqr(), term::divided(&root, &Term::number(if turned { -size } else { size }))))
    })
}

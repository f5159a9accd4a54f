//! A sum of products as few new nodes as can be found: by factoring, and by using what is computed anyway.

use std::cmp::Reverse;

use qddot_algebra::Residue;
use rustc_hash::FxHashMap;

use super::dag::{Associative, Dag, Ref};
use super::expand::Term;

/// In how many places each sum or product of two values could be used.
#[derive(Default)]
pub struct PairCounts(FxHashMap<Residue, u32>);

impl PairCounts {
    pub fn note(&mut self, dag: &Dag, terms: &[Term]) {
        let mut pairs = |join: Associative, values: &[Residue]| {
            for (index, &a) in values.iter().enumerate() {
                values[..index].iter().for_each(|&b| *self.0.entry(join.apply(a, b).unsigned()).or_default() += 1);
            }
        };
        pairs(Associative::Sum, &terms.iter().map(|term| value(dag, term)).collect::<Vec<_>>());
        for term in terms.iter().filter(|term| term.parts().count() > 1) {
            pairs(Associative::Product, &term.parts().map(|part| dag.value(part)).collect::<Vec<_>>());
        }
    }

    fn of(&self, value: Residue) -> u32 {
        self.0.get(&value.unsigned()).copied().unwrap_or(0)
    }
}

fn value(dag: &Dag, term: &Term) -> Residue {
    term.factors().iter().fold(dag.value(term.coefficient), |product, &factor| product * dag.value(factor))
}

/// Builds the sum of `terms` on trial.
pub fn sum(dag: &mut Dag, pair_counts: &PairCounts, mut terms: Vec<Term>) -> Ref {
    terms.retain(|term| term.coefficient.unsigned() != Ref::ZERO);
    for term in terms.iter_mut().filter(|term| term.parts().count() > 1) {
        if let Some(known) = dag.find(value(dag, term)) {
            *term = Term::of(dag, known);
        }
    }
    while let Some(part) = commonest_part(dag, &terms) {
        let holders = terms.extract_if(.., |term| saves(term, part)).map(|term| term.without(part)).collect();
        let inner = factored_sum(dag, pair_counts, holders, part);
        terms.push(inner);
    }
    let products = terms.iter().map(|term| product(dag, pair_counts, term)).collect();
    chain(dag, pair_counts, Associative::Sum, products)
}

/// `part` times the sum of `terms`, as one term that keeps all their common parts in view.
fn factored_sum(dag: &mut Dag, pair_counts: &PairCounts, mut terms: Vec<Term>, part: Ref) -> Term {
    let mut common = Term::of(dag, part);
    while common.factors().len() < 4
        && let Some(next) =
            terms[0].parts().collect::<Vec<_>>().into_iter().find(|&x| terms.iter().all(|term| saves(term, x)))
        && let Some(wider) = common.times(dag, &Term::of(dag, next))
    {
        common = wider;
        terms.iter_mut().for_each(|term| *term = term.without(next));
    }
    let inner = sum(dag, pair_counts, terms);
    common.times(dag, &Term::of(dag, inner)).expect("there is room for one more factor")
}

/// Whether taking `part` out of `term` saves a multiplication.
fn saves(term: &Term, part: Ref) -> bool {
    term.parts().count() > 1 && term.parts().any(|other| other == part)
}

fn commonest_part(dag: &Dag, terms: &[Term]) -> Option<Ref> {
    let counted = terms.iter().flat_map(Term::parts).map(|x| (terms.iter().filter(|term| saves(term, x)).count(), x));
    // What is ready last is best multiplied in last.
    counted.filter(|entry| entry.0 > 1).max_by_key(|&(count, x)| (count, dag.delay(x), x)).map(|entry| entry.1)
}

fn product(dag: &mut Dag, pair_counts: &PairCounts, term: &Term) -> Ref {
    let magnitude = match term.parts().count() {
        0 | 1 => term.parts().next().unwrap_or(Ref::ONE),
        _ => chain(dag, pair_counts, Associative::Product, term.parts().collect()),
    };
    magnitude.negated_if(term.coefficient.is_negative())
}

/// Joins pairs that exist, then pairs that others want, then the rest in the order in which they are ready.
fn chain(dag: &mut Dag, pair_counts: &PairCounts, join: Associative, mut parts: Vec<Ref>) -> Ref {
    // A sum that starts from what is not a new product lets every product fuse with its addition.
    let fuses =
        |x: Ref| dag.nodes[x.index()].uses == 0 && matches!(dag.joined(x.index()), Some((Associative::Product, _)));
    parts.sort_by_key(|&x| (dag.delay(x), x));
    if let Some(plain) = parts.iter().take(3).position(|&x| !fuses(x)).filter(|_| join == Associative::Sum) {
        parts[..=plain].rotate_right(1);
    }
    while parts.len() > 2
        && let Some((i, j)) = best_pair(dag, pair_counts, join, &parts)
    {
        let later = parts.remove(j);
        parts[i] = dag.join(join, parts[i], later);
    }
    parts.into_iter().reduce(|a, b| dag.join(join, a, b)).unwrap_or(Ref::ZERO)
}

fn best_pair(dag: &mut Dag, pair_counts: &PairCounts, join: Associative, parts: &[Ref]) -> Option<(usize, usize)> {
    let pairs = (1..parts.len()).flat_map(|j| (0..j).map(move |i| (i, j)));
    let rated = pairs.map(|(i, j)| {
        let value = join.apply(dag.value(parts[i]), dag.value(parts[j]));
        (if dag.find(value).is_some() { u32::MAX } else { pair_counts.of(value) }, (i, j))
    });
    rated.filter(|entry| entry.0 > 1).min_by_key(|entry| Reverse(entry.0)).map(|entry| entry.1)
}

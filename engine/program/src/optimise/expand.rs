//! The few operations below one node, opened up into a sum of products.

use super::dag::{Associative, Dag, Ref};

const MOST_TERMS: usize = 20;
const MOST_FACTORS: usize = 6;
const MOST_LEVELS: u8 = 24;

/// A coefficient that does not vary, times factors that do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    pub coefficient: Ref,
    /// Sorted and unsigned, and padded with 1.
    factors: [Ref; MOST_FACTORS],
    count: usize,
}

impl Term {
    pub fn of(dag: &Dag, a: Ref) -> Self {
        let one = Self { coefficient: a, factors: [Ref::ONE; MOST_FACTORS], count: 0 };
        if dag.varies(a) {
            Self { coefficient: Ref::ONE.negated_if(a.is_negative()), ..one }.with(a.unsigned())
        } else {
            one
        }
    }

    pub fn factors(&self) -> &[Ref] {
        &self.factors[..self.count]
    }

    /// All that has to be multiplied: the factors, and the coefficient unless it is ±1.
    pub fn parts(&self) -> impl Iterator<Item = Ref> {
        let coefficient = Some(self.coefficient.unsigned()).filter(|&coefficient| coefficient != Ref::ONE);
        coefficient.into_iter().chain(self.factors().iter().copied())
    }

    fn with(mut self, factor: Ref) -> Self {
        self.factors[self.count] = factor;
        self.count += 1;
        self.factors[..self.count].sort_unstable();
        self
    }

    /// The term less one of its [`parts`](Self::parts).
    pub fn without(mut self, part: Ref) -> Self {
        if let Some(index) = self.factors().iter().position(|&factor| factor == part) {
            self.factors[index..].rotate_left(1);
            (self.factors[MOST_FACTORS - 1], self.count) = (Ref::ONE, self.count - 1);
        } else {
            self.coefficient = Ref::ONE.negated_if(self.coefficient.is_negative());
        }
        self
    }

    /// The product, unless it has too many factors.
    pub fn times(&self, dag: &mut Dag, other: &Self) -> Option<Self> {
        (self.count + other.count <= MOST_FACTORS).then(|| {
            let coefficient = dag.join(Associative::Product, self.coefficient, other.coefficient);
            other.factors().iter().fold(Self { coefficient, ..*self }, |term, &factor| term.with(factor))
        })
    }
}

/// How far an expansion goes. It always opens the sums and products that nothing else uses.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reach {
    /// Multiply out a sum by a term with at most this many varying factors; `None` for never.
    pub distributed: Option<usize>,
    /// Open shared multiples of one value.
    pub multiples: bool,
    /// Open this many levels of shared nodes of any kind.
    pub shared: u8,
}

/// Appends the terms of `root`, with like terms collected.
pub fn expand(dag: &mut Dag, root: usize, reach: Reach, terms: &mut Vec<Term>) {
    open(dag, Ref::to(root), reach, 0, terms);
    collect(dag, terms, 0);
}

fn collect(dag: &mut Dag, terms: &mut Vec<Term>, start: usize) {
    let mut kept = start;
    for index in start..terms.len() {
        let term = terms[index];
        match terms[start..kept].iter_mut().find(|other| other.factors == term.factors) {
            Some(other) => other.coefficient = dag.join(Associative::Sum, other.coefficient, term.coefficient),
            None => (terms[kept], kept) = (term, kept + 1),
        }
    }
    terms.truncate(kept);
}

fn open(dag: &mut Dag, a: Ref, reach: Reach, level: u8, terms: &mut Vec<Term>) {
    let start = terms.len();
    if try_to_open(dag, a, reach, level, terms).is_none() {
        terms.truncate(start);
        terms.push(Term::of(dag, a));
    }
}

fn try_to_open(dag: &mut Dag, a: Ref, mut reach: Reach, level: u8, terms: &mut Vec<Term>) -> Option<()> {
    let (join, [x, y]) = dag.joined(a.index()).filter(|_| level < MOST_LEVELS && terms.len() < MOST_TERMS)?;
    if level > 0 && dag.nodes[a.index()].uses > 1 {
        if reach.multiples && join == Associative::Product && !(dag.varies(x) && dag.varies(y)) {
            terms.push(Term::of(dag, x.negated_if(a.is_negative())).times(dag, &Term::of(dag, y))?);
            return Some(());
        }
        reach.shared = reach.shared.checked_sub(1)?;
    }
    let (x, start) = (x.negated_if(a.is_negative()), terms.len());
    open(dag, x, reach, level + 1, terms);
    let middle = terms.len();
    open(dag, y.negated_if(join == Associative::Sum && a.is_negative()), reach, level + 1, terms);
    if join == Associative::Sum {
        return Some(());
    }
    let (mut left, mut right) = (start..middle, middle..terms.len());
    let light = |side: &std::ops::Range<usize>| {
        reach
            .distributed
            .is_some_and(|most| side.len() <= most.max(1) && terms[side.clone()].iter().all(|x| x.count <= most))
    };
    if !(light(&left) || light(&right)) || start + left.len() * right.len() > MOST_TERMS {
        for (side, whole) in [(&mut left, x), (&mut right, y)].into_iter().filter(|side| side.0.len() > 1) {
            (terms[side.start], side.end) = (Term::of(dag, whole), side.start + 1);
        }
    }
    let end = terms.len();
    for (i, j) in left.flat_map(|i| right.clone().map(move |j| (i, j))) {
        terms.push(terms[i].times(dag, &terms[j])?);
    }
    terms.drain(start..end);
    Some(())
}

//! Fewer sines: an angle that is the sum of two others, or differs from another by a constant, gets its sine and cosine
//! from theirs.

use std::collections::BTreeMap;

use qddot_algebra::{Expr, Function, Graph, Node, Rational, Tape};

/// The search for pairs is quadratic, and a longer chain has an angle for each joint and no more.
const MOST_ANGLES: usize = 100;

/// A sum of multiples of terms that vary.
type Sum = BTreeMap<Expr, Rational>;

/// An angle, `sum` + `phase`.
#[derive(Clone)]
struct Angle {
    sum: Sum,
    phase: Expr,
    sin: Expr,
    cos: Expr,
}

impl Angle {
    fn of(graph: &Graph, angle: Expr) -> Self {
        let (fixed, varying): (Vec<_>, Vec<_>) =
            graph.linear_terms(angle).into_iter().partition(|term| graph.is_constant(term.1));
        let phase = graph.sum(fixed.into_iter().map(|(multiple, term)| graph.expr(graph.number(multiple) * term)));
        let sum = varying.into_iter().map(|(multiple, term)| (term, multiple)).collect();
        Self { sum, phase, sin: graph.expr(angle.sin()), cos: graph.expr(angle.cos()) }
    }

    fn negated(&self, graph: &Graph) -> Self {
        let sum = self.sum.iter().map(|(&term, multiple)| (term, -multiple)).collect();
        Self { sum, phase: graph.expr(-self.phase), sin: graph.expr(-self.sin), cos: self.cos }
    }

    fn plus(&self, graph: &Graph, other: &Self) -> Self {
        Self {
            sum: combined(&self.sum, &other.sum, false),
            phase: graph.expr(self.phase + other.phase),
            sin: graph.dot(&[self.sin, self.cos], &[other.cos, other.sin]),
            cos: graph.expr(self.cos * other.cos - self.sin * other.sin),
        }
    }

    fn with_phase(&self, graph: &Graph, phase: Expr) -> Self {
        self.plus(graph, &Self::of(graph, graph.collect(graph.expr(phase - self.phase))))
    }
}

/// a + b, or a − b.
fn combined(a: &Sum, b: &Sum, subtract: bool) -> Sum {
    let mut sum = a.clone();
    b.iter().for_each(|(&term, b)| *sum.entry(term).or_default() += if subtract { -b } else { b.clone() });
    sum.retain(|_, multiple| !multiple.is_zero());
    sum
}

/// `roots` with the same values and, where the addition formulas allow, fewer angles.
pub(super) fn with_fewer_angles(graph: &Graph, roots: &[Expr]) -> Vec<Expr> {
    let (mut known, mut replacements) = (BTreeMap::<Sum, Angle>::new(), BTreeMap::new());
    for own in angles_in(graph, roots) {
        let overlaps = |first: &&Angle| first.sum.keys().any(|term| own.sum.contains_key(term));
        let from_pair = |first: &Angle| Some(first.plus(graph, known.get(&combined(&own.sum, &first.sum, true))?));
        let derived = known.get(&own.sum).cloned().or_else(|| known.values().filter(overlaps).find_map(from_pair));
        let angle = derived.map_or_else(|| own.clone(), |angle| angle.with_phase(graph, own.phase));
        replacements.extend([(own.sin, angle.sin), (own.cos, angle.cos)].into_iter().filter(|(old, new)| old != new));
        for angle in [angle.negated(graph), angle] {
            known.entry(angle.sum.clone()).or_insert(angle);
        }
    }
    if replacements.is_empty() { roots.to_vec() } else { graph.rewrite(roots, |expr| replacements.get(&expr).copied()) }
}

/// The angles that vary. First come those whose sine and cosine are both needed, which cost most to derive.
fn angles_in(graph: &Graph, roots: &[Expr]) -> Vec<Angle> {
    let (tape, mut uses) = (Tape::new(graph, roots), BTreeMap::<Expr, usize>::new());
    for step in tape.steps() {
        if let &Node::Call(Function::Sin | Function::Cos, angle) = step {
            *uses.entry(tape.exprs()[angle]).or_default() += 1;
        }
    }
    uses.retain(|&angle, _| !graph.is_constant(angle));
    if uses.len() > MOST_ANGLES {
        return Vec::new();
    }
    let size = |sum: &Sum| sum.values().map(|multiple| multiple * multiple).fold(Rational::ZERO, |a, b| a + b);
    let mut angles: Vec<_> = uses.into_iter().map(|(angle, uses)| (uses < 2, Angle::of(graph, angle))).collect();
    angles.sort_by_cached_key(|(lone, angle)| (*lone, size(&angle.sum)));
    angles.into_iter().map(|pair| pair.1).collect()
}

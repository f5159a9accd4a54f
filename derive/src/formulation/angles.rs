//! Fewer sines: an angle that is the sum or difference of two others gets its sine and cosine from theirs.

use std::collections::BTreeMap;

use qddot_algebra::{Expr, Function, Graph, Node, Rational, Tape};

/// The search for pairs is quadratic, and larger models get their angles from a tree of joints.
const MOST_ANGLES: usize = 48;

/// An angle as a sum of multiples of terms.
type Sum = BTreeMap<Expr, Rational>;

/// `roots` with the same values and, where the addition formulas allow, fewer angles.
pub(super) fn with_fewer_angles(graph: &Graph, roots: &[Expr]) -> Vec<Expr> {
    let mut known: Vec<(Sum, [Expr; 2])> = Vec::new();
    let mut replacements = BTreeMap::new();
    for (angle, sum) in angles_in(graph, roots) {
        let own = [graph.sin(angle), graph.cos(angle)];
        let find = |sum: &Sum| known.iter().find(|other| other.0 == *sum).map(|other| other.1);
        let from_pair = |(first, [sin_a, cos_a]): &(Sum, [Expr; 2])| {
            let [sin_b, cos_b] = find(&difference(&sum, first))?;
            let sin = graph.dot(&[*sin_a, *cos_a], &[cos_b, sin_b]);
            Some([sin, graph.sub(graph.mul(*cos_a, cos_b), graph.mul(*sin_a, sin_b))])
        };
        let [sin, cos] = find(&sum).or_else(|| known.iter().find_map(from_pair)).unwrap_or(own);
        replacements.extend(own.into_iter().zip([sin, cos]).filter(|(old, new)| old != new));
        known.extend([(difference(&Sum::new(), &sum), [graph.neg(sin), cos]), (sum, [sin, cos])]);
    }
    if replacements.is_empty() { roots.to_vec() } else { graph.rewrite(roots, |expr| replacements.get(&expr).copied()) }
}

fn difference(a: &Sum, b: &Sum) -> Sum {
    let mut difference = a.clone();
    b.iter().for_each(|(&term, multiple)| *difference.entry(term).or_default() -= multiple);
    difference.retain(|_, multiple| !multiple.is_zero());
    difference
}

/// The angles that vary. First come those whose sine and cosine are both needed, which cost most to derive.
fn angles_in(graph: &Graph, roots: &[Expr]) -> Vec<(Expr, Sum)> {
    let mut uses = BTreeMap::<Expr, usize>::new();
    let tape = Tape::new(graph, roots);
    let varies = tape.trace(|_, node| match node {
        Node::Symbol(symbol) => !graph.info(symbol).constant,
        _ => node.operands().any(|&&varies| varies),
    });
    for step in tape.steps() {
        if let &Node::Call(Function::Sin | Function::Cos, angle) = step
            && varies[angle]
        {
            *uses.entry(tape.exprs()[angle]).or_default() += 1;
        }
    }
    if uses.len() > MOST_ANGLES {
        return Vec::new();
    }
    let sum = |angle| graph.linear_terms(angle).into_iter().map(|(multiple, term)| (term, multiple)).collect::<Sum>();
    let mut angles: Vec<_> = uses.keys().map(|&angle| (angle, sum(angle))).collect();
    let size = |sum: &Sum| sum.values().map(|multiple| multiple * multiple).fold(Rational::ZERO, |a, b| a + b);
    angles.sort_by_cached_key(|(angle, sum)| (uses[angle] < 2, size(sum)));
    angles
}

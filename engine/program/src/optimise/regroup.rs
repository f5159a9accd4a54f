//! One sweep over a program: each sum and product is expanded, rebuilt, and replaced if that costs no more.
//!
//! The cost is exact, since it counts the nodes that fall out of use against those that are new. So a sweep never
//! adds operations, and its time is linear in the program.

use super::dag::{Associative, Dag, Ref};
use super::expand::{Reach, Term, expand};
use super::rebuild::{self, PairCounts};
use crate::Program;

/// The expansions that are tried at each node, in turn.
const REACHES: [Reach; 5] = [
    Reach { distributed: None, multiples: false, shared: 0 },
    Reach { distributed: Some(0), multiples: true, shared: 0 },
    Reach { distributed: Some(2), multiples: true, shared: 0 },
    Reach { distributed: None, multiples: true, shared: 1 },
    Reach { distributed: Some(1), multiples: true, shared: 1 },
];

pub fn regroup(program: &Program) -> Program {
    let mut dag = Dag::new(program);
    let (roots, mut pair_counts) = (roots(&dag), PairCounts::default());
    for root in (0..roots.len()).filter(|&index| roots[index]) {
        let mut terms = Vec::new();
        dag.start_trial(root);
        expand(&mut dag, root, REACHES[0], &mut terms);
        pair_counts.note(&dag, &terms);
        dag.drop_trial();
    }
    for (index, is_root) in roots.into_iter().enumerate() {
        dag.update_delay(index);
        if is_root && dag.nodes[index].uses > 0 {
            improve(&mut dag, &pair_counts, index);
        }
    }
    dag.into_program(program)
}

/// Whether each node is a sum or product that is not just a part of a longer one.
fn roots(dag: &Dag) -> Vec<bool> {
    let mut roots = vec![false; dag.nodes.len()];
    for index in (0..roots.len()).filter(|&index| dag.nodes[index].uses > 0) {
        let Some((join, operands)) = dag.joined(index) else { continue };
        roots[index] = true;
        for part in operands.map(Ref::index).into_iter().filter(|&part| dag.nodes[part].uses == 1) {
            roots[part] &=
                dag.joined(part).is_some_and(|inner| (inner.0, join) == (Associative::Sum, Associative::Product));
        }
    }
    roots
}

fn improve(dag: &mut Dag, pair_counts: &PairCounts, mut root: usize) {
    let (mut terms, mut tried) = (Vec::new(), Vec::new());
    for (attempt, reach) in REACHES.into_iter().enumerate() {
        dag.start_trial(root);
        terms.clear();
        expand(dag, root, reach, &mut terms);
        let operations = terms.iter().map(|term| term.parts().count().max(1)).sum::<usize>();
        if operations <= 2 && attempt == 0 || terms.iter().map(Term::factors).eq(tried.iter().map(Term::factors)) {
            dag.drop_trial();
            continue;
        }
        tried.clone_from(&terms);
        match try_to_replace(dag, pair_counts, root, &terms, attempt == 0) {
            Some(new) if dag.joined(new.index()).is_some() => root = new.index(),
            Some(_) => return,
            None => {}
        }
    }
}

/// Replaces `root` by the sum of `terms` if that is cheaper, or as cheap and either quicker or `welcome`.
fn try_to_replace(dag: &mut Dag, pair_counts: &PairCounts, root: usize, terms: &[Term], welcome: bool) -> Option<Ref> {
    let leaves = || terms.iter().flat_map(Term::factors);
    // Terms that are too long to open leave the root itself.
    if leaves().any(|leaf| leaf.index() == root) {
        dag.drop_trial();
        return None;
    }
    leaves().for_each(|&leaf| dag.acquire(leaf));
    let freed = 1 + dag.operands(root).map(|operand| dag.release(operand)).sum::<usize>();
    let new = rebuild::sum(dag, pair_counts, terms.to_vec());
    let (cost, quicker) = (dag.trial_cost(), dag.delay(new) < dag.nodes[root].delay);
    let better = cost < freed || cost == freed && (welcome || quicker);
    if better {
        dag.replace(root, new);
    } else {
        dag.drop_trial();
        dag.operands(root).for_each(|operand| dag.acquire(operand));
    }
    for &leaf in leaves() {
        dag.release(leaf);
    }
    better.then_some(new)
}

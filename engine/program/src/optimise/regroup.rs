//! One sweep over a program: each sum and product is expanded, rebuilt, and replaced if that costs no more.
//!
//! The cost is exact, since it counts the nodes that fall out of use against those that are new. So a sweep never
//! adds operations, and its time is linear in the program.

use super::expand::{Reach, Term, expand};
use super::network::{Join, Network, Ref};
use super::rebuild::{self, Demand};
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
    let mut network = Network::new(program);
    let (roots, mut demand) = (roots(&network), Demand::default());
    for root in (0..roots.len()).filter(|&index| roots[index]) {
        let mut terms = Vec::new();
        network.start_trial(root);
        expand(&mut network, root, REACHES[0], &mut terms);
        demand.note(&network, &terms);
        network.drop_trial();
    }
    for (index, is_root) in roots.into_iter().enumerate() {
        network.update_delay(index);
        if is_root && network.nodes[index].uses > 0 {
            improve(&mut network, &demand, index);
        }
    }
    network.into_program(program)
}

/// Whether each node is a sum or product that is not just a part of a longer one.
fn roots(network: &Network) -> Vec<bool> {
    let mut roots = vec![false; network.nodes.len()];
    for index in (0..roots.len()).filter(|&index| network.nodes[index].uses > 0) {
        let Some((join, operands)) = network.joined(index) else { continue };
        roots[index] = true;
        for part in operands.map(Ref::index).into_iter().filter(|&part| network.nodes[part].uses == 1) {
            roots[part] &= network.joined(part).is_some_and(|inner| (inner.0, join) == (Join::Sum, Join::Product));
        }
    }
    roots
}

fn improve(network: &mut Network, demand: &Demand, mut root: usize) {
    let (mut terms, mut tried) = (Vec::new(), Vec::new());
    for (attempt, reach) in REACHES.into_iter().enumerate() {
        network.start_trial(root);
        terms.clear();
        expand(network, root, reach, &mut terms);
        let operations = terms.iter().map(|term| term.parts().count().max(1)).sum::<usize>();
        if operations <= 2 && attempt == 0 || terms.iter().map(Term::factors).eq(tried.iter().map(Term::factors)) {
            network.drop_trial();
            continue;
        }
        tried.clone_from(&terms);
        match try_to_replace(network, demand, root, &terms, attempt == 0) {
            Some(new) if network.joined(new.index()).is_some() => root = new.index(),
            Some(_) => return,
            None => {}
        }
    }
}

/// Replaces `root` by the sum of `terms` if that is cheaper, or as cheap and either quicker or `welcome`.
fn try_to_replace(network: &mut Network, demand: &Demand, root: usize, terms: &[Term], welcome: bool) -> Option<Ref> {
    let leaves = || terms.iter().flat_map(Term::factors);
    // Terms that are too long to open leave the root itself.
    if leaves().any(|leaf| leaf.index() == root) {
        network.drop_trial();
        return None;
    }
    leaves().for_each(|&leaf| network.acquire(leaf));
    let freed = 1 + network.operands(root).map(|operand| network.release(operand)).sum::<usize>();
    let new = rebuild::sum(network, demand, terms.to_vec());
    let (cost, quicker) = (network.trial_cost(), network.delay(new) < network.nodes[root].delay);
    let better = cost < freed || cost == freed && (welcome || quicker);
    if better {
        network.replace(root, new);
    } else {
        network.drop_trial();
        network.operands(root).for_each(|operand| network.acquire(operand));
    }
    for &leaf in leaves() {
        network.release(leaf);
    }
    better.then_some(new)
}

//! Cuts a long listing into parts, which hand their values on through an array of reused slots.
//!
//! Compilers take more than linear time over one function, and rustc overflows its stack on a very long one.

use rustc_hash::FxHashMap;

use super::{Leaf, Listing, Statement, Term, leaves};
use qddot_program::Id;

/// The instructions that a function may hold.
const LONGEST: usize = 1500;

pub(super) fn split(listing: &mut Listing) {
    let mut parts = cut(std::mem::take(&mut listing.statements));
    let last = parts.len() - 1;
    listing.statements = std::mem::take(&mut parts[last]);
    let mut last_reader = FxHashMap::default();
    for (index, part) in parts.iter().enumerate() {
        for leaf in if index == last { listing.leaves() } else { leaves(part) } {
            if let Leaf::Variable(id) = leaf {
                last_reader.insert(id, index);
            }
        }
    }

    let (mut slots, mut free) = (FxHashMap::<Id, usize>::default(), Vec::new());
    let mut released = vec![Vec::new(); parts.len()];
    for (index, mut part) in parts.into_iter().enumerate().take(last) {
        read_slots(part.iter_mut().flat_map(Statement::terms_mut), &slots);
        let mut with_stores = Vec::new();
        for statement in part {
            let defined = statement.defined();
            with_stores.push(statement);
            for id in defined.into_iter().filter(|id| last_reader[id] > index) {
                let slot = free.pop().unwrap_or(listing.slots);
                listing.slots = listing.slots.max(slot + 1);
                slots.insert(id, slot);
                released[last_reader[&id]].push(slot);
                with_stores.push(Statement::Carry(slot, id));
            }
        }
        free.append(&mut released[index]);
        listing.parts.push(with_stores);
    }
    let statements = listing.statements.iter_mut().flat_map(Statement::terms_mut);
    read_slots(statements.chain(&mut listing.results).chain(&mut listing.finite), &slots);
}

/// Runs of about equal length; at least one.
fn cut(statements: Vec<Statement>) -> Vec<Vec<Statement>> {
    let size = |statement: &Statement| statement.terms().into_iter().map(|term| term.size().max(1)).sum::<usize>();
    let total: usize = statements.iter().map(size).sum();
    let each = total.div_ceil(total.div_ceil(LONGEST).max(1));
    let (mut parts, mut current, mut length) = (Vec::new(), Vec::new(), 0);
    for statement in statements {
        if length >= each {
            parts.push(std::mem::take(&mut current));
            length = 0;
        }
        length += size(&statement);
        current.push(statement);
    }
    parts.push(current);
    parts
}

fn read_slots<'a>(terms: impl Iterator<Item = &'a mut Term>, slots: &FxHashMap<Id, usize>) {
    let change = |leaf| match leaf {
        Leaf::Variable(id) => slots.get(&id).map_or(leaf, |&slot| Leaf::Carried(slot)),
        _ => leaf,
    };
    terms.for_each(|term| term.change_leaves(&change));
}

//! A relation built again with other meanings for some of its names.

use rustc_hash::FxHashMap;

use super::{Changes, Id, Link, Syntax};

impl Syntax<'_> {
    /// `link` with `changes` made, in new nodes at the same places in the file. `None` if they do not touch it.
    pub fn rebuilt(&mut self, link: Link, changes: &Changes) -> Option<Link> {
        let mut new: FxHashMap<Id, Id> = changes.iter().copied().collect();
        for id in if changes.is_empty() { Vec::new() } else { self.reach(link.sides(), true) } {
            if !new.contains_key(&id) && self.form(id).operands().any(|operand| new.contains_key(&operand)) {
                let mut form = self.form(id).clone();
                form.operands_mut().into_iter().for_each(|operand| *operand = *new.get(operand).unwrap_or(operand));
                new.insert(id, self.push(form, self.span(id)).ok()?);
            }
        }
        let [left, right] = link.sides().map(|side| *new.get(&side).unwrap_or(&side));
        (left != link.left || right != link.right).then_some(Link { left, right, ..link })
    }
}

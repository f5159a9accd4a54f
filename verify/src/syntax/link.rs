//! The two sides of a relation: their values, and the energy that one may name.

use qddot_algebra::Expr;

use super::{Changes, Energy, Link, Role, Syntax, Value};

impl Syntax<'_> {
    /// The values of the two sides, once `changes` are made.
    pub fn sides(&self, link: Link, changes: &Changes) -> Option<[Value<Expr>; 2]> {
        let nodes = if changes.is_empty() { Vec::new() } else { self.reach(link.sides(), true) };
        self.revalue(link, &nodes, changes.iter().map(|&(old, new)| (old, self.value(new).clone())).collect())
    }

    /// The energy that one side of `link` names, if its zero is a matter of choice.
    pub fn named_energy(&self, link: Link) -> Option<Energy> {
        link.sides().into_iter().find_map(|side| match self.role(side)? {
            (Role::Energy(energy), 0) if self.is_relative_energy(side) => Some(energy),
            _ => None,
        })
    }
}

//! Hamilton's partial derivatives: in what is written with momenta, they are variables like the coordinates.

use qddot_algebra::{Expr, Spelling, SymbolInfo};
use rustc_hash::FxHashMap;

use super::{Form, Id, Role, Syntax, Value};

impl Syntax<'_> {
    /// Whether a name that is called `label` and equals `value` is a momentum.
    pub(super) fn names_momentum(&self, label: &str, value: &Value<Expr>) -> bool {
        matches!(&*Spelling::of(label).stem, "p" | "P" | "Pi")
            && value.scalar().is_some_and(|value| self.graph().mentions(value, &self.model.rates()))
    }

    pub fn has_momentum(&self, id: Id) -> bool {
        self.holds(id).momentum
    }

    fn is_momentum(&self, id: Id) -> bool {
        match self.form(id) {
            Form::Known { label, .. } | Form::Definition { label, .. } => self.names_momentum(label, self.value(id)),
            _ => false,
        }
    }

    /// ∂`of`/∂`by`, if the first is a formula in momenta and the second a coordinate or one of them.
    pub(super) fn at_fixed_momenta(&self, of: Id, by: Id, value: &dyn Fn(Id) -> Value<Expr>) -> Option<Value<Expr>> {
        let is_bare = matches!(*self.form(of), Form::Use { name, .. } if self.is_momentum(name));
        let is_canonical = self.role(by) == Some((Role::Coordinate, 0)) || self.holds(by).momentum;
        if !self.holds(of).momentum || is_bare || !is_canonical {
            return None;
        }
        let (graph, mut fixed, mut meanings) = (self.graph(), FxHashMap::default(), Vec::new());
        for id in self.reach([of], true).into_iter().filter(|&id| self.holds(id).momentum) {
            let new = if self.is_momentum(id) {
                let symbol = graph.declare(SymbolInfo::constant("p"));
                meanings.push((symbol, value(id).scalar()?));
                Value::Scalar(graph.symbol(symbol))
            } else if self.form(id).differentiates() {
                return None;
            } else {
                self.lower(self.form(id), &|id| fixed.get(&id).cloned().unwrap_or_else(|| value(id))).ok()?
            };
            fixed.insert(id, new);
        }
        let by = value(by).map(|by| {
            meanings.iter().find(|&&(_, momentum)| momentum == by).map_or(by, |&(symbol, _)| graph.symbol(symbol))
        });
        let derivative = self.partial(fixed.get(&of)?, None, &by).ok()?;
        Some(derivative.with_entries(graph.substitute(derivative.entries(), &meanings)))
    }
}

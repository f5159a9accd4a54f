//! Conditions, such as `h < 0 or not abs(theta) < pi`, with each `not` pushed into the comparisons.

use super::{Attempt, Dependence, Elaborator};
use crate::Predicate;
use crate::read::expression::{Kind, Relation, Syntax};

impl Elaborator<'_> {
    /// The condition that `syntax` states or, if `negated`, its opposite.
    pub(super) fn predicate(&self, syntax: &Syntax, negated: bool) -> Attempt<Predicate> {
        let join = |all: bool, parts| if all != negated { Predicate::All(parts) } else { Predicate::Any(parts) };
        match &syntax.kind {
            Kind::Not(inner) => self.predicate(inner, !negated),
            Kind::And(parts) | Kind::Or(parts) => {
                let parts = parts.iter().map(|part| self.predicate(part, negated)).collect::<Attempt<_>>()?;
                Ok(join(matches!(syntax.kind, Kind::And(_)), parts))
            }
            Kind::Compare(first, rest) if rest.iter().all(|side| side.0 != Relation::Equal) => {
                let value = |side| self.checked_scalar(side, Dependence::Anything, "a side of a comparison");
                let (mut left, mut comparisons) = (value(first)?, Vec::new());
                for (relation, side) in rest {
                    let right = value(side)?;
                    let left_is_lesser = matches!(relation, Relation::Less | Relation::AtMost) != negated;
                    let (lesser, greater) = if left_is_lesser { (left, right) } else { (right, left) };
                    let or_zero = matches!(relation, Relation::AtMost | Relation::AtLeast) != negated;
                    comparisons
                        .push(Predicate::Negative { margin: self.space.graph().expr(lesser - greater), or_zero });
                    left = right;
                }
                Ok(if comparisons.len() == 1 { comparisons.remove(0) } else { join(true, comparisons) })
            }
            _ => {
                let error = syntax.place.error("this is not a comparison with `<` or `>`");
                Err(error.help("say on which side of a value the condition holds, as in `h < 0`").into())
            }
        }
    }
}

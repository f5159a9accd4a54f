//! A body's `rotation`, as elementary turns.

use qddot_algebra::Expr;

use super::functions::wrong_count;
use super::{Attempt, Dependence, Elaborator};
use crate::Turn;
use crate::kinematics::axis;
use crate::read::expression::{Kind, Syntax};

impl Elaborator<'_> {
    pub(super) fn turns(&self, rotation: &Option<Syntax>) -> Attempt<Vec<Turn>> {
        let (mut turns, mut pending): (_, Vec<_>) = (Vec::new(), rotation.iter().collect());
        while let Some(syntax) = pending.pop() {
            match &syntax.kind {
                Kind::Product(factors) if factors.iter().all(|factor| !factor.0) => {
                    pending.extend(factors.iter().rev().map(|factor| &factor.1));
                }
                _ => turns.push(self.turn(syntax)?),
            }
        }
        turns.retain(|turn| !matches!(turn, Turn::About { angle: Expr::ZERO, .. }));
        Ok(turns)
    }

    fn turn(&self, syntax: &Syntax) -> Attempt<Turn> {
        let graph = self.space.graph();
        let variable = |syntax| self.checked_scalar(syntax, Dependence::Geometry, "a rotation");
        let constant = |syntax| self.checked_scalar(syntax, Dependence::Constants, "an axis");
        let (name, arguments) = match &syntax.kind {
            Kind::Call(name, arguments) => (name.as_str(), &arguments[..]),
            _ => ("", &[][..]),
        };
        match (name, arguments) {
            ("Rx", [angle]) => Ok(Turn::about(graph, axis(0), variable(angle)?)),
            ("Ry", [angle]) => Ok(Turn::about(graph, axis(1), variable(angle)?)),
            ("Rz", [angle]) => Ok(Turn::about(graph, axis(2), variable(angle)?)),
            ("Raxis", [x, y, z, angle]) => {
                let direction = self.normalised([constant(x)?, constant(y)?, constant(z)?], "axis", syntax)?;
                Ok(Turn::about(graph, direction, variable(angle)?))
            }
            ("quaternion", [w, x, y, z]) => {
                let entries = [variable(w)?, variable(x)?, variable(y)?, variable(z)?];
                let varies = graph.symbols_in(&entries).into_iter().any(|symbol| !graph.info(symbol).constant);
                Ok(Turn::Quaternion(if varies { entries } else { self.normalised(entries, "quaternion", syntax)? }))
            }
            ("Rx" | "Ry" | "Rz", _) => Err(wrong_count(name, 1, arguments.len(), &syntax.place).into()),
            ("Raxis" | "quaternion", _) => Err(wrong_count(name, 4, arguments.len(), &syntax.place).into()),
            _ => {
                let advice =
                    "write a product of `Rx(a)`, `Ry(a)`, `Rz(a)`, `Raxis(x, y, z, a)` and `quaternion(w, x, y, z)`";
                Err(syntax.place.error("this is not a rotation").help(advice).into())
            }
        }
    }

    fn normalised<const N: usize>(&self, entries: [Expr; N], what: &str, syntax: &Syntax) -> Attempt<[Expr; N]> {
        let graph = self.space.graph();
        if entries == [Expr::ZERO; N] {
            return Err(syntax.place.error(format!("this {what} is zero")).help("give it a direction").into());
        }
        let square = graph.dot(&entries, &entries);
        let length = if graph.all_vanish(&[graph.expr(square - 1)]) { Expr::ONE } else { graph.expr(square.sqrt()) };
        Ok(entries.map(|entry| graph.expr(entry / length)))
    }
}

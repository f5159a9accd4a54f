//! A quaternion's axes count as orthonormal, which they are only while its norm is 1.

use nalgebra::DVector;
use qddot_algebra::{Expr, Symbol, Values};

use super::Manifold;
use crate::{Diagnostic, Joint, Turn};

impl Manifold<'_> {
    /// Refuses a quaternion of coordinates whose norm the constraints do not keep at 1.
    pub(crate) fn check_quaternions(&self) -> Result<(), Diagnostic> {
        let (graph, states) = (self.model.graph(), std::cell::LazyCell::new(|| self.sample_nearby_states(2, 0)));
        let is_zero =
            |expr: Expr, state: &Values| !graph.evaluate(&[expr], state).is_ok_and(|value| value[0].abs() > 1e-7);
        for (body, turn) in self.model.bodies.iter().flat_map(|body| body.turns.iter().map(move |turn| (body, turn))) {
            let Turn::Quaternion(entries) = turn else { continue };
            if self.model.joints.iter().any(|joint| joint.quaternion == *entries && self.keeps_norm(joint)) {
                continue;
            }
            let excess = graph.expr(graph.dot(entries, entries) - 1);
            let holds = |expr| states.iter().all(|state| is_zero(expr, state));
            // A constraint on the rates keeps the norm that the quaternion starts with.
            let starts_right = || self.model.initial_values().ok().is_none_or(|start| is_zero(excess, &start));
            let is_kept = || holds(excess) || holds(self.model.space.time_derivative(excess)) && starts_right();
            if graph.mentions(excess, &self.model.positions())
                && !is_kept()
                && let Some(place) = self.model.scope.place_of(&body.name)
            {
                let error =
                    place.error(format!("no constraint keeps the norm of the quaternion of `{}` at 1", body.name));
                return Err(error.help("add one under [constraints], such as `unit = \"w^2 + x^2 + y^2 + z^2 = 1\"`"));
            }
        }
        Ok(())
    }

    fn keeps_norm(&self, joint: &Joint) -> bool {
        self.model.constraints.iter().any(|constraint| constraint.multiplier == joint.norm)
    }

    /// Gives each joint's quaternion a norm of 1, where the numbers that are `given` have changed it.
    pub(crate) fn normalise(&self, values: &mut Values, given: &[(Symbol, f64)]) -> Result<(), Diagnostic> {
        let (positions, is_given) = (self.model.positions(), |symbol: &Symbol| given.iter().any(|g| g.0 == *symbol));
        for joint in &self.model.joints {
            let symbols = &positions[joint.attitude_range()];
            if !symbols.iter().any(is_given) {
                continue;
            }
            let mut entries = DVector::from(values.of(symbols));
            if joint.completes_w && !is_given(&symbols[0]) {
                entries[0] = (1.0 - entries.rows(1, 3).norm_squared()).max(0.0).sqrt();
            }
            let is_zero = || Diagnostic::new(format!("the quaternion of `{}` is zero", joint.name));
            values.assign(symbols, entries.try_normalize(0.0).ok_or_else(is_zero)?.as_slice());
        }
        Ok(())
    }
}

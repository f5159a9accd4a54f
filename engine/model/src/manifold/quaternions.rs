//! A quaternion's axes count as orthonormal, which they are only while its norm is 1.

use qddot_algebra::{Expr, Values};

use super::Manifold;
use crate::{Diagnostic, Turn};

impl Manifold<'_> {
    /// Refuses a quaternion of coordinates whose norm the constraints do not keep at 1.
    pub(crate) fn check_quaternions(&self) -> Result<(), Diagnostic> {
        let (graph, states) = (self.model.graph(), std::cell::LazyCell::new(|| self.sample_nearby_states(2, 0)));
        let is_zero =
            |expr: Expr, state: &Values| !graph.evaluate(&[expr], state).is_ok_and(|value| value[0].abs() > 1e-7);
        for (body, turn) in self.model.bodies.iter().flat_map(|body| body.turns.iter().map(move |turn| (body, turn))) {
            let Turn::Quaternion(entries) = turn else { continue };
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
}

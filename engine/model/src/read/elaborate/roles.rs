//! Which symbols each part of a model may hold.

use qddot_algebra::{Expr, Symbol};

use super::{Attempt, Binding, Elaborator};
use crate::read::expression::Syntax;
use crate::{Diagnostic, Place};

/// What an expression may depend on. Each allows all that the earlier ones do.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Dependence {
    /// Parameters.
    Constants,
    /// Also time, coordinates and inputs.
    Geometry,
    /// Also rates, and inputs' derivatives.
    Velocities,
    /// Also first-order states.
    State,
    /// Also multipliers.
    Multipliers,
    /// Also accelerations.
    Anything,
}

impl Elaborator<'_> {
    /// The input, and the order of its derivative, that `symbol` is.
    pub(super) fn as_input(&self, symbol: Symbol) -> Option<(usize, u8)> {
        let info = self.space.graph().info(symbol);
        match self.binding(&info.name) {
            Some(Binding::Input(input)) => Some((input, info.primes)),
            _ => None,
        }
    }

    /// The index of the multiplier that `symbol` is, or is a component of.
    pub(super) fn as_multiplier(&self, symbol: Symbol) -> Option<usize> {
        let info = self.space.graph().info(symbol);
        match self.binding(&info.name).or_else(|| self.binding(self.as_component(&info.name)?.0)) {
            Some(Binding::Multiplier(index)) if info.primes == 0 => Some(index),
            _ => None,
        }
    }

    /// The narrowest dependence that allows `symbol`, and what messages call it; `None` for a derivative that the equations never give.
    fn role(&self, symbol: Symbol) -> Option<(Dependence, &'static str)> {
        let info = self.space.graph().info(symbol);
        Some(match (self.binding(&info.name), info.primes) {
            _ if info.constant => (Dependence::Constants, "parameter"),
            _ if symbol == self.declared.time => (Dependence::Geometry, "time"),
            (Some(Binding::Coordinate(_)), 0) => (Dependence::Geometry, "coordinate"),
            (Some(Binding::Input(_)), 0) => (Dependence::Geometry, "input"),
            (Some(Binding::Coordinate(_)), 1) | (Some(Binding::Input(_)), 1 | 2) => (Dependence::Velocities, "rate"),
            (Some(Binding::State(_)), 0) => (Dependence::State, "first-order state"),
            (Some(Binding::Coordinate(_)), 2) => (Dependence::Anything, "acceleration"),
            _ if self.as_multiplier(symbol).is_some() => (Dependence::Multipliers, "multiplier"),
            _ => return None,
        })
    }

    /// Refuses `exprs`, which are `what`, if they hold more than they may.
    pub(super) fn check(
        &self,
        exprs: &[Expr],
        allowed: Dependence,
        what: &str,
        place: &Place,
    ) -> Result<(), Diagnostic> {
        let graph = self.space.graph();
        let refused = |&symbol: &Symbol| self.role(symbol).is_none_or(|role| role.0 > allowed);
        let Some(symbol) = graph.symbols_in(exprs).into_iter().find(refused) else { return Ok(()) };
        let name = graph.name(symbol);
        let Some((needs, kind)) = self.role(symbol) else {
            let error = place.error(format!("{what} needs `{name}`, which the equations of motion do not give"));
            return Err(error.help("they give each acceleration and multiplier, and no further derivative"));
        };
        let help = match (allowed, needs) {
            (Dependence::Constants, _) => {
                "only numbers and parameters belong here; a quantity that varies goes under [definitions]"
            }
            (_, Dependence::Anything) => "only outputs may hold accelerations",
            (_, Dependence::Multipliers) => "only outputs, and the forces under [friction], may hold multipliers",
            (_, Dependence::State) => "first-order states serve in loads, masses, energies and laws",
            _ => "geometry depends on coordinates, inputs and time, and velocities are derived from it",
        };
        Err(place.error(format!("{what} cannot depend on the {kind} `{name}`")).help(help))
    }

    pub(super) fn checked_scalar(&self, syntax: &Syntax, allowed: Dependence, what: &str) -> Attempt<Expr> {
        let expr = self.expect_scalar(self.value(syntax)?, &syntax.place, what)?;
        self.check(&[expr], allowed, what, &syntax.place)?;
        Ok(expr)
    }
}

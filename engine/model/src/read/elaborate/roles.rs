//! Which symbols each part of a model may hold.

use qddot_algebra::{Expr, Symbol};

use super::{Attempt, Elaborator, Meaning};
use crate::read::expression::Syntax;
use crate::{Diagnostic, Place};

/// Each allows all that the earlier ones do.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Holds {
    /// Parameters.
    Constants,
    /// Also time, coordinates and inputs.
    Geometry,
    /// Also rates, and inputs' derivatives.
    Velocities,
    /// Also first-order states.
    State,
    /// Also accelerations and multipliers.
    Anything,
}

impl Elaborator<'_> {
    /// The input, and the order of its derivative, that `symbol` is.
    pub(super) fn as_input(&self, symbol: Symbol) -> Option<(usize, u8)> {
        let info = self.space.graph().info(symbol);
        match self.meaning(&info.name) {
            Some(Meaning::Input(input)) => Some((input, info.primes)),
            _ => None,
        }
    }

    /// The least that allows `symbol`, with a word for its kind; `None` for a derivative that the equations never give.
    fn role(&self, symbol: Symbol) -> Option<(Holds, &'static str)> {
        let info = self.space.graph().info(symbol);
        Some(match (self.meaning(&info.name), info.primes) {
            _ if info.constant => (Holds::Constants, "parameter"),
            _ if symbol == self.declared.time => (Holds::Geometry, "time"),
            (Some(Meaning::Coordinate(_)), 0) => (Holds::Geometry, "coordinate"),
            (Some(Meaning::Input(_)), 0) => (Holds::Geometry, "input"),
            (Some(Meaning::Coordinate(_)), 1) | (Some(Meaning::Input(_)), 1 | 2) => (Holds::Velocities, "rate"),
            (Some(Meaning::State(_)), 0) => (Holds::State, "first-order state"),
            (Some(Meaning::Coordinate(_)), 2) => (Holds::Anything, "acceleration"),
            (Some(Meaning::Multiplier(_)), 0) => (Holds::Anything, "multiplier"),
            _ => return None,
        })
    }

    /// Refuses `exprs`, which are `what`, if they hold more than they may.
    pub(super) fn check(&self, exprs: &[Expr], holds: Holds, what: &str, place: &Place) -> Result<(), Diagnostic> {
        let graph = self.space.graph();
        let refused = |&symbol: &Symbol| self.role(symbol).is_none_or(|role| role.0 > holds);
        let Some(symbol) = graph.symbols_in(exprs).into_iter().find(refused) else { return Ok(()) };
        let name = graph.name(symbol);
        let Some((needs, kind)) = self.role(symbol) else {
            let error = place.error(format!("{what} needs `{name}`, which the equations of motion do not give"));
            return Err(error.help("they give each acceleration and multiplier, and no further derivative"));
        };
        let help = match (holds, needs) {
            (Holds::Constants, _) => {
                "only numbers and parameters belong here; a quantity that varies goes under [definitions]"
            }
            (_, Holds::Anything) => "only outputs may hold accelerations and multipliers",
            (_, Holds::State) => "first-order states serve in loads, masses, energies and laws",
            _ => "geometry depends on coordinates, inputs and time, and velocities are derived from it",
        };
        Err(place.error(format!("{what} cannot depend on the {kind} `{name}`")).help(help))
    }

    pub(super) fn scalar_holding(&self, syntax: &Syntax, holds: Holds, what: &str) -> Attempt<Expr> {
        let expr = self.expect_scalar(self.value(syntax)?, &syntax.place, what)?;
        self.check(&[expr], holds, what, &syntax.place)?;
        Ok(expr)
    }
}

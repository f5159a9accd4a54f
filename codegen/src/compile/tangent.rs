//! Adding an error to a state and taking one from another, where quaternions make that more than a sum.

use super::Port;
use super::definition::{Context, Definition};

impl Context<'_> {
    /// `retract` and `difference`.
    pub(super) fn tangent_maps(&self) -> [Definition; 2] {
        let (tangent, state) = (self.model.tangent(), self.state());
        let port = Port::named("tangent", self.names(tangent.symbols.clone()));
        let (error, errors) = self.declare(Port { name: "error", ..port.clone() });
        let (nominal, entries) = self.declare(self.state_port("nominal"));
        let lean = |name, summary| Definition { is_lean: true, ..Definition::new(name, summary) };
        [
            lean(
                "retract",
                "The state that is `error` away from `state`: `q ⊗ exp(r/2)` for a quaternion, and otherwise the sum.",
            )
            .taking(error)
            .giving(self.state_port("next"), tangent.retract(&state, &errors)),
            lean("difference", "The error of `state` about `nominal`, which undoes `retract`.")
                .taking(nominal)
                .giving(port, tangent.difference(&state, &entries)),
        ]
    }
}

//! The equations of motion in forms that are cheap to evaluate.
//!
//! Euler–Lagrange on the energies is the definition. Everything here is another route to the same values, and is
//! compared with the definition by fingerprint before it is used.

mod angles;
mod arrange;
mod candidates;
mod collected;
mod controls;
mod cost;
mod idle;
mod jacobians;
mod mass;
mod mechanism;
mod motion;
mod partition;
mod plan;
mod reduced;
mod regressor;
mod search;
mod spatial;
mod sweep;
mod system;
mod terms;
#[cfg(test)]
mod tests;
mod tree;
mod twist;
mod unconstrained;

use qddot_algebra::{Expr, Graph, Symbol};
use rustc_hash::FxHashSet;

pub use candidates::{Effort, Formulation};
pub use cost::WEIGHT_OF_A_CALL;
pub use jacobians::Jacobians;
use mechanism::Mechanism;
pub use regressor::{BaseParameter, Regressor};

use crate::Model;

/// A model's dynamics, arranged for deriving code.
///
/// ```
/// use qddot_derive::{Effort, Model};
///
/// let text = r#"
///     gravity = "-g*world.y"
///     parameters = ["m", "l", "g"]
///     coordinates = ["theta"]
///     bodies.bob = { rotation = "Rz(theta)", mass = "m", center = "-l*bob.y" }
/// "#;
/// let model = Model::parse("pendulum", text, &[])?;
/// let dynamics = model.dynamics();
/// assert!(dynamics.formulations(Effort::Thorough).iter().all(|candidate| dynamics.confirms(candidate)));
/// # Ok::<(), qddot_derive::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct Dynamics<'a> {
    model: &'a Model,
    graph: &'a Graph,
    mechanism: Mechanism<'a>,
    /// The definition: M q'' − f, by Euler–Lagrange.
    residuals: Vec<Expr>,
}

#[doc(hidden)]
impl Model {
    /// The start of every formulation. Its time and size are in proportion to the model's.
    pub fn dynamics(&self) -> Dynamics<'_> {
        let mechanism = Mechanism::of_tree(self).unwrap_or_else(|| Mechanism::of_lagrangian(self));
        Dynamics { model: self, graph: self.graph(), mechanism, residuals: self.euler_lagrange().residuals }
    }
}

impl<'a> Dynamics<'a> {
    fn exprs(&self, symbols: &[Symbol]) -> Vec<Expr> {
        symbols.iter().map(|&symbol| self.graph.symbol(symbol)).collect()
    }

    fn with_zeroed(&self, exprs: &[Expr], symbols: &[Symbol]) -> Vec<Expr> {
        self.graph.substitute(exprs, &symbols.iter().map(|&symbol| (symbol, Expr::ZERO)).collect::<Vec<_>>())
    }

    fn agree(&self, a: &[Expr], b: &[Expr]) -> bool {
        self.graph.all_vanish(&a.iter().zip(b).map(|(&a, &b)| self.graph.sub(a, b)).collect::<Vec<_>>())
    }

    /// `exprs` without the derivatives of inputs that cancel from the equations, and so are no inputs of the model.
    fn in_known_symbols(&self, exprs: &[Expr]) -> Vec<Expr> {
        let model = self.model;
        if model.inputs.is_empty() {
            return exprs.to_vec();
        }
        let mut known: FxHashSet<_> = model.inputs.iter().map(|input| input.symbol).collect();
        known.extend([model.state_symbols(), model.rates(), model.accelerations(), vec![model.time]].concat());
        known.extend(model.multipliers());
        let mut strays = self.graph.symbols_in(exprs);
        strays.retain(|symbol| !known.contains(symbol) && !self.graph.info(*symbol).constant);
        if strays.is_empty() { exprs.to_vec() } else { self.with_zeroed(exprs, &strays) }
    }
}

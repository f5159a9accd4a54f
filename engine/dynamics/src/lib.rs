//! The equations of motion in forms that are cheap to evaluate.
//!
//! Euler–Lagrange on the energies is the definition. Everything here is another route to the same values, and is
//! compared with the definition by fingerprint before it is used.
//!
//! This crate serves the other qddot crates, and its API may change in any release.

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
use qddot_model::{Equations, Solution};
use rustc_hash::FxHashSet;

pub use candidates::{Effort, Formulation};
pub use cost::WEIGHT_OF_A_CALL;
pub use jacobians::Jacobians;
use mechanism::Mechanism;
pub use regressor::{BaseParameter, Regressor};

/// A model's dynamics, arranged for deriving code.
///
/// ```
/// use qddot_dynamics::{Dynamics, Effort};
/// use qddot_model::Model;
///
/// let text = r#"
///     gravity = "-g*world.y"
///     parameters = ["m", "l", "g"]
///     coordinates = ["theta"]
///     bodies.bob = { rotation = "Rz(theta)", mass = "m", center = "-l*bob.y" }
/// "#;
/// let model = Model::parse("pendulum", text, &[])?.equations();
/// let dynamics = Dynamics::new(&model);
/// assert!(dynamics.formulations(Effort::Thorough).iter().all(|candidate| dynamics.confirms(candidate)));
/// # Ok::<(), qddot_model::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct Dynamics<'a> {
    model: &'a Equations,
    graph: &'a Graph,
    mechanism: Mechanism<'a>,
    /// The definition: M q'' − f, by Euler–Lagrange.
    residuals: Vec<Expr>,
}

/// A solution that is cheap to evaluate and quick to find, checked against the Euler–Lagrange equations.
pub fn cheapest_solution(model: &Equations) -> Solution {
    let dynamics = Dynamics::new(model);
    let confirmed = dynamics.formulations(Effort::Quick).into_iter().find(|candidate| dynamics.confirms(candidate));
    confirmed.unwrap_or_else(|| dynamics.literal()).solution
}

impl<'a> Dynamics<'a> {
    /// The start of every formulation. Its time and size are in proportion to the model's.
    pub fn new(model: &'a Equations) -> Self {
        let mechanism = Mechanism::of_tree(model).unwrap_or_else(|| Mechanism::of_lagrangian(model));
        Self { model, graph: model.graph(), mechanism, residuals: model.euler_lagrange().residuals }
    }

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

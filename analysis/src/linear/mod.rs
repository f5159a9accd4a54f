//! Small motions about a state: x' = A x + B u and y = C x + D u, in the deviations of independent states.
//!
//! The equations are differentiated with their multipliers in them, so a constraint's force lends its stiffness.

mod formulas;
mod modes;
mod motion;
mod numbers;
mod plan;
mod point;
mod states;

pub use formulas::{LinearFormulas, linearize_in_formulas};
pub use modes::Mode;
pub use numbers::{Linearization, linearize};
pub use plan::LinearizeOptions;
pub use point::OperatingPoint;

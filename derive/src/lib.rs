//! Reads a model and derives its equations of motion.

mod diagnostic;
mod document;
mod equations;
mod formulation;
mod kinematics;
mod manifold;
mod model;
mod read;
mod solve;
mod speeds;
mod values;

pub use diagnostic::{Diagnostic, Place, Source, closest};
pub use document::*;
pub use equations::{Condition, EulerLagrange, Terms};
pub use formulation::*;
pub use kinematics::{Frame, Space, Turn, Vector};
pub use manifold::{Moved, StateError};
pub use model::*;
pub use solve::{Pivot, Solution};

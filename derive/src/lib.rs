//! Reads a model and derives its equations of motion.

mod diagnostic;
mod document;
mod formulation;
mod kinematics;
mod model;

pub use diagnostic::{Diagnostic, Place, Source, closest};
pub use document::*;
pub use formulation::*;
pub use kinematics::{Frame, Space, Turn, Vector};
pub use model::*;

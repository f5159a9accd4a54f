//! Reads a qddot model, and forms its kinematics, energies, constraints and equations.
//!
//! A [`Model`] is what a file says, and never changes. Its [`Equations`] are a value of their own, in which the other
//! qddot crates work. This crate serves them, and what they do not re-export may change in any release.

mod assumptions;
mod canonical;
mod contact;
mod diagnostic;
mod disk;
mod equations;
mod euler_lagrange;
mod fixed_point;
mod forward;
mod joints;
mod kinematics;
mod manifold;
mod mechanics;
mod mode;
mod model;
mod named;
mod read;
mod resolver;
mod rewrite;
mod solve;
mod source;
mod speeds;
mod stated;
mod tangent;
mod terms;
mod undefined;
mod values;
mod velocities;

pub use canonical::{CyclicCoordinate, Legendre, Reduction};
pub use contact::{
    ContactSolver, Direction, Element, ElementKind, Freedom, Instant, Problem, Reactions, Row, Status, polar,
};
pub use diagnostic::{Diagnostic, ErrorKind, closest};
pub use disk::Disk;
pub use equations::Equations;
pub use euler_lagrange::EulerLagrange;
pub use forward::{Factorization, ForwardDynamics, NumericTerms};
pub use kinematics::{Frame, Matrix, Space, Triple, Turn, Vector, ZERO, apply, axis, cross, transpose};
pub use manifold::{Manifold, Moved, Projector, matrix};
pub use mechanics::*;
pub use mode::Mode;
pub use model::Model;
pub use resolver::Resolver;
pub use solve::{Reduced, Selection, Solution, Solver, at_usual_angles};
pub use source::{Place, Source};
pub use tangent::Tangent;
pub use terms::{AccelerationConstraint, Terms};
pub use undefined::StateError;
pub use velocities::Velocities;

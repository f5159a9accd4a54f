//! Reads a qddot model, and writes its equations of motion as text, LaTeX or a SymPy script.
//!
//! ```
//! use qddot_derive::{Derivation, Document, Format, Model};
//!
//! let spring = r#"
//!     parameters = ["m", "k"]
//!     coordinates = ["x"]
//!     energy = { kinetic = "m*x'^2/2", potential = "k*x^2/2" }
//! "#;
//! let model = Model::parse("spring.toml", spring, &[])?;
//! let latex = Document::derivation(&model, Format::Latex, &Derivation::default())?.to_string();
//! assert!(latex.contains(r"m \ddot{x} + k x &= 0"));
//! # Ok::<(), qddot_derive::Diagnostic>(())
//! ```

mod assumptions;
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

pub use diagnostic::{Diagnostic, Place, Source};
pub use document::{Derivation, Document, Form, Format};
pub use model::Model;

// For the other qddot crates alone.
#[doc(hidden)]
pub use {
    diagnostic::closest,
    document::{Inline, Part},
    equations::{Condition, EulerLagrange, Terms},
    formulation::{BaseParameter, Dynamics, Effort, Formulation, Jacobians, Regressor, WEIGHT_OF_A_CALL},
    kinematics::{Frame, Space, Turn, Vector},
    manifold::{Moved, StateError},
    model::{
        Body, Constant, Constraint, Coordinate, Drive, Input, Load, Motion, Output, Parameter, Point, Site, Speed,
        State,
    },
    solve::{Pivot, Solution},
};

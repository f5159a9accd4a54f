#![doc = include_str!("../docs/library.md")]

pub mod analysis;
mod mechanism;
pub mod simulation;
mod state;

pub use mechanism::Mechanism;
pub use qddot_codegen as codegen;
pub use qddot_derive::{Derivation, Derived, Document, Figure, Form, Format};
pub use qddot_model::{Diagnostic, ErrorKind, Place, Resolver, Source};
pub use qddot_verify as verify;
pub use state::State;

/// What every call fails with. [`kind`](Diagnostic::kind) is for programs, and the text is for people.
pub type Error = Diagnostic;

/// The name and the text of each model that comes with qddot.
pub const GALLERY: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/gallery.rs"));

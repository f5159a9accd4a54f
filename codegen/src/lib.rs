//! Generates Rust and C for a qddot model's equations of motion, from a build script too.

mod compile;

pub use compile::*;

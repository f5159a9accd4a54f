//! A processor of which nothing is known.

use super::float::Native;

impl Native for f32 {}
impl Native for f64 {}

//! What the evaluation of bounds needs of a set of numbers.

use qddot_algebra::{BinaryFunction, Function};

/// A set of numbers, with operations whose results hold every result on its members.
pub(crate) trait Enclosure: Copy {
    fn constant(value: f64) -> Self;
    fn neg(&self) -> Self;
    fn add(&self, other: &Self) -> Self;
    fn mul(&self, other: &Self) -> Self;
    fn square(&self) -> Self;
    fn reciprocal(&self) -> Self;
    fn pow(&self, exponent: &Self) -> Self;
    fn call(&self, function: Function) -> Self;
    fn call2(&self, function: BinaryFunction, other: &Self) -> Self;
}

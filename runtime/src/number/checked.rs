//! A result together with whether it can be trusted.

use core::fmt;

use super::scalar::Mask;

/// A value that means nothing if the state was singular or not finite.
///
/// `M` is `bool`, or a truth value for each lane of a batch. A branch is taken only where you test it.
#[derive(Clone, Copy, Debug)]
#[must_use = "the value means nothing at a singular state: take it with `into_result`"]
pub struct Checked<V, M = bool> {
    value: V,
    valid: M,
}

impl<V, M: Mask> Checked<V, M> {
    /// `value`, which can be trusted where `valid` is true.
    #[inline(always)]
    pub fn new(value: V, valid: M) -> Self {
        Self { value, valid }
    }

    /// Whether the value can be trusted, in every lane.
    #[inline(always)]
    pub fn is_valid(&self) -> bool {
        self.valid.all()
    }

    /// The value, if it can be trusted in every lane.
    #[inline(always)]
    pub fn into_result(self) -> Result<V, InvalidState> {
        if self.is_valid() { Ok(self.value) } else { Err(InvalidState) }
    }

    /// The value whether or not it can be trusted, and where it can.
    #[inline(always)]
    pub fn into_parts(self) -> (V, M) {
        (self.value, self.valid)
    }
}

/// The state is singular, outside a function's domain, or not finite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InvalidState;

impl fmt::Display for InvalidState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the state is singular, outside a function's domain, or not finite")
    }
}

impl core::error::Error for InvalidState {}

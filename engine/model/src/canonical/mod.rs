//! Momenta in place of rates: first integrals, Legendre's transform and Routh's reduction.

mod integrals;
mod legendre;
mod routh;

pub use legendre::Legendre;
pub use routh::{CyclicCoordinate, Reduction};

//! Linear systems whose entries are formulas.

mod cramer;
mod ldl;
mod square;

pub use cramer::{Cramer, cofactors};
pub use ldl::{Elimination, Ldl, SymmetricMatrix};
pub use square::solve_square;

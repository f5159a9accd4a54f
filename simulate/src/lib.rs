//! Numbers on the host: evaluates, integrates, balances and linearizes a qddot model.

mod evaluate;
mod regular;
mod run;

pub use evaluate::{Evaluation, evaluate};
pub use run::*;

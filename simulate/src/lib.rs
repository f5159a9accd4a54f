//! Numbers on the host: evaluates, integrates, balances and linearizes a qddot model.

mod evaluate;
mod regular;

pub use evaluate::{Evaluation, evaluate};

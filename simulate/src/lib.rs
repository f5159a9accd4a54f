//! Evaluates, integrates, balances and linearizes a qddot model.

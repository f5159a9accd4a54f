//! Checks a hand derivation against a qddot model, and names the wrong term.

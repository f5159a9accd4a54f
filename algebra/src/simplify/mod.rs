//! The normal form, and the formulas that are made from it.

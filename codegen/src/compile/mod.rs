//! From equations to an optimised straight-line program.

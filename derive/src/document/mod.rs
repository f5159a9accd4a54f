//! The equations, and the steps to them, written out.

//! Cheaper ways to the equations that Euler–Lagrange defines.

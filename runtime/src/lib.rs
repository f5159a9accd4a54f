//! Scalars and integrators for the code that qddot generates, without std or allocation.

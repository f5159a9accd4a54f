//! The algebra through its public API.

mod derivatives;
mod factoring;
mod kinks;
mod limits;
mod simplifying;
mod support;
mod unspecified;
mod zeros;

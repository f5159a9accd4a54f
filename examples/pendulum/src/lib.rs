//! The equations of `double_pendulum.toml`.
#![no_std]

include!(concat!(env!("OUT_DIR"), "/double_pendulum.rs"));

#[cfg(doctest)]
#[doc = include_str!("../../../docs/generated-code.md")]
struct Manual;

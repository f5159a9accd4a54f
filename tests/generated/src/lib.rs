//! The generated module of every gallery model and of a few awkward ones, compiled without `std` or a warning.
#![no_std]
#![deny(warnings)]
#![forbid(unsafe_code)]

include!(concat!(env!("OUT_DIR"), "/modules.rs"));

//! The quadrotor's flight.
#![cfg_attr(target_os = "none", no_std, no_main)]

#[path = "../board.rs"]
mod board;

#[cfg(not(target_os = "none"))]
use board::main;
use firmware_example::quadrotor::hover as run;

const HEADER: &[u8] = b"t,distance,angle,misjudged\n";

//! The cart-pole's balancing run.
#![cfg_attr(target_os = "none", no_std, no_main)]

mod board;

#[cfg(not(target_os = "none"))]
use board::main;
use firmware_example::balance as run;

const HEADER: &[u8] = b"t,x,theta,F\n";

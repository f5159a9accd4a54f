//! The cart-pole's balancing run.
#![cfg_attr(target_os = "none", no_std, no_main)]

mod board;

use firmware_example::balance as run;

const HEADER: &[u8] = b"t,x,theta,F\n";

#[cfg(not(target_os = "none"))]
fn main() -> std::process::ExitCode {
    board::host()
}

//! The quadrotor's flight.
#![cfg_attr(target_os = "none", no_std, no_main)]

#[path = "../board.rs"]
mod board;

use firmware_example::quadrotor::hover as run;

const HEADER: &[u8] = b"t,distance,angle,misjudged\n";

#[cfg(not(target_os = "none"))]
fn main() -> std::process::ExitCode {
    board::host()
}

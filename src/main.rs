//! The `qddot` command: arguments, files and pictures. The mathematics is in the libraries.

mod arguments;
mod commands;
mod failure;
mod output;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    commands::Command::parse().run().map_or_else(output::report, |()| ExitCode::SUCCESS)
}

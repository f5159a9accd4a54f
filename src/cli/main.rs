//! The `qddot` command: arguments and files. All else is the library `qddot`.

mod arguments;
mod commands;
mod failure;
mod output;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    commands::Command::parse().run().map_or_else(output::report, |()| ExitCode::SUCCESS)
}

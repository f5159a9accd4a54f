//! Compiled programs: their operation counts, and their values by a second route.

mod counts;
mod functions;
mod limits;
mod models;
mod programs;
mod run_time;
mod validity;

//! From compiled programs to source code.

mod accuracy;
mod c;
mod code;
mod generator;
mod interface;
mod listing;
mod names;
mod rust;

pub use accuracy::SingleError;
pub use c::CFiles;
pub use code::Code;
pub use generator::{Generator, Precision};

//! From compiled programs to source code.

mod body;
mod c;
mod code;
mod generator;
mod interface;
mod limits;
mod listing;
mod names;
mod rust;
mod unit;

pub use c::CFiles;
pub use code::{Code, Target};
pub use generator::Generator;
pub use unit::Precision;

//! Derives the cart-pole's equations and Jacobians, and shows the linker the chip's memory.

use qddot_codegen::{Diagnostic, Extra, Generator, Precision};

fn main() -> Result<(), Diagnostic> {
    Generator::new().with([Extra::Jacobians]).precision(Precision::Single).fold(true).build("cart_pole.toml")?;
    if std::env::var("TARGET").is_ok_and(|target| target.starts_with("thumb")) {
        println!("cargo::rerun-if-changed=memory.x");
        println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
        println!("cargo::rustc-link-arg=-Tlink.x");
    }
    Ok(())
}

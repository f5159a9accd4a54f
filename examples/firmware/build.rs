//! Derives each model's equations and Jacobians, and shows the linker the chip's memory.

use qddot_codegen::{Diagnostic, Extra, Generator, Precision};

fn main() -> Result<(), Diagnostic> {
    let generator = Generator::new().precision(Precision::Single).fold(true);
    generator.clone().with([Extra::StepJacobians]).build("cart_pole.toml")?;
    generator.with([Extra::StepJacobians, Extra::Outputs, Extra::Gravity]).build("quadrotor.toml")?;
    if std::env::var("TARGET").is_ok_and(|target| target.starts_with("thumb")) {
        println!("cargo::rerun-if-changed=memory.x");
        println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
        println!("cargo::rustc-link-arg=-Tlink.x");
    }
    Ok(())
}

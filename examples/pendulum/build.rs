//! Derives the equations of motion whenever the model changes.

fn main() -> Result<(), qddot_codegen::Diagnostic> {
    qddot_codegen::Generator::new().with([qddot_codegen::Extra::Energy]).build("double_pendulum.toml")?;
    Ok(())
}

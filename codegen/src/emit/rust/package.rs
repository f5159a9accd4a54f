//! The runtime's source, written beside a generated module or inside it, so that neither needs a registry to have it.

use std::path::PathBuf;

use qddot_runtime::embedded::SOURCES;

use crate::emit::names::ascii;
use crate::emit::unit::{MARK, Unit};

/// Where the module for Arm's M profile applies, as in the runtime.
const CORTEX_M: &str =
    r#"all(target_arch = "arm", target_abi = "eabihf", target_os = "none", not(target_has_atomic = "64"))"#;

/// The runtime's scalars as one module, which depends on nothing.
pub(super) fn inline_runtime() -> String {
    let mut text = String::from(
        "/// The numbers that the equations compute with, from `qddot-runtime` (MIT OR Apache-2.0).\n\
         #[allow(dead_code)]\nmod runtime {\n    pub use self::checked::{Checked, InvalidState};\n    \
         pub use self::scalar::{Mask, Scalar};\n",
    );
    for name in ["checked", "scalar", "float", "trigonometry", "elementary", "portable", "cortex_m"] {
        let path = format!("number/{name}.rs");
        let (_, source) = SOURCES.iter().find(|file| file.0 == path).expect("the runtime has the file");
        text += &match name {
            "portable" => format!("\n    #[cfg(not({CORTEX_M}))]"),
            "cortex_m" => format!("\n    #[cfg({CORTEX_M})]"),
            _ => String::new(),
        };
        text += &format!("\n    mod {name} {{\n");
        text.extend(source.lines().map(|line| format!("        {line}").trim_end().to_owned() + "\n"));
        text += "    }\n";
    }
    text + "}\n"
}

/// The files of a crate, by their paths inside its folder.
pub(in crate::emit) fn files(unit: &Unit, folder_name: &str, own_workspace: bool) -> Vec<(PathBuf, String)> {
    let name = package_name(folder_name);
    let mut manifest = package(&name);
    let mut library = format!("//! Equations of motion. {}.\n#![no_std]\n\n", MARK);
    let mut files = Vec::new();
    if !unit.single_file {
        // Cargo refuses two packages of one name and version, so each crate's copy has a name of its own.
        manifest +=
            &format!("\n[dependencies]\nqddot-runtime = {{ package = \"{name}-runtime\", path = \"runtime\" }}\n");
        library += "pub use qddot_runtime as runtime;\n\n";
        files.push(("runtime/Cargo.toml".into(), package(&format!("{name}-runtime")) + RUNTIME_MANIFEST));
        files.extend(SOURCES.iter().map(|&(path, text)| (PathBuf::from("runtime/src").join(path), text.to_owned())));
    }
    if own_workspace {
        manifest += "\n# This keeps the crate out of the workspace around it. Delete it if that workspace is to use the crate.\n[workspace]\n";
    }
    files.extend([("Cargo.toml".into(), manifest), ("src/lib.rs".into(), library + &super::module(unit))]);
    files
}

const RUNTIME_MANIFEST: &str = r#"license = "MIT OR Apache-2.0"

[lib]
doctest = false

[features]
default = ["nalgebra", "wide"]
nalgebra = ["dep:nalgebra"]
wide = ["dep:wide"]

[dependencies]
nalgebra = { version = "0.35", default-features = false, optional = true }
wide = { version = "1.8", default-features = false, optional = true }
"#;

fn package(name: &str) -> String {
    let rust = env!("CARGO_PKG_RUST_VERSION");
    format!(
        "# {MARK}.\n\n[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\nrust-version = \"{rust}\"\n"
    )
}

/// The folder's name, made fit for a package that Rust code can name.
fn package_name(folder_name: &str) -> String {
    let taken = "alloc core std test proc_macro qddot_runtime nalgebra wide";
    let plain = ascii(folder_name).to_lowercase();
    match crate::emit::names::Scope::new(crate::emit::names::Language::Rust, taken).claim(&plain) {
        name if name != plain => format!("{plain}_model"),
        name if folder_name.contains('-') => name.replace('_', "-"),
        name => name,
    }
}

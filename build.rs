//! Builds the gallery into the command, so that `qddot new` needs no checkout.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=models");
    let mut names = Vec::new();
    for entry in fs::read_dir("models")? {
        names.extend(entry?.file_name().to_str().and_then(|name| name.strip_suffix(".toml")).map(String::from));
    }
    names.sort();
    let entry = |name: &String| {
        format!(r#"("{name}", include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/models/{name}.toml"))),"#)
    };
    let folder = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    fs::write(Path::new(&folder).join("gallery.rs"), format!("&[{}]", names.iter().map(entry).collect::<String>()))
}

//! Links for the same emulated board as the firmware example.

fn main() {
    println!("cargo::rustc-link-search={}/../../../examples/firmware", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg=-Tlink.x");
}

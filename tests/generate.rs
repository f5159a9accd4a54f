//! `qddot generate` as a user runs it. The package in `tests/generated` compiles and runs what it writes.

use std::fs::{create_dir_all, read_to_string, write};
use std::path::Path;
use std::process::Command;

use qddot_codegen::{Generator, Model, Target};
use serde_json::Value;

/// The exit status, standard output and standard error.
fn generate(arguments: &str, more: &[&Path]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_qddot"));
    let output = command.arg("generate").args(arguments.split(' ')).args(more).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

/// `INSTA_UPDATE=always cargo test --test generate` refreshes the samples.
#[test]
fn the_samples_are_what_is_generated() {
    insta::assert_snapshot!("rust", generate("models/double_pendulum.toml", &[]).1);
    insta::assert_snapshot!("c", generate("models/double_pendulum.toml --lang c --scalar f32 --fold", &[]).1);
}

#[test]
fn figures_count_each_function_and_measure_f32() {
    let (_, stdout, stderr) = generate("models/double_pendulum.toml --with energy --stats --json", &[]);
    let figures: Value = serde_json::from_str(&stdout).unwrap();
    let functions: Vec<_> = figures["operations"].as_object().unwrap().keys().collect();
    assert_eq!(functions, ["accelerations", "energy", "combined", "prepare"]);
    assert_eq!(figures["operations"]["accelerations"]["sincos"], 2);
    assert!((1e-8..1e-5).contains(&figures["f32_error"]["worst"].as_f64().unwrap()) && stderr.is_empty());
}

#[test]
fn an_ill_conditioned_model_gets_a_warning_for_f32() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("tight.toml");
    let energy = r#"energy = { kinetic = "(x' + y'*cos(x))^2 + 1e-9*y'^2", potential = "x^2 + y^2" }"#;
    write(&model, format!("coordinates = ['x', 'y']\n{energy}")).unwrap();
    for (arguments, warns) in [("--stats", true), ("--scalar=f32", true), ("--scalar=f64", false)] {
        let (status, _, stderr) = generate(arguments, &[&model]);
        assert_eq!((status, stderr.contains("ill-conditioned in f32")), (0, warns), "{arguments}: {stderr}");
    }
}

#[test]
fn a_parameter_without_a_value_has_no_default_and_cannot_be_folded() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("bare.toml");
    write(&model, "parameters = ['m']\ncoordinates = ['x']\nenergy.kinetic = \"m*x'^2\"").unwrap();
    let (status, rust, _) = generate("--lang=rust", &[&model]);
    assert!(status == 0 && rust.contains("pub fn initial()") && !rust.contains("Default for Model"));
    let (status, _, stderr) = generate("--fold", &[&model]);
    assert!(status == 2 && stderr.contains("`m`"), "{stderr}");
}

#[test]
fn bad_requests_are_refused_with_their_reason() {
    for (arguments, reason) in [
        ("models/pendulum.toml --with jacobian", "jacobians"),
        ("models/four_bar.toml --with momenta", "constraints"),
        ("models/pendulum.toml --lang c --single-file", "for Rust"),
    ] {
        let (status, stdout, stderr) = generate(arguments, &[]);
        assert!(status == 2 && stdout.is_empty() && stderr.contains(reason), "{arguments}: {stderr}");
    }
}

#[test]
fn a_file_holds_what_its_extension_means() {
    for (name, written) in [
        ("a.c", ["a.c", "a.h"]),
        ("a.h", ["a.c", "a.h"]),
        ("a.CPP", ["a.CPP", "a.h"]),
        ("a.hpp", ["a.cpp", "a.hpp"]),
        ("a.ino", ["a.ino", "a.h"]),
    ] {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(generate("models/pendulum.toml -o", &[&folder.path().join(name)]).0, 0);
        let [source, header] = written.map(|file| read_to_string(folder.path().join(file)).unwrap());
        assert!(source.contains(&format!("#include \"{}\"", written[1])) && header.contains("bool a_accelerations("));
    }
    let folder = tempfile::tempdir().unwrap();
    for (options, name) in
        [("", "a.py"), ("", "a.m"), ("--lang=c ", "a.jl"), ("--lang=c ", "a.rs"), ("--lang=rust ", "a.h")]
    {
        let (status, _, stderr) = generate(&format!("models/pendulum.toml {options}-o"), &[&folder.path().join(name)]);
        assert!(status == 2 && stderr.contains(name), "{stderr}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn the_library_gives_the_files_that_the_command_writes() {
    let code = Generator::new().generate(&Model::load("models/pendulum.toml", &[]).unwrap()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [Target::Rust, Target::C].into_iter().flat_map(|target| code.files(target)) {
        assert_eq!(generate("models/pendulum.toml -o", &[&folder.path().join(&name)]).0, 0);
        assert_eq!(read_to_string(folder.path().join(name)).unwrap(), text);
    }
}

#[test]
fn files_that_a_person_wrote_are_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    write(path("arm.h"), "mine").unwrap();
    write(path("Cargo.toml"), "mine").unwrap();
    assert_eq!(generate("models/pendulum.toml -o", &[&path("arm.c")]).0, 2);
    assert_eq!(generate("models/pendulum.toml --crate", &[folder.path()]).0, 2);
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);

    let regenerate = || assert_eq!(generate("models/pendulum.toml --crate", &[&path("inner")]).0, 0);
    regenerate();
    let edited = read_to_string(path("inner/Cargo.toml")).unwrap() + "# mine\n";
    write(path("inner/Cargo.toml"), &edited).unwrap();
    regenerate();
    assert_eq!(read_to_string(path("inner/Cargo.toml")).unwrap(), edited);
}

#[test]
fn a_crate_builds_inside_a_workspace_whether_or_not_it_is_a_member() {
    for (members, name) in [("[]", "2 fn"), ("['crates/*']", "type")] {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("crates").join(name);
        write(root.path().join("Cargo.toml"), format!("[workspace]\nresolver = '3'\nmembers = {members}")).unwrap();
        create_dir_all(&folder).unwrap();
        assert_eq!(generate("models/servo.toml --single-file --crate", &[&folder]).0, 0);
        let mut check = Command::new(env!("CARGO"));
        check.args(["check", "--offline", "--quiet", "--target-dir=target"]).current_dir(&folder);
        let output = check.output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn a_crate_holds_every_file_of_the_runtime() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(generate("models/pendulum.toml --crate", &[folder.path()]).0, 0);
    let mut waiting = vec![Path::new("runtime/src").to_owned()];
    while let Some(path) = waiting.pop() {
        match path.read_dir() {
            Ok(entries) => waiting.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => assert_eq!(read_to_string(folder.path().join(&path)).unwrap(), read_to_string(&path).unwrap()),
        }
    }
}

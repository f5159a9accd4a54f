//! What scripts rely on in every command: exit status, streams, files and help.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

const PENDULUM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/models/pendulum.toml");

fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_qddot"));
    command.current_dir(folder).args(arguments).env_remove("NO_COLOR");
    command
}

fn qddot(folder: &Path, arguments: &[&str]) -> Output {
    command(folder, arguments).output().unwrap()
}

fn text(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap()
}

#[test]
fn new_starts_from_the_gallery_and_overwrites_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &[&str]| qddot(folder.path(), arguments);
    let listed = run(&["new"]);
    assert_eq!(
        text(&listed.stdout).lines().count(),
        fs::read_dir(Path::new(PENDULUM).parent().unwrap()).unwrap().count()
    );
    assert!(run(&["new", "my swing", "--from", "pendulum"]).status.success());
    assert_eq!(fs::read(folder.path().join("my swing.toml")).unwrap(), fs::read(PENDULUM).unwrap());
    assert_eq!(run(&["new", "my swing", "--from", "top"]).status.code(), Some(2));
    assert!(text(&run(&["new", "pendullum"]).stderr).contains("did you mean `pendulum`"));
}

#[test]
fn a_step_is_a_formula_in_every_command() {
    let linearized = |dt| qddot(Path::new("."), &["linearize", PENDULUM, "--set", "l=2", "--json", "--dt", dt]);
    assert!(linearized("0.125").status.success());
    assert_eq!(linearized("l/16").stdout, linearized("0.125").stdout);
    assert!(text(&linearized("theta").stderr).contains("`--dt` cannot depend on `theta`"));
}

#[test]
fn a_failure_leaves_the_output_file_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let [result, model] = ["result.json", "model.toml"].map(|name| folder.path().join(name));
    fs::write(&result, "old").unwrap();
    fs::copy(PENDULUM, &model).unwrap();
    let status =
        |more: &[&str]| qddot(folder.path(), &[&["eval", "model.toml", "--json"], more].concat()).status.code();

    assert_eq!(status(&["-o", "result.json", "--set", "l=0"]), Some(1));
    assert_eq!(status(&["-o", "result.json", "--set", "l=1,5"]), Some(2));
    assert_eq!(status(&["-o", "./model.toml"]), Some(2));
    assert_eq!(status(&["-o", "no such folder/result.json"]), Some(2));
    assert_eq!((fs::read(&result).unwrap(), fs::read(&model).unwrap()), (b"old".to_vec(), fs::read(PENDULUM).unwrap()));

    assert_eq!(status(&["-o", "result.json", "--set", "theta=pi/2"]), Some(0));
    let written: serde_json::Value = serde_json::from_slice(&fs::read(&result).unwrap()).unwrap();
    assert!((written["values"]["theta''"].as_f64().unwrap() + 9.81).abs() < 1e-12);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn no_color_wins_over_forced_colour() {
    let error = |no_color: &str| {
        let mut command = command(Path::new("."), &["eval", "missing.toml"]);
        command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color).output().unwrap().stderr
    };
    assert!(error("").contains(&0x1b));
    assert!(!error("1").contains(&0x1b));
}

#[test]
fn every_command_has_an_example_and_completes() {
    let run = |arguments: &[&str]| String::from_utf8(qddot(Path::new("."), arguments).stdout).unwrap();
    let (help, completions) = (run(&["--help"]), run(&["completions", "bash"]));
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).map_while(|line| line.split_whitespace().next());
    let names: Vec<_> = listed.filter(|&name| name != "help").collect();
    assert!(names.contains(&"linearize"));
    for name in names {
        assert!(run(&[name, "--help"]).contains(&format!("\n  qddot {name}")), "{name} has no example");
        assert!(completions.contains(name));
    }
}

/// Each table of the schema that lists its keys, by its path in a model file.
fn closed_tables(schema: &serde_json::Value, path: &str, found: &mut Vec<(String, Vec<String>)>) {
    if let Some(properties) = schema["properties"].as_object() {
        found.push((path.into(), properties.keys().cloned().collect()));
        properties.iter().for_each(|(key, inner)| closed_tables(inner, &format!("{path}{key}."), found));
    }
    if schema["additionalProperties"].is_object() {
        closed_tables(&schema["additionalProperties"], &format!("{path}any_name."), found);
    }
    schema["anyOf"].as_array().into_iter().flatten().for_each(|choice| closed_tables(choice, path, found));
}

#[test]
fn the_schema_has_exactly_the_readers_keys() {
    let mut tables = Vec::new();
    closed_tables(&serde_json::from_slice(&qddot(Path::new("."), &["schema"]).stdout).unwrap(), "", &mut tables);
    assert!(tables.len() > 10);
    for (path, mut in_schema) in tables {
        let error = qddot_model::Model::parse("model", &format!("{path}nonsensical = 1"), &[]).unwrap_err().to_string();
        let listed = error.split_once("the keys here are").unwrap_or_else(|| panic!("{error}")).1;
        let mut in_reader: Vec<_> = listed.split('`').skip(1).step_by(2).collect();
        in_schema.sort();
        in_reader.sort();
        assert_eq!(in_schema, in_reader, "in `{path}`");
    }
}

#[test]
fn an_output_holds_what_its_name_promises() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, advice) in [
        (&["derive", "-o", "a.pdf"][..], "pdflatex"),
        (&["simulate", "-o", "a.HTML"], "--report"),
        (&["simulate", "--report", "a.pdf"], "ends in .html"),
        (&["equilibrium", "--plot", "a.png"], "ends in .svg"),
        (&["generate", "--stats", "-o", "a.c"], "source"),
    ] {
        let output = qddot(folder.path(), &[arguments, &[PENDULUM]].concat());
        assert!(output.status.code() == Some(2) && text(&output.stderr).contains(advice), "{output:?}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);

    let work = folder.path().join("work.txt");
    fs::write(&work, "theta'' = -g*sin(theta)/l").unwrap();
    let commands = ["derive", "eval", "check", "equilibrium", "linearize", "simulate"].map(|name| vec![name, PENDULUM]);
    for command in
        commands.into_iter().chain([vec!["verify", PENDULUM, "work.txt"], vec!["generate", PENDULUM, "--stats"]])
    {
        let is_json = |bytes: &[u8]| serde_json::from_slice::<serde_json::Value>(bytes).is_ok();
        assert!(is_json(&qddot(folder.path(), &[&command[..], &["--json"]].concat()).stdout), "{command:?}");
        assert!(qddot(folder.path(), &[&command[..], &["-o", "a.json"]].concat()).status.success());
        assert!(is_json(&fs::read(folder.path().join("a.json")).unwrap()), "{command:?}");
    }
}

#[test]
fn a_wrong_turn_names_the_right_command() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(PENDULUM, folder.path().join("mine.toml")).unwrap();
    fs::write(folder.path().join("work.txt"), "Problem 3").unwrap();
    for (arguments, advice) in [
        (&["derive", "mine"][..], "did you mean mine.toml?"),
        (&["derive", "models/top.toml"], "`qddot new top`"),
        (&["check", "mine.toml", "work.txt"], "`qddot verify mine.toml work.txt`"),
        (&["verify", "work.txt", "mine.toml"], "`qddot verify mine.toml work.txt`"),
    ] {
        let output = qddot(folder.path(), arguments);
        assert!(output.status.code() == Some(2) && text(&output.stderr).contains(advice), "{output:?}");
    }
}

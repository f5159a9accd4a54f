//! What `qddot verify` prints and writes.

use std::fs;
use std::path::Path;
use std::process::Command;

const PENDULUM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/models/pendulum.toml");
const WORK: &str = "Let go from $\\theta = 0.3$, the bob has\n\n$$T = \\frac12 m l^2 \\dot\\theta^2$$\n\
    $$V = -m g l \\cos\\theta$$\n$$\\ddot\\theta = -\\frac{g}{l} \\cos\\theta$$\n";

/// The exit status, and all that is printed.
fn verify(folder: &Path, arguments: &[&str]) -> (i32, String) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_qddot")).current_dir(folder).arg("verify").args(arguments).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn folder_with(name: &str, text: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    folder
}

#[test]
fn the_answer_comes_first_and_given_statements_are_folded() {
    let folder = folder_with("work.md", WORK);
    let (status, text) = verify(folder.path(), &[PENDULUM, "work.md"]);
    assert_eq!(status, 1);
    assert!(text.starts_with("The final equation, on line 5, is wrong.\nThe first slip is on line 5.\n"), "{text}");
    assert!(text.contains("Not shown without `--all`: 1 given statement.") && !text.contains("\n1  given"), "{text}");
    assert!(verify(folder.path(), &[PENDULUM, "work.md", "--all"]).1.contains("\n1  given"));
    assert_eq!(verify(folder.path(), &[PENDULUM, "work.md", "--lines", "1-4"]).0, 0);
    assert_eq!(verify(folder.path(), &[PENDULUM, "work.md", "--lines", "4-1"]).0, 2);
}

#[test]
fn the_page_marks_the_slip_and_the_mend_and_keeps_text_as_text() {
    let folder = folder_with("a&b.txt", "θ'' = -g/l cos θ\nT = <script>alert(`&`)</script> θ'^2 = (");
    assert_eq!(verify(folder.path(), &[PENDULUM, "a&b.txt", "--report", "page.html"]).0, 1);
    let html = fs::read_to_string(folder.path().join("page.html")).unwrap();
    let page = roxmltree::Document::parse(html.trim_start_matches("<!DOCTYPE html>")).unwrap();
    let changed = |class: &str| -> String {
        let row = page.descendants().find(|node| node.attribute("class") == Some(class)).unwrap();
        let marked = row.descendants().filter(|node| node.attribute("class") == Some("changed"));
        marked
            .flat_map(|node| node.descendants())
            .filter(|node| node.is_text())
            .filter_map(|node| node.text())
            .collect()
    };
    assert_eq!((changed("slip"), changed("mend")), ("cos".into(), "sin".into()));
    assert!(page.descendants().any(|node| node.has_tag_name("mfrac")));
    assert!(!page.descendants().any(|node| node.has_tag_name("script")));
}

#[test]
fn a_saved_model_serves_and_no_file_is_lost() {
    let folder = folder_with("work.md", WORK);
    assert_eq!(verify(folder.path(), &["work.md", "--write-model", "own.toml"]).0, 1);
    assert_eq!(verify(folder.path(), &["own.toml", "work.md", "--lines", "3-4"]).0, 0);
    for refused in [
        &["work.md", "--write-model", "own.toml"][..],
        &["work.md", "--report", "work.md"],
        &["own.toml", "work.md", "--report", "own.toml"],
        &["own.toml", "work.md", "--write-model", "other.toml"],
        &["work.md", "--report", "same", "-o", "same"],
        &["own.toml"],
    ] {
        assert_eq!(verify(folder.path(), refused).0, 2, "{refused:?}");
    }
    assert_eq!(fs::read_to_string(folder.path().join("work.md")).unwrap(), WORK);
    assert!(fs::read_to_string(folder.path().join("own.toml")).unwrap().contains("coordinates = [\"theta\"]"));
}

#[test]
fn the_documents_of_a_special_case_state_it_and_are_accepted() {
    let model = "parameters = { m = 1, a = 1, b = 1, d = 1 }\ncoordinates = { x = 0.3 }\n\
        energy = { kinetic = \"m*x'^2/2\", potential = \"a/x + b/(d - x)\" }";
    let folder = folder_with("model.toml", model);
    for arguments in [&["equilibrium", "--all"][..], &["linearize", "--steps", "--at-equilibrium"]] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_qddot"));
        command.current_dir(folder.path()).args(arguments).args(["model.toml", "-o", "work.txt"]);
        assert!(command.output().unwrap().status.success());
        let (status, report) = verify(folder.path(), &["model.toml", "work.txt"]);
        assert_eq!(status, 0, "{report}");
        let path = folder.path().join("work.txt");
        fs::write(&path, fs::read_to_string(&path).unwrap().replace("\nb = a\n", "\nb = 2 a\n")).unwrap();
        assert_eq!(verify(folder.path(), &["model.toml", "work.txt"]).0, 1);
    }
}

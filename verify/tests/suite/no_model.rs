//! A document judged against its own energies.

use qddot_model::{Model, Source};
use qddot_verify::{Focus, Options, Outcome, Report, verify_alone};

use super::{check, letter};

fn alone(text: &str) -> Report {
    verify_alone(&Source::new("work.txt", text), Options::default(), &Focus::default()).unwrap()
}

fn letters(report: &Report) -> String {
    report.lines.iter().map(letter).collect()
}

const PENDULUM: &str = "x = l sin θ\ny = -l cos θ\nT = 1/2 m (x'^2 + y'^2)\nV = m g y\nθ'' = -g/l sin θ";

#[test]
fn the_rest_follows_from_the_energies_and_no_more_is_said() {
    let report = alone(PENDULUM);
    let own = report.own_model.as_ref().unwrap();
    assert_eq!(
        (letters(&report), &own.lines[..], own.coordinates.join(" ")),
        ("ddddm".into(), &[3, 4][..], "theta".into())
    );
    assert_eq!(own.parameters, ["l", "m", "g"]);
    let text = report.to_string();
    assert!(text.starts_with("The final equation, on line 5, follows from your Lagrangian."), "{text}");
    assert!(
        !["orrect", "right", " ok "]
            .iter()
            .any(|word| text.contains(word) || report.html().contains(&format!(">{word}"))),
        "{text}"
    );
    assert_eq!(letters(&alone(&PENDULUM.replace("-g/l", "g/l"))), "ddddw");
    // A slip that is made in the energies and carried through cannot be seen.
    assert_eq!(alone(&PENDULUM.replace("-g/l", "g/l").replace("m g y", "-m g y")).outcome, Outcome::Correct);
    assert_eq!(alone("T = m x'^2/2\nV = k x^2/2").outcome, Outcome::Empty);
}

#[test]
fn the_saved_model_is_the_one_that_was_used() {
    let text = "L = 1/2 (M + m) x'^2 + m L x' θ' cos θ + 1/2 m L^2 θ'^2 - m g L cos θ\n\
        (M + m) x'' + m L θ'' cos θ - m L θ'^2 sin θ = F - b x'\nL θ'' + x'' cos θ = g sin θ";
    let report = alone(text);
    let own = report.own_model.as_ref().unwrap();
    assert!(report.outcome == Outcome::Correct && report.complete, "{report}");
    assert_eq!((own.inputs.join(" "), own.parameters.last().map(String::as_str)), ("F".into(), Some("b")));
    let saved = Model::parse("saved", &own.toml, &[]).unwrap();
    assert_eq!(letters(&check(&saved, "txt", text)), "imm");
    // A force does not make up for a slip beside it.
    assert_eq!(letters(&alone(&text.replace("- m L θ'^2", "+ m L θ'^2"))), "dwm");
}

#[test]
fn energies_are_checked_as_far_as_they_can_be_alone() {
    let cases = [
        ("T = 1/2 m l^2 θ'^2\nV = -m g l cos θ\nL = 1/2 m l^2 θ'^2 - m g l cos θ", "ddw", "sign"),
        ("T = 1/2 m l θ'^2\nV = -m g l cos θ", "wd", "dimensions"),
        ("T = 1/2 m l^2 θ'^2\nV = -m g cos θ", "dw", "dimensions"),
        ("T = 1/2 m (x'^2 - y'^2)\nV = m g y", "wd", "negative"),
        ("T = 1/2 m (x'^2 + 4 x' y' + y'^2)\nV = m g y", "wd", "negative"),
    ];
    for (text, expected, word) in cases {
        let report = alone(text);
        assert_eq!(letters(&report), expected, "{report}");
        assert!(report.lines.iter().any(|line| line.hint.as_ref().is_some_and(|hint| hint.contains(word))), "{report}");
    }
    for text in
        ["L = θ'^2/2 + g cos θ", "L = 1/2 a x'^2 + b x' y' + 1/2 c y'^2 - k x^2", "T = 1/2 l^2 θ'^2\nV = -g l cos θ"]
    {
        assert_eq!(alone(text).outcome, Outcome::Empty, "{text}");
    }
}

#[test]
fn the_energies_are_taken_where_they_are_written_out() {
    let report = alone("T = 1/2 m v^2\nV = m g h\nT = 1/2 m l^2 θ'^2\nV = m g l (1 - cos θ)\nl θ'' + g sin θ = 0");
    assert_eq!(report.own_model.unwrap().lines, [3, 4]);
    for (name, text) in [("a.txt", "T = 1/2 m v^2\nV = m g h"), ("a.txt", ""), ("a.py", "T = m * x_dot**2 / 2")] {
        let error = verify_alone(&Source::new(name, text), Options::default(), &Focus::default()).unwrap_err();
        assert!(error.to_string().contains("give a model file"), "{error}");
    }
}

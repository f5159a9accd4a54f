//! The checker, as its users call it.

mod bad_input;
mod cases;
mod contacts;
mod corpus;
mod documents;
mod equilibria;
mod evidence;
mod expansions;
mod explaining;
mod hidden;
mod interpreting;
mod judging;
mod names;
mod no_model;
mod notation;
mod round_trip;
mod semantics;
mod source_code;
mod student_work;
#[path = "../../benches/quality/trial.rs"]
mod trial;

use std::path::{Path, PathBuf};

use qddot_model::{Model, Source};
use qddot_verify::{Basis, Line, Options, Report, Verdict, verify};

fn hand(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/hand").join(name)
}

/// One of the corpus's models, or else one of the gallery's.
fn model(name: &str) -> Model {
    let paths = [hand(&format!("{name}.toml")), hand(&format!("../../../models/{name}.toml"))];
    Model::load(paths.iter().find(|path| path.exists()).unwrap(), &[]).unwrap()
}

fn check_with(model: &Model, source: &Source, fold: bool) -> Report {
    let mut options = Options::default();
    options.fold = fold;
    verify(model, source, options).unwrap()
}

fn check(model: &Model, extension: &str, text: &str) -> Report {
    check_with(model, &Source::new(format!("work.{extension}"), text), false)
}

/// i: correct as an identity; m: along the motion; d: a definition; w: wrong; u: unreadable; g: given; a: an aside.
fn letter(line: &Line) -> char {
    match (line.verdict, line.basis) {
        (Verdict::Correct, Some(Basis::Identity)) => 'i',
        (Verdict::Correct, _) => 'm',
        (Verdict::Definition, _) => 'd',
        (Verdict::Wrong, _) => 'w',
        (Verdict::Given, _) => 'g',
        (Verdict::Aside, _) => 'a',
        _ => 'u',
    }
}

/// Each case is a file of its own, with a [`letter`] for each of its statements.
#[track_caller]
fn expect(model_name: &str, extension: &str, cases: &[(&str, &str)]) {
    let model = model(model_name);
    let failure = |&(text, letters): &(&str, &str)| {
        let report = check(&model, extension, text);
        (report.lines.iter().map(letter).collect::<String>() != letters)
            .then(|| format!("{text}\nshould be {letters}, but is\n{report}"))
    };
    let failures: Vec<_> = cases.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_short_run_of_the_benchmark_has_no_false_alarm_and_misses_no_slip() {
    let small = trial::gallery().into_iter().filter(|model| model.equations().coordinates.len() <= 4).collect();
    let tally = trial::run(small, 64, 5);
    let shortfalls = tally.shortfalls.join("\n");
    assert_eq!((tally.false_alarms, tally.caught), (0, tally.slips), "{shortfalls}");
    assert_eq!(tally.corrections_that_verify, tally.corrections, "{shortfalls}");
    assert!(tally.undone >= 58 && tally.exact_proofs >= 58, "{tally:?}");
}

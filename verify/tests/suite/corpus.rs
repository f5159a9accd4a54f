//! Whole derivations, whose verdicts were checked with SymPy.

use qddot_model::{Model, Source};
use qddot_verify::Outcome;

use crate::{check, check_with, hand, letter};

#[test]
fn every_line_has_its_verdict_and_every_correction_verifies() {
    let list = std::fs::read_to_string(hand("expected.list")).unwrap();
    for case in list.lines().filter(|line| !line.starts_with('#')) {
        let [model, file, fold, status, complete, lines @ ..] = &case.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{case}")
        };
        let model = Model::load(hand(model), &[]).unwrap();
        let report = check_with(&model, &Source::read(&hand(file)).unwrap(), *fold == "--fold");
        assert_eq!(report.outcome.exit_status().to_string(), *status, "{report}");
        assert!(*complete == "-" || report.complete == (*complete == "complete"), "{file}\n{report}");
        assert_eq!(report.lines.len(), lines.len(), "{file}\n{report}");
        for (line, expected) in report.lines.iter().zip(lines) {
            let found = if expected.ends_with('c') && "im".contains(letter(line)) { 'c' } else { letter(line) };
            assert_eq!(format!("{}{found}", line.line), *expected, "{file}\n{report}");
            assert_eq!(found == 'w', line.counterexample.is_some() && line.hint.is_some(), "{file}\n{report}");
            if let Some(correction) = &line.correction {
                assert_eq!(check(&model, "txt", correction).outcome, Outcome::Correct, "{correction}");
            }
        }
    }
}

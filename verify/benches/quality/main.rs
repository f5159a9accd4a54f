//! How well and how fast derivations are judged, over the gallery.
//!
//! `cargo bench -p qddot-verify -- [COUNT [SEED]]`. Shortfalls go to standard error.

mod trial;

use std::path::Path;
use std::time::Instant;

use qddot_derive::{Derivation, Document, Format};
use qddot_model::{Model, Source};
use qddot_verify::{Options, verify};

fn main() {
    let mut numbers = std::env::args().filter_map(|argument| argument.parse::<u64>().ok());
    let (count, seed) = (numbers.next().unwrap_or(2000), numbers.next().unwrap_or(1));
    let tally = trial::run(trial::gallery(), count as usize, seed);
    tally.shortfalls.iter().for_each(|shortfall| eprintln!("{shortfall}"));
    println!(
        "{} true statements: {} false alarms, {} proved exactly",
        tally.true_statements, tally.false_alarms, tally.exact_proofs
    );
    println!("{} slips: {} caught, {} undone exactly", tally.slips, tally.caught, tally.undone);
    println!("{} corrections: {} verify", tally.corrections, tally.corrections_that_verify);
    tally.by_kind.iter().for_each(|(kind, (undone, all))| println!("  {kind}: {undone} of {all} undone"));
    timings();
    let is_sound =
        tally.false_alarms == 0 && tally.caught == tally.slips && tally.corrections_that_verify == tally.corrections;
    assert!(is_sound, "a verdict or a correction was false");
    assert!(100 * tally.undone >= 95 * tally.slips, "fewer than 95% of the slips were undone exactly");
}

fn timings() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pendulum = Model::load(root.join("tests/hand/point-double-pendulum.toml"), &[]).unwrap();
    for name in ["point-double-lagrange.tex", "point-double-lagrange-signs.tex"] {
        time(&pendulum, &Source::new(name, std::fs::read_to_string(root.join("tests/hand").join(name)).unwrap()));
    }
    let arm = Model::load(root.join("../models/puma560.toml"), &[]).unwrap();
    let mut options = Derivation::default();
    options.steps = true;
    let text = Document::derivation(&arm, Format::Text, &options).unwrap().to_string();
    time(&arm, &Source::new("puma560, with steps", &text));
    let last_sign = text
        .match_indices(" + ")
        .map(|(place, _)| place)
        .filter(|&place| !text[..place].rsplit('\n').next().unwrap().contains('#'))
        .last()
        .unwrap();
    time(
        &arm,
        &Source::new("puma560, with steps and a slip", format!("{} - {}", &text[..last_sign], &text[last_sign + 3..])),
    );
}

fn time(model: &Model, source: &Source) {
    let run = |_| {
        let start = Instant::now();
        let report = verify(model, source, Options::default()).unwrap();
        (start.elapsed(), report.lines.len(), report.outcome)
    };
    let (best, statements, outcome) = (0..5).map(run).min_by_key(|&(time, ..)| time).unwrap();
    println!("{}: {statements} statements, {outcome:?}, {:.0} ms (best of 5)", source.name(), 1e3 * best.as_secs_f64());
}

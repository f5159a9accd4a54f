//! Counts false alarms on true statements, and catches and exact corrections on spoilt ones.
//!
//! Whether a slip changes the value, and whether a correction undoes it, is decided without the checker: by the model
//! file's own parser, the model's own solver and fingerprints.

#[path = "statements.rs"]
mod statements;

use std::collections::BTreeMap;
use std::path::Path;

use fastrand::Rng;
use qddot_algebra::{Expr, Formula, Values};
use qddot_model::{Equations, Model, Solution, Source};
use qddot_verify::{Line, Options, Outcome, Proof, Report, Verdict, verify};

use statements::{KINDS, Left, Statement, true_statements};

#[derive(Debug, Default)]
pub struct Tally {
    pub true_statements: usize,
    pub false_alarms: usize,
    pub exact_proofs: usize,
    pub slips: usize,
    pub caught: usize,
    pub corrections: usize,
    pub corrections_that_verify: usize,
    pub undone: usize,
    /// For each kind of slip, how many were undone, and how many there were.
    pub by_kind: BTreeMap<&'static str, (usize, usize)>,
    /// Each statement on which the checker fell short.
    pub shortfalls: Vec<String>,
}

struct Subject {
    loaded: Model,
    model: Equations,
    statements: Vec<Statement>,
    balances: Vec<Formula>,
    solution: Solution,
    states: Vec<Values>,
}

/// The models of the gallery, by name.
pub fn gallery() -> Vec<Model> {
    let folder = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../models")).unwrap();
    let mut paths: Vec<_> = folder
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "toml"))
        .collect();
    paths.sort();
    paths.iter().map(|path| Model::load(path, &[]).unwrap()).collect()
}

impl Subject {
    fn new(loaded: Model) -> Option<Self> {
        let model = loaded.equations();
        let (statements, balances) = true_statements(&model);
        let (solution, states) = (model.solve(&model.terms()), model.manifold().sample_states(4, 7));
        (!statements.is_empty()).then_some(Self { loaded, model, statements, balances, solution, states })
    }

    /// Half are equations of motion, where the model has any that are short enough.
    fn pick(&self, random: &mut Rng) -> Statement {
        match random.choice(&self.balances).filter(|_| random.bool()) {
            Some(balance) => Statement::balanced(balance, random),
            None => self.statements[random.usize(..self.statements.len())].clone(),
        }
    }

    fn check(&self, name: &str, text: &str) -> Report {
        verify(&self.loaded, &Source::new(name, text), Options::default()).unwrap()
    }

    /// Whether `statement` fails along the motion, and by more than the choice of an energy's zero.
    fn is_false(&self, statement: &Statement) -> bool {
        let (model, graph) = (&self.model, self.model.graph());
        let mut errors = vec![statement.difference(graph)];
        let is_seen = |errors: &[Expr]| {
            let errors = self.solution.apply(model, errors);
            let shows = |state| {
                graph.evaluate(&errors, state).is_ok_and(|values| values.iter().any(|value| value.abs() > 1e-8))
            };
            self.states.iter().all(shows)
        };
        // An energy may be written with the constraints used.
        if !is_seen(&errors) {
            return false;
        }
        if matches!(&statement.left, Left::Named([name, _], _) if name == "potential" || name == "lagrangian") {
            let rates = model.space.time_derivatives(&graph.gradient(errors[0], &model.rates()));
            errors = rates
                .into_iter()
                .zip(graph.gradient(errors[0], &model.positions()))
                .map(|(rate, slope)| graph.expr(rate - slope))
                .collect();
        }
        is_seen(&errors)
    }

    /// Whether left less right of `correction` is that of the statement before its slip.
    fn undoes(&self, correction: &str, original: Expr) -> bool {
        let (graph, side) = (self.model.graph(), |text| self.model.parse_scalar("correction", text));
        let Some((Ok(left), Ok(right))) = correction.split_once(" = ").map(|(left, right)| (side(left), side(right)))
        else {
            return false;
        };
        graph.all_vanish(&self.model.with_ties(&[graph.expr(left - right - original)]))
    }

    fn try_truth(&self, random: &mut Rng, tally: &mut Tally) {
        let statement = self.pick(random).rewritten(&self.model, &self.balances, random);
        let (name, text) = statement.written(self.model.graph(), random.usize(..3));
        let report = self.check(name, &text);
        tally.true_statements += 1;
        tally.exact_proofs += usize::from(matches!(report.lines[..], [Line { proof: Some(Proof::Exact), .. }]));
        if report.outcome != Outcome::Correct || report.lines.len() != 1 {
            tally.false_alarms += 1;
            tally.shortfalls.push(format!("false alarm, {}: {text}\n{report}", self.model.name));
        }
    }

    fn try_slip(&self, kind: &'static str, random: &mut Rng, tally: &mut Tally) {
        let (graph, original) = (self.model.graph(), self.pick(random));
        let Some(slipped) =
            original.clone().slipped(kind, &self.model, random).filter(|slipped| self.is_false(slipped))
        else {
            return;
        };
        let (name, text) = slipped.written(graph, random.usize(..3));
        let report = self.check(name, &text);
        let line = report.lines.first().filter(|line| line.verdict == Verdict::Wrong && line.counterexample.is_some());
        let correction = line.and_then(|line| line.correction.as_deref());
        let verifies =
            correction.is_some_and(|correction| self.check("correction.txt", correction).outcome == Outcome::Correct);
        let undone = correction.is_some_and(|correction| self.undoes(correction, original.difference(graph)));
        tally.slips += 1;
        tally.caught += usize::from(line.is_some());
        tally.corrections += usize::from(correction.is_some());
        tally.corrections_that_verify += usize::from(verifies);
        tally.undone += usize::from(undone);
        let counts = tally.by_kind.entry(kind).or_default();
        *counts = (counts.0 + usize::from(undone), counts.1 + 1);
        if !(undone && verifies) {
            let (meant, said) =
                (original.written(graph, 0).1, report.lines.first().map(|line| (line.verdict, &line.hint)));
            tally.shortfalls.push(format!("{kind}, {}: {text}\n  meant {meant}\n  said {said:?}", self.model.name));
        }
    }
}

/// Tries `count` true statements and `count` slips on `models`.
pub fn run(models: Vec<Model>, count: usize, seed: u64) -> Tally {
    let subjects: Vec<_> = models.into_iter().filter_map(Subject::new).collect();
    let (mut random, mut tally) = (Rng::with_seed(seed), Tally::default());
    for subject in subjects.iter().cycle().take(count) {
        subject.try_truth(&mut random, &mut tally);
    }
    while tally.slips < count {
        subjects[random.usize(..subjects.len())].try_slip(KINDS[tally.slips % KINDS.len()], &mut random, &mut tally);
    }
    tally
}

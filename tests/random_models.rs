//! Random models, each taken through derive, print, verify, generate and evaluate.

use fastrand::Rng;
use qddot_codegen::{Compiled, Generator};
use qddot_derive::{Derivation, Document, Form, Format};
use qddot_model::{Model, Source};
use qddot_verify::{Options, Outcome, verify};

const MODELS: u64 = 12;

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

/// A tree of two or three joints, with a load, springs and damping, and perhaps a constraint, speeds or a drive.
fn random_model(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let (count, q) = (random.usize(2..4), pick(&mut random, &["q", "theta", "phi_"]));
    let mut lines = vec![format!("gravity = '-g*world.{}'", pick(&mut random, &["y", "z"]))];
    lines.extend(
        ["parameters.g = 9.81", "parameters.k = 3", "parameters.b = 0.2", "inputs.F = 'sin(t)'"].map(String::from),
    );
    for i in 1..=count {
        let parent =
            Some(random.usize(..i)).filter(|&parent| parent > 0).map_or("world".into(), |parent| format!("b{parent}"));
        let [axis, reach, lever] = [0; 3].map(|_| pick(&mut random, &["x", "y", "z"]));
        let joint = match random.u8(..4) {
            0 => format!("origin = '(l{i} + {q}{i})*{parent}.{axis}'"),
            _ => format!("origin = 'l{i}*{parent}.{reach}', rotation = 'R{axis}({q}{i})'"),
        };
        let inertia = format!("mass = 'm{i}', center = 'l{i}/2*b{i}.{lever}', inertia = ['J{i}', 'J{i}', '1.5*J{i}']");
        lines.push(format!("bodies.b{i} = {{ parent = '{parent}', {joint}, {inertia} }}"));
        lines.extend(["m", "l", "J"].map(|name| format!("parameters.{name}{i} = 0.{}", random.u8(20..99))));
        lines.push(format!("coordinates.{q}{i} = 0.{}", random.u8(10..99)));
    }
    lines.push(format!("loads.push = {{ on = 'b{count}.center', force = 'F*b1.x' }}"));
    lines.push(format!("energy = {{ potential = 'k*{q}1^2/2', dissipation = \"b*{q}2'^2/2\" }}"));
    match seed % 6 {
        0 => lines.push(format!("constraints.cam = '{q}2 = sin({q}1)'")),
        1 => lines.push(format!("constraints.skid = \"{q}2' = cos({q}2)*{q}1' + t\"")),
        2 => lines.extend((1..=count).map(|i| format!("speeds.u{i} = \"{q}{i}' + {q}1'\""))),
        3 => lines.push(format!("drives.{q}1 = 'F'")),
        _ => {}
    }
    lines.join("\n")
}

fn models() -> impl Iterator<Item = (u64, String, Model)> {
    (0..MODELS).map(|seed| {
        let text = random_model(seed);
        let model = Model::parse("random", &text, &[]).unwrap();
        (seed, text, model)
    })
}

fn printed(model: &Model, seed: u64) -> Source {
    let mut random = Rng::with_seed(seed);
    let formats = [(Format::Text, "txt"), (Format::Ascii, "txt"), (Format::Latex, "tex"), (Format::Markdown, "md")];
    let (format, ending) = formats[random.usize(..formats.len())];
    let mut options = Derivation::default();
    options.form = [Form::Equations, Form::Matrices, Form::Solved][random.usize(..3)];
    (options.steps, options.short) = (random.bool(), random.bool());
    Source::new(format!("printed.{ending}"), Document::derivation(model, format, &options).unwrap().to_string())
}

#[test]
fn what_is_printed_verifies_as_correct_and_complete() {
    for (seed, text, model) in models() {
        let report = verify(&model, &printed(&model, seed), Options::default()).unwrap();
        assert!(report.outcome == Outcome::Correct && report.complete, "{text}\n{report}");
    }
}

#[test]
fn what_is_compiled_equals_the_pivoted_solve() {
    for (seed, text, model) in models() {
        let (compiled, model) = (Compiled::new(&model, &[], false).unwrap(), model.equations());
        let (state, inputs): (_, Vec<_>) =
            (model.state_symbols(), model.inputs.iter().map(|input| input.symbol).collect());
        let rates: Vec<_> = state.iter().map(|&symbol| model.space.rate_of(symbol)).collect();
        let samples = model.manifold().sample_states(3, seed);
        assert_eq!(samples.len(), 3, "{text}");
        for values in samples {
            let expected =
                model.evaluate(&rates, &qddot_model::ForwardDynamics::new(&model).evaluate(&values).unwrap()).unwrap();
            let value = |name| model.evaluate(&[model.parse_scalar("test", name).unwrap()], &values).unwrap()[0];
            let prepared = compiled.prepare(&compiled.parameters().map(|name| (name, value(name))).collect::<Vec<_>>());
            let arguments = [&values.of(&state)[..], &values.of(&inputs)];
            let found = prepared.unwrap().call("accelerations", values[model.time], &arguments).unwrap().concat();
            let agree = expected.iter().zip(&found).all(|(a, b)| (a - b).abs() < 1e-9 * a.abs().max(1.0));
            assert!(agree, "{text}\n{found:?} is not {expected:?}");
        }
    }
}

#[test]
fn every_run_gives_the_same_bytes() {
    let output = |(seed, _, model): (u64, String, Model)| {
        (printed(&model, seed).text().to_owned(), Generator::new().generate(&model).unwrap().rust())
    };
    assert!(models().take(4).map(output).eq(models().take(4).map(output)));
}

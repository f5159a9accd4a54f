//! Conditions, judged against Rust's own comparisons.

use qddot_model::{Equations, Model, Predicate};

fn holds(model: &Equations, predicate: &Predicate) -> bool {
    match predicate {
        Predicate::Negative { margin, or_zero } => {
            let margin = model.evaluate(&[*margin], &model.initial_values().unwrap()).unwrap()[0];
            margin < 0.0 || *or_zero && margin == 0.0
        }
        Predicate::All(parts) => parts.iter().all(|part| holds(model, part)),
        Predicate::Any(parts) => parts.iter().any(|part| holds(model, part)),
    }
}

type Truth = fn(i32, i32) -> bool;

fn assert_agree(names: [&str; 2], cases: &[(&str, Truth)]) {
    for (a, b) in (-2..=2).flat_map(|a| (-2..=2).map(move |b| (a, b))) {
        let text = format!("coordinates = {{ {} = {a}, {} = {b} }}", names[0], names[1]);
        let model = Model::parse("m", &text, &[]).unwrap().equations();
        for (text, truth) in cases {
            let predicate = model.parse_condition("test", text).unwrap();
            assert_eq!(holds(&model, &predicate), truth(a, b), "{text} at {a}, {b}");
        }
    }
}

#[test]
fn conditions_nest_and_negate() {
    assert_agree(
        ["a", "b"],
        &[
            ("a < 0 and (b > 1 or b < -1)", |a, b| a < 0 && b.abs() > 1),
            ("a < 0 and b > 1 or b < -1", |a, b| a < 0 && b > 1 || b < -1),
            ("not a < 0 && (a + b)*2 ≥ 2", |a, b| a >= 0 && a + b >= 1),
            ("not (a <= 0 | not b > 0)", |a, b| a > 0 && b > 0),
            ("not(-1 < a <= b)", |a, b| a <= -1 || a > b),
            ("not -a > 0", |a, _| a >= 0),
            ("not not ((a) > (b))", |a, b| a > b),
        ],
    );
}

#[test]
fn a_model_may_use_the_operators_as_names() {
    assert_agree(["and", "or"], &[("and < or or or < -1 and and > 0", |a, b| a < b || b < -1 && a > 0)]);
    assert_agree(
        ["not", "or"],
        &[("not - or > 0", |a, b| a > b), ("not not > 0 or not or < 1", |a, b| a <= 0 || b >= 1)],
    );
}

#[test]
fn values_and_conditions_keep_to_their_places() {
    let model = Model::parse("m", "coordinates = ['x']", &[]).unwrap().equations();
    let deep = format!("{}x < 0", "not ".repeat(10_000));
    for (text, words) in [
        ("x", "not a comparison"),
        ("x == 1", "not a comparison"),
        ("x < 0 or 1", "not a comparison"),
        ("(x < 0)*2 > 1", "not a condition"),
        ("x < 0 and", "ends too soon"),
        (&deep, "nests deeper"),
    ] {
        assert!(model.parse_condition("test", text).unwrap_err().message().contains(words), "{text}");
    }
    assert!(model.parse_scalar("test", "x > 0").unwrap_err().message().contains("not a condition"));
}

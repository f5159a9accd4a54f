//! What the tests of the readers share.

use qddot_model::Model;

pub fn value(model: &Model, text: &str) -> f64 {
    let model = model.equations();
    let expr = model.parse_scalar("test", text).unwrap();
    model.evaluate(&[expr], &model.initial_values().unwrap()).unwrap()[0]
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-12 * expected.abs().max(1.0), "{found} is not {expected}");
}

#[track_caller]
pub fn assert_refused(name: &str, text: &str, words: &[&str]) {
    let message = Model::parse(name, text, &[]).map(drop).expect_err("the model is refused").to_string();
    for word in words {
        assert!(message.contains(word), "no `{word}` in:\n{message}");
    }
}

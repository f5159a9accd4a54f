//! Compiled programs at parameters and poses far from the model's own.

use std::f64::consts::PI;

use qddot_codegen::Compiled;

use crate::models::parsed;

/// The accelerations, unless they are not valid.
fn accelerations(compiled: &Compiled, parameters: &[(&str, f64)], state: &[f64]) -> Option<Vec<f64>> {
    Some(compiled.prepare(parameters).unwrap().call("accelerations", 0.0, &[state, &[]]).ok()?.swap_remove(1))
}

#[test]
fn a_call_that_cannot_be_made_says_why() {
    let model = parsed("parameters = ['mass']\ncoordinates = ['x']\nenergy.kinetic = \"mass*x'^2\"");
    let compiled = Compiled::new(&model, &[], false).unwrap();
    let refusal = |parameters: &[_], name, state: &[f64]| {
        compiled.prepare(parameters).and_then(|it| it.call(name, 0.0, &[state, &[]])).unwrap_err().to_string()
    };
    assert!(refusal(&[], "accelerations", &[0.0; 2]).contains("`mass` has no value"));
    assert!(refusal(&[("mas", 1.0)], "accelerations", &[0.0; 2]).contains("`mass`"));
    assert!(refusal(&[("mass", 1.0)], "energy", &[0.0; 2]).contains("unknown function"));
    assert!(refusal(&[("mass", 1.0)], "accelerations", &[0.0]).contains("`state` of length 2"));
    assert!(refusal(&[("mass", 1.0)], "accelerations", &[f64::NAN, 0.0]).contains("not finite"));
    assert!(refusal(&[("mass", 0.0)], "accelerations", &[0.0; 2]).contains("nothing determines `x`"));
}

#[test]
fn a_parameter_may_change_its_sign() {
    let model = parsed(
        r#"
        parameters = { c = 0.5, tied = "2*c" }
        coordinates = ["a"]
        bodies.rod = { rotation = "Rz(a)", mass = 1, center = [0, "-c"], inertia = 0.75 }
        generalized_forces.a = "-(abs(c) + 4*norm(pos(rod.center)) + 8*sign(tied))*a'"
        "#,
    );
    let found = accelerations(&Compiled::new(&model, &[], false).unwrap(), &[("c", -0.5)], &[0.0, 1.0]).unwrap();
    assert!((found[0] - 5.5).abs() < 1e-12, "{found:?}");
}

#[test]
fn parameters_that_make_a_constraint_redundant_cannot_change() {
    let model = parsed(
        r#"
        parameters = { m = 2, c = 0 }
        coordinates = ["x", "y"]
        energy = { kinetic = "m*(x'^2 + y'^2)/2", potential = "x" }
        constraints = { level = "y = 0", tilted = "y = c*x" }
        "#,
    );
    assert!(Compiled::new(&model, &[], false).unwrap().parameters().eq(["m"]));
}

#[test]
fn a_linkage_that_lies_flat_is_singular() {
    let model = parsed(
        r#"
        coordinates = { a = 1, b = 0, c = 1 }
        energy.kinetic = "a'^2 + b'^2 + c'^2 + cos(a - b)*a'*b'"
        constraints = { x = "cos(a) + 2*cos(b) = 2 + cos(c)", y = "sin(a) + 2*sin(b) = sin(c)" }
        "#,
    );
    let compiled = Compiled::new(&model, &[], false).unwrap();
    let is_regular = |angle| accelerations(&compiled, &[], &[angle, 0.0, angle, 1.0, 0.0, 1.001]).is_some();
    assert_eq!([0.0, PI, -3.0 * PI, PI - 1e-4, 1.0].map(is_regular), [false, false, false, true, true]);
}

#[test]
fn friction_vanishes_where_a_point_of_a_moving_body_is_at_rest() {
    let model = parsed(
        r#"
        coordinates = ["x", "y", "a"]
        bodies.puck = { origin = ["x", "y"], rotation = "Rz(a)", mass = 2, inertia = 0.5 }
        points.P = { on = "puck", at = [0.3, 0] }
        loads.friction = { on = "P", force = "-tanh(norm(vel(P))/1e-3)*unit(vel(P))" }
        "#,
    );
    let compiled = Compiled::new(&model, &[], false).unwrap();
    for angle in (0..40).map(|step| 0.37 * f64::from(step)) {
        let found = accelerations(&compiled, &[], &[0.0, 0.0, angle, 0.6 * angle.sin(), -0.6 * angle.cos(), 2.0]);
        assert!(found.as_ref().is_some_and(|found| found.iter().all(|x| x.abs() < 1e-9)), "{found:?} at {angle}");
    }
}

//! Compiled programs at parameters and poses far from the model's own.

use std::f64::consts::PI;

use qddot_codegen::{Compiled, Extra};

use crate::models::{named, parsed};

/// The state's derivative, unless a guard fails.
fn derivative(compiled: &Compiled, parameters: &[f64], state: &[f64]) -> Option<Vec<f64>> {
    let routine = &compiled.routines[0];
    let outputs = routine.program.evaluate(&compiled.prepare.evaluate(parameters, &[]), &[&[0.0], state].concat());
    let is_regular = routine.guards.iter().all(|guard| outputs[guard.pivot].abs() > outputs[guard.threshold]);
    is_regular.then(|| outputs[..state.len()].to_vec())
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
    let found = derivative(&Compiled::new(&model, &[], false).unwrap(), &[-0.5], &[0.0, 1.0]).unwrap();
    assert!((found[1] - 5.5).abs() < 1e-12, "{found:?}");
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
    assert_eq!(Compiled::new(&model, &[], false).unwrap().parameters, [model.parameters[0].symbol]);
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
    let is_regular = |angle| derivative(&compiled, &[], &[angle, 0.0, angle, 1.0, 0.0, 1.001]).is_some();
    assert_eq!([0.0, PI, -3.0 * PI, PI - 1e-4, 1.0].map(is_regular), [false, false, false, true, true]);
}

#[test]
fn a_long_function_of_many_constants_is_optimised() {
    let compiled = Compiled::new(&named("puma560"), &[Extra::Coriolis], false).unwrap();
    assert!(compiled.routines.iter().all(|routine| routine.program.counts().total() < 5000));
}

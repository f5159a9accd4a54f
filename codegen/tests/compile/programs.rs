//! Lowering, hoisting, the interpreter and the tests for a singular state.

use std::array::from_fn;

use qddot_codegen::{Compiled, Model};
use qddot_dynamics::cheapest_solution;
use qddot_program::{Interpreter, Lowering, Op, Stage, hoist};

use crate::models::{chain, gallery, parsed};

const SCALARS: &str =
    "parameters = { a = 0.7, b = 1.3, c = 'a*b' }\ncoordinates = ['x', 'y']\nenergy.kinetic = \"x'^2 + y'^2\"";

#[test]
fn every_operation_keeps_its_value_folded_or_hoisted() {
    let model = parsed(SCALARS).equations();
    let texts = [
        "x/a + y/c - x/y + a/y - b/y",
        "tan(x) + sin(cos(y - x)) - cos(x - y)",
        "x^5 - y^-2 + y^(3/2) + y^a + y^(-1/2)",
        "atan2(x, y) + min(x, a)*max(y, b)",
        "exp(x)*log(y) - abs(-x)*sign(x)",
        "asin(x) + acos(x)*atan(y)",
        "sinh(x) + cosh(y)/tanh(c)",
        "-c",
        "x",
        "pi",
    ];
    let roots = texts.map(|text| model.parse_scalar("test", text).unwrap());
    let mut values = model.initial_values().unwrap();
    values.assign(&model.positions(), &[-0.4, 1.9]);
    let wanted = model.graph().evaluate(&roots, &values).unwrap();
    for fold in [false, true] {
        let lowering = Lowering::new(model.graph(), &model.positions(), model.bindings(fold).unwrap());
        let mut programs = [lowering.program(&roots)];
        let running = programs[0].running_counts();
        let prepared = hoist(&mut programs).evaluate(&values.of(lowering.parameters()), &[]);
        assert_eq!(programs[0].counts(), running);
        assert_eq!(prepared.is_empty(), fold);
        for (found, wanted) in programs[0].evaluate(&prepared, &[-0.4, 1.9]).iter().zip(&wanted) {
            assert!((found - wanted).abs() < 1e-13, "{found} is not {wanted}");
        }
    }
}

#[test]
fn opposite_differences_share_and_negations_are_free() {
    let model = parsed(SCALARS).equations();
    let roots = ["sin(x - y)*a*b", "-cos(y - x)", "(y - x)/c"].map(|text| model.parse_scalar("test", text).unwrap());
    let counts = Lowering::new(model.graph(), &model.positions(), model.bindings(false).unwrap())
        .program(&roots)
        .optimised()
        .running_counts();
    assert_eq!((counts.add, counts.mul, counts.div, counts.sincos), (1, 2, 0, 1));
}

#[test]
fn folding_a_parameter_without_a_value_is_refused() {
    let model = parsed("parameters = ['m']\ncoordinates = ['x']\nenergy.kinetic = \"m*x'^2\"");
    assert!(Compiled::new(&model, &[], true).unwrap_err().to_string().contains("`m` has no value"));
}

#[test]
fn all_angles_are_taken_in_one_call_and_no_parameter_is_read() {
    let model = chain(6, "").equations();
    let arguments = [model.state_symbols(), model.inputs.iter().map(|input| input.symbol).collect()].concat();
    let lowering = Lowering::new(model.graph(), &arguments, model.bindings(false).unwrap());
    let mut program = lowering.program(&cheapest_solution(&model, &[]).derivative).optimised();
    hoist(std::slice::from_mut(&mut program));
    let calls = program
        .stages()
        .into_iter()
        .filter_map(|stage| if let Stage::SinCos(all) = stage { Some(all.len()) } else { None });
    assert_eq!(calls.collect::<Vec<_>>(), [6]);
    assert!(!program.steps().iter().any(|op| matches!(op, Op::Parameter(_))));
}

#[test]
fn the_quick_solution_is_right_in_every_lane() {
    for model in gallery().iter().map(Model::equations) {
        let inputs = model.inputs.iter().map(|input| input.symbol).collect();
        let arguments = [vec![model.time], model.state_symbols(), inputs].concat();
        let lowering = Lowering::new(model.graph(), &arguments, model.bindings(false).unwrap());
        let program = lowering.program(&cheapest_solution(&model, lowering.parameters()).derivative);
        let (states, literal) = (model.manifold().sample_states(3, 1), model.solve(&model.terms()).derivative);
        let blocks = |symbols: &[_]| {
            symbols.iter().map(|&symbol| from_fn(|lane| states[lane][symbol])).collect::<Vec<[f64; 3]>>()
        };
        let (interpreter, mut outputs) = (Interpreter::new(&program), vec![[0.0; 3]; literal.len()]);
        interpreter.run(&mut interpreter.workspace(&blocks(lowering.parameters())), &blocks(&arguments), &mut outputs);
        for (lane, values) in states.iter().enumerate() {
            let alone = program.evaluate(&values.of(lowering.parameters()), &values.of(&arguments));
            assert_eq!(outputs.iter().map(|block| block[lane]).collect::<Vec<_>>(), alone, "{}", model.name);
            for (found, wanted) in alone.iter().zip(model.graph().evaluate(&literal, values).unwrap()) {
                assert!(
                    (found - wanted).abs() < 1e-8 * (1.0 + wanted.abs()),
                    "{}: {found} is not {wanted}",
                    model.name
                );
            }
        }
    }
}

/// The error at these coordinates, if there is one.
fn singular(model: &Model, fold: bool, positions: [f64; 2]) -> Option<String> {
    let prepared = Compiled::new(model, &[], fold).unwrap().prepare(&[]).unwrap();
    prepared.call("accelerations", 0.0, &[&[positions, [0.3, 0.4]].concat(), &[]]).err().map(|error| error.to_string())
}

#[test]
fn the_test_for_a_singular_state_is_relative() {
    for (mass, fold) in [("1e-26", true), ("1e-26", false), ("1e20", true), ("1", false)] {
        let model = parsed(&format!(
            "parameters = {{ m = {mass}, l = 0.3 }}\ncoordinates = ['azimuth', 'tilt']\n\
             bodies.bob = {{ rotation = 'Rz(azimuth)*Ry(tilt)', mass = 'm', center = [0, 0, '-l'] }}"
        ));
        assert_eq!(singular(&model, fold, [0.2, 1e-3]), None);
        for tilt in [0.0, std::f64::consts::PI] {
            assert!(singular(&model, fold, [0.2, tilt]).unwrap().contains("`azimuth`"), "{mass} at {tilt}");
        }
        assert!(singular(&model, fold, [0.2, f64::NAN]).is_some());
    }
}

//! Vector and matrix outputs, against finite differences and the laws of motion.

use qddot_algebra::Values;
use qddot_model::Equations;

use super::{parse, solved};
use crate::support::*;

const SATELLITE: &str = r#"
gravity = [0, 0, -10]
coordinates = { B_x = 0.3, B_qx = 0.2, B_qy = -0.5, a = { value = 0.4, rate = 0.9 }, s = { value = 0.2, rate = -0.7 } }
speeds = { B_vx = 0.5, B_vy = -0.2, B_vz = 0.8, B_wx = 1.1, B_wy = 0.6, B_wz = -0.4 }
bodies.B = { joint = "free", mass = 3, center = [0.1, 0, 0], inertia = [1, 2, 2.5] }
bodies.arm = { parent = "B", origin = [0.5, 0.1, 0], rotation = "Ry(a)", mass = 1, center = [0, 0, 0.4], inertia = [0.2, 0.3, 0.1] }
bodies.hand = { parent = "arm", origin = [0, 0.2, "s"], rotation = "Rx(2*s)", mass = 0.5, inertia = [0.1, 0.1, 0.1] }
"#;

fn matrix(model: &Equations, name: &str, values: &Values) -> Vec<Vec<f64>> {
    let rows = &model.matrices.iter().find(|matrix| matrix.name == name).unwrap().rows;
    rows.iter().map(|row| model.evaluate(row, values).unwrap()).collect()
}

/// `start` after `time` at these velocities, to first order.
fn moved(model: &Equations, start: &Values, speeds: &[f64], time: f64) -> Values {
    let (velocities, mut values) = (model.velocities(), start.clone());
    values.assign(&velocities.symbols, speeds);
    let rates = model.evaluate(&velocities.rates, &values).unwrap();
    model.positions().into_iter().zip(rates).for_each(|(position, rate)| values[position] += time * rate);
    let rates = model.evaluate(&velocities.rates, &values).unwrap();
    values.assign(&model.rates(), &rates);
    values
}

#[test]
fn a_frames_jacobian_and_bias_match_finite_differences() {
    const STEP: f64 = 1e-6;
    let outputs = "outputs = { J = 'jacobian(vel(hand))', P = 'jacobian(pos(hand))', W = 'jacobian(angvel(hand))', \
                   R = 'axes(hand)', drift = 'bias(acc(hand))' }";
    let model = parse(&format!("{SATELLITE}{outputs}"), &[]).with_frame("test", "hand").unwrap().equations();
    let start = model.initial_values().unwrap();
    let slope = |name: &str, speeds: &[f64]| -> Vec<Vec<f64>> {
        let [ahead, behind] = [STEP, -STEP].map(|time| matrix(&model, name, &moved(&model, &start, speeds, time)));
        ahead.iter().zip(behind).map(|(a, b)| a.iter().zip(b).map(|(a, b)| (a - b) / (2.0 * STEP)).collect()).collect()
    };
    let near = |a: f64, b: f64| assert!((a - b).abs() < 1e-8, "{a} is not {b}");
    let [jacobian, axes] = ["hand_jacobian", "hand_axes"].map(|name| matrix(&model, name, &start));
    assert_eq!((jacobian.len(), jacobian[0].len()), (6, 8));
    let units = (0..8).map(|column| (0..8).map(|k| f64::from(k == column)).collect::<Vec<_>>());
    for (column, unit) in units.enumerate() {
        let (shift, turn) = (slope("hand_position", &unit), slope("hand_axes", &unit));
        for i in 0..3 {
            near(jacobian[i][column], shift[i][0]);
            // R' Rᵀ is the cross product with the angular velocity.
            near(jacobian[3 + i][column], (0..3).map(|k| turn[(i + 2) % 3][k] * axes[(i + 1) % 3][k]).sum());
        }
    }
    let speeds = model.evaluate(&model.velocities().definitions, &start).unwrap();
    for (row, bias) in slope("hand_jacobian", &speeds).iter().zip(matrix(&model, "hand_bias", &start)) {
        near(row.iter().zip(&speeds).map(|(entry, speed)| entry * speed).sum(), bias[0]);
    }

    for (name, expected) in [("J", &jacobian[..3]), ("P", &jacobian[..3]), ("W", &jacobian[3..]), ("R", &axes)] {
        matrix(&model, name, &start).concat().into_iter().zip(expected.concat()).for_each(|(a, b)| near(a, b));
    }
    near(solved(&model, "drift_y"), matrix(&model, "hand_bias", &start)[1][0]);
}

#[test]
fn a_falling_mechanism_keeps_its_angular_momentum() {
    let more = r#"
        generalized_forces = { a = 3, s = -2 }
        [outputs]
        fall = "dt(dt(com()))"
        torque = "dt(angular_momentum())"
        spin = "norm(angular_momentum())"
        misfit = "norm(momentum() - 4.5*dt(com())) + fall_z"
    "#;
    let model = parse(&format!("{SATELLITE}{more}"), &[]).equations();
    for name in ["fall_x", "fall_y", "torque_x", "torque_y", "torque_z"] {
        assert_close(solved(&model, name), 0.0);
    }
    assert_close(solved(&model, "misfit"), -10.0);
    assert!(solved(&model, "spin") > 1.0);
}

#[test]
fn a_vector_constraint_gives_the_force_on_its_point() {
    let text = r#"
        gravity = [0, -10]
        coordinates = ["x", "y", "theta"]
        bodies.rod = { origin = ["x", "y"], rotation = "Rz(theta)", mass = 3, center = [1, 0], inertia = 1 }
        outputs.pin = "lambda_hinge"
    "#;
    for holds in ["vel(rod.origin) = 0", "pos(rod.origin) = pos(world)"] {
        let model = parse(&format!("{text}constraints.hinge = '{holds}'"), &[]).equations();
        assert_eq!(model.constraints.len(), 2, "nothing moves along z");
        // A rod that is let go from the horizontal weighs a quarter on its hinge.
        assert_close(solved(&model, "lambda_hinge_y"), 7.5);
        assert_eq!([solved(&model, "pin_y"), solved(&model, "pin_z")], [solved(&model, "lambda_hinge_y"), 0.0]);
    }
}

#[test]
fn a_models_own_names_go_before_the_functions() {
    let own = "parameters = { com = 2, jacobian = 3 }\nfunctions.bias = { of = 'u', law = '5*u' }\n\
               functions.axes = { of = 'u', law = 'u' }\noutputs.momentum = 'axes(bias(com*jacobian))'";
    assert_close(solved(&parse(&format!("{SATELLITE}{own}"), &[]).equations(), "momentum"), 30.0);
}

#[test]
fn each_mistake_in_a_matrix_is_named() {
    for (line, words) in [
        ("outputs.J = '2*jacobian(vel(hand))'", &["whole of an output"][..]),
        ("outputs = { R = 'axes(hand)', S = 'R' }", &["`R` is a matrix"]),
        ("outputs.J = 'jacobian(acc(hand))'", &["acceleration"]),
        ("outputs.J = 'jacobian(vel(hand), a)'", &["takes 1 argument"]),
        ("outputs.R = 'axes(hnad)'", &["did you mean `hand`"]),
        ("outputs.b = 'bias(vel(hand))'", &["takes an acceleration"]),
        ("outputs.c = 'com(B)'", &["takes 0 arguments"]),
    ] {
        assert_refused("model.toml", &format!("{SATELLITE}{line}"), words);
    }
    let error = parse(SATELLITE, &[]).with_frame("test", "hnad").unwrap_err().to_string();
    assert!(error.contains("did you mean `hand`"), "{error}");
}

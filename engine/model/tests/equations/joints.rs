//! Free, ball and planar joints, against closed forms and against the same mechanisms in angles.

use qddot_algebra::{Expr, Values};
use qddot_model::{Equations, ForwardDynamics, Model};

const BRICK: &str = "gravity = [0, 0, -10]\nbodies.B = { joint = 'free', mass = 2, inertia = [1, 2, 2.5] }\n";

fn read(text: &str, settings: &[&str]) -> Equations {
    Model::parse("model", text, settings).unwrap_or_else(|error| panic!("{error}")).equations()
}

fn at(model: &Equations, values: &Values, names: &[&str]) -> Vec<f64> {
    let exprs: Vec<_> = names.iter().map(|name| model.parse_scalar("test", name).unwrap()).collect();
    model.evaluate(&exprs, values).unwrap()
}

/// `names` at the initial state, with its accelerations.
fn solved(model: &Equations, names: &[&str]) -> Vec<f64> {
    at(model, &ForwardDynamics::new(model).evaluate(&model.initial_values().unwrap()).unwrap(), names)
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    let is_close = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-10);
    assert!(is_close, "{found:?} is not {expected:?}");
}

#[test]
fn a_free_body_obeys_newton_and_euler_in_its_own_axes() {
    // A quarter turn about y is where Euler's angles fail. The body's x then points down.
    let text = format!(
        "{BRICK}speeds = {{ B_wx = 1, B_wy = {{ value = 2 }} }}\ngeneralized_forces = {{ B_wz = 5, B_vy = 4 }}"
    );
    let model = read(&text, &["B_qw=1", "B_qy=1", "B_wz=3", "B_vx=0.5"]);
    assert_close(&solved(&model, &["B_qw^2", "B_z'", "B_y''", "B_z''"]), &[0.5, -0.5, 2.0, -10.0]);
    // v' = g + F/m − ω × v, and I ω' = τ − ω × I ω.
    let rates = solved(&model, &["B_vx'", "B_vy'", "B_vz'", "B_wx'", "B_wy'", "B_wz'"]);
    assert_close(&rates, &[10.0, 0.5, 1.0, -3.0, 2.25, 1.2]);
    let (solution, start) = (model.solve(&model.terms()), model.initial_values().unwrap());
    assert_close(&model.evaluate(&solution.derivative[7..], &start).unwrap(), &rates);
    assert!(model.reported_multipliers().is_empty());
}

#[test]
fn the_state_is_the_coordinates_and_then_the_velocities() {
    let arm = "bodies.arm = { parent = 'B', rotation = 'Rx(a)', mass = 1, inertia = [1, 1, 1] }";
    let model = read(&format!("{BRICK}{arm}\ncoordinates = {{ a = 0, B_z = 1 }}"), &[]);
    let names = |symbols: Vec<_>| symbols.into_iter().map(|s| model.graph().name(s)).collect::<Vec<_>>().join(" ");
    let velocities = "B_vx B_vy B_vz B_wx B_wy B_wz a'";
    assert_eq!(names(model.state_symbols()), format!("B_x B_y B_z B_qw B_qx B_qy B_qz a {velocities}"));
    assert_eq!(names(model.tangent().symbols), format!("B_x B_y B_z B_rx B_ry B_rz a {velocities}"));
    assert_close(&solved(&model, &["B_z", "B_qw"]), &[1.0, 1.0]);
}

#[test]
fn a_quaternion_starts_with_a_unit_norm() {
    let attitude = |settings| solved(&read(BRICK, settings), &["B_qw", "B_qx"]);
    assert_close(&attitude(&["B_qx=0.6"]), &[0.8, 0.6]);
    assert_close(&attitude(&["B_qx=2"]), &[0.0, 1.0]);
    assert_close(&attitude(&["B_qw=-3", "B_qx=4"]), &[-0.6, 0.8]);
    let model = read(BRICK, &[]);
    let given = model.initial_values_with(&[(model.positions()[4], 0.6)]).unwrap();
    assert_close(&at(&model, &given, &["B_qw", "B_qx"]), &[0.8, 0.6]);
}

#[test]
fn ball_and_planar_joints_move_a_body_as_angles_and_offsets_do() {
    let body = |joint: &str| {
        format!(
            "gravity = [0, 0, -10]\nbodies.hub = {{ rotation = 'Rz(s)', mass = 1, inertia = [1, 1, 1] }}\n\
             bodies.mount = {{ parent = 'hub', origin = [0.3, 0, 0.1], rotation = 'Rx(0.4)' }}\n\
             [bodies.B]\nmass = 2\ncenter = [0.1, 0.2, -0.3]\ninertia = [1, 2, 2.5]\n{joint}\n\
             [coordinates]\ns = {{ value = 0.2, rate = 1.5 }}\n"
        )
    };
    let placed = "parent = 'hub'\norigin = [0.3, 0, 0.1]\nrotation = 'Rx(0.4)'\njoint";
    let pairs = [
        (
            read(&body(&format!("{placed} = 'ball'")), &["B_qz=sin(0.35)", "B_wx=1", "B_wy=2", "B_wz=3"]),
            read(
                &(body("parent = 'mount'\nrotation = 'Rz(c)*Ry(b)*Rx(a)'") + "a = 0\nb = 0\nc = 0.7"),
                &["a'=1", "b'=2", "c'=3"],
            ),
        ),
        (
            read(&body(&format!("{placed} = 'planar'")), &["B_x=0.5", "B_y'=2", "B_theta=0.7", "B_theta'=3"]),
            read(
                &(body("parent = 'mount'\norigin = ['a', 'b']\nrotation = 'Rz(c)'") + "a = 0.5\nb = 0\nc = 0.7"),
                &["b'=2", "c'=3"],
            ),
        ),
    ];
    let seen = ["s''", "kinetic", "dot(acc(B.center), world.x)", "dot(acc(B.center), B.y)", "dot(angacc(B), world.z)"];
    pairs.iter().for_each(|(jointed, plain)| assert_close(&solved(jointed, &seen), &solved(plain, &seen)));
}

#[test]
fn an_error_turns_the_attitude_in_the_bodys_axes_and_can_be_found_again() {
    let model = read(BRICK, &["B_qx=0.6"]);
    let (graph, tangent, start) = (model.graph(), model.tangent(), model.initial_values().unwrap());
    let state: Vec<_> = model.state_symbols().into_iter().map(|symbol| graph.symbol(symbol)).collect();
    for (thousandths, sign) in [(0, 1), (1, 1), (3000, 1), (3000, -1)] {
        let (angle, mut error) = (f64::from(thousandths) / 1000.0, vec![Expr::ZERO; 12]);
        (error[0], error[5], error[7]) = (Expr::ONE, graph.fraction(thousandths.into(), 1000), Expr::ONE);
        let mut moved = tangent.retract(&state, &error);
        let (sin, cos) = (angle / 2.0).sin_cos();
        assert_close(&model.evaluate(&moved[3..7], &start).unwrap(), &[0.8 * cos, 0.6 * cos, -0.6 * sin, 0.8 * sin]);
        moved[3..7].iter_mut().for_each(|entry| *entry = graph.expr(graph.integer(sign) * *entry));
        let found = model.evaluate(&tangent.difference(&moved, &state), &start).unwrap();
        assert_close(&found, &model.evaluate(&error, &start).unwrap());
    }
}

#[test]
fn what_a_joint_rules_out_is_refused_with_its_place() {
    for (more, words) in [
        ("coordinates.B_qw = 0", "starts at zero"),
        ("speeds.u = \"B_x'\"", "not the speed of a free or ball joint"),
        ("speeds.B_wx = { equals = 1, value = 2 }", "remove `equals`"),
        ("drives.B_x = 1", "takes no drive"),
        ("parameters.B_vx = 1", "declared twice"),
    ] {
        let error = Model::parse("model", &format!("{BRICK}{more}"), &[]).unwrap_err();
        assert!(error.to_string().contains(words) && error.place().is_some(), "{error}");
    }
}

//! Statics, small motions and conserved quantities where there are stops, friction and events.

use qddot_analysis::{check, equations_near, equilibria, evaluate, linearize, rest_among_contacts};

use super::*;

fn slope(mu: f64, rest: &str) -> Model {
    read(&format!(
        "parameters = {{ m = 2, k = 10, g = 10, mu = {mu} }}\ncoordinates = {{ x = 0, y = 0 }}
        energy = {{ kinetic = \"m*(x'^2 + y'^2)/2\", potential = 'm*g*(0.8*y - 0.6*x) + k*x^2/2' }}
        constraints.floor = 'y >= 0'\n{rest}"
    ))
}

const ROUGH: &str = "friction.grip = { slip = \"x'\", force = 'mu*lambda_floor' }";

fn small_motions(model: &Model) -> qddot_analysis::Linearization {
    let state = start(&model.equations());
    linearize(&equations_near(model, Some(state.clone()), false, false).unwrap().0, &state, &Default::default())
        .unwrap()
}

/// A block on a slope of 3 in 4 is held just if μ > 3/4.
#[test]
fn friction_holds_a_block_or_lets_it_go() {
    let (held, loose) = (slope(0.8, ROUGH), slope(0.5, ROUGH));
    let at = |model: &Model| evaluate(model, &start(&model.equations())).unwrap();
    assert_close(
        &["x''", "lambda_grip", "lambda_floor"].map(|name| at(&held).values[name]),
        &[0.0, -12.0, 16.0],
        1e-12,
    );
    assert_close(&[at(&loose).values["x''"], at(&loose).forcing[0], at(&held).forcing[0]], &[2.0, 4.0, 12.0], 1e-12);

    let rest = |model: &Model| rest_among_contacts(model, None, &Default::default()).unwrap().values["x"];
    assert_close(&[rest(&held), rest(&loose)], &[0.0, 1.2], 1e-12);
    assert_eq!(small_motions(&held).held_by, ["floor", "grip"]);
    let sliding = small_motions(&loose);
    assert_close(&[sliding.a.concat(), sliding.residual].concat(), &[0.0, 1.0, -5.0, 0.0, 0.0, 2.0], 1e-12);
    assert!(equilibria(&held.equations_without_contacts(), None, &[]).unwrap_err().to_string().contains("`grip`"));
}

/// The nearest balance is upright, beyond a stop. Gravity draws the bead in at the guess, and out once the arm has fallen.
#[test]
fn what_a_stop_lets_go_falls_from_where_it_is() {
    let model = read(
        "coordinates = { a = 0.3, r = 0.5 }
        energy = { kinetic = \"(1 + r^2)*a'^2/2 + r'^2/2\", potential = '10*(1 + r)*sin(a)' }
        constraints = { low = 'a >= -1', high = 'a <= 1', inner = 'r >= 0.5', outer = 'r <= 1' }",
    );
    let rest = rest_among_contacts(&model, None, &Default::default()).unwrap();
    assert_close(&["a", "r", "lambda_low"].map(|name| rest.values[name]), &[-1.0, 1.0, 20.0 * 1f64.cos()], 1e-12);
}

/// A run from this guess comes to rest there, with these forces.
#[test]
fn a_search_that_goes_in_a_circle_tries_other_stops() {
    let model = read(
        "coordinates = { a = 0.3, b = -0.28 }
        energy.kinetic = \"a'^2 + b'^2/2 + a'*b'*cos(a - b)\"
        energy.potential = '20*cos(a + 0.74) + 10*cos(b + 0.94) + 2.6*(a - b)^2'
        constraints = { al = 'a >= -0.52', ah = 'a <= 0.89', bl = 'b >= -0.59', bh = 'b <= 0.59' }",
    );
    let rest = rest_among_contacts(&model, None, &Default::default()).unwrap();
    let found = ["a", "b", "lambda_ah", "lambda_bh"].map(|name| rest.values[name]);
    assert_close(&found, &[0.89, 0.59, -18.40495948755, -11.55167945271], 1e-10);
}

#[test]
fn a_friction_that_slides_at_rest_holds_nothing() {
    for (belt, can_hold) in [("0", true), ("0.3", false)] {
        let model = slope(0.1, &ROUGH.replace("x'", &format!("x' - {belt}")));
        assert_eq!(rest_among_contacts(&model, None, &Default::default()).unwrap().needs_no_friction, can_hold);
    }
}

#[test]
fn a_stop_is_closed_only_where_it_pushes() {
    for (wall, x, force) in [(1.0, 1.0, Some(-2.0)), (2.0, 1.2, None)] {
        let model = slope(0.0, &format!("constraints.wall = 'x <= {wall}'"));
        let rest = rest_among_contacts(&model, None, &Default::default()).unwrap();
        assert_close(&[rest.values["x"], rest.values["lambda_floor"]], &[x, 16.0], 1e-12);
        assert_eq!(rest.values.get("lambda_wall").map(|force| force.round()), force);

        let [listed] = &equilibria(&model.equations_without_contacts(), None, &[]).unwrap().equilibria[..] else {
            panic!()
        };
        assert_close(&[listed.entries[0].value.unwrap()], &[x], 1e-12);
        assert_eq!(listed.stable, Some(true));
    }
}

#[test]
fn nothing_is_conserved_that_a_jump_changes() {
    let conserved = |rest: &str| {
        let text = format!("coordinates = {{ x = 0, y = 1 }}\nenergy.kinetic = \"(x'^2 + y'^2)/2\"\n{rest}");
        check(&parse(&text), None).unwrap().conserved
    };
    assert_eq!(conserved("constraints.floor = 'y >= 0'"), ["momentum:x"]);
    assert_eq!(conserved("constraints.floor = { holds = 'y >= 0', restitution = 1 }"), ["jacobi", "momentum:x"]);
    assert_eq!(conserved("constraints.floor = { holds = 'y >= sin(t)', restitution = 1 }"), ["momentum:x"]);
    assert_eq!(conserved("energy.potential = 'sign(x - 1)'"), ["jacobi", "momentum:y"]);
    assert_eq!(conserved("friction.grip = { slip = \"x'\", force = 1 }"), ["momentum:y"]);
    assert_eq!(conserved("events.turn = { when = 'x > 1', set = { \"x'\" = \"-x'\" } }"), ["jacobi", "momentum:y"]);
    assert_eq!(conserved("events.kick = { when = 'x > 1', set = { \"y'\" = \"y' + 1\" } }"), ["momentum:x"]);
}

#[test]
fn a_robot_on_its_limit_is_free_until_it_is_brought_to_rest() {
    let lift = r#"<robot><link name="ground"/><link name="car"><inertial><mass value="2"/></inertial></link>
        <joint name="z" type="prismatic"><parent link="ground"/><child link="car"/><axis xyz="0 0 1"/>
        <limit lower="0" upper="1"/></joint></robot>"#;
    let model = Model::parse("lift.urdf", lift, &[]).unwrap();
    let state = start(&model.equations());
    assert!((evaluate(&model, &state).unwrap().values["z''"] + 9.81).abs() < 1e-12);
    let freedoms = |settle| equations_near(&model, Some(state.clone()), settle, false).unwrap().0.degrees_of_freedom();
    assert_eq!([false, true].map(freedoms), [1, 0]);
}

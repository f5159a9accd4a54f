//! Modes, gaps and impact maps against closed forms.

use qddot_codegen::{Extra, Generator, Prepared};

use crate::models::{floating_chain, parsed};

const CARTS: &str = r#"
    parameters = { m1 = 2, m2 = 0.5, e = 0.6 }
    coordinates = { x1 = 0, x2 = 1 }
    energy.kinetic = "m1*x1'^2/2 + m2*x2'^2/2"
    constraints.bumper = { holds = "x1 - x2 <= 0", restitution = "e" }
"#;

/// A solid ball.
const BALL: &str = r#"
    parameters = { m = 6, R = 0.1, g = 10, mu = 0.2 }
    coordinates = { x = 0, y = "R", phi = 0 }
    energy = { kinetic = "m*(x'^2 + y'^2)/2 + m*R^2*phi'^2/5", potential = "m*g*y" }
    constraints.lane = { holds = "y >= R", restitution = 0.5 }
    friction.skid = { slip = "x' - R*phi'", force = "mu*lambda_lane" }
"#;

fn compiled(text: &str, closed: &[&str]) -> Prepared {
    let generator =
        Generator::new().with([Extra::Gaps, Extra::Impacts, Extra::Multipliers]).closed(closed.iter().copied());
    generator.generate(&parsed(text)).unwrap().compiled().prepare(&[]).unwrap()
}

#[track_caller]
fn expect(code: &Prepared, name: &str, state: &[f64], wanted: &[f64]) {
    let found = code.call(name, 0.0, &[state, &[]]).unwrap().concat();
    let tail = &found[found.len() - wanted.len()..];
    assert!(tail.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-12), "{name} gives {found:?}, not {wanted:?}");
}

#[test]
fn two_carts_rebound_only_while_they_close() {
    let carts = compiled(CARTS, &[]);
    expect(&carts, "gaps", &[0.25, 1.0, 0.0, 0.0], &[0.75]);
    // The mass centre moves at 1.1, and they part at 0.6 × 2.
    expect(&carts, "impact_bumper", &[1.0, 1.0, 1.5, -0.5], &[1.0, 1.0, 1.1 - 0.24, 1.1 + 0.96]);
    expect(&carts, "impact_bumper", &[1.0, 1.0, -0.5, 1.5], &[1.0, 1.0, -0.5, 1.5]);
    let geared = format!("{CARTS}speeds = {{ u = \"x1' + x2'\", w = \"x2'\" }}");
    expect(&compiled(&geared, &[]), "impact_bumper", &[1.0, 1.0, 1.0, -0.5], &[0.86 + 2.06, 2.06]);
}

#[test]
fn an_impact_passes_through_the_stops_that_are_closed() {
    let walled = format!("{CARTS}constraints.wall = 'x2 <= 1'");
    expect(&compiled(&walled, &["wall"]), "impact_bumper", &[1.0, 1.0, 1.5, 0.0], &[-0.9, 0.0]);
    expect(&compiled(&walled, &["bumper"]), "impact_wall", &[1.0, 1.0, 1.5, 1.5], &[0.0, 0.0]);
}

#[test]
fn a_ball_flies_skids_or_rolls_by_its_mode() {
    let state = [0.0, 0.1, 0.0, 7.0, 0.0, 0.0];
    expect(&compiled(BALL, &[]), "accelerations", &state, &[0.0, -10.0, 0.0]);
    expect(&compiled(BALL, &["lane"]), "accelerations", &state, &[-2.0, 0.0, 50.0]);
    expect(&compiled(BALL, &["lane"]), "multipliers", &state, &[60.0]);
    expect(&compiled(BALL, &["lane", "skid"]), "accelerations", &[0.0, 0.1, 0.0, 7.0, 0.0, 70.0], &[0.0; 3]);
    let code = Generator::new().closed(["lane"]).generate(&parsed(BALL)).unwrap();
    for text in [code.rust(), code.c(None).header] {
        assert!(text.contains("`lane`") && text.contains("slides"), "{text}");
    }
}

#[test]
fn a_rough_floor_takes_what_it_can_of_the_slip() {
    let ball = compiled(BALL, &[]);
    // The normal impulse is 3 m, so friction has 0.6 m at most. Rolling needs 2/7 of the speed.
    expect(&ball, "impact_lane", &[0.0, 0.1, 0.0, 7.0, -2.0, 0.0], &[6.4, 1.0, 15.0]);
    expect(&ball, "impact_lane", &[0.0, 0.1, 0.0, -1.4, -2.0, 0.0], &[-1.0, 1.0, -10.0]);
    expect(&ball, "impact_lane", &[0.0, 0.1, 0.0, 7.0, 2.0, 0.0], &[7.0, 2.0, 0.0]);
    let sticky = compiled(&BALL.replace("lambda_lane\" }", "lambda_lane\", breakaway = 'lambda_lane' }"), &[]);
    expect(&sticky, "impact_lane", &[0.0, 0.1, 0.0, 7.0, -2.0, 0.0], &[5.0, 1.0, 50.0]);
    expect(&sticky, "impact_lane", &[0.0, 0.1, 0.0, 14.0, -2.0, 0.0], &[13.4, 1.0, 15.0]);
}

#[test]
fn a_point_in_space_slides_or_sticks_along_its_own_slip() {
    let text = r#"
        coordinates = ["x", "y", "z"]
        bodies.P = { origin = ["x", "y", "z"], mass = 2 }
        constraints.floor = "z >= 0"
        friction.grip = { slip = "vel(P)", force = "lambda_floor/2" }
    "#;
    let point = compiled(text, &[]);
    expect(&point, "impact_floor", &[0.0, 0.0, 0.0, 3.0, 4.0, -2.0], &[2.4, 3.2, 0.0]);
    expect(&point, "impact_floor", &[0.0, 0.0, 0.0, 0.3, 0.4, -2.0], &[0.0; 3]);
}

#[test]
fn an_event_strikes_and_then_assigns() {
    let text = r#"
        coordinates = { x = 0, y = 1, theta = 0 }
        states.count = { value = 0, derivative = 0 }
        bodies.rod = { origin = ["x", "y"], rotation = "Rz(theta)", mass = 3, inertia = 1 }
        points.tip = { on = "rod", at = [1, 0] }
        events.catch = { when = "y < 0 and (x > 1 or x < -1)", strike = "tip", set = { count = "count + y'", x = "y", y = "x" } }
    "#;
    let rod = compiled(text, &[]);
    expect(&rod, "conditions", &[-3.0, -0.5, 0.0, 0.0, 0.0, 0.0, 0.0], &[-0.5]);
    expect(&rod, "conditions", &[0.75, -0.5, 0.0, 0.0, 0.0, 0.0, 0.0], &[0.25]);
    // A uniform rod that is caught by one end keeps three quarters of its speed.
    expect(&rod, "event_catch", &[2.0, 0.0, 0.0, 5.0, -4.0, 0.0, 10.0], &[0.0, 2.0, 0.0, 0.0, -3.0, 3.0, 7.0]);
}

#[test]
fn a_free_robot_keeps_its_momenta_when_a_joint_meets_its_limit() {
    let more = "[constraints]\nend = { holds = 'q2 <= 0.5', restitution = 0.5 }\n[outputs]\np = 'momentum()'\nh = 'angular_momentum()'";
    let model = floating_chain(2, more);
    let code = Generator::new().with([Extra::Impacts, Extra::Outputs]).fold(true).generate(&model).unwrap();
    let (code, equations) = (code.compiled().prepare(&[]).unwrap(), model.equations());
    let mut before = equations.manifold().sample_states(1, 1)[0].of(&equations.state_symbols());
    before[16] = 2.0;
    let call = |name, state: &[f64]| code.call(name, 0.0, &[state, &[0.0; 2]]).unwrap().concat();
    let after = call("impact_end", &before);
    assert!((after[16] + 1.0).abs() < 1e-12 && after[..9] == before[..9], "{after:?}");
    assert!(call("outputs", &before).iter().zip(call("outputs", &after)).all(|(a, b)| (a - b).abs() < 1e-12));
}

#[test]
fn what_cannot_be_generated_is_refused_by_name() {
    let twice = format!("{BALL}friction.spin = {{ slip = \"phi'\", force = 'lambda_lane' }}");
    let smooth = "coordinates = ['x']\nenergy.kinetic = \"x'^2\"";
    for (text, generator, words) in [
        (&*twice, Generator::new().with([Extra::Impacts]), "`skid` and `spin`"),
        (BALL, Generator::new().closed(["lame"]), "`lane`"),
        (smooth, Generator::new().closed(["floor"]), "no stop"),
        (smooth, Generator::new().with([Extra::Gaps]), "no stop"),
    ] {
        let error = generator.generate(&parsed(text)).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

//! Dry friction: sticking, breaking away, slips of several components, and friction in impacts.

use std::f64::consts::PI;

use qddot_simulate::{EventKind, Recording};

use crate::{METHODS, Method, Run, SPRING, gallery, gap, parse, until};

#[test]
fn friction_that_is_written_with_sign_sticks() {
    for method in METHODS {
        // Each half swing loses 0.3 of its amplitude, and the third ends within reach of friction.
        let run = Run::sound(&parse(SPRING, &["F=-0.15*sign(x')"]), 12.0, method);
        assert!(gap(&run.times_of(EventKind::Reverses), &[PI, 2.0 * PI]) < 1e-6, "{method:?}");
        assert!(gap(&run.times_of(EventKind::Sticks), &[3.0 * PI]) < 1e-6, "{method:?}");
        run.ends_with(&[("x", -0.1), ("F", -0.1)], 1e-6);
        assert_eq!(run.last("x'"), 0.0);

        let ramp = Run::sound(&parse(SPRING, &["k=0", "F=0.4*t - 0.5*sign(x')"]), 3.0, method);
        assert!(ramp.error("x'", |t| 0.2 * (t - 1.25).max(0.0).powi(2)) < 1e-8, "{method:?}");
    }
}

#[test]
fn a_sliding_mode_controller_stays_on_its_surface() {
    let run = Run::sound(&parse(SPRING, &["k=0", "F=-2*sign(x' + x)"]), 5.0, Method::Adaptive);
    let reached = 2_f64.sqrt() - 1.0;
    assert!(run.error("x", |t| if t < reached { 1.0 - t * t } else { 2.0 * reached * (reached - t).exp() }) < 1e-8);
    assert!((run.last("F") - run.last("x")).abs() < 1e-9);
}

#[test]
fn a_block_on_a_belt_sticks_and_slips() {
    let text = format!("{SPRING}friction.belt = {{ slip = \"x' - 0.5\", force = 1, breakaway = 1.5 }}");
    for method in METHODS {
        // It breaks away at x = 1.5, and swings about 1 for three quarters of a period, until it has the belt's speed again.
        let run = Run::sound(&parse(&text, &["x=0", "x'=0.5"]), 11.0, method);
        assert!(gap(&run.times_of(EventKind::Slips), &[3.0, 5.0 + 1.5 * PI]) < 1e-6, "{method:?}");
        assert!(gap(&run.times_of(EventKind::Sticks), &[3.0 + 1.5 * PI]) < 1e-6, "{method:?}");
    }
}

#[test]
fn a_recorded_force_breaks_friction_away() {
    let model = parse(&format!("{SPRING}friction.rub = {{ slip = \"x'\", force = 1 }}"), &["k=0", "x=0"]);
    // Held, the net force is 1 for 2 s, and then −1. With ramps the speed is ½ at t = 2 and 4, and 1 at t = 3.
    for (hold, distance) in [(true, 4.0), (false, 1.0 / 6.0 + 5.0 / 3.0 + 0.125)] {
        let (equations, mut options) = (model.equations(), until(9.0, Method::Adaptive));
        let column = vec![(equations.inputs[0].symbol, vec![0.0, 2.0, 0.0, 0.0])];
        options.recording = Some(Recording::new(&equations, vec![0.0, 2.0, 4.0, 9.0], column, hold).unwrap().into());
        Run::new(&model, options, 1.0).ends_with(&[("x", distance), ("x'", 0.0)], 1e-8);
    }
}

#[test]
fn a_skidding_ball_rolls_on_with_five_sevenths_of_its_speed() {
    for method in [Method::Adaptive, Method::Radau, Method::Rk4(0.001)] {
        let run = Run::sound(&gallery("skidding_ball", &[]), 3.0, method);
        let slip = 7_f64.hypot(20.0 * 0.108);
        assert!(
            gap(&run.times_of(EventKind::Sticks), &[2.0 * slip / (7.0 * 0.08 * 9.81)]) < 1e-5,
            "{method:?}: {:?}",
            run.events
        );
        run.ends_with(&[("ball_x'", 5.0), ("ball_y'", 2.0 * 20.0 * 0.108 / 7.0), ("lambda_lane", 68.67)], 1e-5);
    }
}

const PUCK: &str = r#"
    parameters = { mu = 2 }
    coordinates = { x = 0, y = 0 }
    inputs = { X = 1, Y = 0 }
    energy.kinetic = "(x'^2 + y'^2)/2"
    generalized_forces = { x = "X", y = "Y" }
    friction.rub = { slip = "x'*world.x + y'*world.y", force = "mu" }
"#;

#[test]
fn a_puck_on_a_slope_curves_to_rest() {
    for method in METHODS {
        // Thrown across at v, it rests after μv/(μ² − 1), at x = v²/(4(μ² − 1)) and y = 2μv²/(4μ² − 1).
        let run = Run::sound(&parse(PUCK, &["y'=3"]), 4.0, method);
        assert!(gap(&run.times_of(EventKind::Sticks), &[2.0]) < 1e-6, "{method:?}: {:?}", run.events);
        run.ends_with(&[("x", 0.75), ("y", 2.4), ("x'", 0.0), ("y'", 0.0)], 1e-6);
    }
}

#[test]
fn a_puck_breaks_away_under_a_force_that_turns() {
    let model = parse(PUCK, &["X=t*cos(t)", "Y=t*sin(t)"]);
    let smooth = parse(
        &PUCK.replace("\"mu\"", "0"),
        &["X=t*cos(t) - mu*x'/sqrt(x'^2 + y'^2 + 1e-14)", "Y=t*sin(t) - mu*y'/sqrt(x'^2 + y'^2 + 1e-14)"],
    );
    let smooth = Run::sound(&smooth, 4.0, Method::Radau);
    for method in METHODS {
        let run = Run::sound(&model, 4.0, method);
        assert!(gap(&run.times_of(EventKind::Slips), &[2.0]) < 1e-8 && run.summary.steps < 6000, "{:?}", run.summary);
        run.ends_with(&["x", "y"].map(|name| (name, smooth.last(name))), 1e-4);
    }
}

#[test]
fn friction_may_hold_the_multiplier_of_a_constraint() {
    let hoop = r#"
        coordinates = { x = 1, y = { value = 0, rate = 2 } }
        energy.kinetic = "(x'^2 + y'^2)/2"
        constraints.hoop = "x^2 + y^2 = 1"
        friction.rub = { slip = "x*y' - y*x'", force = "0.3*2*abs(lambda_hoop)" }
    "#;
    // v' = −μv².
    let run = Run::sound(&parse(hoop, &[]), 5.0, Method::Adaptive);
    assert!(run.error("energy", |t| 2.0 / (1.0 + 0.6 * t).powi(2)) < 1e-8);
}

#[test]
fn friction_takes_an_impulse_only_in_proportion_to_its_contacts() {
    let speed = (2.0 * 9.81 * 0.967_f64).sqrt();
    for (mu, after) in [(0.3, 0.48), (0.01, 0.8 - 0.01 * 1.75 * speed)] {
        let run = Run::sound(&gallery("bouncing_ball", &[&format!("mu={mu}")]), 5.0, Method::Adaptive);
        assert!(gap(&[run.after(0, "x'"), run.after(0, "y'")], &[after, 0.75 * speed]) < 1e-9, "{mu}");
        // Friction has no moment about the floor.
        run.ends_with(&[("x'", 0.48), ("y", 0.033)], 1e-9);
    }
    let text = r#"
        coordinates = { a = { value = -1, rate = 2 }, b = 0 }
        energy.kinetic = "(a'^2 + b'^2)/2"
        constraints.touch = { holds = "b >= a", restitution = 1 }
        friction.rub = { slip = "b'", force = 100 }
    "#;
    Run::sound(&parse(text, &[]), 1.0, Method::Adaptive).ends_with(&[("a'", 0.0), ("b", 0.02)], 1e-9);
}

#[test]
fn two_feet_hold_together_up_to_the_sum_of_their_breakaway_forces() {
    let text = r#"
        coordinates = ["x"]
        energy.kinetic = "x'^2/2"
        generalized_forces.x = "t"
        friction = { a = { slip = "x'", force = 0.5, breakaway = 1 }, b = { slip = "x'", force = 2, breakaway = 3 } }
    "#;
    let run = Run::sound(&parse(text, &[]), 6.0, Method::Adaptive);
    assert!(gap(&run.times_of(EventKind::Slips), &[4.0, 4.0]) < 1e-8, "{:?}", run.events);
    run.ends_with(&[("x'", 5.0)], 1e-8);
}

/// Its feet have more components of friction than the three that would hold it, and they give way together.
#[test]
fn a_block_on_three_or_four_feet_holds_up_to_its_whole_weights_friction() {
    let square = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
    for (feet, method) in [(&square[..], Method::Adaptive), (&[square[0], square[1], (0.0, 1.0)], Method::Radau)] {
        let mut text = String::from(
            "gravity = '-10*world.z'\nloads.push = { on = 'b', force = 't*(3*world.x + 4*world.y)/5' }
            bodies.b = { joint = 'free', mass = 1, inertia = [0.1, 0.1, 0.2] }\ncoordinates.b_z = 0.1\n",
        );
        for (k, (x, y)) in feet.iter().enumerate() {
            text += &format!("points.p{k} = {{ on = 'b', at = [{x}, {y}, -0.1] }}\n");
            text += &format!("constraints.s{k} = 'dot(pos(p{k}), world.z) >= 0'\n");
            text += &format!("friction.f{k} = {{ slip = 'vel(p{k})', force = '0.4*lambda_s{k}' }}\n");
        }
        let run = Run::sound(&parse(&text, &[]), 5.0, method);
        let lateness = gap(&run.times_of(EventKind::Slips), &vec![4.0; feet.len()]);
        assert!(lateness < 1e-3 && run.summary.steps < 1000, "{:?}", run.summary);
        run.ends_with(&[("b_x'", 0.3), ("b_y'", 0.4), ("b_wz", 0.0)], 1e-5);
    }
}

#[test]
fn at_one_state_it_is_solved_for_what_sticks() {
    let text = r#"
        coordinates = ["x", "y"]
        inputs = { F = 0, G = "-0.5*sign(x')" }
        energy = { kinetic = "x'^2 + y'^2", potential = "20*y" }
        generalized_forces.x = "F + G"
        constraints.floor = "y >= 0"
        friction.rub = { slip = "x'", force = "0.1*lambda_floor", breakaway = "0.2*lambda_floor" }
    "#;
    for (setting, expected, is_stuck) in [
        ("F=4.4", [0.0, 0.0, 20.0], true),
        ("F=4.6", [1.05, 0.0, 20.0], false),
        ("x'=1", [-1.25, 0.0, 20.0], false),
        ("y=1", [0.0, -10.0, 0.0], true),
    ] {
        let model = parse(text, &[setting]);
        let equations = model.equations();
        let instant = model.instant(&equations.initial_values().unwrap()).unwrap();
        let found =
            instant.values.of(&[equations.accelerations(), vec![equations.stops[0].constraint.multiplier]].concat());
        assert!(gap(&found, &expected) < 1e-12 && instant.stuck == [is_stuck; 2], "{setting}: {found:?}");
    }
    let sunk = parse(text, &["y=-1"]);
    assert!(sunk.instant(&sunk.equations().initial_values().unwrap()).unwrap_err().to_string().contains("`floor`"));
}

#[test]
fn painleves_rod_has_no_motion() {
    let rod = r#"
        parameters = { mu = 3 }
        coordinates = { x = { value = 0, rate = -5 }, y = "sin(1)", theta = 1 }
        energy = { kinetic = "(x'^2 + y'^2)/2 + theta'^2/6", potential = "10*y" }
        constraints.floor = "y - sin(theta) >= 0"
        friction.tip = { slip = "x' + sin(theta)*theta'", force = "mu*lambda_floor" }
    "#;
    let run = Run::new(&parse(rod, &[]), until(1.0, Method::Adaptive), 0.1);
    assert!(run.cause().contains("Painlevé") && run.summary.time == 0.0, "{:?}", run.summary);
    let run = Run::sound(&parse(rod, &["mu=0.5"]), 0.1, Method::Adaptive);
    let (sin, cos) = 1_f64.sin_cos();
    assert!((run.column("lambda_floor")[0] - 10.0 / (1.0 + 3.0 * cos * (cos - 0.5 * sin))).abs() < 1e-9);
}

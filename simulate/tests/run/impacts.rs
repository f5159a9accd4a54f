//! One-sided constraints: opening, closing, Newton's law, and endless bounces.

use qddot_simulate::{Axis, Ending, EventKind, Simulation};

use crate::{METHODS, Method, Run, gallery, gap, parse, stopping, until};

const BALL: &str = r#"
    parameters = { e = 0.8, ground = 0, g = 10 }
    coordinates = { y = "ground + 5" }
    inputs = { F = 0, w = 0 }
    energy = { kinetic = "y'^2", potential = "2*g*y" }
    generalized_forces.y = "F"
    constraints.floor = { holds = "y >= ground + w", restitution = "e" }
"#;

/// The height of a ball that first lands at t = 1, at a speed of 10.
fn height(restitution: f64, time: f64) -> f64 {
    let (mut start, mut speed) = (-1.0, 10.0);
    while time > start + speed / 5.0 && speed > 1e-9 {
        (start, speed) = (start + speed / 5.0, speed * restitution);
    }
    ((time - start) * (speed - 5.0 * (time - start))).max(0.0)
}

#[test]
fn a_ball_comes_to_rest_after_its_endless_bounces() {
    for method in METHODS {
        for (restitution, ground) in [(0.0, 0.0), (0.5, 100.0), (0.8, 0.0)] {
            let run =
                Run::sound(&parse(BALL, &[&format!("e={restitution}"), &format!("ground={ground}")]), 10.0, method);
            assert!(run.error("y", |t| ground + height(restitution, t)) < 1e-7, "{method:?}, {restitution}");
            run.ends_with(&[("y", ground), ("y'", 0.0), ("lambda_floor", 20.0)], 1e-12);
            let rest = (1.0 + restitution) / (1.0 - restitution);
            assert!(
                gap(&run.times_of(EventKind::Closes), &[rest]) < 1e-4 && run.events.len() < 80,
                "{:?}",
                run.summary
            );
            assert!((run.summary.balance.impacts - 100.0).abs() < 1e-6);
        }
    }
    let lively = Run::sound(&parse(BALL, &["e=0.99"]), 1e4, Method::Adaptive);
    assert!(gap(&lively.times_of(EventKind::Closes), &[199.0]) < 1e-3 && lively.summary.steps < 4000);
    assert!(Run::sound(&parse(BALL, &["e=1"]), 501.5, Method::Adaptive).error("y", |t| height(1.0, t)) < 1e-7);
}

#[test]
fn a_stop_opens_however_briefly_its_force_would_pull() {
    // The table's acceleration passes −g for a two-hundredth of each period.
    let shaken = parse(BALL, &["y=0", "e=0", "w=1.0001*g*(1 - cos(t))"]);
    let pulse = parse(BALL, &["y=0", "e=0", "F=40*exp(-((t - 7)/0.001)^2)"]);
    for method in METHODS {
        let opens = Run::sound(&shaken, 4.0, method).times_of(EventKind::Opens);
        assert!(gap(&opens, &[(-1.0 / 1.0001_f64).acos()]) < 1e-7, "{method:?}: {opens:?}");
        let opens = Run::sound(&pulse, 8.0, method).times_of(EventKind::Opens);
        assert!(gap(&opens, &[7.0 - 1e-3 * 2_f64.ln().sqrt()]) < 1e-9, "{method:?}: {opens:?}");
    }
}

#[test]
fn a_graze_between_two_steps_is_found() {
    let text = r#"
        coordinates = { x = { value = -50, rate = 10 }, y = 0.00999 }
        energy.kinetic = "(x'^2 + y'^2)/2"
        constraints.pin = { holds = "x^2 + y^2 >= 0.01^2", restitution = 1 }
    "#;
    for method in [Method::Adaptive, Method::Radau, Method::Rk4(0.7), Method::Symplectic(0.7)] {
        let turn = 2.0 * 0.999_f64.acos();
        Run::sound(&parse(text, &[]), 10.0, method)
            .ends_with(&[("x'", 10.0 * turn.cos()), ("y'", 10.0 * turn.sin())], 1e-6);
    }
}

#[test]
fn a_ladder_leaves_its_wall_at_two_thirds_of_its_height() {
    for method in METHODS {
        let run = Run::sound(&gallery("ladder", &[]), 3.0, method);
        assert_eq!((&*run.events[0].name, run.events[0].kind), ("wall", EventKind::Opens));
        let start = 4.0 * 15_f64.to_radians().cos();
        assert!((run.after(0, "height") - 2.0 * start / 3.0).abs() < 1e-6, "{method:?}");
        // From then on nothing pushes it sideways.
        let sideways = (9.81 * start.powi(3)).sqrt() / 12.0;
        run.ends_with(&[("x'", sideways), ("height", 0.0), ("lambda_wall", 0.0), ("lambda_floor", 58.86)], 1e-6);
    }
}

#[test]
fn an_impact_goes_through_the_other_constraints_and_keeps_the_momentum() {
    let text = r#"
        coordinates = { a = { value = -1, rate = 3 }, b = 0, c = 0 }
        energy.kinetic = "a'^2 + b'^2/2 + c'^2"
        constraints = { lever = "c = 2*b", touch = { holds = "a <= b", restitution = 0.5 } }
    "#;
    // A mass of 2 meets one of 1 + 2·2².
    Run::sound(&parse(text, &[]), 1.0, Method::Adaptive).ends_with(&[("a'", -15.0 / 22.0), ("b'", 9.0 / 11.0)], 1e-9);
}

#[test]
fn contacts_at_one_instant_are_solved_together() {
    let cradle = r#"
        parameters = { d = 0 }
        coordinates = { a = { value = -1, rate = 3 }, b = 0, c = "d" }
        energy.kinetic = "(a'^2 + b'^2 + c'^2)/2"
        constraints = { ab = { holds = "b >= a", restitution = 1 }, bc = { holds = "c >= b", restitution = 1 } }
    "#;
    Run::sound(&parse(cradle, &[]), 1.0, Method::Adaptive).ends_with(&[("a'", -1.0), ("b'", 2.0), ("c'", 2.0)], 1e-9);
    Run::sound(&parse(cradle, &["d=1e-6"]), 1.0, Method::Adaptive).ends_with(&[("a'", 0.0), ("c'", 3.0)], 1e-9);

    // One leg more than it needs.
    let legs =
        ["a = 'z + p + r >= 0'", "b = 'z + p - r >= 0'", "c = 'z - p + r >= 0'", "d = 'z - p - r >= 0'"].join(", ");
    let table = format!(
        "coordinates = {{ z = 1, p = 0, r = 0 }}\nconstraints = {{ {legs} }}
        energy = {{ kinetic = \"(z'^2 + p'^2 + r'^2)/2\", potential = '8*z' }}"
    );
    let shares = ["lambda_a", "lambda_b", "lambda_c", "lambda_d"].map(|name| (name, 2.0));
    Run::sound(&parse(&table, &[]), 3.0, Method::Adaptive).ends_with(&shares, 1e-9);
    let rest = [("z", 0.0), ("p", 0.0), ("r", 0.0), ("z'", 0.0)];
    Run::sound(&parse(&table, &["p=0.2", "r=-0.13"]), 9.0, Method::Adaptive).ends_with(&rest, 1e-9);
}

#[test]
fn galperins_blocks_count_the_digits_of_pi() {
    let text = r#"
        coordinates = { a = 1, b = { value = 2, rate = -1 } }
        energy.kinetic = "a'^2/2 + 10000*b'^2/2"
        constraints = { wall = { holds = "a >= 0", restitution = 1 }, touch = { holds = "b >= a", restitution = 1 } }
    "#;
    assert_eq!(Run::sound(&parse(text, &[]), 1000.0, Method::Adaptive).events.len(), 314);
}

#[test]
fn a_string_goes_slack_and_a_ratchet_holds() {
    let string = r#"
        coordinates = { x = { value = 0, rate = "sqrt(35)" }, y = -1 }
        energy = { kinetic = "(x'^2 + y'^2)/2", potential = "10*y" }
        constraints.string = "x^2 + y^2 <= 1"
    "#;
    // It leaves the circle 30° above the horizontal, and its parabola leads to the lowest point.
    let run = Run::sound(&parse(string, &[]), 3.0, Method::Adaptive);
    assert!(gap(&[run.after(0, "y"), run.after(1, "x"), run.after(1, "y")], &[0.5, 0.0, -1.0]) < 1e-7);
    assert!((run.column("lambda_string")[0] + 22.5).abs() < 1e-9);

    let ratchet = "coordinates = ['x']\nenergy.kinetic = \"x'^2/2\"\ngeneralized_forces.x = 'cos(t) - 0.5'
        constraints.pawl = \"x' >= 0\"";
    let run = Run::sound(&parse(ratchet, &[]), 6.0, Method::Adaptive);
    assert!(gap(&run.times_of(EventKind::Closes), &[1.895_494_267_033_981]) < 1e-8);
    assert!(gap(&run.times_of(EventKind::Opens), &[5.0 * std::f64::consts::FRAC_PI_3]) < 1e-8);
}

#[test]
fn a_stop_in_a_floating_robot_keeps_its_momenta() {
    let text = r#"
        coordinates.q = { value = 0, rate = 3 }
        speeds = { base_wx = 0.7, base_vy = 0.4 }
        bodies.base = { joint = "free", mass = 3, inertia = [0.3, 0.5, 0.4] }
        bodies.arm = { parent = "base", origin = [0.4, 0.1, 0], rotation = "Ry(q)", mass = 1, center = [0.3, 0, 0.1] }
        constraints = { high = { holds = "q <= 0.5", restitution = 0.6 }, low = "q >= -0.4" }
        outputs = { p = "momentum()", h = "angular_momentum()" }
    "#;
    for method in [Method::Adaptive, Method::Radau, Method::Rk4(0.01)] {
        let run = Run::sound(&parse(text, &[]), 2.0, method);
        assert!(run.times_of(EventKind::Impact).len() >= 2 && run.summary.balance.impacts > 0.1);
        assert!(run.column("q").iter().all(|q| (-0.4..=0.5).contains(q)));
        for name in ["p_x", "p_y", "p_z", "h_x", "h_y", "h_z"] {
            assert!(run.error(name, |_| run.column(name)[0]) < 1e-6, "{method:?}: {name}");
        }
    }
}

#[test]
fn a_run_starts_within_its_stops_and_may_end_on_their_forces() {
    let simulation = Simulation::new(&parse(BALL, &["y=-2"]), &until(1.0, Method::Adaptive)).unwrap();
    assert!(simulation.start().unwrap().notes[0].message().contains("`floor`, moved y from -2 to 0"));
    let thrown = Run::sound(&parse(BALL, &["y=-2", "y'=-10"]), 1.0, Method::Adaptive);
    assert!(thrown.error("y", |t| 8.0 * t - 5.0 * t * t) < 1e-9 && thrown.times_of(EventKind::Impact) == [0.0]);

    let run =
        Run::new(&parse(BALL, &["y=0", "F=t^2"]), stopping("lambda_floor < 4", until(9.0, Method::Adaptive)), 1.0);
    assert!(run.summary.ending == Ending::Stopped && (run.summary.time - 4.0).abs() < 1e-9, "{:?}", run.summary);
}

#[test]
fn a_body_that_is_crushed_between_stops_fails_there() {
    let model = parse(&format!("{BALL}constraints.press = 'y <= 7 - t'"), &["e=0"]);
    let run = Run::new(&model, until(9.0, Method::Adaptive), 1.0);
    assert!(run.cause().contains("jammed") && (run.summary.time - 7.0).abs() < 1e-6, "{:?}", run.summary);
}

#[test]
fn stops_with_no_room_between_them_hold_both_ways() {
    let model = parse(
        &format!("{BALL}constraints.roof = {{ holds = 'y <= 0', restitution = 1 }}"),
        &["y=0", "y'=1", "g=0", "F=sin(3*t)"],
    );
    let run = Run::sound(&model, 3.0, Method::Adaptive);
    assert!(run.error("y", |_| 0.0) < 1e-9 && run.error("lambda_floor", |t| -(3.0 * t).sin().min(0.0)) < 1e-9);
}

#[test]
fn a_restitution_that_leaves_its_range_fails() {
    let run = Run::new(&parse(&BALL.replace("= \"e\"", "= \"-y'/5\""), &[]), until(2.0, Method::Adaptive), 1.0);
    assert!(run.cause().contains("restitution of `floor`"), "{:?}", run.summary);
}

#[test]
fn a_sweep_has_each_runs_own_impacts() {
    let (model, mut options, mut rows) = (parse(BALL, &[]), until(4.0, Method::Adaptive), Vec::new());
    options.sweep = ["e=0:1:41", "y=0:5:2"].map(|axis| Axis::parse(&model.equations(), axis).unwrap()).into();
    assert_eq!(Simulation::new(&model, &options).unwrap().sweep(1, &mut rows).failed, 0);
    for row in rows {
        let exact = if row.values[1] == 0.0 { 0.0 } else { height(row.values[0], 4.0) };
        assert!((row.summary.last_row[1] - exact).abs() < 1e-8, "{row:?}");
    }
}

#[test]
fn an_eccentric_impact_with_friction_gains_no_energy() {
    let text = r#"
        parameters = { e = 1 }
        coordinates = { x = { value = 0, rate = -0.5 }, y = { value = 1, rate = -2 }, p = 0.5 }
        energy.kinetic = "(x'^2 + y'^2)/2 + p'^2/24"
        constraints.floor = { holds = "y >= cos(p)/2", restitution = "e" }
        friction.tip = { slip = "x' + cos(p)*p'/2", force = "0.8*lambda_floor" }
    "#;
    let [elastic, soft] = ["e=1", "e=0.5"].map(|e| Run::sound(&parse(text, &[e]), 0.3, Method::Adaptive));
    // By Newton's law alone the energy would be 2.388.
    elastic.ends_with(&[("energy", 2.125)], 1e-9);
    let rebound = soft.after(0, "y'") + 0.5f64.sin() * soft.after(0, "p'") / 2.0;
    assert!((rebound - 1.0).abs() < 1e-9 && soft.last("energy") < 2.0, "{rebound}");
}

#[test]
fn an_impact_keeps_momenta_that_are_not_linear_in_the_rates() {
    let text = r#"
        coordinates = { x = { value = 0, rate = 0.8 }, y = 1 }
        energy.lagrangian = "-sqrt(1 - x'^2) - 2*sqrt(1 - y'^2)"
    "#;
    // The momentum is 4/3, so the pair moves at 4/√97.
    let speed = 4.0 / 97f64.sqrt();
    for contact in ["constraints.touch = 'y >= x'", "events.catch = { when = 'x > y', strike = \"x' - y'\" }"] {
        let run = Run::sound(&parse(&format!("{text}{contact}"), &[]), 3.0, Method::Adaptive);
        run.ends_with(&[("x'", speed), ("y'", speed)], 1e-9);
    }
}

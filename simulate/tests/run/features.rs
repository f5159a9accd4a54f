//! No step leaps over a force or a stop, however narrow, and each value keeps its own digits.

use std::f64::consts::PI;

use qddot_simulate::Ending;

use crate::sweeps::sweep;
use crate::{Method, Run, SPRING, parse, stopping, until};

const METHODS: [Method; 4] = [Method::Adaptive, Method::Radau, Method::Rk4(0.07), Method::Symplectic(0.07)];

/// Bumps in U, each with its integral over U. Their height is 1 at U = 0.
const SHAPES: [(&str, f64); 11] = [
    ("(sign(U + 1) - sign(U - 1))/2", 2.0),
    ("sign(max(0, 1 - abs(U)))", 2.0),
    ("max(0, 1 - abs(U))", 1.0),
    ("max(0, 1 - U^2)^2", 16.0 / 15.0),
    ("max(0, 1 - U^2)^1.5", 3.0 * PI / 8.0),
    ("exp(-U^2)", 1.772_453_850_905_516),
    ("1 - tanh(U)^2", 2.0),
    ("(tanh(U + 1) - tanh(U - 1))/(2*tanh(1))", 2.626_070_570_998_662_5),
    ("1/(1 + U^2)^4", 5.0 * PI / 16.0),
    ("(1 + U^2)^-3.5", 16.0 / 15.0),
    ("exp(-abs(U))", 2.0),
];

/// A place from 1 to 9, and a width down to a millionth of a run of 10.
fn place_and_width(random: &mut fastrand::Rng) -> (f64, f64) {
    (1.0 + 8.0 * random.f64(), 10_f64.powf(-5.0 + 2.5 * random.f64().powi(2)))
}

fn bump(shape: &str, variable: &str, (place, width): (f64, f64)) -> String {
    format!("({})", shape.replace('U', &format!("(({variable} - {place})/{width:e})")))
}

#[test]
fn a_pulse_gives_its_whole_impulse() {
    let mut random = fastrand::Rng::with_seed(1);
    for (shape, area) in SHAPES {
        for method in METHODS {
            let seed = place_and_width(&mut random);
            let force = format!("F={}/{:e}", bump(shape, "t", seed), seed.1);
            let run = Run::new(
                &parse(SPRING, &["k=0", ["x=0", "x=1"][random.usize(..2)], &force]),
                until(10.0, method),
                10.0,
            );
            assert!((run.last("x'") / area - 1.0).abs() < 1e-5, "{force}, {method:?}: {:?}", run.summary);
            assert_eq!(run.summary.ending, Ending::Finished, "{force}, {method:?}");
        }
    }
}

#[test]
fn a_barrier_turns_back_what_cannot_cross_it() {
    let mut random = fastrand::Rng::with_seed(2);
    for (shape, _) in &SHAPES[2..] {
        for method in METHODS {
            // The two bodies fly far faster than they close.
            let barrier = bump(shape, "x - y", place_and_width(&mut random));
            let text = format!(
                "coordinates = {{ x = {{ value = 0, rate = 31 }}, y = {{ value = 0, rate = 30 }} }}
                energy = {{ kinetic = \"(x'^2 + y'^2)/2\", potential = '2*{barrier}' }}"
            );
            let run = Run::new(&parse(&text, &[]), until(10.0, method), 10.0);
            assert!((run.last("x'") - 30.0).abs() < 2e-3, "{barrier}, {method:?}: {:?}", run.summary);
            assert_eq!(run.summary.ending, Ending::Finished, "{barrier}, {method:?}");
        }
    }
}

#[test]
fn a_stop_on_a_narrow_peak_fires() {
    let mut random = fastrand::Rng::with_seed(3);
    let model = parse(SPRING, &["k=0", "x=0", "x'=1"]);
    for (shape, _) in SHAPES {
        for method in METHODS {
            let (place, width) = place_and_width(&mut random);
            let condition = format!("{} > 0.9", bump(shape, "x", (place, width)));
            let run = Run::new(&model, stopping(&condition, until(10.0, method)), 10.0);
            let early = (place - run.summary.time) / width;
            assert!(
                run.summary.ending == Ending::Stopped && (0.05..1.001).contains(&early),
                "{condition}, {method:?}: {early}"
            );
        }
    }
}

#[test]
fn a_sweep_misses_no_pulse_and_no_stop() {
    for (shape, area) in SHAPES {
        let pulse = shape.replace('U', "((t - k)/1e-5)");
        let model = parse(&SPRING.replace("k*x^2/2", "0"), &[&format!("F=1e5*({pulse})")]);
        for method in [Method::Adaptive, Method::Rk4(0.3)] {
            for row in sweep(&model, until(10.0, method), &[("k", 0.7, 9.1, 64)], 1) {
                assert!((row.summary.last_row[2] / area - 1.0).abs() < 1e-5, "{shape}, {method:?}: {row:?}");
            }
        }
    }
    let model = parse(&SPRING.replace("k*x^2/2", "0"), &["x=0", "x'=1"]);
    let options = stopping("exp(-((x - k)/1e-5)^2) > 0.5", until(10.0, Method::Adaptive));
    for row in sweep(&model, options, &[("k", 0.7, 9.1, 64)], 1) {
        assert!((row.values[0] - row.summary.time - 1e-5 * 2_f64.ln().sqrt()).abs() < 1e-12, "{row:?}");
    }
}

#[test]
fn a_train_of_pulses_is_counted() {
    // Each passage of sin(t) through 1 gives √(2π/k).
    for force in ["F=exp(1e8*(sin(t) - 1))", "F=max(0, sin(t))^100000000"] {
        for method in METHODS {
            let run = Run::new(&parse(SPRING, &["k=0", force]), until(20.0, method), 20.0);
            assert!((run.last("x'") / (2e-8 * PI).sqrt() - 3.0).abs() < 1e-4, "{force}, {method:?}: {:?}", run.summary);
        }
    }
}

#[test]
fn a_fixed_step_does_not_land_on_the_zeros_of_a_wave() {
    let run = Run::new(&parse(SPRING, &["k=0", "x=0", "F=sin(20*pi*t)"]), until(1.0, Method::Rk4(0.1)), 1.0);
    assert!((20.0 * PI * run.last("x") - 1.0).abs() < 1e-6, "{:?}", run.summary);
}

#[test]
fn kinks_are_stepped_to_and_cost_no_accuracy() {
    // A ball in a V: each quarter of a period takes √2.
    let text = SPRING.replace("k*x^2/2", "abs(x)");
    for method in METHODS {
        let run = Run::new(&parse(&text, &[]), until(40.0 * 2_f64.sqrt(), method), 99.0);
        assert!((run.last("x") - 1.0).abs() < 1e-11 && run.last("x'").abs() < 1e-10, "{method:?}: {:?}", run.summary);
    }
}

#[test]
fn a_guard_that_rests_at_zero_holds_nothing_up() {
    let rolling = r#"
        coordinates = { x = "sin(1)", y = "-cos(1)" }
        energy = { kinetic = "(x'^2 + y'^2)/2", potential = "y" }
        constraints.rod = "x^2 + y^2 = 1"
        generalized_forces.x = "-abs(x*x' + y*y')"
    "#;
    let settling = SPRING.replace("potential =", "dissipation = \"1e3*x'^2 + abs(x')^3\", potential =");
    let cases = [parse(rolling, &[]), parse(&settling, &["k=1e6", "F=1e5"]), parse(SPRING, &["x=0", "F=-sign(x')"])];
    for (model, method) in cases.iter().flat_map(|model| [(model, Method::Adaptive), (model, Method::Radau)]) {
        let run = Run::new(model, until(10.0, method), 10.0);
        assert!(run.summary.ending == Ending::Finished && run.summary.steps < 3000, "{method:?}: {:?}", run.summary);
    }
}

#[test]
fn a_tiny_vibration_beside_a_rotor_keeps_its_digits() {
    let text = r#"
        parameters = { a = 1e-9 }
        coordinates = { x = "a", phi = { value = 0, rate = 300 } }
        energy = { kinetic = "x'^2/2 + phi'^2/2", potential = "50*x^2" }
    "#;
    for method in [Method::Adaptive, Method::Radau] {
        for size in [1e-4, 1e-9, 1e-15] {
            let run = Run::new(&parse(text, &[&format!("a={size:e}")]), until(10.0, method), 0.1);
            assert!(run.error("x", |t| size * (10.0 * t).cos()) < 2e-6 * size, "{method:?}, {size}: {:?}", run.summary);
        }
        let driven = format!("{text}generalized_forces.x = \"1e-12*(1 - cos(phi/300))\"");
        let run = Run::new(&parse(&driven, &["x=0"]), until(10.0, method), 0.1);
        let exact = |t: f64| 1e-12 * (0.01 - t.cos() / 99.0 + (10.0 * t).cos() / 9900.0);
        assert!(run.error("x", exact) < 1e-19, "{method:?}: {:?}", run.summary);
    }
    for row in sweep(&parse(text, &[]), until(10.0, Method::Adaptive), &[("a", 1e-10, 1e-9, 64)], 1) {
        assert!((row.summary.last_row[1] / row.values[0] - 100_f64.cos()).abs() < 2e-6, "{row:?}");
    }
}

#[test]
fn a_value_that_is_only_rounding_does_not_shrink_the_steps() {
    let text = r#"
        coordinates = { x = 1, y = 0 }
        energy = { kinetic = "(x'^2 + y'^2)/2", potential = "(x^2 + y^2)/2" }
        generalized_forces.y = "(x + 0.1)^2 - x^2 - 0.2*x - 0.01"
    "#;
    for (method, most) in [(Method::Adaptive, 100), (Method::Radau, 1000)] {
        let run = Run::new(&parse(text, &[]), until(10.0, method), 1.0);
        assert!(run.error("x", f64::cos) < 1e-7 && run.summary.steps < most, "{method:?}: {:?}", run.summary);
    }
}

#[test]
fn no_step_is_longer_than_the_longest() {
    for method in [Method::Adaptive, Method::Radau] {
        let mut options = until(10.0, method);
        options.longest_step = Some(0.01.into());
        assert_eq!(Run::new(&parse(SPRING, &["k=0"]), options, 1.0).summary.steps, 1000);
    }
}

#[test]
fn a_slack_cord_may_start_at_its_anchor() {
    let cord = "coordinates = { x = 0, y = 0 }\ngravity = [0, -2]\nbodies.b = { origin = ['x', 'y'], mass = 1 }\n";
    let pulls = [
        "energy.potential = '50*max(0, sqrt(x^2 + y^2) - 1)^2'",
        "loads.d = { on = 'b', force = '-100*max(0, norm(pos(b)) - 1)*unit(pos(b))' }",
    ];
    for (pull, method) in pulls.iter().flat_map(|pull| METHODS.map(|method| (pull, method))) {
        let model = parse(&format!("{cord}{pull}"), &[]);
        assert!(Run::new(&model, until(1.0, method), 0.1).error("y", |t| -t * t) < 1e-9, "{pull}, {method:?}");
    }
}

#[test]
fn a_stop_that_holds_for_an_instant_fires() {
    let model = parse(SPRING, &[]);
    for condition in ["abs(x - 0.5) <= 0", "(x - 0.5)^2 <= 0"] {
        let run = Run::new(&model, stopping(condition, until(9.0, Method::Adaptive)), 9.0);
        assert!((run.summary.time - PI / 3.0).abs() < 1e-8, "{condition}: {:?}", run.summary);
    }
}

#[test]
fn a_motion_may_come_to_rest_on_a_kink() {
    // v = (1 − t/2)² until t = 2.
    let coasting = parse(SPRING, &["k=0", "x=0", "x'=1", "F=-sign(x')*sqrt(abs(x'))"]);
    let flow = "sign(a - b)*sqrt(abs(a - b))";
    let tanks = format!(
        "{SPRING}states = {{ a = {{ value = 2, derivative = '-{flow}' }}, b = {{ value = 1, derivative = '{flow}' }} }}"
    );
    let swaying = parse(SPRING, &["k=0", "F=sin(t)/10 - sign(x')*sqrt(abs(x'))"]);
    for method in [Method::Adaptive, Method::Radau, Method::Rk4(0.01)] {
        let runs = [&coasting, &parse(&tanks, &[]), &swaying].map(|model| Run::new(model, until(10.0, method), 10.0));
        for Run { summary, .. } in &runs {
            assert!(summary.ending == Ending::Finished && summary.steps < 9000, "{method:?}: {summary:?}");
        }
        assert!((runs[0].last("x") - 2.0 / 3.0).abs() < 1e-6 && (runs[1].last("a") - 1.5).abs() < 1e-6, "{method:?}");
    }
}

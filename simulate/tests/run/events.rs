//! A model's own events: when they fire, what they strike, and what they assign.

use std::f64::consts::PI;

use qddot_simulate::EventKind;

use crate::{METHODS, Method, Run, SPRING, gallery, gap, parse, until};

#[test]
fn a_rimless_wheel_reaches_its_steady_rate() {
    let (alpha, slope) = (PI / 8.0, 0.08_f64);
    let steady = (4.0 * 9.81 * alpha.sin() * slope.sin()).sqrt() / (2.0 * alpha).tan();
    for method in [Method::Adaptive, Method::Radau, Method::Rk4(0.005)] {
        let run = Run::sound(&gallery("rimless_wheel", &[]), 30.0, method);
        assert!((run.after(run.events.len() - 1, "theta'") - steady).abs() < 1e-6, "{method:?}");
        assert!((run.last("y") + run.last("x") * slope.tan()).abs() < 1e-7);
        assert!(run.summary.balance.assigned.abs() < 1e-7, "{:?}", run.summary);
    }
}

/// The state after each strike is the one that public solutions give for Drake's `CompassGaitPlant.m`, where
/// angles are counted backward.
#[test]
fn a_compass_gait_walker_reaches_its_published_limit_cycle() {
    let run = Run::sound(&gallery("compass_gait", &[]), 40.0, Method::Adaptive);
    let state = ["theta2", "theta1", "theta2'", "theta1'"].map(|name| -run.after(run.events.len() - 1, name));
    assert!(gap(&state, &[-0.323_388_55, 0.218_668_79, -0.377_182_13, -1.091_826_9]) < 1e-6, "{state:?}");
}

#[test]
fn an_event_fires_each_time_that_it_becomes_true_and_assigns_all_at_once() {
    let text = format!(
        "{SPRING}states = {{ a = {{ value = 1, derivative = 0 }}, b = {{ value = 1, derivative = 0 }} }}
        events.count = {{ when = 'x > 0.999999', set = {{ a = 'b', b = 'a + b' }} }}
        events.chained = {{ when = 'b > 4', set = {{ \"x'\" = 0, x = 0 }} }}"
    );
    for method in METHODS {
        let run = Run::sound(&parse(&text, &["k=100"]), 3.0, method);
        let times = [1.0, 2.0, 3.0, 3.0].map(|turns| (2.0 * PI * turns - 0.999_999_f64.acos()) / 10.0);
        assert!(gap(&run.times_of(EventKind::Fires), &times) < 2e-5, "{method:?}");
        run.ends_with(&[("a", 3.0), ("b", 5.0), ("x", 0.0)], 0.0);
    }
}

#[test]
fn an_event_may_watch_a_force_and_assign_speeds_or_rates() {
    let text = r#"
        coordinates = ["x", "y"]
        speeds = { u = "x' + y'", v = "x' - y'" }
        energy = { kinetic = "(x'^2 + y'^2)/2", potential = "t*y" }
        constraints.floor = "y >= 0"
        events.kick = { when = "lambda_floor > 2", set = { SET } }
    "#;
    for (set, sideways) in [("u = 3, v = -1", 1.0), ("\"y'\" = 2", 0.0)] {
        let run = Run::sound(&parse(&text.replace("SET", set), &[]), 3.0, Method::Adaptive);
        run.ends_with(&[("x", sideways), ("y", 5.0 / 6.0)], 1e-8);
    }
}

#[test]
fn an_event_that_leads_nowhere_fails() {
    let ball = "coordinates.y = 5\nenergy = { kinetic = \"y'^2/2\", potential = '10*y' }\n";
    for (event, words, time) in [
        ("events.bounce = { when = 'y < 0', set = { \"y'\" = \"-y'/2\" } }", "`bounce` fires ever faster", 3.0),
        ("events.root = { when = 'y < 0', set = { y = \"sqrt(y')\" } }", "`root` assigns has no value", 1.0),
        ("events.sink = { when = 't > 0.5', set = { y = -1 } }\nconstraints.floor = 'y >= 0'", "beyond", 0.5),
    ] {
        let run = Run::new(&parse(&format!("{ball}{event}"), &[]), until(10.0, Method::Adaptive), 1.0);
        assert!(run.cause().contains(words) && (run.summary.time - time).abs() < 1e-3, "{:?}", run.summary);
    }
}

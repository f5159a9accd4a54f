//! Bodies that gain and lose mass, against closed forms, through every command.

use std::fs;
use std::process::Command;

use serde_json::Value;

const ROCKET: &str = r#"
gravity = "-g*world.y"
parameters = { m0 = 100, mu = 1, u = 2000, g = 9.81 }
coordinates = ["y"]
bodies.rocket = { origin = [0, "y"], mass = "m0 - mu*t", exhaust = "-u*world.y" }
"#;

/// The hanging part of a chain whose end is pulled up from a heap.
const CHAIN: &str = r#"
gravity = "-g*world.y"
parameters = { rho = 2, g = 10, F = 50 }
coordinates = { x = { value = 1, rate = 3 } }
generalized_forces.x = "F"
bodies.chain = { origin = [0, "x"], mass = "rho*x", exhaust = "-vel(chain)" }
"#;

/// The exit status and standard output of `command`, whose first word is followed by the model's file.
fn qddot(model: &str, derivation: &str, command: &str) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("model.toml"), model).unwrap();
    fs::write(folder.path().join("hand.txt"), derivation).unwrap();
    let mut words: Vec<_> = command.split(' ').collect();
    words.insert(1, "model.toml");
    let output = Command::new(env!("CARGO_BIN_EXE_qddot")).current_dir(folder.path()).args(words).output().unwrap();
    eprint!("{}", String::from_utf8_lossy(&output.stderr));
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

fn json(model: &str, command: &str) -> Value {
    let (status, text) = qddot(model, "", &format!("{command} --json"));
    assert_eq!(status, 0, "{command}");
    serde_json::from_str(&text).unwrap()
}

#[track_caller]
fn assert_close(found: &Value, expected: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() < 1e-7 * expected.abs().max(1.0), "{found} is not {expected}");
}

/// The value of `column` at the end of a run, whose energy must balance.
fn last(model: &str, until: f64, column: &str) -> Value {
    let run = json(model, &format!("simulate --until {until}"));
    let flow = run["work"].as_f64().unwrap().abs().max(1.0);
    assert!(run["energy_error"].as_f64().unwrap() < 1e-6 * flow, "{}", run["energy_error"]);
    let column = run["columns"].as_array().unwrap().iter().position(|name| name == column).unwrap();
    run["rows"].as_array().unwrap().last().unwrap()[column].clone()
}

#[test]
fn a_rocket_follows_tsiolkovsky_however_it_is_written() {
    let as_load =
        ROCKET.replace(", exhaust = \"-u*world.y\"", "") + "loads.thrust = { on = 'rocket', force = 'mu*u*world.y' }";
    let with_mass = |more: &str| ROCKET.replace("m0 - mu*t", "m") + more;
    for model in [
        ROCKET.into(),
        as_load,
        format!("{ROCKET}speeds.v = \"y'\""),
        with_mass("states.m = { value = 'm0', derivative = '-mu' }"),
        with_mass("inputs.m = 'm0 - mu*t'"),
    ] {
        let velocity = if model.contains("speeds") { "v" } else { "y'" };
        assert_close(&last(&model, 50.0, velocity), 2000.0 * 2f64.ln() - 9.81 * 50.0);
    }
}

#[test]
fn a_leaking_bucket_swings_as_a_full_one() {
    let bucket = |mass: &str| {
        format!(
            "gravity = [0, -10]\ncoordinates.theta = 1\noutputs.pull = 'dot(joint_force(b), b.y)/({mass})'\n\
             bodies.b = {{ rotation = 'Rz(theta)', center = [0, -2], mass = '{mass}', inertia = '({mass})/3' }}"
        )
    };
    for column in ["theta", "pull"] {
        let full = last(&bucket("1"), 3.0, column).as_f64().unwrap();
        assert_close(&last(&bucket("exp(-t)"), 3.0, column), full);
        assert_close(&last(&bucket("2 + sin(theta + t)"), 3.0, column), full);
    }
}

#[test]
fn a_chain_is_picked_up_from_rest() {
    // d(ρ x x')/dt = F − ρ g x, so (x x')² − F x²/ρ + 2 g x³/3 is constant.
    assert_close(&json(CHAIN, "eval")["values"]["x''"], (50.0 - 20.0 - 18.0) / 2.0);
    let model = format!("{CHAIN}outputs.integral = \"(x*x')^2 - F*x^2/rho + 2*g*x^3/3\"");
    assert_close(&last(&model, 1.0, "integral"), 9.0 - 25.0 + 20.0 / 3.0);
    assert_close(&json(CHAIN, "equilibrium")["values"]["x"], 2.5);
}

#[test]
fn a_skater_keeps_angular_momentum_and_a_spool_its_rate() {
    let spinning = |mass: &str| {
        format!(
            "coordinates.a = {{ rate = 1 }}\nbodies.b = {{ rotation = 'Rz(a)', mass = '{mass}', inertia = '2 - t' }}"
        )
    };
    assert_close(&last(&spinning("1"), 1.0, "a'"), 2.0);
    assert_close(&last(&spinning("4 - 2*t"), 1.0, "a'"), 1.0);
    // Terms of [energy] are taken as they stand.
    assert_close(&last("coordinates.a = { rate = 1 }\nenergy.kinetic = \"(2 - t)*a'^2/2\"", 1.0, "a'"), 2.0);
}

#[test]
fn verify_accepts_the_right_equation_and_no_other() {
    for (model, equation, status) in [
        (ROCKET, "(m0 - mu*t)*y'' = mu*u - (m0 - mu*t)*g", 0),
        (ROCKET, "(m0 - mu*t)*y'' - mu*y' = mu*u - (m0 - mu*t)*g", 1),
        (CHAIN, "rho*x*x'' + rho*x'^2 = F - rho*g*x", 0),
        (CHAIN, "rho*x*x'' + rho*x'^2/2 = F - rho*g*x", 1),
    ] {
        assert_eq!(qddot(model, equation, "verify hand.txt").0, status, "{equation}");
    }
}

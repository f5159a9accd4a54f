//! The programs run, and print what they should.

use std::process::Command;

fn printed(program: &str) -> String {
    let output = Command::new(program).output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_motor_lifts_the_upper_link_to_the_horizontal() {
    let csv = printed(env!("CARGO_BIN_EXE_trajectory"));
    let last: Vec<f64> = csv.lines().last().unwrap().split(',').map(|cell| cell.parse().unwrap()).collect();
    assert!(last[0] == 5.0 && (last[1] - std::f64::consts::FRAC_PI_2).abs() < 0.15, "{csv}");
}

#[test]
fn a_rollout_in_a_batch_equals_one_alone() {
    let line = printed(env!("CARGO_BIN_EXE_rollouts"));
    let numbers: Vec<f64> = line.split(' ').filter_map(|word| word.parse().ok()).collect();
    assert!(matches!(numbers[..], [_, in_batch, alone] if in_batch == alone && alone > 0.0), "{line}");
}

//! Conserved quantities and integrability.

use qddot_analysis::check;

use super::*;

#[test]
fn check_finds_what_is_conserved_and_what_is_not_integrable() {
    let conserved = |model: &Equations| check(model, None).unwrap().conserved;
    assert_eq!(conserved(&gallery("top", &[])), ["jacobi", "momentum:phi", "momentum:psi"]);
    assert_eq!(conserved(&gallery("wedge", &[])), ["jacobi", "momentum:x"]);
    assert_eq!(conserved(&gallery("falling_disk", &[])), ["jacobi"]);
    assert!(conserved(&gallery("kapitza", &[])).is_empty());

    let disk = gallery("rolling_disk", &[]);
    assert_formula(&disk, check(&disk, None).unwrap().obstruction.unwrap().term, "-a*cos(theta)");
    let bicycle = gallery("bicycle", &[]);
    let found = check(&bicycle, None).unwrap().obstruction.unwrap();
    let free = symbols(&bicycle, &["lean", "steer", "rear"]);
    assert!(free.contains(&found.first) && free.contains(&found.second));
    let particle = "coordinates = { x = 1, y = 2, z = 3 }\nenergy.kinetic = \"x'^2 + y'^2 + z'^2\"\n";
    let is_integrable = |constraint: &str| {
        check(&parse(&format!("{particle}constraints.c = \"{constraint}\"")), None).unwrap().obstruction.is_none()
    };
    assert!(is_integrable("y*z*x' + 2*x*z*y' + 3*x*y*z' = 0"));
    assert!(is_integrable("t*x' + x = y'"));
    assert!(!is_integrable("y'*cos(t) = x'*sin(t)"));
    assert!(!is_integrable("x' = y"));
}

#[test]
fn a_brief_or_distant_force_conserves_nothing() {
    for term in [
        "generalized_forces.x = 'max(0, 1/100 - abs(t - 50))'",
        "generalized_forces.x = 'sign(t - 3000) - sign(t - 3000.005)'",
        "energy.potential = 'x^2*sign(t - 1)'",
    ] {
        let model = particle(&format!("coordinates = ['x', 'y']\n{term}"));
        assert_eq!(check(&model, None).unwrap().conserved, ["momentum:y"], "{term}");
    }
}

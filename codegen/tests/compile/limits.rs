//! Compiled Jacobians of forces that are smooth where their formulas are 0/0, against closed forms.

use qddot_codegen::{Compiled, Extra};

use crate::models::parsed;

#[test]
fn what_is_smooth_at_rest_has_its_slopes() {
    let body = "parameters = { c = 0.3, v0 = 1e-6, n = 2.5 }\ncoordinates = ['x', 'y', 'a']\n\
        bodies.B = { origin = ['x', 'y'], rotation = 'Rz(a)', mass = 2, inertia = 0.4 }\n\
        points.P = { on = 'B', at = [0.2, 0.7] }\ndefinitions.v = 'vel(P)'";
    for (term, stiffness, damping) in [
        ("loads.air = { on = 'P', force = '-c*norm(v)*v' }", 0.0, 0.0),
        ("loads.rub = { on = 'P', force = '-c*tanh(norm(v)/v0)*unit(v)' }", 0.0, 3e5),
        ("loads.rub = { on = 'P', force = '-c*v/(norm(v) + v0)' }", 0.0, 3e5),
        ("energy.dissipation = 'c*norm(v)^n'", 0.0, 0.0),
        ("energy.potential = 'max(0, norm(pos(B)) - c)^2 + abs(x)^2'", 2.0, 0.0),
        ("energy.potential = 'sqrt(max(0, x - c))^5'", 0.0, 0.0),
    ] {
        let compiled = Compiled::new(&parsed(&format!("{body}\n{term}")), &[Extra::Jacobians], false).unwrap();
        let a = &compiled.prepare(&[]).unwrap().call("jacobians", 0.0, &[&[0.0; 6], &[]]).expect(term)[0];
        let (by_x, by_rate) = (a[3 * 6], a[3 * 6 + 3]);
        assert!((by_x + stiffness / 2.0).abs() < 1e-7 && (by_rate + damping / 2.0).abs() < 1e-7, "{term}: {a:?}");
    }
}

#[test]
fn jacobians_are_invalid_at_a_true_kink_and_only_there() {
    for (force, is_kinked) in [
        ("-c*sign(x')", true),
        ("-abs(x)*cos(y)", true),
        ("-max(0, x) + y", true),
        ("-y*sign(x)", true),
        ("-off*sign(x')", false),
        ("-x'*abs(x')", false),
        ("-(abs(x') + abs(y'))*x'", false),
        ("-max(0, x)^2", false),
        ("-max(0, x) - min(0, x)", false),
        ("-max(0, x)^1.5 - sign(t)", false),
    ] {
        let model = parsed(&format!(
            "parameters = {{ c = 0.3, off = 0 }}\ncoordinates = ['x', 'y']\n\
            energy.kinetic = \"x'^2 + y'^2\"\ngeneralized_forces.x = \"{force}\""
        ));
        let prepared = Compiled::new(&model, &[Extra::Jacobians], false).unwrap().prepare(&[]).unwrap();
        let is_valid = |name, value: f64| prepared.call(name, 0.0, &[&[value; 4], &[]]).is_ok();
        assert_eq!(is_valid("jacobians", 0.0), !is_kinked, "{force}");
        assert!(
            is_valid("accelerations", 0.0) && is_valid("jacobians", 1e-9) && is_valid("jacobians", -0.5),
            "{force}"
        );
    }
}

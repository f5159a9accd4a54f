//! Every equilibrium: against the textbook, a scan of the potential, and the eigenvalues.

use std::f64::consts::PI;

use qddot_analysis::{Condition, Equilibria, LinearizeOptions, Relation, Rest, equilibria, linearize};

use super::*;

fn one_freedom(parameters: &str, potential: &str) -> Equations {
    parse(&format!(
        "parameters = {parameters}\ncoordinates = {{ x = 1 }}\nenergy = {{ kinetic = \"x'^2/2\", potential = '{potential}' }}"
    ))
}

fn all(model: &Equations) -> Equilibria {
    equilibria(model, None, &[]).unwrap()
}

fn verdicts(found: &Equilibria) -> Vec<Option<bool>> {
    found.equilibria.iter().map(|rest| rest.stable).collect()
}

fn values(found: &Equilibria) -> Vec<f64> {
    found.equilibria.iter().map(|rest| rest.entries[0].value.unwrap()).collect()
}

/// Whether `condition` holds at `values`.
fn holds(model: &Equations, condition: &Option<Condition>, values: &Values) -> bool {
    let Condition::All(all) = condition.as_ref().unwrap() else { return false };
    all.iter().all(|one| {
        let sides = model.evaluate(&[one.left, one.right], values).unwrap();
        if one.relation == Relation::Equal { sides[0] == sides[1] } else { sides[0] > sides[1] }
    })
}

#[test]
fn closed_forms_are_the_textbook_ones() {
    type Expected = &'static [(&'static str, Option<bool>)];
    let problems: [(&str, &str, Expected); 8] = [
        (
            "['a', 'b']",
            "-a*x^2/2 + b*x^4/4",
            &[("-sqrt(a/b)", Some(true)), ("0", Some(false)), ("sqrt(a/b)", Some(true))],
        ),
        ("['e', 's']", "4*e*((s/x)^12 - (s/x)^6)", &[("2^(1/6)*s", Some(true))]),
        ("['D', 'a', 'b']", "D*(exp(-2*a*(x - b)) - 2*exp(-a*(x - b)))", &[("b", Some(true))]),
        ("['a', 'g']", "a*sin(x) - g*cos(x)", &[("-atan(a/g)", Some(true)), ("pi - atan(a/g)", Some(false))]),
        ("['m', 'M']", "-M*cos(x) - m*x", &[("asin(m/M)", Some(true)), ("pi - asin(m/M)", Some(false))]),
        ("['b']", "b*x^4", &[("0", Some(true))]),
        ("['b']", "b*x^3", &[("0", Some(false))]),
        ("['k', 'g', 'w']", "(2*g*k - w^2)*x^2", &[("0", None)]),
    ];
    for (parameters, potential, expected) in problems {
        let found = all(&one_freedom(parameters, potential));
        assert_eq!(verdicts(&found), expected.iter().map(|entry| entry.1).collect::<Vec<_>>(), "{potential}");
        for (rest, (formula, _)) in found.equilibria.iter().zip(expected) {
            assert_formula(&found.model, rest.entries[0].formula.unwrap(), formula);
        }
    }
}

/// The formulas and conditions are found once, with no values, and then tried at many.
#[test]
fn the_conditions_hold_just_where_a_scan_finds_a_stable_point() {
    let potentials = [
        "-a*cos(x) - b*sin(x)^2",
        "-a*cos(x) - b*cos(2*x) - c*cos(x)^3",
        "a*sin(x) + b*cos(x) - c*x",
        "a*sin(2*x) - b*cos(2*x)",
        "a*sin(x)^2 - b*sin(x) + c*sin(x)^3",
        "a*x^3/3 - b*x^2 + c*x",
        "a*x^6 - b*x^4 + c*x^2",
        "a*(sqrt(x^2 + b^2) - c)^2",
        "a*max(x - b, 0)^2 + c*(x - 1)^2",
        "a*x^2 - b*abs(x) + c*x",
        "a*abs(x - b) - c*x",
        "a*sin(x) - b*sin(2*x)",
        "(a - b)*sin(x)^2 + c*cos(x)",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for potential in potentials {
        let found = all(&one_freedom("['a', 'b', 'c']", potential));
        let (model, x) = (&found.model, found.model.positions()[0]);
        let force = qddot_algebra::Tape::new(model.graph(), &[model.graph().derivative(model.potential, x)]);
        let reach = if potential.contains("in(") || potential.contains("cos") { PI } else { 16.0 };
        for _ in 0..8 {
            let given: Vec<_> = model.parameters.iter().map(|p| (p.symbol, 0.3 + 1.7 * random.f64())).collect();
            let mut state = model.initial_values_with(&given).unwrap();
            let exists = |rest: &&Rest| holds(model, &rest.exists_if, &state);
            let place = |rest: &Rest| model.evaluate(&[rest.entries[0].formula.unwrap()], &state).unwrap()[0];
            let turn = |x: f64| if reach == PI { (x + PI - 1e-3).rem_euclid(2.0 * PI) - PI + 1e-3 } else { x };
            let mut listed: Vec<_> = found
                .equilibria
                .iter()
                .filter(exists)
                .map(|rest| (turn(place(rest)), holds(model, &rest.stable_if, &state)))
                .collect();
            listed.sort_by(|a, b| a.0.total_cmp(&b.0));

            let mut at = |step: u32| {
                state[x] = reach * (f64::from(step) / 2000.0 - 1.0) + 1e-3;
                (state[x], force.values(&state)[0])
            };
            let samples: Vec<_> = (0..=4000).map(&mut at).collect();
            let scanned: Vec<_> = samples
                .windows(2)
                .filter(|pair| pair[0].1 * pair[1].1 < 0.0)
                .map(|pair| (pair[0].0, pair[1].1 > 0.0))
                .collect();
            let agrees = |(a, b): (&(f64, bool), &(f64, bool))| (a.0 - b.0).abs() < 0.01 && a.1 == b.1;
            assert!(
                listed.len() == scanned.len() && listed.iter().zip(&scanned).all(agrees),
                "{potential} at {given:?}: {listed:?}, not {scanned:?}"
            );
        }
    }
}

#[test]
fn stability_agrees_with_the_eigenvalues() {
    for name in ["double_pendulum", "cart_pole", "cartesian_pendulum", "rotating_hoop", "spring_pendulum", "furuta"] {
        let found = all(&gallery(name, &[]));
        assert!(found.equilibria.len() >= 2, "{name}");
        for rest in &found.equilibria {
            let (model, mut state) = (&found.model, found.model.initial_values().unwrap());
            model.rates().into_iter().for_each(|rate| state[rate] = 0.0);
            rest.entries.iter().for_each(|(&x, entry)| state[x] = entry.value.unwrap());
            let linear = linearize(model, &state, &LinearizeOptions::default()).unwrap();
            assert!(linear.steady, "{name}");
            assert_eq!(rest.stable, Some(linear.eigenvalues.iter().all(|s| s[0] < 1e-6)), "{name}");
        }
    }
}

#[test]
fn what_has_no_closed_form_is_found_in_numbers() {
    // sin x = x/2 at 1.8954942670.
    let found = all(&one_freedom("{ k = 0.5 }", "cos(x) + k*x^2/2"));
    assert_close(&values(&found), &[-1.895494267033981, 0.0, 1.895494267033981], 1e-12);
    assert_eq!(verdicts(&found), [Some(true), Some(false), Some(true)]);
    assert!(found.searched && found.equilibria[1].implicit.is_empty());
}

/// The triangular points are maxima, which the Coriolis force holds just if 27 μ (1 − μ) < 1.
#[test]
fn lagrange_points_are_stable_below_rouths_mass_ratio() {
    for (mu, stable) in [(0.038, 2), (0.039, 0)] {
        let found = all(&parse(&format!(
            "parameters = {{ mu = {mu} }}\ncoordinates = {{ x = 0.5, y = 0.8 }}\n[energy]\nkinetic = \"((x' - y)^2 + (y' + x)^2)/2\"
            potential = '-(1 - mu)/sqrt((x + mu)^2 + y^2) - mu/sqrt((x - 1 + mu)^2 + y^2)'"
        )));
        assert_eq!(found.equilibria.len(), 5);
        assert_eq!(verdicts(&found).iter().filter(|&&verdict| verdict == Some(true)).count(), stable);
        assert!(!verdicts(&found).contains(&None));
    }
}

#[test]
fn a_circular_orbit_is_stable_for_a_power_above_minus_two() {
    for (n, stable) in [(1.5, true), (-1.5, true), (-2.5, false)] {
        let model = parse(&format!(
            "parameters = {{ k = {}, n = {n} }}\ncoordinates = {{ r = 1, phi = {{ rate = 2 }} }}
            energy = {{ kinetic = \"(r'^2 + r^2*phi'^2)/2\", potential = 'k*r^n' }}",
            4.0 / n
        ));
        let found = equilibria(&model, None, &["phi".into()]).unwrap();
        assert_close(&values(&found), &[1.0], 1e-12);
        assert_close(&[found.equilibria[0].entries[1].value.unwrap()], &[2.0], 1e-12);
        assert_eq!(verdicts(&found), [Some(stable)]);
    }
}

#[test]
fn a_hoop_that_turns_slowly_has_its_tilted_points_only_elsewhere() {
    let found = all(&one_freedom("{ a = 2, b = 0.5 }", "-a*cos(x) - b*sin(x)^2"));
    assert_close(&values(&found), &[0.0, PI], 1e-15);
    assert_eq!((verdicts(&found), found.elsewhere.len()), (vec![Some(true), Some(false)], 2));
}

fn two_freedoms(parameters: &str, kinetic: &str, potential: &str) -> Equilibria {
    all(&parse(&format!(
        "parameters = {parameters}\ncoordinates = {{ x = 1, y = 0.5 }}
        energy = {{ kinetic = \"{kinetic}\", potential = '{potential}' }}"
    )))
}

#[test]
fn hills_problem_has_a_point_on_either_side_of_the_planet() {
    let found = two_freedoms("{ mu = 3 }", "((x' - y)^2 + (y' + x)^2)/2", "-mu/sqrt(x^2 + y^2) - x^2 + y^2/2");
    assert_close(&values(&found), &[-1.0, 1.0], 1e-14);
}

#[test]
fn there_is_no_equilibrium_where_the_potential_has_no_value() {
    assert_close(&values(&all(&one_freedom("{ k = 4 }", "x^2/2 - k*log(x)"))), &[2.0], 1e-14);
    assert!(all(&one_freedom("{ k = 4 }", "-k/abs(x)")).equilibria.is_empty());
}

/// x'' = (k − B²) x, once y' = −B x is put in.
#[test]
fn a_magnetic_field_holds_a_charge_on_a_ridge() {
    for (field, stable) in [(1.1, true), (0.9, false)] {
        let found = two_freedoms(&format!("{{ k = 1, B = {field} }}"), "(x'^2 + y'^2)/2 + B*x*y'", "-k*x^2/2");
        assert_eq!(verdicts(&found), [Some(stable)]);
    }
}

#[test]
fn a_ring_of_equilibria_is_a_valley_or_a_ridge() {
    for (a, stable) in [(1, true), (-1, false)] {
        let found = two_freedoms(&format!("{{ a = {a} }}"), "(x'^2 + y'^2)/2", "a*(x^2 + y^2 - 1)^2");
        let ring = found.equilibria.iter().find(|rest| !rest.implicit.is_empty()).unwrap();
        assert_eq!((ring.implicit.len(), ring.stable), (1, Some(stable)));
    }
}

#[test]
fn points_that_meet_at_the_models_values_are_still_listed() {
    let found = all(&one_freedom("{ a = 2, b = 1 }", "-a*cos(x) - b*sin(x)^2"));
    assert_eq!((verdicts(&found), found.elsewhere.len()), (vec![Some(true), Some(false)], 2));
}

#[test]
fn no_condition_is_idle() {
    let count = |condition: &Option<Condition>| match condition {
        Some(Condition::All(all)) => all.len(),
        _ => usize::MAX,
    };
    let rod = all(&one_freedom("['a', 'b']", "a*sin(x) - b*sin(2*x)"));
    assert_eq!(rod.equilibria.iter().map(|rest| count(&rest.exists_if)).collect::<Vec<_>>(), [0, 1, 1, 0]);
    let trap = two_freedoms("['B', 'w']", "(x'^2 + y'^2)/2 + B*(x*y' - y*x')/2", "-w^2*(x^2 + y^2)/4");
    let saddle = two_freedoms("['a', 'b', 'W']", "((x' - W*y)^2 + (y' + W*x)^2)/2", "a*x^2 + b*y^2");
    assert_eq!([trap, saddle].map(|found| count(&found.equilibria[0].stable_if)), [1, 1]);
}

//! Above all, that nothing false is called correct.

use qddot_model::Source;
use qddot_verify::{Proof, Verdict};

use crate::{check, check_with, expect, model};

#[test]
fn what_holds_on_one_side_only_is_wrong() {
    expect(
        "pendulum",
        "txt",
        &[
            ("sqrt(θ^2) = θ", "w"),
            ("sqrt(l^2) = l", "i"),
            ("abs(θ') = θ'", "w"),
            ("asin(sin θ) = θ", "w"),
            ("sqrt(1 - sin^2 θ) = cos θ", "w"),
            ("T = m l^2 θ'^2/2 + 1e-30 m g l θ", "w"),
            ("T = 0/0", "u"),
            ("sqrt(-1 - θ^2) = 0", "u"),
        ],
    );
    expect(
        "cartesian-pendulum",
        "txt",
        &[("y = -sqrt(l^2 - x^2)", "w"), ("x = sqrt(l^2 - y^2)", "w"), ("abs(y) = sqrt(l^2 - x^2)", "m")],
    );
    expect("cart-pole-friction", "txt", &[("Q_x = F - μ (M + m) g", "w"), ("Q_x = F - μ (M + m) g x'/|x'|", "i")]);
}

#[test]
fn only_the_zero_of_an_energy_is_free() {
    expect(
        "pendulum",
        "txt",
        &[
            ("T = m l^2 θ'^2/2 + m g l", "w"),
            ("E = 0", "w"),
            ("V = -T", "w"),
            ("V = -m g l cos θ + θ θ'", "w"),
            ("L = T - V + θ''^2", "w"),
            ("L = 2 (T - V)", "w"),
            ("L = T - V + dt(t sin θ)", "i"),
        ],
    );
    expect("polar-pendulum", "txt", &[("V = m g l (1 - cos θ)", "m")]);
}

#[test]
fn higher_derivatives_follow_the_motion() {
    expect("pendulum", "txt", &[("θ''' = -g/l θ' cos θ", "m"), ("θ''' = -g/l cos θ", "w")]);
    expect("polar-pendulum", "txt", &[("λ' = 3 m g θ' sin θ", "m"), ("λ' = 0", "w")]);
    expect("servo", "txt", &[("L i' = V - R i - k φ'", "i"), ("V = 3.7 (target - φ) + 5.3 integral", "g")]);
}

#[test]
fn approximations_agree_through_their_order() {
    expect(
        "cart-pole",
        "txt",
        &[
            ("(M + m) x'' + m l θ'' ≈ F", "m"),
            ("θ'' ≈ ((M + m) g θ - F)/(M l)", "m"),
            ("θ'' ≈ g θ/l", "w"),
            ("V ≈ -m g l θ^2/2", "i"),
            ("T ≈ (M + m) x'^2/2 + m l x' θ' + m l^2 θ'^2/2", "i"),
            ("tan θ ≈ θ + θ^3/6", "w"),
            ("θ + |θ| ≈ θ", "w"),
        ],
    );
    expect("polar-pendulum", "txt", &[("θ'' ≈ -g θ/l", "m"), ("λ ≈ -m g", "m")]);
}

#[test]
fn completeness_needs_equations_that_are_written_out() {
    let cases = [
        ("pendulum", "dt(diff(L, θ')) = diff(L, θ)", false),
        ("pendulum", "dt(E) = 0", false),
        ("pendulum", "θ'' ≈ -g θ/l", false),
        ("pendulum", "dt(m l^2 θ') = -m g l sin θ", true),
        ("pendulum", "dt(diff(L, θ')) - diff(L, θ) = m l^2 θ'' + m g l sin θ = 0", true),
        ("cartesian-pendulum", "m x'' = 2 λ x", false),
        ("cartesian-pendulum", "m x'' = 2 λ x\nm y'' = 2 λ y - m g", true),
        ("stepper_cart", "l θ'' = g sin θ - a cos θ", true),
    ];
    for (name, text, complete) in cases {
        let report = check(&model(name), "txt", text);
        assert_eq!((report.verdict, report.complete), (Verdict::Correct, complete), "{report}");
    }
}

#[test]
fn decimals_are_judged_to_the_digits_written() {
    let pendulum = model("pendulum");
    for (text, verdict) in [
        ("θ'' = -14.0 sin θ", Verdict::Correct),
        ("θ'' = -14.02 sin θ", Verdict::Wrong),
        ("θ'' = -14 sin θ", Verdict::Wrong),
        ("0.20 θ'' + 2.7 sin θ = 0", Verdict::Correct),
        ("θ'' = -14.0 sin θ + θ'/1000", Verdict::Wrong),
    ] {
        let report = check_with(&pendulum, &Source::new("work.txt", text), true);
        assert_eq!(report.verdict, verdict, "{report}");
        assert_ne!(report.lines[0].proof, Some(Proof::Exact));
    }
}

#[test]
fn time_varies_even_where_a_constraint_holds_it() {
    let text = "coordinates = ['x', 'y']\nenergy.kinetic = \"(x'^2 + y'^2)/2\"\nconstraints.drive = 'x = sin(t)'";
    let model = qddot_model::Model::parse("driven", text, &[]).unwrap();
    let report = check_with(&model, &Source::new("work.txt", "x'' = 0\nx'' = -sin t"), true);
    assert_eq!([report.lines[0].verdict, report.lines[1].verdict], [Verdict::Wrong, Verdict::Correct], "{report}");
}

#[test]
fn a_proof_is_exact_only_if_it_was_reduced() {
    let report = check(&model("pendulum"), "txt", "θ'' + g/l sin θ = 0\natan(m) + atan(1/m) = pi/2");
    assert_eq!(
        report.lines.iter().map(|line| line.proof).collect::<Vec<_>>(),
        [Some(Proof::Exact), Some(Proof::Numeric)]
    );
}

#[test]
fn an_approximation_is_compared_beyond_its_constant() {
    expect(
        "pendulum",
        "txt",
        &[
            ("θ'' + g/l sin θ ≈ 0\nθ'' - g/l sin θ ≈ 0", "mw"),
            ("V ≈ m g l sin²θ/2\nV ≈ 5 m g l (1 - cos θ)", "iw"),
            ("θ'^2 sin θ ≈ 0", "i"),
        ],
    );
}

#[test]
fn approximations_follow_a_curved_constraint() {
    expect(
        "cartesian_pendulum",
        "txt",
        &[
            ("x'' ≈ -g x/l\ny ≈ -l + x^2/(2 l) + x^4/(8 l^3)\ntension ≈ m g", "mmm"),
            ("x'' ≈ g x/l\ny ≈ -l + x^2/l\nx ≈ l\ny ≈ -1.3", "wwww"),
        ],
    );
    expect("slider_crank", "txt", &[("l φ ≈ r θ\n(J + (I_rod/l^2 + 4/9 m_rod) r^2) θ'' ≈ τ\nJ θ'' ≈ τ", "mmw")]);
}

#[test]
fn momenta_are_variables_in_what_is_written_with_them() {
    let work = "H = p_r^2/(2 m) + p_θ^2/(2 m r^2) + V\nθ' = ∂H/∂p_θ\np_r' = -∂H/∂r\np_r' = ∂H/∂r\n∂p_θ/∂r = 2 m r θ'";
    expect("spring_pendulum", "txt", &[(work, "dimwi")]);
}

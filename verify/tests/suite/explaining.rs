//! What is said of a wrong line.

use qddot_model::{Model, Source};
use qddot_verify::{Line, Slip, Verdict};

use crate::{check, check_with, hand, model};

fn line_of(model_name: &str, file: &str, number: usize) -> Line {
    let report = check_with(&model(model_name), &Source::read(&hand(file)).unwrap(), false);
    report.lines.into_iter().find(|line| line.line == number).unwrap()
}

#[test]
fn the_faulty_term_is_marked_in_the_writers_own_text() {
    for (name, file, number, slip, marked) in [
        ("point-double-pendulum", "point-double-newton-indices.tex", 19, Slip::Index, r"\theta_1"),
        (
            "point-double-pendulum",
            "point-double-lagrange-signs.tex",
            36,
            Slip::Several,
            r"m_2l_1l_2\dot{\theta}_1^2\sin(\theta_1 - \theta_2)",
        ),
        (
            "rigid-double-pendulum",
            "rigid-double-matrix-sign.tex",
            13,
            Slip::Sign,
            r"h\dot{\theta}_1\sin(\theta_1-\theta_2)",
        ),
        ("unwinding-pendulum", "unwinding-extra-term.txt", 4, Slip::Extra, "1/2 m a^2 theta'^2"),
        ("acrobot", "acrobot-bracket.txt", 9, Slip::Bracket, "m2*(r2^2 + l1*r2*c2 + J2)"),
        ("polar-pendulum", "polar-pendulum-slips.md", 4, Slip::Factor, r"-r\cos\theta"),
        ("polar-pendulum", "polar-pendulum-slips.md", 9, Slip::Dot, r"\theta^2"),
        ("pendulum", "pendulum-small-angle-slips.txt", 4, Slip::Factor, "− θ^2"),
        ("cart-pole-friction", "cart-pole-friction-slips.txt", 3, Slip::Factor, "- μ sign(ẋ)"),
    ] {
        let line = line_of(name, file, number);
        assert_eq!((line.slip, &*line.marks[0].text), (Some(slip), marked), "{:?}", line.hint);
    }
}

#[test]
fn a_slip_is_traced_to_where_it_was_made() {
    for (name, file, number, carried_from, definition_line) in [
        ("point-double-pendulum", "point-double-lagrange-signs.tex", 42, Some(36), None),
        ("cart-pole", "cart-pole-cross-term.txt", 7, Some(5), None),
        ("cart-pole", "cart-pole-cancelling.md", 11, None, None),
        ("point-double-pendulum", "point-double-newton-indices.tex", 30, None, None),
        ("acrobot", "acrobot-relative-rate.md", 6, None, Some(5)),
        ("two-link-speeds", "two-link-kane-rate.txt", 15, None, Some(12)),
    ] {
        let line = line_of(name, file, number);
        assert_eq!(
            (line.carried_from, line.definition_line),
            (carried_from, definition_line),
            "{file}: {:?}",
            line.hint
        );
    }
}

#[test]
fn unrelated_slips_are_not_taken_to_be_carried() {
    let work = "∂L/∂θ2 = -m2 g l2 sin θ2\nV = -m1 g l1 cos θ1 - m2 g l2 cos θ2\nV = m2 g l2 (1 - cos θ2)\n\
        V = m1 g l1 (1 - cos θ1)\nT = m1 l1² θ1'²/2 + m2 l2² θ2'²/2";
    let report = check(&model("double_pendulum_points"), "txt", work);
    assert_eq!(report.lines[4].carried_from, None, "{report}");
}

#[test]
fn hints_name_the_cause() {
    for (name, text, words) in [
        ("pendulum", "V = m g l cos θ\nθ'' = g/l sin θ", "measured from the other vertical"),
        ("cart-pole", "(M + m) x'' - m l θ'' cos θ + m l θ'^2 sin θ = F", "`theta` is measured the other way"),
        ("rigid-double-pendulum", "V = -(m1 c1 + m2 l1) g cos θ1 - m2 g c2 cos(θ1 + θ2)", "from the previous link"),
        ("rigid-double-pendulum", "diff(T, θ2') = I2 θ2' + m2 l1 c2 θ1' cos(θ1 - θ2)", "`I2` is taken about the pivot"),
        ("cartesian-pendulum", "m x'' = -λ x/l\nm y'' = -λ y/l - m g", "times the model's"),
        ("rigid-double-pendulum", "V = -(m1/2 + m2) g l1 cos θ1 - m2 g c2 cos θ2", "default values"),
        ("pendulum", "θ'' = -14.01 sin θ", "the option `fold`"),
        ("pendulum", "θ'' + g sin θ = 0", "dimensions"),
        ("pendulum", "θ'' = -g θ/l", "≈"),
        ("point-double-pendulum", "T = m1 l1^2 ω1^2/2", "`omega1 = theta1'`"),
        ("point-double-pendulum", "V = m2l3g", "`l3`"),
    ] {
        let report = check(&model(name), "txt", text);
        assert!(report.lines[0].hint.as_ref().is_some_and(|hint| hint.contains(words)), "{words}\n{report}");
    }
}

#[test]
fn a_counterexample_can_be_worked_by_hand() {
    let example = check(&model("pendulum"), "txt", "θ'' = g/l sin θ").lines[0].counterexample.clone().unwrap();
    let value = |name| example.state.iter().find(|(known, _)| known == name).unwrap().1;
    let acceleration = -value("g") / value("l") * value("theta").sin();
    assert!((example.left - acceleration).abs() < 1e-12 && (example.right + acceleration).abs() < 1e-12, "{example:?}");
    assert_eq!((value("g"), value("l")), (9.81, 0.7));
}

#[test]
fn doubtful_definitions_get_a_note() {
    let report =
        check(&model("acrobot"), "txt", "tua = 0\nT_1 = J1 q1'^2/2\nV_1 = m1 g r1 (1 - cos q1)\nT_1 + V_1 = V_1 + T_1");
    let notes: Vec<_> = report.lines.iter().map(|line| line.notes.join("; ")).collect();
    assert!(
        notes[0].contains("`tau`") && notes[0].contains("never used") && notes[1].contains("no body's kinetic"),
        "{report}"
    );
    assert_eq!(notes[2], "");
}

#[test]
fn the_edit_is_the_one_that_a_tutor_would_make() {
    for (name, text, start) in [
        ("pendulum", "h = m l²\nΔ = θ\nh θ'' - m g l sin Δ = 0", "the sign of `m*g*l*sin(Delta)`"),
        ("pendulum", "T1 = m l² θ'²\nL = T1 - V", "in the definition of `T1` on line 1"),
        ("pendulum", "θ'' + g l sin θ = 0", "`l` should be `1/l`"),
        ("pendulum", "V ≈ m g l θ²", "`m*g*l*theta^2` lacks a factor `1/2`"),
        ("spring_pendulum", "m r'' = m r θ'² + m g cos θ - k r", "the term `k*l0` is missing"),
        ("top", "T = (I1 + m l²)(θ'² + φ'² sin²θ)/2", "the term `1/2*I3*(phi'*cos(theta) + psi')^2` is missing"),
        ("furuta", "m2 l1 c2 (cos β β'' - sin β β'²) + (J2 + m2 c2² - J3) sin 2β α' β' + b α' = τ", "the term"),
        ("cart_pole", "x'' = (F + m l θ'² sin θ - m g sin θ cos θ)/M", "`M` should be `M + m*sin(theta)^2`"),
        ("double_pendulum_points", "V = (m1 + m2) g l1 (1 - cos θ1)", "the term `-m2*g*l2*cos(theta2)` is missing"),
        ("spherical_pendulum", "m l² sin²θ φ'' = 0", "the term `m*l^2*theta'*phi'*sin(2*theta)` is missing"),
        ("wedge", "dt(diff(L, x')) = m x'' + m cos α s''", "`m` should be `M + m`"),
        (
            "chain_3",
            "(I3 + m3 c3 (c3 + l2 cos q3)) (q1'' + q2'') + (I3 + m3 c3²) q3'' + m3 l1 c3 sin(q2 + q3) q1'² \
                + m3 l2 c3 sin(q3) (q1' + q2')² = τ3 − m3 c3 g sin(q1 + q2 + q3)",
            "the term `m3*l1*c3*q1''*cos(q2 + q3)` is missing",
        ),
        (
            "spherical_pendulum",
            "T = m l² (θ'² + φ'² sin(θ²))/2",
            "a bracket is misplaced: `sin(theta^2)` should be `sin(theta)^2`",
        ),
        ("rotating_hoop", "θ'' = sin θ (Ω² - g/R)", "`Omega^2` lacks a factor `cos(theta)`"),
        ("wedge", "(M + m) x'' + m s'' = 0", "`m*s''` lacks a factor `cos(alpha)`"),
        (
            "cylinder_in_cylinder",
            "φ = R θ/r\nT = m (R - r)² θ'²/2 + m r² φ'²/4",
            "in the definition of `phi` on line 1, `R` should be `R - r`",
        ),
        ("servo", "V = -m g l cos φ", "the model has a `V` of its own"),
        ("cart_pole", "l θ'' ≈ g θ", "the term `x''` is missing"),
    ] {
        let report = check(&model(name), "txt", text);
        assert!(
            report.lines.last().and_then(|line| line.hint.as_ref()).is_some_and(|hint| hint.starts_with(start)),
            "{report}"
        );
    }
}

#[test]
fn a_factor_whose_default_is_one_is_named_and_so_is_the_coincidence() {
    let pendulum = Model::load(hand("../../../models/pendulum.toml"), &[]).unwrap();
    for (text, factor) in [("V = -m g cos θ", "`l`"), ("θ'' = -g sin θ", "`1/l`")] {
        let hint = check(&pendulum, "txt", text).lines[0].hint.clone().unwrap();
        let (edit, remark) = hint.split_once("; ").unwrap();
        assert!(edit.ends_with(factor) && remark.contains("default values"), "{hint}");
    }
}

#[test]
fn no_edit_is_offered_that_only_overwrites_the_line() {
    for (name, text) in [("pendulum", "θ'' = 1"), ("pendulum", "T = sqrt(l/g)")] {
        let report = check(&model(name), "txt", text);
        assert!(report.lines[0].hint.is_some() && report.lines[0].correction.is_none(), "{report}");
    }
}

#[test]
fn two_slips_in_one_result_are_told_from_one_that_is_carried() {
    let slip = "a = g sin(alpha)/(1 + I/(m R))";
    for (name, first, second, is_carried) in [
        ("incline", slip, "I = m R^2/2 so x'' = 3/4 g sin(alpha)", false),
        ("incline", slip, "I = m R^2/2 so x'' = g sin(alpha)/(1 + R/2)", true),
        ("incline", slip, "phi'' = g sin(alpha)/(2 R)", false),
        ("incline", slip, "phi'' = g sin(alpha)/(R + I/m)", true),
        ("pendulum", "θ'' = -2 g/l sin θ", "θ'' = -g/(3 l) sin θ", false),
        ("pendulum", "θ'' = -2 g/l sin θ", "l θ'' + 2 g sin θ = 0", true),
    ] {
        let report = check(&model(name), "txt", &format!("{first}\n{second}"));
        let last = report.lines.last().unwrap();
        assert_eq!((last.verdict, last.carried_from), (Verdict::Wrong, is_carried.then_some(1)), "{report}");
    }
}

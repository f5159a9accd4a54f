//! Linearizations about a state that is no equilibrium.

use super::expect;

#[test]
fn the_expansion_may_keep_its_constant_or_be_in_deviations() {
    let lead = r"Linearize about $\theta = \pi/6$, with $\delta\theta = \theta - \pi/6$.";
    let cases = [
        (r"\ddot\theta = -\frac{g}{2l} - \frac{\sqrt3 g}{2l}(\theta - \pi/6)", "gdm"),
        (r"\delta\ddot\theta = -\frac{g}{2l} - \frac{\sqrt3 g}{2l}\delta\theta", "gdm"),
        (r"\delta\ddot\theta = -\frac{\sqrt3 g}{2l}\delta\theta", "gdm"),
        (r"2l\,\delta\ddot\theta + \sqrt3 g\,\delta\theta = 0", "gdm"),
        (r"\delta\ddot\theta = \frac{g}{2l} - \frac{\sqrt3 g}{2l}\delta\theta", "gdw"),
        (r"\delta\ddot\theta = \frac{\sqrt3 g}{2l}\delta\theta", "gdw"),
        (r"\delta\ddot\theta = -\frac{g}{2l}\delta\theta", "gdw"),
        (r"\delta\ddot\theta = -\frac{g}{l}\delta\theta", "gdw"),
        // These have lost the constant, and the point.
        (r"\ddot\theta = -\frac{\sqrt3 g}{2l}(\theta - \pi/6)", "gdw"),
        (r"\ddot\theta = -\frac{g}{l}\theta", "gdw"),
    ];
    cases.iter().for_each(|(line, letters)| expect("pendulum", "md", &[(&format!("{lead} $${line}$$"), letters)]));
}

#[test]
fn a_deviation_needs_no_definition() {
    let at = |line: &str| format!(r"Linearizing about $\theta = \pi/3$ gives $${line}$$");
    let open = |line: &str| format!(r"Linearize about $\theta = \theta_0 + \delta\theta$. Then $${line}$$");
    let cases = [
        (at(r"\Delta\ddot\theta = -\frac{g}{2l}\Delta\theta"), "gm"),
        (at(r"\Delta\ddot\theta = -\frac{g}{l}\Delta\theta"), "gw"),
        (open(r"\delta\ddot\theta = -\frac{g}{l}\sin\theta_0 - \frac{g}{l}\cos\theta_0\,\delta\theta"), "am"),
        (open(r"\delta\ddot\theta = -\frac{g}{l}\cos\theta_0\,\delta\theta"), "am"),
        (open(r"\delta\ddot\theta = -\frac{g}{l}\sin\theta_0\,\delta\theta"), "aw"),
        // Nothing says from where this is measured.
        (r"For small motions, $$\delta\ddot\theta = -\frac{g}{2l}\delta\theta$$".into(), "u"),
    ];
    cases.iter().for_each(|(text, letters)| expect("pendulum", "md", &[(text, letters)]));
}

#[test]
fn a_starting_angle_is_not_the_point() {
    let text = r"Release it at $\theta = 0.1$. For small angles, $$\ddot\theta = -\frac{g}{l}\theta$$";
    let valid = r"The linearization holds up to about $\theta = 0.2$: $$\ddot\theta = -\frac{g}{l}\theta$$";
    expect("pendulum", "md", &[(text, "gm"), (valid, "gm")]);
}

#[test]
fn later_words_may_name_another_point() {
    let first = r"Linearize about $\theta = \pi/3$: $$\delta\ddot\theta = -\frac{g}{2l}\delta\theta$$";
    for lead in ["For small angles, on the other hand,", "Near the hanging position,"] {
        let text = format!("{first}\n\n{lead} {}", r"$$\ddot\theta = -\frac{g}{l}\theta$$");
        expect("pendulum", "md", &[(&text, "gmm"), (&text.replace(r"-\frac{g}{l}", r"\frac{g}{l}"), "gmw")]);
    }
}

#[test]
fn the_point_may_have_rates() {
    let text = r"Linearize about $\theta = \pi/4$, $\dot\phi = 2$:
        $$\delta\ddot\theta = 2\,\delta\dot\phi - \frac{g}{\sqrt2 l}\delta\theta$$
        $$\delta\ddot\phi = -4\,\delta\dot\theta$$";
    expect("spherical_pendulum", "md", &[(text, "ggmm"), (&text.replace("-4", "-2"), "ggmw")]);
}

/// A document as `linearize` writes it.
fn listed(state: &str, equations: &str) -> String {
    format!(
        "# Small motions\n# -------------\n\n# About the state below, where any other variable is zero.\n\n{state}\n\n\
        # From here on, each variable stands for its deviation from that state.\n\n\
        # That state is not an equilibrium, so on the left stands the whole rate, not its deviation.\n\n{equations}"
    )
}

#[test]
fn a_state_that_is_listed_in_full_is_the_only_point() {
    let lever = |line| listed("A = 413/10", line);
    let cases =
        [("θ'' = (a (413/10 + A) − b B)/J", "gm"), ("θ'' = (a A − b B)/J", "gw"), ("θ'' = (a 413/10 − b B)/J", "gw")];
    cases.iter().for_each(|(line, letters)| expect("lever", "txt", &[(&lever(line), letters)]));
    let equations = "θ'' = −g (1 + sqrt(3) θ)/(2 l)\n\n# State space\n# -----------\n\n\
        A = [[0, 1], [−sqrt(3) g/(2 l), 0]]";
    let text = listed("θ = π/6", equations);
    let slips = [text.replace("(1 +", "(1 −"), text.replace("[−sqrt", "[sqrt")];
    expect("pendulum", "txt", &[(&text, "gmd"), (&slips[1], "gmw")]);
    assert_eq!(super::check(&super::model("pendulum"), "txt", &slips[0]).first_wrong, Some(12));
}

#[test]
fn outputs_and_speeds_stand_for_their_changes() {
    let text = listed("θ = 9/10", "bead_x = R θ cos(9/10) cos(Ω t)");
    expect("rotating_hoop", "txt", &[(&text, "gm"), (&text.replace("cos(9", "sin(9"), "gw")]);
    let text = listed("qw = 1", "qx' = ½ w1");
    expect("free_body", "txt", &[(&text, "gm"), (&text.replace("½", "2"), "gw")]);
    let text = "# Small motions\n# -------------\n\n# About the state where every variable is zero.\n\nT1 = 0";
    expect("atwood", "txt", &[(text, "m"), (&text.replace("= 0", "= m1 g x/R"), "w")]);
}

#[test]
fn what_is_left_at_a_state_that_is_no_equilibrium_is_given() {
    expect("pendulum", "txt", &[("This state is not an equilibrium:\n  theta'' = -4.905", "g")]);
}

#[test]
fn a_second_or_implied_point_condemns_no_right_line() {
    let first = r"Linearize about $\theta = \pi/3$: $$\delta\ddot\theta = -\frac{g}{2l}\delta\theta$$";
    let (at_zero, at_sixth) = (r"\frac{g}{l}\theta", r"\frac{g}{2l} - \frac{\sqrt3 g}{2l}(\theta - \pi/6)");
    for (lead, pull, letters) in [
        (format!("{first}\n\n{}", r"Now do the same at $\theta = 0$:"), at_zero, "gmg"),
        (format!("{first}\n\n{}", r"Now do the same at $\theta = \pi/6$:"), at_sixth, "gmg"),
        (format!("{first}\n\nNow do the same at zero:"), at_zero, "gm"),
        (format!("{first}\n\nLinearizing about the vertical gives"), at_zero, "gm"),
        (r"Linearizing about the rest position, for a release from $\theta = 0.1$, we get".into(), at_zero, "g"),
        (r"Linearizing about the vertical is good up to about $\theta = 0.2$:".into(), at_zero, "g"),
        (r"Linearize about $\theta = 0$ and $\theta = \pi/3$. The first gives".into(), at_zero, "gg"),
        (r"Linearize about $\theta = \pi/6$ and $\theta = \pi/3$. The first gives".into(), at_sixth, "gg"),
    ] {
        for (sign, verdict) in [('-', 'm'), ('+', 'w')] {
            let text = format!(r"{lead} $$\ddot\theta = {sign}{pull}$$");
            expect("pendulum", "md", &[(&text, &format!("{letters}{verdict}"))]);
        }
    }
}

#[test]
fn a_rounded_slope_is_no_slip() {
    let text = r"Linearize about $\theta = \pi/4$: $$\delta\ddot\theta = -0.707\frac{g}{l}\delta\theta$$";
    expect("pendulum", "md", &[(text, "gu"), (&text.replace("0.707", "2"), "gw")]);
}

#[test]
fn the_name_of_the_point_may_have_a_value() {
    let lead = r"Let $\theta_0 = \pi$. Linearize about $\theta = \theta_0$:";
    for (line, letters) in [
        (r"\delta\ddot\theta = -\frac{g}{l}\cos\theta_0\,\delta\theta", "ggm"),
        (r"\delta\ddot\theta = \frac{g}{l}\delta\theta", "ggm"),
        (r"\ddot\theta = -\frac{g}{l}\sin\theta_0 - \frac{g}{l}\cos\theta_0\,(\theta - \theta_0)", "ggm"),
        (r"\delta\ddot\theta = \frac{g}{l}\cos\theta_0\,\delta\theta", "ggw"),
    ] {
        expect("pendulum", "md", &[(&format!("{lead} $${line}$$"), letters)]);
    }
}

#[test]
fn a_condition_may_fix_the_point() {
    let (lead, condition) = (r"Linearize about $\theta = \theta_0$", r"where $\cos\theta_0 = g/(R\Omega^2)$");
    for line in [
        r"$$\delta\ddot\theta = -\Omega^2\sin^2\theta_0\,\delta\theta$$",
        r"$$\ddot\theta = -\Omega^2\sin^2\theta_0\,(\theta - \theta_0)$$",
    ] {
        let text = format!("{lead}, {condition}: {line}");
        let late = format!("{lead}: {line} {condition}.");
        expect("rotating_hoop", "md", &[(&text, "gmm"), (&text.replace(r"\sin", r"\cos"), "gmw"), (&late, "gum")]);
    }
}

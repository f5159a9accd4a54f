//! Statements that mean less than "at every state". Each reading is tried with a right line and with a slip.
//!
//! The right lines are the textbook results for these mechanisms.

use qddot_verify::{Conclusion, Outcome};

use crate::{check, expect, model};

#[test]
fn data_and_particular_states_are_given() {
    expect(
        "pendulum",
        "md",
        &[
            (r"It is let go at $t = 0$ from $\theta = 0.3$, with $g = 9.81$ and $\dot\theta(0) = 0$.", "gggg"),
            (r"At the bottom $\theta = \dot\theta = 0$ and $V = 0$.", "gg"),
            (r"Heights count from the pivot, where $z = 0$. $$z = -l\cos\theta$$ $$V = mgz$$", "gdi"),
            (r"With $m = l = 1$, $$\ddot\theta = -g\sin\theta$$ $$\ddot\theta = g\sin\theta$$", "gmw"),
            (r"Take $m = 2$ and $l = 1$. $$V = -mg\cos\theta$$", "ggw"),
            (
                r"Take $g = 9.81$ and $l = 0.7$. $$\ddot\theta = -14.0\sin\theta$$ $$\ddot\theta = -14.3\sin\theta$$",
                "ggmw",
            ),
        ],
    );
    expect("cart_pole", "md", &[(r"$$F = -3x - \theta$$", "g")]);
}

#[test]
fn a_claim_is_not_given_because_its_side_is_constant() {
    expect(
        "pendulum",
        "md",
        &[
            (r"$$\ddot\theta = 0$$", "w"),
            (r"$$\ddot\theta = -g/l$$", "w"),
            (r"So $$\frac{\partial L}{\partial\theta} = 0$$", "w"),
            ("$$V = 0$$", "w"),
        ],
    );
    expect(
        "pendulum",
        "md",
        &[(r"For this case $l\ddot\theta - g\sin\theta = 0$ and $\partial L/\partial\theta = 0$.", "ww")],
    );
    expect("polar-pendulum", "md", &[(r"\[r = 2l\]", "w")]);
}

#[test]
fn other_mathematics_is_an_aside_and_a_misspelling_is_not() {
    expect(
        "pendulum",
        "md",
        &[
            (
                r"The cost is $$J = \int_0^\infty (\theta^2 + \rho u^2)\,dt$$ and the step $$z_{n+1} = z_n + h f(z_n)$$",
                "aa",
            ),
            (r"In general $T = \frac12 m v^2$ and $F = ma$.", "aa"),
            (r"$$T = \frac12 m v^2 = \frac12 m l^2\dot\theta^2$$ $$T = \frac12 m v^2 = m l^2\dot\theta^2$$", "iw"),
            (r"$$T = \frac12 M l^2\dot\theta^2$$", "u"),
            (r"$$M l\ddot\theta + m g\sin\theta = 0$$", "u"),
            (r"$$l\ddot\theta + g\sin\vartheta_1 = 0$$", "u"),
            (r"So $\ddot\phi = -\frac gl\sin\theta$.", "u"),
            (r"$$V = -mgr\cos\theta$$", "u"),
            ("# One\n$$l\\ddot\\theta = -g\\sin\\theta$$\n# Two\n$$L = m\\dot u^2/2 - mgu$$ $$V = mgl$$", "maa"),
        ],
    );
}

#[test]
fn an_announced_linearization_is_judged_about_the_point_named() {
    expect(
        "pendulum",
        "md",
        &[
            (r"For small angles $$\ddot\theta = -g\theta/l$$ $$\ddot\theta = g\theta/l$$", "mw"),
            (r"So $$\ddot\theta = -g\theta/l$$", "w"),
            (r"The nonlinear model is $$\ddot\theta = -g\theta/l$$", "w"),
            (
                r"Linearizing about $\theta = \pi$, $$\ddot\theta = g(\theta - \pi)/l$$ $$\ddot\theta = -g\theta/l$$",
                "gmw",
            ),
            (r"Linearized about the upright position, $$l\ddot\theta = g\theta$$", "m"),
            (
                r"Let $\phi = \theta - \pi$ be small. For small deviations $$l\ddot\phi = g\phi$$ $$l\ddot\phi = -g\phi$$",
                "dmw",
            ),
            (r"For small angles $$V = mgl\theta^2/2$$ $$V = mgl\theta^2$$ $$\ddot\theta = -g\tan\theta/l$$", "mww"),
        ],
    );
    expect("pendulum", "txt", &[("# linearized\nθ'' = -g θ/l", "m")]);
    expect(
        "spring_pendulum",
        "md",
        &[(r"For small motions $$(l_0 + mg/k)\ddot\theta = -g\theta$$ $$l_0\ddot\theta = -g\theta$$", "mw")],
    );
}

#[test]
fn solutions_are_judged_by_substitution() {
    expect(
        "pendulum",
        "md",
        &[
            (
                r"For small angles, with $\omega = \sqrt{g/l}$, the solution is $$\theta(t) = A\cos(\omega t + \phi)$$ $$\dot\theta = -A\omega\sin(\omega t + \phi)$$",
                "dmm",
            ),
            (r"For small angles the solution is $$\theta(t) = A\cos(\sqrt{l/g}\,t)$$", "w"),
            (r"The solution is $$\theta(t) = A\cos(\sqrt{g/l}\,t)$$", "w"),
            (r"For small angles we try $$\theta(t) = A\cos\Omega t$$", "g"),
            (r"For small angles the period is $$T = 2\pi\sqrt{l/g}$$", "d"),
            (r"For small angles the period is $$T = 2\pi\sqrt{g/l}$$", "w"),
            (r"For small angles the frequency is $$\omega = g/l$$", "w"),
        ],
    );
}

#[test]
fn first_integrals_and_motion_from_rest() {
    expect(
        "pendulum",
        "md",
        &[
            (r"Integrating, $$\dot\theta^2 = 2g\cos\theta/l + C$$", "m"),
            (r"Integrating, $$\dot\theta^2 = g\cos\theta/l + C$$", "w"),
            (r"$$\dot\theta = \pm\sqrt{2g(\cos\theta - \cos\theta_0)/l}$$", "m"),
            (r"$$\dot\theta^2 = 2g(\cos\theta + \cos\theta_0)/l$$", "w"),
            (r"$$V = mgl(1 - \cos\theta)$$ $$ml^2\dot\theta^2/2 = E - mgl(1 - \cos\theta)$$", "ii"),
        ],
    );
    expect(
        "polar-pendulum",
        "md",
        &[
            (
                r"It is released from rest at $\theta = \pi/2$: $$\lambda = -3mg\cos\theta$$ $$\lambda = -2mg\cos\theta$$",
                "gmw",
            ),
            (r"$$\lambda = -3mg\cos\theta$$", "w"),
        ],
    );
}

#[test]
fn a_constant_of_the_motion_is_held_fixed() {
    let work = |sign| {
        format!(
            r"$$J = ml^2\sin^2\theta\,\dot\phi$$ $$W = {sign}\frac{{J^2}}{{2ml^2\sin^2\theta}} - mgl\cos\theta$$
            $$ml^2\ddot\theta = -\frac{{\partial W}}{{\partial\theta}}$$"
        )
    };
    expect("spherical_pendulum", "md", &[(&work(""), "ddm"), (&work("-"), "ddw")]);
}

#[test]
fn equilibria_are_checked_where_the_text_says_that_they_are() {
    let work = r"The equilibrium is at \[\cos\theta = \frac{g}{R\Omega^2}\] \[\cos\theta = \frac{R\Omega^2}{g}\]";
    expect(
        "spring_pendulum",
        "tex",
        &[("At equilibrium $r = l_0 + mg/k$.", "m"), ("At equilibrium $r = l_0 - mg/k$.", "w")],
    );
    expect("rotating_hoop", "tex", &[(work, "mw"), (&work.replace("theta", "theta_0"), "mw")]);
}

#[test]
fn one_equation_fixes_a_reaction_and_the_rest_are_judged() {
    let work = |name, sign| {
        format!(
            r"With $x = l\sin\theta$ and $y = -l\cos\theta$, the tension gives
            $$m\ddot x = -{name}\sin\theta$$ $$m\ddot y = {name}\cos\theta {sign} mg$$"
        )
    };
    expect("pendulum", "md", &[(&work("S", "-"), "dddm"), (&work("S", "+"), "dddw"), (&work("T", "-"), "dddm")]);
    expect("pendulum", "md", &[(r"$$ml\ddot\theta + mg\sin\theta = F$$", "u")]);
}

#[test]
fn definitions_that_are_the_models_quantities_are_checked() {
    let mass = |first| format!("M(q) = [[{first} l1^2, m2 l1 l2 cos(θ1 - θ2)], [m2 l1 l2 cos(θ1 - θ2), m2 l2^2]]");
    expect(
        "double_pendulum_points",
        "txt",
        &[
            (&mass("(m1 + m2)"), "d"),
            (&mass("m1"), "w"),
            (
                "M = [[(m1 + m2) l1, m2 l2 cos(θ1 - θ2)], [l1 cos(θ1 - θ2), l2]]\nG = [(m1 + m2) g sin θ1, g sin θ2]",
                "dd",
            ),
            ("M11 = m1 l1^2\nM22 = m2 l2^2\nM12 = m2 l1 l2 cos(θ1 - θ2)\nM = [[M11, M12], [M12, M22]]", "wddd"),
            ("h = m2 l1 l2 sin(θ1 - θ2)\nC = [[0, h θ2'], [-h θ1', 0]]", "dd"),
            ("h = m2 l1 l2 sin(θ1 - θ2)\nC = [[θ2', h θ2' - θ1'], [-h θ1', 0]]", "dd"),
            ("h = m2 l1 l2 sin(θ1 - θ2)\nC = [[0, h θ2'], [h θ1', 0]]", "dw"),
            ("h = m2 l1 l2 sin(θ1 - θ2)\nC21 = -h θ1'\nC22 = 0 θ1'\nC11 = 0 θ1'\nC12 = -h θ2'", "ddddw"),
            ("G = [-(m1 + m2) g l1 sin θ1, -m2 g l2 sin θ2]", "w"),
            ("tau_g = [-(m1 + m2) g l1 sin θ1, -m2 g l2 sin θ2]", "d"),
            ("V1 = -m1 g l1 cos θ1\nV2 = -m2 g l2 cos θ2", "dw"),
            (
                "# small oscillations\nM = [[(m1 + m2) l1^2, m2 l1 l2], [m2 l1 l2, m2 l2^2]]\nK = [[m1 g l1, 0], [0, m2 g l2]]",
                "dw",
            ),
            ("x2 = l1 sin θ1 + l2 sin θ2\ny2 = l1 - l1 cos θ1 - l2 cos θ2", "dd"),
            ("x2 = l1 sin θ1 - l2 sin θ2\ny2 = -l1 cos θ1 - l2 cos θ2", "wd"),
            ("x2 = l2 sin θ2\ny2 = l2 cos θ2", "dd"),
            ("G = [m1 g l1 sin θ1, m2 g l2 sin θ2]", "w"),
            ("T_total = m1 l1^2 θ1'^2/2 + m2 l2^2 θ2'^2/2", "w"),
            ("R = [[cos θ1, -sin θ1], [sin θ1, cos θ1]]", "d"),
        ],
    );
    expect(
        "pendulum",
        "md",
        &[
            (r"The Hamiltonian is $$H = \frac{p_\theta^2}{2ml^2} - mgl\cos\theta$$", "d"),
            (r"The Hamiltonian is $$H = \frac{p_\theta^2}{2ml^2} + mgl\cos\theta$$", "w"),
            (r"About the upright position $$A = \begin{bmatrix} 0 & 1 \\ g/l & 0 \end{bmatrix}$$", "d"),
            (r"About the upright position $$A = \begin{bmatrix} 0 & 1 \\ -g/l & 0 \end{bmatrix}$$", "w"),
        ],
    );
    let report = check(&model("double_pendulum_points"), "txt", &mass("m1"));
    assert!(report.lines[0].marks[0].text.contains("m1") && report.lines[0].definition_line.is_none(), "{report}");
    assert_eq!(check(&model("double_pendulum_points"), "txt", &mass("(m1 + m2)")).outcome, Outcome::Correct);
}

#[test]
fn what_the_text_leaves_out_is_left_out_until_it_comes_back() {
    let unforced = r"(M + m)\ddot x + ml\ddot\theta\cos\theta - ml\dot\theta^2\sin\theta";
    expect(
        "cart_pole",
        "tex",
        &[
            (&format!(r"With no external force, \[{unforced} = 0\]"), "m"),
            (&format!(r"First unforced, \[{unforced} = 0\] Now with the applied force, \[{unforced} = 0\]"), "mw"),
            (&format!(r"So \[{unforced} = 0\]"), "w"),
            (&format!(r"\[{unforced} = F_0\cos\omega t\] \[{unforced} + m\ddot x = F_0\cos\omega t\]"), "mu"),
            (r"\[\frac{d}{dt}\frac{\partial L}{\partial\dot q_i} - \frac{\partial L}{\partial q_i} = 0\]", "a"),
            (r"\[\frac{d}{dt}\frac{\partial L}{\partial\dot q_i} + \frac{\partial L}{\partial q_i} = Q_i\]", "w"),
            (
                r"\[T = M\dot x^2/2\] \[T = (M + m)\dot x^2/2 + ml\dot x\dot\theta\cos\theta + ml^2\dot\theta^2/2\]",
                "di",
            ),
            (r"\[T = M\dot x^2/2\]", "w"),
        ],
    );
    expect(
        "pendulum",
        "tex",
        &[
            (r"Take $m = 1$. \[L = l^2\dot\theta^2 + 2gl\cos\theta\]", "gw"),
            (r"In dimensionless form \[\ddot\theta = -\sin\theta\]", "m"),
            (r"In dimensionless form \[\ddot\theta = \sin\theta\]", "w"),
            (r"We do not assume small angles. \[\ddot\theta = -g\theta/l\]", "w"),
            (r"The angular acceleration is \[\alpha = -g\sin\theta/l\]", "d"),
            (r"The angular acceleration is \[\alpha = g\sin\theta/l\]", "w"),
            (r"The generalized momentum is \[p = ml\dot\theta\]", "w"),
            (r"\[V = -mgl\cos\theta\] \[\ddot\phi = -g\sin\phi/l\]", "iu"),
            (
                r"For small angles \[l\ddot\theta = -g\theta\] For large angles we need \[l\ddot\theta = -g\theta\]",
                "mw",
            ),
            (r"With $l = 2$ and $g = 9.81$, \[\ddot\theta = -14.01\sin\theta\]", "ggw"),
            (
                r"\[T = m\dot x^2/2\] \[V = kx^2/2\] \[L = m\dot x^2/2 - kx^2/2\] \[m\ddot x = -kx\] \[l\ddot\theta = g\sin\theta\]",
                "aaaaw",
            ),
            (r"At the bottom \[\dot\theta^2 = 2g(1 - \cos\theta_0)/l\]", "g"),
            (r"If $\theta \ll 1$, \[\ddot\theta + \omega^2\theta = 0\] \[\theta = A\cos\omega t\]", "mm"),
            (
                r"The angular momentum is \[L = ml^2\dot\theta\] \[\dot L = -mgl\sin\theta\] \[\dot L = mgl\sin\theta\]",
                "dmw",
            ),
            (r"\[Q_\theta = -mgl\sin\theta\] \[Q_\theta = mgl\sin\theta\]", "iw"),
            (r"Near the equilibrium, \[\frac{\partial V}{\partial\theta} = -mgl\sin\theta\]", "w"),
        ],
    );
}

#[test]
fn a_definition_that_explains_several_lines_is_blamed() {
    let report = check(&model("pendulum"), "txt", "x = l sin θ\ny = -cos θ\ny' = l θ' sin θ\nT = m (x'² + y'²)/2");
    assert!(report.lines[2..].iter().all(|line| line.definition_line == Some(2)), "{report}");
    assert_eq!(report.first_wrong, Some(2));
}

#[test]
fn only_a_wrong_line_is_carried_forward() {
    let report = check(&model("pendulum"), "txt", "h = l cos θ\nV = m g h\nθ'' = g/l sin θ");
    let blame: Vec<_> = report.lines.iter().map(|line| line.carried_from).collect();
    assert_eq!(blame, [None, None, Some(2)], "{report}");
}

#[test]
fn the_report_leads_with_the_last_equations_and_the_first_slip() {
    for (text, verdict, lines, first_wrong) in [
        ("T = m l² θ'²\nθ'' = -g/l sin θ", Conclusion::Correct, vec![2], Some(1)),
        ("l θ'' = -g sin θ\nθ'' = -g sin θ", Conclusion::Wrong, vec![2], Some(2)),
        ("l θ'' = -g sin θ\nθ'' ≈ g θ/l", Conclusion::Wrong, vec![1, 2], Some(2)),
        ("V = -m g l cos θ", Conclusion::Absent, vec![], None),
    ] {
        let report = check(&model("pendulum"), "txt", text);
        let found = (report.final_equations.verdict, report.final_equations.lines.clone(), report.first_wrong);
        assert_eq!(found, (verdict, lines, first_wrong), "{report}");
    }
    let report = check(
        &model("double_pendulum_points"),
        "txt",
        "l2 θ2'' + l1 θ1'' cos(θ1 - θ2) - l1 θ1'² sin(θ1 - θ2) = -g sin θ2",
    );
    assert_eq!(report.final_equations.verdict, Conclusion::Incomplete);
}

#[test]
fn a_period_or_a_frequency_is_checked_under_any_letter() {
    for (text, right, wrong) in [
        ("For small oscillations the period is $T = @$.", r"2\pi\sqrt{l/g}", r"2\pi\sqrt{g/l}"),
        (r"The period of small oscillations is $$\tau = @$$", r"2\pi\sqrt{l/g}", r"2\pi\sqrt{g/l}"),
        (r"The period of small oscillations about $\theta$ zero is then $t_p = @$.", r"2\pi\sqrt{l/g}", r"\sqrt{l/g}"),
        (
            "For small angles the natural frequency is $f = @$.",
            r"\frac{1}{2\pi}\sqrt{g/l}",
            r"\frac{1}{2\pi}\sqrt{l/g}",
        ),
        ("The frequency of small oscillations is given by $$n = @$$", r"\sqrt{g/l}", "g/l"),
    ] {
        expect("pendulum", "md", &[(&text.replace('@', right), "d"), (&text.replace('@', wrong), "w")]);
    }
    expect("pendulum", "txt", &[("The period of small oscillations is P = 2 pi sqrt(g/l)", "w")]);
    expect(
        "pendulum",
        "md",
        &[
            (r"For small angles half the period is $\tau = \pi\sqrt{l/g}$.", "d"),
            (r"For small angles a quarter of the period is $\tau = \frac{\pi}{2}\sqrt{l/g}$.", "d"),
            (r"For small angles the period is set by $k = g/l$.", "d"),
            (r"For small angles the period is $\tau = 2\pi/\sqrt{k}$, where $k = g/l$.", "dd"),
            (r"For small angles the period is $$k = g/l, \quad \tau = 2\pi/\sqrt{k}$$", "dd"),
            (r"For small angles the period is $\tau = 6.28\sqrt{l/g}$.", "d"),
            (r"For small angles the driving frequency is $f = 3\sqrt{g/l}$.", "d"),
        ],
    );
}

#[test]
fn words_may_lead_to_a_formula_in_plain_text() {
    for words in ["For a solid cylinder", "for solid cylinders", "With a thin-walled rod", "In the case of a disk"] {
        let line = |share| format!("{words} I = 1/2 m R^2 so x'' = {share} g sin(alpha)");
        expect("incline", "txt", &[(&line("2/3"), "gm"), (&line("3/4"), "gw")]);
    }
    expect(
        "pendulum",
        "txt",
        &[("For small angles theta'' = -g/l theta", "m"), ("For small angles theta'' = g/l theta", "w")],
    );
    expect("pendulum", "txt", &[("a = m l^2\nso a theta'' = -m g l sin(theta)", "dm")]);
    expect("pendulum", "txt", &[("an = l theta'^2\nT = m an l/2", "di")]);
}

#[test]
fn only_a_plain_sentence_condemns_a_period() {
    for text in [
        r"the length of a pendulum with a period of 2 s is $L_s = g/\pi^2$.",
        r"to find the frequency we note the stiffness is $k = m g l$.",
        r"the period scales with the characteristic time $\tau = \sqrt{l/g}$.",
        r"if we double the length, the period becomes $P = 2\pi\sqrt{2l/g}$.",
        r"the period is $P = 2\pi\sqrt{6l/g}$ on the Moon.",
        r"the period for $2l$ is $P = 2\pi\sqrt{2l/g}$.",
        r"the frequency is $n = \frac{30}{\pi}\sqrt{g/l}$ cycles per minute.",
    ] {
        expect("pendulum", "md", &[(&format!("For small oscillations, {text}"), "d")]);
    }
    let moon = r"For small angles on the Moon the period is $T = 2\pi\sqrt{6l/g}$.";
    let second =
        r"For small angles the period is $P = 2\pi\sqrt{l/g}$. Now double $l$. The period is $P_2 = 2\pi\sqrt{2l/g}$.";
    expect("pendulum", "md", &[(moon, "a"), (&moon.replace(" on the Moon", ""), "w"), (second, "dd")]);
    let right = r"For small swings of this clock the period is $P = 2\pi\sqrt{l/g}$.";
    assert!(check(&model("pendulum"), "md", right).to_string().contains("agrees with the model's period"));
}

#[test]
fn a_frequency_in_hertz_counts_cycles() {
    for text in ["in hertz is $f = @$.", "is $f = @$ Hz.", "is $n = @$ cycles per second.", r"in Hz is $\omega = @$."] {
        let with = |formula| format!("For small oscillations the frequency {}", text.replace('@', formula));
        expect("pendulum", "md", &[(&with(r"\frac{1}{2\pi}\sqrt{g/l}"), "d"), (&with(r"\sqrt{g/l}"), "w")]);
    }
}

#[test]
fn a_phrase_swallows_no_factor() {
    expect(
        "pendulum",
        "txt",
        &[
            ("Using half m l^2 theta'^2 = T", "u"),
            ("This gives minus theta'' = g/l sin(theta)", "u"),
            ("For the bob twice T = m l^2 theta'^2", "u"),
            ("Twice the energy of the bob T = m l^2 theta'^2", "u"),
            ("The time derivative of V = m g l sin(theta) theta'", "u"),
            ("For the half turn T = m l^2 theta'^2/2", "i"),
            ("For the half turn T = m l^2 theta'^2", "w"),
            ("Taking the derivative of the energy gives V' = m g l sin(theta) theta'", "i"),
            ("inertia = m l^2\nUsing this inertia theta'' = -m g l sin(theta)", "du"),
            ("inertia = m l^2\nUsing this: inertia theta'' = -m g l sin(theta)", "dm"),
            ("inertia = m l^2\nUsing this: inertia theta'' = m g l sin(theta)", "dw"),
            ("inertia = m l^2\nUsing the inertia we get theta'' = -g/l sin(theta)", "dm"),
            ("inertia = m l^2\nThe inertia J = m l^2", "dd"),
        ],
    );
}

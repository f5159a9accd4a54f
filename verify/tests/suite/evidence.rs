//! What must speak for a slip before a statement is called wrong, and the readings that spare a right one.

use crate::{check, expect, model};

#[test]
fn a_statement_is_wrong_only_with_evidence_of_a_slip() {
    expect(
        "double_pendulum_points",
        "md",
        &[
            (r"In the first mode $$\dot\theta_2 = \sqrt2\,\dot\theta_1$$", "g"),
            (
                r"$$\frac{d}{dt}\sin(\theta_1 - \theta_2) = (\dot\theta_1 + \dot\theta_2)\cos(\theta_1 - \theta_2)$$",
                "w",
            ),
            (r"$$l_1\ddot\theta_1 = g\theta_2\dot\theta_1 + l_2\dot\theta_2$$", "w"),
            (r"$$T = m_1 g\dot\theta_1\theta_2 + l_1\dot\theta_2$$", "w"),
        ],
    );
    expect(
        "pendulum",
        "md",
        &[
            (r"With $T_0 = 2\pi\sqrt{l/g}$, a wide swing has $$T/T_0 \approx 1.18$$", "da"),
            (r"$$\alpha = 0.56$$ $$(180 - 2\alpha)/2 \approx 1.3$$", "ga"),
            (
                r"$$l\ddot\theta = -g\sin\theta$$ Van der Pol's equation then has the limit $$\ddot\theta + \theta\dot\theta^2 = \dot\theta$$",
                "ma",
            ),
            (r"$$l\ddot\theta = -g\sin\theta$$ and so $$\ddot\theta = -\sin\theta$$", "mw"),
            (r"$$\frac{dt}{d\theta} = \pm\sqrt{\frac{l}{2g(\cos\theta - \cos\theta_0)}}$$", "m"),
            (r"$$\frac{dt}{d\theta} = \pm\sqrt{\frac{l}{g(\cos\theta - \cos\theta_0)}}$$", "w"),
        ],
    );
}

#[test]
fn a_second_problem_in_the_same_letters_is_set_aside() {
    expect(
        "pendulum",
        "md",
        &[
            (
                "$$l\\ddot\\theta = -g\\sin\\theta$$\n# A hoop\n$$T = mR^2(\\dot\\theta^2 + \\Omega^2\\sin^2\\theta)/2$$ $$V = -mgR\\cos\\theta$$ $$\\partial L/\\partial\\dot\\theta = mR^2\\dot\\theta$$ $$R\\ddot\\theta = R\\Omega^2\\sin\\theta\\cos\\theta - g\\sin\\theta$$",
                "maaaa",
            ),
            (
                "$$l\\ddot\\theta = -g\\sin\\theta$$\n# A bar\n$$T = I\\dot\\theta^2/2$$ $$L = I\\dot\\theta^2/2 + mgl\\cos\\theta/2$$ $$2l\\ddot\\theta = -3g\\sin\\theta$$",
                "maaa",
            ),
            ("$$l\\ddot\\theta = -g\\sin\\theta$$\n# Again\n$$2l\\ddot\\theta = -3g\\sin\\theta$$", "mw"),
        ],
    );
}

#[test]
fn a_linearization_lasts_into_later_sections() {
    expect(
        "pendulum",
        "md",
        &[
            (
                "Linearized about the top, $$l\\ddot\\theta = g\\theta$$\n# Design\nFor a stable loop we start from $$\\ddot\\theta = g\\theta/l$$",
                "mm",
            ),
            ("For small angles $$l\\ddot\\theta = -g\\theta$$\n# Design\n$$\\ddot\\theta = g\\theta/l$$", "mw"),
            (
                "For small angles $$l\\ddot\\theta = -g\\theta$$\n# Simulation\nThe nonlinear equation is $$\\ddot\\theta = -g\\theta/l$$",
                "mw",
            ),
            (
                r"$$\frac{d}{dt}\begin{bmatrix}\theta\\\dot\theta\end{bmatrix} = \begin{bmatrix}0&1\\-g/l&0\end{bmatrix}\begin{bmatrix}\theta\\\dot\theta\end{bmatrix}$$",
                "m",
            ),
            (
                r"$$\frac{d}{dt}\begin{bmatrix}\theta\\\dot\theta\end{bmatrix} = \begin{bmatrix}0&1\\-l/g&0\end{bmatrix}\begin{bmatrix}\theta\\\dot\theta\end{bmatrix}$$",
                "w",
            ),
            (r"It is unstable, and with $\sin\theta \approx \theta$, $$l\ddot\theta = g\theta$$", "iw"),
            (
                r"$$\partial\ddot\theta/\partial\theta = -g\cos\theta/l$$ $$\partial\ddot\theta/\partial\dot\theta = 0$$",
                "ii",
            ),
            (r"$$\partial\ddot\theta/\partial\theta = g\cos\theta/l$$", "w"),
            (r"$$\ddot\theta = f(\theta)$$ $$f'(\theta) = -g\cos\theta/l$$ $$f''(\theta) = g\sin\theta/l$$", "dii"),
        ],
    );
}

#[test]
fn a_special_case_is_judged_as_one() {
    expect(
        "damped",
        "md",
        &[
            (
                r"With $$\frac{b}{2m} = \gamma, \quad \frac km = \omega^2$$ take $\gamma = \omega$: $$\ddot x + 2\gamma\dot x + \gamma^2x = 0$$ $$\ddot x + \gamma\dot x + \gamma^2x = 0$$",
                "ddgmw",
            ),
            (
                r"Let $\gamma = b/(2m)$. Critical damping has the solution $$x = (A + Bt)e^{-\gamma t}$$ $$x = (A + Bt)e^{-2\gamma t}$$",
                "dmw",
            ),
            (r"Let $\gamma = b/(2m)$. The solution is $$x = (A + Bt)e^{-\gamma t}$$", "dw"),
            (
                r"Let $\gamma = b/(20m)$ and $s = \sqrt{100\gamma^2 - k/m}$. Heavy damping has the solution $$x = Ae^{-10\gamma t}\cosh st$$ $$x = Ae^{-5\gamma t}\cosh st$$",
                "ddmw",
            ),
            (
                r"Let $\gamma = b/(2m)$ and $w = \sqrt{k/m - \gamma^2}$. The solution is $$x = e^{-\gamma t}acos(wt)$$ $$\dot x = -ae^{-\gamma t}(\gamma\cos wt - w\sin wt)$$",
                "ddmw",
            ),
        ],
    );
}

#[test]
fn an_energy_means_what_the_writer_rightly_said() {
    expect(
        "pendulum",
        "md",
        &[
            (
                r"$$L = ml^2\dot\theta^2/2 + mgl\cos\theta + ml^2\theta\dot\theta\sqrt{g/l}$$ $$\partial L/\partial\dot\theta = ml^2(\dot\theta + \theta\sqrt{g/l})$$ $$\partial L/\partial\dot\theta = ml^2(\dot\theta - \theta\sqrt{g/l})$$",
                "iiw",
            ),
            (r"$$\ddot\theta = -\partial V/\partial\theta, \quad V = -\frac gl\cos\theta$$", "md"),
            (r"$$\ddot\theta = -\partial V/\partial\theta, \quad V = \frac gl\cos\theta$$", "ww"),
            (r"Per unit mass, $$V = -gl\cos\theta$$ $$T = l^2\dot\theta^2$$", "iw"),
            (r"$$V = -gl\cos\theta$$", "w"),
            (r"$$L_{pend} = ml^2\dot\theta^2/2 + mgl\cos\theta$$", "d"),
            (r"$$L_{pend} = ml^2\dot\theta^2/2 - mgl\cos\theta$$", "w"),
            (r"$$L_z = ml^2\dot\theta$$", "d"),
        ],
    );
    expect(
        "spherical_pendulum",
        "md",
        &[(
            r"$$H = ml^2(\dot\theta^2 + \sin^2\theta\,\dot\phi^2)/2 - mgl\cos\theta$$ $$H = \frac{p_\theta^2 + p_\phi^2/\sin^2\theta}{2ml^2} - mgl\cos\theta$$ $$\dot p_\theta = -\partial H/\partial\theta$$ $$\dot p_\theta = \partial H/\partial\theta$$",
            "dimw",
        )],
    );
}

#[test]
fn a_state_and_its_rates_need_no_definition() {
    expect(
        "pendulum",
        "md",
        &[
            (r"$$\dot x_1 = x_2$$ $$\dot x_2 = -\frac gl\sin x_1$$", "im"),
            (r"$$\dot x_1 = x_2$$ $$\dot x_2 = \frac gl\sin x_1$$", "iw"),
            (r"$$\dot x_1 = x_2$$ $$\dot x_2 = \mu(1 - x_1^2)x_2 - x_1$$", "aa"),
            (r"$$f(x) = \begin{bmatrix}\dot\theta\\-g\sin\theta/l\end{bmatrix}$$", "d"),
            (r"$$f(x) = \begin{bmatrix}\dot\theta\\-g\cos\theta/l\end{bmatrix}$$", "w"),
        ],
    );
    expect(
        "double_pendulum_points",
        "txt",
        &[
            ("a11 = (m1 + m2) l1^2\na12 = m2 l1 l2 cos(θ1 - θ2)\na22 = m2 l2^2", "ddd"),
            ("a11 = (m1 + m2) l1^2\na12 = m2 l1 l2 cos(θ1 - θ2)\na22 = m2 l1^2", "ddw"),
            ("a11 = (m1 + m2) l1\na12 = m2 l2 cos(θ1 - θ2)\na22 = l2", "ddd"),
        ],
    );
}

#[test]
fn normal_modes_are_checked() {
    expect(
        "two-carts",
        "md",
        &[
            (
                r"The normal modes have $$\omega_1^2 = k/m$$ $$\omega_2^2 = 3k/m$$ $$a_1 = [1, 1]$$ $$a_2 = [2, -2]$$ $$b_2 = [1, 1]$$",
                "ddddw",
            ),
            (r"The frequencies are $$\omega_1 = \sqrt{k/m}$$ $$\omega_2 = \sqrt{2k/m}$$", "dw"),
            (r"The frequencies are $$\omega^2 = k/m$$ and $$\omega^2 = 3k/m$$", "dd"),
            (
                r"For small oscillations $$M = [[m, 0], [0, m]]$$ $$K = [[2k, -k], [-k, 2k]]$$ $$\det(K - \omega^2M) = (k - m\omega^2)(3k - m\omega^2)$$ $$\det(K - \omega^2M) = (k + m\omega^2)(3k - m\omega^2)$$ $$m^2\omega^4 - 4km\omega^2 + 3k^2 = 0$$ $$m^2\omega^4 - 4km\omega^2 + 5k^2 = 0$$",
                "ddiwmw",
            ),
        ],
    );
    expect(
        "damped",
        "md",
        &[(
            r"The characteristic equation is $$m\lambda^2 + b\lambda + k = 0$$ $$m\lambda^2 - b\lambda + k = 0$$",
            "mw",
        )],
    );
}

#[test]
fn one_coordinate_has_matrices_of_one_entry() {
    expect(
        "pendulum",
        "txt",
        &[
            ("# small oscillations\nM = [m l^2]\nK = [m g l]\ndet(K - ω^2 M) = m l (g - l ω^2)", "ddi"),
            ("# small oscillations\nM = [m l^2]\nK = [m g/l]", "dw"),
            ("f = [-m g l sin θ]\nm l^2 θ'' = f", "dm"),
        ],
    );
    expect(
        "rotating_hoop",
        "md",
        &[(
            r"$$V_{eff} = -mgR\cos\theta - mR^2\Omega^2\sin^2\theta/2$$ $$U_{eff} = -mgR\cos\theta + mR^2\Omega^2\sin^2\theta/2$$",
            "dw",
        )],
    );
}

#[test]
fn a_long_equation_may_open_with_a_minus_sign() {
    expect("pendulum", "txt", &[("l θ'' = -g sin θ\n\n-l θ''\n    + 0 θ' = g sin θ", "mm")]);
    expect(
        "pendulum",
        "tex",
        &[
            (
                r"\begin{align} &l\ddot\theta = -g\sin\theta \\ &-l\ddot\theta \\ &\qquad = g\sin\theta \end{align}",
                "mm",
            ),
            (r"\begin{align} l\ddot\theta &= 0 \\ &- g\sin\theta \end{align}", "m"),
        ],
    );
}

#[test]
fn a_point_named_by_its_coordinates_goes_before_a_heading() {
    expect(
        "rotating_hoop",
        "txt",
        &[(
            "# Small oscillations\n# ------------------\n\n# About this state:\n\nθ = acos(g/(R Ω^2))\n\n# To first order in the deviations:\n\nθ'' + (Ω^2 - g^2/(R^2 Ω^2)) θ = 0\nθ'' - (Ω^2 - g^2/(R^2 Ω^2)) θ = 0",
            "gmw",
        )],
    );
}

#[test]
fn the_report_names_the_lines_that_pass_without_a_check() {
    let notes = |text: &str| check(&model("pendulum"), "md", text).notes.join("\n");
    let across = r"With $x = l\sin\theta$ and $y = -l\cos\theta$ the tension gives $$m\ddot x = -S\sin\theta$$";
    assert!(notes(across).starts_with("not checked on line 1: it only fixes a force"));
    assert_eq!(notes(&format!(r"{across} $$m\ddot y = S\cos\theta - mg$$")), "");
    assert!(
        notes("Take\n$$\\dot\\theta = \\theta\\sqrt{g/l}$$")
            .starts_with("not checked on line 2: it is taken to pick a case")
    );
}

#[test]
fn a_slip_that_may_lie_in_a_definition_is_marked_there_too() {
    let report = check(&model("pendulum"), "txt", "w = m g l\nm l^2 θ'' = w sin θ");
    let lines: Vec<_> = report.lines[1].marks.iter().map(|mark| mark.line).collect();
    assert_eq!(lines, [2, 1], "{report}");
    let report = check(&model("pendulum"), "txt", "w = m g l\nV = -w cos θ\nm l^2 θ'' = w sin θ");
    assert_eq!(report.lines[2].marks.len(), 1, "{report}");
}

#[test]
fn the_sibling_of_a_function_that_is_an_acceleration_is_the_other() {
    let code = "def f1(th, w, F):
    return (F + m*sin(th)*(l*w**2 - g*cos(th)))/(M + m*sin(th)**2)
def f2(x, th, w, F):
    a = sin(th)*F
    return (a + m*l*w*cos(th) - M*g*cos(th))/(l*(M - m*sin(th)))";
    expect("cart_pole", "py", &[(code, "mdw")]);
}

#[test]
fn hamiltons_equations_and_a_constant_momentum_determine_the_motion() {
    let is_complete = |name, text: &str| check(&model(name), "md", text).complete;
    assert!(is_complete("pendulum", r"$$p_\theta = ml^2\dot\theta$$ $$\dot p_\theta = -mgl\sin\theta$$"));
    assert!(!is_complete("pendulum", r"$$\dot p_\theta = -mgl\sin\theta$$"));
    let radial = r"$$p_\phi = mr^2\dot\phi$$ $$m\ddot r = p_\phi^2/(mr^3) - U'(r)$$";
    assert!(is_complete("central-force", &format!("The angular momentum is constant: {radial}")));
    assert!(!is_complete("central-force", radial));
}

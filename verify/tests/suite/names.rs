//! Which meaning a name has, and where.

use crate::expect;

#[test]
fn a_definition_may_follow_its_use() {
    expect(
        "pendulum",
        "md",
        &[
            (r"$$a\ddot\theta = e$$ where $a = l$ and $e = -g\sin\theta$, though $e^{\theta} = \exp\theta$.", "mddi"),
            (r"$$l\ddot\theta = D$$ with $D = g\sin\theta$.", "wd"),
        ],
    );
}

#[test]
fn a_definition_belongs_to_its_section() {
    expect(
        "pendulum",
        "md",
        &[
            ("# One\n$a = ml^2/2$, $T = a\\dot\\theta^2$\n# Two\n$V = a\\cos\\theta$, where $a = -mgl$", "diid"),
            ("# One\n$a = ml^2/2$\n# Two\n$T = a\\dot\\theta^2$. Recall that $a = l^2m/2$.", "dii"),
            ("# One\n$$a = ml^2/2$$\n## Part\n$$a = ml^2$$", "dw"),
            ("# Motion\n$$\\ddot\\theta = -w\\sin\\theta$$\n# Another\n$$w = 2g/l$$", "ud"),
            ("# Motion\n$$\\ddot\\theta = -w\\sin\\theta$$\n# Constants\n$$w = g/l$$", "md"),
        ],
    );
}

#[test]
fn a_number_in_a_sentence_defines_nothing() {
    expect(
        "pendulum",
        "tex",
        &[
            (r"At the pivot, $z = 0$. \[ z = -l\cos\theta \] \[ V = mgz \]", "gdi"),
            (r"$g = 9{,}81\,\mathrm{m/s^2}$, $l = 0.5 m$, $m = \SI{2}{\kilo\gram}$, $\theta = \ang{30}$", "gggg"),
        ],
    );
    // What could be a name is no unit.
    expect("pendulum", "txt", &[("J2 = m l^2\nh = -½ J2\nT = -h θ'^2\nT = 2 N\nN = K/2", "ddiid")]);
}

#[test]
fn state_vectors() {
    let rates = r"\begin{bmatrix} \dot\theta \\ -\frac gl\sin\theta \end{bmatrix}";
    expect(
        "pendulum",
        "tex",
        &[
            (
                &format!(
                    r"\[ \theta = [\theta \; \dot\theta]^T \] \[ \dot\theta = {rates} \] \[ T = \frac12ml^2\dot\theta^2 \]"
                ),
                "dmi",
            ),
            (r"\[ \mathbf x = (x_1, x_2) = (\theta, \dot\theta) \] \[ l\dot x_2 = -g\sin x_1 \]", "dm"),
            (r"\[ z = (\theta, \dot\theta) \] \[ \dot z_1 = z_2 \] \[ l\dot z_2 = g\sin z_1 \]", "diw"),
            (
                r"\[ \frac{d}{dt}\begin{pmatrix} \theta \\ w\end{pmatrix} = \begin{pmatrix} w \\ -\frac gl\sin\theta \end{pmatrix} \]",
                "m",
            ),
            (r"\[ \dot\theta = y \] \[ l\dot y = g\sin\theta \]", "dw"),
            (r"\[ l\dot\omega = -g\sin\theta \]", "m"),
        ],
    );
    let mass = r"\begin{pmatrix} M+m & ml\cos\theta \\ ml\cos\theta & ml^2\end{pmatrix}";
    let forces = r"(F + ml\dot\theta^2\sin\theta, mgl\sin\theta)";
    expect(
        "cart-pole",
        "tex",
        &[
            (
                &format!(r"\[ M = {mass} \] \[ T = \frac12\dot q^T M\dot q \] \[ \det M = ml^2(M + m\sin^2\theta) \]"),
                "dii",
            ),
            (
                &format!(
                    r"\[ \underbrace{{{mass}}}_{{H(q)}} \ddot q = {forces} \] \[ \ddot q = H^{{-1}}(q) {forces} \]"
                ),
                "mm",
            ),
            (&format!(r"\[ H = {mass} \] \[ \frac{{d}}{{dt}} [q; \dot q] = [\dot q; H^{{-1}} {forces}] \]"), "dm"),
        ],
    );
}

#[test]
fn names_defined_by_their_rates() {
    let rates = r"\[ \frac{dx}{dt} = l\dot\theta\cos\theta \] \[ \dot y = l\dot\theta\sin\theta \]";
    expect(
        "pendulum",
        "tex",
        &[
            (&format!(r"{rates} \[ T = \frac12 m(\dot x^2 + \dot y^2) \] \[ \ddot y \cdot 1 = 0 \]"), "ddiw"),
            // An equation of motion with a misspelt name defines nothing.
            (r"\[ ml\ddot\theta + mg\sin\theta = u \] \[ 2u = m\ddot\theta \]", "uu"),
        ],
    );
}

#[test]
fn constants_that_are_solved_for() {
    expect(
        "pendulum",
        "txt",
        &[
            ("2β = g/l\nθ'' + 2β sin θ = 0", "dm"),
            ("1/μ = l/g\nθ'' = μ sin θ", "dw"),
            ("l ω^2 = g\nθ'' = -ω^2 sin θ", "dm"),
            ("g/l = ω^2\nθ'' = -ω^2 sin θ", "dm"),
        ],
    );
}

#[test]
fn indices() {
    expect(
        "point-double-pendulum",
        "tex",
        &[
            (
                r"\[ y_1 = -l_1\cos\theta_1, y_2 = y_1 - l_2\cos\theta_2 \] \[ V = \sum_{i=1}^2 m_i g y_i \] \[ V = -g\sum_i m_i y_i \]",
                "ddiw",
            ),
            (r"With $h_i = l_i\cos\theta_i$, \[ V = -(m_1+m_2)gh_1 - m_2gh_2 \]", "di"),
            (r"\[ x_1 = l_1s_1, y_1 = -l_1c_1 \] \[ v_1^2 + 0 = v_{x_1}^2 + v_{1y}^2 = l_1^2\dot\theta_1^2 \]", "ddi"),
            // These angles are both measured from the vertical, and an acrobot's second from the first.
            (r"\[ 2c_{12} = 2\cos(\theta_1 - \theta_2) \]", "i"),
        ],
    );
    expect("acrobot", "tex", &[(r"\[ 2s_{12} = 2s_1c_2 + 2c_1s_2 \]", "i")]);
}

#[test]
fn polar_unit_vectors() {
    let work =
        r"\[ \vec r = l\hat r \] \[ \dot{\vec r} = l\dot\theta\hat\theta \] \[ \dot{\vec r} = l\dot\theta\hat r \]";
    expect("pendulum", "tex", &[(work, "diw")]);
}

#[test]
fn a_name_of_the_models_may_start_with_an_underscore() {
    let right = "_m _3rd'' - _m _3rd _b'^2 + k cos(_b) = tau__3rd";
    expect("underscores", "txt", &[(right, "m"), (&right.replace("+ k", "- k"), "w")]);
}

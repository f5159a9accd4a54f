//! Models with stops, frictions, events and unspecified functions. The right lines are the textbook results.

use qddot_model::Model;

use crate::{check, expect, letter};

#[test]
fn each_mode_of_a_model_is_judged() {
    expect(
        "ball",
        "txt",
        &[
            ("y'' = -g\nm y'' = λ - m g\nλ = m g\nλ y = 0", "mmmi"),
            ("y'' = g\nm y'' = -λ - m g\n2 m y'' = λ - m g\nλ = -m g", "wwww"),
        ],
    );
    expect(
        "bowling",
        "md",
        &[
            (r"While it skids, $$\ddot x = -\mu g$$ $$2R\ddot\phi = 5\mu g$$ $$R\ddot\phi = 5\mu g$$", "mmw"),
            (
                r"$$m\ddot x = -\mu\lambda\,\mathrm{sign}(\dot x - R\dot\phi)$$ $$m\ddot x = \mu\lambda\,\mathrm{sign}(\dot x - R\dot\phi)$$",
                "mw",
            ),
            (r"Once it rolls, $$\dot x = R\dot\phi$$ $$\ddot\phi = 0$$", "mm"),
        ],
    );
    expect(
        "rubbing-spring",
        "txt",
        &[(
            "# It slides to the left.\nm x'' = -k x - F sign(x')\nm x'' = -k x + F\nm x'' = -k x + F sign(x')\nm x'' = k x - F",
            "mmww",
        )],
    );
}

#[test]
fn impacts_are_judged() {
    expect(
        "ball",
        "md",
        &[(r"$$\dot y^+ = -e\dot y^-$$ $$v^+ = -ev^-$$ $$v_+ = -e v_-$$ $$T^+ = e^2T^-$$ $$v^+ = ev^-$$", "iiiiw")],
    );
    expect(
        "ball",
        "txt",
        &[("m (y'⁺ − y'⁻) = Λ_floor\ny_plus' = -e y_minus'\nΛ_floor = (1 + e) m y'⁻\ny'^+ = -y'^-", "iiww")],
    );
    expect(
        "carts",
        "tex",
        &[(
            r"\begin{align} m_1v_1^+ + m_2v_2^+ &= m_1v_1^- + m_2v_2^- \\ v_{2}^{+} - v_{1}^{+} &= -e(v_2^- - v_1^-) \\ \dot x_1^+ &= \frac{(m_1 + em_2)\dot x_1^- + (1 + e)m_2\dot x_2^-}{m_1 + m_2} \end{align}",
            "iiw",
        )],
    );
    expect(
        "rimless-wheel",
        "md",
        &[(
            r"$$\dot\theta^+ = \cos 2\alpha\,\dot\theta^-$$ $$\omega^+ = \omega^-\cos 2\alpha$$ $$\theta^+ = \theta^- - 2\alpha$$ $$\dot\theta^+ = \cos\alpha\,\dot\theta^-$$ $$\theta^+ = \gamma + \alpha$$",
            "iimww",
        )],
    );
}

#[test]
fn unspecified_functions_are_judged_by_name_and_by_their_laws() {
    expect(
        "central-force",
        "txt",
        &[
            (
                "V = U(r)\nm r'' = m r φ'^2 - U′(r)\nm r'' = m r φ'^2 - dU/dr\nm r'' = m r φ'^2 + U'(r)\nm r'' = m r φ'^2 - U(r)",
                "immww",
            ),
            ("U(r) = -k/r\nm r'' = m r φ'^2 - k/r^2\nm r'' = m r φ'^2 + k/r^2", "imw"),
            ("d/dt U(r) = U'(r) r'\ndiff(U(1/r), r, r) = U''(1/r)/r^4 + 2 U'(1/r)/r^3", "ii"),
        ],
    );
    expect(
        "surface",
        "md",
        &[(
            r"$$\ddot x = -g\frac{\partial f}{\partial x}$$ $$\ddot y = -g\,\partial_2 f(x, y)$$ $$\ddot y = -g\,\mathrm{diff}(f, 2)(x, y)$$ $$\ddot y = -g\,\partial_1 f(x, y)$$",
            "mmmw",
        )],
    );
}

fn letters(model: &str, text: &str) -> String {
    check(&Model::parse("model", model, &[]).unwrap(), "txt", text).lines.iter().map(letter).collect()
}

#[test]
fn a_friction_cannot_stick_before_the_impact_that_gives_it_a_grip() {
    let ball = r#"
        coordinates = { x = { value = 0, rate = 10 }, y = { value = 1, rate = -2 }, p = { value = 0, rate = 0 } }
        energy = { kinetic = "(x'^2 + y'^2)/2 + p'^2/5", potential = "0" }
        constraints.floor = { holds = "y >= 0", restitution = 0.5 }
        friction.f = { slip = "x' - p'", force = "0.2*lambda_floor" }
    "#;
    assert_eq!(letters(ball, "x'⁺ = (5 x'⁻ + 2 p'⁻)/7\nx'⁺ = x'⁻\np'⁺ = p'⁻"), "iww");
}

#[test]
fn a_circular_orbit_is_judged_in_the_reduced_system() {
    let kepler = r#"
        parameters = ["m", "k"]
        coordinates = ["r", "phi"]
        energy = { kinetic = "m*(r'^2 + r^2*phi'^2)/2", potential = "-k/r" }
    "#;
    let orbit = "p_φ = m r² φ'\n\n# Steady motion\nr = p_φ²/(m k)\nφ' = m k²/p_φ³";
    assert_eq!(letters(kepler, orbit), "imm");
    assert_eq!(letters(kepler, &orbit.replace("m k²", "2 m k²")), "imw");
    assert!(letters(kepler, &orbit.replace("(m k)", "(2 m k)")).starts_with("iw"));
}

#[test]
fn a_conical_pendulum_is_judged_about_the_angle_that_its_condition_fixes() {
    let spherical = r#"
        parameters = ["m", "l", "g"]
        coordinates = ["theta", "phi"]
        energy = { kinetic = "m*l^2*(theta'^2 + sin(theta)^2*phi'^2)/2", potential = "-m*g*l*cos(theta)" }
    "#;
    let work = "p_φ = m l² φ' sin² θ\n\n# Small oscillations about the state where\nθ = θ_0\n\n\
        # The condition for equilibrium is\np_φ² cos θ_0 = m² g l³ sin⁴ θ_0\n\n\
        # To first order in the deviations,\nm l² θ'' + m g l (3 cos θ_0 + 1/cos(θ_0)) θ = 0\n\n\
        # The frequency is\nω² = 3 g cos(θ_0)/l + g/(l cos(θ_0))";
    assert_eq!(letters(spherical, work), "igmmd");
    let matrices = "\n\n# Matrices\nM = [m l²]\nK = [m g l (3 cos θ_0 + 1/cos(θ_0))]\n\n\
        det(K − ω² M) = (m l/cos(θ_0)) (g + 3 g cos² θ_0 − l cos(θ_0) ω²)\n\n# The frequency";
    assert_eq!(letters(spherical, &work.replace("\n\n# The frequency", matrices)), "igmmddid");
    assert!(letters(spherical, &work.replace("sin⁴", "sin³")).starts_with("igw"));
    assert_eq!(letters(spherical, &work.replace("(3 cos", "(2 cos")), "igmwd");
    assert_eq!(letters(spherical, &work.replace("3 g cos", "2 g cos")), "igmmw");
}

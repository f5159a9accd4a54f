//! Models with stops, frictions, events and unspecified functions. The right lines are the textbook results.

use crate::expect;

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

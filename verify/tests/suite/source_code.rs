//! Python, MATLAB, C and Rust, in the ways that people write dynamics.

use qddot_model::{Model, Source};
use qddot_verify::{Conclusion, Focus, Options, Outcome, Report, Verdict, verify_with};

use super::{check, model};

/// The lines of the statements with this verdict.
fn lines(report: &Report, verdict: Verdict) -> Vec<usize> {
    report.lines.iter().filter(|line| line.verdict == verdict).map(|line| line.line).collect()
}

/// `text` is right and complete. With each slip, whose `¦` stands before the token at fault, it is wrong there.
#[track_caller]
fn right_but_for(model_name: &str, extension: &str, text: &str, slips: &[(&str, &str)]) {
    let model = model(model_name);
    let report = check(&model, extension, text);
    assert!(report.outcome == Outcome::Correct && report.complete, "{}", report.text().unfolded(true));
    for (right, wrong) in slips {
        assert_eq!(text.matches(right).count(), 1, "{right}");
        let marked = text.replace(right, wrong);
        let (report, at) = (check(&model, extension, &marked.replace('¦', "")), marked.find('¦'));
        assert_eq!(report.final_equations.verdict, Conclusion::Wrong, "{wrong}\n{}", report.text().unfolded(true));
        let mut marks = report.lines.iter().flat_map(|line| &line.marks);
        assert!(at.is_none_or(|at| marks.any(|mark| mark.span.contains(&at))), "{wrong}\n{report}");
    }
}

#[test]
fn a_state_may_be_indexed_unpacked_or_in_any_order() {
    let indexed = "import math\ndef f(t, y, g, l):\n    return [y[1], -g / l * math.sin(y[0])]";
    right_but_for("pendulum", "py", indexed, &[("-g / l", "-¦l / g"), ("math.sin", "¦math.cos")]);
    let rate_first = "def f(y, t):\n    w, a = y\n    return (-g / l * np.sin(a), w)";
    right_but_for("pendulum", "py", rate_first, &[("(-g", "(¦g")]);
    right_but_for("pendulum", "m", "f = @(t, x) [x(2); -g/l*sin(x(1))];", &[("sin(x(1))", "sin(¦x(2))")]);
    let appended =
        "def f(u, t):\n    out = []\n    out.append(u[1])\n    out.append(-g / l * sin(u[0]))\n    return out";
    right_but_for("pendulum", "py", appended, &[("-g", "¦g")]);
    let report = check(&model("pendulum"), "py", rate_first);
    assert_eq!(report.assumptions, ["in `f`, it is assumed that w = theta', a = theta"]);
}

#[test]
fn rates_in_the_wrong_order_are_wrong_where_they_are_returned() {
    let text = "def f(y):\n    x, theta, x_dot, theta_dot = y\n\
        \x20   x_ddot = (F + m*sin(theta)*(l*theta_dot**2 - g*cos(theta))) / (M + m*sin(theta)**2)\n\
        \x20   theta_ddot = (g*sin(theta) - x_ddot*cos(theta)) / l\n\
        \x20   return [x_dot, theta_dot, x_ddot, theta_ddot]";
    right_but_for("cart_pole", "py", text, &[]);
    let report = check(&model("cart_pole"), "py", &text.replace("x_ddot, theta_ddot]", "theta_ddot, x_ddot]"));
    assert_eq!(lines(&report, Verdict::Wrong), [5, 5], "{report}");
    let report = check(&model("cart_pole"), "py", &text.replace("(F + m", "(F - m"));
    let blamed: Vec<_> =
        report.lines.iter().filter(|line| line.verdict == Verdict::Wrong).map(|line| line.carried_from).collect();
    assert_eq!(blamed, [None, Some(3)], "{report}");
}

#[test]
fn matrices_are_built_multiplied_and_solved() {
    let python = include_str!("../../../examples/derivations/cart_pole.py").replace("** 2 * c", "** 2 * s");
    right_but_for("cart_pole", "py", &python, &[("** 2 * s", "** 2 * ¦c"), ("arm * LENGTH]", "¦arm]")]);
    let matlab = "function dz = plant(~, z, u, p)\n\
        q = z(1:2); dq = z(3:4);\n\
        H = [p.M + p.m, p.m*p.l*cos(q(2))\n     p.m*p.l*cos(q(2)) p.m*p.l^2];\n\
        C = [0 -p.m*p.l*dq(2)*sin(q(2)); 0 0];\n\
        G = [0, -p.m*p.g*p.l*sin(q(2))]';\n\
        dz = [dq; H \\ ([1; 0]*u - C*dq ...\n - G)];\nend";
    right_but_for(
        "cart_pole",
        "m",
        matlab,
        &[("p.l*sin(q(2))]", "p.l*¦cos(q(2))]"), ("- C*dq", "+ ¦C*dq"), ("p.l^2", "¦p.l")],
    );
    let eigen = "Eigen::Vector4d Plant::rates(const Eigen::Vector4d& x, double u) const {\n\
        Eigen::Matrix2d H;\n  H << M_ + m_, m_ * l_ * std::cos(x(1)),\n       m_ * l_ * std::cos(x(1)), m_ * l_ * l_;\n\
        Eigen::Vector2d b(u + m_ * l_ * x(3) * x(3) * std::sin(x(1)), m_ * g_ * l_ * std::sin(x(1)));\n\
        const Eigen::Vector2d a = H.ldlt().solve(b);\n\
        return Eigen::Vector4d(x(2), x(3), a(0), a(1));\n}";
    right_but_for("cart_pole", "cpp", eigen, &[("(u + m_", "(u ¦- m_")]);
    let nalgebra = "fn rates(p: &Params, x: &Vector4<f64>, u: f64) -> Vector4<f64> {\n\
        let (s, c) = x[1].sin_cos();\n\
        let h = Matrix2::new(p.big + p.m, p.m * p.l * c, p.m * p.l * c, p.m * p.l.powi(2));\n\
        let Some(inverse) = h.try_inverse() else { panic!(\"singular\") };\n\
        let a = inverse * vector![u + p.m * p.l * x[3].powi(2) * s, p.m * p.g * p.l * s];\n\
        Vector4::new(x[2], x[3], a[0], a[1])\n}";
    right_but_for("cart_pole", "rs", nalgebra, &[("x[3].powi(2)", "¦x[3]")]);
}

#[test]
fn helpers_are_followed_and_their_matrices_are_checked_alone() {
    let inertia = "def mass_matrix(q):\n    H = np.zeros((2, 2))\n    H[0, 0] = M + m\n\
        \x20   H[0, 1] = H[1, 0] = m * l * np.cos(q[1])\n    H[1, 1] = m * l**2\n    return H\n";
    let rates = "def rhs(t, z, u):\n    q, v = np.split(z, 2)\n    mode = 2\n    pull = m * g * l * np.sin(q[1])\n\
        \x20   if mode == 1:\n        pull = m * g * l * q[1]\n\
        \x20   return np.hstack((v, np.linalg.solve(mass_matrix(q), [u + m * l * v[1]**2 * np.sin(q[1]), pull])))";
    right_but_for("cart_pole", "py", &format!("{inertia}{rates}"), &[("l**2\n", "¦l\n"), ("v[1]**2", "¦v[0]**2")]);
    assert_eq!(check(&model("cart_pole"), "py", inertia).outcome, Outcome::Correct);
    assert_eq!(check(&model("cart_pole"), "py", &inertia.replace("np.cos", "np.sin")).outcome, Outcome::Wrong);
}

#[test]
fn numpy_multiplies_arrays_entry_by_entry() {
    let text = "def torques(q, qd, qdd):\n    H = np.array([[M + m, m*l*cos(q[1])], [m*l*cos(q[1]), m*l**2]])\n\
        \x20   b = np.array([F + m*l*qd[1]**2*sin(q[1]), m*g*l*sin(q[1])])\n\
        \x20   q_ddot = np.linalg.inv(H) @ b";
    right_but_for("cart_pole", "py", text, &[]);
    assert_ne!(check(&model("cart_pole"), "py", &text.replace('@', "*")).outcome, Outcome::Correct);
    right_but_for("cart_pole", "py", &text.replace("np.array([[", "np.matrix([[").replace('@', "*"), &[]);
}

#[test]
fn c_has_macros_pointers_structures_and_whole_numbers() {
    let text = "#include <math.h>\n#define G 9.81f\n#define SQ(x) ((x)*(x))\ntypedef struct { float th, om; } State;\n\
        static const float rod = 1.0f;\n\
        void step(State *s, float dt) {\n  float pull = G * rod / SQ(rod);\n\
        s->om += dt * (-pull * sinf(s->th));\n  s->th += s->om * dt;\n}";
    right_but_for("pendulum", "c", text, &[("sinf", "¦cosf")]);
    let halves = "double kinetic_energy(double theta_dot) { return 1/2 * m * l * l * theta_dot * theta_dot; }";
    let report = check(&model("pendulum"), "c", halves);
    assert_eq!(report.outcome, Outcome::Wrong);
    assert_eq!(report.notes, ["on line 1, 1/2 is a division of whole numbers, which gives 0"]);
    assert_eq!(check(&model("pendulum"), "c", &halves.replace("1/2", "1.0/2")).outcome, Outcome::Correct);
    assert_eq!(check(&model("pendulum"), "m", "kinetic = 1/2*m*l^2*theta_dot^2;").outcome, Outcome::Correct);
}

#[test]
fn a_class_keeps_constants_in_its_fields_and_integrators_are_asides() {
    let text = "class Rig:\n    def __init__(self):\n        self.gravity = 9.8\n        self.length = 0.4\n\
        \x20       self.ratio = self.gravity / self.length\n        self.angle, self.speed = 0.3, 0.0\n\
        \x20   def pull(self, angle):\n        return -self.ratio * math.sin(angle)\n\
        \x20   def step(self, dt):\n        self.speed += self.pull(self.angle) * dt\n\
        \x20       self.angle = self.angle + dt * self.speed\n        self.angle = wrap(self.angle)";
    right_but_for(
        "pendulum",
        "py",
        text,
        &[("self.gravity / self.length", "self.gravity * self.length"), ("math.sin", "¦math.cos")],
    );
    let report = check(&model("pendulum"), "py", text);
    assert_eq!((lines(&report, Verdict::Given), lines(&report, Verdict::Aside)), (vec![3, 4, 6, 6], vec![10, 11, 12]));
    let stages = "def accel(theta):\n    return -g / l * sin(theta)\nfor i in range(n):\n\
        \x20   k1 = accel(theta[i])\n    mid = theta[i] + 0.5 * dt * omega[i]\n    omega[i + 1] = omega[i] + 0.5 * dt * k1\n\
        \x20   omega[i + 1] += 0.5 * dt * accel(mid)";
    right_but_for("pendulum", "py", stages, &[("-g", "¦g")]);
}

#[test]
fn a_state_may_hold_momenta_and_a_script_may_be_symbolic() {
    let hamilton = "function d = rhs(t, z)\nd(1) = z(2)/(m*l^2);\nd(2) = -m*g*l*sin(z(1));";
    assert_eq!(check(&model("pendulum"), "m", hamilton).outcome, Outcome::Correct);
    assert_eq!(lines(&check(&model("pendulum"), "m", &hamilton.replace("l^2", "l")), Verdict::Wrong), [2]);
    let sympy = "theta = dynamicsymbols('theta')\nx = l * sp.sin(theta)\ny = -l * sp.cos(theta)\n\
        T = sp.Rational(1, 2) * m * (x.diff(t)**2 + sp.diff(y, t)**2)\nV = m * g * y";
    assert_eq!(lines(&check(&model("pendulum"), "py", sympy), Verdict::Correct), [4, 5]);
    assert_eq!(lines(&check(&model("pendulum"), "py", &sympy.replace("1, 2", "1, 3")), Verdict::Wrong), [4]);
}

#[test]
fn numbers_stand_for_parameters_only_if_the_code_never_names_them() {
    let report = check(&model("pendulum"), "py", "f = lambda t, y: [y[1], -14.01 * sin(y[0])]");
    assert_eq!(report.outcome, Outcome::Correct, "{report}");
    assert!(report.assumptions.iter().any(|assumption| assumption.contains("only at the model's values")));
    // The gallery's rod is 1 long, and that must not excuse a formula with no length.
    let unit_rod = Model::load(super::hand("../../../models/pendulum.toml"), &[]).unwrap();
    for text in ["l = 1\ntheta_ddot = -g * sin(theta)", "l = 1\ntheta_ddot = -9.81 * l * sin(theta)"] {
        assert_eq!(check(&unit_rod, "py", text).outcome, Outcome::Wrong, "{text}");
    }
    let massless = "theta_ddot = -g / l * sin(theta)\nenergy = l**2 * theta_dot**2 / 2 - g * l * cos(theta)";
    assert_eq!(lines(&check(&model("pendulum"), "py", massless), Verdict::Aside), [2]);
    let forgotten = "m = 1\nl = 0.7\ng = 9.81\nf = lambda t, y: [y[1], -g / 0.7 * sin(y[0])]";
    assert_eq!(check(&model("pendulum"), "py", forgotten).outcome, Outcome::Wrong);
}

#[test]
fn what_cannot_be_followed_is_unreadable_at_its_token() {
    let cases = [
        ("py", "def f(t, y):\n    return [y[1], -g / l * sine(y[0] / 1)]", "sine(y[0] / 1)"),
        ("py", "theta_ddot = -g * l / l^2 * sin(theta)", "^"),
        ("m", "theta_ddot = -g/l*sin(theta) - drag*theta_dot;", "drag"),
        ("c", "void f(void) { theta_ddot = -g / l * sin(theta; }", "("),
    ];
    for (extension, text, token) in cases {
        let report = check(&model("pendulum"), extension, text);
        assert_eq!(report.outcome, Outcome::Unreadable, "{report}");
        assert!(report.lines.iter().flat_map(|line| &line.marks).any(|mark| mark.text == token), "{report}");
    }
    // One right equation does not excuse its neighbour.
    let text = "def f(x, theta, x_dot, theta_dot):\n\
        \x20   x_ddot = (F + m*sin(theta)*(l*theta_dot**2 - g*cos(theta))) / (M + m*sin(theta)**2)\n\
        \x20   theta_ddot = (g*sin(theta) - x_ddot*cos(theta)) / l + gust";
    assert_eq!(lines(&check(&model("cart_pole"), "py", text), Verdict::Unreadable), [3]);
}

#[test]
fn code_for_another_mechanism_is_set_aside() {
    let single = "def swing(t, y):\n    return [y[1], -g / l * sin(y[0])]\n";
    let both =
        format!("{single}{}", include_str!("../../../examples/derivations/cart_pole.py").replace("2 * c", "2 * s"));
    assert_eq!(check(&model("cart_pole"), "py", &both).outcome, Outcome::Correct);
    assert_eq!(check(&model("cart_pole"), "py", single).outcome, Outcome::Unreadable);
}

#[test]
fn one_right_function_excuses_no_slip_in_another() {
    let text = "def f1(a, b, c):\n    return (c + m*sin(a)*(l*b**2 - g*cos(a))) / (M + m*sin(a)**2)\n\
        def f2(a, b, c):\n    return (total*g*sin(a) - cos(a)*(c + m*l*b**2*sin(a))) / (l*(M + m*sin(a)**2)) * UNIT\n\
        total = M + m\nUNIT = 1";
    right_but_for(
        "cart_pole",
        "py",
        text,
        &[("total*g*sin(a) - cos(a)", "total*g*cos(a) - sin(a)"), ("(l*(M + m", "(l*(M - m")],
    );
    let plain = "def plain(t, y):\n    return [y[1], -g / l * sin(y[0])]\n";
    let damped = format!("DRAG = 0.2\n{plain}def damped(t, y):\n    return [y[1], -g / l * sin(y[0]) - DRAG * y[1]]");
    right_but_for("pendulum", "py", &damped, &[("sin(y[0]) - DRAG", "cos(y[0]) - DRAG")]);
}

#[test]
fn a_right_acceleration_excuses_no_slip_around_it() {
    let model = model("pendulum");
    for body in [
        "return [y[0], -g / l * sin(y[0])]",
        "return [-g / l * sin(y[0]), y[1]]",
        "a = -g / l * sin(y[0])\n    return [y[1], -a]",
        "a = -g / l * sin(y[0])\n    if y[0] > 1 and t < 5:\n        a = g / l * sin(y[0])\n    return [y[1], a]",
    ] {
        assert_eq!(check(&model, "py", &format!("def f(t, y):\n    {body}")).outcome, Outcome::Wrong, "{body}");
    }
    let linear = "def linear(t, y):\n    return [y[1], -g / l * y[0]]";
    assert_eq!(check(&model, "py", linear).outcome, Outcome::Correct);
    assert_eq!(check(&model, "py", &linear.replace("linear", "non_linear")).outcome, Outcome::Wrong);
    let ragged = "kinetic = m*l^2*theta_dot^2/2;\ndydt = [y(2); -g/l*sin(y(1)) -b*y(2)];";
    assert_eq!(check(&model, "m", ragged).outcome, Outcome::Unreadable);
}

fn focused(model: &Model, name: &str, text: &str, change: impl FnOnce(&mut Focus)) -> Result<Report, String> {
    let mut focus = Focus::default();
    change(&mut focus);
    verify_with(model, &Source::new(name, text), Options::default(), &focus).map_err(|error| error.message().into())
}

#[test]
fn a_part_can_be_chosen_and_a_name_given_its_meaning() {
    let model = model("pendulum");
    let outcome =
        |name, text, change: &dyn Fn(&mut Focus)| focused(&model, name, text, change).map(|report| report.outcome);
    let code = "k = g / l\ndef good(t, y):\n    return [y[1], -k * sin(y[0])]\ndef bad(t, y):\n    return [y[1], k * sin(y[0])]";
    assert_eq!(outcome("a.py", code, &|_| {}), Ok(Outcome::Wrong));
    assert_eq!(outcome("a.py", code, &|focus| focus.section = Some("good".into())), Ok(Outcome::Correct));
    assert_eq!(outcome("a.py", code, &|focus| focus.lines = Some(2..=3)), Ok(Outcome::Correct));
    assert!(outcome("a.py", code, &|focus| focus.section = Some("ugly".into())).unwrap_err().contains("`good`, `bad`"));
    assert!(outcome("a.py", code, &|focus| focus.lines = Some(9..=12)).is_err());
    let misspelt = |focus: &mut Focus| focus.meanings = vec![("z[0]".into(), "theta".into())];
    assert!(outcome("a.py", code, &misspelt).unwrap_err().contains("`z[0]`"));
    let upright = |focus: &mut Focus| {
        focus.meanings = vec![("y[0]".into(), "theta - pi".into()), ("y[1]".into(), "theta'".into())]
    };
    assert_eq!(lines(&focused(&model, "a.py", code, upright).unwrap(), Verdict::Wrong), [3]);
    let sheet = "# One\n$$\\ddot x_1 = -\\frac{g}{l} \\sin x_1$$\n# Two\n$$T = m l^2 \\dot\\theta^2$$";
    let first = |focus: &mut Focus| {
        (focus.section, focus.meanings) = (Some("one".into()), vec![("x_1".into(), "theta".into())])
    };
    assert_eq!(outcome("a.md", sheet, &first), Ok(Outcome::Correct));
}

#[test]
fn a_notebook_s_code_is_marked_in_the_file() {
    let notebook = r#"{"cells": [{"cell_type": "code", "source": ["%matplotlib inline\n", "k = {\"g\": 9.8, \"l\": 2}"]},
        {"cell_type": "code", "source": ["def f(t, y):\n",
        "    return [y[1], -k[\"g\"] / k[\"l\"] * np.cos(y[0])]"]}], "metadata": {}}"#;
    let report = check(&model("pendulum"), "ipynb", notebook);
    let wrong = report.lines.iter().find(|line| line.verdict == Verdict::Wrong).unwrap();
    assert_eq!((wrong.line, wrong.cell, &*wrong.marks[0].text), (3, Some(2), "np.cos(y[0])"));
}

#[test]
fn deep_or_endless_code_is_refused_and_never_crashes() {
    let (model, count) = (model("pendulum"), 5000);
    let nests = [
        ("(", ")"),
        ("[", "]"),
        ("sin(", ")"),
        ("{", "}"),
        ("-~", ""),
        ("", ".a"),
        ("", "/2"),
        ("", "**2"),
        ("if (a) ", ""),
        ("lambda: ", ""),
        ("|| ", ""),
    ];
    for (extension, (open, close)) in ["py", "m", "c", "rs"].into_iter().flat_map(|it| nests.map(|nest| (it, nest))) {
        let text = format!("theta_ddot = {}theta{};", open.repeat(count), close.repeat(count));
        assert_ne!(check(&model, extension, &text).outcome, Outcome::Correct, "{extension} {open}{close}");
    }
    let calls: String = (1..7)
        .map(|n| format!("def f{n}(x):\n    return {}\n", vec![format!("f{}(x)", n - 1); 40].join(" + ")))
        .collect();
    assert_eq!(check(&model, "py", &calls).outcome, Outcome::Unreadable);
    let doubling = "a = [1, [2]]\n".to_owned() + &"a = [a, a]\n".repeat(200) + "def f(x):\n    return f(x) + a";
    assert_eq!(check(&model, "py", &doubling).outcome, Outcome::Empty);
}

#[test]
fn every_beginning_and_end_of_a_file_is_read_without_a_panic() {
    let (model, text) = (model("cart_pole"), include_str!("../../../examples/derivations/cart_pole.py"));
    let mut random = fastrand::Rng::with_seed(3);
    let pieces: Vec<_> =
        "x é ( ) [ ] { } , ; : = += \n \n\t * / \\ ' \" . :: << -> if else for end function def fn let match \
        return #define % @ 1 2.5 0 zeros sin theta_ddot dx | < >"
            .split(' ')
            .collect();
    for extension in ["py", "m", "c", "rs"] {
        let soups =
            (0..60).map(|_| (0..40).map(|_| pieces[random.usize(..pieces.len())]).collect::<Vec<_>>().join(" "));
        let cuts = (0..text.len()).step_by(41).flat_map(|at| [text[..at].to_owned(), text[at..].to_owned()]);
        for text in soups.chain(cuts) {
            assert!(check(&model, extension, &text).to_string().ends_with(".\n"));
        }
    }
}

#[test]
fn a_power_of_a_matrix_is_a_product_unless_it_is_by_entries() {
    let matlab = "function dx = f(t, x)\nA = [0 1; 1 0];\nB = A^2;\nC = A.^2;\n\
        dx = [x(2); -B(1,1)*C(1,2)*g/l*sin(x(1))];\nend";
    right_but_for("pendulum", "m", matlab, &[("A^2", "A.^2"), ("C = A.^2", "C = A^2")]);
}

#[test]
fn a_logarithm_may_have_a_base() {
    let rust = "fn f(x: [f64; 2], g: f64, l: f64) -> [f64; 2] {\n    let two: f64 = 2.0;\n\
        [x[1], -two.log(2.0) * g / l * x[0].sin()]\n}";
    right_but_for("pendulum", "rs", rust, &[("log(2.0)", "log(3.0)")]);
    let python = "def f(t, y):\n    return [y[1], -math.log(3, 3) * g / l * math.sin(y[0])]";
    right_but_for("pendulum", "py", python, &[("3, 3", "3, 2")]);
}

#[test]
fn a_constant_for_a_group_of_parameters_is_no_slip() {
    let double = "def rhs(t, y, mu, l1, l2, g):
    th1, th2, w1, w2 = y
    s, c = sin(th1 - th2), cos(th1 - th2)
    a1 = (-mu*l1*w1**2*s*c - mu*l2*w2**2*s - g*sin(th1) + mu*g*sin(th2)*c)/(l1*(1 - mu*c**2))
    a2 = (l1*w1**2*s + mu*l2*w2**2*s*c + g*sin(th1)*c - g*sin(th2))/(l2*(1 - mu*c**2))
    return [w1, w2, a1, a2]";
    let cart = "def rhs(y, F, total_mass, ml, l, g):
    x, th, v, w = y
    x_ddot = (F + ml*sin(th)*(w**2 - g/l*cos(th)))/(total_mass - ml/l*cos(th)**2)
    theta_ddot = (g*sin(th) - x_ddot*cos(th))/l
    return [v, w, x_ddot, theta_ddot]";
    let valued = format!("mu = 0.25\n{}", double.replace("y, mu,", "y,"));
    let ratio = "w2 = 9.81/0.5\ndef f(y, m, l, g):\n    return [y[1], -w2*sin(y[0])]";
    for (name, text, (right, wrong)) in [
        ("point-double-pendulum", double, ("- g*sin(th1)", "+ g*sin(th1)")),
        ("point-double-pendulum", &valued, ("w1**2*s*c", "w1*s*c")),
        ("cart_pole", cart, ("w**2 -", "w**2 +")),
        ("pendulum", ratio, ("-w2", "w2")),
    ] {
        let report = check(&model(name), "py", text);
        assert_eq!(report.outcome, Outcome::Unreadable, "{text}\n{report}");
        let report = check(&model(name), "py", &text.replace(right, wrong));
        assert_eq!(report.outcome, Outcome::Wrong, "{wrong}\n{report}");
    }
    let mut focus = Focus::default();
    focus.meanings = vec![("mu".into(), "m2/(m1 + m2)".into())];
    let (model, source) = (model("point-double-pendulum"), Source::new("work.py", double));
    assert_eq!(verify_with(&model, &source, Options::default(), &focus).unwrap().outcome, Outcome::Correct);
}

#[test]
fn the_rate_of_an_input_called_w_is_no_acceleration() {
    let text = "w_dot = w.diff(t)\ntheta_ddot = -(g + w_ddot)*sin(theta)/l";
    let report = check(&model("kapitza"), "py", text);
    assert_eq!((lines(&report, Verdict::Correct), lines(&report, Verdict::Wrong)), (vec![2], vec![]), "{report}");
}

#[test]
fn a_decimal_may_stand_in_quotes() {
    let text = "def f(y):\n    return [y[1], sp.Rational(\"-0.5\")*2*g/l*sp.sin(y[0])]";
    right_but_for("pendulum", "py", text, &[("-0.5", "0.5")]);
}

#[test]
fn a_whole_number_is_one_only_in_its_own_block() {
    let text = "double g = 9.81, l = 0.7;\nint sum(int g) { int s = 0; for (int l = 0; l < g; l++) { s += l/2; } return s; }\n\
        double theta_ddot(double theta) { int two = 2; return -(g/2)/(l/2)*(3/two)*cos(theta - M_PI/2); }";
    right_but_for("pendulum", "c", text, &[("int two", "double two")]);
}

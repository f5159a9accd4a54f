//! Code that looks right as a formula, and that its language computes otherwise.

use qddot_verify::Outcome::{self, Correct, Unreadable, Wrong};

use super::{check, model};

#[track_caller]
fn assert_in_c(declarations: &str, acceleration: &str, outcome: Outcome, words: &str) {
    let text = format!(
        "{declarations}\nvoid rates(double theta, double *out) {{\n  double theta_ddot = {acceleration};\n  *out = theta_ddot;\n}}"
    );
    let report = check(&model("pendulum"), "c", &text);
    assert!(report.outcome == outcome && report.to_string().contains(words), "{text}\n{report}");
}

#[test]
fn a_macro_is_pasted_as_text() {
    for (macros, acceleration, outcome) in [
        ("#define INERTIA (m*l*l)", "-m*g*l*sin(theta)/INERTIA", Correct),
        ("#define INERTIA m*l*l", "-m*g*l*sin(theta)/(INERTIA)", Correct),
        ("#define INERTIA m*l*l", "-m*g*l*sin(theta)/INERTIA", Unreadable),
        ("#define INERTIA m*l*l\n#define J INERTIA", "m*g*l*sin(theta)/-J", Unreadable),
        ("#define PULL -g/l", "sin(theta)*PULL", Correct),
        ("#define SQ(x) x*x", "-g*SQ(l)*sin(theta)/pow(l, 3)", Correct),
        ("#define SQ(x) x*x", "-g*l*sin(theta)/SQ(l)", Unreadable),
        ("#define SQ(x) (x*x)", "-4*g*l*sin(theta)/SQ(2*l)", Correct),
        ("#define SQ(x) (x*x)", "-4*g*l*sin(theta)/SQ((l + l))", Correct),
        ("#define SQ(x) (x*x)", "-4*g*l*sin(theta)/SQ(l + l)", Unreadable),
        ("#define OVER(a, b) (a/b)", "OVER(-m*g*sin(theta), m*l)", Unreadable),
        ("#define OVER(a, b) (a/(b))", "OVER(-m*g*sin(theta), m*l)", Correct),
        ("#define ADD(a, b) a + b", "-ADD(g, g)*sin(theta)/(2*l)", Unreadable),
    ] {
        assert_in_c(macros, acceleration, outcome, if outcome == Correct { "" } else { "needs brackets" });
    }
}

#[test]
fn whole_numbers_round_down_whatever_they_are_called() {
    for declaration in ["#define TWO 2", "const int TWO = 2;", "#define TWO (1 + 1)"] {
        assert_in_c(declaration, "-1/TWO*2*g/l*sin(theta)", Wrong, "division of whole numbers");
        assert_in_c(declaration, "-1.0/TWO*2*g/l*sin(theta)", Correct, "");
    }
    assert_in_c("const double TWO = 2;", "-1/TWO*2*g/l*sin(theta)", Correct, "");
    assert_in_c("", "-g/l*(int)sin(theta)", Unreadable, "whole number");
    assert_in_c("long pull(double a) { long s = sin(a); return s; }", "-g/l*pull(theta)", Unreadable, "whole number");
    let python = "def f(t, y):\n    return [y[1], -float(g/l)*np.sin(y[int(0.0)])]";
    let outcome = |text: &str| check(&model("pendulum"), "py", text).outcome;
    assert_eq!([outcome(python), outcome(&python.replace("float", "int"))], [Correct, Unreadable]);
}

#[test]
fn a_keyword_that_changes_a_result_is_not_dropped() {
    let text = "def f(t, y):\n    A = np.array([0, 1, -g/l, 0]).reshape(2, 2, order='C')\n\
        \x20   return A @ np.array([np.sin(y[0]), y[1]])";
    let outcome = |text: &str| check(&model("pendulum"), "py", text).outcome;
    assert_eq!(outcome(text), Correct);
    assert_ne!(outcome(&text.replace("'C'", "'F'")), Correct);
}

#[test]
fn every_way_to_a_whole_number_cuts() {
    for half in ["(int)1/2", "1L/2L", "1u/2", "static_cast<int>(1)/2"] {
        assert_in_c("", &format!("-({half})*2*g/l*sin(theta)"), Wrong, "division of whole numbers");
    }
    for half in ["(double)1/2", "1.0L/2L", "1.f/2", "static_cast<double>(1)/2"] {
        assert_in_c("", &format!("-({half})*2*g/l*sin(theta)"), Correct, "");
    }
    for declarations in [
        "double pull(double a) { @ s; s = sin(a); return s; }",
        "double pull(double a) { @ s[1]; s[0] = sin(a); return s[0]; }",
        "double pull(double a) { @ s = 1; s *= sin(a); return s; }",
        "double pull(double a) { return static_cast<@>(sin(a)); }",
        "const @ g = 9.81;\ndouble pull(double a) { return sin(a); }",
    ] {
        assert_in_c(&declarations.replace('@', "int"), "-g/l*pull(theta)", Unreadable, "whole number");
        assert_in_c(&declarations.replace('@', "double"), "-g/l*pull(theta)", Correct, "");
    }
}

//! Every formula of a file is found, whatever its format and whatever goes wrong before it.

use qddot_model::Source;
use qddot_verify::{Options, Verdict, verify};

use crate::{check, expect, model};

/// The line and the verdict of each statement.
fn verdicts(extension: &str, text: &str) -> Vec<(usize, Verdict)> {
    check(&model("pendulum"), extension, text).lines.iter().map(|line| (line.line, line.verdict)).collect()
}

#[test]
fn nothing_hides_the_rest_of_a_file() {
    let before = [
        r"\newcommand{\fig}[2][]{\caption{#1}} \fig[for $\theta \in [0, \pi)$.]{a} $T = K$",
        r"\newcommand{\answer}[1]{#1} \answer{$T = K$",
        r"\newcommand{\broken}{ $T = K$",
        "\\[ T = K\nThen we have that",
        "$$ T = K\n\nThen we have that",
        "\\begin{equation} T = K\n\nThen we have that",
        "It costs 5$ and so we have $T = K$.",
        "\\newcommand{\\kin}{\\frac12 m l^2\n\n\\dot\\theta^2} $T = \\kin$",
        "\\newenvironment{eq}{\\begin{equation}}{\\end{equation}}\\begin{eq} T =\nK \\end{eq}",
        "\\beq\nT = \\frac12 m l^2\\dot\\theta^2\n\\eeq",
    ];
    for before in before {
        expect("pendulum", "tex", &[(&format!("{before}\n\\[ V = T \\]"), "iw")]);
    }
}

#[test]
fn formulas_in_odd_places_are_judged() {
    expect(
        "pendulum",
        "tex",
        &[
            (r"\begin{align} T &= K \\ \intertext{and since $T = V$} \end{align}", "iw"),
            (r"\[ T = K \footnote{or $T = V$} \]", "iw"),
            (r"So $(T = V)$, and \[ \left\{ T = K \right\} \]", "wi"),
            (r"$T$ = $\frac12 m l^2\dot\theta^2$, and V = $mgl\cos\theta$", "iw"),
            (r"The energy of the swinging bob is then $T$ = $m l^2\dot\theta^2$.", "w"),
            (r"\iffalse $T = K$ \else $T = V$ \fi \url{a%b} \ensuremath{T = K}", "wi"),
            (r"\begin{numcases}{} T = V \end{numcases}", "w"),
            (r"$q_i\,(i = 1, \dots, n)$", ""),
        ],
    );
}

#[test]
fn each_argument_of_a_macro_keeps_its_line() {
    let text = "\\newcommand{\\both}[2]{\\begin{align}\nT &= #1 \\\\\n#2\n\\end{align}}\n\\both{K}\n{V = T}";
    assert_eq!(verdicts("tex", text), [(5, Verdict::Correct), (6, Verdict::Wrong)]);
}

#[test]
fn chains_keep_to_their_rows_and_columns() {
    expect(
        "pendulum",
        "tex",
        &[
            (r"\begin{eqnarray} T &=& \frac12 m (l\dot\theta)^2 = K \\ V &=& U \\ & & + 0 \end{eqnarray}", "ii"),
            (r"\begin{align} T &= K & V &= U \\ &= \frac12 m l^2\dot\theta^2 & &= -mgl\cos\theta \end{align}", "iiii"),
            (r"\begin{align} T &= K & V &= U \\ & & &= K \end{align}", "iiw"),
            (r"\begin{align} L = & T + \cdots \\ & \cdots - V \end{align}", "i"),
            (r"\begin{align} & T = K \\ & (m + m) l \\ & + 0 = 2ml \end{align}", "ii"),
            ("\\[ T = \\frac12 ml^2\\dot\\theta^2\nV = -mgl\\cos\\theta \\]", "ii"),
        ],
    );
}

#[test]
fn lists_and_plain_formulas() {
    let items = "- T = 1/2 m l^2 θ'^2\n- V = m g l cos θ";
    expect("pendulum", "txt", &[(items, "iw"), ("- m g sin θ = m l θ''", "m"), ("The potential energy V = U", "i")]);
    expect(
        "pendulum",
        "md",
        &[
            (items, "iw"),
            ("* **Potential energy:** V = -m g l cos θ\n1. θ'' = g/l sin θ", "iw"),
            ("```\nT = ½ m l² θ̇²\nθ̈ = (g/l) sin θ\n```\nUse `dt = 0.01` and `V = -m g l cos θ` here.", "iwi"),
            ("The kinetic energy is T = m l^2 θ'^2 for the bob.\n\n| energy | V = -m g l cos θ |", "wi"),
            ("T = ½ m l<sup>2</sup> &theta;'<sup>2</sup>", "i"),
            (r"$$T = \\frac{1}{2} m l^2\\,\\dot\\theta^2$$", "i"),
            ("(label)=\n<img width=300 src=\"a.png\">\nSo {math}`T = V`.", "w"),
        ],
    );
}

#[test]
fn image_links() {
    let text = r#"![T](https://latex.codecogs.com/svg.latex?T%20%3D%20%5Cfrac%7B1%7D%7B2%7Dml%5E2%5Cdot%7B%CE%B8%7D%5E2)
<a href="https://www.codecogs.com/eqnedit.php?latex=V=U"><img src="https://latex.codecogs.com/gif.latex?V&space;=U" title="V = U"/></a>
<img src="https://render.githubusercontent.com/render/math?math=L=T%2BV&mode=display">

- ![V](https://latex.codecogs.com/gif.latex?\dpi{120}&space;\bg_white&space;V=mgl(1-cos\theta)&plus;0 "V = T")"#;
    let expected = [(1, Verdict::Correct), (2, Verdict::Correct), (3, Verdict::Wrong), (5, Verdict::Correct)];
    assert_eq!(verdicts("md", text), expected);
}

#[test]
fn restructured_text() {
    let text = "Title\n=====\n\nSo :math:`T =\nK`, not ``T = V``.\n\n.. math:: V = U\n   :label: v\n\n.. math::\n\n   \
        T &= V\n\n   L = T\n     - V\n\n.. code:: text\n\n   $T = V$\n\n.. a comment $T = V$\n";
    let expected = [(4, Verdict::Correct), (7, Verdict::Correct), (12, Verdict::Wrong), (14, Verdict::Correct)];
    assert_eq!(verdicts("rst", text), expected);
}

#[test]
fn a_notebook_is_marked_in_its_own_lines() {
    let text = r#"{"cells": [
        {"cell_type": "markdown", "source": ["$\\newcommand{\\w}{\\dot\\theta}$\n", "$$ T = K"]},
        {"cell_type": "code", "source": [], "outputs": [{"text": ["$T = V$"]}]},
        {"cell_type": "markdown", "source": [
            "\ud83d\ude00 $T = \\frac12 m l^2 \\w^2$\n",
            "$$V = -m g l \\sin \u03b8$$"]}]}"#;
    let report = check(&model("pendulum"), "ipynb", text);
    let found: Vec<_> = report.lines.iter().map(|line| (line.line, line.cell, line.verdict)).collect();
    assert_eq!(found, [(2, Some(1), Verdict::Correct), (5, Some(3), Verdict::Correct), (6, Some(3), Verdict::Wrong)]);
    assert_eq!(report.lines[2].marks[0].text, r"\\sin \u03b8");
    for (broken, reason) in [(&text[..90], "line 2"), ("{}", "no `cells`")] {
        let error = verify(&model("pendulum"), &Source::new("work.ipynb", broken), Options::default()).unwrap_err();
        assert!(error.to_string().contains(reason), "{error}");
    }
}

#[test]
fn an_equation_in_brackets_beside_a_line_is_judged() {
    let motion = r"\ddot\theta = -\frac{g}{l}\sin\theta";
    let cases = [
        (r"(V = -m g l \cos\theta)", "mi"),
        (r"(V = m g l \cos\theta)", "mw"),
        (r"(i = 1, 2)", "m"),
        (r"(t = 0)", "m"),
    ];
    for (remark, letters) in cases {
        expect("pendulum", "tex", &[(&format!(r"\[ {motion} \quad {remark} \]"), letters)]);
    }
}

#[test]
fn the_models_values_do_not_excuse_code_that_names_its_own() {
    let code = |rate: &str| format!("from math import *\ng=9.8;l=.5;m=1\ndef f(t,y):\n    return [y[1],{rate}]\n");
    assert!(verdicts("py", &code("-9.8*sin(y[0])")).contains(&(4, Verdict::Wrong)));
    assert!(!verdicts("py", &code("-g/l*sin(y[0])")).contains(&(4, Verdict::Wrong)));
}

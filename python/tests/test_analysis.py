"""Documents, analyses, generated code and reports, against the command and against known answers."""

import importlib.util
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import scipy.linalg

import qddot

Command = Callable[..., Any]


def test_derive_writes_what_the_command_does(command: Command) -> None:
    equations = qddot.load("cart_pole").derive(form="manipulator", steps=True)
    flags = ("derive", "cart_pole", "--form", "manipulator", "--steps")
    assert equations.latex() == command(*flags, "--format", "latex")
    assert str(equations) == command(*flags).rstrip()
    assert pickle.loads(pickle.dumps(equations)).markdown() == command(*flags, "--format", "markdown")
    assert equations._repr_markdown_().startswith("### Cart pole") and "<svg" in equations.figure().svg
    assert qddot.load("top").derive(reduce="phi, psi").latex() == command(
        "derive", "top", "--reduce=phi,psi", "--format=tex"
    )


def test_a_long_document_is_cut_short_in_a_notebook() -> None:
    shown = qddot.load("double_pendulum").derive(steps=True)
    shown._texts["markdown"] = shown.markdown().partition("[figure]:")[0] * 20
    assert len(shown._repr_markdown_()) < 21_000 and shown._repr_markdown_().count("$$") % 2 == 0


def test_a_model_s_words_are_never_run_as_python() -> None:
    attack = "open('written', 'w')"
    name = f"a\n{attack}\r{attack}\f{attack}\u2028{attack}"
    tables = {"name": name, "coordinates": ["exec"], "energy": {"kinetic": "exec'^2/2"}}
    assert str(qddot.load(tables).derive(steps=True).sympy()[0].lhs) == "Derivative(exec(t), (t, 2))"
    assert not Path("written").exists()


def test_the_analyses_give_the_command_s_json(command: Command) -> None:
    pole, flags = qddot.load("cart_pole"), ("--set", "theta=0.3", "--set", "x'=2", "--set", "F=1.5", "--json")
    assert pole.evaluate([0, 0.3, 2, 0], [1.5]).data == command("eval", "cart_pole", *flags)
    assert pole.linearize({"theta": 0.3, "x'": 2}, {"F": 1.5}).data == command("linearize", "cart_pole", *flags)
    assert qddot.load("rolling_disk").check().data == command("check", "rolling_disk", "--json")
    assert qddot.load("lever").equilibrium(solve="B").data == command("equilibrium", "lever", "--solve=B", "--json")
    assert qddot.load("rotating_hoop").equilibria().data == command("equilibrium", "rotating_hoop", "--all", "--json")


def test_modes_are_those_of_the_mass_and_the_stiffness() -> None:
    pendulum = qddot.load("double_pendulum", theta1=0)
    p: Any = pendulum.parameters
    stiffness = p["g"] * np.diag([p["m1"] * p["c1"] + p["m2"] * p["l1"], p["m2"] * p["c2"]])
    squares = scipy.linalg.eigh(stiffness, pendulum.evaluate().mass_matrix, eigvals_only=True)
    linear = pendulum.linearize()
    np.testing.assert_allclose(linear.frequencies**2, squares)
    np.testing.assert_allclose(np.sort(linear.eigenvalues.imag)[2:] ** 2, squares)
    np.testing.assert_allclose(pendulum.linearize(dt=0.1).A, scipy.linalg.expm(0.1 * linear.A), atol=1e-12)
    assert [x.shape for x in (linear.A, linear.B, linear.C, linear.D)] == [(4, 4), (4, 1), (0, 4), (0, 1)]
    assert "ω² = g/l" in str(qddot.load("pendulum").linearize_in_formulas(at_equilibrium=True, steps=True))


def test_a_state_off_the_constraints_is_refused_unless_it_is_assembled() -> None:
    pendulum, state = qddot.load("cartesian_pendulum", l=5), {"x": 3, "y": 8}
    with pytest.raises(qddot.NoSolutionError, match="breaks? the constraint"):
        pendulum.evaluate(state)
    with pytest.warns(qddot.Note, match="moved") as notes:
        values = pendulum.evaluate(state, assemble=True)
    assert np.hypot(values["x"], values["y"]) == pytest.approx(5) and notes[0].filename == __file__


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda m: m.derive("solve"), "did you mean `solved`"),
        (lambda m: m.derive(steps="yes"), "expected a boolean"),
        (lambda m: m.evaluate([1, 2, 3]), r"`state` must have the shape \(4,\), not \(3,\)"),
        (lambda m: m.evaluate({"thta": 1}), "did you mean `theta`"),
        (lambda m: m.evaluate({"theta": np.nan}), "finite"),
        (lambda m: m.evaluate()["thetaa''"], "did you mean `theta''`"),
        (lambda m: m.linearize(dt=-1), "dt|step"),
        (lambda m: m.compile("jacobian"), "did you mean `jacobians`"),
        (lambda m: m.generate("pyton"), "did you mean `python`"),
        (lambda m: m.generate("python", scalar="f32"), "for Rust and C"),
        (lambda m: m.compile(frames="nowhere"), "the option `frames`"),
        (lambda m: m.generate("model.jl"), "model.jl"),
        (lambda m: m.generate("model.c", target="rust"), "extension"),
        (lambda m: m.verify("\\ddot\theta = \frac{g}{l}"), "raw string"),
    ],
)
def test_a_wrong_argument_is_named(call: Callable[[qddot.Mechanism], object], words: str) -> None:
    with pytest.raises(qddot.InputError, match=words):
        call(qddot.load("cart_pole"))


def test_every_target_is_generated(root: Path, command: Command) -> None:
    pole = qddot.load(root / "models/cart_pole.toml")
    assert {"rust", "crate", "c", "python", "matlab"} <= set(qddot.Code.TARGETS)
    for target in qddot.Code.TARGETS:
        assert "accelerations" in str(pole.generate(target))
    assert not list(Path().iterdir())
    assert str(pole.generate("rust", "energy")) == command("generate", "cart_pole", "--with=energy")
    assert (
        sorted(pole.generate("pole.c").files) == sorted(path.name for path in Path().iterdir()) == ["pole.c", "pole.h"]
    )
    for _ in range(2):
        pole.generate("pole", target="crate")
    assert "accelerations" in Path("pole/src/lib.rs").read_text("utf-8")


def test_a_crate_stays_out_of_a_workspace_and_keeps_its_manifest() -> None:
    Path("Cargo.toml").write_text("[workspace]\n")
    pole, manifest = qddot.load("cart_pole"), Path("pole/Cargo.toml")
    pole.generate("pole", target="crate")
    manifest.write_text(edited := manifest.read_text() + "# mine\n")
    pole.generate("pole", "energy", target="crate")
    assert "[workspace]" in edited and manifest.read_text() == edited
    assert "fn energy" in Path("pole/src/lib.rs").read_text("utf-8")


@pytest.mark.parametrize(
    "text",
    [
        r"So we get \(\ddot\theta = -\frac{g}{l}\sin\theta\), as claimed.",
        "from math import sin\ndef f(t, y, g, l):\n    theta, omega = y\n    return [omega, -g/l*sin(theta)]\n",
    ],
)
def test_a_text_shows_its_format(text: str) -> None:
    assert qddot.load("pendulum").verify(text).complete


def test_generated_python_agrees_with_the_compiled_functions() -> None:
    pole = qddot.load("cart_pole")
    pole.generate("pole.py")
    spec: Any = importlib.util.spec_from_file_location("pole", "pole.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    states, inputs = np.random.default_rng(0).normal(size=(5, 4)), np.ones((5, 1))
    np.testing.assert_allclose(
        module.accelerations(0.0, states, inputs), pole.compile().accelerations(0, states, inputs)
    )


def test_generate_replaces_only_its_own_files() -> None:
    Path("pole.h").write_text("mine")
    with pytest.raises(qddot.FileError, match="did not write it"):
        qddot.load("cart_pole").generate("pole.c")
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]


@pytest.mark.parametrize(
    "form",
    ["{}", "So ${}$, as claimed.", "Hence\n\\begin{{equation}}\n{}\n\\end{{equation}}\nas claimed.", "\n    {}\n    "],
)
def test_verify_reads_text_as_it_is_typed(form: str) -> None:
    pendulum = qddot.load("pendulum")
    assert pendulum.verify(form.format(r"\ddot\theta = -\frac{g}{l}\sin\theta"))
    report = pendulum.verify(form.format(r"\ddot\theta = \frac{g}{l}\sin\theta"))
    assert not report and [line["slip"] for line in report.wrong] == ["sign"]
    assert "&lt;mark&gt;" in pickle.loads(pickle.dumps(report))._repr_html_()


@pytest.mark.parametrize(
    "form",
    [
        'def rates(t, y):\n    return [y[1], {}g / l * sin(y[0])]\n\nplt.ylabel("$x$")',
        "function dy = rates(t, y)\ndy = [y(2); {}g / l * sin(y(1))];\nend",
        "So\n\n.. math::\n\n   \\ddot\\theta = {}(g/l) \\sin\\theta\n",
    ],
)
def test_verify_knows_pasted_code_and_markup(form: str) -> None:
    pendulum = qddot.load("pendulum")
    assert [pendulum.verify(form.format(sign)).outcome for sign in ("-", "")] == ["correct", "wrong"]


def test_verify_reads_files_and_functions(root: Path, command: Command) -> None:
    path = root / "examples/derivations/double_pendulum.txt"
    pendulum = qddot.load("double_pendulum")
    assert pendulum.verify(path).data == command("verify", "double_pendulum", str(path), "--json")
    assert pendulum.verify(str(path), lines=range(1, 9)).correct and not pendulum.verify(path, lines=9).correct
    assert qddot.verify(root / "examples/derivations/bead.md").correct
    with pytest.raises(FileNotFoundError):
        pendulum.verify("homework.tex")

    def slopes(t: float, y: list[float], g: float, l: float) -> list[float]:
        theta, omega = y
        return [omega, -g * l * np.sin(theta)]

    assert qddot.load("pendulum").verify(slopes).outcome == "wrong"

"""Checks what `qddot derive` prints with the programs that it is meant for.

Usage: check_derive.py QDDOT MODEL...

Each LaTeX document must compile with no overfull line. Each SymPy script must run, hold at the accelerations that
`qddot eval` finds, and fail to hold if one of them is changed.
"""

import contextlib
import io
import json
import random
import re
import runpy
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef, UndefinedFunction

FORMS = ["equations", "matrices", "manipulator", "solved"]
VARIANTS = [["--form", form, *steps] for form in FORMS for steps in ([], ["--steps"])] + [["--short", "--fold"]]
# Not every model has these forms.
WHERE_POSSIBLE = [["--form", "hamiltonian", "--steps"], ["--use-energy"]]
LISTS = ["equations", "kinematics", "constraints", "state_equations", "outputs"]


def run(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def latex_faults(qddot: str, model: str) -> list[str]:
    """Starting TeX is the slow part, so the variants share one run, each on pages of its own."""
    documents = [run(qddot, "derive", model, "--standalone", *variant) for variant in VARIANTS]
    for variant in WHERE_POSSIBLE:
        command = [qddot, "derive", model, "--standalone", "--number", *variant]
        attempt = subprocess.run(command, check=False, capture_output=True, text=True)
        if attempt.returncode not in (0, 1):
            return [f"{' '.join(variant)}: {attempt.stderr}"]
        documents += [attempt.stdout] if attempt.returncode == 0 else []
    preamble = documents[0].split(r"\begin{document}")[0]
    bodies = [
        document.removeprefix(preamble + r"\begin{document}").replace(r"\end{document}", "") for document in documents
    ]
    source = preamble + r"\begin{document}" + "\\clearpage\n".join(bodies) + r"\end{document}"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "all.tex").write_text(source)
        command = ["pdflatex", "-draftmode", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
        result = subprocess.run(command, cwd=folder, check=False, capture_output=True, errors="replace")
    faults = re.findall(r"^(?:!|Overfull|Missing character).*", result.stdout, re.MULTILINE)
    return faults or ([] if result.returncode == 0 else ["pdflatex failed"])


def name_of(unknown: Any) -> str:
    """The model's name for a symbol, a function of time or a derivative of one."""
    if isinstance(unknown, sp.Derivative):
        return name_of(unknown.expr) + "'" * int(unknown.derivative_count)
    return str(unknown.name)


def residuals(script: dict[str, Any], numbers: dict[str, float]) -> list[float]:
    """The error of each equation, relative to the size of its sides or to 1."""
    known = dict(numbers)

    def value(expression: Any) -> float:
        if isinstance(expression, (sp.Symbol, sp.Derivative, AppliedUndef)):
            return known[name_of(expression)]
        if not expression.args:
            return float(expression)
        return float(expression.func(*(sp.Float(value(part), 17) for part in expression.args)))

    for symbol, expression in [*script["values"].items(), *script.get("terms", {}).items()]:
        known[name_of(symbol)] = value(sp.sympify(expression))
    sides = [(value(equation.lhs), value(equation.rhs)) for name in LISTS for equation in script.get(name, [])]
    return [abs(left - right) / (1 + abs(left) + abs(right)) for left, right in sides]


def evaluated(qddot: str, model: str) -> tuple[dict[str, float], list[str], list[str]]:
    """All that `qddot eval` finds where nothing is zero by chance, and the names of q'' and of u'."""
    start = json.loads(run(qddot, "eval", model, "--assemble", "--json"))
    script = loaded(qddot, model, [])
    rates = [name + "'" for name in start["coordinates"]]
    derivatives = {name_of(part) for equation in script["equations"] for part in equation.atoms(sp.Derivative)}
    kinematics = {name_of(part) for row in script.get("kinematics", []) for part in row.rhs.atoms(AppliedUndef)}
    speeds = sorted(name for name in kinematics - set(start["coordinates"]) if name + "'" in derivatives)
    draw = random.Random(1)
    settings = [f"--set={name}={start['values'][name] + draw.uniform(0.02, 0.1)}" for name in start["coordinates"]]
    settings += [f"--set={name}={draw.uniform(0.5, 1)}" for name in speeds or rates]
    state = json.loads(run(qddot, "eval", model, *settings, "--set=t=0.3", "--assemble", "--json"))
    return ({"t": 0.3, **state["values"]}, [name + "'" for name in rates], [name + "'" for name in speeds])


def loaded(qddot: str, model: str, variant: list[str], name: str = "script") -> dict[str, Any]:
    """The variables of the SymPy script, once it has been run as the module `name`."""
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "script.py"))
        run(qddot, "derive", model, "--format", "sympy", *variant, "-o", path)
        return runpy.run_path(path, run_name=name)


def sympy_faults(qddot: str, model: str) -> list[str]:
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed):
        whole = loaded(qddot, model, [], "__main__")
    if " = " not in printed.getvalue():
        return ["the script prints no equation"]
    if "impacts" in whole or any(isinstance(value, UndefinedFunction) for value in whole.values()):
        # Numbers from `eval` say nothing of other modes or of an unspecified function, so these only have to run.
        for variant in VARIANTS:
            loaded(qddot, model, variant)
        return []
    numbers, accelerations, speed_rates = evaluated(qddot, model)
    faults = []
    for variant in VARIANTS:
        script = loaded(qddot, model, variant)
        if not max(residuals(script, numbers)) < 1e-8:
            faults.append(f"{' '.join(variant)}: the equations do not hold")
        unknown = (accelerations if "manipulator" in variant else speed_rates or accelerations)[-1]
        if not max(residuals(script, {**numbers, unknown: 2 * abs(numbers[unknown]) + 100})) > 1e-4:
            faults.append(f"{' '.join(variant)}: the equations hold for a wrong {unknown}")
    return faults


def faults_of(job: tuple[str, str]) -> list[str]:
    return latex_faults(*job) + sympy_faults(*job)


def main() -> int:
    qddot, *models = sys.argv[1:]
    failed = False
    with ProcessPoolExecutor(2) as pool:
        for model, faults in zip(models, pool.map(faults_of, [(qddot, model) for model in models]), strict=True):
            print(model, "\n    ".join(["FAILED", *faults[:10]]) if faults else "ok", flush=True)
            failed |= bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

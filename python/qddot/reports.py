"""Checking a derivation."""

from __future__ import annotations

import inspect
import json
import os
import re
import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _core, _values
from ._sympy import Printer, is_sympy
from .display import FilePath, framed, write
from .errors import InputError, MissingFileError

Lines = int | range | tuple[int, int | None]

_FROM_SYMPY = "equations.txt"

# The extension for a text: that of the first sign which it shows. The playground goes by the same signs.
_KINDS = (
    ("ipynb", r'\A\s*\{[^{]*"(cells|metadata)"'),
    ("tex", r"\\documentclass|\\begin\{document\}"),
    ("rst", r"^\.\. math::|:math:`"),
    ("md", r"^(#+ |```).*\n[\s\S]*\$"),
    ("py", r"^(def \w+\(|import \w|from [\w.]+ import )"),
    ("rs", r"^[ \t]*(pub )?fn \w+[(<]"),
    ("c", r"^(#include|(static )?(void|double|float) \w+\()"),
    ("m", r"^(function\b.*\(|syms )"),
    ("tex", r"\\begin\{(equation|align|gather|eqnarray|multline)|\\\[|\\\("),
    ("md", r"\$"),
    ("txt", ""),
)


class Report:
    """A verdict on each statement of a derivation. A notebook shows it marked up, and `print` gives plain text.

    It is true if the work is correct, so `assert mechanism.verify(...)` serves in a test.

    Attributes:
        outcome: `correct`, `wrong`, `unreadable`, or `empty` if there was nothing to judge.
        correct: Whether all was read, something was judged, and nothing is wrong.
        complete: Whether the correct statements determine every acceleration.
        lines: A dictionary for each statement, with its `line` and `verdict`, and for a wrong one the `hint`, the
            `slip` and the `correction`.
        data: All of it, with the keys of the command's JSON.
        html: The report as a page.
    """

    def __init__(self, data: str, text: str, html: str) -> None:
        self.data: dict[str, Any] = json.loads(data)
        self.outcome: str = self.data["outcome"]
        self.correct: bool = self.outcome == "correct"
        self.complete: bool = self.data["complete"]
        self.lines: list[dict[str, Any]] = self.data["lines"]
        self.html, self._text = html, text

    @property
    def wrong(self) -> list[dict[str, Any]]:
        """Those of the `lines` that are wrong."""
        return [line for line in self.lines if line["verdict"] == "wrong"]

    def save(self, path: FilePath) -> None:
        """Writes the page to a file."""
        write(path, self.html)

    def __bool__(self) -> bool:
        return self.correct

    def _repr_html_(self) -> str:
        style = "<style>body { background: #fff } main { padding: 4px } h1 { display: none }</style></head>"
        return framed(self.html.replace("</head>", style, 1), "The verdict on each statement", None)

    def __repr__(self) -> str:
        return self._text.rstrip()


def verify(
    derivation: Any,
    *,
    format: str | None = None,
    lines: Lines | None = None,
    section: str | None = None,
    let: Mapping[str, Any] | None = None,
    all: bool = False,
) -> Report:
    """Judges a derivation against its own energies, with no model. That checks its algebra, and not its physics.

    The arguments are those of `Mechanism.verify`.
    """
    return judge(None, Printer(), derivation, format, lines, section, let, all, fold=False)


def judge(
    mechanism: _core.Mechanism | None,
    printer: Printer,
    derivation: Any,
    format: str | None,
    lines: Lines | None,
    section: str | None,
    let: Mapping[str, Any] | None,
    unfolded: bool,
    fold: bool,
) -> Report:
    name, text = _source(derivation, printer)
    span = (
        (lines, lines)
        if isinstance(lines, int)
        else (lines.start, lines.stop - 1)
        if isinstance(lines, range)
        else lines
    )
    meanings = [(printer.name(key), _values.formula(x, f"`{key}`", printer)) for key, x in (let or {}).items()]
    if mechanism is not None and name == _FROM_SYMPY:
        meanings = list((_multipliers(mechanism, text or "") | dict(meanings)).items())
    how = _values.options(format=format, fold=bool(fold), lines=span, section=section, meanings=meanings)
    data, brief, full, page = _core.verify(mechanism, name, text, how)
    return Report(data, full if unfolded else brief, page)


def _multipliers(mechanism: _core.Mechanism, text: str) -> dict[str, str]:
    """`LagrangesMethod` calls its multipliers `lam1`, `lam2` and so on, and gives them the other sign."""
    about = json.loads(mechanism.describe())
    own = [*about["states"], *about["inputs"], *(parameter["name"] for parameter in about["parameters"])]
    if not (used := set(re.findall(r"\blam\d+\b", text)).difference(own)):
        return {}
    [findings], _ = mechanism.ask(_values.options(topic="check", assemble=True), ["json"])
    names = enumerate(json.loads(findings)["constraints"], start=1)
    return {f"lam{i}": f"-lambda_{name}" for i, name in names if f"lam{i}" in used}


def _source(derivation: Any, printer: Printer) -> tuple[str, str | None]:
    """A file's name; or a text, with a name whose extension says how it is written."""
    if isinstance(derivation, os.PathLike) or (isinstance(derivation, str) and not re.search(r"[=\n≈]", derivation)):
        if os.path.exists(path := os.fspath(derivation)):
            return path, None
        if isinstance(derivation, os.PathLike) or re.search(r"\.[A-Za-z]\w{0,7}$", path):
            raise MissingFileError(f"there is no file {path}", f"the current folder is {os.getcwd()}")
    if isinstance(derivation, str):
        if escape := re.search(r"[\a\b\f\v]|\t(?=heta|au|frac|an|ext|imes)|\r(?=ho|ight)", derivation):
            message = f"the text holds {escape[0]!r}, which Python has made of a LaTeX command"
            raise InputError(message, 'write it as a raw string, as in r"\\ddot\\theta = ..."')
        text = textwrap.dedent(derivation).removeprefix("\n")
        return "derivation." + next(kind for kind, sign in _KINDS if re.search(sign, text, re.MULTILINE)), text
    if inspect.isfunction(derivation):
        try:
            return f"{derivation.__name__}.py", textwrap.dedent(inspect.getsource(derivation))
        except OSError:
            advice = "define it in a file or a notebook, or give its text"
            raise InputError(f"Python has not kept the source of `{derivation.__name__}`", advice) from None
    if isinstance(derivation, (list, tuple)) and all(isinstance(line, str) for line in derivation):
        return _source("\n".join(derivation) + "\n", printer)
    if is_sympy(derivation) or isinstance(derivation, (list, tuple, np.ndarray, Mapping)):
        return _FROM_SYMPY, "\n".join(printer.statements(derivation))
    raise TypeError(f"a derivation is text, a path, a function or SymPy's equations, not {type(derivation).__name__}")

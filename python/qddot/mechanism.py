"""A mechanism, and everything that can be asked of it."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from . import _core, _values
from ._sympy import Printer
from ._values import Array, ByName, Names, Value, Values
from .analysis import Check, Equilibria, Equilibrium, Evaluation, LinearFormulas, Linearization
from .code import Code
from .display import FilePath
from .documents import Answer, Derivation
from .errors import InputError, RunError, listing
from .functions import Compiled
from .reports import Lines, Report, judge
from .simulation import Drive, Inputs, Run, Sweep, axis

Settings = Mapping[Any, Value] | Iterable[str | tuple[Any, Value]]
A = TypeVar("A", bound=Answer)


def as_settings(settings: Settings | None, values: Mapping[str, Value], printer: Printer) -> list[str]:
    """`NAME=VALUE` for each of a dictionary, or of a list of pairs or of such texts, and then for each keyword."""
    given = _values.by_name(settings)
    listed = [given] if isinstance(given, (str, Mapping)) else [] if given is None else list(given)
    texts = []
    for entry in (*listed, values):
        named = dict([entry]) if isinstance(entry, tuple) else entry
        if not isinstance(named, (str, Mapping)):
            raise InputError(f"the setting {entry!r} has no name", 'give a dictionary, as in `{"m": 2}`')
        texts += [named] if isinstance(named, str) else _values.settings(named, (), "the settings", printer)
    return texts


class Mechanism:
    """A mechanism that has been read and checked, from `load`, `loads` or `from_sympy`.

    It never changes, so threads can share it. It pickles with the files that it was read from.

    Where a method takes a `state` or `inputs`, give the whole vector, or a dictionary with the values that differ from
    the model's: `{"theta": "30*deg", "theta'": 1}`. Without a `state`, it is the `initial_state`.
    """

    def __init__(self, core: _core.Mechanism, printer: Printer) -> None:
        self._core, self._printer = core, printer
        self._about: dict[str, Any] = json.loads(core.describe())

    @property
    def name(self) -> str:
        """The model's `name`, or else the stem of its file."""
        return str(self._about["name"])

    @property
    def source(self) -> str:
        """The text that it was read from, without the settings. After `from_sympy`, this is a model file to keep."""
        return str(self._about["source"])

    @property
    def notes(self) -> list[str]:
        """The remarks that were made in reading it."""
        return list(self._about["notes"])

    @property
    def coordinate_names(self) -> list[str]:
        """The generalized coordinates."""
        return list(self._about["coordinates"])

    @property
    def state_names(self) -> list[str]:
        """The entries of a state: the coordinates, then their rates or the speeds, then the first-order states."""
        return list(self._about["states"])

    @property
    def input_names(self) -> list[str]:
        """The inputs, with any derivatives of them that the equations need."""
        return list(self._about["inputs"])

    @property
    def parameters(self) -> dict[str, float | None]:
        """The value of each parameter, or None if it has none."""
        values = ((parameter["name"], parameter["value"]) for parameter in self._about["parameters"])
        return ByName(values, "parameter", "`with_settings` gives the mechanism with other values")

    @property
    def initial_state(self) -> Array:
        """The state that the model starts in, moved the least distance onto the constraints."""
        return np.array(self._start[0], dtype=np.float64)

    @property
    def initial_inputs(self) -> Array:
        """What the inputs' laws give at the `initial_state`."""
        return np.array(self._start[1], dtype=np.float64)

    @cached_property
    def _start(self) -> tuple[list[float], list[float]]:
        return self._core.start()

    def with_settings(self, settings: Settings = (), /, **values: Value) -> Mechanism:
        """The same mechanism with other parameters, initial values or laws, given as to `load`. It reads no file."""
        return Mechanism(self._with(as_settings(settings, values, self._printer)), self._printer)

    def derive(
        self,
        form: str | None = None,
        *,
        steps: bool = False,
        short: bool = False,
        fold: bool = False,
        number: bool = False,
        reduce: Names = (),
        use_energy: bool = False,
        closed: Names | None = None,
    ) -> Derivation:
        """The equations of motion. A notebook typesets them, and they have `.latex()` and `.sympy()`.

        Args:
            form: `equations`, `matrices`, `manipulator`, `solved` or `hamiltonian`.
            steps: Shows the worked solution that leads to them.
            short: Writes sines and cosines as s1, c1, s12.
            fold: Shows parameters by their values.
            number: Numbers the equations.
            reduce: Cyclic coordinates to eliminate by Routh's method.
            use_energy: Solves a system with one freedom without its rate, which the initial energy gives.
            closed: Solves for the mode in which these stops are closed and these frictions stick.
        """
        style = {"steps": steps, "short": short, "fold": fold, "number": number, "use_energy": use_energy}
        mode = None if closed is None else self._names(closed)
        return self._ask(Derivation, "derive", [], form=form, reduce=self._names(reduce), closed=mode, **style)

    def evaluate(
        self,
        state: Values | None = None,
        inputs: Values | None = None,
        *,
        t: Value | None = None,
        assemble: bool = False,
    ) -> Evaluation:
        """The accelerations, multipliers, outputs and energies at one state. For many states, `compile`.

        Inputs that are not given follow their laws. With `assemble`, the state first moves onto the constraints.
        """
        return self._ask(Evaluation, "evaluate", self._at(state, inputs, t), assemble=assemble or state is None)

    def check(self) -> Check:
        """The degrees of freedom, the kind of each constraint, and what is conserved."""
        return self._ask(Check, "check", [], assemble=True)

    def equilibrium(
        self, state: Values | None = None, inputs: Values | None = None, *, solve: Names = (), reduce: Names = ()
    ) -> Equilibrium:
        """A state of rest, searched for from `state`.

        Args:
            state: The guess, and the values of the coordinates that are not unknowns.
            inputs: Values or laws for the inputs.
            solve: The unknowns: coordinates, parameters, inputs or first-order states. By default they are the
                coordinates and those states. The torques that hold a pose are `solve=mechanism.input_names`.
            reduce: Cyclic coordinates to eliminate first, so that it finds a steady motion.
        """
        settings = self._at(state, inputs, None)
        return self._ask(Equilibrium, "equilibrium", settings, solve=self._names(solve), reduce=self._names(reduce))

    def equilibria(self, *, reduce: Names = ()) -> Equilibria:
        """Every state of rest, with when it exists and when it is stable; with `reduce`, every steady motion."""
        return self._ask(Equilibria, "equilibria", [], reduce=self._names(reduce))

    def linearize(
        self,
        state: Values | None = None,
        inputs: Values | None = None,
        *,
        t: Value | None = None,
        at_equilibrium: bool = False,
        states: Names = (),
        reduce: Names = (),
        dt: float | None = None,
        assemble: bool = False,
    ) -> Linearization:
        """A, B, C and D about a state, with the eigenvalues and the modes.

        Args:
            state: The operating point.
            inputs: The inputs there. They are held, and not fed back.
            t: The time there.
            at_equilibrium: Moves to the nearest equilibrium first.
            states: The entries of x. Fewer than all will do, if the rest do not feed back into them.
            reduce: Cyclic coordinates to eliminate first, keeping their momenta.
            dt: Gives A and B for a step of this length, with the inputs held over it.
            assemble: Moves the state onto the constraints first.
        """
        about = self._about_point(state, at_equilibrium, states, reduce, assemble)
        step = None if dt is None else _values.number(dt, "`dt`")
        return self._ask(Linearization, "linearize", self._at(state, inputs, t), dt=step, **about)

    def linearize_in_formulas(
        self,
        state: Values | None = None,
        inputs: Values | None = None,
        *,
        steps: bool = False,
        at_equilibrium: bool = False,
        states: Names = (),
        reduce: Names = (),
        assemble: bool = False,
    ) -> LinearFormulas:
        """What `linearize` gives, as formulas, for which the parameters need no values.

        With `steps`, it works out small oscillations: M, K, the determinant, the frequencies and the mode shapes.
        """
        about = self._about_point(state, at_equilibrium, states, reduce, assemble)
        return self._ask(LinearFormulas, "linearize_in_formulas", self._at(state, inputs, None), steps=steps, **about)

    def compile(
        self, *functions: Names, frames: Names = (), closed: Names = (), method: str = "rk4", fold: bool = False
    ) -> Compiled:
        """Fast functions to call on one state or on arrays of states. It needs no compiler.

        Args:
            functions: What to add to `accelerations` and `derivative`: any of `energy`, `outputs`, `multipliers`,
                `mass_matrix`, `coriolis`, `gravity`, `inverse_dynamics`, `jacobians`, `regressor`, `momenta`, `step`,
                `step_jacobians`, `gaps` and `impacts`.
            frames: Bodies or points. Each gets a function `frame_NAME`, with its pose, Jacobian and bias.
            closed: Stops that are closed and frictions that stick. All others are open, and slide.
            method: How `step` integrates: `rk4` or `semi-implicit-euler`.
            fold: Puts the parameters' values into the code, after which they cannot change.
        """
        return Compiled(self._core, self._printer, self._request(functions, frames, closed, method, fold, "f64", False))

    def generate(
        self,
        output: FilePath,
        *functions: Names,
        target: str | None = None,
        frames: Names = (),
        closed: Names = (),
        method: str = "rk4",
        fold: bool = False,
        scalar: str = "f64",
        single_file: bool = False,
    ) -> Code:
        """The functions of `compile` as source code, which needs nothing of this package.

        Args:
            output: A file to write, whose extension names the language: `model.py`, `model.m`, `model.c` or
                `model.rs`. Or one of the targets `python`, `matlab`, `c`, `rust` and `crate`: then nothing is written.
            functions: As for `compile`, and so are `frames`, `closed`, `method` and `fold`.
            target: The target for a file whose extension does not name it, or `crate` for a folder.
            scalar: `f32` or `f64`: the type of C, and the default type of Rust.
            single_file: Writes Rust that depends on no crate.
        """
        request = self._request(functions, frames, closed, method, fold, scalar, single_file)
        if target is None and isinstance(output, str) and output.isidentifier():
            return Code(_core.Code(self._core, request, output, None))
        code = Code(_core.Code(self._core, request, target, os.fspath(output)))
        if code.target != "crate":
            code.save()
        return code

    def simulate(
        self,
        until: Value | None = None,
        *,
        state: Values | None = None,
        inputs: Inputs | None = None,
        period: float | None = None,
        hold: bool = False,
        every: Value | None = None,
        stop_when: Any = (),
        method: str = "adaptive",
        dt: Value | None = None,
        tolerance: float | None = None,
        longest_step: Value | None = None,
        max_steps: Value | None = None,
    ) -> Run:
        """Integrates the motion. A time may be a formula in the parameters: `until="2*pi*sqrt(l/g)"`.

        Args:
            until: The time of the last row. By default it is 10 after the start, or the end of the samples.
            state: The start, which is moved onto the constraints.
            inputs: What replaces the inputs' laws: a function of `(t, state)` that gives them all; a file of samples;
                or a dictionary with a number, a formula, such a function or samples for each, and the samples' times
                under `t`. A function is called at trial states too, so it must have no memory, unless there is a
                `period`.
            period: Makes the functions a digital controller: each is called once in this time, in order, and what it
                gives is held.
            hold: Holds each sample until the next, instead of interpolating.
            every: The time between rows. By default it gives up to 1000.
            stop_when: A condition that ends the run, such as `"h < 0"`, or a list of them.
            method: `adaptive`, `dop853` or `radau`; or with `dt`, `rk4` or `symplectic`.
            dt: The step of `rk4` or `symplectic`.
            tolerance: The error allowed in one adaptive step, by default 1e-9.
            longest_step: No adaptive step is longer.
            max_steps: The run fails as soon as its pace shows that it needs more, by default 1e9.

        Raises:
            RunError: The motion blew up or met a singularity. Its `run` has the rows so far.
        """
        drive = Drive(inputs, self.input_names, self._printer)
        if (period is not None and not drive.laws) or (hold and drive.table is None):
            raise InputError("`period` is for inputs that Python functions give, and `hold` is for samples")
        times = {"until": until, "every": every, "dt": dt, "longest_step": longest_step, "max_steps": max_steps}
        sampling = {"hold": hold, "period": None if period is None else _values.number(period, "`period`")}
        request = self._integration(times, stop_when, method, tolerance, table=drive.table, sweep=[], **sampling)
        run = Run(self._with(self._at(state, None, None) + drive.settings), self._printer, request, drive)
        if run._fault is not None:
            error = RunError(f"the run failed {run._fault}", "the rows so far are in this error's `run`")
            error.run = run
            raise error
        return run

    def sweep(
        self,
        axes: Mapping[Any, tuple[Value, Value, int] | Sequence[float] | Array],
        until: Value | None = None,
        *,
        stop_when: Any = (),
        method: str = "adaptive",
        dt: Value | None = None,
        tolerance: float | None = None,
        longest_step: Value | None = None,
        max_steps: Value | None = None,
        threads: int | None = None,
    ) -> Sweep:
        """Makes a run for each point of a grid, on all cores or so many `threads`, and keeps the last row of each.

        `axes` has the first value, the last and the count for each parameter, initial value or constant input that
        varies: `{"theta": (0.1, "pi", 100)}`. A list or an array holds the values themselves, evenly spaced. The other
        arguments are those of `simulate`.
        """
        if not axes:
            raise InputError("a sweep needs an axis", 'as in `{"theta": (0, 1, 11)}`')
        grid = [axis(self._printer.name(name), span, self._printer) for name, span in axes.items()]
        times = {"until": until, "dt": dt, "longest_step": longest_step, "max_steps": max_steps}
        request = self._integration(times, stop_when, method, tolerance, sweep=grid, hold=False)
        return Sweep(self._core, self._printer, request, _values.thread_count(threads))

    def verify(
        self,
        derivation: Any,
        *,
        format: str | None = None,
        lines: Lines | None = None,
        section: str | None = None,
        let: Mapping[str, Any] | None = None,
        fold: bool = False,
        all: bool = False,
    ) -> Report:
        r"""Judges each statement of a hand derivation, and names the wrong term.

        Args:
            derivation: Text or a file in any `format`, such as `r"\ddot\theta = ..."`; a Python function; or from
                SymPy an equation, an expression that equals zero, a list or matrix of those, or the dictionary that
                `solve` gives.
            format: `text`, `latex`, `markdown`, `rst`, `notebook`, `python`, `matlab`, `c` or `rust`, if the text or
                the file's extension does not show it.
            lines: Judges only the statements that start on this line, in this `range`, or from (first, last).
            section: Judges only what is under this heading, or in this function.
            let: What names of the derivation stand for: `{"x_1": "theta"}`.
            fold: Gives the parameters their values, and judges decimals to the digits written.
            all: Lists given statements and asides in the text too.
        """
        return judge(self._core, self._printer, derivation, format, lines, section, let, all, fold)

    def _names(self, given: Names) -> list[str]:
        return _values.names(given, self._printer)

    def _with(self, settings: list[str]) -> _core.Mechanism:
        return self._core.with_settings(settings) if settings else self._core

    def _at(self, state: Values | None, inputs: Values | None, t: Value | None) -> list[str]:
        return [
            *_values.settings(state, self.state_names, "`state`", self._printer),
            *_values.settings(inputs, self.input_names, "`inputs`", self._printer),
            *_values.settings(None if t is None else {"t": t}, (), "`t`", self._printer),
        ]

    def _ask(self, answer: type[A], topic: str, settings: list[str], **options: object) -> A:
        return answer(self._with(settings), self._printer, _values.options(topic=topic, **options))

    def _about_point(
        self, state: Values | None, at_equilibrium: bool, states: Names, reduce: Names, assemble: bool
    ) -> dict[str, object]:
        about = {"states": self._names(states), "reduce": self._names(reduce), "at_equilibrium": at_equilibrium}
        return about | {"assemble": assemble or (state is None and not at_equilibrium)}

    def _request(
        self,
        functions: Iterable[Names],
        frames: Names,
        closed: Names,
        method: str,
        fold: bool,
        scalar: str,
        single: bool,
    ) -> str:
        names = [
            name for some in functions for name in self._names(some) if name not in ("accelerations", "derivative")
        ]
        lists = {"functions": names, "frames": self._names(frames), "closed": self._names(closed)}
        return _values.options(**lists, method=method, fold=fold, scalar=scalar, single_file=single)

    def _integration(
        self, times: Mapping[str, Value | None], stop_when: Any, method: str, tolerance: float | None, **more: object
    ) -> str:
        texts = {key: _values.formula(x, f"`{key}`", self._printer) for key, x in times.items() if x is not None}
        conditions = [stop_when] if isinstance(stop_when, str) or not isinstance(stop_when, Iterable) else stop_when
        stops = [self._printer.condition(x) for x in conditions]
        allowed = None if tolerance is None else _values.number(tolerance, "`tolerance`")
        return _values.options(**texts, stop_when=stops, method=method, tolerance=allowed, **more)

    def __repr__(self) -> str:
        values = (name if x is None else f"{name} = {x:.6g}" for name, x in self.parameters.items())
        rows = {"state": self.state_names, "inputs": self.input_names, "parameters": values}
        return "\n".join([f"Mechanism {self.name}", *(f"  {key + ':':12}{listing(x)}" for key, x in rows.items())])

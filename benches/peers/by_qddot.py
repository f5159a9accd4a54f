"""The qddot command, and the Rust that it generates."""

from __future__ import annotations

import json
import os
import re
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

import workloads
from native import ROOT, SOURCES, WORK, Driver, Usage, folder, usage
from workloads import Planar, Workload

QDDOT = Path(os.environ.get("QDDOT", ROOT / "target" / "release" / "qddot"))
NATIVE = "-Ctarget-cpu=native"


def model_file(workload: Workload) -> Path:
    path = folder(workload.name) / f"{workload.name}.toml"
    path.write_text(workload.toml())
    return path


def _generate(workload: Workload) -> list[str | Path]:
    return [QDDOT, "generate", model_file(workload), *([] if isinstance(workload, Planar) else ["--fold"])]


def _json(command: list[str | Path]) -> Any:
    return json.loads(subprocess.run([*command, "--json"], capture_output=True, check=True).stdout)


def operations(workload: Workload) -> int:
    counts = _json([*_generate(workload), "--stats"])["operations"]["accelerations"]
    return sum(int(counts[kind]) for kind in ("add", "mul", "div", "sqrt"))


def generation(workload: Workload) -> Usage:
    return usage(_generate(workload))


def derivation(workload: Workload) -> Usage:
    return usage([QDDOT, "derive", model_file(workload), "--format", "latex"])


def bicycle() -> dict[str, Usage]:
    """What each command takes on the Whipple bicycle. `verify` is given the equations that `derive` prints."""
    model, equations = ROOT / "models" / "bicycle.toml", folder("bicycle") / "equations.txt"
    subprocess.run([QDDOT, "derive", model, "-o", equations], capture_output=True, check=True)
    commands = ["derive", "derive --steps", "eval", "check", "equilibrium", "linearize", "linearize --format latex"]
    costs = {command: usage([QDDOT, *command.split(), model]) for command in [*commands, "generate"]}
    return costs | {"verify": usage([QDDOT, "verify", model, equations])}


@cache
def runtime(profile: str) -> list[str]:
    """Builds the runtime for this processor, and returns the flags with which rustc finds it."""
    command = ["cargo", "build", "--quiet", "-p", "qddot-runtime", "--profile", profile, "--target-dir", str(WORK)]
    variables = {"RUSTFLAGS": NATIVE, "CARGO_PROFILE_RELEASE_PANIC": "unwind"}
    subprocess.run(command, cwd=ROOT, env=os.environ | variables, check=True)
    built = WORK / ("debug" if profile == "dev" else profile)
    return ["--extern", f"qddot_runtime={built}/libqddot_runtime.rlib", "-L", f"{built}/deps"]


@cache
def lanes() -> int:
    """How many states `F64Lanes` holds on this processor."""
    features = subprocess.check_output(["rustc", NATIVE, "--print", "cfg"], text=True)
    return 8 if '"avx512f"' in features else 4 if '"avx"' in features else 2


def compile_module(
    workload: Workload, batch: bool = False, profile: str = "release", dof: int | None = None
) -> tuple[Path, Usage]:
    """A static library, built as Cargo's profile would build it, and what building it took."""
    home = folder(workload.name, f"qddot-{'batch' if batch else 'scalar'}-{profile}")
    subprocess.run([*_generate(workload), "-o", home / "generated.rs"], capture_output=True, check=True)
    scalar = "qddot_runtime::F64Lanes" if batch else "f64"
    entry = (SOURCES / "entry.rs").read_text() + f"\ntype Real = {scalar};\nconst DOF: usize = {dof or workload.dof};\n"
    (home / "entry.rs").write_text(entry)
    flags = ["--edition=2024", "--crate-type=staticlib", NATIVE, "-Copt-level=3" if profile == "release" else "-g"]
    command: list[str | Path] = ["rustc", *flags, *runtime(profile), home / "entry.rs", "-o", home / "entry.a"]
    return home / "entry.a", usage(command, patience=0)


def joint_order(workload: Workload, skipped: int = 0) -> list[int]:
    """The workload's index of each of qddot's coordinates, after the first `skipped`."""
    names = [re.sub(r"\W", "_", name) for name in workload.joints]
    return [names.index(name) for name in _json([QDDOT, "eval", model_file(workload)])["coordinates"][skipped:]]


def driver(workload: Workload, batch: bool) -> Driver:
    library, _ = compile_module(workload, batch)
    order = joint_order(workload)
    linked = Driver(library.parent, library, workloads.states(workload)[:, :, order], lanes=lanes() if batch else 1)
    library.unlink()  # each holds a copy of the standard library
    return linked.checked(workloads.reference(workload)[:, order])

"""Instructions, divisions, flash and stack of one q'' in f32 on an emulated Cortex-M4F, beside CasADi's C.

Usage: run.py [MODEL...], in the environment of ../peers, after `cargo build --release`. QDDOT names another binary.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
sys.path.insert(0, str(HERE.parent / "peers"))

import by_casadi
import workloads

QDDOT = os.environ.get("QDDOT", str(ROOT / "target/release/qddot"))
TARGET = "thumbv7em-none-eabihf"
BUILT = ROOT / "target/cortex-m"
GCC = (
    "arm-none-eabi-gcc -O3 -mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard -fsingle-precision-constant"
    " -fno-math-errno --specs=rdimon.specs -Wl,--section-start=.vectors=0 -I."
)


@dataclass(frozen=True)
class Figures:
    instructions: int
    divisions: int
    flash: int
    stack: int | None
    error: float


def run(*command: str | Path, folder: Path = ROOT, **variables: str) -> str:
    return subprocess.check_output(command, cwd=folder, env=os.environ | variables, text=True)


def tool(*command: str | Path, **variables: str) -> str:
    """Runs a function of tools.sh."""
    return run("bash", "-ec", f'. "{HERE}/tools.sh"; "$@"', "bash", *command, folder=HERE / "harness", **variables)


def error_of(workload: workloads.Workload, last: NDArray[np.float64]) -> float:
    """The last state's relative error against Pinocchio in f64. A wrong result has no figures worth printing."""
    expected = workloads.reference(workload)[-1]
    error = float(abs(last - expected).max() / abs(expected).max())
    if not error < 1e-3:
        sys.exit(f"found {last} where Pinocchio gives {expected}")
    return error


def code_of(firmware: Path, entry: str) -> tuple[int, int]:
    """The divisions in a function and in the parts of it, and the bytes of it and of all that it calls."""
    listing = run("arm-none-eabi-objdump", "-d", firmware)
    bodies = dict(re.findall(r"^\w+ <(.+)>:\n((?:.+\n)+)", listing, re.MULTILINE))
    sizes = {
        name: int(size, 16)
        for size, name in re.findall(r"^\w+ (\w+) \w (.+)", run("arm-none-eabi-nm", "-S", firmware), re.MULTILINE)
    }
    reached = [entry]
    for name in reached:
        reached.extend(set(re.findall(r"\tb\S*\t\w+ <([^+>]+)>", bodies[name])) - set(reached))
    divisions = sum(bodies[name].count("\tvdiv") for name in reached if name == entry or "_part_" in name)
    return divisions, sum(sizes.get(name, 0) for name in reached)


def generate(name: str, folder: Path) -> Path:
    """The module for a workload, with the workload's parameters folded in."""
    model, settings = ROOT / f"models/{name}.toml", []
    if name in workloads.URDFS:
        model = folder / f"{name}.toml"
        model.write_text(
            f"urdf = {{ file = '{workloads.ROBOTS / workloads.URDFS[name]}', damping = false, mimic = false }}"
        )
    else:
        workload = workloads.load(name)
        names = ["g", *(f"{letter}{link + 1}" for link in range(workload.dof) for letter in "mlcI")]
        declared = tomllib.loads(model.read_text())["parameters"]
        settings = [
            f"--set={key}={value}" for key, value in zip(names, workload.parameters, strict=True) if key in declared
        ]
    module = folder / f"{name}.rs"
    run(QDDOT, "generate", model, *settings, "--fold", "--scalar=f32", "-o", module)
    return module


def build_and_run(program: str, module: Path, arguments: Path) -> tuple[Path, list[int]]:
    tool("cross", TARGET, "--bin", program, MODULE=str(module), ARGUMENTS=str(arguments), CARGO_TARGET_DIR=str(BUILT))
    firmware = BUILT / TARGET / "release" / program
    return firmware, [int(word, 16) for word in tool("emulate", firmware).split()]


def ours(name: str, folder: Path) -> Figures:
    workload, arguments = workloads.load(name), folder / f"{name}.bin"
    rows = workloads.states(workload).reshape(workloads.STATES, -1)
    rows[:, : 2 * workload.dof + (1 if workload.absolute else workload.dof)].astype("<f4").tofile(arguments)
    firmware, (taken, scale, stack, valid, *last) = build_and_run("accelerations", generate(name, folder), arguments)
    if valid != workloads.STATES:
        sys.exit(f"{name}: only {valid} states were valid")
    error = error_of(workload, np.array(last, np.uint32).view(np.float32).astype(float))
    return Figures(round(2001 * taken / scale), *code_of(firmware, "accelerations"), stack, error)


def braces(values: NDArray[np.float64]) -> str:
    return "{" + ",".join(braces(x) if x.ndim else repr(float(x)) for x in values) + "}"


def casadi(name: str, variant: str, folder: Path) -> Figures:
    workload = workloads.load(name)
    source = re.sub(r"\b(sin|cos|sqrt)\(", r"\1f(", by_casadi.trace(workload, variant).source)
    states = workloads.states(workload).reshape(workloads.STATES, -1)
    (folder / "model.c").write_text(
        f"#define DOF {workload.dof}\n"
        f"static const float PARAMETERS[] = {braces(np.array([*workload.parameters, 0]))};\n"
        f"static const float STATES[][3 * DOF] = {braces(states)};\n" + source.replace("double", "float")
    )
    firmware = folder / "peer"
    run(*GCC.split(), "-o", firmware, HERE / "peer.c", "-lm", folder=folder)
    count, *last = tool("emulate", firmware).split()
    return Figures(int(count), *code_of(firmware, "dynamics"), None, error_of(workload, np.array(last, float)))


def main(names: list[str], folder: Path) -> None:
    print("| model | code | instructions | divisions | flash, bytes | stack, bytes | error |\n" + "| --- " * 7 + "|")
    for name in names:
        variants = ("closed" if name in workloads.PLANAR else "aba-base", "crba-base")
        peers = {f"casadi-{variant}": casadi(name, variant, folder) for variant in variants}
        best = min(peers, key=lambda peer: peers[peer].instructions)
        for label, found in (("qddot", ours(name, folder)), (best, peers[best])):
            cells = (
                name,
                label,
                found.instructions,
                found.divisions,
                found.flash,
                found.stack or "-",
                f"{found.error:.0e}",
            )
            print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    firmware, (stack, *_) = build_and_run("rk4", generate("double_pendulum", folder), Path())
    text, data = map(int, run("arm-none-eabi-size", firmware).split()[6:8])
    print(f"\nA whole program with the double pendulum and RK4: {text + data} bytes of flash, {stack} of stack.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1:] or ["double_pendulum", "chain_3", "ur5", "panda"], Path(scratch))

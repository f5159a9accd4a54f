"""Operations for the Whipple bicycle's accelerations: qddot beside SymPy's `KanesMethod` with `cse`.

Both take the eight coordinates and rates of `models/bicycle.toml` and give the eight accelerations. Work on parameters
alone is left out for both. SymPy's result is compared with qddot's at one state before anything is printed.

    python benches/bicycle_operations.py [QDDOT]
"""

import json
import subprocess
import sys
import time
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

import sympy as sp
from sympy.physics import mechanics as me

Expr = Any
Steps = list[tuple[Expr, Expr]]

ROOT = Path(__file__).resolve().parent.parent
MODEL = ROOT / "models/bicycle.toml"
FILE = tomllib.loads(MODEL.read_text())
NAMES = ["x", "y", "yaw", "lean", "pitch", "steer", "rear", "front"]
INDEPENDENT = ["lean", "steer", "rear"]
# In the order of the constraints that determine them, so that no pivot vanishes near upright.
DEPENDENT = ["x", "y", "pitch", "front", "yaw"]
P = {name: sp.Symbol(name) for name in FILE["parameters"]}
TORQUE = sp.Symbol("steer_torque")


def kane(q: dict[str, Expr], u: dict[str, Expr]) -> Any:
    """Kane's equations, with each angular velocity and velocity in the frame in which it is shortest."""
    world, origin = me.ReferenceFrame("N"), me.Point("O")
    origin.set_vel(world, 0)

    def turned(parent: Any, axis: str, angle: Expr, rate: Expr) -> Any:
        frame = me.ReferenceFrame(f"{parent}{axis}{rate != 0:d}")
        frame.orient_axis(parent, getattr(parent, axis), angle)
        frame.set_ang_vel(parent, rate * getattr(parent, axis))
        return frame

    def fixed(point: Any, frame: Any, arm: Any) -> Any:
        other = point.locatenew("P", arm)
        other.v2pt_theory(point, world, frame)
        return other

    heading = turned(world, "z", q["yaw"], u["yaw"])
    leaning = turned(heading, "x", q["lean"], u["lean"])
    frame = turned(leaning, "y", q["pitch"], u["pitch"])
    rear = turned(frame, "y", q["rear"], u["rear"])
    fork = turned(turned(turned(frame, "y", P["tilt"], 0), "z", q["steer"], u["steer"]), "y", -P["tilt"], 0)
    front = turned(fork, "y", q["front"], u["front"])
    contact = origin.locatenew("C", q["x"] * world.x + q["y"] * world.y)
    contact.set_vel(world, u["x"] * world.x + u["y"] * world.y)
    rear_hub = fixed(contact, leaning, -P["rR"] * leaning.z)
    pivot = fixed(rear_hub, frame, (P["w"] + P["c"]) * frame.x + P["rR"] * frame.z)
    front_hub = fixed(pivot, fork, -P["c"] * fork.x - P["rF"] * fork.z)
    rider = fixed(rear_hub, frame, P["xB"] * frame.x + (P["zB"] + P["rR"]) * frame.z)
    handlebar = fixed(pivot, fork, (P["xH"] - P["w"] - P["c"]) * fork.x + P["zH"] * fork.z)

    def body(letter: str, centre: Any, turning: Any, axes: Any) -> Any:
        xx, yy = P[f"I{letter}xx"], P[f"I{letter}yy"]
        inertia = me.inertia(axes, xx, yy, P.get(f"I{letter}zz", xx), izx=P.get(f"I{letter}xz", 0))
        return me.RigidBody(letter, centre, turning, P[f"m{letter}"], (inertia, centre))

    bodies = [
        body("R", rear_hub, rear, frame),
        body("B", rider, frame, frame),
        body("H", handlebar, fork, fork),
        body("F", front_hub, front, fork),
    ]
    down = [world.z.dot(fork.x), world.z.dot(fork.z)]
    spoke = P["rF"] * (down[0] * fork.x + down[1] * fork.z) / sp.sqrt(down[0] ** 2 + down[1] ** 2)
    rear_slip = fixed(rear_hub, rear, P["rR"] * leaning.z).vel(world)
    front_slip = fixed(front_hub, front, spoke).vel(world)
    slips = [rear_slip.dot(heading.x), rear_slip.dot(heading.y)]
    slips += [front_slip.dot(axis) for axis in (world.z, heading.x, heading.y)]
    method = me.KanesMethod(
        world,
        q_ind=list(q.values()),
        u_ind=[u[name] for name in INDEPENDENT],
        u_dependent=[u[name] for name in DEPENDENT],
        kd_eqs=[q[name].diff() - u[name] for name in NAMES],
        velocity_constraints=slips,
    )
    weights = [(part.masscenter, part.mass * P["g"] * world.z) for part in bodies]
    steer_axis = fork.ang_vel_in(frame).diff(u["steer"], fork)
    method.kanes_equations(bodies, [*weights, (fork, TORQUE * steer_axis), (frame, -TORQUE * steer_axis)])
    return method


def listing() -> tuple[Steps, dict[str, Expr]]:
    """Straight-line code for the accelerations: `cse` on M and f, then Gaussian elimination on their names."""
    q, u = ({name: me.dynamicsymbols(prefix + name) for name in NAMES} for prefix in ("q_", "u_"))
    method = kane(q, u)
    plain = {q[name]: sp.Symbol(name) for name in NAMES} | {u[name]: sp.Symbol(name + "'") for name in NAMES}
    system = method.mass_matrix.row_join(method.forcing).xreplace(plain)
    steps, [reduced] = sp.cse(system)

    def let(value: Expr) -> Expr:
        if value.is_Atom:
            return value
        steps.append((sp.Symbol(f"t{len(steps)}"), value))
        return steps[-1][0]

    size, free = len(NAMES), len(INDEPENDENT)
    order = [*range(free, size), *range(free)]
    rows = [[let(reduced[i, j]) for j in [*order, size]] for i in order]
    for k in range(size):
        for row in rows[k + 1 :]:
            factor = let(row[k] / rows[k][k])
            row[k + 1 :] = [let(a - factor * b) for a, b in zip(row[k + 1 :], rows[k][k + 1 :])]
    values = [sp.S.Zero] * size
    for k in reversed(range(size)):
        values[k] = let(
            (rows[k][size] - sum(a * b for a, b in zip(rows[k][k + 1 : size], values[k + 1 :]))) / rows[k][k]
        )
    return steps, dict(zip([*DEPENDENT, *INDEPENDENT], values))


def count(steps: Steps, results: list[Expr]) -> int:
    """add + mul + div + sqrt. The constants in a sum or product count as one operand, and repeats are free."""
    constants, needed, seen = set(P.values()), set(results), set()
    for name, value in steps:
        if value.free_symbols <= constants:
            constants.add(name)
    tally: Counter[str] = Counter()

    def visit(expr: Expr) -> None:
        if expr.is_Atom or expr in seen or expr.free_symbols <= constants:
            return
        seen.add(expr)
        if expr.is_Add or expr.is_Mul:
            operands = [arg for arg in expr.args if not (expr.is_Mul and arg == -1)]
            varying = [arg for arg in operands if not arg.free_symbols <= constants]
            tally["arithmetic"] += len(varying) - (len(varying) == len(operands))
        elif expr.is_Pow:
            tally["powers"] += abs(expr.exp.p) // expr.exp.q - (expr.exp.q == 1) + (expr.exp.q == 2) + (expr.exp.p < 0)
        for arg in expr.args:
            visit(arg)

    for name, value in reversed(steps):
        if name in needed:
            needed |= value.free_symbols
            visit(value)
    return sum(tally.values())


def qddot(*arguments: str) -> Any:
    binary = sys.argv[1] if len(sys.argv) > 1 else ROOT / "target/release/qddot"
    command = [str(binary), arguments[0], str(MODEL), "--json", *arguments[1:]]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def check(steps: Steps, results: dict[str, Expr]) -> None:
    """Compares the accelerations at a leaning, steering state that qddot assembles."""
    given = {"lean": 0.2, "steer": -0.3, "lean'": 0.4, "steer'": 0.7, "steer_torque": 1.5}
    settings = [f"--set={name}={value}" for name, value in given.items()]
    answer = qddot("eval", "--assemble", *settings)
    numbers = {P[name]: sp.sympify(value).evalf() for name, value in FILE["parameters"].items()}
    state = given | answer["values"]
    numbers |= {sp.Symbol(name): sp.Float(value) for name, value in state.items()}
    for name, value in steps:
        numbers[name] = value.xreplace(numbers)
    for name, result in results.items():
        theirs, ours = float(result.xreplace(numbers)), answer["values"][name + "''"]
        if abs(theirs - ours) > 1e-8 * (1 + abs(ours)):
            sys.exit(f"{name}'' is {theirs} by SymPy and {ours} by qddot")


def main() -> None:
    start = time.perf_counter()
    steps, results = listing()
    middle = time.perf_counter()
    counts = qddot("generate", "--stats")["operations"]["accelerations"]
    end = time.perf_counter()
    check(steps, results)
    theirs, ours = count(steps, list(results.values())), sum(counts[kind] for kind in ("add", "mul", "div", "sqrt"))
    print("| | operations | seconds to derive |\n| --- | --- | --- |")
    print(f"| SymPy {sp.__version__}, `KanesMethod` and `cse` | {theirs} | {middle - start:.2f} |")
    print(f"| qddot | {ours} | {end - middle:.2f} |")
    if ours >= theirs:
        sys.exit("qddot takes no fewer operations than SymPy")


if __name__ == "__main__":
    main()

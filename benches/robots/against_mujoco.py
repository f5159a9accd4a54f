"""Compares qddot's reading of MJCF files with MuJoCo's, by the accelerations at random states.

    python against_mujoco.py QDDOT FILE_OR_FOLDER...

It needs `pip install mujoco`. MuJoCo runs without contact or limits, and with friction as a sliding force. What qddot
refuses by name is left out on both sides, and listed. Where there are equalities, MuJoCo's soft ones are made exact.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]

# MuJoCo finds principal axes to about 1e-6, and keeps meshes in single precision.
TOLERANCE = 1e-5


class RefusalError(Exception):
    pass


def evaluate(qddot: str, robot: Path, ignore: list[str], arguments: list[str]) -> Any:
    with tempfile.NamedTemporaryFile("w", suffix=".toml") as model:
        model.write(f"mjcf = {{ file = '{robot.resolve()}', limits = false, ignore = {json.dumps(ignore)} }}")
        model.flush()
        command = [qddot, "eval", model.name, "--json", *arguments]
        run = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    if run.returncode != 0:
        raise RefusalError(run.stderr[run.stderr.find("error") :])
    return json.loads(run.stdout)


def first_reading(qddot: str, robot: Path) -> tuple[Any, list[str]]:
    """The initial state without equalities, and the names that had to be ignored."""
    ignore = ["equality"]
    while True:
        try:
            return evaluate(qddot, robot, ignore, []), ignore[1:]
        except RefusalError as refusal:
            way_out = re.search(r'ignore = \["(\w+)"\]', str(refusal))
            if way_out is None or way_out[1] in ignore or way_out[1] not in ("fluid", "adhesion"):
                raise
            ignore.append(way_out[1])


def velocity_names(model: Any, coordinates: list[str]) -> list[str]:
    names = []
    for kind, address in zip(map(mujoco.mjtJoint, model.jnt_type), model.jnt_qposadr, strict=True):
        first = coordinates[address]
        stem = first.rpartition("_")[0]
        if kind == mujoco.mjtJoint.mjJNT_FREE:
            names += [f"{stem}_{axis}'" for axis in "xyz"]
        if kind in (mujoco.mjtJoint.mjJNT_FREE, mujoco.mjtJoint.mjJNT_BALL):
            names += [f"{stem}_w{axis}" for axis in "xyz"]
        else:
            names.append(f"{first}'")
    return names


def jacobian(model: Any, data: Any) -> Vector:
    """Of the equalities."""
    return np.array(data.efc_J[: data.nefc * model.nv]).reshape(data.nefc, model.nv)[: data.ne]


def assemble(model: Any, data: Any) -> None:
    for _ in range(100):
        mujoco.mj_forward(model, data)
        step = np.linalg.pinv(jacobian(model, data), rcond=1e-9) @ data.efc_pos[: data.ne]
        mujoco.mj_integratePos(model, data.qpos, -step, 0.7)
    rows = jacobian(model, data)
    data.qvel -= np.linalg.pinv(rows, rcond=1e-9) @ rows @ data.qvel
    for part in (data.qpos, data.qvel):
        part[np.abs(part) < 1e-13] = 0


def accelerations(model: Any, data: Any) -> tuple[Vector, Vector]:
    """With the mass matrix."""
    mujoco.mj_forward(model, data)
    mass = np.zeros((model.nv, model.nv))
    for column, unit in enumerate(np.eye(model.nv)):
        mujoco.mj_mulM(model, data, mass[column], unit)
    force = data.qfrc_smooth.copy()
    rows = np.array(data.efc_J[: data.nefc * model.nv]).reshape(data.nefc, model.nv)
    for row in range(data.ne, data.ne + data.nf):
        force -= rows[row] * data.efc_frictionloss[row] * np.sign(rows[row] @ data.qvel)
    free = np.linalg.solve(mass, force)
    if data.ne == 0:
        return free, mass
    rows, step, sides = jacobian(model, data), 1e-6, []
    for side in (step, -step):
        moved = mujoco.MjData(model)
        moved.qpos = data.qpos
        mujoco.mj_integratePos(model, moved.qpos, data.qvel, side)
        mujoco.mj_forward(model, moved)
        sides.append(jacobian(model, moved) @ data.qvel)
    yielding = np.linalg.solve(mass, rows.T)
    error = rows @ free + (sides[0] - sides[1]) / (2 * step)
    return free - yielding @ np.linalg.pinv(rows @ yielding, rcond=1e-11) @ error, mass


def compare(qddot: str, robot: Path, states: int, record: bool) -> tuple[str, str]:
    try:
        model = mujoco.MjModel.from_xml_path(str(robot))
    except ValueError as fault:
        return "not a model to MuJoCo", str(fault).splitlines()[0]
    if model.nv == 0:
        return "without joints", ""
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONTACT | mujoco.mjtDisableBit.mjDSBL_LIMIT
    model.opt.jacobian = mujoco.mjtJacobian.mjJAC_DENSE
    model.opt.density = model.opt.viscosity = 0
    # That flag takes a force from the next step's activation, which has no meaning in continuous time.
    model.actuator_actearly[:] = 0
    initial, ignored = first_reading(qddot, robot)
    coordinates, values = initial["coordinates"], initial["values"]
    velocities = velocity_names(model, coordinates)
    kept = [i for i in range(model.nu) if model.actuator_trntype[i] != int(mujoco.mjtTrn.mjTRN_BODY)]
    kept = [i for i in kept if not model.opt.disableactuator >> model.actuator_group[i] & 1]
    stateful = [model.actuator_actadr[i] for i in kept if model.actuator_actadr[i] >= 0]
    inputs = [name for name in values if name.startswith("u_")]
    activations = [name for name in values if name.startswith("act_") and not name.endswith("'")]
    if not inputs and model.opt.disableflags & mujoco.mjtDisableBit.mjDSBL_ACTUATION:
        kept, stateful = [], []
    if (len(inputs), len(activations)) != (len(kept), len(stateful)):
        return "DIFFERENT", "in its inputs"
    worst = float(np.abs([values[name] for name in coordinates] - model.qpos0).max(initial=0))

    random = np.random.default_rng(0)
    for _ in range(states):
        data = mujoco.MjData(model)
        mujoco.mj_integratePos(model, data.qpos, random.uniform(-1, 1, model.nv), 0.1 if model.neq else 0.7)
        data.qvel = random.uniform(-1.5, 1.5, model.nv)
        data.ctrl = random.uniform(-1.5, 1.5, model.nu)
        data.act = random.uniform(-0.3, 0.3, model.na)
        if model.neq:
            assemble(model, data)
        expected, mass = accelerations(model, data)
        names = [*coordinates, *velocities, *inputs, *activations]
        state = [*data.qpos, *data.qvel, *data.ctrl[kept], *data.act[stateful]]
        settings = [f"{name}={value:.17g}" for name, value in zip(names, state, strict=True)]
        if record:
            robot.with_suffix(".txt").write_text("".join(f"{line}\n" for line in [*settings, *expected]))
        values = evaluate(qddot, robot, ignored, [f"--set={setting}" for setting in settings])["values"]
        error = np.array([values[f"{name}'"] for name in velocities]) - expected
        worst = max(worst, float(np.sqrt(error @ mass @ error / max(expected @ mass @ expected, 1e-12))))
        for name, rate in zip(activations, data.act_dot[stateful], strict=True):
            worst = max(worst, abs(values[f"{name}'"] - rate) / max(abs(rate), 1))
    verdict = "DIFFERENT" if not worst < TOLERANCE else "the same, less what is ignored" if ignored else "the same"
    return verdict, f"{worst:.0e} {' '.join(ignored)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("qddot")
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--states", type=int, default=3)
    parser.add_argument("--record", action="store_true", help="save a state and MuJoCo's result beside each file")
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    for path in arguments.paths:
        for robot in sorted(path.rglob("*.xml")) if path.is_dir() else [path]:
            try:
                verdict, detail = compare(arguments.qddot, robot, arguments.states, arguments.record)
            except RefusalError as refusal:
                by_name = "would change the dynamics" in str(refusal)
                verdict, detail = "refused by name" if by_name else "FAILED", str(refusal).partition("\n")[0]
            counts[verdict] += 1
            print(f"{robot}: {verdict} {detail}", flush=True)
    print(dict(counts))
    sys.exit(counts["DIFFERENT"] + counts["FAILED"] > 0)


if __name__ == "__main__":
    main()

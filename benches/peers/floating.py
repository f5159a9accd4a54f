"""Robots on a free base, beside Pinocchio.

A row of states has three parts of one width, that of q. Since q has one entry more than v, the others end in zeros.
"""

from __future__ import annotations

from functools import cache

import numpy as np
import pinocchio as pin

import by_pinocchio
import by_qddot
from native import Driver, folder
from workloads import STATES, Array, Robot

NAMES = ["solo12", "anymal", "g1"]
TOLERANCE = 1e-9


class Floating(Robot):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = f"{name}_floating"
        self.free = pin.buildModelFromUrdf(str(self.file), pin.JointModelFreeFlyer())

    def toml(self) -> str:
        return self.table("floating = true")


def _padded(rows: Array, width: int) -> Array:
    return np.pad(rows, ((0, 0), (0, width - rows.shape[1])))


@cache
def _states(robot: Floating) -> tuple[Array, Array, Array, Array]:
    """Pinocchio's q, v and tau, with attitudes from the whole sphere, and the accelerations that its `aba` gives."""
    model, random = robot.free, np.random.default_rng(0)
    q = random.uniform(-np.pi, np.pi, (STATES, model.nq))
    attitudes = random.normal(size=(STATES, 4))
    q[:, 3:7] = attitudes / np.linalg.norm(attitudes, axis=1, keepdims=True)
    v, tau = random.uniform(-2, 2, (STATES, model.nv)), random.uniform(-5, 5, (STATES, model.nv))
    tau[:, :6] = 0
    data = model.createData()
    return q, v, tau, np.array([pin.aba(model, data, *state).copy() for state in zip(q, v, tau)])


def qddot_driver(robot: Floating) -> Driver:
    q, v, tau, expected = _states(robot)
    library, _ = by_qddot.compile_module(robot, dof=robot.free.nv)
    joints = np.array(by_qddot.joint_order(robot, skipped=7))
    velocities = [*range(6), *(joints + 6)]
    # Pinocchio's quaternion ends with w, and qddot's starts with it.
    parts = [q[:, [0, 1, 2, 6, 3, 4, 5, *(joints + 7)]], v[:, velocities], tau[:, joints + 6]]
    linked = Driver(library.parent, library, np.stack([_padded(part, robot.free.nq) for part in parts], axis=1))
    library.unlink()
    return linked.checked(_padded(expected[:, velocities], robot.free.nq), TOLERANCE)


def pinocchio_driver(robot: Floating, world_frame: bool) -> Driver:
    home = folder(robot.name, "pinocchio-world" if world_frame else "pinocchio-local")
    by_pinocchio.write_model(home, robot, world_frame, base=robot.free.inertias[1])
    *parts, expected = (_padded(part, robot.free.nq) for part in _states(robot))
    return Driver(home, by_pinocchio.unit(floating=True), np.stack(parts, axis=1)).checked(expected)

"""SymPy's mechanics module: a planar chain by Kane's method, then trigsimp and LaTeX."""

from __future__ import annotations

import multiprocessing
import time

import sympy as sp
from sympy.physics import mechanics as me


def _derive(links: int) -> float:
    start = time.perf_counter()
    angles, speeds = me.dynamicsymbols(f"q:{links}"), me.dynamicsymbols(f"u:{links}")
    ground, pivot, g = me.ReferenceFrame("N"), me.Point("O"), sp.Symbol("g")
    pivot.set_vel(ground, 0)
    parent, bodies, loads = ground, [], []
    for i, (angle, speed) in enumerate(zip(angles, speeds)):
        mass, length, lever, moment, torque = sp.symbols(f"m{i} l{i} c{i} I{i} tau{i}")
        frame = parent.orientnew(f"B{i}", "Axis", (angle, parent.z))
        frame.set_ang_vel(parent, speed * frame.z)
        frame.set_ang_vel(ground, frame.ang_vel_in(ground).express(frame))
        centre, tip = pivot.locatenew(f"C{i}", -lever * frame.y), pivot.locatenew(f"P{i}", -length * frame.y)
        centre.v2pt_theory(pivot, ground, frame)
        tip.v2pt_theory(pivot, ground, frame)
        bodies.append(me.RigidBody(f"R{i}", centre, frame, mass, (me.inertia(frame, 0, 0, moment), centre)))
        loads += [(centre, -mass * g * ground.y), (frame, torque * frame.z), (parent, -torque * frame.z)]
        parent, pivot = frame, tip
    method = me.KanesMethod(ground, angles, speeds, [q.diff() - u for q, u in zip(angles, speeds)])
    method.kanes_equations(bodies, loads)
    lower = [method.mass_matrix[i, j] for i in range(links) for j in range(i + 1)]
    for entry in [*lower, *method.forcing]:
        me.vlatex(sp.trigsimp(entry))
    return time.perf_counter() - start


def seconds(links: int, limit: float) -> float | None:
    """In a new fork, with imports done and caches cold; None if it takes longer than `limit`."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            return pool.apply_async(_derive, (links,)).get(limit)
        except multiprocessing.TimeoutError:
            return None

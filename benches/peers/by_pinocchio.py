"""Pinocchio's articulated-body algorithm, called from C++, in both of its conventions."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pinocchio as pin

import workloads
from native import SOURCES, Driver, build, folder
from workloads import CMEEL_PREFIX, Workload

FLAGS = [
    "-c",
    "-std=c++17",
    f"-isystem{CMEEL_PREFIX}/include",
    f"-isystem{CMEEL_PREFIX}/include/eigen3",
    "-DEIGEN_DONT_VECTORIZE",  # faster than Eigen's AVX-512 kernels
    "-DBOOST_VARIANT_USE_RELAXED_GET_BY_DEFAULT",  # for the reduced joint collection
    "-DBOOST_MPL_LIMIT_LIST_SIZE=30",
    "-DBOOST_MPL_LIMIT_VECTOR_SIZE=30",
    "-DBOOST_MPL_CFG_NO_PREPROCESSED_HEADERS",
    "-DBOOST_FUSION_INVOKE_MAX_ARITY=12",
]


def unit(floating: bool = False) -> Path:
    return build("g++", (SOURCES / "pinocchio.cpp").read_text(), [*FLAGS, *(["-DFLOATING"] if floating else [])])


def write_model(home: Path, workload: Workload, world_frame: bool, base: pin.Inertia | None = None) -> None:
    """`base` is the inertia of a free base."""
    numbers = [world_frame, *workload.gravity(workload.parameters)]
    numbers += [] if base is None else [base.mass, *base.lever, *np.ravel(base.inertia)]
    for b in workload.bodies(workload.parameters):
        numbers += [b.parent, b.prismatic, b.mass, *np.ravel(b.rotation), *b.offset, *b.centre, *np.ravel(b.inertia)]
    (home / "model.txt").write_text(" ".join(f"{x:.17g}" for x in numbers))


def driver(workload: Workload, world_frame: bool) -> Driver:
    home = folder(workload.name, "pinocchio-world" if world_frame else "pinocchio-local")
    write_model(home, workload, world_frame)
    return Driver(home, unit(), workloads.joint_states(workload)).checked(workloads.joint_reference(workload))

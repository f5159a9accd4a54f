"""Benchmarks qddot beside its peers in one run, and prints Markdown tables."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from statistics import geometric_mean

import by_casadi
import by_pinocchio
import by_qddot
import by_sympy
import floating
import workloads
from native import Driver, best_times
from workloads import Planar, load


@dataclass(frozen=True)
class Options:
    models: Sequence[str]
    rounds: int
    sympy_limit: float


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [header, ["---", *["---:"] * (len(header) - 1)], *rows]
    print(f"### {title}\n\n" + "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines), flush=True)


def figure(value: float) -> str:
    return f"{value:.3g}" if value < 999 else f"{value:.0f}"


@cache
def traced(name: str) -> list[by_casadi.Traced]:
    """Each of CasADi's variants, the one with the fewest operations first."""
    workload = load(name)
    variants = [by_casadi.trace(workload, variant) for variant in by_casadi.variants(workload)]
    return sorted(variants, key=lambda variant: variant.operations)


def _operations(title: str, names: Sequence[str]) -> None:
    rows: list[Sequence[object]] = []
    ratios = []
    for name in names:
        ours, best = by_qddot.operations(load(name)), traced(name)[0]
        ratios.append(ours / best.operations)
        rows.append([name, load(name).dof, ours, best.operations, best.variant, f"{ratios[-1]:.2f}"])
    rows.append(["geometric mean", "", "", "", "", f"{geometric_mean(ratios):.2f}"])
    table(title, ["model", "joints", "qddot", "best CasADi", "its variant", "ratio"], rows)


def operations(options: Options) -> None:
    _operations("Operations in one call", options.models)


def others(options: Options) -> None:
    _operations("Operations on other robots", workloads.OTHERS)


def _contenders(name: str) -> list[tuple[str, Callable[[], Driver]]]:
    workload, variants = load(name), traced(name)
    # A variant with twice the operations of another has never been the faster.
    close = [x for x in variants if x.operations < 2 * variants[0].operations][: 2 if workload.dof > 12 else 4]
    return [
        ("scalar", partial(by_qddot.driver, workload, batch=False)),
        ("batch", partial(by_qddot.driver, workload, batch=True)),
        *(("casadi", partial(by_casadi.driver, workload, variant)) for variant in close),
        *(("pinocchio", partial(by_pinocchio.driver, workload, world)) for world in (False, True)),
    ]


def calls(options: Options) -> None:
    contenders = [(name, kind, make) for name in options.models for kind, make in _contenders(name)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        pinocchio_unit = pool.submit(by_pinocchio.unit)
        by_qddot.runtime("release")
        pinocchio_unit.result()
        drivers = list(pool.map(lambda contender: contender[2](), contenders))
    times = list(zip(contenders, best_times(drivers, options.rounds)))
    rows, ratios = [], []
    for name in options.models:
        ours, casadi, pinocchio, batch = (
            min(time for contender, time in times if contender[:2] == (name, kind))
            for kind in ("scalar", "casadi", "pinocchio", "batch")
        )
        ratios.append([casadi / ours, pinocchio / ours, casadi / batch])
        rows.append([name, *map(figure, [ours, casadi, pinocchio, batch, *ratios[-1]])])
    rows.append(["geometric mean", "", "", "", "", *(figure(geometric_mean(column)) for column in zip(*ratios))])
    header = ["model", "qddot", "best CasADi", "Pinocchio", f"qddot, {by_qddot.lanes()} lanes"]
    table("Nanoseconds for one state, in f64", [*header, "CasADi / qddot", "Pinocchio / qddot", "CasADi / lanes"], rows)


def free_bases(options: Options) -> None:
    robots = [floating.Floating(name) for name in floating.NAMES]
    drivers = [
        driver
        for robot in robots
        for driver in (floating.qddot_driver(robot), *(floating.pinocchio_driver(robot, x) for x in (False, True)))
    ]
    times, rows = best_times(drivers, options.rounds), []
    for i, (name, robot) in enumerate(zip(floating.NAMES, robots)):
        ours, peer, cost = times[3 * i], min(times[3 * i + 1 : 3 * i + 3]), by_qddot.generation(robot)
        figures = map(figure, [ours, peer, peer / ours, 1e3 * cost.cpu_seconds, cost.megabytes])
        rows.append([name, robot.free.nv, by_qddot.operations(robot), f"{drivers[3 * i].error:.1e}", *figures])
    header = ["model", "velocities", "operations", "worst difference", "qddot, ns", "Pinocchio, ns"]
    table("Robots on a free base", [*header, "Pinocchio / qddot", "generate, CPU ms", "MB"], rows)


def generation(options: Options) -> None:
    rows = []
    for name in options.models:
        best = traced(name)[0]
        peer = min(by_casadi.trace(load(name), best.variant).seconds for _ in range(3))
        ours = by_qddot.generation(load(name))
        rows.append([name, *map(figure, [1e3 * ours.seconds, ours.megabytes, 1e3 * peer, peer / ours.seconds])])
    table("From model to source", ["model", "qddot, ms", "qddot, MB", "CasADi, ms", "CasADi / qddot"], rows)


def growth(options: Options) -> None:
    rows = []
    for links in (20, 200):
        chain = Planar(f"chain_{links}", links)
        count, cost = by_qddot.operations(chain), by_qddot.generation(chain)
        milliseconds = 1e3 * cost.seconds
        rows.append([links, count, *map(figure, [count / links, milliseconds, milliseconds / links, cost.megabytes])])
    table("Growth along a chain", ["links", "operations", "for each link", "generate, ms", "for each link", "MB"], rows)


def compilation(options: Options) -> None:
    costs = {profile: by_qddot.compile_module(load("g1"), profile=profile)[1] for profile in ("dev", "release")}
    rows = [[profile, figure(cost.seconds), figure(cost.megabytes)] for profile, cost in costs.items()]
    table("Compiling the code for g1", ["profile", "seconds", "MB"], rows)


def derivation(options: Options) -> None:
    rows = []
    for name in ("chain_3", "chain_6"):
        ours, peer = by_qddot.derivation(load(name)), by_sympy.seconds(load(name).dof, options.sympy_limit)
        bound, seconds = ("over ", options.sympy_limit) if peer is None else ("", peer)
        peers = [bound + figure(seconds), bound + figure(seconds / ours.seconds)]
        rows.append([name, figure(1e3 * ours.seconds), figure(ours.megabytes), *peers])
    table("From model to simplified LaTeX", ["model", "qddot, ms", "qddot, MB", "SymPy, s", "SymPy / qddot"], rows)


def bicycle(options: Options) -> None:
    rows = [[name, figure(1e3 * cost.seconds), figure(cost.megabytes)] for name, cost in by_qddot.bicycle().items()]
    table("Each command on the bicycle", ["command", "ms", "MB"], rows)


PARTS = {
    part.__name__: part
    for part in (operations, others, calls, free_bases, generation, growth, compilation, derivation, bicycle)
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/peers/run", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--models", nargs="+", choices=[*workloads.MAIN, *workloads.OTHERS], default=workloads.MAIN)
    parser.add_argument("--rounds", type=int, default=15, help="how often each contender is timed")
    parser.add_argument("--sympy-limit", type=float, default=60, help="seconds after which SymPy is stopped")
    arguments = parser.parse_args()
    for name in arguments.parts:
        print(f"measuring {name}", file=sys.stderr)
        PARTS[name](Options(arguments.models, arguments.rounds, arguments.sympy_limit))


if __name__ == "__main__":
    main()

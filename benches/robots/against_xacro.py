"""Compares qddot's reading of xacro files with its reading of what ROS's `xacro` makes of them.

    python against_xacro.py QDDOT WORKSPACE [NAME=VALUE...]

It needs `pip install xacro`. Every xacro file below WORKSPACE is tried, with the packages that are there.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

import xacro
import xacro.substitution_args


def evaluate(qddot: str, robot: Path, arguments: list[str]) -> Any:
    """The result, or else the first line of the error."""
    with tempfile.NamedTemporaryFile("w", suffix=".toml") as model:
        model.write(f"urdf = {{ file = '{robot.resolve()}', ignore = ['gazebo'] }}")
        model.flush()
        command = [qddot, "eval", model.name, "--json", *arguments]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
    return json.loads(run.stdout) if run.returncode == 0 else run.stderr[run.stderr.find("error") :].partition("\n")[0]


def compare(qddot: str, robot: Path, mappings: dict[str, str]) -> tuple[str, str]:
    try:
        expanded = xacro.process_file(str(robot), mappings=dict(mappings)).toxml()
    except (xacro.XacroException, ExpatError) as error:
        return "refused by ROS", str(error).partition("\n")[0]
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder) / "robot.urdf"
        plain.write_text(expanded)
        initial = evaluate(qddot, plain, ["--floating"])
        if isinstance(initial, str):
            return "no robot with mass", initial
        joints = [name for name in initial["coordinates"] if f"tau_{name}" in initial["values"]]
        state = [f"--set={name}{prime}={random.uniform(-1, 1)}" for name in joints for prime in ("", "'")]
        state += ["--floating", "--set=base_wx=1", "--set=base_wz=2"]
        expected = evaluate(qddot, plain, state)
    found = evaluate(qddot, robot, state + [f"--arg={name}={value}" for name, value in mappings.items()])
    if found == expected:
        return "the same", f"{len(joints)} joints"
    return "DIFFERENT", found if isinstance(found, str) else ""


def main() -> None:
    qddot, workspace, *arguments = sys.argv[1:]
    manifests = {
        path: re.search("<name>(.*?)</name>", path.read_text()) for path in Path(workspace).rglob("package.xml")
    }
    packages = {name[1]: str(path.parent.resolve()) for path, name in manifests.items() if name}
    xacro.substitution_args._eval_find = lambda package: packages.get(package, f"/missing/{package}")
    random.seed(0)
    counts: Counter[str] = Counter()
    robots = [path for path in Path(workspace).rglob("*.urdf") if "xmlns:xacro" in path.read_text()]
    for robot in sorted([*robots, *Path(workspace).rglob("*.xacro")]):
        verdict, detail = compare(qddot, robot, dict(argument.split("=", 1) for argument in arguments))
        counts[verdict] += 1
        print(f"{robot}: {verdict} {detail}", flush=True)
    print(dict(counts))
    sys.exit(counts["DIFFERENT"] > 0)


if __name__ == "__main__":
    main()

"""What the benchmarks share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

# A child's peak memory starts at its parent's size, so a small process starts the one to measure.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True)
class Figure:
    """One measured figure, beside the baseline measured in the same run."""

    what: str
    value: float
    unit: str = ""
    baseline: float | None = None
    baseline_name: str = ""
    goal: str = ""


@dataclass(frozen=True)
class Influence:
    """Whether a benchmark's data played a part in choosing the model or rules that it measures.

    Every accuracy benchmark states one, as `INFLUENCE`. A figure on data that did is optimistic.
    """

    played_a_part: Literal["yes", "partly", "no"]
    how: str


def statement(benchmark: ModuleType) -> dict[str, Any]:
    """What a result says of its method. An accuracy benchmark with no `INFLUENCE` is refused."""
    name = benchmark.__name__.rpartition(".")[2]
    if not name.startswith("accuracy"):
        return {"method": benchmark.__doc__}
    if not isinstance(influence := getattr(benchmark, "INFLUENCE", None), Influence):
        raise SystemExit(f"{name} must say whether its data played a part: give it an INFLUENCE.")
    return {"method": benchmark.__doc__, "influence": asdict(influence)}


def data_folder() -> Path:
    if "CATALODE_DATA" not in os.environ:
        raise SystemExit("Set CATALODE_DATA to the folder that `catalode fetch` fills.")
    return Path(os.environ["CATALODE_DATA"])


def folds_file(collection: str) -> Path:
    return data_folder().parent / "folds" / f"{collection}.csv"


def process(*arguments: object) -> tuple[float, float]:
    """The wall seconds and the peak GB of a Python process."""
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, *map(str, arguments)]
    took, kilobytes = map(float, subprocess.check_output(command).split())
    return took, kilobytes / 1e6


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest wall time of `repeats` runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)

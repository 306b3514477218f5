"""Run the named benchmarks, or all of them: python -m benchmarks [NAME...]"""

import importlib
import json
import os
import platform
import sys
from dataclasses import asdict
from pathlib import Path

from benchmarks.harness import statement

HERE = Path(__file__).parent


def run(name: str) -> None:
    module = importlib.import_module(f"benchmarks.{name}")
    stated = statement(module)
    figures = [asdict(figure) for figure in module.measure()]
    machine = f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}"
    result = stated | {"machine": machine, "figures": figures}
    (HERE / "results").mkdir(exist_ok=True)
    (HERE / "results" / f"{name}.json").write_text(json.dumps(result, indent=1) + "\n")
    for figure in figures:
        print(name, *(value for value in figure.values() if value not in ("", None)), sep=" | ")


if __name__ == "__main__":
    for name in sys.argv[1:] or sorted(
        path.stem for kind in ("speed", "accuracy", "safety") for path in HERE.glob(f"{kind}_*.py")
    ):
        run(name)

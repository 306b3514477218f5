"""A folder of 200 simulated spectra in one command, against a command for each file.

The films' spectra have fringes, whose fit is the slowest analysis. The powders' are diffuse
reflectance. Ten single commands are timed, and count 20 times each. Times are CPU seconds.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import catalode
from benchmarks.harness import Figure
from tests.support import exports
from tests.support import simulated_signals as simulated

FILES, SINGLES = 200, 10


def measure() -> list[Figure]:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        for kind in ("films", "powders"):
            (top / kind).mkdir()
        for number, gap in enumerate(rng.uniform(3, 3.4, FILES)):
            film = simulated.film_spectrum(rng.uniform(150, 1500), rng, gap)
            powder = exports.reflectance_pct(gap) + rng.normal(0, 0.05, len(exports.NM))
            (top / f"films/S{number}.txt").write_text(f"nm\t%T\n{exports.rows(*film)}")
            (top / f"powders/S{number}.txt").write_text(
                f"nm\t%R\n{exports.rows(exports.NM, powder)}"
            )
        (top / "samples.csv").write_text(
            "sample,roughness_nm\n" + "".join(f"S{number},3\n" for number in range(FILES))
        )
        catalode.open(top / "apart.duckdb").ingest("nox_coatings", top / "samples.csv")
        shutil.copyfile(top / "apart.duckdb", top / "whole.duckdb")

        def compare(what: str, kind: str, attach: bool = False) -> Figure:
            apart = sum(
                _cpu(
                    top / "apart.duckdb", top / f"{kind}/S{n}.txt", *["--attach", f"S{n}"] * attach
                )
                for n in range(SINGLES)
            )
            whole = _cpu(top / "whole.duckdb", top / kind, *["--into", "nox_coatings"] * attach)
            apart *= FILES / SINGLES
            return Figure(what, whole, "s", apart, f"{FILES} commands", "a tenth")

        return [
            compare(f"Measure {FILES} powders' spectra", "powders"),
            compare(f"Measure {FILES} films' spectra", "films"),
            compare(f"Measure and attach {FILES} powders' spectra", "powders", attach=True),
        ]


def _cpu(store: Path, *arguments: object) -> float:
    command = [sys.executable, "-m", "catalode", "--db", store, "measure", "uvvis", *arguments]
    before = os.times()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return sum(os.times()[2:4]) - sum(before[2:4])

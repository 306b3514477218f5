"""Writing structures: those of the store, and idealised ones as the inputs of DFT runs."""

import io
import re
from collections.abc import Iterable
from pathlib import Path

import ase.io
import numpy as np
import polars as pl
from ase import Atoms

from catalode.errors import unknown
from catalode.science.surfaces.candidates import SURFACE, Candidates
from catalode.science.surfaces.geometry import from_text, idealised_mark, is_idealised
from catalode.util.progress import track
from catalode.util.safe_write import output_folder
from catalode.util.table_export import dump_table

FORMATS = {"poscar": "vasp", "cif": "cif", "extxyz": "extxyz"}
"""Each with its suffix, which is also ASE's name for it."""
_GAS_BOX = 12.0  # Å
_TO_FILL_IN = ("functional", "total_energy (eV)", "delta_e_ev")


def check_format(name: str) -> None:
    if name not in FORMATS:
        raise unknown("structure format", name, FORMATS)


def write_stored(rows: pl.DataFrame, geometries: dict[str, str], out: Path, format: str) -> None:
    """A file for each structure, and `structures.csv` with the rows that name them."""
    check_format(format)
    with output_folder(out, "structures.csv") as folder:
        for name, text in track(geometries.items(), "Writing structures"):
            _write(from_text(text), folder / f"{name}.{FORMATS[format]}", format)
        file = pl.format("{}.{}", "structure_id", pl.lit(FORMATS[format])).alias("structure")
        table = rows.select(file, pl.exclude("structure_id", "structure"))
        dump_table(table, folder / "structures.csv")


def write_inputs(candidates: Candidates, places: Iterable[int], out: Path, format: str) -> None:
    """A folder for each site, clean slab and H2, and `runs.csv`, which `ingest` reads back."""
    check_format(format)
    table = candidates.table()
    runs = [({"structure": "H2"}, _hydrogen_gas())]
    surfaces: dict[tuple, str] = {}
    for place in places:
        row, site = table.row(place, named=True), candidates.site(place)
        labels = {"surface": row["surface"], "facet": row["facet"]}
        if (key := tuple(row.get(name) for name in SURFACE)) not in surfaces:
            name = _file_name("_".join(filter(None, labels.values())))
            surfaces[key] = f"{len(surfaces) + 1:03}_{name}"
            runs.append(({"structure": f"{surfaces[key]}/clean"} | labels, site.slab))
        labels |= {"start_site": row["site"], "adsorbate": "H"}
        path = f"{surfaces[key]}/{_file_name(row['site'])}"
        runs.append(({"structure": path} | labels, site.adsorbed()))
    file = "POSCAR" if format == "poscar" else f"start.{FORMATS[format]}"
    with output_folder(out, "runs.csv") as folder:
        for labels, atoms in track(runs, "Writing structures"):
            by_element = atoms[np.lexsort((atoms.numbers, atoms.numbers == 1))]
            by_element.info = {"idealised": True}
            _write(by_element, folder / labels["structure"] / file, format)
        rows = pl.DataFrame([labels for labels, _ in runs], infer_schema_length=None)
        dump_table(
            rows.with_columns(**dict.fromkeys(_TO_FILL_IN, pl.lit(None, pl.String))),
            folder / "runs.csv",
        )


def _write(atoms: Atoms, path: Path, format: str) -> None:
    idealised, atoms = is_idealised(atoms), atoms.copy()
    if format != "extxyz":  # The others are periodic in three directions.
        if flat := np.flatnonzero(~atoms.cell.mask()).tolist():
            atoms.center(_GAS_BOX / 2, axis=flat)
        atoms.pbc = True
    mark = idealised_mark(atoms) if idealised else ""
    atoms.info = {"comment": mark} if mark else {}
    stream = io.BytesIO() if format == "cif" else io.StringIO()
    ase.io.write(stream, atoms, FORMATS[format])
    content = stream.getvalue()
    text = content.decode("latin-1") if isinstance(content, bytes) else content
    if mark and format == "poscar":
        text = f"{mark} {text.lstrip()}"
    elif mark and format == "cif":
        text = f"# {mark}\n{text}"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")  # For a cluster, wherever it is made.


def _hydrogen_gas() -> Atoms:
    gas = Atoms("H2", [(0, 0, 0), (0, 0, 0.74)], cell=[_GAS_BOX] * 3, pbc=True)
    gas.center()
    return gas


def _file_name(label: str) -> str:
    return re.sub(r"[^\w-]+", "-", label)

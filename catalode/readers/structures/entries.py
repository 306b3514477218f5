"""A row for each of a set of calculations, from its file, its folders and the table beside it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

import polars as pl

from catalode.errors import CatalodeError
from catalode.readers.raw_file import RawFile, loose
from catalode.readers.structures.adsorption_energies import CalculationSet, Run
from catalode.readers.structures.ase_files import Calculation
from catalode.readers.structures.energy_table import EnergyList, is_energy
from catalode.readers.structures.folder_layout import Layout, read_layouts
from catalode.readers.structures.unique import StructureSet
from catalode.readers.table import Column, Table
from catalode.science.surfaces.adsorbate import counts_of
from catalode.science.surfaces.references import read_gas

_LABELLED_NAME = re.compile(r"([A-Z][A-Z\d]*)_([^_]+)_(\d{3,4})_(.+)\.\w+")
_FUNCTIONAL = ("functional", "dftfunctional", "xc")
_NO_LABELS = ("adsorbate", *_FUNCTIONAL, "dftcode", "doi", "reference")
"""A table with only these beside its energies leaves the labels to the files' names."""
_LABELS = ("surface", "facet", "site", "startsite")
"""Under these headers, folders fill the gaps. Any other may be a second name for one of them."""


@dataclass
class _Entry:
    row: int
    path: str | None
    place: int | None
    """In the table of energies."""
    stated: bool
    """Whether the table or the file gives it an adsorption energy."""
    fields: dict[str, Any] = field(default_factory=dict)

    @property
    def has_energy(self) -> bool:
        return self.stated or "reaction_energy_ev" in self.fields


def tabulate(
    source: RawFile, found: dict[str, Calculation], listed: EnergyList, others: dict[str, bytes]
) -> Table:
    """`others` are the files that hold no structure."""
    structures = StructureSet(source)
    ids = {path: structures.add(each.atoms) for path, each in found.items()}
    labels = {
        path: {key: value for key, value in each.labels.items() if source.knows(key)}
        for path, each in found.items()
    }
    layouts = read_layouts(source.name, {p: counts_of(c.atoms) for p, c in found.items()}, others)
    entries, totals = _entries(listed, labels), listed.total_energies()
    gas_rows = {
        entries[place].row: (name, totals[place])
        for place, name in listed.gases().items()
        if place in totals
    }
    runs = {
        path: _run(path, found[path], listed.row(entry.place), labels[path], layouts[path])
        for entry in entries
        if (path := entry.path)
    }
    for place, energy in totals.items():
        if path := listed.structures[place]:
            runs[path].energy = energy
    whole = CalculationSet(
        source.name,
        runs,
        {entry.path for entry in entries if entry.stated and entry.path},
        _gases(dict(gas_rows.values()) | source.gases),
    )

    columns = [h for h in listed.table.frame.columns if h != listed.column and source.knows(h)]
    headers = [*columns, *(key for own in labels.values() for key in own)]
    functional = next((h for h in headers if loose(h) in _FUNCTIONAL), "functional")
    named_otherwise = _any_beyond(headers, (*_NO_LABELS, *_LABELS))
    labelled = _any_beyond(columns, _NO_LABELS)
    for entry in entries:
        if (path := entry.path) is None:
            entry.fields = dict.fromkeys(("reaction_id", "structure_id"), listed.name(entry.place))
            continue
        entry.fields = {"reaction_id": path, "structure_id": ids[path]}
        entry.fields |= {"slab_id": ids.get(whole.slabs.get(path, ""))} | whole.describe(path)
        adsorbate, layout = entry.fields["adsorbate"], layouts[path]
        entry.fields |= {functional if k == "functional" else k: v for k, v in layout.study.items()}
        if not named_otherwise:
            # Where H ended is read from the structure.
            site = "start_site" if adsorbate == "H" else "site"
            entry.fields |= layout.surface | {site: layout.sites.get(adsorbate)}
        named = _LABELLED_NAME.fullmatch(PurePosixPath(path).name)
        if named and named[1] == adsorbate and not labelled:
            entry.fields |= {"surface": named[2], "facet": named[3], "site": named[4]}
        entry.fields = _overruled(entry.fields, labels[path])

    any_energy = any(entry.has_energy for entry in entries)
    reasons = {row: f"a gas: {name}" for row, (name, _) in gas_rows.items()} | {
        entry.row: reason
        for entry in entries
        if entry.path and not entry.has_energy
        if (reason := whole.why_no_record(entry.path, entry.fields, any_energy))
    }
    kept = [entry for entry in entries if entry.row not in reasons]
    if not kept and whole.ties:
        tied = next(reasons[entry.row] for entry in entries if entry.path in whole.ties)
        raise CatalodeError(f"{source.name}: {tied}.")
    if not kept:
        remedy = (
            "If it belongs with other calculations, ingest their folder or archive as a whole. "
            "`catalode surfaces sites` finds the sites of a crystal or a clean slab."
        )
        if whole.on_the_way:
            remedy = "For reaction paths, give their barriers in a table or a cathub database."
        raise CatalodeError(
            f"{source.name} has no adsorbed structure ({next(iter(reasons.values()))}). {remedy}"
        )
    table = _table(listed, kept, reasons)
    table.notices = [*table.notices, *whole.notices()]
    return structures.beside(table)


def _run(
    path: str,
    calculation: Calculation,
    cells: dict[str, str],
    labels: dict[str, str],
    layout: Layout,
) -> Run:
    stated = {loose(header): cell for header, cell in (*labels.items(), *cells.items())}
    functionals = (*map(stated.get, _FUNCTIONAL), layout.study.get("functional"))
    named = _LABELLED_NAME.fullmatch(PurePosixPath(path).name)
    return Run(
        calculation.atoms,
        calculation.energy,
        next(filter(None, functionals), None),
        stated.get("adsorbate", "").strip("*"),
        [*([named[1]] if named else []), *layout.sites],
        layout.gases,
    )


def _gases(given: dict[str, float]) -> dict[str, float]:
    gases = {}
    for text, energy in given.items():
        if not (name := read_gas(text)):
            raise CatalodeError(
                f'"{text}" is no gas of H, C, N, O and S. Write its formula, such as H2 or CH3OH.'
            )
        gases[name] = energy
    return gases


def _any_beyond(headers: list[str], harmless: tuple[str, ...]) -> bool:
    return any(not is_energy(header) and loose(header) not in harmless for header in headers)


def _overruled(fields: dict[str, Any], labels: dict[str, str]) -> dict[str, Any]:
    """`fields` and `labels`. A label that names a field, in any spelling, takes its place."""
    spelt = {loose(name): name for name in fields}
    return fields | {spelt.get(loose(key), key): value for key, value in labels.items()}


def _entries(listed: EnergyList, labels: dict[str, dict[str, str]]) -> list[_Entry]:
    table = listed.table
    rows = zip(table.rows, listed.structures, listed.stated(), strict=True)
    entries = [_Entry(row, path, place, stated) for place, (row, path, stated) in enumerate(rows)]
    unlisted = enumerate(
        sorted(labels.keys() - set(listed.structures)), max([1, *table.rows, *table.skipped]) + 1
    )
    return entries + [_Entry(row, p, None, any(map(is_energy, labels[p]))) for row, p in unlisted]


def _table(listed: EnergyList, entries: list[_Entry], skipped: dict[int, str]) -> Table:
    """The table's own cells, and what the structures add. A stated cell is never replaced."""
    added = pl.DataFrame([entry.fields for entry in entries], infer_schema_length=None)
    own = listed.table.frame.drop(filter(None, (listed.column, listed.total_column)))
    places = pl.Series([entry.place for entry in entries], dtype=pl.UInt32)
    cells = {column.name: column.gather(places) for column in own}
    columns = {loose(header): column for header, column in cells.items()}
    for column in added:
        if (stated := columns.get(loose(column.name))) is not None:
            cells[stated.name] = stated.cast(pl.String).fill_null(column.cast(pl.String))
        elif not column.is_null().all():
            cells[column.name] = column
    known = {column.header: column for column in listed.table.columns}
    after = max((column.position for column in known.values()), default=-1) + 1
    return replace(
        listed.table,
        frame=pl.DataFrame(cells),
        rows=pl.Series("source_row", [entry.row for entry in entries], pl.Int64),
        columns=[known.get(h) or Column(h, after + i) for i, h in enumerate(cells)],
        skipped=listed.table.skipped | skipped,
    )

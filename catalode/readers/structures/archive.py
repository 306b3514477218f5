"""A lab's own structures: one file, a folder or an archive.

Energies come from a table that names the files, or from the total energies of adsorbed structures,
clean slabs and gases. Structures that the table does not name are numbered on after its rows.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

import polars as pl

from catalode.errors import CatalodeError
from catalode.readers import archives
from catalode.readers.cathub.database import SQLITE
from catalode.readers.raw_file import RawFile, loose
from catalode.readers.structures.ase_files import (
    NAMED,
    Calculation,
    one_for_each_run,
    read_calculations,
)
from catalode.readers.structures.energy_table import EnergyList, Finder, find_energy_list, is_energy
from catalode.readers.structures.unique import StructureSet
from catalode.readers.table import Column, Table
from catalode.readers.tables import packed, workbook_formats

_ASE_JSON = re.compile(rb'\s*\{\s*"1"\s*:\s*\{.{0,4000}?"(cell|ctime|calculator)"', re.DOTALL)
_LABELLED_NAME = re.compile(r"([A-Z][A-Z\d]*)_([^_]+)_(\d{3,4})_(.+)\.\w+")
_NO_LABELS = ("adsorbate", "functional", "dftfunctional", "xc", "dftcode", "doi", "reference")
"""A table with only these beside its energies leaves the labels to the files' names."""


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


def accepts(name: str, content: bytes) -> bool:
    if archives.is_zip(content):
        return workbook_formats.kind(name, content) is None
    if content.startswith(SQLITE):
        return b"reaction_system" not in content
    return bool(archives.is_tar(content) or NAMED.search(name) or _ASE_JSON.match(content))


def read(source: RawFile) -> Table:
    is_archive = archives.is_zip(source.content) or archives.is_tar(source.content)
    alone = {PurePosixPath(source.name).name: source.content}
    files = archives.unpack(source.name, source.content) if is_archive else alone
    found, faults = read_calculations(files)
    if is_archive and not found and not faults:
        return packed.read(source)
    if not found:
        causes = " ".join(f"{path}: {why}." for path, why in list(faults.items())[:3])
        raise CatalodeError(f"{source.name} holds no structure that can be read. {causes}")
    runs = one_for_each_run(found)
    others = {path: content for path, content in files.items() if path not in found}
    listed = find_energy_list(source, others, Finder(runs))
    table = _tabulate(source, {path: found[path] for path in runs.values()}, listed)
    first = max([1, *table.rows, *table.skipped]) + 1
    table.skipped |= {
        row: f"not read: {path}: {why}" for row, (path, why) in enumerate(faults.items(), first)
    }
    return table


def _tabulate(source: RawFile, calculations: dict[str, Calculation], listed: EnergyList) -> Table:
    from catalode.readers.structures.adsorption_energies import CalculationSet

    structures = StructureSet(source)
    ids = {path: structures.add(each.atoms) for path, each in calculations.items()}
    labels = {
        path: {key: value for key, value in each.labels.items() if source.knows(key)}
        for path, each in calculations.items()
    }
    entries = _entries(listed, labels)
    energies = {p: each.energy for p, each in calculations.items() if each.energy is not None}
    whole = CalculationSet(
        source.name,
        {path: each.atoms for path, each in calculations.items()},
        energies | listed.total_energies(),
        {entry.path for entry in entries if entry.stated and entry.path},
    )
    labelled = any(
        source.knows(header) and not is_energy(header) and loose(header) not in _NO_LABELS
        for header in set(listed.table.frame.columns) - {listed.column}
    )
    for entry in entries:
        if (path := entry.path) is None:
            name = listed.cell(entry.place, listed.column)
            entry.fields = {"reaction_id": name, "structure_id": name}
            continue
        named = _LABELLED_NAME.fullmatch(PurePosixPath(path).name)
        given = listed.cell(entry.place, "adsorbate") or labels[path].get("adsorbate")
        spellings = filter(None, (given and given.strip("*"), named and named[1]))
        entry.fields = {"reaction_id": path, "structure_id": ids[path]}
        entry.fields |= {"slab_id": ids.get(whole.slabs.get(path, ""))} | whole.describe(
            path, spellings
        )
        if named and named[1] == entry.fields["adsorbate"] and not labelled:
            entry.fields |= {"surface": named[2], "facet": named[3], "site": named[4]}
        entry.fields |= labels[path]

    any_energy = any(entry.has_energy for entry in entries)
    reasons = {
        entry.row: reason
        for entry in entries
        if entry.path and not entry.has_energy
        if (reason := whole.why_no_record(entry.path, entry.fields, any_energy))
    }
    kept = [entry for entry in entries if entry.row not in reasons]
    if not kept:
        raise CatalodeError(
            f"{source.name} has no adsorbed structure ({next(iter(reasons.values()))}). "
            "`catalode surfaces sites` finds the sites of a crystal or a clean slab."
        )
    return structures.beside(_table(listed, kept, reasons))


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

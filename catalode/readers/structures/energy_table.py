"""The table that comes with a set of structures, and which structure each of its rows names."""

from __future__ import annotations

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

import polars as pl

from catalode.errors import CatalodeError, unknown
from catalode.readers import read_bytes
from catalode.readers.notation.decimals import Ambiguous, Decimals
from catalode.readers.notation.missing import Unreadable, as_text, tidy
from catalode.readers.notation.number import read_number
from catalode.readers.raw_file import RawFile, loose
from catalode.readers.table import Table, written_unit
from catalode.schema.units.convert import UnitError, convert
from catalode.science.surfaces.references import is_named_as_gas

_TABLE = re.compile(r"\.(csv|tsv|txt|dat|xlsx?|ods|json|jsonl|parquet)$", re.IGNORECASE)
_ANY_TEXT = (".txt", ".dat", ".json")
_ENERGY = re.compile(r"energ|delta|^[δd][eg](h?(ev)?$|ads)|^[eg]ads")
_TOTAL = re.compile(r"((total|dft)energy|e(tot|total|0)|toten)(ev|ry|ha|hartree)?")
_DECIMAL = r"^\S?\d*[.,]\d"
_NAME_HEADERS = ("structure", "file", "filename", "path", "folder", "sample", "name", "id")


@dataclass
class EnergyList:
    table: Table
    column: str = ""
    """The one that names the structures."""
    structures: list[str | None] = field(default_factory=list)
    """For each row, the path of its structure."""

    @property
    def total_column(self) -> str | None:
        return next((h for h in self.table.frame.columns if _TOTAL.fullmatch(loose(h))), None)

    def row(self, place: int | None) -> dict[str, str]:
        """The filled cells, by header."""
        cells = {} if place is None else self.table.frame.row(place, named=True)
        return {header: str(cell) for header, cell in cells.items() if cell is not None}

    def name(self, place: int | None) -> str | None:
        return self.row(place).get(self.column)

    def gases(self) -> dict[int, str]:
        """By place, the names of the rows that give a gas's total energy with no structure."""
        if not self.total_column:
            return {}
        names = self.table.frame[self.column].cast(str)
        return {
            place: name
            for place, name in enumerate(names)
            if name and not self.structures[place] and is_named_as_gas(name)
        }

    def stated(self) -> list[bool]:
        """For each row, whether it gives an adsorption energy, if need be under a header that only
        a mapping explains."""
        columns = [c for c in self.table.frame if is_energy(c.name) and c.name != self.total_column]
        if not columns and not self.total_column:
            columns = [c for c in self.table.frame if c.cast(str).str.contains(_DECIMAL).any()]
        return [any(c[place] is not None for c in columns) for place in range(len(self.structures))]

    def total_energies(self) -> dict[int, float]:
        """In eV, by place in the table."""
        column = next((c for c in self.table.columns if c.header == self.total_column), None)
        if column is None or self.table.frame[column.header].is_null().all():
            return {}
        if not (unit := written_unit(column)):
            raise CatalodeError(
                f"{self.table.where(column=column.header)} states no unit. "
                'Head it "total_energy (eV)", or "total_energy (Ry)".'
            )
        cells, totals = tidy(as_text(self.table.frame[column.header])), {}
        decimals = Decimals(self.table.frame, self.table.decimal)
        mark = decimals.mark(cells)
        for place, (row, cell) in enumerate(zip(self.table.rows, cells, strict=True)):
            where = self.table.where(row, column.header)
            try:
                number = cell and read_number(cell, mark, decimals.reads_points)
                if number and number.value is not None:
                    totals[place] = convert(number.value, number.unit or unit, "eV")
            except Ambiguous:
                raise CatalodeError(
                    f'{where}: "{cell}" has two readings. Give --decimal.'
                ) from None
            except (Unreadable, UnitError) as error:
                raise CatalodeError(f"{where}: {error}") from None
        return totals


def is_energy(header: str) -> bool:
    return bool(_ENERGY.search(loose(header)))


class Finder:
    """Finds a structure by its path, the path's end, or some of its folders and its last name."""

    def __init__(self, representatives: dict[str, str]) -> None:
        self.by_leaf = defaultdict(list)
        self.folders: set[str] = set()
        for path, chosen in representatives.items():
            *folders, name = parts = _parts(path)
            self.folders.update(folders)
            ends = [parts, [*folders, PurePosixPath(name).stem]]
            if folders:
                ends.append(folders)
            for *before, leaf in ends:
                self.by_leaf[leaf].append((before, chosen))

    def find(self, name: str) -> str | None:
        """None unless just one fits. A folder that exists nowhere is passed over."""
        *folders, leaf = _parts(name) or [""]
        entries = self.by_leaf.get(leaf, [])
        kept = [folder for folder in folders if folder in self.folders]
        for fitting in (
            {path for before, path in entries if before == folders},
            {path for before, path in entries if _in_order(kept, before)},
        ):
            if len(fitting) == 1:
                return fitting.pop()
        return None


def find_energy_list(source: RawFile, files: dict[str, bytes], finder: Finder) -> EnergyList:
    """The table whose rows name the structures, or an empty one. `--sheet` chooses one."""
    paths = [path for path in files if _TABLE.search(path)]
    if source.sheet:
        if not (chosen := [path for path in paths if f"/{path}".endswith(f"/{source.sheet}")]):
            raise unknown(f"table in {source.name} named", source.sheet, paths)
        paths = chosen
    lists, faults = [], []
    for path in paths:
        try:
            table = _nested(source, path, files[path]) or _flat(source, path, files[path])
        except CatalodeError as error:
            faults += [error] if not path.lower().endswith(_ANY_TEXT) else []
            continue
        if found := _matched(table, finder):
            table.name, table.sheet = source.name, path
            lists.append(found)
        elif not path.lower().endswith(_ANY_TEXT):
            faults.append(CatalodeError(f"no column of {path} names the structures' files."))
    if len(lists) > 1:
        names = ", ".join(str(each.table.sheet) for each in lists)
        raise CatalodeError(f"{source.name} has several tables ({names}). Choose one with --sheet.")
    if faults and not lists:
        raise CatalodeError(f"{source.name}: {faults[0]} Mend that table, or take it out.")
    return lists[0] if lists else EnergyList(source.table(pl.DataFrame()))


def _matched(table: Table, finder: Finder) -> EnergyList | None:
    """By the column that names the most structures, if it does so in half of the rows."""
    lists = [
        EnergyList(table, column.name, [cell and finder.find(cell) for cell in column.cast(str)])
        for column in table.frame.select(pl.exclude(pl.Float64))
    ]
    best = max(lists, key=lambda it: len({*it.structures} - {None}) + len(it.gases()), default=None)
    unmatched = best.structures.count(None) - len(best.gases()) if best else 0
    return best if best and 2 * unmatched <= len(best.structures) > 0 else None


def _flat(source: RawFile, path: str, content: bytes) -> Table:
    known = (*source.known, *_NAME_HEADERS, "total_energy")
    return read_bytes(
        path,
        content,
        header_row=source.header_row,
        decimal=source.decimal,
        encoding=source.encoding,
        known=known,
    )


def _nested(source: RawFile, path: str, content: bytes) -> Table | None:
    """JSON objects, at any depth, whose keys spell a path to a number. The file's name heads it."""
    try:
        leaves = list(_leaves(json.loads(content), ()))
    except (ValueError, RecursionError):
        return None
    if not leaves or not leaves[0][0] or any(source.knows(keys[-1]) for keys, _ in leaves):
        return None
    names = ["/".join(keys) for keys, _ in leaves]
    values = [str(value) for _, value in leaves]
    return source.table(pl.DataFrame({"structure": names, PurePosixPath(path).stem: values}))


def _leaves(value: Any, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, list):
        raise ValueError("a list")
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, (*keys, key))
    elif value is not None:
        yield keys, value


def _parts(path: str) -> list[str]:
    path = unicodedata.normalize("NFKC", path)  # macOS spells é as two characters.
    text = re.sub(r"\s+", "_", path.strip().removesuffix(".gz")).replace("\\", "/")
    return [part for part in text.split("/") if part not in ("", ".")]


def _in_order(some: list[str], whole: list[str]) -> bool:
    rest = iter(whole)
    return all(part in rest for part in some)

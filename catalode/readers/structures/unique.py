"""The structures that one source holds, each once, as rows for the `structures` lookup."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import polars as pl

from catalode.errors import CatalodeError
from catalode.readers.raw_file import RawFile
from catalode.readers.table import Table
from catalode.util import limits

if TYPE_CHECKING:
    from ase import Atoms

MOST_ATOMS = 20_000


class StructureSet:
    def __init__(self, source: RawFile) -> None:
        self.source = source
        self.geometries: dict[str, str] = {}

    def add(self, atoms: Atoms) -> str:
        """The structure's id."""
        from catalode.science.surfaces import geometry

        limits.check(self.source.name, "atoms in one structure", len(atoms), MOST_ATOMS)
        try:
            text = geometry.to_text(atoms)
        except ValueError:
            raise CatalodeError(
                f"{self.source.name}: {atoms.get_chemical_formula()} has coordinates that are not "
                "numbers. Remove that calculation."
            ) from None
        name = geometry.structure_id(text)
        self.geometries[name] = text
        return name

    def beside(self, table: Table) -> Table:
        """`table`, with these structures for the pipeline to ingest along with it."""
        if self.geometries:
            rows = list(self.geometries.items())
            frame = pl.DataFrame(rows, ["structure_id", "geometry"], orient="row")
            table.related["structures"] = self.source.table(frame)
        return table


def from_ase_json(text: Any, constraints: Any = None) -> Atoms | None:
    """The last row of ASE's JSON, or None for other text. `constraints` replace the row's own."""
    from ase.io.jsonio import decode

    try:
        rows = decode(text, always_array=False)
        row = [value for value in rows.values() if isinstance(value, dict)][-1]
        return from_columns(row | ({"constraints": constraints} if constraints else {}))
    except (ValueError, TypeError, KeyError, IndexError, AttributeError, AssertionError):
        return None


def from_columns(row: dict[str, Any]) -> Atoms:
    """From the columns of an ASE database, which may be JSON text, with pbc as bits or flags."""
    from ase import Atoms

    from catalode.science.surfaces.geometry import fix
    from catalode.science.surfaces.reactions import literal

    numbers, positions, cell, pbc, constraints = (
        literal(value) if isinstance(value, str) else value
        for value in map(row.get, ("numbers", "positions", "cell", "pbc", "constraints"))
    )
    if numbers is None or positions is None:
        raise ValueError("no atoms")
    if type(pbc) is int:
        pbc = [bool(pbc & bit) for bit in (1, 2, 4)]
    cell = cell["array"] if isinstance(cell, dict) else cell
    atoms = Atoms(numbers=numbers, positions=positions, cell=cell, pbc=pbc)
    held = (each for each in constraints or [] if each["name"].endswith("FixAtoms"))
    return fix(atoms, [int(index) for each in held for index in each["kwargs"]["indices"]])

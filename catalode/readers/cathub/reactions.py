"""Reactions with their linked calculations, from any of Catalysis-hub's formats, as a table."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import polars as pl

from catalode.readers.raw_file import RawFile
from catalode.readers.structures.unique import StructureSet
from catalode.readers.table import Table
from catalode.readers.tables.cell_text import typed_column

if TYPE_CHECKING:
    from ase import Atoms

COLUMNS = {
    "id": "reaction_id",
    "chemical_composition": "slab_formula",
    "surface_composition": "surface",
    "facet": "facet",
    "sites": "sites",
    "coverages": "coverages",
    "reactants": "reactants",
    "products": "products",
    "reaction_energy": "reaction_energy_ev",
    "activation_energy": "activation_energy_ev",
    "dft_code": "dft_code",
    "dft_functional": "functional",
    "pub_id": "reference",
}
"""What is read of a reaction. The uploader's address, `username`, is not."""
_PAPER = ("doi", "title", "authors", "journal", "year", "volume", "pages")
_PLACEHOLDERS = (None, "", "--", "null", "None", "{}")


@dataclass
class System:
    """A calculation that is linked to a reaction."""

    source_id: str | None = None
    atoms: Atoms | None = None
    correction: float = 0


@dataclass
class Reaction:
    columns: dict[str, Any]
    """Under the names of Catalysis-hub's database."""
    systems: dict[str, System] = field(default_factory=dict)
    publication: dict[str, Any] = field(default_factory=dict)


def tabulate(source: RawFile, reactions: list[Reaction]) -> Table:
    """A row for each reaction, with the structures and papers as related tables."""
    structures = StructureSet(source)
    known: dict[int, str] = {}

    def stored(atoms: Atoms) -> str:
        if id(atoms) not in known:
            known[id(atoms)] = structures.add(atoms)
        return known[id(atoms)]

    rows, papers = [], {}
    for reaction in reactions:
        row = {name: _cell(reaction.columns.get(column)) for column, name in COLUMNS.items()}
        if slab := reaction.systems.get("star", System()).atoms:
            row["slab_formula"] = row["slab_formula"] or slab.get_chemical_formula()
        linked = {n: stored(s.atoms) for n, s in reaction.systems.items() if s.atoms is not None}
        rows.append(row | _links(reaction, linked) | _corrected(row, reaction.systems))
        if doi := _cell(reaction.publication.get("doi")):
            rows[-1]["doi"] = doi
            papers[doi] = _paper(reaction.publication)
    table = source.table(_frame(rows))
    if papers:
        table.related["publications"] = source.table(_frame(list(papers.values())))
    return structures.beside(table)


def publication_in_name(source: RawFile) -> str:
    """CatBench names a file after the publication's `pubId`."""
    return re.sub(r"(_adsorption)?\.json$", "", source.name)


def _links(reaction: Reaction, linked: dict[str, str]) -> dict[str, Any]:
    from catalode.science.surfaces.reactions import adsorbed_species, read_side

    formed = adsorbed_species(read_side(_cell(reaction.columns.get("products"))) or {})
    ids = {name: each.source_id for name, each in reaction.systems.items() if each.source_id}
    return {
        "system_names": json.dumps(list(ids)) if ids else None,
        "system_ids": json.dumps(list(ids.values())) if ids else None,
        "structure_id": linked.get(formed[0]) if len(formed) == 1 else None,
        "slab_id": linked.get("star"),
        "linked_structures": json.dumps(linked) if linked else None,
    }


def _corrected(row: dict[str, Any], systems: dict[str, System]) -> dict[str, float]:
    """Where the uploader corrected the adsorbate, the stated energy is a free energy: split it."""
    from catalode.science.surfaces.reactions import adsorbed_species, read_side

    corrections = {name: each.correction for name, each in systems.items() if each.correction}
    if not corrections or not isinstance(row["reaction_energy_ev"], int | float):
        return {}
    before, after = read_side(row["reactants"]) or {}, read_side(row["products"]) or {}
    formed = adsorbed_species(after)
    if len(formed) != 1 or formed[0] not in corrections or adsorbed_species(before):
        return {}
    total = sum((after.get(name, 0) - before.get(name, 0)) * c for name, c in corrections.items())
    return {
        "reaction_energy_ev": row["reaction_energy_ev"] - total,
        "correction_ev": total / after[formed[0]],
    }


def _paper(publication: dict[str, Any]) -> dict[str, Any]:
    from catalode.science.surfaces.reactions import literal

    paper = {name: _cell(publication.get(name)) for name in _PAPER}
    if isinstance(authors := literal(paper["authors"]), list):
        paper["authors"] = " and ".join(map(str, authors))
    return paper


def _cell(value: Any) -> Any:
    text = json.dumps(value) if isinstance(value, dict | list) else value
    return None if text in _PLACEHOLDERS else text


def _frame(rows: list[dict[str, Any]]) -> pl.DataFrame:
    """Without the columns that nothing fills."""
    names = dict.fromkeys(name for row in rows for name, cell in row.items() if cell is not None)
    return pl.DataFrame(
        [typed_column(name, [row.get(name) for row in rows], ".") for name in names]
    )

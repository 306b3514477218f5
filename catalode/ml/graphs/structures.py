"""The graph of each row of a snapshot: from its stored structure, or else from its labels."""

from collections.abc import Callable, Mapping
from typing import Any

import polars as pl
from ase import Atoms

from catalode.errors import CatalodeError
from catalode.ml.graphs.graph import Graphs
from catalode.science.surfaces.describe import idealised
from catalode.science.surfaces.geometry import from_text, is_idealised
from catalode.snapshot.snapshot import Snapshot
from catalode.util.progress import note, track

Geometries = Callable[[list[str]], Mapping[str, str]]
"""Gives the stored `geometry` of each `structure_id` that it knows. A snapshot only names them."""

_COLUMNS = ("structure_id", "adsorbate", "site", "surface", "slab_formula", "facet", "strain_pct")


def graphs_of(snapshot: Snapshot | None, geometries: Geometries | None = None) -> Graphs:
    """One for each row. Where a label fits several sites, the graph has a part for each."""
    if snapshot is None or not {"structure_id", "site"}.intersection(snapshot.inputs.columns):
        raise CatalodeError(
            "A graph network reads atomic structures, and this task's rows name none. Give the "
            'task keep = ["structure_id", "surface", "facet", "site"], if its records have them.'
        )
    rows = snapshot.inputs.select(
        name if name in snapshot.inputs else pl.lit(None).alias(name) for name in _COLUMNS
    )
    stored, graphs, relaxed = _stored(rows["structure_id"], geometries), [], 0
    for place, row in enumerate(track(rows.rows(), "Building graphs")):
        if not (structures := _structures(stored, *row)):
            raise CatalodeError(
                f"Record {snapshot.rows['record_id'][place]} has no structure, and its labels do "
                "not place H on an fcc, A3B or AB metal surface. Ingest its structure, or leave it "
                "out of the task's population."
            )
        graphs.append(Graphs.joined([Graphs.of(atoms) for atoms in structures]).united())
        relaxed += not is_idealised(structures[0])
    note(_origins(relaxed, rows.height - relaxed))
    return Graphs.joined(graphs).merged()


def _stored(ids: pl.Series, geometries: Geometries | None) -> Mapping[str, str]:
    wanted = ids.drop_nulls().unique(maintain_order=True).to_list()
    found = geometries(wanted) if wanted and geometries else {}
    if missing := [it for it in wanted if it not in found]:
        raise CatalodeError(
            f"{len(missing):,} of the structures that these rows name are not at hand, such as "
            f"{missing[0]}. A snapshot holds none, so compare with the store that has them: give "
            "--db, or call that store's `compare`."
        )
    return found


def _structures(
    stored: Mapping[str, str], structure: str | None, adsorbate: str | None, *labels: Any
) -> list[Atoms]:
    if structure:
        return [from_text(stored[structure])]
    return idealised(*labels) if adsorbate in ("H", None) else []


def _origins(relaxed: int, idealised: int) -> str:
    said = [f"The graph networks read {relaxed:,} relaxed and {idealised:,} idealised structures."]
    if relaxed:
        said.append(
            "A relaxed structure is known only after the DFT run that gives its energy, so scores "
            "on such rows do not show how well a new surface can be screened."
        )
    return " ".join(said + ["An idealised one takes no DFT."] * bool(idealised))

"""The SQLite files of the cathub package: an ASE database, with reactions and publications."""

from __future__ import annotations

import sqlite3
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

from catalode.errors import CatalodeError
from catalode.readers.cathub.reactions import Reaction, System, tabulate
from catalode.readers.raw_file import RawFile
from catalode.readers.table import Table

SQLITE = b"SQLite format 3\x00"


def accepts(name: str, content: bytes) -> bool:
    return content.startswith(SQLITE) and b"reaction_system" in content


def read(source: RawFile) -> Table:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "cathub.db"
        path.write_bytes(source.content)
        try:
            reactions = _reactions(path)
        except (sqlite3.Error, OSError, ValueError, KeyError) as error:
            raise CatalodeError(
                f"{source.name} cannot be read as a cathub database ({error}). Get a whole copy."
            ) from error
    if not reactions:
        raise CatalodeError(f"{source.name} holds no reactions.")
    return tabulate(source, reactions)


def _reactions(path: Path) -> list[Reaction]:
    with closing(sqlite3.connect(path)) as connection:
        connection.row_factory = sqlite3.Row
        rows, links, papers = (
            [dict(row) for row in connection.execute(f"SELECT * FROM {table} ORDER BY rowid")]
            for table in ("reaction", "reaction_system", "publication")
        )
    structures = _structures(path)
    systems: dict[int, dict[str, System]] = defaultdict(dict)
    for link in links:
        atoms, correction = structures.get(link["ase_id"]), link["energy_correction"] or 0
        systems[link["id"]][link["name"]] = System(link["ase_id"], atoms, correction)
    publications = {paper["pub_id"]: paper for paper in papers}
    return [Reaction(row, systems[row["id"]], publications.get(row["pub_id"], {})) for row in rows]


def _structures(path: Path) -> dict[str, Any]:
    import ase.db

    from catalode.readers.structures.unique import from_columns

    with ase.db.connect(path, use_lock_file=False) as database:
        return {
            row.unique_id: from_columns(
                {name: row[name] for name in ("numbers", "positions", "cell", "pbc")}
                | {"constraints": row._constraints}
            )
            for row in database.select(include_data=False)
        }

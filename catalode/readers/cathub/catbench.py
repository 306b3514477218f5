"""CatBench's bulk copies of Catalysis-hub publications: geometry and energies, with no labels."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from catalode.errors import CatalodeError
from catalode.readers.cathub.reactions import Reaction, System, publication_in_name, tabulate
from catalode.readers.raw_file import RawFile
from catalode.readers.structures.unique import from_ase_json
from catalode.readers.table import Table
from catalode.readers.tables import json_rows
from catalode.util.progress import track

_OPENING = re.compile(rb"(\xef\xbb\xbf)?\s*\{")


def accepts(name: str, content: bytes) -> bool:
    return bool(_OPENING.match(content)) and b'"ref_ads_eng"' in content


def read(source: RawFile) -> Table:
    document = json_rows.parse(source)[1][0]
    shared = document.get("_structures") or {}
    decoded = cache(from_ase_json)

    def reaction(tag: str, entry: dict[str, Any]) -> Reaction:
        raw = entry["raw"]
        systems = {
            name: System(atoms=decoded(each.get("atoms_json") or shared[each["ref"]]))
            for name, each in raw.items()
        }
        if unread := [name for name, system in systems.items() if system.atoms is None]:
            raise ValueError(f"the structure of {unread[0]} is not ASE's JSON")
        columns = {
            "id": tag,
            "chemical_composition": None if "star" in systems else tag.partition("_")[0],
            "reactants": {name: -each["stoi"] for name, each in raw.items() if each["stoi"] < 0},
            "products": {name: each["stoi"] for name, each in raw.items() if each["stoi"] > 0},
            "reaction_energy": entry["ref_ads_eng"],
            "pub_id": publication_in_name(source),
        }
        return Reaction(columns, systems)

    reactions = []
    for tag in track([tag for tag in document if not tag.startswith("_")], "Reading structures"):
        try:
            reactions.append(reaction(tag, document[tag]))
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            raise CatalodeError(
                f'{source.name}, reaction "{tag}" is not as CatBench writes it ({error!r}). '
                "Download the file again."
            ) from error
    return tabulate(source, reactions)

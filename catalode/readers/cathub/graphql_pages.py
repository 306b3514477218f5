"""Saved answers of Catalysis-hub's GraphQL service: one page, a list, a page to a line, or the
`raw_reactions` that CatBench keeps of a download."""

from __future__ import annotations

import base64
import io
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from catalode.errors import CatalodeError
from catalode.readers.cathub.reactions import Reaction, System, publication_in_name, tabulate
from catalode.readers.raw_file import RawFile
from catalode.readers.structures.unique import from_ase_json, from_columns
from catalode.readers.table import Table
from catalode.readers.tables import json_rows
from catalode.util.progress import note

if TYPE_CHECKING:
    from ase import Atoms

_HEAD = 1 << 20
_OPENING = re.compile(rb"(\xef\xbb\xbf)?\s*[\[{]")
_SIGNS = re.compile(
    rb'"(reactionEnergy|raw_reactions)"\s*:|"reactions"\s*:\s*\{|"errors"\s*:\s*\[\s*\{\s*"message"'
)


def accepts(name: str, content: bytes) -> bool:
    head = content[:_HEAD].replace(b"\x00", b"").removeprefix(b"\xff\xfe")  # UTF-16 too
    return bool(_OPENING.match(head) and _SIGNS.search(head))


def read(source: RawFile) -> Table:
    reactions: list[Reaction] = []
    first_rows: dict[str, int] = {}
    rows, repeats, expected = [], {}, 0
    try:
        pages = list(_pages(source, json_rows.parse(source)[1]))
        expected = int(pages[-1].get("totalCount") or 0) if pages else 0
        nodes = (edge["node"] for page in pages for edge in page["edges"])
        for row, node in enumerate(nodes, 2):
            if (first := first_rows.setdefault(node.get("id") or f"row {row}", row)) != row:
                repeats[row] = f"the service sent the reaction of row {first} again"
            else:
                reactions.append(_reaction(node))
                rows.append(row)
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise CatalodeError(
            f"{source.name} is not shaped as an answer to a `reactions` query ({error!r}). "
            "Save the whole answer, with its edges and nodes."
        ) from error
    if not reactions:
        raise CatalodeError(f"{source.name} holds no reactions.")
    if expected > len(reactions):
        note(f"{source.name} holds {len(reactions):,} of its query's {expected:,} reactions.")
    table = tabulate(source, reactions)
    table.rows, table.skipped = source.table(table.frame, rows).rows, repeats
    return table


def _pages(source: RawFile, document: Any) -> Iterator[dict[str, Any]]:
    """However much of the wrapping was kept: `data`, `reactions`, `edges`, `node` or none."""
    if isinstance(document, list):
        for each in document:
            yield from _pages(source, each)
    elif document.get("errors") and not document.get("data"):
        message = document["errors"][0].get("message")
        raise CatalodeError(f"{source.name} holds the service's error, not data: {message}")
    elif "raw_reactions" in document:
        named = {"pubId": publication_in_name(source)}
        yield {"edges": [{"node": named | node} for node in document["raw_reactions"]]}
    elif inner := document.get("data") or document.get("reactions"):
        yield from _pages(source, inner)
    elif "edges" in document:
        yield document
    else:
        yield {"edges": [document if "node" in document else {"node": document}]}


def _reaction(node: dict[str, Any]) -> Reaction:
    columns = {re.sub("(?<=.)([A-Z])", r"_\1", name).lower(): cell for name, cell in node.items()}
    publication = node.get("publication") or {}
    columns |= {
        "id": _number(node.get("id")),
        "pub_id": node.get("pubId") or publication.get("pubId"),
    }
    unnamed = {each.get("uniqueId"): each for each in node.get("systems") or []}
    systems = {}
    for link in node.get("reactionSystems") or []:
        system = link.get("systems") or unnamed.get(link.get("aseId") or "") or {}
        source_id = link.get("aseId") or system.get("uniqueId")
        correction = float(link.get("energyCorrection") or 0)
        systems[link["name"]] = System(source_id, _atoms(system), correction)
    return Reaction(columns, systems, publication)


def _number(node_id: Any) -> Any:
    """A node's id is base64 of `Reaction:457079`."""
    try:
        kind, _, number = base64.b64decode(node_id, validate=True).decode().partition(":")
    except (ValueError, TypeError):
        return node_id
    return number if kind == "Reaction" else node_id


def _atoms(system: dict[str, Any]) -> Atoms | None:
    """From whichever geometry was selected. `Trajdata` is ASE's JSON too, despite its name."""
    for name in ("Trajdata", "InputFile"):
        if system.get(name) and (atoms := from_ase_json(system[name], system.get("constraints"))):
            return atoms
    try:
        if system.get("Cifdata") and not system.get("positions"):
            from ase.io import read as read_atoms

            return read_atoms(io.BytesIO(system["Cifdata"].encode()), format="cif")
        return from_columns(system)
    except (ValueError, AssertionError, StopIteration):
        return None

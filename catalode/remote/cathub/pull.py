"""Paging through a query into a file, a page to a line, from which a later run goes on."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from catalode.errors import CatalodeError
from catalode.remote.cathub.client import Client
from catalode.remote.cathub.rate_limit import PER_DAY
from catalode.util.progress import note

FORMAT = 1
PAGE = 200
"""The most reactions that the service sends at once. With geometry it sends one."""
_START = b'{"catalode": '
_FIELDS = (
    "id chemicalComposition surfaceComposition facet sites coverages reactants products "
    "reactionEnergy activationEnergy dftCode dftFunctional pubId "
    "publication { pubId title authors journal volume pages year doi }"
)
_NO_PAGE = CatalodeError("The service's answer is not a page of reactions. Check --url.")
_GEOMETRY = 'systems { constraints InputFile(format: "json") }'


@dataclass(frozen=True)
class Query:
    """Text matches exactly, and after a leading `~` as a part of the value in any case."""

    publication: str | None = None
    adsorbate: str | None = None
    surface: str | None = None
    facet: str | None = None
    functional: str | None = None
    geometry: bool = False

    @property
    def page_size(self) -> int:
        return 1 if self.geometry else PAGE

    @property
    def overmatches(self) -> bool:
        """The service splits text at `+`, and sends whatever holds each part: RPBE+U for PBE+U."""
        return any("+" in text for text in self._filters.values())

    def wants(self, node: dict[str, Any]) -> bool:
        """Whether a reaction that the service sent is one that was asked for."""

        def matches(name: str, text: str) -> bool:
            value = node.get(name) or ""
            if text.startswith("~"):
                return text[1:].casefold() in value.casefold()
            return text in json.loads(value) if name == "products" else text == value

        return all(matches(name, text) for name, text in self._filters.items())

    def count(self) -> str:
        """The service never answers a query that selects no field of a reaction."""
        selection = "totalCount edges { node { id } }"
        return f"{{ reactions({self._arguments(first=1)}) {{ {selection} }} }}"

    def page(self, after: str = "") -> str:
        """Without `order`, the service repeats some reactions and loses as many."""
        systems = f"reactionSystems {{ name aseId energyCorrection {_GEOMETRY * self.geometry} }}"
        arguments = self._arguments(first=self.page_size, after=after, order="id")
        return (
            f"{{ reactions({arguments}) {{ totalCount pageInfo {{ hasNextPage endCursor }} "
            f"edges {{ node {{ {_FIELDS} {systems} }} }} }} }}"
        )

    @property
    def _filters(self) -> dict[str, str]:
        filters = {
            "pubId": self.publication,
            "products": self.adsorbate and f"{self.adsorbate.strip('*').removesuffix('star')}star",
            "surfaceComposition": self.surface,
            "facet": self.facet,
            "dftFunctional": self.functional,
        }
        return {name: text for name, text in filters.items() if text}

    def _arguments(self, **paging: Any) -> str:
        given = self._filters | paging
        return ", ".join(f"{n}: {json.dumps(v, ensure_ascii=False)}" for n, v in given.items())


@dataclass(frozen=True)
class Plan:
    reactions: int
    saved: int
    requests: int
    left_today: int
    per_minute: int
    exact: bool = True

    def __str__(self) -> str:
        text = (
            f"{'' if self.exact else 'At most '}{self.reactions:,} reactions match, and "
            f"{self.saved:,} are saved. The rest take {self.requests:,} requests, of the "
            f"{self.left_today} that are left for today"
        )
        if self.requests <= self.left_today:
            return f"{text}, and about {math.ceil(self.requests / self.per_minute)} min."
        days = 1 + math.ceil((self.requests - self.left_today) / (PER_DAY - 1))
        return f"{text}, so {days} days. For geometry in bulk, ingest a CatBench file."


class Pull:
    """Only a file that an earlier pull of the same query wrote is ever added to."""

    def __init__(self, client: Client, query: Query, path: str | Path) -> None:
        self.client, self.query, self.path = client, query, Path(path)
        self.ids: set[str] = set()
        """Of every reaction that the service has sent."""
        self.unwanted: set[str] = set()
        self.cursor, self.total = "", 0
        self._whole_bytes = 0
        try:
            self._resume()
        except OSError as error:
            raise CatalodeError(f"Cannot read {path}: {error.strerror}.") from error

    @property
    def saved(self) -> int:
        return len(self.ids - self.unwanted)

    def plan(self) -> Plan:
        """Costs one request."""
        self.total = _reactions(self.client.ask(self.query.count()), "totalCount")["totalCount"]
        requests = math.ceil(max(self.total - len(self.ids), 0) / self.query.page_size)
        allowance, exact = self.client.allowance, not self.query.overmatches
        return Plan(self.total, self.saved, requests, allowance.left(), allowance.per_minute, exact)

    def run(self) -> None:
        """After `plan`. `hasNextPage` may stay true for ever, so the count says when to stop."""
        while len(self.ids) < self.total:
            answer = self.client.ask(self.query.page(self.cursor))
            page = _reactions(answer, "totalCount", "pageInfo", "edges")
            self.total = page["totalCount"]
            before = len(self.ids), self.cursor
            try:
                line = self._sifted(page)
                self._absorb(line)
            except (KeyError, TypeError, ValueError, AttributeError):
                raise _NO_PAGE from None
            if len(self.ids) == before[0]:
                break
            self._append(line)
            note(f"{len(self.ids):,} of {self.total:,} reactions")
            if self.cursor == before[1]:
                break
        if len(self.ids) != self.total:
            raise CatalodeError(
                f"The service sent {len(self.ids):,} distinct reactions, but counts "
                f"{self.total:,}. Pull again into a new file, or ingest {self.path} as it is."
            )

    def _sifted(self, page: dict[str, Any]) -> dict[str, Any]:
        """A line of the file. Of a reaction that was not asked for, only the id is kept."""
        edges = [edge for edge in page["edges"] if self.query.wants(edge["node"])]
        unwanted = {edge["node"]["id"] for edge in page["edges"] if edge not in edges}
        total = page["totalCount"] - len(self.unwanted | unwanted)
        data = {"reactions": page | {"edges": edges, "totalCount": total}}
        query = self.query.page()
        return {"catalode": FORMAT, "query": query, "data": data, "unwanted": sorted(unwanted)}

    def _absorb(self, saved: dict[str, Any]) -> None:
        page = saved["data"]["reactions"]
        self.unwanted.update(saved.get("unwanted", ()))
        self.ids.update(self.unwanted, (edge["node"]["id"] for edge in page["edges"]))
        self.cursor = page["pageInfo"]["endCursor"] or self.cursor

    def _append(self, saved: dict[str, Any]) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.truncate(self._whole_bytes)
                self._whole_bytes += file.write(json.dumps(saved).encode() + b"\n")
        except OSError as error:
            raise CatalodeError(f"Cannot write {self.path}: {error.strerror}.") from error

    def _resume(self) -> None:
        if not self.path.exists():
            return
        foreign = CatalodeError(f"{self.path} is not a pull of this query. Choose another name.")
        with self.path.open("rb") as file:
            for line in file:
                if not _START.startswith(line[: len(_START)]):
                    raise foreign
                if not line.endswith(b"\n"):  # An interrupted run left half a page.
                    return
                try:
                    saved = json.loads(line)
                    if saved["catalode"] > FORMAT:
                        raise CatalodeError(f"{self.path} needs a newer Catalode. Upgrade it.")
                    if saved["query"] != self.query.page():
                        raise foreign
                    edges = saved["data"]["reactions"]["edges"]
                    if not all(self.query.wants(edge["node"]) for edge in edges):
                        raise foreign
                    self._absorb(saved)
                except (ValueError, KeyError, TypeError, AttributeError):
                    raise foreign from None
                self._whole_bytes += len(line)


def _reactions(data: dict[str, Any], *keys: str) -> dict[str, Any]:
    reactions = data.get("reactions")
    if not isinstance(reactions, dict) or any(reactions.get(key) is None for key in keys):
        raise _NO_PAGE
    return reactions

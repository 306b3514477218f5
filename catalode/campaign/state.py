"""A campaign as the store keeps it: one versioned document, and each round's frozen models.

Results are not in the document. They are ordinary records whose `figure` is their experiment's id,
so they follow every correction, repair and revert.
"""

from __future__ import annotations

import io
import json
import tempfile
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import polars as pl

from catalode.db.reader import ReadSession
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError, unknown
from catalode.ml.search.space.definition import Space
from catalode.schema.base import Definition, Name
from catalode.util.sql_sandbox import quote

if TYPE_CHECKING:
    from catalode.ml.model import Model

FORMAT = 1
LINK = "figure"


class Experiment(Definition):
    id: str
    purpose: Literal["design", "best", "exploit", "explore", "repeat", "reference"]
    asked: dict[str, Any]
    """The varied and the fixed fields."""
    expected: dict[str, Any] = {}
    """What the round's models said of it."""
    failed: bool = False


class Round(Definition):
    number: int
    strategy: str
    space: str
    snapshot: str | None = None
    models: list[str] = []
    """For each task, the hash under which the store keeps the model with its snapshot."""
    passive: dict[str, Any] = {}
    experiments: list[Experiment]

    def table(self) -> pl.DataFrame:
        rows = [
            {"experiment": it.id, "purpose": it.purpose, **it.asked, **it.expected}
            for it in self.experiments
        ]
        return pl.DataFrame(rows, infer_schema_length=None)


class Campaign(Definition):
    format: int = FORMAT
    name: Name
    collection: str
    tasks: list[str]
    space: str
    """As TOML, the way its author wrote it."""
    strategy: str
    model: dict[str, Any] | str | None = None
    seed: int = 0
    rounds: list[Round] = []

    @classmethod
    def load(cls, reader: ReadSession, name: str) -> Campaign:
        texts = reader.definitions("campaign")
        if name not in texts:
            raise unknown("campaign", name, texts)
        content = json.loads(texts[name])
        if content["format"] > FORMAT:
            raise CatalodeError(
                f"Campaign {name} was written by a newer Catalode. Upgrade to read it."
            )
        return cls.from_dict(content, f"Campaign {name}")

    def save(self, tx: Transaction) -> None:
        tx.define("campaign", self.name, self.model_dump_json(indent=1))

    @property
    def experiments(self) -> list[Experiment]:
        return [experiment for each in self.rounds for experiment in each.experiments]

    def current_space(self) -> Space:
        return Space.from_toml(self.space, f"The space of campaign {self.name}")

    def round(self, number: int | None = None) -> Round:
        """That round, or the latest."""
        number = number or len(self.rounds)
        if not 1 <= number <= len(self.rounds):
            raise CatalodeError(
                f"Campaign {self.name} has had {len(self.rounds)} rounds. "
                "`catalode campaign suggest` makes the next."
            )
        return self.rounds[number - 1]

    def records(self, reader: ReadSession) -> pl.DataFrame:
        """The current records of this campaign's experiments."""
        ids = pl.DataFrame({"id": [it.id for it in self.experiments]}, {"id": pl.String})
        sql = f"FROM {quote(self.collection)} WHERE {LINK} IN (FROM _ids) ORDER BY record_id"
        return reader.frame(sql, _ids=ids)

    def with_failures(self, failed: dict[str, bool]) -> Campaign:
        content = self.model_dump()
        for experiment in (it for each in content["rounds"] for it in each["experiments"]):
            experiment["failed"] = failed.get(experiment["id"], experiment["failed"])
        return Campaign.from_dict(content)


def asked_for(experiments: list[Experiment]) -> pl.DataFrame:
    return pl.DataFrame([it.asked for it in experiments], infer_schema_length=None)


def pack(model: Model) -> bytes:
    content = io.BytesIO()
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(content, "w") as archive:
        model.save(folder := Path(scratch, "model"))
        for path in sorted(folder.rglob("*")):
            archive.write(path, path.relative_to(folder))
    return content.getvalue()


def unpack(content: bytes) -> Model:
    from catalode.ml.model import Model

    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(io.BytesIO(content)) as archive:
        # Members are stored as they are, so none can unpack to more than the store holds.
        archive.extractall(folder, [m for m in archive.infolist() if not m.compress_type])
        return Model.load(folder)

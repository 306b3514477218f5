"""A task as snapshots and models carry it: enough to compute its features with no store."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

import polars as pl

from catalode.errors import CatalodeError
from catalode.schema.collection import Collection
from catalode.schema.mapping import Mapping
from catalode.schema.task import Task
from catalode.util.sql_sandbox import literal, query, quote
from catalode.validation.derive import derive, inputs_of, steps_for
from catalode.validation.sql_expressions import evaluate, mentioned

ROW = "_row"


@dataclass(frozen=True)
class Variable:
    """A feature or a target."""

    name: str
    type: str
    """number, integer, boolean, category, formula, composition or amounts."""
    unit: str | None = None
    role: str = "recipe"
    range: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class CompiledTask:
    name: str
    collection: Collection
    sql: str
    """The feature SQL, with its views written out."""
    reads: list[str]
    """The fields that the SQL reads, given or derived. It is shown no others."""
    features: list[Variable]
    target: Variable
    lookups: dict[str, pl.DataFrame]
    lookup_collections: dict[str, Collection]
    mappings: dict[str, Mapping]
    always_known: tuple[str, ...] = ()
    """Those of `reads` that every training row has."""

    @property
    def definition(self) -> Task:
        return self.collection.tasks[self.name]

    @cached_property
    def needs(self) -> list[str]:
        """The fields that the features and the task's requirements read."""
        checks = "\n".join(requirement.check for requirement in self.definition.requires)
        return list(dict.fromkeys([*self.reads, *mentioned(checks, self.collection.columns)]))

    @cached_property
    def inputs(self) -> list[str]:
        """The given fields behind `needs`."""
        steps = steps_for(self.collection, self.needs)
        needed = {*self.needs, *(n for step in steps for n in inputs_of(step, self.collection))}
        return [name for name in self.collection.given if name in needed]

    def with_lookups(self, lookups: dict[str, pl.DataFrame]) -> CompiledTask:
        return replace(self, lookups=self.lookups | lookups)

    def save(self, folder: Path) -> None:
        content = {
            "name": self.name,
            "collection": self.collection.to_toml(),
            "sql": self.sql,
            "reads": self.reads,
            "always_known": self.always_known,
            "features": [_as_json(feature) for feature in self.features],
            "target": _as_json(self.target),
            "lookups": {name: it.to_toml() for name, it in self.lookup_collections.items()},
            "mappings": {name: mapping.to_toml() for name, mapping in self.mappings.items()},
        }
        (folder / "task.json").write_text(json.dumps(content, indent=1), encoding="utf-8")
        for name, rows in self.lookups.items():
            rows.write_parquet(folder / f"lookup_{name}.parquet")

    @classmethod
    def load(cls, folder: Path) -> CompiledTask:
        content = json.loads((folder / "task.json").read_text(encoding="utf-8"))
        lookups = {it.name: it for it in map(Collection.from_toml, content["lookups"].values())}
        return cls(
            name=content["name"],
            collection=Collection.from_toml(content["collection"]),
            sql=content["sql"],
            reads=content["reads"],
            always_known=tuple(content["always_known"]),
            features=[_from_json(**feature) for feature in content["features"]],
            target=_from_json(**content["target"]),
            lookups={name: read_parquet(folder / f"lookup_{name}.parquet") for name in lookups},
            lookup_collections=lookups,
            mappings={name: Mapping.from_toml(text) for name, text in content["mappings"].items()},
        )


def prepare(task: CompiledTask, frame: pl.DataFrame) -> pl.DataFrame:
    """The features of new rows, one row out for each row in.

    `frame` holds given fields in the collection's units. Derived fields that it lacks are computed.
    """
    steps = steps_for(task.collection, task.reads, known=frame.columns)
    lines = frame.with_columns(line=pl.int_range(pl.len()))
    return features_of(task, derive(task.collection, lines, task.lookups, steps)[0])


def features_of(task: CompiledTask, records: pl.DataFrame) -> pl.DataFrame:
    """Run the feature SQL on rows whose derived fields are in place."""
    rows = records.select(pl.int_range(pl.len()).alias(ROW), *task.reads)
    numbers = [feature.name for feature in task.features if feature.type == "number"]
    columns = (
        f"CAST({quote(f.name)} AS DOUBLE) AS {quote(f.name)}"
        if f.name in numbers
        else quote(f.name)
        for f in task.features
    )
    sql = f"SELECT {ROW}, {', '.join(columns)} FROM ({task.sql})"
    result = query(sql, f"Task {task.name}", **task.lookups, **{task.collection.name: rows})
    result = result if result[ROW].is_sorted() else result.sort(ROW)
    if not result[ROW].equals(rows[ROW]):
        raise CatalodeError(
            f"Task {task.name}: its feature SQL made {result.height} rows of {rows.height}. "
            "A lookup that it joins must have one row for each key."
        )
    finite = (pl.when(pl.nth(result.columns.index(n)).is_finite()).then(result[n]) for n in numbers)
    return result.with_columns(finite).drop(ROW)


def unmet_requirement(task: CompiledTask, records: pl.DataFrame) -> pl.Series:
    """For each row, the message of the first requirement that it fails, or null."""
    cases = "".join(
        f"WHEN NOT ({it.check}\n) THEN {literal(it.message)} " for it in task.definition.requires
    )
    if not cases:
        return pl.repeat(None, records.height, dtype=pl.String, eager=True)
    where = f"Task {task.name}, a requirement"
    return evaluate(
        {"unmet": f"CASE {cases}END"}, task.collection.name, records, task.lookups, where
    )["unmet"]


def read_parquet(path: Path) -> pl.DataFrame:
    return pl.read_parquet(path, glob=False)


def _as_json(variable: Variable) -> dict:
    """JSON has no infinity, so an open end of a range is null."""
    ends = variable.range and [end if abs(end) < float("inf") else None for end in variable.range]
    return asdict(variable) | {"range": ends}


def _from_json(range: list | None, **rest: str) -> Variable:
    if range is None:
        return Variable(**rest, range=None)
    low, high = range
    ends = (float("-inf") if low is None else low, float("inf") if high is None else high)
    return Variable(**rest, range=ends)

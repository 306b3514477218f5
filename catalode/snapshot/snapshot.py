"""A snapshot: a task's training rows, frozen with all that is needed to train with no store."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from catalode.errors import CatalodeError
from catalode.schema.task import Outliers
from catalode.snapshot.croissant import croissant
from catalode.snapshot.folds import EXPERIMENT, REPORT
from catalode.snapshot.outlier_fences import outliers_sql
from catalode.snapshot.relations import Relation, find_relation
from catalode.snapshot.task import CompiledTask, read_parquet
from catalode.util.safe_write import checksum, output_folder
from catalode.util.sql_sandbox import query

if TYPE_CHECKING:
    import numpy as np

FORMAT = 1
_DIGITS = 10  # Threaded sums differ in their last digits from run to run.


@dataclass(frozen=True, eq=False)
class Snapshot:
    task: CompiledTask
    rows: pl.DataFrame
    """Ids, group, reference, folds, `outlier`, the features and the target. Outliers are here."""
    inputs: pl.DataFrame
    """For each of `rows`: the fields behind the features, and the task's `keep` columns."""
    excluded: pl.DataFrame
    """The records that the task leaves out, each with its reason."""
    drop_outliers: bool
    about: dict[str, Any]
    """`revision`, `grouping`, `simulated`, `sources`, `views` and `versions`."""
    bibliography: str = ""

    @property
    def outliers(self) -> Outliers | None:
        """The rule by which training leaves rows out, if it does."""
        return self.task.definition.outliers if self.drop_outliers else None

    @property
    def simulated(self) -> bool:
        return bool(self.about["simulated"])

    @property
    def grouping(self) -> str:
        """What the rows of one group have in common."""
        return str(self.about["grouping"])

    @property
    def reports(self) -> pl.Series:
        """A number for each of `rows`, equal for repeats of one report. No fold may part them."""
        return self.inputs.get_column(REPORT, default=pl.int_range(self.rows.height, eager=True))

    @property
    def experiments(self) -> pl.Series:
        """A number for each of `rows`, equal for replicates: one paper's runs of one experiment."""
        every = pl.int_range(self.rows.height, eager=True)
        return self.inputs.get_column(EXPERIMENT, default=every)

    @property
    def data(self) -> pl.DataFrame:
        """The rows to train on."""
        return self.rows.filter(~pl.col("outlier")) if self.drop_outliers else self.rows

    @property
    def exclusions(self) -> dict[str, int]:
        """How many records are left out for each reason, the commonest first."""
        counts = self._left_out["reason"].value_counts().rows()
        return dict(sorted(counts, key=lambda item: (-item[1], item[0])))

    @property
    def _left_out(self) -> pl.DataFrame:
        """The excluded records, and in full each outlier that is dropped."""
        dropped = self.rows.filter(pl.col("outlier") & self.drop_outliers)
        return pl.concat(
            [self.excluded, dropped.with_columns(reason=pl.lit("outlier"))], how="diagonal"
        )

    @cached_property
    def id(self) -> str:
        """A hash of the task and the data. Record numbers, revisions and versions play no part."""
        task = self.task
        settings = task.definition.model_dump_json(
            include={"target", "outliers", "model"}, exclude_defaults=True
        )
        variables = [(it.name, it.type, it.unit) for it in (*task.features, task.target)]
        digest = hashlib.sha256(json.dumps([settings, variables, self.drop_outliers]).encode())
        lookups = [in_content_order(task.lookups[name]) for name in sorted(task.lookups)]
        inputs = self.inputs.drop(EXPERIMENT, strict=False)
        for frame in (self.rows.drop("record_id", "source_row"), inputs, *lookups):
            text = rounded(frame).write_csv(float_scientific=True, float_precision=_DIGITS - 1)
            digest.update(text.encode())
        return digest.hexdigest()[:16]

    def check_relation(self) -> None:
        """Refuse features from which the target was worked out, unless the task accepts that."""
        if not self.task.definition.accept_relation and (relation := self._relation):
            raise CatalodeError(
                f"Task {self.task.name} would leak its answer: {relation}. A model would only "
                "learn this formula, and its scores would say nothing of new experiments.\n"
                + self._remedy(relation)
            )

    def _remedy(self, relation: Relation) -> str:
        collection = self.task.collection
        command = f"  catalode collection set {collection.name}"
        steps = (
            f"{command} {name} --role outcome"
            if name in collection.columns
            else f"  Take {name} out of the task's features."
            for name in relation.measured or relation.features
        )
        return "\n".join(
            [
                "For each of these that was measured in the test:",
                *steps,
                "If all are known before the test:",
                f"{command} {self.task.name} --accept-relation",
            ]
        )

    @cached_property
    def _relation(self) -> Relation | None:
        features = self.rows.select(self.rows[it.name] for it in self.task.features)
        return find_relation(features, self.rows[self.task.target.name])

    def outlying(self, among: Sequence[int] | np.ndarray) -> np.ndarray:
        """For each row position in `among`, whether fences fitted on those rows leave it out."""
        return flag_outliers(self.task, self.rows[among], self.inputs[among]).to_numpy()

    def save(self, folder: str | Path) -> None:
        with output_folder(folder, "manifest.json") as draft:
            self.write(draft)

    def write(self, folder: Path) -> None:
        """Write into a folder that is still a draft, such as part of a model's."""
        folder.mkdir(exist_ok=True)
        self.task.save(folder)
        self.data.write_parquet(folder / "data.parquet")
        self.inputs.with_columns(self.rows["record_id"]).write_parquet(folder / "inputs.parquet")
        self._left_out.write_parquet(folder / "excluded.parquet")
        (folder / "sources.bib").write_text(self.bibliography, encoding="utf-8")
        described = croissant(
            self.task, self.id, self.about, self.rows.schema, checksum(folder / "data.parquet")
        )
        _write_json(folder / "croissant.json", described)
        _write_json(folder / "manifest.json", self._manifest(folder))

    @classmethod
    def load(cls, folder: str | Path) -> Snapshot:
        """Read a snapshot, provided that every file is as its manifest says."""
        folder = Path(folder)
        manifest = _read_manifest(folder)
        excluded = read_parquet(folder / "excluded.parquet")
        data, inputs = (
            read_parquet(folder / "data.parquet"),
            read_parquet(folder / "inputs.parquet"),
        )
        rows = pl.concat([data, excluded.filter("outlier").select(data.columns)])
        return cls(
            task=CompiledTask.load(folder),
            rows=inputs.select("record_id").join(rows, "record_id", maintain_order="left"),
            inputs=inputs.drop("record_id"),
            excluded=excluded.filter(pl.col("outlier").is_null()).select(
                "record_id", "source_row", "reason"
            ),
            drop_outliers=manifest["drop_outliers"],
            about=manifest["about"],
            bibliography=(folder / "sources.bib").read_text(encoding="utf-8"),
        )

    @classmethod
    def verify(cls, folder: str | Path) -> Snapshot:
        """Load a snapshot, and check that its content still gives its id."""
        snapshot = cls.load(folder)
        if snapshot.id != _read_manifest(Path(folder))["id"]:
            raise CatalodeError(f"{folder}: its content does not give the id in its manifest.")
        return snapshot

    def diff(self, other: Snapshot) -> pl.DataFrame:
        """The rows that only one of the two trains on. A changed row shows as removed and added."""
        ids = ["record_id", "source_row"]
        unstable = {*ids, "fold_random", "fold_grouped", "outlier"}
        shared = [n for n in self.rows.columns if n in other.rows.columns and n not in unstable]
        old, new = (
            rounded(it.data.select(*ids, *shared)).with_columns(
                _n=pl.int_range(pl.len()).over(shared)
            )
            for it in (self, other)
        )
        changes = (
            a.join(b, [*shared, "_n"], "anti", nulls_equal=True)
            .rename({"change": "change (value)"}, strict=False)
            .select(pl.lit(what).alias("change"), pl.exclude("_n"))
            for what, a, b in (("removed", old, new), ("added", new, old))
        )
        return pl.concat(changes).sort("record_id", maintain_order=True)

    def _manifest(self, folder: Path) -> dict[str, Any]:
        task = self.task
        return {
            "format": FORMAT,
            "id": self.id,
            "task": task.name,
            "collection": task.collection.name,
            "revision": self.about["revision"],
            "rows": self.data.height,
            "target": task.target.name,
            "columns": {
                it.name: {"type": it.type, "unit": it.unit, "role": it.role}
                for it in (*task.features, task.target)
            },
            "sql": {"features": task.sql, "population": task.definition.population},
            "drop_outliers": self.drop_outliers,
            "exclusions": self.exclusions,
            "about": self.about,
            "files": {path.name: checksum(path) for path in sorted(folder.iterdir())},
        }


def flag_outliers(task: CompiledTask, rows: pl.DataFrame, inputs: pl.DataFrame) -> pl.Series:
    """Whether each row lies outside the fences of all the rows."""
    judged = inputs.with_columns(rows[task.target.name], _row=pl.int_range(rows.height))
    flagged = query(outliers_sql(task.definition, "FROM judged", "_row"), judged=judged)
    return judged["_row"].is_in(flagged["_row"].implode()).alias("outlier")


def rounded(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(pl.col(pl.Float64).round_sig_figs(_DIGITS) + 0.0)


def content_order(frame: pl.DataFrame) -> pl.Series:
    """Row positions in an order that rests on values alone."""
    return rounded(frame).with_row_index("_row").sort(frame.columns, maintain_order=True)["_row"]


def in_content_order(frame: pl.DataFrame) -> pl.DataFrame:
    return frame[content_order(frame)]


def _read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
        newer, files = manifest["format"] > FORMAT, manifest["files"]
    except (OSError, ValueError, KeyError, TypeError):
        raise CatalodeError(
            f"{folder} is not a whole snapshot: it has no readable manifest.json. "
            "Make one with `catalode snapshot TASK --out DIR`."
        ) from None
    if newer:
        raise CatalodeError(f"{folder} was written by a newer Catalode. Upgrade to read it.")
    for name, expected in files.items():
        path = folder / Path(name).name
        if not path.is_file() or checksum(path) != expected:
            raise CatalodeError(f"{path} is missing or has been changed. Take the snapshot again.")
    return manifest


def _write_json(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")

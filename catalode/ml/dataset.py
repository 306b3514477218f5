"""Rows to learn from, encoded once for all folds and models."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from catalode.errors import CatalodeError, unknown
from catalode.ml.evaluation.folds import codes, draw_folds
from catalode.ml.features.encoder import Encoder
from catalode.ml.recipe import Descriptor, ModelChoice, Recipe
from catalode.snapshot.snapshot import Snapshot
from catalode.snapshot.task import Variable
from catalode.util.forks import refuse_stale_fork

FOLDS = 10
Folds = str | np.ndarray | Sequence[int]
"""`grouped`, `random`, `leave-one-out`, a column whose classes are left out, or a fold a row."""


@dataclass(frozen=True, eq=False)
class Dataset:
    features: pl.DataFrame
    variables: Sequence[Variable]
    target: Variable
    y: np.ndarray
    groups: np.ndarray
    """Each row's group, as a whole number."""
    recipe: Recipe = field(default_factory=Recipe)
    """The task's own model."""
    snapshot: Snapshot | None = None
    """Where the rows came from, if they have folds, outlier fences and classes of their own."""
    guessed: bool = False
    """Whether Miedema's missing parameters are guessed, to match a model that was trained so."""
    _encodings: dict[str, tuple[Encoder, np.ndarray]] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, source: Snapshot | Dataset) -> Dataset:
        """Rows to fit a new model to. Features that give the target away are refused."""
        refuse_stale_fork()
        if isinstance(source, Dataset):
            return source
        source.check_relation()
        task = source.task
        known = {*task.collection.columns, *task.reads, *(it.name for it in task.features)}
        if strange := [name for name in task.definition.optional if name not in known]:
            raise unknown(
                f"field or feature, in `optional` of {task.name}, named", strange[0], known
            )
        return cls.unchecked(source)

    @classmethod
    def unchecked(cls, source: Snapshot, guessed: bool = False) -> Dataset:
        """The rows of a model that exists already."""
        task, rows = source.task, source.rows
        features = rows.select(variable.name for variable in task.features)
        return cls(
            features=features,
            variables=task.features,
            target=task.target,
            y=rows[task.target.name].cast(pl.Float64).to_numpy(),
            groups=codes(rows["group"]),
            recipe=Recipe.from_dict(task.definition.model, f"[tasks.{task.name}.model]"),
            snapshot=source,
            guessed=guessed,
        )

    def __len__(self) -> int:
        return len(self.y)

    def with_target(self, y: np.ndarray, target: Variable | None = None) -> Dataset:
        """The same rows and encoding with other values to predict. No row is then fenced out."""
        snapshot = self.snapshot and replace(self.snapshot, drop_outliers=False)
        return replace(self, y=y, target=target or self.target, snapshot=snapshot)

    def choose(self, model: ModelChoice) -> Recipe:
        """The recipe that `model` asks for, with its encoding made ready to be shared."""
        recipe = self.recipe.choose(model)
        self.encoded(recipe.all_descriptors)
        return recipe

    def encoded(self, descriptors: list[Descriptor] | None = None) -> tuple[Encoder, np.ndarray]:
        """The encoder, and the matrix of all rows. By default, as the task's own model has them."""
        wanted = self.recipe.all_descriptors if descriptors is None else descriptors
        key = repr((self.guessed, sorted(set(map(repr, wanted)))))
        if key not in self._encodings:
            encoder = Encoder.learn(self.features, self.variables, wanted, self.guessed)
            self._encodings[key] = encoder, encoder.encode(self.features)
        return self._encodings[key]

    def kept(self, rows: np.ndarray | None = None) -> np.ndarray:
        """`rows` less those outside their own outlier fences, where the snapshot drops any."""
        places = np.arange(len(self)) if rows is None else np.arange(len(self))[rows]
        if self.snapshot is None or self.snapshot.outliers is None:
            return places
        whole = self.snapshot.rows["outlier"].to_numpy()
        inside = places[~(whole if rows is None else self.snapshot.outlying(places))]
        return inside if len(inside) else places

    def folds(self, kind: Folds = "grouped", draw: int | None = None) -> np.ndarray:
        """Each row's fold. A `draw` number gives fresh random or grouped folds."""
        if not isinstance(kind, str):
            folds = np.asarray(kind)
        elif kind == "leave-one-out":
            folds = self.reports
        elif kind in ("random", "grouped"):
            folds = self._usual_folds(kind, draw)
        else:
            labels = self.column(kind)
            folds = np.where(labels.is_null().to_numpy(), -1, codes(labels))
        if folds.shape != self.y.shape or not np.ptp(folds):
            what = f'"{kind}"' if isinstance(kind, str) else "The list of folds"
            raise CatalodeError(f"{what} must divide all {len(self)} rows into two folds or more.")
        return folds

    def column(self, name: str) -> pl.Series:
        """A feature, or any other column that the snapshot carries."""
        frames = [self.snapshot.inputs, self.snapshot.rows] if self.snapshot else []
        columns = {column.name: column for frame in (*frames, self.features) for column in frame}
        if name not in columns:
            missing = unknown("column in the snapshot named", name, columns)
            raise CatalodeError(f"{missing} A task's `keep` adds others.")
        return columns[name]

    @property
    def reports(self) -> np.ndarray:
        """Equal for the rows in which several sources repeat one report, which no fold parts."""
        return codes(self.snapshot.reports) if self.snapshot else np.arange(len(self))

    def _usual_folds(self, kind: str, draw: int | None) -> np.ndarray:
        if self.snapshot and draw is None and np.ptp(self.snapshot.rows[f"fold_{kind}"].to_numpy()):
            return codes(self.snapshot.rows[f"fold_{kind}"])
        groups = self.groups if kind == "grouped" else self.reports
        return draw_folds(groups, FOLDS, draw or 0)

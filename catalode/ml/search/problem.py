"""A space bound to its models. Every strategy scores and assesses candidates through it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from catalode.errors import CatalodeError
from catalode.ml.prediction import assess
from catalode.ml.search.candidate_key import KEY, keys
from catalode.ml.search.objectives import Objectives
from catalode.ml.search.ranking import LOSSES
from catalode.ml.search.space import binding
from catalode.ml.search.space.definition import Space
from catalode.ml.search.space.sql import ID
from catalode.schema.field import Field
from catalode.snapshot.snapshot import Snapshot
from catalode.snapshot.task import prepare
from catalode.validation.derive import derive, steps_for
from catalode.validation.sql_expressions import mentioned

if TYPE_CHECKING:
    from catalode.ml.model import Model

_ROWS_AT_ONCE = 65_536


@dataclass(frozen=True, eq=False)
class Problem:
    space: Space
    models: Sequence[Model]
    """The first is the one that `prediction`, `lower` and `upper` are of."""
    fields: dict[str, Field]
    conditions: dict[str, Any]
    """The fixed and the passive values."""
    judge: Objectives
    avoided: pl.DataFrame | None = None
    """If given: neither these experiments nor measured ones are proposed."""

    @classmethod
    def bind(
        cls, space: Space, models: Sequence[Model], passive: Mapping[str, Any] | None = None
    ) -> Problem:
        """`passive` values take the place of the training means."""
        return replace(cls.checked(space, [it.snapshot for it in models], passive), models=models)

    @classmethod
    def checked(
        cls, space: Space, snapshots: Sequence[Snapshot], passive: Mapping[str, Any] | None = None
    ) -> Problem:
        """The problem without its models. Whatever is wrong with a space shows before training."""
        tasks = [snapshot.task for snapshot in snapshots]
        columns = {n: f for task in reversed(tasks) for n, f in task.collection.columns.items()}
        fields = binding.fields_of(space, columns)
        binding.check_read(space, tasks)
        conditions = dict(space.fixed)
        for name in space.passive:
            known = (it.inputs[name] for it in snapshots if name in it.inputs)
            mean = binding.average(next(known, pl.Series()))
            conditions[name] = (passive or {}).get(name, mean)
        judge = Objectives.of(space, [task.target.name for task in tasks])
        problem = cls(space, [], fields, conditions, judge)
        sample = problem.rows(problem._sample()).drop(ID)
        for snapshot in snapshots:
            binding.check_complete(space, snapshot, sample.gather_every(len(sample) // 999 + 1))
        return problem

    @cached_property
    def points(self) -> int:
        """How many predictions one candidate takes."""
        return self.space.sweep_points().height if self.space.sweep else 1

    @property
    def chunk(self) -> int:
        """How many candidates to hold at a time."""
        return max(_ROWS_AT_ONCE // self.points, 1)

    def described(self, objective: str) -> tuple[str, str | None]:
        """What an objective's column holds, and its unit if it has a known one."""
        name = self.judge.targets[0] if objective == "prediction" else objective
        columns = {
            n: it for model in self.models for n, it in model.task.collection.columns.items()
        }
        if name in columns or name in self.space.columns or self.judge.objectives[objective].name:
            return name, columns[name].unit if name in columns else None
        return self.judge.objectives[objective].sql, None

    def rows(self, candidates: pl.DataFrame) -> pl.DataFrame:
        """The fields of each candidate at each point of the sweep, numbered by candidate."""
        rows = candidates.select(pl.int_range(pl.len()).alias(ID), *self.space.varied)
        if self.space.sweep:
            rows = rows.join(self.space.sweep_points(), how="cross", maintain_order="left_right")
        rows = binding.typed(rows, self.fields)
        return rows.with_columns(pl.lit(column).first() for column in self._conditions)

    def features(self, model: Model, rows: pl.DataFrame) -> pl.DataFrame:
        known = model.task.collection.columns
        return prepare(model.task, rows.select(name for name in rows.columns if name in known))

    def score(self, candidates: pl.DataFrame, with_domain: bool = False) -> pl.DataFrame:
        """Those of `candidates` that are possible and meet the constraints, with their losses."""
        possible = candidates.drop_nulls(self.space.varied)
        return self._in_chunks(partial(self._score, with_domain=with_domain), possible)

    def assess(self, scored: pl.DataFrame) -> pl.DataFrame:
        """Scored candidates, less those to avoid, with all that a result says of them."""
        return self._in_chunks(self._assess, scored)

    def _in_chunks(
        self, work: Callable[[pl.DataFrame], pl.DataFrame], candidates: pl.DataFrame
    ) -> pl.DataFrame:
        parts = [part for chunk in candidates.iter_slices(self.chunk) if len(part := work(chunk))]
        return pl.concat(parts, how="vertical_relaxed") if parts else pl.DataFrame()

    def _score(self, candidates: pl.DataFrame, with_domain: bool) -> pl.DataFrame:
        rows = self.judge.allowed(self.derived(self.rows(candidates)), predicted=False)
        if rows.is_empty():
            return rows
        if with_domain:
            verdicts = [assess(model, self.features(model, rows)) for model in self.models]
            values = [verdict["prediction"].to_numpy() for verdict in verdicts]
            inside = pl.all_horizontal(verdict["in_domain"] for verdict in verdicts)
            rows = rows.with_columns(_in=inside).with_columns(pl.col("_in").all().over(ID))
        else:
            values = [model.estimate(self.features(model, rows)) for model in self.models]
        rows = self.judge.allowed(self.judge.with_predictions(rows, values), predicted=True)
        if rows.is_empty():
            return rows
        each = rows.gather_every(self.points)
        scored = candidates[each[ID]].hstack(self.judge.losses(rows))
        scored = scored.with_columns(in_domain=each["_in"]) if with_domain else scored
        return scored.filter(pl.all_horizontal(LOSSES.is_finite()))

    def _assess(self, scored: pl.DataFrame) -> pl.DataFrame:
        rows = self.derived(self.rows(scored))
        verdicts = [assess(model, self.features(model, rows)) for model in self.models]
        each = rows.gather_every(self.points)
        key = keys(each, self._identity)
        shared, known = self._measured
        measured = (key if len(shared) == len(self._identity) else keys(each, shared)).is_in(known)
        result = scored.hstack(self.judge.report(rows, verdicts))
        return self.untried(result.with_columns(key, measured=measured))

    def untried(self, assessed: pl.DataFrame) -> pl.DataFrame:
        """Assessed candidates, less those to avoid."""
        if self.avoided is None:
            return assessed
        tried = pl.col(KEY).is_in(keys(self.avoided, self._identity).implode())
        return assessed.filter(~tried, ~pl.col("measured"))

    def derived(self, rows: pl.DataFrame) -> pl.DataFrame:
        """`rows` with all that the space's SQL knows before predicting, less the excluded."""
        task = self.models[0].task
        fields = task.collection.columns
        wanted = mentioned(self.space.all_sql, fields)
        if self.space.exclude:
            wanted += [name for name, it in fields.items() if it.type == "composition"]
        taken = {*rows.columns, *self.judge.results}
        wanted = [
            n for n in dict.fromkeys(wanted) if n not in taken and fields[n].role != "outcome"
        ]
        if steps := steps_for(task.collection, wanted, rows.columns):
            lines = rows.with_columns(line=pl.int_range(pl.len()))
            values = derive(task.collection, lines, task.lookups, steps)[0]
            rows = rows.hstack(
                values.select(n for n in wanted if any(n in s.fields for s in steps))
            )
        for name in rows.columns if self.space.exclude else []:
            if name in fields and fields[name].type == "composition":
                symbols = f"(?:{'|'.join(self.space.exclude)})[0-9]"
                rows = rows.filter(~pl.col(name).str.contains(symbols).fill_null(False))
        return self.judge.with_columns(rows, predicted=False)

    @cached_property
    def _conditions(self) -> pl.DataFrame:
        return binding.typed(pl.DataFrame([self.conditions]), self.fields)

    @cached_property
    def _identity(self) -> dict[str, Field]:
        """What makes an experiment the one it is."""
        return {name: self.fields[name] for name in (*self.space.varied, *self.space.fixed)}

    @cached_property
    def _measured(self) -> tuple[dict[str, Field], pl.Series]:
        """The training rows' keys, and those fields of an experiment that they are made of."""
        rows = self.models[0].snapshot.inputs
        shared = {name: it for name, it in self._identity.items() if name in rows}
        return shared, keys(rows, shared).unique().implode()

    def _sample(self) -> pl.DataFrame:
        """A few candidates that between them take every listed value."""
        lists = [len(getattr(each, "values", [])) for each in self.space.vary.values()]
        count = max(32, *lists)
        even = np.tile((np.arange(count)[:, None] + 0.5) / count, self.space.width)
        sample = self.space.decode(np.random.default_rng(0).permuted(even, axis=0)).drop_nulls()
        if sample.is_empty() and self.space.size:
            return self.space.at(np.zeros(1, int))
        if sample.is_empty():
            raise CatalodeError("The space's mixtures are too tightly limited to be sampled.")
        return sample

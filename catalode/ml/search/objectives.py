"""From predictions to a verdict: a space's columns, constraints and objectives, with intervals."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from catalode.errors import CatalodeError
from catalode.ml.search.space.definition import Space
from catalode.ml.search.space.objective import Objective
from catalode.ml.search.space.sql import ID, evaluate
from catalode.validation.sql_expressions import mentioned

_RESERVED = ("rank", "prediction", "lower", "upper", "in_domain", "distance", "measured", "chance")
_Z90 = 1.6449  # standard deviations from the middle of a 90% interval to either end


@dataclass(frozen=True)
class Objectives:
    space: Space
    targets: list[str]
    objectives: dict[str, Objective]
    """By the column of the result that holds each one's value."""
    windows: dict[str, tuple[float, float]]

    @classmethod
    def of(cls, space: Space, targets: list[str]) -> Objectives:
        if not space.objectives:
            raise CatalodeError(
                "The space does not say what is wanted. Add, for example:\n\n"
                '[objective]\nmaximise = "prediction"'
            )
        own = [*space.varied, *space.columns, *(it.name for it in space.objectives if it.name)]
        names = [*_RESERVED, *own, *targets]
        if twice := [name for name in names if names.count(name) > 1]:
            raise CatalodeError(f'Two columns of the result would be called "{twice[0]}".')
        shown = {
            *space.varied,
            *space.columns,
            *([] if space.sweep else ["prediction", *targets[1:]]),
        }
        objectives: dict[str, Objective] = {}
        for number, each in enumerate(space.objectives, start=1):
            sql = "prediction" if each.sql == targets[0] else each.sql
            unnamed = "objective" if len(space.objectives) == 1 else f"objective_{number}"
            objectives[each.name or (sql if sql in shown - set(objectives) else unnamed)] = each
        windows = {name: it.ends() for name, it in objectives.items() if it.window}
        return cls(space, targets, objectives, windows)

    @property
    def results(self) -> list[str]:
        return ["prediction", *self.targets, *self.space.columns]

    @property
    def late(self) -> list[str]:
        """The predictions, and the columns that rest on one."""
        late = ["prediction", *self.targets]
        for name, sql in self.space.columns.items():
            late += [name] * bool(mentioned(sql, late))
        return late

    def with_columns(self, rows: pl.DataFrame, predicted: bool) -> pl.DataFrame:
        """Add the space's columns that do, or do not, rest on a prediction."""
        for name, sql in self.space.columns.items():
            if (name in self.late) == predicted and rows.height:
                value = self._value(sql, rows, f"The column {name}")
                rows = rows.with_columns(_on_rows(value, rows).alias(name))
        return rows

    def with_predictions(self, rows: pl.DataFrame, values: Sequence[np.ndarray]) -> pl.DataFrame:
        named = dict(zip(self.targets, values, strict=True))
        return self.with_columns(rows.with_columns(prediction=values[0], **named), predicted=True)

    def allowed(self, rows: pl.DataFrame, predicted: bool) -> pl.DataFrame:
        """Apply the constraints that do, or do not, rest on a prediction."""
        for sql in self.space.constraints:
            if bool(mentioned(sql, self.late)) == predicted and rows.height:
                holds = self._value(sql, rows, f'The constraint "{sql}"')
                if holds.dtype != pl.Boolean:
                    raise CatalodeError(f'The constraint "{sql}" must be true or false.')
                rows = rows.filter(_on_rows(holds, rows))
        return rows

    def losses(self, rows: pl.DataFrame) -> pl.DataFrame:
        """For each candidate and objective, a number to minimise."""
        losses = {}
        for number, (name, value) in enumerate(self.values(rows).items()):
            if name in self.windows:
                low, high = self.windows[name]
                # On a front, anywhere in the window will do, and the other objectives decide.
                value = abs(value - (low + high) / 2) - (high - low) / 2
                value = value if len(self.objectives) == 1 else np.maximum(value, 0)
            losses[f"_loss_{number}"] = -value if self.objectives[name].maximise else value
        return pl.DataFrame(losses)

    def spreads(
        self,
        rows: pl.DataFrame,
        values: Sequence[np.ndarray],
        ends: Sequence[Sequence[np.ndarray]],
    ) -> dict[str, tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Each objective's value, and how far it falls and rises as predictions go to `ends`.

        The errors of different models count as independent, and those along a sweep as one.
        """

        def at(model: int, end: np.ndarray) -> dict[str, np.ndarray]:
            moved = [end if i == model else value for i, value in enumerate(values)]
            return self.values(self.with_predictions(rows, moved))

        moves = [[at(model, end) for end in pair] for model, pair in enumerate(ends)]
        spreads = {}
        for name, value in at(0, values[0]).items():
            shifts = np.nan_to_num([[end[name] - value for end in pair] for pair in moves])
            fall, rise = np.minimum(shifts.min(axis=1), 0), np.maximum(shifts.max(axis=1), 0)
            spreads[name] = value, np.hypot.reduce(-fall), np.hypot.reduce(rise)
        return spreads

    def report(self, rows: pl.DataFrame, verdicts: Sequence[pl.DataFrame]) -> pl.DataFrame:
        """What the result says of each candidate, given each model's `assess` of its rows."""
        values = [verdict["prediction"].to_numpy() for verdict in verdicts]
        ends = [[verdict[end].to_numpy() for end in ("lower", "upper")] for verdict in verdicts]
        first, *others = (_per_candidate(verdict, rows) for verdict in verdicts)
        columns = first.select("prediction", "lower", "upper").to_dict()
        reasons = [first["domain_reason"]]
        for name, other in zip(self.targets[1:], others, strict=True):
            columns |= {name: other["prediction"], f"{name}_lower": other["lower"]}
            columns |= {f"{name}_upper": other["upper"]}
            reasons.append(f"for {name}, " + other["domain_reason"])
        each = self.with_predictions(rows, values).unique(ID, keep="first", maintain_order=True)
        columns |= {name: each[name] for name in self.space.columns}
        for name, (value, fall, rise) in self.spreads(rows, values, ends).items():
            if name not in (*columns, *self.space.varied):
                columns[name] = pl.Series(value)
            if name not in ("prediction", *self.targets) and mentioned(
                self.objectives[name].sql, self.late
            ):
                columns[f"{name}_lower"] = pl.Series(value - fall)
                columns[f"{name}_upper"] = pl.Series(value + rise)
            if name in self.windows:
                below, under = (_share_under(e, value, fall, rise) for e in self.windows[name])
                columns["chance"] = pl.Series(under - below) * columns.get("chance", 1)
        reason = pl.coalesce(reasons)
        about = first.drop("prediction", "lower", "upper")
        return pl.DataFrame(columns).hstack(
            about.with_columns(in_domain=reason.is_null(), domain_reason=reason)
        )

    def values(self, rows: pl.DataFrame) -> dict[str, np.ndarray]:
        values = {}
        for name, objective in self.objectives.items():
            value = self._value(objective.sql, rows, f'The objective "{objective.sql}"')
            if not (value.dtype.is_numeric() or value.dtype == pl.Boolean):
                raise CatalodeError(f'The objective "{objective.sql}" must be a number.')
            values[name] = value.cast(pl.Float64).to_numpy()
        return values

    def _value(self, sql: str, rows: pl.DataFrame, where: str) -> pl.Series:
        changing = ["prediction", *self.targets, *self.space.swept]
        return evaluate(self.space, sql, rows, changing, where)


def _on_rows(values: pl.Series, rows: pl.DataFrame) -> pl.Series:
    """Each candidate's value, on each of its rows."""
    return values if len(values) == len(rows) else values.gather(rows[ID].rle_id())


def _per_candidate(verdict: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """Over a sweep: the mean prediction and interval, any doubt, and the nearest records of all."""
    if rows[ID].n_unique() == rows.height:
        return verdict
    return (
        verdict.group_by(rows[ID], maintain_order=True)
        .agg(
            pl.col("prediction", "lower", "upper").mean(),
            pl.col("in_domain").all(),
            pl.col("domain_reason").drop_nulls().first(),
            pl.col("distance").max(),
            pl.col("^nearest_.*$").get(pl.col("distance").arg_min()),
        )
        .drop(ID)
    )


def _share_under(limit: float, value: np.ndarray, fall: np.ndarray, rise: np.ndarray) -> np.ndarray:
    """The chance of a result under `limit`, if each half of the interval is half a normal curve."""
    from scipy.special import ndtr

    return ndtr(_Z90 * (limit - value) / np.maximum(np.where(limit < value, fall, rise), 1e-100))

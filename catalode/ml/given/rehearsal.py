"""Giving runs, rehearsed on out-of-fold rows: a few of an unseen group, then the rest of it."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from catalode.ml.dataset import Dataset
from catalode.ml.evaluation.folds import codes
from catalode.ml.features.target_transform import Link
from catalode.ml.given.effects import Effects, Runs, draw_sets, rows_by_group
from catalode.ml.uncertainty.intervals import conformal_quantile

COUNTS = (1, 3, 5)

# So many draws of given runs are shared among the groups, and each is judged on so many rows.
_DRAWS, _MOST_DRAWS_EACH, _JUDGED, _DRAWS_AT_ONCE = 1500, 40, 16, 128
_PARTS, _FEWEST_GROUPS, _FEWEST_RANKED = 4, 3, 4


@dataclass(frozen=True)
class Rehearsal:
    runs: Runs
    measured: np.ndarray
    widths: np.ndarray
    """Half of each row's interval on the link's scale, with no run given. NaN if it has none."""
    groups: np.ndarray
    folds: np.ndarray
    link: Link

    @classmethod
    def of(cls, out_of_fold: pl.DataFrame, data: Dataset, points: np.ndarray, link: Link) -> Self:
        measured, folds = data.y, data.folds()
        # Where a folds file parts a group, each part was left out on its own.
        groups = codes(pl.DataFrame({"group": data.groups, "fold": folds}))
        predicted, lower, upper = (
            link.forward(out_of_fold[name].to_numpy()) for name in ("grouped", "lower", "upper")
        )
        # No group's rows differ in kind, so a rehearsal need not tell kinds apart.
        runs = Runs(predicted, points, np.zeros(len(points)), link.forward(measured) - predicted)
        widths = np.maximum(upper - predicted, predicted - lower)
        return cls(runs, measured, np.where(widths > 0, widths, np.nan), groups, folds, link)

    def widening(self, effects: Effects, count: int) -> float:
        """The factor that makes intervals hold after so many runs, or as many as groups allow."""
        sizes = np.sort(np.bincount(self.groups))[::-1]
        count = min(count, COUNTS[-1], sizes[:_FEWEST_GROUPS][-1] - 1)
        if count < 1 or len(sizes) < _FEWEST_GROUPS:
            return 1.0
        return _widening(self._trials([effects], np.zeros_like(self.folds), count))

    def scores(self) -> dict[str, dict[str, float]]:
        """For each of `COUNTS`: the errors with and without, learned from other folds alone."""
        sizes = np.bincount(self.groups)
        counts = [count for count in COUNTS if (sizes > count).sum() >= _FEWEST_GROUPS]
        if not counts:
            return {}
        parts = np.unique(self.folds, return_inverse=True)[1] % _PARTS
        effects = [
            Effects.learn(self.runs[parts != part], self.groups[parts != part])
            for part in range(parts.max() + 1)
        ]
        return {str(count): _summary(self._trials(effects, parts, count)) for count in counts}

    def rank_correlation(self) -> dict[str, Any] | None:
        """Spearman's, of predicted and measured in each group: its mean, and how many groups."""
        rows = pl.DataFrame({"group": self.groups, "y": self.measured, "p": self.runs.predicted})
        ranked = rows.filter(
            pl.len().over("group") >= _FEWEST_RANKED, pl.n_unique("y").over("group") > 1
        )
        each = ranked.group_by("group", maintain_order=True).agg(
            pl.corr("y", "p", method="spearman").fill_nan(0)
        )
        if each.height < _FEWEST_GROUPS:
            return None
        return {"spearman": float(each["y"].to_numpy().mean()), "groups": each.height}

    def _trials(self, effects: list[Effects], parts: np.ndarray, count: int) -> pl.DataFrame:
        """A line for each row judged in each draw. A row of part N is adjusted by `effects[N]`."""
        groups = [rows for rows in rows_by_group(self.groups) if len(rows) > count]
        groups = groups[:: 1 + len(groups) // _DRAWS]
        draws = min(_DRAWS // len(groups), _MOST_DRAWS_EACH)
        sets = draw_sets(groups, np.full(len(groups), draws), count + _JUDGED)
        given, judged = sets[:, :count], sets[:, count:]
        shifts, factors = np.zeros((2, *judged.shape))
        part = parts[sets[:, 0]]
        for number, each in enumerate(effects):
            own = np.flatnonzero(part == number)
            for start in range(0, len(own), _DRAWS_AT_ONCE):
                some = own[start : start + _DRAWS_AT_ONCE]
                shifts[some], factors[some] = each.update(
                    self.runs[given[some]], self.runs[judged[some]]
                )
        real = judged >= 0
        draw, rows = np.nonzero(real)[0], judged[real]
        predicted, measured = self.runs.predicted[rows], self.measured[rows]
        left = np.bincount(self.groups)[self.groups[rows]] - count
        return pl.DataFrame(
            {
                "group": self.groups[rows],
                "part": part[draw],
                "weight": left / real.sum(axis=1)[draw],
                "mae": abs(self.link.inverse(predicted + shifts[real]) - measured),
                "mae_without": abs(self.link.inverse(predicted) - measured),
                "miss": abs(self.runs.errors[rows] - shifts[real])
                / factors[real]
                / self.widths[rows],
            },
            nan_to_null=True,
        )


def _widening(trials: pl.DataFrame) -> float:
    known = trials.drop_nulls("miss")
    if known.is_empty():
        return 1.0
    return conformal_quantile(*(known[name].to_numpy() for name in ("miss", "group", "weight")))


def _summary(trials: pl.DataFrame) -> dict[str, float]:
    """Each row of the rest of a group counts alike, however many of them a draw judged."""
    limits = {
        part: _widening(trials.filter(pl.col("part") != part)) for part in trials["part"].unique()
    }
    held = pl.col("miss") <= pl.col("part").replace_strict(limits, return_dtype=pl.Float64)
    values, weight = pl.col("mae", "mae_without", "coverage"), pl.col("weight")
    means = (values * weight).sum() / weight.filter(values.is_not_null()).sum()
    return (
        trials.with_columns(coverage=held)
        .select(means, groups=pl.n_unique("group"))
        .row(0, named=True)
    )

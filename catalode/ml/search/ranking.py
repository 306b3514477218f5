"""Keeping the best candidates of a stream: the first few by one objective, or a Pareto front.

Predicting is cheap and judging the domain is not, so a candidate is assessed only once its
prediction gives it a chance of being kept.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from catalode.ml.search.candidate_key import KEY

LOSSES = pl.col(r"^_loss_\d+$")
"""A column for each objective, in which lower is better."""

_FIRST_BATCH = 256


@dataclass(frozen=True)
class Ranking:
    size: int
    """How many candidates one objective keeps. A Pareto front is kept whole."""
    ties: list[str]
    """The columns that order equals, so that the result owes nothing to the order of arrival."""
    trust_all: bool = False
    """Whether candidates outside the domain compete on equal terms."""

    @property
    def doubted(self) -> pl.Expr:
        return ~(pl.col("in_domain") | self.trust_all)

    def best(self, *frames: pl.DataFrame) -> pl.DataFrame:
        """The best of these assessed candidates, in order."""
        filled = [frame for frame in frames if frame.height]
        if not filled:
            return pl.DataFrame()
        ranked = pl.concat(filled, how="vertical_relaxed").sort(self.doubted, LOSSES, *self.ties)
        ranked = ranked.unique(KEY, keep="first", maintain_order=True)
        if not _is_pareto(ranked):
            return ranked.head(self.size)
        trusted = ranked.filter(~self.doubted)
        on_front = _undominated(ranked)
        on_front[: trusted.height] = _undominated(trusted)
        return ranked.filter(on_front)

    def advance(
        self,
        kept: pl.DataFrame,
        scored: pl.DataFrame,
        assess: Callable[[pl.DataFrame], pl.DataFrame],
    ) -> pl.DataFrame:
        """The best of `kept` and `scored` together."""
        batch = max(self.size, _FIRST_BATCH)
        while scored.height and (scored := self._unbeaten(scored, kept)).height:
            kept = self.best(kept, assess(scored.head(batch)))
            scored, batch = scored.slice(batch), 2 * batch
        return kept

    def _unbeaten(self, scored: pl.DataFrame, kept: pl.DataFrame) -> pl.DataFrame:
        """Those of `scored` that may yet be kept, the most promising first."""
        trusted = kept.filter(~self.doubted).select(scored.columns) if kept.height else scored[:0]
        if not _is_pareto(scored):
            if trusted.height < self.size:
                return scored.sort(LOSSES, *self.ties)
            last = trusted[-1]
            near = scored.filter(pl.col("_loss_0") <= last["_loss_0"].item())
            both = pl.concat([last, near], how="vertical_relaxed").with_row_index("_place")
            both = both.sort(LOSSES, *self.ties, "_place")
            return both.head(both["_place"].arg_min() or 0).drop("_place")
        alive = np.ones(scored.height, bool)
        losses = scored.select(LOSSES).to_numpy()
        for rival in trusted.select(LOSSES).to_numpy():
            alive[alive] = (losses[alive] < rival).any(1) | (losses[alive] == rival).all(1)
        scored = scored.filter(alive)
        return scored.sort(pl.Series(~_undominated(scored)), pl.sum_horizontal(LOSSES.rank()))


def spread_along(front: pl.DataFrame, size: int) -> pl.DataFrame:
    """At most `size` points of a front: its ends, and then each time the farthest from the rest."""
    if front.height <= size:
        return front
    points = front.select(LOSSES).to_numpy()
    points = points / np.maximum(np.ptp(points, axis=0), 1e-300)
    ends = list(dict.fromkeys(points.argmin(axis=0)))
    gap = np.full(len(points), np.inf)
    for _ in range(size):
        pick = ends.pop(0) if ends else gap.argmax()
        gap = np.minimum(gap, ((points - points[pick]) ** 2).sum(axis=1))
        gap[pick] = -1
    return front.filter(gap < 0)


def _is_pareto(frame: pl.DataFrame) -> bool:
    return "_loss_1" in frame.columns


def _undominated(frame: pl.DataFrame) -> np.ndarray:
    from pymoo.util.nds.non_dominated_sorting import find_non_dominated

    mask = np.zeros(frame.height, bool)
    mask[find_non_dominated(frame.select(LOSSES).to_numpy())] = True
    return mask

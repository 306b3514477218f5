"""Folds. They are one whole number a row, and a row in fold -1 is only ever trained on."""

import heapq
from collections.abc import Iterator

import numpy as np
import polars as pl


def codes(labels: pl.Series | pl.DataFrame) -> np.ndarray:
    """Equal labels, or equal rows, numbered from zero in the order in which they first occur."""
    keyed = pl.DataFrame(labels).select(key=pl.struct(pl.all())).with_row_index("row")
    firsts = keyed.select(pl.min("row").over("key")).to_series()
    return firsts.rank("dense").to_numpy().astype(np.intp) - 1


def draw_folds(groups: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Random folds of about equal size that split no group, unless there is only one."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) == 1 and len(groups) > 1:
        return draw_folds(np.arange(len(groups)), count, seed)
    fold_of = np.empty(len(sizes), np.intp)
    loads = [(0, fold) for fold in range(count)]
    for each in np.random.default_rng(seed).permutation(len(sizes)):
        load, fold_of[each] = loads[0]
        heapq.heapreplace(loads, (load + int(sizes[each]), loads[0][1]))
    return fold_of[group]


def splits(folds: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The places of the training rows and of the test rows, for each fold."""
    for fold in np.unique(folds[folds >= 0]):
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)

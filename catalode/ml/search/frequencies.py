"""Which elements the winners of a search hold, and how many at a time."""

import numpy as np
import polars as pl

from catalode.ml.search.space.definition import Space
from catalode.science.composition import amount_matrix, fraction_matrix


def frequencies(space: Space, winners: pl.DataFrame) -> pl.DataFrame | None:
    """A row for each number of components, and a last for all, if the space has a mixture.

    A row says how many winners it covers, and in how many of them each component is present.
    """
    if not space.mixtures or winners.is_empty():
        return None
    present: dict[str, np.ndarray] = {}
    for name, mixture in space.mixtures:
        if mixture.fields:
            amounts = winners.select(mixture.fields).to_numpy()
        elif mixture.amounts:
            amounts = amount_matrix(winners[name], mixture.components)[0]
        else:
            amounts = fraction_matrix(winners[name], mixture.elements)
        for component, column in zip(mixture.components, amounts.T, strict=True):
            present[component] = present.get(component, False) | (column > 0)
    table = pl.DataFrame(present)
    counts = (pl.len().alias("winners"), pl.col(present).sum())
    by_size = table.group_by(components=pl.sum_horizontal(pl.all())).agg(*counts).sort("components")
    overall = table.select(pl.lit("any").alias("components"), *counts)
    return pl.concat([by_size, overall], how="vertical_relaxed")

"""Graph networks beside other models, on the same folds and against the clock."""

import time
from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from catalode.errors import require_extra
from catalode.ml.dataset import Dataset, Folds
from catalode.ml.evaluation.cross_validate import Contender, Validation, validate, validate_each
from catalode.ml.fitted import Predict
from catalode.ml.graphs.settings import Settings
from catalode.ml.graphs.structures import Geometries, graphs_of


def validate_in_turn(
    data: Dataset,
    models: Mapping[str, Contender],
    folds: Folds,
    seed: int,
    geometries: Geometries | None,
) -> Iterator[tuple[str, Validation, float]]:
    """Each model's label, its results, and the wall seconds of its folds.

    The graphs are built once beforehand, as the other models' features are encoded once.
    """
    require_extra("torch", "graphs")
    from catalode.ml.graphs.fit import fit_network

    shared, graphs = data.folds(folds), graphs_of(data.snapshot, geometries)

    def fit(settings: Settings, train: np.ndarray) -> Predict:
        return fit_network(graphs, data.y, data.groups, settings, seed, data.kept(train))

    for name, model in models.items():
        started = time.perf_counter()
        if settings := Settings.asked_by(model):
            (result,) = validate(data, [(partial(fit, settings), shared)], f"Scoring {name}")
        else:
            (result,) = validate_each(data, [model], shared, seed)
        yield name, result, time.perf_counter() - started

"""Fitting a graph network to the rows of a fold. It is scored, and never saved."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy

import numpy as np
import torch

from catalode.ml.evaluation.folds import draw_folds
from catalode.ml.fitted import Predict
from catalode.ml.graphs.atom_features import element_vectors, filled_cells, orbital_field_matrices
from catalode.ml.graphs.graph import Graphs
from catalode.ml.graphs.network import Batch, Network
from catalode.ml.graphs.settings import Settings

_INNER_FOLDS = 20
_LEAST_WATCHED = 20
_WARM_UP = 0.15
_HUBER = 0.1  # of the target's standard deviation. Some stored labels are wrong.
_ROWS_AT_ONCE = 128


def fit_network(
    graphs: Graphs,
    y: np.ndarray,
    groups: np.ndarray,
    settings: Settings,
    seed: int,
    train: np.ndarray,
) -> Predict:
    """Fit to the rows at the places `train`. The result predicts the rows at other places.

    About a twentieth of `train` is held back, in whole groups, to say when to stop.
    """
    seed %= 2**31
    count = min(_INNER_FOLDS, max(len(train) // _LEAST_WATCHED, 5))
    held = draw_folds(groups[train], count, seed) == 0
    taught, watched = train[~held] if not held.all() else train, train[held]
    centre, scale = y[taught].mean(), y[taught].std() or 1.0
    scaled = torch.tensor((y - centre) / scale, dtype=torch.float32)
    with _one_thread():
        reader = _Reader(graphs, taught, settings.name == "ogcnn")
        size = reader.batch(taught[:1]).inputs.shape[1]
        network = Network.seeded(seed, size, settings.width, settings.layers, reader.orbitals)
        least, best, since = math.inf, deepcopy(network.state_dict()), 0
        for _ in _epochs(network, reader, scaled, taught, settings, seed):
            error = float((reader.predict(network, watched) - scaled[watched]).abs().mean())
            if error < least:
                least, best, since = error, deepcopy(network.state_dict()), 0
            elif (since := since + 1) >= settings.patience:
                break
        network.load_state_dict(best)

    def predict(rows: np.ndarray) -> np.ndarray:
        with _one_thread():
            return centre + scale * reader.predict(network, rows).double().numpy()

    return predict


class _Reader:
    """Makes batches, with only those inputs that some atom of the rows `taught` has."""

    def __init__(self, graphs: Graphs, taught: np.ndarray, orbitals: bool) -> None:
        seen, self.graphs, self.orbitals = graphs[taught], graphs, orbitals
        self.elements = element_vectors()[:, element_vectors()[np.unique(seen.number)].any(axis=0)]
        self.cells = filled_cells(seen.number, seen.field) & orbitals

    def batch(self, rows: np.ndarray) -> Batch:
        graphs = self.graphs[rows]
        matrices = orbital_field_matrices(graphs.number, graphs.field, self.cells)
        return Batch.of(graphs, np.hstack([self.elements[graphs.number], matrices]))

    def predict(self, network: Network, rows: np.ndarray) -> torch.Tensor:
        parts = np.array_split(rows, math.ceil(len(rows) / _ROWS_AT_ONCE))
        with torch.no_grad():
            return torch.cat([network(self.batch(part)) for part in parts])


def _epochs(
    network: Network,
    reader: _Reader,
    y: torch.Tensor,
    rows: np.ndarray,
    settings: Settings,
    seed: int,
) -> Iterator[None]:
    """Train by AdamW under one cycle of the learning rate, and pause after each pass."""
    steps, random = settings.steps(len(rows)), np.random.default_rng(seed)
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, settings.learning_rate, steps * settings.epochs, pct_start=_WARM_UP
    )
    for _ in range(settings.epochs):
        for part in np.array_split(random.permutation(rows), steps):
            optimiser.zero_grad()
            predicted = network(reader.batch(part))
            torch.nn.functional.smooth_l1_loss(predicted, y[part], beta=_HUBER).backward()
            optimiser.step()
            schedule.step()
        yield


@contextmanager
def _one_thread() -> Iterator[None]:
    """Folds already share out the cores, and results then do not depend on their number."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)

"""The six strategies of Lin et al. (doi:10.1039/d4ta01319k), on one split of the samples."""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np

from catalode.ml.evaluation.folds import draw_folds
from catalode.ml.two_stage.grid_search import Candidate, Choice, choose

STRATEGIES = {
    "recipe_only": ("recipe",),
    "properties_only": ("measured",),
    "both": ("recipe", "measured"),
    "property_prior": ("predicted",),
    "modified_property_prior": ("recipe", "predicted"),
    "high_property_prior": ("recipe", "predicted", "measured"),
}
"""What each strategy's outcome model reads, besides the test's conditions."""

INNER_FOLDS = 5
FEWEST_VALUES = 4
"""A column is learned only if every inner training fold holds this many values of it."""


@dataclass(frozen=True)
class Samples:
    """Numbers, a row to a sample, with NaN where something was not measured."""

    recipe: np.ndarray
    conditions: np.ndarray
    measured: np.ndarray
    outcomes: np.ndarray
    groups: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> Samples:
        return Samples(*(getattr(self, part.name)[rows] for part in fields(self)))

    def inputs(self, strategy: str, predicted: np.ndarray) -> np.ndarray:
        parts = {"recipe": self.recipe, "measured": self.measured, "predicted": predicted}
        return np.hstack([*(parts[name] for name in STRATEGIES[strategy]), self.conditions])


@dataclass(frozen=True)
class Stages:
    """Both stages as fitted to some samples, and what they predict for others."""

    outcomes: dict[tuple[str, int], Choice]
    """By strategy and outcome."""
    out_of_fold: np.ndarray
    """The training samples' predicted properties."""
    predicted: np.ndarray
    """The other samples' predicted properties."""


def learnable(values: np.ndarray, folds: np.ndarray) -> bool:
    known = np.isfinite(values)
    return known.sum() - np.bincount(folds, known).max() >= FEWEST_VALUES


def fit_stages(
    train: Samples, new: Samples, strategies: list[str], candidates: list[Candidate], seed: int
) -> Stages:
    """The first stage is fitted once, for all strategies and outcomes.

    Its search already holds out-of-fold predictions of each property. The second stage trains on
    those, so that it meets the same errors in training as it will in a new recipe.
    """
    folds = draw_folds(train.groups, INNER_FOLDS, seed)
    needed = any("predicted" in STRATEGIES[strategy] for strategy in strategies)
    out_of_fold, predicted = (np.full(part.measured.shape, np.nan) for part in (train, new))
    for column, values in enumerate(train.measured.T):
        if needed and learnable(values, folds):
            choice = choose(candidates, train.recipe, values, folds, new.recipe, seed)
            out_of_fold[:, column], predicted[:, column] = choice.out_of_fold, choice.predicted
    outcomes = {
        (strategy, column): choose(
            candidates,
            train.inputs(strategy, out_of_fold),
            values,
            folds,
            new.inputs(strategy, predicted),
            seed,
        )
        for strategy in strategies
        for column, values in enumerate(train.outcomes.T)
        if learnable(values, folds)
    }
    return Stages(outcomes, out_of_fold, predicted)

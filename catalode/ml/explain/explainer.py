"""SHAP values of a whole pipeline: every member of a blend, through its link."""

from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from catalode.errors import CatalodeError
from catalode.ml.dataset import Dataset
from catalode.ml.explain.explanation import Explanation, Interactions
from catalode.ml.explain.sampled_shap import EXACT_PLAYERS, some
from catalode.ml.explain.shap_by_model import ShapMethod, game_of, is_exact, stored_points
from catalode.ml.explain.terms import find, terms_of
from catalode.ml.model import Model
from catalode.ml.predictor import Member, Predictor
from catalode.util.arguments import Names, listed
from catalode.util.forks import refuse_stale_fork

MOST_INTERACTING = EXACT_PLAYERS - 1
OTHERS = "(all others)"
_TRAINING_ROWS = 5000
_FEW_POINTS, _LEAST_SHARE = 2000, 0.2


class Explainer:
    """Explains a predictor that was fitted to `rows` of `data`, or to all."""

    def __init__(self, predictor: Predictor, data: Dataset, rows: np.ndarray | None = None):
        refuse_stale_fork()
        self.predictor, self.target, self.encoder = predictor, data.target, predictor.encoder
        kept = data.kept(rows)
        self.training = data.features[kept[some(len(kept), _TRAINING_ROWS)]]
        used = predictor.columns
        every = terms_of(self.encoder, data.variables)
        self.terms = [term for term in every if used.intersection(term.columns)]
        if not self.terms:
            raise CatalodeError("This model predicts one constant, so there is nothing to explain.")

    @classmethod
    def of(cls, model: Model) -> Self:
        return cls(model.predictor, model.data)

    def explain(self, features: pl.DataFrame | None = None) -> Explanation:
        """The SHAP values of rows of features, by default the training rows."""
        features = self.training if features is None else features
        matrix = self.encoder.encode(features)
        values = np.zeros((len(matrix), len(self.terms)))
        base = self.predictor.intercept
        for member, weight, players, game in self._games(np.arange(len(self.terms))):
            values[:, players] += weight * game.values(member.inputs(self.encoder, matrix))
            base += weight * game.base
        total = values.sum(axis=1)
        values *= self._gradients(base, total)[:, None]
        for place, loss in self._losses(base + total, matrix):
            values[:, place] -= loss
        return Explanation(
            target=self.target,
            terms=self.terms,
            base=float(self.predictor.link.inverse(np.array(base))),
            values=values,
            prediction=self.predictor.of_encoded(matrix)[0],
            shown=pl.DataFrame([it.shown(features, self.encoder, matrix) for it in self.terms]),
            rows=features,
            exact=self._members(exact=True),
            sampled=self._members(exact=False),
        )

    def interactions(self, names: Names, features: pl.DataFrame | None = None) -> Interactions:
        """SHAP interaction values among the named terms. All other terms count as one more."""
        chosen = list(dict.fromkeys(find(self.terms, name).name for name in listed(names)))
        if len(chosen) > MOST_INTERACTING:
            raise CatalodeError(f"Interactions are of at most {MOST_INTERACTING} terms at a time.")
        labels = [*chosen, OTHERS][: len(self.terms)]
        teams = np.array([chosen.index(it.name) if it.name in chosen else -1 for it in self.terms])
        matrix = self.encoder.encode(self.training if features is None else features)
        values = np.zeros((len(matrix), len(labels), len(labels)))
        base = self.predictor.intercept
        for member, weight, players, game in self._games(teams % len(labels)):
            x = member.inputs(self.encoder, matrix)
            values[:, players[:, None], players] += weight * game.interactions(x)
            base += weight * game.base
        total = values.sum(axis=(1, 2))
        values *= self._gradients(base, total)[:, None, None]
        for place, loss in self._losses(base + total, matrix):
            values[:, teams[place], teams[place]] -= loss
        return Interactions(self.target, labels, values)

    def affordable(self, rows: int) -> int:
        """`rows`, or down to a fifth of them for a model that compares each with many points."""
        points = sum(stored_points(member.fitted) for member in self.predictor.members)
        return round(rows * max(_FEW_POINTS / max(points, _FEW_POINTS), _LEAST_SHARE))

    @cached_property
    def training_matrix(self) -> np.ndarray:
        return self.encoder.encode(self.training)

    def _members(self, exact: bool) -> list[str]:
        members = self.predictor.members
        return list(dict.fromkeys(it.name for it in members if is_exact(it.fitted) == exact))

    def _games(self, teams: np.ndarray) -> Iterator[tuple[Member, float, np.ndarray, ShapMethod]]:
        """Each member, its weight, the teams of terms that it reads, and its game among those."""
        team = {c: t for term, t in zip(self.terms, teams, strict=True) for c in term.columns}
        for member in self.predictor.members:
            present, players = np.unique([team[c] for c in member.columns], return_inverse=True)
            seen = member.inputs(self.encoder, self.training_matrix)
            game = game_of(member.fitted, seen, players, len(present))
            yield member, self.predictor.scale * member.weight, present, game

    def _losses(self, total: np.ndarray, matrix: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        """The place of each onset's term, and how much of each row's prediction it takes away."""
        left = self.predictor.link.inverse(total)
        for onset in self.predictor.onsets:
            loss = left * (1 - onset.share(self.encoder, matrix))
            left = left - loss
            yield self.terms.index(find(self.terms, onset.feature)), loss

    def _gradients(self, base: float, total: np.ndarray) -> np.ndarray:
        """The link's mean slope from the base to each prediction.

        Members add up on the link's scale. One factor for each row brings its values to the
        target's unit, and keeps their signs, their proportions and their sum.
        """
        least = 1e-7 * self.predictor.scale
        step = np.where(abs(total) < least, least, total)
        inverse = self.predictor.link.inverse
        return (inverse(base + step) - inverse(np.array(base))) / step

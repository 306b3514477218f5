"""Fitting a recipe to some rows of a dataset. Nothing is learned from any other row."""

from functools import partial

import numpy as np
from scipy.optimize import nnls

from catalode.errors import unknown
from catalode.ml.dataset import Dataset
from catalode.ml.evaluation.folds import draw_folds, splits
from catalode.ml.features.encoder import missing
from catalode.ml.features.scaler import Scaler, varying
from catalode.ml.features.target_transform import Link
from catalode.ml.fitted import Predict
from catalode.ml.learners import Sample
from catalode.ml.learners.catalogue import learn
from catalode.ml.learners.padre import pairwise
from catalode.ml.parallel import one_thread
from catalode.ml.predictor import Member, Onset, Predictor
from catalode.ml.recipe import Learner, Recipe
from catalode.ml.training.default_blend import adapts, hasty, members_of
from catalode.ml.training.weights import adapted
from catalode.util.arguments import listed

_STACKING_FOLDS = 4
# Inner folds move a blend's weights given so many groups and rows, and use at most so many rows.
_ADAPTING_FOLDS, _FEWEST_GROUPS, _FEWEST_ROWS, _MOST_ROWS = 3, 6, 40, 1200
_LEAST_EFFORT = 0.2
# The onset of a feature that no training row states.
_ANY_AMOUNT = 1e-30


def fit_rows(data: Dataset, recipe: Recipe, rows: np.ndarray | None, seed: int) -> Predictor:
    """Fit on `rows`, less those that their own outlier fences leave out."""
    rows = data.kept(rows)
    link = Link.choose(data.y[rows], data.target, recipe)
    linked = link.forward(data.y[rows])
    centre, scale = float(linked.mean()), float(linked.std()) or 1.0
    fitting = Fitting(data, recipe, rows, seed)
    y = (linked - centre) / scale
    with one_thread():
        members = (
            fitting.members(y, lambda z: link.inverse(centre + scale * z)) if np.ptp(linked) else []
        )
    return Predictor(fitting.encoder, members, link, centre, scale, fitting.onsets()).trimmed()


class Fitting:
    """The training rows of one fit, and the scalings of them that its members share."""

    def __init__(self, data: Dataset, recipe: Recipe, rows: np.ndarray, seed: int):
        self.data, self.recipe, self.rows, self.seed = data, recipe, rows, seed % 2**31
        self.encoder, matrix = data.encoded(recipe.all_descriptors)
        self.matrix = matrix[rows]
        self.groups = np.unique(data.groups[rows], return_inverse=True)[1]
        self._varying = varying(self.matrix)
        self._scaled: dict[tuple[bytes, bool], tuple[Scaler, np.ndarray]] = {}
        self._check_names(list(recipe.monotone))

    def members(self, y: np.ndarray, restored: Predict) -> list[Member]:
        """The recipe's members, fitted to the standardised target, which `restored` undoes."""
        learners = self.able(members_of(self.recipe, self.data))
        voices = [each for each in learners if not each.residual]
        weights = np.array([each.weight for each in voices])
        weights = weights / weights.sum()
        if self.recipe.name == "stacking" and voices:
            weights = nnls(self._unseen(voices, y, np.arange(len(y)), _STACKING_FOLDS).T, y)[0]
        elif len(voices) > 1 and adapts(self.recipe, self.data):
            weights = self._adapted(voices, weights, y, restored)
        members = [
            self.member(each, y, weight)
            for each, weight in zip(voices, weights, strict=True)
            if weight > 0
        ]
        left, counted = y, 0
        for each in learners:
            if each.residual:
                left = left - sum(
                    m.weight * self._predict(m, self.matrix) for m in members[counted:]
                )
                counted = len(members)
                members.append(self.member(each, left, each.weight))
        return members

    def onsets(self) -> list[Onset]:
        """One for each feature that the recipe's target is `proportional_to`."""
        numbers = [block.feature for block in self.encoder.blocks if block.kind == "number"]
        found = []
        for name in self.recipe.proportional_to:
            if name not in numbers:
                raise unknown("numeric feature for proportional_to named", name, numbers)
            values = self.matrix[:, self.encoder.index([name])[0]]
            positive = values[values > 0]
            found.append(Onset(name, float(positive.min()) if len(positive) else _ANY_AMOUNT))
        return found

    def able(self, learners: list[Learner]) -> list[Learner]:
        """Those that have a column to learn from, and what they need."""
        return [
            it
            for it in learners
            if all(map(self._stated, it.needs))
            and not any(map(self._stated, it.unless))
            and len(self.columns(it))
        ]

    def _stated(self, feature: str) -> bool:
        if feature not in self.data.features:
            raise unknown("feature", feature, self.data.features.columns)
        return bool(missing(self.data.features[feature])[self.rows].mean() <= 0.5)

    def member(self, learner: Learner, y: np.ndarray, weight: float = 1) -> Member:
        columns = self.columns(learner)
        tempered = self.recipe.log_features
        tempered = self.recipe.name == "blend" if tempered is None else tempered
        kinds = np.array([block.kind for block in self.encoder.blocks for _ in block.labels])
        fractions = np.flatnonzero((kinds[columns] == "fractions") & tempered)
        plain, key = (columns.tobytes(), False), (columns.tobytes(), learner.ranks)
        if plain not in self._scaled:
            scaler = Scaler.learn(self.matrix[:, columns], tempered, fractions)
            self._scaled[plain] = scaler, scaler.apply(self.matrix[:, columns])
        if key not in self._scaled:
            scaler = self._scaled[plain][0].ranking(self._scaled[plain][1], fractions)
            self._scaled[key] = scaler, scaler.apply(self.matrix[:, columns])
        scaler, x = self._scaled[key]
        names = [self.encoder.columns[column] for column in columns]
        monotone = np.array([self.recipe.monotone.get(name, 0) for name in names])
        effort = float(np.clip(len(y) / self.recipe.full_effort_rows, _LEAST_EFFORT, 1))
        measured = None if learner.residual else self.data.y[self.rows]
        sources = self.encoder.origins[columns]
        sample = Sample(
            x, y, self.groups, monotone, self.seed, fractions, names, effort, measured, sources
        )
        self._check_names(listed(learner.parameters.get("along", [])))
        fit = partial(learn, learner.name, learner.parameters)
        fitted = pairwise(fit, sample, self.recipe.pairs) if self.recipe.padre else fit(sample)
        return Member(learner.name, float(weight), names, scaler, fitted, learner.residual)

    def _predict(self, member: Member, matrix: np.ndarray) -> np.ndarray:
        return member.fitted.predict(member.inputs(self.encoder, matrix))

    def _adapted(
        self, learners: list[Learner], usual: np.ndarray, y: np.ndarray, restored: Predict
    ) -> np.ndarray:
        if self.groups.max() + 1 < _FEWEST_GROUPS or len(y) < _FEWEST_ROWS:
            return usual
        some = np.sort(np.random.default_rng(self.seed).permutation(len(y))[:_MOST_ROWS])
        unseen = self._unseen([*map(hasty, learners)], y, some, _ADAPTING_FOLDS)
        measured = self.data.y[self.rows[some]]
        return adapted(usual, unseen, lambda z: abs(restored(z) - measured), self.groups[some])

    def _unseen(
        self, learners: list[Learner], y: np.ndarray, some: np.ndarray, folds: int
    ) -> np.ndarray:
        """For each learner, what it predicts for `some` rows without having seen their groups."""
        unseen = np.zeros((len(learners), len(some)))
        for train, test in splits(draw_folds(self.groups[some], folds, self.seed)):
            inner = Fitting(self.data, self.recipe, self.rows[some[train]], self.seed)
            for row, learner in zip(unseen, learners, strict=True):
                if inner.able([learner]):
                    member = inner.member(learner, y[some[train]])
                    row[test] = self._predict(member, self.matrix[some[test]])
        return unseen

    def columns(self, learner: Learner) -> np.ndarray:
        """The places of the columns that `learner` asks for and that vary among these rows."""
        features = learner.features or self.recipe.features
        self._check_names(features or [])
        descriptors = self.recipe.descriptors_of(learner)
        wanted = self._varying.copy()
        read: dict[str, bool] = {}
        for block, span in self.encoder.spans:
            if not block.is_among(descriptors) or (
                block.kind == "missing" and not self.recipe.mark_missing
            ):
                wanted[span] = False
            elif features and not {*block.features} <= {*features}:
                wanted[span] &= np.isin(block.columns, features)
            elif (block.slots or block.kind == "names") and wanted[span].any():
                read |= {name: block.pooled or read.get(name, False) for name in block.features}
        for block, span in self.encoder.spans:
            if learner.names_only and block.kind == "category" and block.feature in read:
                wanted[span] &= False if read[block.feature] else self._shared(span)
        return np.flatnonzero(wanted)

    def _shared(self, terms: slice) -> np.ndarray:
        """Whether each of these terms occurs in several groups."""
        rows, places = np.nonzero(self.matrix[:, terms])
        pairs = np.unique(places * len(self.rows) + self.groups[rows])
        return np.bincount(pairs // len(self.rows), minlength=terms.stop - terms.start) > 1

    def _check_names(self, names: list[str]) -> None:
        known = {*self.data.features.columns, *self.encoder.columns}
        for name in names:
            if name not in known:
                raise unknown("feature or encoded column", name, known)

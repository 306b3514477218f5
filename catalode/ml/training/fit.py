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
from catalode.ml.learners import Sample
from catalode.ml.learners.catalogue import learn
from catalode.ml.learners.padre import pairwise
from catalode.ml.parallel import one_thread
from catalode.ml.predictor import Member, Onset, Predictor
from catalode.ml.recipe import Learner, Recipe
from catalode.ml.training.default_blend import members_of
from catalode.util.arguments import listed

_STACKING_FOLDS = 4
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
        members = fitting.members(y) if np.ptp(linked) else []
    return Predictor(fitting.encoder, members, link, centre, scale, fitting.onsets()).trimmed()


class Fitting:
    """The training rows of one fit, and the scalings of them that its members share."""

    def __init__(self, data: Dataset, recipe: Recipe, rows: np.ndarray, seed: int):
        self.data, self.recipe, self.rows, self.seed = data, recipe, rows, seed % 2**31
        self.encoder, matrix = data.encoded(recipe.all_descriptors)
        self.matrix = matrix[rows]
        self.groups = np.unique(data.groups[rows], return_inverse=True)[1]
        self._varying = varying(self.matrix)
        self._scaled: dict[bytes, tuple[Scaler, np.ndarray]] = {}
        self._check_names(list(recipe.monotone))

    def members(self, y: np.ndarray) -> list[Member]:
        """The recipe's members, fitted to the standardised target."""
        learners = self.able(members_of(self.recipe, self.data))
        voices = [each for each in learners if not each.residual]
        weights = np.array([each.weight for each in voices])
        weights = weights / weights.sum()
        if self.recipe.name == "stacking" and voices:
            weights = self._stack(voices, y)
        members = [
            self.member(each, y, weight)
            for each, weight in zip(voices, weights, strict=True)
            if weight > 0
        ]
        for each in learners:
            if each.residual:
                left = y - sum(m.weight * self._predict(m, self.matrix) for m in members)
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
        return [it for it in learners if len(self.columns(it)) and all(map(self._stated, it.needs))]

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
        if columns.tobytes() not in self._scaled:
            scaler = Scaler.learn(self.matrix[:, columns], tempered, fractions)
            self._scaled[columns.tobytes()] = scaler, scaler.apply(self.matrix[:, columns])
        scaler, x = self._scaled[columns.tobytes()]
        names = [self.encoder.columns[column] for column in columns]
        monotone = np.array([self.recipe.monotone.get(name, 0) for name in names])
        effort = float(np.clip(len(y) / self.recipe.full_effort_rows, _LEAST_EFFORT, 1))
        sample = Sample(x, y, self.groups, monotone, self.seed, fractions, names, effort)
        self._check_names(listed(learner.parameters.get("along", [])))
        fit = partial(learn, learner.name, learner.parameters)
        fitted = pairwise(fit, sample, self.recipe.pairs) if self.recipe.padre else fit(sample)
        return Member(learner.name, float(weight), names, scaler, fitted, learner.residual)

    def _predict(self, member: Member, matrix: np.ndarray) -> np.ndarray:
        return member.fitted.predict(member.inputs(self.encoder, matrix))

    def _stack(self, learners: list[Learner], y: np.ndarray) -> np.ndarray:
        """Non-negative weights, from what each member predicts for groups that it has not seen."""
        unseen = np.zeros((len(y), len(learners)))
        for train, test in splits(draw_folds(self.groups, _STACKING_FOLDS, self.seed)):
            inner = Fitting(self.data, self.recipe, self.rows[train], self.seed)
            for i, learner in enumerate(learners):
                if inner.able([learner]):
                    unseen[test, i] = self._predict(
                        inner.member(learner, y[train]), self.matrix[test]
                    )
        return nnls(unseen, y)[0]

    def columns(self, learner: Learner) -> np.ndarray:
        """The places of the columns that `learner` asks for and that vary among these rows."""
        features = learner.features or self.recipe.features
        self._check_names(features or [])
        descriptors = [None, *self.recipe.descriptors_of(learner)]
        wanted = [
            block.descriptor in descriptors
            and (block.kind != "missing" or self.recipe.mark_missing)
            and (not features or block.feature in features or column in features)
            for block in self.encoder.blocks
            for column in block.columns
        ]
        return np.flatnonzero(self._varying & np.array(wanted, bool))

    def _check_names(self, names: list[str]) -> None:
        known = {*self.data.features.columns, *self.encoder.columns}
        for name in names:
            if name not in known:
                raise unknown("feature or encoded column", name, known)

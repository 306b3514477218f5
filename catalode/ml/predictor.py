"""A fitted pipeline: encoder, members and link.

    prediction = link.inverse(intercept + scale * sum(member.weight * member.predict(matrix)))

where `matrix` is `encoder.encode(features)`. Each member scales its columns one by one, so whatever
is attributed to a column of its own input belongs to that column of the matrix. A row
below an `Onset` gets only a share of that prediction.
"""

import math
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import polars as pl

from catalode.ml.features.encoder import ROWS_AT_ONCE, Encoder
from catalode.ml.features.scaler import Scaler
from catalode.ml.features.target_transform import Link
from catalode.ml.fitted import Fitted
from catalode.util.forks import refuse_stale_fork


@dataclass(frozen=True)
class Member:
    name: str
    weight: float
    columns: list[str]
    scaler: Scaler
    fitted: Fitted
    residual: bool = False
    """Whether it corrects the others, and so is no opinion of its own on the target."""

    def inputs(self, encoder: Encoder, matrix: np.ndarray) -> np.ndarray:
        """What `fitted` is given: this member's columns of the matrix, filled and scaled."""
        return self.scaler.apply(matrix[:, encoder.index(self.columns)])


@dataclass(frozen=True)
class Onset:
    """A feature that the target cannot do without, as a photocatalyst cannot without light."""

    feature: str
    least: float
    """The lowest value above zero in training. From there down, the target falls in proportion."""

    def share(self, encoder: Encoder, matrix: np.ndarray) -> np.ndarray:
        values = matrix[:, encoder.index([self.feature])[0]].astype(float)
        return np.nan_to_num(np.clip(values / self.least, 0, 1), nan=1)


@dataclass(frozen=True)
class Predictor:
    encoder: Encoder
    members: list[Member]
    link: Link
    intercept: float
    scale: float
    onsets: list[Onset] = field(default_factory=list)

    @property
    def columns(self) -> set[str]:
        """The encoded columns on which a prediction depends."""
        used = {column for member in self.members for column in member.columns}
        return used | {onset.feature for onset in self.onsets}

    def trimmed(self) -> Self:
        """The same predictor, which encodes no more than it reads."""
        return replace(self, encoder=self.encoder.keeping(self.columns))

    def estimate(self, features: pl.DataFrame) -> np.ndarray:
        """The prediction for each row of features."""
        refuse_stale_fork()
        parts = features.iter_slices(ROWS_AT_ONCE)
        return np.concatenate([[], *(self.of_encoded(self.encoder.encode(it))[0] for it in parts)])

    def of_encoded(self, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each encoded row's prediction, and how far the members are from agreeing on it."""
        total, disagreement = self.linked(matrix)
        return self.link.inverse(total) * self.share(matrix), disagreement

    def share(self, matrix: np.ndarray) -> np.ndarray:
        """How much of the members' prediction each row gets: all, unless it is below an onset."""
        shares = (onset.share(self.encoder, matrix) for onset in self.onsets)
        return math.prod(shares, start=np.ones(len(matrix)))

    def linked(self, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As `of_encoded`, but on the link's scale, where the members add up."""
        values, last = np.empty((len(self.members), len(matrix))), None
        for row, member in zip(values, self.members, strict=True):
            if last is None or member.scaler is not last.scaler:
                inputs = member.inputs(self.encoder, matrix)
            row[:], last = member.fitted.predict(inputs), member
        voices = values[[not member.residual for member in self.members]]
        disagreement = voices.std(axis=0) if len(voices) else np.zeros(len(matrix))
        weights = np.array([member.weight for member in self.members])
        return self.intercept + self.scale * (weights @ values), disagreement

"""A fitted pipeline: encoder, members and link.

    prediction = link.inverse(intercept + scale * sum(member.weight * member.predict(matrix)))

where `matrix` is `encoder.encode(features)`. Each member scales its columns one by one, so whatever
is attributed to a column of its own input belongs to that column of the matrix.
"""

from __future__ import annotations

from dataclasses import dataclass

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
class Predictor:
    encoder: Encoder
    members: list[Member]
    link: Link
    intercept: float
    scale: float

    def estimate(self, features: pl.DataFrame) -> np.ndarray:
        """The prediction for each row of features."""
        return self.opinion(features)[0]

    def opinion(self, features: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Each row's prediction, and how far the members are from agreeing on it."""
        refuse_stale_fork()
        prediction, disagreement = np.empty(features.height), np.empty(features.height)
        for start in range(0, features.height, ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            prediction[rows], disagreement[rows] = self.judge(self.encoder.encode(features[rows]))
        return prediction, disagreement

    def judge(
        self, matrix: np.ndarray, encoder: Encoder | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """As `opinion`, for rows that this predictor's encoder, or a wider one, has encoded."""
        values = self.member_values(matrix, encoder)
        voices = values[[not member.residual for member in self.members]]
        disagreement = voices.std(axis=0) if len(voices) else np.zeros(len(matrix))
        return self.link.inverse(self._total(values)), disagreement

    def linked(self, matrix: np.ndarray, encoder: Encoder | None = None) -> np.ndarray:
        """The prediction on the link's scale, where the members add up."""
        return self._total(self.member_values(matrix, encoder))

    def member_values(self, matrix: np.ndarray, encoder: Encoder | None = None) -> np.ndarray:
        """A row for each member, before its weight and the scale are applied."""
        values = np.empty((len(self.members), len(matrix)))
        last = None
        for row, member in zip(values, self.members, strict=True):
            if last is None or member.scaler is not last.scaler:
                inputs = member.inputs(encoder or self.encoder, matrix)
            row[:], last = member.fitted.predict(inputs), member
        return values

    def _total(self, values: np.ndarray) -> np.ndarray:
        weights = np.array([member.weight for member in self.members])
        return self.intercept + self.scale * (weights @ values)

"""A model's intervals and reach, from its grouped folds, and their coverage on those folds."""

from dataclasses import dataclass

import numpy as np

from catalode.ml.evaluation.cross_validate import Validation
from catalode.ml.evaluation.folds import splits
from catalode.ml.features.target_transform import Link
from catalode.ml.uncertainty.domain import Domain
from catalode.ml.uncertainty.intervals import Intervals, doubts_of, errors_of

_MOST_ROWS = 6000
# A row is too far if it is farther than this share of the rows of unseen groups were.
_REACH = 0.95


@dataclass(frozen=True)
class Calibration:
    intervals: Intervals
    reach: float
    lower: np.ndarray
    upper: np.ndarray
    """Each row's interval as calibrated on the other folds alone. NaN for rows not sampled."""

    @classmethod
    def of(
        cls, grouped: Validation, domain: Domain, matrix: np.ndarray, link: Link
    ) -> "Calibration":
        """`matrix` holds all rows, encoded as `domain` expects."""
        rows = np.sort(np.random.default_rng(0).permutation(len(matrix))[:_MOST_ROWS])
        folds, groups = grouped.folds[rows], grouped.groups[rows]
        every_error = errors_of(grouped.y, grouped.predictions, link)
        predicted, errors = grouped.predictions[rows], every_error[rows]
        doubts = np.empty((len(rows), 3))
        for _, test in splits(folds):
            others = grouped.folds != folds[test[0]]
            distance, places = domain.neighbours(matrix[rows[test]], others)
            doubts[test] = doubts_of(
                distance, grouped.disagreement[rows[test]], every_error[places]
            )

        lower, upper = np.full((2, len(matrix)), np.nan)
        for train, test in splits(folds):
            intervals = Intervals.calibrate(errors[train], doubts[train], groups[train])
            ends = intervals.around(predicted[test], doubts[test], link)
            lower[rows[test]], upper[rows[test]] = ends
        reach = max(float(np.quantile(doubts[:, 0], _REACH)), domain.spacing)
        return cls(Intervals.calibrate(errors, doubts, groups), reach, lower, upper)

    def scores(self, y: np.ndarray, link: Link) -> dict[str, float]:
        known = ~np.isnan(self.lower)
        # A reading just past a hard limit, such as a conversion of -0.3%, is that limit.
        y = np.clip(y[known], link.low, link.high)
        lower, upper = self.lower[known], self.upper[known]
        return {
            "coverage": float(np.mean((lower <= y) & (y <= upper))),
            "median_width": float(np.median(upper - lower)),
        }

"""A model's intervals and reach, from groups and papers left out, and their coverage there."""

from dataclasses import dataclass

import numpy as np

from catalode.ml.dataset import Dataset
from catalode.ml.evaluation.cross_validate import Validation
from catalode.ml.evaluation.folds import codes, draw_folds, splits
from catalode.ml.features.target_transform import Link
from catalode.ml.uncertainty.domain import Domain
from catalode.ml.uncertainty.intervals import Intervals, Misses, doubts_of, errors_of

_MOST_ROWS = 6000
# A row is too far if it is farther than this share of the rows of unseen groups were.
_REACH = 0.95
_PAPER_FOLDS, _FEWEST_PAPERS = 4, 8
# Papers get folds of their own if the grouped folds show this share of the rows their own paper.
_LEAST_SHOWN = 0.1


def papers_of(data: Dataset) -> np.ndarray | None:
    """Each row's paper, where the grouped folds part papers. Rows that name none go by group."""
    if data.snapshot is None:
        return None
    references = data.snapshot.rows["reference"]
    if references.drop_nulls().n_unique() < _FEWEST_PAPERS:
        return None
    named = references.is_not_null().to_numpy()
    papers = np.where(named, codes(references), len(data) + data.groups)
    # Sources that repeat one report may each cite it in their own way.
    _, first, report = np.unique(data.reports, return_index=True, return_inverse=True)
    papers = np.unique(papers[first[report]], return_inverse=True)[1]
    folds = data.folds()
    parted = np.unique(papers[folds != folds[np.unique(papers, return_index=True)[1]][papers]])
    # A paper that is most of the table would leave too little to learn from.
    dominant = np.bincount(papers).max() > len(data) / 2
    return papers if np.isin(papers, parted).mean() >= _LEAST_SHOWN and not dominant else None


def paper_folds(papers: np.ndarray) -> np.ndarray:
    """Few folds, since they serve only to set the width of the intervals."""
    return draw_folds(papers, _PAPER_FOLDS, 0)


@dataclass(frozen=True)
class Calibration:
    intervals: Intervals
    reach: float
    lower: np.ndarray
    upper: np.ndarray
    """Each row's interval as calibrated on the other folds alone. NaN for rows not sampled."""
    scores: dict[str, float]

    @classmethod
    def of(
        cls,
        grouped: Validation,
        by_paper: Validation | None,
        domain: Domain,
        matrix: np.ndarray,
        link: Link,
    ) -> "Calibration":
        """`matrix` holds all rows, as `domain` expects them. `by_paper` has papers as groups."""
        rows = np.sort(np.random.default_rng(0).permutation(len(matrix))[:_MOST_ROWS])
        known = errors_of(grouped.y, grouped.predictions, link)

        def misses(left_out: Validation) -> Misses:
            folds, doubts = left_out.folds[rows], np.zeros((len(rows), 3))
            for _, test in splits(folds):
                others = left_out.folds != folds[test[0]]
                distance, places = domain.neighbours(matrix[rows[test]], others)
                doubts[test] = doubts_of(distance, left_out.disagreement[rows[test]], known[places])
            errors = errors_of(left_out.y[rows], left_out.predictions[rows], link)
            return Misses(errors, doubts, left_out.groups[rows])

        def ends(left_out: Validation, own: Misses) -> np.ndarray:
            found = np.full((2, len(matrix)), np.nan)
            for train, test in splits(left_out.folds[rows]):
                intervals = Intervals.calibrate([it[train] for it in trials])
                predicted = left_out.predictions[rows[test]]
                found[:, rows[test]] = intervals.around(predicted, own.doubts[test], link)
            return found

        def coverage(lower: np.ndarray, upper: np.ndarray) -> float:
            # A reading just past a hard limit, such as a conversion of -0.3%, is that limit.
            y = np.clip(grouped.y, link.low, link.high)
            return float(np.mean(((lower <= y) & (y <= upper))[rows]))

        trials = [misses(it) for it in (grouped, by_paper) if it]
        lower, upper = ends(grouped, trials[0])
        scores = {
            "coverage": coverage(lower, upper),
            "median_width": float(np.nanmedian(upper - lower)),
        }
        if by_paper:
            scores["coverage_by_paper"] = coverage(*ends(by_paper, trials[1]))
        reach = max(float(np.quantile(trials[0].doubts[:, 0], _REACH)), domain.spacing)
        return cls(Intervals.calibrate(trials), reach, lower, upper, scores)

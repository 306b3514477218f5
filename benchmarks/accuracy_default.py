"""How the default blend is chosen, and what such a choice is worth on a table that had no say.

Each candidate predicts the grouped folds of each table of `accuracy_new_groups`, once. A blend is
then built a vote at a time: each vote goes to the candidate that most lowers the geometric mean of
the MAE over AutoGluon's. With each table left out in turn, the blend of the others is scored on it.
The default's weights are those votes, rounded, with some given to plain members for safety's sake.

This repeats the choice of members and weights, with no inner folds. It cannot leave out the rest:
about 25 candidates were tried on all the tables, and the reading of names was written with them at
hand. So expect less on a new table, above all if no column of it holds formulas.
"""

from collections import Counter
from statistics import geometric_mean

import numpy as np

from benchmarks.accuracy_new_groups import peers, tidy_snapshot
from benchmarks.harness import Figure, Influence
from catalode.ml import Dataset, cross_validate
from catalode.ml.features.target_transform import Link
from catalode.ml.training.default_blend import FOR_SERIES, GENERAL

INFLUENCE = Influence(
    "partly", "A table left out had no say in the votes. All had a say in the list of candidates."
)
VOTES = 8
RIDGE = {"name": "mixed_ridge", "parameters": {"alpha": 60, "group_variance": 1.2, "bumps": 250}}
CANDIDATES = [
    *(it.model_dump() for it in (*GENERAL, *FOR_SERIES) if not it.residual),
    GENERAL[0].model_dump() | RIDGE,
]


class Table:
    def __init__(self, data: Dataset, peer: float):
        self.y, self.peer = data.y, peer
        self.link = Link.choose(data.y, data.target, data.recipe)
        each = [cross_validate(data, {"members": [it]}).predictions for it in CANDIDATES]
        self.linked = self.link.forward(np.array(each))

    def ratio(self, votes: list[int]) -> float:
        blend = self.link.inverse(self.linked[votes].mean(axis=0))
        return float(abs(blend - self.y).mean() / self.peer)


def chosen(tables: list[Table]) -> list[int]:
    votes: list[int] = []
    for _ in range(VOTES):
        rivals = [[*votes, candidate] for candidate in range(len(CANDIDATES))]
        votes = min(rivals, key=lambda it: geometric_mean(table.ratio(it) for table in tables))
    return votes


def measure() -> list[Figure]:
    tables = [
        Table(Dataset.of(tidy_snapshot(folder / "tidy.csv")), errors["autogluon"])
        for folder, errors in peers().items()
    ]
    votes = chosen(tables)
    seen = [table.ratio(votes) for table in tables]
    unseen = [table.ratio(chosen([it for it in tables if it is not table])) for table in tables]
    what, baseline = "MAE over AutoGluon's on the table left out", "chosen on all"
    by_name = Counter(CANDIDATES[vote]["name"] for vote in votes)
    return [
        Figure(
            f"{what}: geometric mean", geometric_mean(unseen), "", geometric_mean(seen), baseline
        ),
        Figure(f"{what}: at worst", max(unseen), "", max(seen), baseline),
        *(Figure(f"Votes for {name}, of {VOTES}", count) for name, count in by_name.most_common()),
    ]

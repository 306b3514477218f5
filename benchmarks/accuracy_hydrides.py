"""The default model on ML-HYDPARK's ln P at 25 °C, beside the published method.

Both meet the 762 listed rows, unmerged, on the fixed random and grouped folds. The published method
is gradient boosting on the 145 Magpie features. For the classes left out, each material class that
the file names is predicted from the others. The shuffled target is scored on three grouped folds.
"""

import numpy as np

from benchmarks.harness import Figure, Influence
from benchmarks.public_tables import coverage, public_snapshot
from catalode.ml import Dataset, compare, cross_validate, train

INFLUENCE = Influence(
    "yes",
    "The default for compositions, and its descriptors, were chosen on these rows.",
)
PUBLISHED = {
    "name": "gradient_boosting",
    "descriptors": ["magpie"],
    "parameters": {
        "n_estimators": 600,
        "max_depth": 4,
        "learning_rate": 0.05,
        "subsample": 0.8,
        "max_features": 0.3,
    },
}
GOALS = {"random": "at most 0.87", "grouped": "at most 1.06"}


def measure() -> list[Figure]:
    snapshot = public_snapshot("hydrides", "hydrides/ML-HYDPARK_v0.0.5.csv", fixed_folds=True)
    model, data = train(snapshot, leave_out=["material_class"]), Dataset.of(snapshot)
    scores = model.scores | model.scores["left_out"]
    names = {"random": "random folds", "grouped": "unseen chemical systems"}
    figures = [
        Figure(
            f"MAE of ln P, {name}",
            scores[kind]["mae"],
            baseline=cross_validate(data, PUBLISHED, kind).scores["mae"],
            baseline_name="gradient boosting on Magpie features",
            goal=GOALS.get(kind, ""),
        )
        for kind, name in (names | {"material_class": "unseen classes"}).items()
    ]
    shuffled = data.with_target(np.random.default_rng(0).permutation(data.y))
    ranking = compare(shuffled, folds=data.folds() % 3)
    return [
        *figures,
        Figure("Noise floor of that MAE, from replicates", scores["noise_floor"]["mae"]),
        coverage(model),
        Figure(
            f"Models that claim skill on a shuffled target, of {ranking.height - 1}",
            ranking["beats_baseline"].sum(),
            goal="none",
        ),
    ]

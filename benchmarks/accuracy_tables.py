"""The default model, with no setting of its own, on literature tables that a user would bring.

Each is ingested through its definition in examples/, and scored on its snapshot's folds. The
baseline is scikit-learn's ExtraTrees at its defaults, on the same folds and the same given columns.
The default also derives element descriptors from those that name elements or oxides.
"""

from benchmarks.harness import Figure, Influence
from benchmarks.public_tables import coverage, public_snapshot
from catalode.ml import cross_validate, train

INFLUENCE = Influence(
    "yes",
    "WGS and methanol were among the 19 tables on which the default model was chosen.",
)
TABLES = {"wgs": "other/WGS.xlsx", "methanol": "other/Curated data_1234 datapoints.xlsx"}


def measure() -> list[Figure]:
    figures = []
    for name, file in TABLES.items():
        model = train(public_snapshot(name, file))
        figures += [
            Figure(
                f"{name}: MAE, {what}",
                model.scores[kind]["mae"],
                model.task.target.unit or "",
                cross_validate(model.data, "extra_trees", kind).scores["mae"],
                "ExtraTrees",
                "10% below ExtraTrees" if (name, kind) == ("wgs", "grouped") else "",
            )
            for kind, what in (("grouped", "unseen papers"), ("random", "random folds"))
        ]
        figures.append(coverage(model))
    return figures

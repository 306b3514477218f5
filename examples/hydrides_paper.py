"""The studies of the paper on machine learning and data augmentation for metal hydrides.

    python examples/hydrides_paper.py [--out FOLDER] [--quick]

DS0 is HYDPARK_ML_ready.csv, and ML-HYDPARK stands in for the paper's DS1. Both are read from
CATALODE_DATA (`catalode fetch`). Reports of one composition are merged, so there are fewer rows
than in the paper, and no twin on both sides of a fold. The models have their default settings,
where the paper tuned its own. --quick takes two folds and tiny models, to show that it runs.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

import catalode
from catalode.ml import Dataset, cross_validate, fit
from catalode.ml.explain.explainer import Explainer
from catalode.ml.studies import binned, learning_curve, leave_clusters_out
from catalode.report import as_text, write_folder
from catalode.report.plots import explanation, studies
from catalode.report.plots.style import panels

FILES = {"DS0": "HYDPARK_ML_ready.csv", "DS1": "ML-HYDPARK_v0.0.5.csv"}
MAGPIE = {"descriptors": ["magpie"]}
SUBSTITUTIONS = [("Mn", "Fe"), ("Ni", "Fe"), ("Cu", "Fe"), ("Al", "Fe"), ("V", "Fe"), ("V", "Ti")]


class Paper:
    """Each study gives its tables and plots, by name."""

    def __init__(self, quick):
        self.sets = {name: load(file) for name, file in FILES.items()}
        self.data, self.folds = self.sets["DS1"], 2 if quick else 10
        self.sizes = [50, 100] if quick else [50, 100, 200, 400, 600]
        self.pairs = 500 if quick else 10_000
        small = {"parameters": {"n_estimators": 15, "learning_rate": 0.25}} if quick else {}
        self.boosting = MAGPIE | small | {"name": "gradient_boosting"}
        self.quick_boosting = MAGPIE | small | {"name": "lightgbm"}
        others = ["knn"] if quick else ["svr", "random_forest", "knn"]
        self.models = {"gradient_boosting": self.boosting}
        self.models |= {name: MAGPIE | {"name": name} for name in others}
        self.own = "ridge" if quick else "blend"

    def validate(self, data, model, kind="random"):
        return cross_validate(data, model, data.folds(kind) % self.folds)

    def more_data(self):
        """DS0 against the larger set. `mae_shared` is on the compositions that both hold."""
        shared = set.intersection(*(set(it.column("composition")) for it in self.sets.values()))
        rows = []
        for label, model in (self.models | {f"Catalode's {self.own}": self.own}).items():
            for name, data in self.sets.items():
                random, grouped = (self.validate(data, model, it) for it in ("random", "grouped"))
                errors = abs(random.predictions - data.y)
                in_both = data.column("composition").is_in(list(shared)).to_numpy()
                rows.append(
                    {"model": label, "set": name, "rows": len(data), "mae": errors.mean()}
                    | {"r2": random.scores["r2"], "mae_shared": errors[in_both].mean()}
                    | {"mae_grouped": grouped.scores["mae"]}
                )
        yield "more_data", pl.DataFrame(rows)

    def descriptors(self):
        """The Magpie features that gradient boosting relies on."""
        found = Explainer(fit(self.data, self.boosting), self.data).explain()
        yield "shap", found.importance().drop("feature").head(10)
        yield "shap", explanation.beeswarm(found)

    def padre(self):
        """PADRE against the number of training rows, on three grouped folds, with LightGBM."""
        folds = self.data.folds("grouped") % min(self.folds, 3)
        models = self.quick_boosting, self.quick_boosting | {"padre": True, "pairs": self.pairs}
        plain, paired = (learning_curve(self.data, it, folds, sizes=self.sizes) for it in models)
        yield "padre", plain.table.select("rows", "mae", mae_padre=paired.table["mae"])
        yield "padre", studies.learning_curves(plain, paired)

    def wings(self):
        """The error in bins of ln P."""
        bins = binned(self.data.y, self.validate(self.data, self.boosting).predictions, width=2)
        yield "bins", bins
        yield "bins", studies.error_by_bin(bins, self.data.target)

    def clusters(self):
        """Each cluster of the Magpie features left out."""
        for method in ("kmeans", "dbscan"):
            study = leave_clusters_out(self.data, self.boosting, method=method)
            print(study.verdict)
            yield method, study.table
            yield method, studies.clusters(study)

    def classes(self):
        """Each material class left out."""
        labels = self.data.column("material_class")
        paper, own = (
            cross_validate(self.data, model, "material_class").by_fold(labels)
            for model in (self.boosting, self.own)
        )
        table = paper.rename({"fold": "class"}).with_columns(own["mae"].alias(f"mae_{self.own}"))
        figure, (panel,) = panels(size=(7, 4))
        studies.left_out(panel, table, self.data.target)
        yield "classes", table
        yield "classes", figure

    def laves_phases(self):
        """AB2 alloys, predicted from their own class and from all, on the same folds."""
        whole, rows = self.data, []
        laves = whole.column("material_class").eq_missing("AB2").to_numpy()
        parts = {"y": whole.y[laves], "groups": whole.groups[laves]}
        alone = Dataset(whole.features.filter(laves), whole.variables, whole.target, **parts)
        folds = whole.folds("random") % self.folds
        for label, model in list(self.models.items())[:2]:
            mixed = self.validate(whole, model)
            mixed = replace(mixed, folds=np.where(laves, folds, -1))
            scores = cross_validate(alone, model, folds[laves]).scores
            rows.append({"model": label} | scores | {"mae_from_all": mixed.scores["mae"]})
        yield "ab2", pl.DataFrame(rows)

    def substitutions(self):
        """Predicted ln P at 25 °C as an element replaces Fe or Ti in TiFe."""
        amounts = np.linspace(0, 0.3, 7).round(2)
        figure, axes = panels(2)
        for panel, model in zip(axes, (self.boosting, self.own), strict=True):
            predictor, curves = fit(self.data, model), {"x": amounts}
            for guest, host in SUBSTITUTIONS:
                formulas = [substituted(guest, host, x) for x in amounts]
                label = f"{guest} for {host}"
                curves[label] = predictor.estimate(pl.DataFrame({"composition": formulas}))
                panel.plot(amounts, curves[label], "o-", markersize=3, label=label)
            title = self.data.recipe.choose(model).label
            panel.set(xlabel="Atoms replaced per TiFe", ylabel="ln(P / 1 atm)", title=title)
            yield f"tife_{title}", pl.DataFrame(curves)
        axes[0].legend(frameon=False, fontsize="small")
        yield "tife", figure

    def results(self):
        first = self.more_data, self.descriptors, self.padre, self.wings
        for study in (*first, self.clusters, self.classes, self.laves_phases, self.substitutions):
            print(study.__doc__, end="\n\n")
            for name, part in study():
                if isinstance(part, pl.DataFrame):
                    rounded = part.with_columns(pl.col(pl.Float64).round(3))
                    print(name, as_text(rounded), sep="\n", end="\n\n")
                yield name, part


def load(file):
    with tempfile.TemporaryDirectory() as folder:
        store = catalode.open(Path(folder) / "hydrides.duckdb")
        store.ingest("hydrides", catalode.data_folder() / "hydrides" / file)
        return Dataset.of(store.snapshot("hydrides"))


def substituted(guest, host, x):
    atoms = {"Ti": 1, "Fe": 1, host: 1 - x, guest: x}
    return "".join(f"{element}{count:.2f}" for element, count in atoms.items() if count)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--out", type=Path, default=Path("hydrides_paper"))
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args(arguments)
    try:
        write_folder(options.out, "padre.csv", Paper(options.quick).results())
    except catalode.CatalodeError as error:
        raise SystemExit(f"Error: {error}") from error
    print(f"Tables and plots are in {options.out}.")


if __name__ == "__main__":
    main()

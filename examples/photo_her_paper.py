"""The method of Haghshenas et al. (EES Catal. 2, 612, 2024), on its 481 modelled rows.

    python examples/photo_her_paper.py [STEP...] [--out FOLDER]

It needs the public files (`catalode fetch`), and takes about a minute. Errors are in µmol/h. Every
figure of ours comes from rows that the model had not seen.
"""

import argparse
import tempfile
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

import catalode
from catalode.demo.photo_her import PUBLIC_FILES
from catalode.ml import Dataset, cross_validate, fit
from catalode.ml.explain.explainer import Explainer
from catalode.ml.explain.response import response
from catalode.ml.studies import select
from catalode.report import as_text, write_folder
from catalode.report.plots.explanation import beeswarm
from catalode.report.plots.response import responses

FOREST = {"name": "random_forest", "parameters": {"n_estimators": 40}}
CATALYST_AND_SOLUTION = ["cocatalyst_work_function_ev", "loading_wt_pct", "ati", "alcohol_vol_pct"]
LIGHTS = {
    "none": [],
    "intensity (LI)": ["intensity_mw_cm2"],
    "computed ApP": ["app_cm2_s"],
    "computed AcP": ["acp_cm2_s"],
    "reported AcP": ["acp_reported_cm2_s"],
}
OTHER_FEATURES = [
    *("cocatalyst_electronegativity", "cocatalyst_atomic_number", "alcohol_molar_mass_g_mol"),
    *("band_gap_ev", "surface_area_m2_g", "calcination_c", "calcination_h", "anatase_pct"),
    *("rutile_pct", "anatase_size_nm", "rutile_size_nm", "catalyst_mass_g", "volume_ml"),
    *("lamp_power_w", "grade", "synthesis", "deposition"),
]
TABLE_3 = pl.DataFrame(
    {
        "alcohol": ["2-propanol", "ethylene glycol", "ethanol", "methanol"],
        "cocatalyst": "Pt",
        "loading_wt_pct": [1.5, 2.1, 2.2, 2.6],
        "alcohol_vol_pct": [40.0, 38.2, 47.4, 46.9],
        "acp_reported_cm2_s": [8.45e16, 3.46e17, 3.88e17, 3.69e17],
        "measured": [65.2, 82.6, 493.5, 484.9],
    }
)


class Paper:
    """Each public method is a step."""

    def __init__(self, store, out):
        self.store, self.out = store, out
        literature, in_house, modelled = (catalode.data_folder() / name for name in PUBLIC_FILES)
        store.ingest("photo_her", modelled)
        last = store.sql("SELECT max(record_id) FROM photo_her").item()
        self._modelled = f"record_id <= {last}"
        store.ingest("photo_her", literature, in_house)

    def _task(self, name, like, where="true", **settings):
        """A task like a built-in one, on modelled rows, and with no outliers dropped."""
        task = self.store.definition("photo_her").tasks[like]
        settings = task.model_dump(include={"target", "group", "features", "model"}) | settings
        population = f"SELECT record_id FROM photo_her WHERE {self._modelled} AND {where}"
        self.store.add_task(name, "photo_her", population=population, **settings)
        return self.store.snapshot(name)

    @cached_property
    def _many(self):
        lights = [name for names in LIGHTS.values() for name in names]
        features = [*CATALYST_AND_SOLUTION, *lights, *OTHER_FEATURES]
        return Dataset.of(self._task("many", "photo_her_paper", features=features))

    @cached_property
    def _stack(self):
        return self.store.train(self._task("five", "photo_her_paper"))

    def features(self):
        """Five features from the many. The paper's: work function, loading, ATI, vol%, AcP."""
        print(select(self._many, FOREST, keep=5))
        print("The paper also chose by judgement. Statistics alone favour whatever marks a rig.")

    def stack(self):
        """Random forest, ridge and KNN, stacked. The paper's MAE of 7 is on its training rows."""
        model = self._stack
        fitted = np.abs(model.predictor.estimate(model.data.features) - model.data.y).mean()
        print(f"{model}\nOn its own training rows the MAE is {fitted:.0f}.")

    def split(self):
        """The active-learning split, on which the paper has a test MAE of 11."""
        data = self._stack.data
        chosen = active_learning(data, size=420)
        drawn = [np.random.default_rng(seed).permutation(len(data))[:420] for seed in range(5)]
        rows = []
        for name, trains in {"active learning": [chosen], "random, mean of 5": drawn}.items():
            tests = [np.isin(np.arange(len(data)), train, invert=True) for train in trains]
            errors = [cross_validate(data, folds=np.where(it, 0, -1)).scores["mae"] for it in tests]
            rows.append((name, np.mean(errors), np.mean([data.y[it].max() for it in tests])))
        show(pl.DataFrame(rows, ["test set", "MAE", "highest test rate"], orient="row"))
        unseen = self._stack.scores["grouped"]["mae"]
        print(
            "Active learning moves every hard row into training, so its test set is easier than "
            f"new data. With a paper left out, the MAE is {unseen:.0f}."
        )

    def light(self):
        """No light against LI, ApP and AcP. The paper's training MAEs: 74, 30, 31 and 7."""
        rows = []
        for name, light in LIGHTS.items():
            model = FOREST | {"features": [*CATALYST_AND_SOLUTION, *light]}
            results = (cross_validate(self._many, model, it) for it in ("random", "grouped"))
            rows.append((name, *(result.scores["mae"] for result in results)))
        show(pl.DataFrame(rows, ["light", "MAE, random", "MAE, paper left out"], orient="row"))

    def explain(self):
        """SHAP order, curves and contours. The paper's: work function, AcP, loading, vol%, ATI."""
        explanation = self.store.explain(self._stack, sample=150)
        show(explanation.importance().select("term", "mean_abs_shap", "share"))
        # The paper's standard conditions: 2.5 wt% Pt, 50 vol% methanol and an AcP of 1e18.
        standard = pl.DataFrame(
            [(5.54, 2.5, 0.9624, 50.0, 1e18)], self._stack.data.features.columns, orient="row"
        )
        swept = ["acp_reported_cm2_s", "loading_wt_pct", "alcohol_vol_pct"]
        pairs = [(swept[1], swept[0]), (swept[1], swept[2]), (swept[2], swept[0])]
        explainer = Explainer.of(self._stack)
        found = [response(explainer, *names, at=standard) for names in [*zip(swept), *pairs]]
        write_folder(
            self.out,
            "responses.png",
            [("shap", beeswarm(explanation)), ("responses", responses(found))],
        )
        print(f"The plots are in {self.out}.")

    def optimum(self):
        """The best conditions for platinum in each alcohol of Table 3, by exhaustive search."""
        space = {
            "per": "alcohol",
            "fixed": {"cocatalyst": "Pt"},
            "vary": {
                "alcohol": TABLE_3["alcohol"].to_list(),
                "loading_wt_pct": {"from": 0.5, "to": 4, "step": 0.1},
                "alcohol_vol_pct": {"from": 10, "to": 90, "step": 5},
                "acp_reported_cm2_s": {"from": 5e16, "to": 1e18, "step": 5e16},
            },
            "objective": {"maximise": "rate_umol_h"},
        }
        conditions = [*space["vary"], "prediction", "lower", "upper"]
        show(self.store.screen(self._stack, space, top=1).candidates.select(conditions))
        print("The highest rates all come from one rig, at 2.1 wt%, and draw the optima to it.")
        print("The paper's own optima, which it then measured:")
        show(self._stack.predict(TABLE_3).select(*conditions, "measured"))

    def transfer(self):
        """From P25 to twelve runs on another photocatalyst, anatase nanorods."""
        # A model that has seen one powder cannot place another, so it reads nothing of the powder.
        usual = self.store.definition("photo_her").tasks["photo_her"].model
        members = [it | {"unless": []} for it in usual["members"] if "unless" in it]
        p25 = "grade = 'P25' AND paper <> 'AAO'"
        base = self._task("p25", "photo_her", p25, model=usual | {"members": members})
        nanorods = "FROM photo_her WHERE paper = 'AAO' AND grade = 'home-made'"
        twelve = f"run_id IN (SELECT run_id {nanorods} ORDER BY md5(run_id) LIMIT 12)"
        print(
            self.store.train(self._task("rods", "photo_her", twelve), base=self.store.train(base))
        )


def active_learning(data, size, batch=10):
    """Training rows: from ten at random, add those that a forest misses most, then those of which
    a Gaussian process is least sure, until there are `size`."""
    numbers = data.features.select(pl.selectors.numeric())
    x = np.nan_to_num(numbers.select((pl.all() - pl.all().mean()) / pl.all().std()).to_numpy())
    chosen = np.random.default_rng(0).permutation(len(data))[:10]

    def with_highest(score):
        score[chosen] = -np.inf
        return np.append(chosen, np.argsort(-score, kind="stable")[:batch])

    while len(chosen) < size:
        chosen = with_highest(np.abs(fit(data, FOREST, chosen).estimate(data.features) - data.y))
        process = GaussianProcessRegressor(RBF(1.0), alpha=0.05, optimizer=None)
        chosen = with_highest(process.fit(x[chosen], data.y[chosen]).predict(x, return_std=True)[1])
    return chosen[:size]


def show(frame):
    frame = frame.with_columns(pl.col(pl.Float64).round_sig_figs(3))
    print(as_text(frame))


def main():
    steps = [name for name in vars(Paper) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("steps", nargs="*", metavar="STEP", help=f"of {', '.join(steps)}")
    parser.add_argument("--out", type=Path, default=Path("photo_her_paper"), help="for the plots")
    options = parser.parse_args()
    if strange := set(options.steps) - set(steps):
        parser.error(f"there is no step {min(strange)}. Choose from: {', '.join(steps)}")
    with tempfile.TemporaryDirectory() as folder:
        paper = Paper(catalode.open(Path(folder) / "paper.duckdb"), options.out)
        for step in (getattr(paper, name) for name in options.steps or steps):
            print(f"\n== {step.__doc__}")
            step()


if __name__ == "__main__":
    try:
        main()
    except catalode.CatalodeError as error:
        raise SystemExit(f"Error: {error}") from None

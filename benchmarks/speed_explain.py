"""SHAP values of the default hydrides blend, against shap's PermutationExplainer.

Both explain the same alloys of ML-HYDPARK, and times are CPU seconds. shap gets the whole blend as
a function, 16 background rows and its least number of evaluations: one order and its reverse for
each background row, which is what Catalode spends on the members that are not trees.

The sampling error is of those members alone: the root mean square difference from the values that
200 background rows give, over the root mean square of those values.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import shap

import catalode
from benchmarks.harness import Figure, data_folder
from benchmarks.speed_tree_shap import cpu_seconds
from catalode.ml import Dataset, fit
from catalode.ml.explain.explainer import Explainer
from catalode.ml.explain.sampled_shap import representatives, shapley
from catalode.ml.fitted.forest import Forest


def sampling_error(predictor, data, features) -> float:
    member = next(it for it in predictor.members if not isinstance(it.fitted, Forest))
    explainer = Explainer(replace(predictor, members=[member]), data)
    values = explainer.explain(features).values / (predictor.scale * member.weight)
    encoder, predict = predictor.encoder, member.fitted.predict
    every, x = (member.inputs(encoder, encoder.encode(it)) for it in (data.features, features))
    expected = shapley(predict, x, every[representatives(every, predict(every), 200)])
    return float(np.linalg.norm(values - expected) / np.linalg.norm(expected))


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        store = catalode.open(Path(folder) / "hydrides.duckdb")
        store.ingest("hydrides", data_folder() / "hydrides/ML-HYDPARK_v0.0.5.csv")
        data = Dataset.of(store.snapshot("hydrides"))
    predictor, features = fit(data), data.features[::7]
    explainer = Explainer(predictor, data)
    explainer.explain(features[:1])
    ours = len(features) / cpu_seconds(lambda: explainer.explain(features))[0]

    every, x = explainer.training_matrix, predictor.encoder.encode(features[:30])
    background = every[representatives(every, predictor.linked(every)[0], 16)]
    peer = shap.PermutationExplainer(lambda rows: predictor.linked(rows)[0], background, seed=0)
    least = {"max_evals": 2 * x.shape[1] + 1, "silent": True}
    peer(x[:1], **least)
    theirs = len(x) / cpu_seconds(lambda: peer(x, **least))[0]
    error = 100 * sampling_error(predictor, data, features[:20])
    return [
        Figure("SHAP values of the default blend", ours, "rows/s", theirs, "shap"),
        Figure("Sampling error in the SHAP values of its Gaussian process", error, "%"),
    ]

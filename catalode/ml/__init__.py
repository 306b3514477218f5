"""Models: encoding, fitting, honest scores, intervals, explanation and search.

Names are imported on first use, so that a prediction loads none of the libraries that fit.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from catalode.util.lazy import lazy

if TYPE_CHECKING:
    from catalode.ml.dataset import Dataset as Dataset
    from catalode.ml.evaluation.compare import compare as compare
    from catalode.ml.evaluation.cross_validate import cross_validate as cross_validate
    from catalode.ml.features.magpie import magpie as magpie
    from catalode.ml.model import Model as Model
    from catalode.ml.recipe import Recipe as Recipe
    from catalode.ml.regressor import Regressor as Regressor
    from catalode.ml.training.train import fit as fit
    from catalode.ml.training.train import train as train

_MODULES = {
    "Dataset": "dataset",
    "Model": "model",
    "Recipe": "recipe",
    "Regressor": "regressor",
    "compare": "evaluation.compare",
    "cross_validate": "evaluation.cross_validate",
    "fit": "training.train",
    "magpie": "features.magpie",
    "train": "training.train",
    "tree_shap": "explain.tree_shap",
}
__all__ = list(_MODULES)
__getattr__, __dir__ = lazy(__name__, **_MODULES)

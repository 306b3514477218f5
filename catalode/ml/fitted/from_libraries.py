"""The trees of scikit-learn, XGBoost and LightGBM as a `Forest`."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from catalode.errors import CatalodeError
from catalode.ml.fitted.forest import Forest

_ONE_OUTPUT = "Only a regressor of one target is supported."


class Tree(NamedTuple):
    """One tree's nodes, from its root. A leaf's children are -1."""

    left: Any
    right: Any
    feature: Any
    threshold: Any
    missing_left: Any
    value: Any
    cover: Any


def to_forest(estimator: Any) -> Forest:
    """A fitted single-output regressor, or a booster, that adds up trees."""
    name = type(estimator).__name__
    libraries = {kind.__module__.partition(".")[0] for kind in type(estimator).__mro__}
    if hasattr(estimator, "fit") and not hasattr(estimator, "n_features_in_"):
        raise CatalodeError(f"This {name} has not been fitted.")
    if hasattr(estimator, "classes_") or getattr(estimator, "n_outputs_", 1) > 1:
        raise CatalodeError(f"{_ONE_OUTPUT} This {name} is not one.")
    if "xgboost" in libraries:
        if not hasattr(estimator, "get_booster"):
            return _from_xgboost(estimator)
        # After early stopping the estimator predicts from its best round, and a booster from all.
        booster = estimator.get_booster()
        return _from_xgboost(booster[: getattr(booster, "best_iteration", -1) + 1 or None])
    if "lightgbm" in libraries:
        return _from_lightgbm(getattr(estimator, "booster_", estimator))
    if hasattr(estimator, "tree_"):
        return join([sklearn_tree(estimator)])
    if hasattr(estimator, "train_score_") and hasattr(estimator, "init_"):
        rate, start = estimator.learning_rate, estimator.init_
        if start != "zero" and not hasattr(start, "constant_"):
            raise CatalodeError(f"This {name} starts from another model, and is no sum of trees.")
        base = 0.0 if start == "zero" else float(start.constant_.item())
        return join((sklearn_tree(tree, rate) for tree in estimator.estimators_[:, 0]), base)
    if hasattr(estimator, "estimators_") and hasattr(estimator, "decision_path"):
        share = 1 / len(estimator.estimators_)
        return join(sklearn_tree(tree, share) for tree in estimator.estimators_)
    if hasattr(estimator, "_predictors"):
        return _from_histograms(estimator)
    raise CatalodeError(f"{name} is not a fitted sum of regression trees.")


def join(trees: Iterable[Tree], base: float = 0.0, single: bool = True) -> Forest:
    trees = list(trees)
    nodes = Tree(*map(np.concatenate, zip(*trees, strict=True)))
    return _laid_out(nodes, np.array([len(tree.left) for tree in trees]), base, single)


def _laid_out(nodes: Tree, sizes: np.ndarray, base: float, single: bool) -> Forest:
    """`nodes` are those of all the trees in turn, which have these sizes."""
    roots = np.cumsum(sizes) - sizes
    leaf, own, offset = nodes.left < 0, np.arange(sizes.sum()), np.repeat(roots, sizes)
    return Forest(
        roots=roots.astype(np.int32),
        left=np.where(leaf, own, nodes.left + offset).astype(np.int32),
        right=np.where(leaf, own, nodes.right + offset).astype(np.int32),
        feature=np.where(leaf, 0, nodes.feature).astype(np.int32),
        threshold=np.where(leaf, 0, nodes.threshold).astype(float),
        missing_left=nodes.missing_left.astype(bool),
        value=np.where(leaf, nodes.value, 0).astype(float),
        cover=nodes.cover.astype(float),
        base=base,
        single=single,
    )


def sklearn_tree(estimator: Any, weight: float = 1.0) -> Tree:
    tree = estimator.tree_
    return Tree(
        tree.children_left,
        tree.children_right,
        tree.feature,
        tree.threshold,
        tree.missing_go_to_left,
        tree.value[:, 0, 0] * weight,
        tree.weighted_n_node_samples,
    )


def _from_histograms(estimator: Any) -> Forest:
    if estimator.is_categorical_ is not None:
        raise CatalodeError("HistGradientBoosting's categorical splits are not supported.")
    trees = []
    for (predictor,) in estimator._predictors:
        nodes = predictor.nodes
        left = np.where(nodes["is_leaf"], -1, nodes["left"].astype(int))
        rest = "right", "feature_idx", "num_threshold", "missing_go_to_left", "value", "count"
        trees.append(Tree(left, *(nodes[field] for field in rest)))
    return join(trees, estimator._baseline_prediction.item(), single=False)


def _from_xgboost(booster: Any) -> Forest:
    learner = json.loads(booster.save_raw("json"))["learner"]
    model = learner["gradient_booster"]
    if model["name"] != "gbtree" or any(any(t["split_type"]) for t in model["model"]["trees"]):
        raise CatalodeError("Only XGBoost's gbtree booster, with numeric splits, is supported.")
    if max(int(learner["learner_model_param"][key]) for key in ("num_class", "num_target")) > 1:
        raise CatalodeError(_ONE_OUTPUT)
    trees = []
    for tree in model["model"]["trees"]:
        # One list holds thresholds and leaf values, and a row goes left when strictly below.
        numbers = np.array(tree["split_conditions"], np.float32)
        below = np.nextafter(numbers, np.float32(-np.inf))
        children = tree["left_children"], tree["right_children"]
        splits = tree["split_indices"], below, tree["default_left"]
        trees.append(Tree(*children, *splits, numbers, tree["sum_hessian"]))
    return join(trees, float(learner["learner_model_param"]["base_score"].strip("[]")))


def _from_lightgbm(booster: Any) -> Forest:
    """All trees are read at once, since a thousand small ones would take longer than their fit."""
    header, _, text = booster.model_to_string().partition("end of trees")[0].partition("\nTree=")
    if booster.num_model_per_iteration() > 1:
        raise CatalodeError(_ONE_OUTPUT)
    lines = defaultdict(list)
    for key, _, numbers in (line.partition("=") for line in text.splitlines()):
        lines[key].append(numbers)

    def read(key: str, kind: type = float) -> np.ndarray:
        return np.array(" ".join(lines[key]).split(), kind)

    kind, threshold, leaves = read("decision_type", int), read("threshold"), read("num_leaves", int)
    if read("is_linear").any() or (kind & 1).any() or (kind >> 2 == 1).any():
        raise CatalodeError(
            "LightGBM's categorical splits, linear trees and zero_as_missing are not supported."
        )
    # In each tree the splits come first, then the leaves, which LightGBM numbers -1, -2 and so on.
    counts = np.column_stack([leaves - 1, leaves]).ravel()
    is_split = np.repeat(np.tile([True, False], len(leaves)), counts)

    def nodes(of_splits: Any, of_leaves: Any = -1) -> np.ndarray:
        values = np.empty(len(is_split))
        values[is_split], values[~is_split] = of_splits, of_leaves
        return values

    last_split = np.repeat(leaves - 2, leaves - 1)
    left, right = (
        nodes(np.where(child < 0, last_split - child, child))
        for child in (read("left_child"), read("right_child"))
    )
    # A split that met no NaN in training reads one as zero.
    missing_left = np.where(kind >> 2 == 2, kind & 2, threshold >= 0)
    value = nodes(0, read("leaf_value") / (len(leaves) if "average_output" in header else 1))
    cover = nodes(read("internal_count"), read("leaf_count"))
    splits = map(nodes, (read("split_feature"), threshold, missing_left))
    return _laid_out(Tree._make((left, right, *splits, value, cover)), 2 * leaves - 1, 0.0, False)

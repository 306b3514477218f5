"""Ranking, selecting and ablating features."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from catalode.errors import CatalodeError, unknown
from catalode.ml import parallel
from catalode.ml.dataset import Folds
from catalode.ml.evaluation.cross_validate import fit_chosen, fitter, validate
from catalode.ml.evaluation.folds import splits
from catalode.ml.explain.terms import Term
from catalode.ml.recipe import ModelChoice
from catalode.ml.studies.features.methods import METHODS, Wish
from catalode.ml.studies.features.scores import Evidence
from catalode.ml.studies.features.terms import Pool
from catalode.ml.studies.study import Rows, Study, against, on, subject
from catalode.util.arguments import Names, listed


def rank(source: Rows, model: ModelChoice = None, seed: int = 0) -> Study:
    """Each term's importance in a forest, its correlation with the target, and its nearest twin."""
    pool = Pool(*subject(source, model))
    evidence = Evidence(pool, pool.terms, pool.data.kept(), seed)
    between = evidence.with_each_other()
    others = between - np.eye(len(between))
    twin = abs(others).argmax(axis=1)
    closeness = others[np.arange(len(twin)), twin]
    table = pl.DataFrame(
        {
            "term": pool.names,
            "importance": evidence.importance(),
            "pearson": evidence.with_target(),
            "spearman": evidence.with_target(ranks=True),
            "most_like": [
                pool.names[i] if r else None for i, r in zip(twin, closeness, strict=True)
            ],
            "likeness": closeness,
        }
    ).sort("importance", descending=True, maintain_order=True)
    twins = int((abs(closeness) > Wish.threshold).sum())
    verdict = (
        f"{twins} of {len(twin)} terms have a correlation above {Wish.threshold} with another, and "
        "share their importance with it. This ranking has seen every row: select to get a score."
    )
    square = pl.DataFrame(between, pool.names).insert_column(0, pl.Series("(term)", pool.names))
    return Study("rank", pool.data.target, verdict, table, details={"correlations": square})


def select(
    source: Rows,
    model: ModelChoice = None,
    folds: Folds = "grouped",
    seed: int = 0,
    method: str = "prune",
    keep: int | None = None,
    threshold: float = Wish.threshold,
) -> Study:
    """Choose terms by `method`, and score the choosing by repeating it inside each training fold.

    `figures` holds the terms `kept` when all rows choose, and the `recipe` that uses them alone.
    """
    if method not in METHODS:
        raise unknown("selection method", method, METHODS)
    if (keep is not None and keep < 1) or not 0 < threshold <= 1:
        raise CatalodeError("Keep at least one term, and give a threshold above 0 and up to 1.")
    data, recipe = subject(source, model)
    pool, fold_of = Pool(data, recipe), data.folds(folds)
    trains = [train for train, _ in splits(fold_of)]
    choose = partial(_choose, pool, method, Wish(keep, threshold), seed)
    kept, *in_folds = parallel.run(choose, [None, *trains], "Selecting")
    recipes = dict(
        zip(np.unique(fold_of[fold_of >= 0]), map(pool.recipe_of, in_folds), strict=True)
    )
    fitters = partial(fit_chosen, data, fold_of, recipes, seed), fitter(data, recipe, seed)
    selected, whole = validate(data, [(each, fold_of) for each in fitters], "Scoring")

    names, votes = [term.name for term in kept], Counter(it.name for own in in_folds for it in own)
    listed = dict.fromkeys([*names, *(name for name, _ in votes.most_common())])
    table = pl.DataFrame(
        [{"term": it, "kept": it in names, "folds": votes[it] / len(trains)} for it in listed]
    )
    figures: dict[str, Any] = against(selected, whole)
    figures |= {"mae_all": whole.scores["mae"], "method": method}
    verdict = (
        "{method} keeps {count} of {total} terms. Chosen anew in each fold, they give an MAE of "
        "{mae:.3g} {on}, against {mae_all:.3g} with all: {change:+.2g} ± {margin:.2g}, {effect}."
    ).format(count=len(kept), total=len(pool.terms), on=on(folds), **figures)
    chosen = pool.recipe_of(kept).model_dump(exclude_defaults=True)
    chosen |= {"name": recipe.name, "chosen_by": "`features select`"}
    return Study("select", data.target, verdict, table, figures | {"kept": names, "recipe": chosen})


def ablate(
    source: Rows,
    model: ModelChoice = None,
    folds: Folds = "grouped",
    seed: int = 0,
    features: str | Sequence[Names] = (),
) -> Study:
    """Score the model without each of `features` in turn. A list among them goes as one.

    A name is a feature, a term or a set of descriptors. By default each of the task's features
    goes in turn or, if it has only one, each set of descriptors.
    """
    data, recipe = subject(source, model)
    pool, fold_of = Pool(data, recipe), data.folds(folds)
    recipes = {}
    for entry in listed(features) or _parts(pool):
        names = listed(entry)
        gone = [term for name in names for term in pool.named(name)]
        recipes[" + ".join(names)] = pool.recipe_of([it for it in pool.terms if it not in gone])
    runs = [(fitter(data, each, seed), fold_of) for each in (recipe, *recipes.values())]
    whole, *results = validate(data, runs, "Ablating")
    table = pl.DataFrame(
        [{"without": name} | against(it, whole) for name, it in zip(recipes, results, strict=True)]
    ).sort("change", descending=True, maintain_order=True)
    needed, mae = table.filter(effect="worse")["without"].to_list(), whole.scores["mae"]
    verdict = f"With every feature the MAE {on(folds)} is {mae:.3g}. " + (
        f"It is clearly worse without: {'; '.join(needed)}."
        if needed
        else "No removal makes it clearly worse."
    )
    return Study("ablate", data.target, verdict, table, {"mae_all": mae})


def _parts(pool: Pool) -> list[str]:
    features = dict.fromkeys(term.feature for term in pool.terms)
    sets = dict.fromkeys(str(it) for it in pool.recipe.all_descriptors if isinstance(it, str))
    used = {block.kind for block in pool.encoder.blocks if set(block.columns) & set(pool.names)}
    parts = list(features) if len(features) > 1 else [name for name in sets if name in used]
    return parts if len(parts) > 1 else pool.names


def _choose(pool: Pool, method: str, wish: Wish, seed: int, rows: np.ndarray | None) -> list[Term]:
    return METHODS[method](Evidence(pool, pool.terms, pool.data.kept(rows), seed), wish)

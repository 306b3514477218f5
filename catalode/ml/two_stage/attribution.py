"""SHAP values of an outcome over both the recipe and the properties."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from catalode.ml.explain.explanation import Explanation
from catalode.ml.explain.sampled_shap import representatives, shapley, some
from catalode.ml.explain.terms import Term
from catalode.ml.two_stage.grid_search import fit_sizes
from catalode.ml.two_stage.nested import Comparison
from catalode.ml.two_stage.strategies import STRATEGIES
from catalode.snapshot.task import Variable

BOTH_KINDS = [name for name, reads in STRATEGIES.items() if "recipe" in reads and len(reads) > 1]
_ROWS, _BACKGROUND = 200, 25


def explain_outcomes(comparison: Comparison) -> Iterator[tuple[str, Explanation]]:
    """For each target, the best strategy that reads both, and what moves its predictions."""
    study = comparison.study
    best = [comparison.best(target, BOTH_KINDS) for target in study.outcomes]
    kept, stages = comparison.refit(sorted(set(filter(None, best))), study.samples[np.arange(1)])
    train, chosen = study.samples[kept], some(len(kept), _ROWS)
    rows, fields = study.rows[kept][chosen], study.snapshot.task.collection.columns
    names = {
        "recipe": study.recipe.sources,
        "measured": study.properties,
        "predicted": [f"predicted {name}" for name in study.properties],
    }
    for column, (target, strategy) in enumerate(zip(study.outcomes, best, strict=True)):
        if strategy is None:
            continue
        x, y = train.inputs(strategy, stages.out_of_fold), train.outcomes[:, column]
        [predict] = fit_sizes([stages.outcomes[strategy, column].candidate], x, y, comparison.seed)
        predicted = predict(x)
        sources = [name for part in STRATEGIES[strategy] for name in names[part]]
        sources += study.conditions.sources
        terms = list(dict.fromkeys(sources))
        players = np.array([terms.index(name) for name in sources])
        background = representatives(np.nan_to_num(x), predicted, _BACKGROUND)
        shown = [
            rows[name] if name in rows else pl.Series(name, x[chosen, sources.index(name)])
            for name in terms
        ]
        explanation = Explanation(
            target=Variable(target, "number", fields[target].unit if target in fields else None),
            terms=[Term(name, name, None, [name]) for name in terms],
            base=float(predicted[background].mean()),
            values=shapley(predict, x[chosen], x[background], players),
            prediction=predicted[chosen],
            shown=pl.DataFrame(shown).fill_nan(None),
            rows=rows.select("record_id"),
            sampled=[strategy],
        )
        yield strategy, explanation

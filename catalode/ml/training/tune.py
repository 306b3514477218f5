"""`--budget`: an Optuna search over models, their features and their blend.

The budget is spent by estimated cost, never by the clock, so that one seed gives one result. Each
score has searches of its own, which see none of the rows that it tests.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import optuna

from catalode.ml import parallel
from catalode.ml.dataset import Dataset
from catalode.ml.evaluation.cross_validate import Fitter, fit_chosen
from catalode.ml.evaluation.folds import draw_folds, splits
from catalode.ml.features.target_transform import Link
from catalode.ml.recipe import LEARNERS, Learner, Recipe
from catalode.ml.training.default_blend import adapts, members_of
from catalode.ml.training.fit import Fitting, fit_rows
from catalode.ml.training.tune_spaces import estimated_seconds, suggest

# Test folds share a search in this many blocks. Each search sees only the other blocks.
_BLOCKS = 3
_INNER_FOLDS = 3
_FEWEST_TRIALS, _MOST_TRIALS, _MOST_REFUSALS = 2, 400, 15
_SECONDS_PER_TRIAL = 0.03
# The task's own model starts with as many votes as the search may add.
_VOTES = 4


def nested_search(
    data: Dataset, recipe: Recipe, folds: dict[Any, np.ndarray], budget: float, seed: int
) -> tuple[Recipe, dict[Any, Fitter], dict[str, Any]]:
    """The recipe chosen on all rows, a fitter for each set of folds, and what the search did."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    blocks = {key: np.where(each < 0, -1, each % _BLOCKS) for key, each in folds.items()}
    row_sets = [np.arange(len(data))]
    row_sets += [train for each in blocks.values() for train, _ in splits(each)]
    per_row = budget / sum(map(len, row_sets))
    searches = parallel.run(partial(_search, data, recipe, per_row, seed), row_sets, "Searching")
    (chosen, trials), *rest = searches
    recipes = (found for found, _ in rest)
    fitters: dict[Any, Fitter] = {}
    for key, each in blocks.items():
        by_block = {block: next(recipes) for block in np.unique(each[each >= 0])}
        fitters[key] = partial(fit_chosen, data, each, by_block, seed)
    names = list(dict.fromkeys(member.name for member in members_of(chosen, data)))
    if chosen != recipe:
        chosen = chosen.model_copy(update={"chosen_by": "a `--budget` search"})
    return chosen, fitters, {"budget": budget, "trials": trials, "chosen": names}


def _search(
    data: Dataset, recipe: Recipe, seconds_per_row: float, seed: int, rows: np.ndarray
) -> tuple[Recipe, int]:
    """The best recipe for `rows` on grouped folds of their own, and the number of models tried."""
    inner = list(splits(draw_folds(data.groups[rows], _INNER_FOLDS, seed)))
    single = recipe.name in LEARNERS
    link = Link.choose(data.y[rows], data.target, recipe)

    def unseen(candidate: Recipe) -> np.ndarray:
        predictions = np.empty(len(rows))
        for train, test in inner:
            predictor = fit_rows(data, candidate, rows[train], seed)
            predictions[test] = predictor.estimate(data.features[rows[test]])
        return link.forward(predictions)

    def error(linked: np.ndarray) -> float:
        return float(np.mean(abs(link.inverse(linked) - data.y[rows])))

    def cost(learner: Learner) -> float:
        size = len(rows) * (_INNER_FOLDS - 1) // _INNER_FOLDS
        width = len(data.encoded(learner.descriptors or recipe.descriptors)[0].columns)
        if recipe.padre:
            size, width = min(size**2, recipe.pairs), 3 * width
        return _INNER_FOLDS * estimated_seconds(learner, size, width) + _SECONDS_PER_TRIAL

    own = Fitting(data, recipe, data.kept(rows), seed).able(members_of(recipe, data))
    start = unseen(recipe)
    left = seconds_per_row * len(rows) - sum(map(cost, own))
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed % 2**31))
    tried = []
    for trial, learner in _affordable(study, data, recipe, cost, left):
        alone = learner.model_dump(exclude_defaults=True)
        linked = unseen(recipe.changed(**alone) if single else recipe.changed(members=[alone]))
        study.tell(trial, error(linked))
        tried.append((learner, linked))

    if single:
        best, linked = min(tried, key=lambda each: error(each[1]))
        tuned = recipe.changed(**best.model_dump(exclude_defaults=True))
        return tuned if error(linked) < error(start) else recipe, len(tried)
    total, votes = _VOTES * start, np.zeros(len(tried), int)
    for count in range(_VOTES, 2 * _VOTES):
        errors = [error((total + linked) / (count + 1)) for _, linked in tried]
        if min(errors) >= error(total / count):
            break
        votes[np.argmin(errors)] += 1
        total = total + tried[np.argmin(errors)][1]
    if not votes.any():
        return recipe, len(tried)
    # Where every other member lacks what it needs, the residual ones are the model.
    own = (
        own
        if any(not it.residual for it in own)
        else [it.model_copy(update={"residual": False}) for it in own]
    )
    share = _VOTES / sum(member.weight for member in own if not member.residual)
    weighed = [(it, it.weight * (1 if it.residual else share)) for it in own]
    weighed += [(it, float(n)) for (it, _), n in zip(tried, votes, strict=True) if n]
    members = [it.model_copy(update={"weight": weight}) for it, weight in weighed]
    return recipe.model_copy(update={"members": members, "adapt": adapts(recipe, data)}), len(tried)


def _affordable(
    study: optuna.Study, data: Dataset, recipe: Recipe, cost: Any, seconds: float
) -> Iterator[tuple[optuna.Trial, Learner]]:
    """Optuna's proposals, for as long as `seconds` can pay for them."""
    accepted = refusals = 0
    while accepted < _MOST_TRIALS and (refusals < _MOST_REFUSALS or not accepted):
        learner = suggest(trial := study.ask(), data, recipe)
        # However small the budget, the first few are tried, the cheaper for choice.
        allowance = max(seconds, 0.1 * 2**refusals if accepted < _FEWEST_TRIALS else 0)
        if cost(learner) <= allowance:
            seconds, accepted, refusals = seconds - cost(learner), accepted + 1, 0
            yield trial, learner
        elif accepted >= _FEWEST_TRIALS and seconds < 2 * _SECONDS_PER_TRIAL:
            return
        else:
            study.tell(trial, state=optuna.trial.TrialState.FAIL)
            refusals += 1

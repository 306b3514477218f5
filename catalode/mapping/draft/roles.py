"""What each column is for. It becomes a feature only on evidence that it was known before the test.

The witnesses are the pattern of its values, its header's words, its neighbours, and any formula
that ties it to the target. Each adds to the log odds that the column is a result. A column on which
they leave a doubt is kept out.
"""

from __future__ import annotations

import re
from statistics import median

import numpy as np
import polars as pl

from catalode.mapping.draft import hints, wording
from catalode.mapping.draft.columns import elements_of
from catalode.mapping.draft.guess import Guess
from catalode.mapping.draft.patterns import Pattern, log_odds, patterns, rank_correlation
from catalode.schema.field import Role
from catalode.snapshot.relations import find_relation

KEPT_OUT = -0.7
"""The log odds of being a result, about one in three, from which a column is no feature."""
_CERTAIN = 2.0
_TOGETHER = 1.8
"""The log odds that two neighbours are of one kind."""
_WORDS, _CONSTANT = -2.0, -1.0
"""The log odds for columns that have no pattern: words, yes or no, or one number throughout."""
_SETTLED = 20.0
_FOLLOWS, _TIED = 0.7, 0.98
_SEVERAL, _MANY, _MOST_LEVELS = 4, 9, 15
_FORMS_OF = r"\b(ln|log|log10|mean|avg|average|norm\w*|max|min|raw|reported|scaled)\b|\W"


def choose_target(guesses: list[Guess]) -> Guess | None:
    """The last of the fullest columns that are most like a result, by words and then by values."""
    numbers = [g for g in guesses if g.type == "number" and g.role is None and g.distinct > 1]
    measured = [g for g in numbers if not g.says(rf"{wording.SPREAD}|pred\w*|balance")] or numbers
    if not measured:
        return None
    most = max(guess.distinct for guess in measured)

    def rank(guess: Guess) -> tuple[bool, bool, bool, bool]:
        said, varies = hints.hint(guess), 3 * guess.distinct >= most
        named = guess.says("target|objective") and said > 0
        return named, said >= hints.RESULT or (said > 0 and varies), said >= 0 and varies, varies

    ranks = {guess: rank(guess) for guess in measured}
    best = [guess for guess in measured if ranks[guess] == max(ranks.values())]
    fullest = max(guess.values.count() for guess in best)
    return [guess for guess in best if guess.values.count() >= 0.9 * fullest][-1]


def assign_roles(guesses: list[Guess], target: Guess | None, weights: Pattern) -> None:
    """Decide each column that has no role yet."""
    columns = [guess for guess in guesses if guess.role is None or guess is target]
    if target is None:
        _sort_inputs(columns, dict.fromkeys(columns, 0))
        return
    found, said = patterns(columns, target), hints.hints(columns, target)
    own, of_runs = {target: _SETTLED}, _is_of_runs(found, said)
    for guess in columns:
        if guess is target:
            continue
        if tie := _tie(guess, target, said[guess]):
            guess.decide("outcome", tie)
            own[guess] = _SETTLED
        else:
            own[guess] = _own_odds(guess, found.get(guess), said[guess], weights, of_runs)
    chain = _with_neighbours([own[guess] for guess in columns], columns.index(target))
    odds = dict(zip(columns, chain, strict=True))
    for guess, pattern in found.items():
        # A second kind of test may stand anywhere. It shows by its header, or follows the first.
        follows = said[guess] >= 0 and pattern.correlation >= _FOLLOWS
        if _varies(pattern) and (follows or said[guess] > 0):
            odds[guess] = max(odds[guess], 0)
    descriptors = _descriptors(columns, target, odds, said, found)
    for guess in columns:
        if guess in descriptors:
            guess.decide("property", "it is one of several that vary, and do not follow the target")
        elif guess.role is None:
            _weigh(guess, found.get(guess), odds[guess], said[guess], odds[guess] - own[guess])
    _sort_inputs([guess for guess in columns if guess.role == "condition"], said)
    _drop_relations(columns, target, odds)


def _own_odds(
    guess: Guess, pattern: Pattern | None, said: float, weights: Pattern, of_runs: bool
) -> float:
    if pattern is None:
        return _WORDS + said
    if guess.distinct < 2:
        return _CONSTANT + said
    odds = log_odds(pattern, weights) + said
    # In a table of runs, what varies all the way up to the target needs words to get in.
    unbroken = of_runs and said >= 0 and _varies(pattern, 0.9) and pattern.block > 0.5
    return max(odds, _CERTAIN / 2) if unbroken else odds


def _with_neighbours(own: list[float], target: int) -> list[float]:
    """Each column's log odds in a chain whose neighbours tend to be of one kind.

    The table's edge on the side of the settings counts as one more setting.
    """

    def passed_on(odds: list[float], edge: float) -> list[float]:
        messages = [edge]
        for each in odds[:-1]:
            belief = each + messages[-1]
            messages.append(np.logaddexp(belief + _TOGETHER, 0) - np.logaddexp(belief, _TOGETHER))
        return messages

    before, after = (sum(each < 0 for each in side) for side in (own[:target], own[target + 1 :]))
    settings_lead = (before, target) >= (after, len(own) - target - 1)
    left = passed_on(own, -_TOGETHER * settings_lead)
    right = passed_on(own[::-1], -_TOGETHER * (not settings_lead))[::-1]
    return [float(sum(each)) for each in zip(own, left, right, strict=True)]


def _descriptors(
    columns: list[Guess],
    target: Guess,
    odds: dict[Guess, float],
    said: dict[Guess, float],
    found: dict[Guess, Pattern],
) -> list[Guess]:
    """Computed descriptors and the settings of a random design change on every row too.

    They are told from results in that they are unlike the target and do not follow it, and that
    they are most of a table that is not one of runs, or all that it has to learn from.
    """
    unlike = [
        guess
        for guess, pattern in found.items()
        if guess.role is None and said[guess] <= 0 and pattern.correlation < 0.9
        if _varies(pattern) and not _is_kin(guess, target, pattern)
    ]
    before = [guess for guess in unlike if columns.index(guess) < columns.index(target)]
    if not any(odds[guess] < KEPT_OUT and guess.distinct > 1 for guess in columns):
        chosen = before or unlike
    elif _is_of_runs(found, said):
        chosen = []
    elif len(unlike) >= max(_MANY, len(columns) / 2):
        chosen = unlike if median(found[guess].correlation for guess in unlike) < 0.6 else []
    else:
        side = unlike if columns[0] is target else before
        most = len(side) >= max(_SEVERAL, len(columns) / 2)
        chosen = [guess for guess in side if most and found[guess].correlation < 0.6]
    return [guess for guess in chosen if odds[guess] >= KEPT_OUT]


def _is_of_runs(found: dict[Guess, Pattern], said: dict[Guess, float]) -> bool:
    """Whether any column is a condition: by its header, or by a few round, spaced levels."""

    def has_levels(guess: Guess) -> bool:
        few = 2 < guess.distinct <= min(_MOST_LEVELS, guess.values.count() / 5)
        return few and found[guess].digits < 0.3 and 1.0 not in guess.values.unique().sort().diff()

    return any((said[g] < 0 and g.says(wording.OF_A_RUN)) or has_levels(g) for g in found)


def _varies(pattern: Pattern, least: float = 0.6) -> bool:
    return pattern.variety * pattern.change >= least


def _is_kin(guess: Guess, target: Guess, pattern: Pattern) -> bool:
    products = len(elements_of(guess.label)) > 1 and len(elements_of(target.label)) > 1
    return products or pattern.kinship > 0.5


def _weigh(guess: Guess, pattern: Pattern | None, odds: float, said: float, company: float) -> None:
    varies = pattern is not None and _varies(pattern)
    if odds < KEPT_OUT:
        signs = {
            "it is a composition": guess.type == "formula",
            "its values repeat": not varies and guess.type != "formula",
            "its header names an input": said < 0 and guess.type != "formula",
            "it stands with the inputs": company < -0.5,
        }
        guess.decide("condition", _joined(signs) or "nothing ties it to the results")
        return
    signs = {
        "its header names a result": said > 0,
        "it changes from row to row": varies,
        "it stands with the results": company > 0.5,
        "it follows the target": pattern is not None and pattern.correlation >= _FOLLOWS,
    }
    guess.decide("outcome", _joined(signs) or "it stands beside the results", odds < _CERTAIN)


def _joined(signs: dict[str, bool]) -> str:
    return ", and ".join([sign for sign, holds in signs.items() if holds][:2])


def _tie(guess: Guess, target: Guess, said: float) -> str:
    """Why a column seems to be the target in another form, if it does."""
    if guess.type != "number":
        graded = said >= 0 and _grades(guess, target)
        return "its values only sort the target into classes" if graded else ""
    own, targets = (re.sub(_FORMS_OF, "", each.words) for each in (guess, target))
    if own == targets and len(own) > 2 and guess.distinct > 1:
        return "it is named like the target"
    # Something that the experimenter set may well decide the outcome alone.
    if said < 0:
        return ""
    ranks = rank_correlation(guess, target)
    if guess.distinct >= 8 and abs(ranks) >= _TIED and not _is_even(guess):
        return f"it follows the target too closely (rank correlation {ranks:.3f})"
    return "its values only sort the target into classes" if _grades(guess, target) else ""


def _is_even(guess: Guess) -> bool:
    """Whether its values are evenly spaced, as those of a series that was planned."""
    steps = guess.values.drop_nulls().unique().sort().diff().drop_nulls().to_numpy()
    return bool(np.allclose(steps, steps[0]))


def _grades(guess: Guess, target: Guess) -> bool:
    """Whether each value covers its own stretch of the target, as "high" and "low" do."""
    if not 1 < guess.distinct <= min(10, guess.values.count() / 8):
        return False
    rows = pl.DataFrame({"term": guess.values, "y": target.values}).drop_nulls()
    spans = rows.group_by("term").agg(low=pl.min("y"), high=pl.max("y")).sort("low", "high")
    if not 1 < spans.height <= rows.height / 8:
        return False
    gaps = (spans["low"].shift(-1) - spans["high"]).drop_nulls()
    # Two catalysts may differ widely. Classes that were cut from the target leave no gap.
    widest = 0.25 * float((spans["high"] - spans["low"]).sum()) / spans.height
    return bool(gaps.is_between(0, widest, "right").all())


def _sort_inputs(inputs: list[Guess], said: dict[Guess, float]) -> None:
    """Recipe, condition or property: by the words, or else as the column before."""
    role: Role = "condition"
    for guess in inputs:
        if guess.type != "formula" and guess.says(wording.PROPERTY):
            guess.role = "property"
            continue
        if guess.type == "formula" or guess.says(wording.RECIPE):
            role = "recipe"
        elif guess.says(f"{wording.CONDITION}|{wording.MAYBE_CONDITION}"):
            role = "condition"
        elif said[guess] < 0 or (guess.type == "category" and guess is inputs[0]):
            role = "recipe"
        guess.role = role


def _drop_relations(columns: list[Guess], target: Guess, odds: dict[Guess, float]) -> None:
    """A snapshot refuses features that give the target, so the likeliest result among them goes."""
    while features := {g.headers[0]: g for g in columns if g.is_feature and g.type == "number"}:
        frame = pl.DataFrame({header: guess.values for header, guess in features.items()})
        relation = find_relation(frame, target.values.alias(target.headers[0]))
        if relation is None:
            return
        worst = max((features[header] for header in relation.features), key=odds.__getitem__)
        worst.decide("outcome", f"it gives the target: {relation.formula}")

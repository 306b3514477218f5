"""The weights of a blend's members, moved by how each does on groups that it has not seen."""

from collections.abc import Callable

import numpy as np

# Each rival of the usual weights gives one member this much more of the whole.
_LEANINGS = (0.4, 0.8)


def adapted(
    usual: np.ndarray,
    unseen: np.ndarray,
    errors_of: Callable[[np.ndarray], np.ndarray],
    groups: np.ndarray,
) -> np.ndarray:
    """A mean of `usual` and its rivals. One that is a standard error better counts e times as much.

    `unseen` has a row of out-of-fold predictions for each member. Whole groups are the independent
    cases, so a few groups move the weights only if they agree.
    """
    leaning = [(1 - by) * usual + by * own for own in np.eye(len(usual)) for by in _LEANINGS]
    rivals = np.array([usual, *leaning])
    errors = np.array([errors_of(weights @ unseen) for weights in rivals])
    gains = errors[0] - errors
    doubt = np.mean([np.linalg.norm(np.bincount(groups, it - it.mean())) for it in gains])
    if not doubt > 0:
        return usual
    evidence = gains.sum(axis=1) / doubt
    votes = np.exp(evidence - evidence.max())
    prior = np.array([1, *np.repeat(usual * len(usual), len(_LEANINGS))])
    return (prior * votes) @ rivals / (prior @ votes)

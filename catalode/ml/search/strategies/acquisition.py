"""Choosing a diverse batch of experiments from a pool of predicted candidates."""

import numpy as np
from scipy.special import ndtr

from catalode.ml.search.strategies.surrogate import Uncertainty

# A candidate is a near twin of the batch once the batch would settle half of its variance.
_TWIN = np.sqrt(0.5)


def choose_batch(
    losses: np.ndarray,
    spreads: np.ndarray,
    uncertainty: Uncertainty,
    doubted: np.ndarray,
    size: int,
    done: int = 0,
    seed: int = 0,
) -> dict[int, str]:
    """Rows of `losses` (candidates by objectives), each with why it was chosen.

    Picks take turns, counting from the `done` experiments of earlier rounds. One *exploits*: it is
    the best prediction that is not `doubted`. The next *explores*: it has the greatest expected
    improvement on that. Either kind alone can be far worse than random choice, on different tables.
    Each pick then counts as measured, which takes the appeal from its neighbours. So do pending
    experiments, which `uncertainty` holds after the candidates. Several objectives get new random
    weights for each pick.
    """
    random = np.random.default_rng(abs(seed))
    count = len(losses)
    before, taken = uncertainty.spread[:count], np.zeros(count, bool)
    for pending in range(count, len(uncertainty.points)):
        uncertainty.settle(pending)
    scale = np.maximum(np.ptp(losses, axis=0), 1e-300)
    regret, spreads = (losses - losses.min(axis=0)) / scale, spreads / scale
    batch: dict[int, str] = {}
    for turn in range(done, done + min(size, count)):
        weights = random.dirichlet(np.ones(losses.shape[1]))
        worst = (regret * weights).argmax(axis=1)
        loss = (regret * weights).max(axis=1) + 0.01 * regret @ weights
        unsettled = uncertainty.spread[:count] / before
        order = [unsettled < _TWIN, taken]
        if turn % 2:
            spread = spreads[np.arange(len(worst)), worst] * weights[worst] * unsettled
            order = [-_expected_gain(loss.min() - loss, spread), *order]
        else:
            order = [doubted, *order]
        pick = int(np.lexsort([-unsettled, loss, *order])[0])
        batch[pick], taken[pick] = "explore" if turn % 2 else "exploit", True
        uncertainty.settle(pick)
    return batch


def _expected_gain(lead: np.ndarray, spread: np.ndarray) -> np.ndarray:
    z = np.clip(lead / np.maximum(spread, 1e-12), -40, 40)
    return spread * (z * ndtr(z) + np.exp(-z * z / 2) / np.sqrt(2 * np.pi))

"""The nested comparison of six strategies, against plain GridSearchCV loops with the same grids.

Both run on one core, on one outer fold of the 56 simulated coatings, with the same inner folds. The
plain loops search anew for every strategy and target, as a script that treats each strategy on its
own does. To keep that within a minute, the race uses two of the twelve properties and two targets,
which leaves less to share than the whole table does. The predictions must agree, to within
XGBoost's single precision.

The time of the whole comparison (twelve properties, three targets, 56 outer folds, default grids,
every core) is scaled up from four outer folds.
"""

import time
from dataclasses import replace
from functools import partial

from benchmarks.harness import Figure, seconds
from catalode.ml import parallel
from catalode.ml.two_stage.grid_search import GRIDS, candidates_of
from catalode.ml.two_stage.strategies import STRATEGIES, fit_stages
from tests.support.plain_two_stage import plain_loops, simulated_samples


def _leave_out(samples, sample):
    held = samples.groups == sample
    return fit_stages(samples[~held], samples[held], list(STRATEGIES), candidates_of(GRIDS), 0)


def measure() -> list[Figure]:
    whole = simulated_samples()
    few = replace(whole, measured=whole.measured[:, [8, 11]], outcomes=whole.outcomes[:, [0, 2]])
    start = time.process_time()
    plain = plain_loops(few[few.groups != 0], few[few.groups == 0], GRIDS)
    baseline = time.process_time() - start
    stages = _leave_out(few, 0)
    ours = time.process_time() - start - baseline
    difference = max(abs(stages.outcomes[key].predicted - plain[key]).max() for key in plain)

    parallel.run(partial(_leave_out, few), range(2), processes=True)  # starts the workers
    four = seconds(lambda: parallel.run(partial(_leave_out, whole), range(4), processes=True), 1)
    return [
        Figure(
            "Six strategies, one outer fold",
            ours,
            "CPU s",
            baseline,
            "GridSearchCV loops",
            "5 times as fast",
        ),
        Figure("Largest difference from the loops' predictions", difference, goal="under 0.0001"),
        Figure(
            "Whole nested leave-one-out, from 4 of 56 folds", four * 14 / 60, "min", goal="under 10"
        ),
    ]

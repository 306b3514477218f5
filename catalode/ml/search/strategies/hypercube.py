"""Latin hypercubes: an even survey of a space that is too large to list."""

from functools import partial

import numpy as np
import polars as pl
from scipy.stats import qmc

from catalode.ml.parallel import stream
from catalode.ml.search.checkpoint import Progress
from catalode.ml.search.problem import Problem
from catalode.ml.search.ranking import Ranking
from catalode.ml.search.space.definition import Space
from catalode.util.progress import track

SAMPLES = 20_000
_OPTIMISED_UP_TO = 200


def hypercube(problem: Problem, ranking: Ranking, samples: int, seed: int) -> Progress:
    """The best of `samples` candidates. Each chunk of them is a Latin hypercube of its own."""
    jobs = [
        (start, min(problem.chunk, samples - start)) for start in range(0, samples, problem.chunk)
    ]
    progress = Progress()
    for part in track(stream(partial(_chunk, problem, ranking, seed), jobs), "Sampling", len(jobs)):
        progress = progress.merged(part, ranking)
    return progress


def latin(space: Space, count: int, *seed: int) -> np.ndarray:
    """Points of the space's unit cube. A small design is also spread out in pairs of axes."""
    method = "random-cd" if 1 < count <= _OPTIMISED_UP_TO and space.width <= 30 else None
    random = np.random.default_rng([abs(number) for number in seed])
    return qmc.LatinHypercube(space.width, optimization=method, rng=random).random(count)


def _chunk(problem: Problem, ranking: Ranking, seed: int, job: tuple[int, int]) -> Progress:
    start, count = job
    scored = problem.score(problem.space.decode(latin(problem.space, count, seed, start)))
    return Progress(ranking.advance(pl.DataFrame(), scored, problem.assess), count, scored.height)

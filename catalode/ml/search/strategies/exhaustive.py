"""Every candidate of a space, a chunk at a time, in memory that does not grow with the space."""

import time
from functools import partial

import numpy as np
import polars as pl

from catalode.errors import CatalodeError
from catalode.ml.parallel import stream
from catalode.ml.search.checkpoint import Checkpoints, Progress
from catalode.ml.search.problem import Problem
from catalode.ml.search.ranking import Ranking
from catalode.ml.search.space.definition import Space
from catalode.util.progress import note, track

MOST = 100_000_000
_SAVE_EVERY_S = 1.0


def check_size(space: Space, evaluations: int | None) -> None:
    remedy = "Use --strategy genetic for its best candidates, or hypercube for a survey"
    if space.size is None:
        ranged = next(name for name, each in space.vary.items() if each.size is None)
        raise CatalodeError(
            f"{ranged} is a range, so the candidates cannot be listed. {remedy}, or give it a step."
        )
    most = evaluations or MOST // (space.sweep_points().height if space.sweep else 1)
    if space.size > most:
        raise CatalodeError(
            f"The space has {space.size:,} candidates, and exhaustive search takes at most "
            f"{most:,}. {remedy}. Or narrow the space, or raise --evaluations."
        )


def exhaustive(problem: Problem, ranking: Ranking, checkpoints: Checkpoints | None) -> Progress:
    size, fingerprint = problem.space.size or 0, _fingerprint(problem, ranking)
    progress = checkpoints.load(fingerprint) if checkpoints else Progress()
    if progress.evaluated:
        note(f"Resuming after {progress.evaluated:,} of {size:,} candidates.")
    starts = range(progress.evaluated, size, problem.chunk)
    # A chunk is told the best so far only to spare it work, so its timing cannot change the result.
    jobs = ((start, min(start + problem.chunk, size), progress.kept) for start in starts)
    saved = time.monotonic()
    for chunk in track(stream(partial(_chunk, problem, ranking), jobs), "Screening", len(starts)):
        progress = progress.merged(chunk, ranking)
        if checkpoints and time.monotonic() - saved >= _SAVE_EVERY_S:
            checkpoints.save(fingerprint, progress)
            saved = time.monotonic()
    return progress


def _chunk(problem: Problem, ranking: Ranking, job: tuple[int, int, pl.DataFrame]) -> Progress:
    start, stop, kept = job
    scored = problem.score(problem.space.at(np.arange(start, stop)))
    return Progress(ranking.advance(kept, scored, problem.assess), stop - start, scored.height)


def _fingerprint(problem: Problem, ranking: Ranking) -> str:
    models = [
        (
            it.snapshot.id,
            it.task.sql,
            it.recipe.to_toml(),
            it.seed,
            it.scores,
            it.reach,
            it.runs is None or it.runs.rows(),
        )
        for it in problem.models
    ]
    return repr((problem.space.to_toml(), problem.conditions, ranking, models))

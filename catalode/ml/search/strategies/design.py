"""A first design: experiments spread over a space, for when there is nothing to train on yet."""

from collections.abc import Callable

import polars as pl

from catalode.errors import CatalodeError
from catalode.ml.search.objectives import Objectives
from catalode.ml.search.space.definition import Space
from catalode.ml.search.space.sql import ID
from catalode.ml.search.strategies.hypercube import latin
from catalode.science.composition import describe
from catalode.util.progress import note
from catalode.validation.sql_expressions import mentioned

_MOST_DRAWS = 200_000


def design(
    space: Space,
    size: int,
    seed: int = 0,
    is_new: Callable[[pl.DataFrame], pl.Series] | None = None,
) -> pl.DataFrame:
    """A Latin hypercube, with further ones to replace points that repeat or break a rule."""
    if not 0 < size <= _MOST_DRAWS:
        raise CatalodeError(f"A design has from 1 to {_MOST_DRAWS:,} experiments.")
    judge = Objectives(space.model_copy(update={"sweep": {}}), _not_yet_known(space), {}, {})
    for constraint in space.constraints:
        if names := mentioned(constraint, judge.late):
            note(f'The constraint "{constraint}" is passed over: a design knows no {names[0]}.')
    chosen, draws = pl.DataFrame(), size
    while chosen.height < size and draws <= _MOST_DRAWS:
        rows = space.decode(latin(space, draws, seed, draws)).drop_nulls()
        rows = rows.with_columns(pl.lit(value).alias(name) for name, value in space.fixed.items())
        known = rows.with_row_index(ID)
        if "formula" in rows and mentioned(space.all_sql, ["composition"]):
            known = known.with_columns(composition=describe(rows["formula"])["key"])
        rows = rows[judge.allowed(judge.with_columns(known, False), False)[ID]]
        rows = rows.filter(is_new(rows)) if is_new and rows.height else rows
        chosen = pl.concat([chosen, rows], how="diagonal").unique(keep="first", maintain_order=True)
        draws *= 4
    if chosen.is_empty():
        raise CatalodeError(
            "No new candidate that meets the constraints was found. Widen the space."
        )
    return chosen.head(size)


def _not_yet_known(space: Space) -> list[str]:
    """The names in the space's SQL that only a model, or a sweep, could give a value."""
    from sqlglot import exp

    from catalode.util.sql_tree import parse

    known = {*space.varied, *space.fixed, *space.columns}
    known |= {"composition"} if "formula" in known else set()
    trees = (
        parse(f"SELECT ({sql}\n)", f'"{sql}"')
        for sql in (*space.columns.values(), *space.constraints)
    )
    named = {
        it.name.lower()
        for tree in trees
        for it in tree.find_all(exp.Column)
        if it.parent_select is tree
    }
    return sorted(named - known)

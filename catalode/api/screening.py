"""Rank the candidates of a space, or spread first experiments over it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from catalode.api.base import StoreBase
from catalode.util.arguments import listed

if TYPE_CHECKING:
    import polars as pl

    from catalode.ml.model import Model
    from catalode.ml.search.screening import Screen
    from catalode.ml.search.space.definition import SpaceLike
    from catalode.readers import Readable


class Screening(StoreBase):
    def screen(
        self,
        model: Model | str | Path,
        space: SpaceLike,
        out: str | Path | None = None,
        others: Sequence[Model | str | Path] | Model | str | Path = (),
        *,
        given: Readable | None = None,
        strategy: str = "exhaustive",
        top: int | None = None,
        evaluations: int | None = None,
        restarts: int = 12,
        seed: int = 0,
        trust_all: bool = False,
    ) -> Screen:
        """Rank a space's candidates. Its SQL may name the `others`. No store is needed.

        `given` holds a few measured runs from the rig, to which the predictions are adjusted.
        """
        from catalode.ml.model import adjusted, open_model
        from catalode.ml.search.screening import screen
        from catalode.ml.search.space.definition import Space
        from catalode.util.table_export import check_output_table

        space = Space.load(space)
        check_output_table(out, "candidates", given)
        first, *rest = adjusted([open_model(it) for it in (model, *listed(others))], given)
        return screen(
            first,
            space,
            out,
            rest,
            strategy=strategy,
            top=top,
            evaluations=evaluations,
            restarts=restarts,
            seed=seed,
            trust_all=trust_all,
        )

    def design(
        self, space: SpaceLike, size: int, out: str | Path | None = None, seed: int = 0
    ) -> pl.DataFrame:
        """A Latin hypercube of `size` experiments. Neither a model nor a store is needed."""
        from catalode.ml.search.space.definition import Space
        from catalode.ml.search.strategies.design import design
        from catalode.util.table_export import write_table

        experiments = design(Space.load(space), size, seed)
        if out is not None:
            write_table(experiments, out, "design")
        return experiments

"""Ranking surfaces for hydrogen evolution by |ΔG| at their most stable site."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from catalode.errors import CatalodeError
from catalode.ml.prediction import assess
from catalode.ml.search.candidate_key import KEY
from catalode.ml.search.ranking import Ranking
from catalode.science.elements import NON_METALS
from catalode.science.surfaces import features as relaxed
from catalode.science.surfaces.candidates import SURFACE, Candidates
from catalode.snapshot.task import CompiledTask, prepare

if TYPE_CHECKING:
    from catalode.ml.model import Model

_TARGET = "delta_g_ev"


@dataclass(frozen=True)
class SurfaceRanking:
    surfaces: pl.DataFrame
    """Best first, those inside the model's domain before the rest."""
    sites: pl.DataFrame
    """Every site, with its surface's `rank`, its `prediction` and its `place` in the candidates."""

    def most_stable(self, surfaces: int, sites: int) -> list[int]:
        """The places of the most stable sites on the best surfaces."""
        best = self.sites.filter(pl.col("rank") <= surfaces)
        return best.filter(pl.int_range(pl.len()).over("rank") < sites)["place"].to_list()


def check_model(task: CompiledTask, suitable: str) -> None:
    """`suitable` is a task whose model would do."""
    if task.target.name != _TARGET or "site" not in task.collection.columns:
        raise CatalodeError(
            f"This model predicts {task.target.name}. Screening surfaces needs one of {_TARGET}: "
            f"catalode train {suitable} --out MODEL"
        )
    if set(task.reads) & set(relaxed.NAMES):
        raise CatalodeError(
            "This model was trained on relaxed geometry, and screened sites are idealised, so "
            f"their bond lengths mean something else. Use a model of the task {suitable}."
        )


def trained_metals(model: Model) -> list[str]:
    keys = model.snapshot.inputs.get_column("composition", default=pl.Series([], dtype=pl.String))
    return sorted(set(keys.str.extract_all("[A-Z][a-z]?").explode().drop_nulls()) - NON_METALS)


def lowest_sites(table: pl.DataFrame) -> pl.DataFrame:
    """Of predicted sites, the most stable one of each surface, with the number of its `sites`."""
    surface = [name for name in SURFACE if name in table]
    counted = table.with_columns(sites=pl.len().over(surface))
    return counted.sort("prediction", "site").unique(surface, keep="first", maintain_order=True)


def rank_surfaces(model: Model, candidates: Candidates, trust_all: bool = False) -> SurfaceRanking:
    table = candidates.table()
    surface = [name for name in SURFACE if name in table]
    features = prepare(model.task, table)
    sites = table.select(
        *surface,
        "site",
        place=pl.int_range(pl.len()),
        prediction=model.estimate(features),
    )
    lowest = lowest_sites(sites)
    verdicts = assess(model, features[lowest["place"]])
    judged = (
        lowest.drop("prediction")
        .hstack(verdicts)
        .with_columns(pl.col("place").alias(KEY), _loss_0=pl.col("prediction").abs())
    )
    ranked = Ranking(judged.height, surface, trust_all).best(judged)
    ranked = ranked.with_columns(rank=pl.int_range(1, pl.len() + 1), overpotential_v="_loss_0")
    first = ["rank", *surface, "site", "prediction", "lower", "upper", "overpotential_v", "sites"]
    return SurfaceRanking(
        _with_stored(model, ranked.select(*first, *verdicts.columns[3:])),
        sites.join(ranked.select("rank", *surface), surface, nulls_equal=True).sort(
            "rank", "prediction"
        ),
    )


def _with_stored(model: Model, ranked: pl.DataFrame) -> pl.DataFrame:
    """With `measured`, the surface's lowest ΔG among the training rows, and its `measured_site`."""
    inputs = model.snapshot.inputs
    if not {"surface", "facet", "site"} <= set(inputs.columns):
        return ranked
    stored = inputs.select(
        "surface", "facet", measured=model.snapshot.rows[_TARGET], measured_site="site"
    )
    lowest = stored.sort("measured", "measured_site").unique(["surface", "facet"], keep="first")
    joined = ranked.join(lowest, ["surface", "facet"], "left", maintain_order="left")
    known = pl.col("file").is_null() if "file" in ranked else pl.lit(True)
    return joined.with_columns(pl.when(known).then(pl.col("measured", "measured_site")))

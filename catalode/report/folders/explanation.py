"""The tables and plots that `explain` writes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import polars as pl

from catalode.ml.explain.explainer import MOST_INTERACTING, OTHERS, Explainer
from catalode.ml.explain.explanation import Explanation
from catalode.ml.explain.response import response
from catalode.ml.explain.sampled_shap import some
from catalode.report.folders.write import Part
from catalode.report.plots import explanation as plots
from catalode.report.plots.response import responses

_INTERACTION_ROWS = 100


def contents(
    explainer: Explainer,
    explanation: Explanation,
    features: pl.DataFrame,
    focus: Sequence[str],
    waterfalls: dict[int, tuple[str, str]],
) -> Iterator[tuple[str, Part]]:
    """Each table and plot of the rows `features`, under the name of its file.

    `focus` names the terms to look at closely, and `waterfalls` holds the name and the title of
    each row to be drawn, by its place.
    """
    named = list(dict.fromkeys(focus))
    leading = list(dict.fromkeys([*named, *explanation.ranked]))[:MOST_INTERACTING]
    yield "shap_values", explanation.to_frame()
    yield "method.txt", f"{explanation.method}\n"
    yield "term_values", explanation.shown.select(explanation.ranked)
    yield "importance", explanation.importance()
    yield "importance", plots.importance(explanation)
    yield "beeswarm", plots.beeswarm(explanation)
    yield "dependence", plots.dependence(explanation, named or leading)
    for place, (name, title) in waterfalls.items():
        yield f"waterfall_{name}", plots.waterfall(explanation, place, title)

    curves = [response(explainer, name, at=features) for name in named or leading]
    yield "response", responses(curves)
    yield "response", pl.concat(_long(curve.to_frame()) for curve in curves)
    if len(leading) < 2:
        return
    few = some(features.height, explainer.affordable(_INTERACTION_ROWS))
    found = explainer.interactions(leading, features[few])
    yield "interactions", found.strengths()
    yield "interactions", plots.interactions(found)
    strongest = found.strengths().filter(pl.col("other") != OTHERS).row(0)[:2]
    surface = response(explainer, *(named[:2] if len(named) > 1 else strongest), at=features)
    yield "response_surface", responses([surface])
    yield "response_surface", surface.to_frame()


def _long(curve: pl.DataFrame) -> pl.DataFrame:
    value = pl.nth(0).cast(pl.String).alias("value")
    return curve.select(pl.lit(curve.columns[0]).alias("term"), value, *curve.columns[1:])

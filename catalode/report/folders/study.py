"""The tables and plots that a study writes."""

from collections.abc import Callable, Iterator

from matplotlib.figure import Figure

from catalode.ml.recipe import Recipe
from catalode.ml.studies.study import Study
from catalode.report.folders.write import Part
from catalode.report.plots import features, studies
from catalode.report.plots.parity import parity


def _parity(study: Study) -> Figure:
    rows = study.details["predictions"]
    return parity(rows, study.target, rows.columns[rows.columns.index("measured") + 1 :])


_PLOTS: dict[str, dict[str, Callable[[Study], Figure]]] = {
    "learning": {"learning": studies.learning_curves},
    "clusters": {"clusters": studies.clusters},
    "errors": {"errors": lambda it: studies.error_by_bin(it.table, it.target), "parity": _parity},
    "scramble": {"scramble": studies.scramble},
    "seeds": {"seeds": studies.bland_altman},
    "rank": {"rank": features.ranking, "correlations": features.correlations},
    "select": {"select": features.selection},
    "ablate": {"ablate": features.changes},
    "reduce": {"reduce": features.changes, "maps": features.maps},
}


def contents(study: Study) -> Iterator[tuple[str, Part]]:
    """Each table, plot and text of a study, under the name of its file."""
    yield "verdict.txt", f"{study.verdict}\n"
    yield study.kind, study.table
    yield from study.details.items()
    for name, plot in _PLOTS[study.kind].items():
        yield name, plot(study)
    if "recipe" in study.figures:
        yield "recipe.toml", Recipe.from_dict(study.figures["recipe"]).to_toml()

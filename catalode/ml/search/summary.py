"""A screen in a few lines, for a person."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from catalode.util.tabulate import tabulate

if TYPE_CHECKING:
    from catalode.ml.search.screening import Screen

_SHOWN = 10


def summary(screen: Screen) -> str:
    rows, problem = screen.candidates, screen.problem
    space, target = problem.space, problem.models[0].task.target
    among = f" of {space.size:,}" if space.size and screen.strategy != "exhaustive" else ""
    met = f", {screen.feasible:,} within the constraints" if space.constraints else ""
    kind = "on the Pareto front" if len(screen.objectives) > 1 else "best"
    listed = (
        f"A batch of {rows.height}" if screen.strategy == "bayesian" else f"{rows.height:,} {kind}"
    )
    listed += f", by {space.per}" if space.per else ""
    mean = "the mean over the sweep of " if space.sweep else ""
    unit = f" in {target.unit}" if target.unit else ""
    shown = (
        rows.group_by(space.per, maintain_order=True).head(3) if space.per else rows.head(_SHOWN)
    )
    lines = [
        f"{screen.strategy.capitalize()} search: {screen.evaluated:,} candidates{among}{met}. "
        f"{listed}: {rows['in_domain'].sum():,} in domain, {rows['measured'].sum():,} measured.",
        f"The prediction is {mean}{target.name}{unit}, with a 90% interval.",
        *(f"Passive: {name} = {problem.conditions[name]}" for name in space.passive),
        "",
        brief(shown.select(rows.columns), keep=space.varied),
    ]
    if (table := screen.frequencies) is not None:
        lines += [
            "",
            "How many winners hold each component:",
            tabulate(table.columns, table.rows()),
        ]
    return "\n".join(lines)


def brief(rows: pl.DataFrame, keep: list[str]) -> str:
    """Candidates as a table that fits a terminal. The `keep` columns are not rounded."""
    rows = rows.select(
        pl.exclude("^nearest_.*$", "^.+_(lower|upper)$", "distance", "domain_reason")
    )
    rows = rows.with_columns(pl.col(pl.Float64).exclude(keep).round_sig_figs(4))
    return tabulate(rows.columns, rows.rows())

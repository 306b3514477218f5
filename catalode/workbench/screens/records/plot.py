"""Any two columns against each other. A point leads to its record."""

from collections.abc import Callable, Container, Sequence
from typing import Any

import polars as pl
from nicegui import ui

from catalode.db.browse.page import Page
from catalode.db.browse.points import Points
from catalode.report.plots.colours import COLOURS, GREY
from catalode.schema.field import FEATURE_ROLES
from catalode.workbench.kit import blocks
from catalode.workbench.kit.plots import scatter
from catalode.workbench.screens.records.address import Address, Go, toggle
from catalode.workbench.screens.records.narrowing import labels

_VIRIDIS = ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")
_HEIGHT, _HEIGHT_ALONE = 236, 260


def first_axes(page: Page) -> dict[str, str]:
    """A task's target or another outcome, against the input that varies most on this page."""
    columns = page.relation.columns
    targets = {task.target for it in page.relation.collections for task in it.tasks.values()}

    def best(roles: Sequence[str], preferred: Container[str] = (), taken: str = "") -> str:
        def merit(name: str) -> tuple[int, ...]:
            field, variety = columns[name], _variety(page, name)
            usable = name not in ("record_id", taken), variety > 1, field.numeric
            return *usable, name in preferred, field.role in roles, variety

        return max(columns, key=merit)

    y = best(["outcome"], targets)
    return {"x": best(FEATURE_ROLES, taken=y), "y": y}


def _variety(page: Page, name: str) -> int:
    return page.rows[name].drop_nulls().n_unique() if name in page.rows else 0


def plot(
    page: Page, points: Points, address: Address, go: Go, on_cell: Callable[[int, str], object]
) -> None:
    relation, asked = page.relation, points.plot
    names = labels(
        relation,
        dict.fromkeys([*page.rows.columns, *filter(None, [asked.x, asked.y, asked.colour])]),
    )

    def choose(axis: str, name: str | None) -> object:
        if name is None and axis != "colour":
            return None
        numeric = name and relation.columns[name].numeric
        return go(**{axis: name}, log=tuple(it for it in address.log if numeric or it != axis))

    with ui.element("div").classes("records-axes"):
        for axis, name in (("x", asked.x), ("y", asked.y), ("colour", asked.colour)):
            select = ui.select(
                names, label=axis, value=name, with_input=True, clearable=axis == "colour"
            )
            select.props("hide-dropdown-icon clear-icon=close")
            select.on_value_change(lambda it, axis=axis: choose(axis, it.value))
            if axis != "colour" and relation.columns[str(name)].numeric:
                box = ui.checkbox("log", value=axis in address.log).props("dense size=xs")
                box.props["aria-label"] = f"log {axis}"
                box.on_value_change(lambda axis=axis: go(log=toggle(axis)))
    if points.rows.height:
        rows = points.rows.with_columns(pl.col("record_id").fill_null(0))
        by_number = rows["colour"].dtype.is_numeric()
        drawn = _named(rows) if asked.colour and not by_number else rows.drop("colour")
        chart = scatter(
            drawn,
            lambda it: it and on_cell(it, asked.y),
            height=_HEIGHT if page.elements else _HEIGHT_ALONE,
        )
        options = chart.options
        options["grid"] |= {"top": 30 if asked.colour else 10, "bottom": 42, "right": 14}
        options["tooltip"]["show"] = relation.has_records
        for axis, name, log in (("x", asked.x, asked.log_x), ("y", asked.y, asked.log_y)):
            options[f"{axis}Axis"] |= {"name": names[name]} | ({"type": "log"} if log else {})
            options[f"{axis}Axis"]["axisLine"] = {"onZero": False}
        options["xAxis"]["nameGap"] = 26
        for series in options["series"]:
            series["symbolSize"] = 7 if rows.height < 500 else 5
        if by_number:
            _shade(options, rows)
    blocks.soft(points.note)


def _named(rows: pl.DataFrame) -> pl.DataFrame:
    """The commonest values each keep a colour of their own, and the rest share the last one."""
    rows = rows.with_columns(pl.col("colour").fill_null("(empty)"))
    counts = rows["colour"].value_counts().sort("count", "colour", descending=[True, False])
    own = counts["colour"].head(len(COLOURS) - (counts.height > len(COLOURS))).to_list()
    rank = pl.col("colour").replace_strict(own, range(len(own)), default=len(own))
    return rows.sort(rank).with_columns(
        colour=pl.when(rank < len(own)).then("colour").otherwise(pl.lit("(others)"))
    )


def _shade(options: dict[str, Any], rows: pl.DataFrame) -> None:
    """Points without a number for their colour stay grey."""
    has_one = pl.col("colour").is_finite().fill_null(False)
    shaded, (series,) = rows.filter(has_one), options["series"]
    grey = {"data": rows.remove(has_one).drop("colour").rows(), "color": GREY}
    options["series"] = [series | grey, series | {"data": shaded.rows()}]
    if shaded.height:
        low, high = min(shaded["colour"]), max(shaded["colour"])
        options["visualMap"] = {
            **{"seriesIndex": 1, "dimension": 3, "min": low, "max": high},
            **{"text": [f"{high:.3g}", f"{low:.3g}"], "inRange": {"color": _VIRIDIS}},
            **{"orient": "horizontal", "left": "center", "top": 0, "itemWidth": 10},
        }

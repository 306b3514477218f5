"""The forms beside a figure: its two axes, and its series."""

import math
from collections.abc import Awaitable, Callable
from functools import partial

from nicegui import ui

from catalode.readers.figures.by_hand.axis_draft import AxisDraft
from catalode.readers.figures.by_hand.tracing import SeriesDraft, Tracing
from catalode.workbench.kit import blocks
from catalode.workbench.kit.wording import counted
from catalode.workbench.screens.papers import parts

Change = Callable[[Callable[[Tracing], Tracing]], Awaitable[None]]
"""Makes one step, which can be undone."""
_SCALES = {"linear": "Linear", "log": "Logarithmic", "reciprocal": "Reciprocal"}
_EXAMPLES = {"x": "Time (h)", "y": "H2 (µmol)"}


def _typed(field: ui.input, entered: Callable[[str], object]) -> ui.input:
    """`entered` hears of the user's typing, and not of a value that is set."""
    field.props("debounce=250")
    return field.on("update:value", lambda it: entered(str(it.args or "")))


def _number(text: str) -> float | None:
    try:
        value = float(text.replace("−", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


class AxisForm:
    def __init__(self, name: str, change: Change) -> None:
        self._at, self._change = "xy".index(name), change
        with blocks.stack().classes("tight") as self.form:
            title = ui.input(
                f"{name} axis, with its unit", placeholder=f"Such as {_EXAMPLES[name]}"
            )
            self._title = _typed(title, lambda text: self._edit(lambda it: it.with_title(text)))
            with ui.element("div").classes("fields").style("grid-template-columns: 2fr 2fr 3fr"):
                self.values = [
                    _typed(ui.input(f"Tick {name}{tick + 1}"), partial(self._set_value, tick))
                    for tick in (0, 1)
                ]
                self._scale = ui.select(_SCALES, label=f"Scale of {name}")
                self._scale.on("update:model-value", self._set_scale)

    def show(self, axis: AxisDraft, texts: bool) -> None:
        """The `texts` are left alone while the user may be typing in them."""
        self._scale.value = axis.scale
        if texts:
            self._title.value = axis.title
            for field, value in zip(self.values, axis.values, strict=True):
                field.value, field.error = "" if value is None else f"{value:.12g}", None

    async def _set_value(self, tick: int, text: str) -> None:
        value = _number(text)
        self.values[tick].error = "As 0.5 or 1e-3" if text.strip() and value is None else None
        await self._edit(lambda axis: axis.with_value(tick, value))

    async def _set_scale(self) -> None:
        scale = self._scale.value
        await self._edit(lambda axis: axis.with_scale(scale))

    async def _edit(self, edit: Callable[[AxisDraft], AxisDraft]) -> None:
        await self._change(lambda tracing: tracing.with_axis(edit(tracing.axes[self._at])))


class SeriesList:
    """A row for each series. Clicks on the picture go to the current one."""

    def __init__(self, change: Change, chosen: Callable[[int], object]) -> None:
        self._change, self._chosen = change, chosen
        self._list = blocks.stack().style("gap: 2px; max-height: 212px; overflow: auto")
        self._rows: list[tuple[ui.element, ui.element, ui.input, ui.label]] = []

    def show(self, series: tuple[SeriesDraft, ...], current: int, texts: bool) -> None:
        if len(series) != len(self._rows):
            with self._list.clear():
                self._rows, texts = list(map(self._row, range(len(series)))), True
        for at, (one, (row, swatch, name, count)) in enumerate(
            zip(series, self._rows, strict=True)
        ):
            row.classes(replace="series" + " current" * (at == current))
            swatch.style(f"background: {one.colour}")
            count.text = counted(len(one), "point")
            count.text += f", {len(one.added):,} by hand" * bool(one.added)
            if texts:
                name.value = one.name

    def ask_name(self, at: int) -> None:
        self._rows[at][2].run_method("select")

    def _row(self, at: int) -> tuple[ui.element, ui.element, ui.input, ui.label]:
        with ui.element("div").on("pointerdown", lambda: self._chosen(at), []) as row:
            swatch = ui.element("span").classes("swatch")
            name = ui.input().props(f'borderless aria-label="Name of series {at + 1}"')
            name.props(remove="outlined bg-color")
            _typed(name, lambda text: self._change(lambda it: it.renamed(at, text)))
            count = blocks.soft("")
            remove = partial(self._change, lambda it: it.without_series(at))
            parts.icon_button("o_close", f"Remove series {at + 1}", remove).props("size=sm")
        return row, swatch, name, count

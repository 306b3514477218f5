"""Instruments' files: the fit, redrawn as its settings change, and then the way into the store."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nicegui import ui

from catalode.api.store import Store
from catalode.errors import CatalodeError
from catalode.instruments.analysis import SeveralSamples
from catalode.instruments.folder import Measurements
from catalode.instruments.recognise import LAMP
from catalode.science.instruments.measurement import Measurement
from catalode.workbench.kit import blocks, files
from catalode.workbench.kit.changes import propose
from catalode.workbench.kit.waiting import Latest, action
from catalode.workbench.screens.instruments import results
from catalode.workbench.screens.instruments.attach import Attaching, Fit
from catalode.workbench.screens.instruments.settings import SettingsForm, options
from catalode.workbench.visit import Visit

_KINDS = {
    "uvvis": "UV-visible spectrum",
    "xrd": "X-ray diffraction",
    "hydrogen": "Hydrogen against time",
    "pct": "Pressure-composition isotherm",
    "nox": "NO removal",
    "tas": "Transient absorption",
    "afm": "Height map (AFM)",
    LAMP: "Lamp's spectrum",
}
_OF_A_LAMP = ("column", "unit", "range_nm")
_OF_READING = ("sheet", "decimal", "encoding")


async def show_instrument(visit: Visit, paths: Sequence[Path]) -> None:
    if len({path.name for path in paths}) < len(paths):
        raise CatalodeError("Two of these files have the same name. Give each its own.")
    await _Measuring(visit, sorted(paths, key=lambda path: path.name)).build()


class _Measuring:
    def __init__(self, visit: Visit, paths: list[Path]) -> None:
        self.visit, self.paths, self.changes = visit, paths, Latest()
        self.in_turn = asyncio.Lock()

    async def build(self) -> None:
        kind = await self.visit.ask(lambda store: store.measurement_kind(*self.paths))
        with blocks.panel(), blocks.columns("290px 1fr"):
            with blocks.stack().classes("tight"):
                self.kind = ui.select(_KINDS, label="Kind of measurement", value=kind)
                self.form = SettingsForm(self._measure)
                if len(self.paths) == 2:  # A film's reflectance comes after its transmittance.
                    swap = ui.button("Swap the two files", icon="o_swap_vert", on_click=self._swap)
                    swap.props("flat")
            self.result = blocks.stack().classes("tight fit-result")
        self.attaching = Attaching(self.visit)
        with (
            blocks.panel(
                "Keep the lamp", "Records that name it get their photon flux from it."
            ) as self.lamp,
            ui.element("div").classes("heading"),
        ):
            self.name = ui.input("The lamp's name", value=self.paths[0].stem).classes("col")
            action("Add the lamp…", self._add_lamp)
        self.lamp.visible = False
        self.kind.on_value_change(self._set_kind)
        await self._set_kind()

    async def _set_kind(self) -> None:
        if not (kind := self.kind.value):
            text = "The file does not say what it measures. Choose that, and its fit is drawn here."
            with (
                self.result,
                blocks.empty("o_show_chart", "What kind of measurement is this?", text),
            ):
                return
        outline = await self.visit.ask(lambda store: store.outline(kind, self.paths[0]))
        if kind == self.kind.value:
            self.form.build(_OF_A_LAMP if kind == LAMP else outline.settings, outline)
            await self._measure()

    async def _measure(self) -> None:
        newest, kind = self.changes.begin(), self.kind.value
        self.result.classes("working")
        self.attaching.wait()
        async with self.in_turn:
            if not newest():
                return
            fit, png, trouble = None, None, None
            try:
                settings = self.form.values()
                await self._offer(kind, settings)
                found = await self.visit.ask(lambda store: self._fit(store, kind, settings))
                png = await self.visit.ask(lambda _: results.draw(found))
                fit = Fit(kind, self.paths, settings, found)
            except CatalodeError as error:
                trouble = error
            if newest():
                self._show(fit, png, trouble)
                self.lamp.visible = bool(fit and kind == LAMP)
                await self.attaching.offer(None if kind == LAMP else fit)

    async def _swap(self) -> None:
        self.paths = self.paths[::-1]
        await self._measure()

    async def _offer(self, kind: str, settings: dict[str, Any]) -> None:
        reading = {name: it for name, it in settings.items() if name in (*_OF_READING, "columns")}
        outline = await self.visit.ask(lambda store: store.outline(kind, self.paths[0], reading))
        self.form.offer(outline, samples=len(self.paths) == 1)

    def _fit(self, store: Store, kind: str, settings: dict[str, Any]) -> Measurement | Measurements:
        if kind == LAMP:
            if self.paths[1:]:
                raise CatalodeError("Drop one lamp's spectrum at a time, since each needs a name.")
            return store.read_lamp(self.paths[0], **settings).measurement
        try:
            return store.measure(kind, *self.paths, **settings)
        except SeveralSamples:
            return store.measure_each(kind, *self.paths, settings=settings)

    def _show(self, fit: Fit | None, png: bytes | None, trouble: CatalodeError | None) -> None:
        with self.result.clear().classes(remove="working"):
            if not fit:
                blocks.problem(self.form.in_words(trouble))
                if any(
                    it in str(trouble) for it in ("--column", "--unit", "--decimal", "--encoding")
                ):
                    self.form.reading.open()
                return
            if isinstance(fit.found, Measurements):
                results.show_many(self.visit, fit.found, png, self.form.in_words)
            else:
                results.show_one(fit.found, png, self.form.in_words)
            if fit.kind != LAMP:
                blocks.command(*fit.words)
            if isinstance(fit.found, Measurements):
                with blocks.actions():
                    files.export_button(self.visit, fit.kind, fit.write)

    async def _add_lamp(self) -> None:
        name, path, settings = self.name.value.strip(), self.paths[0], self.form.values()
        lamp = await self.visit.ask(lambda store: store.read_lamp(path, **settings))
        await propose(
            self.visit,
            f"Add the lamp {name}",
            lambda store, why, dry_run: store.keep_lamp(name, lamp, why, dry_run),
            ["lamp", "add", name, path.name, *options(settings)],
        )

"""A fit with its values, for one sample or for many."""

from collections.abc import Callable

import polars as pl
from nicegui import ui

from catalode.instruments.folder import Measurements, reasons
from catalode.report.plots.instruments import plot_measurement, plot_sheet
from catalode.science.instruments.measurement import Measurement
from catalode.workbench.kit import blocks, plots
from catalode.workbench.kit.tables import Row, grid
from catalode.workbench.visit import Visit

_ON_A_SHEET = 9
_REMARKS = 12


def draw(found: Measurement | Measurements) -> bytes | None:
    """Call it inside `Visit.ask`."""
    if isinstance(found, Measurements):
        shown = found.samples[:_ON_A_SHEET]
        return plots.as_png(plot_sheet({it.label: it.measurement for it in shown}))
    return plots.as_png(plot_measurement(found, titled=False)) if found.panels else None


def show_one(found: Measurement, png: bytes | None, in_words: Callable[[object], str]) -> None:
    if png:
        plots.picture(png, "The readings, with the fit").classes("analysis")
    blocks.tiles(found.texts())
    for note in found.notes:
        blocks.notice(in_words(note))
    for reason in reasons(found):
        blocks.soft(in_words(reason))
    if found.stated:
        stated = ", ".join(f"{name} = {value}" for name, value in found.stated.items())
        blocks.soft(f"The file states: {stated}.")


def show_many(
    visit: Visit, found: Measurements, png: bytes | None, in_words: Callable[[object], str]
) -> None:
    async def clicked(row: Row, _: str) -> None:
        sample = next(it for it in found.samples if it.label == row["sample"])
        fit = await visit.ask(lambda _: draw(sample.measurement))
        with blocks.dialog(sample.label) as dialog:
            show_one(sample.measurement, fit, in_words)
            with blocks.actions():
                ui.button("Close", on_click=dialog.close).props("flat")

    rows = [{"sample": it.label} | it.measurement.texts() for it in found.samples]
    grid(pl.DataFrame(rows, infer_schema_length=None), clicked, height=300)
    more = f" The first {_ON_A_SHEET} are drawn here." * (len(rows) > _ON_A_SHEET)
    blocks.soft(f"Click a sample to see its fit in full.{more}")
    for reason in list(found.failed.values())[:_REMARKS]:
        blocks.problem(f"Not read: {in_words(reason)}")
    if len(found.failed) > _REMARKS:
        blocks.problem(f"{len(found.failed) - _REMARKS:,} more were not read.")
    if png:
        plots.picture(png, "Each sample's fit")
    if remarks := list(found.remarks())[:_REMARKS]:
        blocks.notice("\n".join(map(in_words, remarks)))

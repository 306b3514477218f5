"""A model's heading, and its first view: how far to trust it."""

import shutil

import polars as pl
from nicegui import ui

from catalode.api.store import Store
from catalode.errors import CatalodeError
from catalode.ml.model import Model
from catalode.ml.storage.shelf import KeptModel
from catalode.report import scores
from catalode.workbench.jobs import runner
from catalode.workbench.kit import blocks, files, plots
from catalode.workbench.kit.frame import screen
from catalode.workbench.kit.tables import table
from catalode.workbench.kit.waiting import action, filling
from catalode.workbench.kit.wording import labelled
from catalode.workbench.screens.models import parts
from catalode.workbench.visit import Visit

_VIEWS = {"Scores": "", "What drives it": "explain", "Predict": "predict", "Screen": "screen"}
_MOST_POINTS, _WORST = 5000, 10


async def open_view(visit: Visit, current: str) -> tuple[KeptModel, Model]:
    """The model that the address names, under its heading and its caveats."""
    parts.only_at_present(visit)
    kept = await visit.ask(lambda store: store.model(visit.names["name"]))
    by = f" by {kept.who}" if kept.who else ""
    lead = (
        f"Trained{by} on {kept.time:%Y-%m-%d at %H:%M} UTC, at revision {kept.revision}. "
        f"Method: {kept.method}."
    )
    if not kept.who:
        lead += " It was copied here: if from another store, its record numbers are that store's."
    with blocks.heading(kept.name, lead):
        blocks.link_button("Its task", visit.link("/models", task=kept.task)).props("flat")
        files.download_button(
            visit,
            "Download",
            kept.name,
            lambda store, path: shutil.copytree(store.model(kept.version).folder, path),
        )
        if visit.may_change:
            ui.button("Delete", on_click=lambda: _delete(visit, kept)).props("outline")
    blocks.tabs({name: parts.model_address(kept.name, it) for name, it in _VIEWS.items()}, current)
    model = await visit.ask(lambda _: kept.load())
    parts.show_notes(model.caveats)
    return kept, model


@screen("/models/model/{name}", "Models")
async def model_scores(visit: Visit) -> None:
    kept, model = await open_view(visit, "Scores")
    changes = blocks.stack()
    blocks.tiles(scores.figures(model))
    with blocks.panel(f"How well it predicts {model.task.target.name}", parts.meaning(model.task)):
        first, *rest = scores.in_words(model)
        ui.label(first)
        ui.label(" ".join(rest))
        table(parts.rounded(parts.filled(scores.by_folds(model))))
    lead = f"{scores.PARITY} A point opens its record."
    with blocks.panel("Predicted against measured", lead), blocks.columns("1fr 1fr"):
        _parity(model, "grouped", "Whole groups left out")
        _parity(model, "random", "Rows left out at random")
    if (given := scores.with_given_runs(model)).height:
        with blocks.panel("With a few runs of your own", scores.GIVEN):
            table(parts.rounded(given))
    _worst(visit, kept, model)
    with blocks.panel("Do the 90% intervals hold?", "They are tried on unseen groups."):
        coverage = blocks.stack()
    async with filling(coverage, "Drawing…"):
        parts.picture(await visit.ask(lambda _: _coverage(model)), "The intervals' coverage", 860)
    if change := await visit.ask(lambda store: _change_since(store, kept)):
        with changes:
            blocks.notice(change)


def _parity(model: Model, kind: str, title: str) -> None:
    rows, target = model.out_of_fold.drop_nans(kind), model.task.target
    some = rows.gather_every(-(-rows.height // _MOST_POINTS))
    points = some.select(
        pl.col("measured").alias(f"Measured {labelled(target.name, target.unit)}"),
        pl.col(kind).alias("Predicted"),
        "record_id",
    )
    with ui.element("div"):
        sample = f" ({some.height:,} of {rows.height:,} rows)" * (some.height < rows.height)
        ui.label(title + sample).classes("text-center")
        chart = plots.scatter(points, parts.open_record, diagonal=True, height=380)
    if scores.long_tailed(rows.select("measured", "grouped", "random").to_numpy()):
        chart.options["xAxis"]["type"] = chart.options["yAxis"]["type"] = "log"


def _worst(visit: Visit, kept: KeptModel, model: Model) -> None:
    errors = scores.errors(model)
    lead = "A large error may be a slip in the record, or chemistry that no feature describes."
    with blocks.panel("The worst predicted records", lead):
        shown = parts.rounded(errors.head(_WORST)).with_columns(
            parts.SHORT_REFERENCE, why=pl.lit("explain")
        )
        explain = parts.model_address(kept.name, "explain")
        links = {
            "record_id": lambda it: parts.record_address(it["record_id"]),
            "why": lambda it: f"{explain}?record={it['record_id']}",
        }
        table(parts.filled(shown), links)
        with blocks.actions():
            blocks.soft(f"All {errors.height:,} rows:")
            parts.export(visit, f"{kept.name}-errors", errors)


def _coverage(model: Model) -> bytes:
    from catalode.report.plots.intervals import interval_coverage

    return plots.as_png(interval_coverage(model.out_of_fold, model.task.target))


def _change_since(store: Store, kept: KeptModel) -> str | None:
    try:
        present = store.snapshot(kept.task)
    except CatalodeError as error:
        return f"Its task cannot be compared with the store's present records. {error}"
    if present.id == kept.snapshot:
        return None
    return (
        "The records or the task have changed since this model was trained. It learned from "
        f"{kept.rows:,} rows, and the task now has {present.data.height:,}. Train a new model to "
        "take the changes in."
    )


def _delete(visit: Visit, kept: KeptModel) -> None:
    def delete(store: Store) -> None:
        runner.remove_all(store, kept.version)
        store.delete_model(kept.version)

    async def agreed() -> None:
        await visit.ask(delete)
        ui.navigate.to(visit.link("/models", task=kept.task))

    with blocks.dialog(f"Delete {kept.name}?") as dialog:
        ui.label("Its explanation and its screens go with it. This cannot be undone.")
        blocks.command("model", "delete", kept.name)
        with blocks.actions():
            ui.button("Keep it", on_click=dialog.close).props("flat")
            action("Delete the model", agreed).props("color=negative")

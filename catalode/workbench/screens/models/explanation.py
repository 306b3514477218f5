"""What drives a model: the SHAP values of its training rows, and of one record."""

from typing import Any

import polars as pl
from nicegui import ui

from catalode.api.store import Store
from catalode.ml.explain.explanation import Explanation
from catalode.ml.model import Model
from catalode.ml.storage.shelf import KeptModel
from catalode.report import scores
from catalode.workbench.jobs import runner
from catalode.workbench.kit import blocks, plots
from catalode.workbench.kit.frame import screen
from catalode.workbench.kit.waiting import action, filling
from catalode.workbench.screens.models import parts
from catalode.workbench.screens.models.model import open_view
from catalode.workbench.screens.models.progress import follow, follow_latest
from catalode.workbench.visit import Visit


@screen("/models/model/{name}/explain", "Models")
async def explanation(visit: Visit) -> None:
    kept, model = await open_view(visit, "What drives it")
    asked = visit.number("record")
    view: dict[str, Any] = {"term": visit.query.get("term"), "record": asked}
    places = [blocks.stack(), blocks.stack()]
    overall, single = reversed(places) if asked else places

    async def show_overall() -> None:
        tables = await visit.ask(lambda _: kept.shap_values())
        with overall.clear():
            if tables:
                await _overall(visit, kept, model, *tables, view)
            else:
                await _offer(visit, kept, show_overall)

    async def show_record() -> None:
        record = view["record"] = int(number.value or 0)
        visit.remember(**view)

        def explain(store: Store) -> Explanation:
            return store.explain(kept.load(), waterfalls=record, sample=1)

        async with filling(result, "Working out its SHAP values…"):
            await parts.show_waterfall(visit, explain, f"SHAP values of record {record}", record)
            ui.link(f"Open record {record}", parts.record_address(record))
            folder = parts.beside_store(kept.folder)
            blocks.command("explain", folder, "--waterfall", record, "--out", "explanation")

    await show_overall()
    lead = "How its inputs add up to its prediction, by the final model, which has seen it."
    with single, blocks.panel("One record", lead):
        with ui.element("div").classes("model-line"):
            first = asked or scores.errors(model)["record_id"][0]
            number = ui.number("Record", value=first, precision=0, format="%d")
            number.on("keydown.enter", show_record, [])
            action("Explain this record", show_record).props("outline")
        result = blocks.stack()
    if asked:
        await show_record()


async def _offer(visit: Visit, kept: KeptModel, when_done: parts.Refresh) -> None:
    async def start() -> None:
        title, name = f"Explaining {kept.name}", kept.explanation.name
        job = await visit.ask(lambda it: runner.start(it, "explain", kept.version, title, {}, name))
        with jobs.clear():
            follow(visit, job, when_done)

    earlier = await visit.ask(lambda store: runner.listed(store, "explain", kept.version))
    with blocks.panel("Across the training rows", scores.SHAP):
        with blocks.stack() as jobs:
            follow_latest(visit, earlier, when_done)
        if visit.may_change:
            with ui.element("div").classes("model-line"):
                action("Explain the model", start)
                blocks.soft("This is worked out once, and kept for everyone.")
            _command(kept)
        else:
            ui.label("This will show here once a curator has had it worked out.")


async def _overall(
    visit: Visit,
    kept: KeptModel,
    model: Model,
    values: pl.DataFrame,
    terms: pl.DataFrame,
    view: dict[str, Any],
) -> None:
    def show_term() -> None:
        term = view["term"] = choice.value
        points = pl.DataFrame(
            [terms[term], values[f"shap: {term}"].alias("SHAP value"), values["record_id"]]
        )
        with dependence.clear():
            plots.scatter(points.drop_nulls(), parts.open_record, height=340)

    def chosen() -> None:
        show_term()
        visit.remember(**view)

    files = [kept.explanation / f"{name}.png" for name in ("importance", "beeswarm", "response")]
    importance, beeswarm, response = await visit.ask(lambda _: [it.read_bytes() for it in files])
    lead = scores.about_shap(model, values.height, await visit.ask(lambda _: kept.shap_method()))
    with blocks.panel("Across the training rows", lead):
        with blocks.columns("1fr 1fr"):
            plots.picture(importance, "The importance of each input")
            plots.picture(beeswarm, "Each row's SHAP values")
        with blocks.actions():
            parts.export(visit, f"{kept.name}-shap", values)
        _command(kept)
    if "record_id" in values:
        lead = "What one input adds to each row's prediction. A point opens its record."
        with blocks.panel("Dependence", lead):
            first = view["term"] if view["term"] in terms.columns else terms.columns[0]
            choice = ui.select(terms.columns, value=first, label="Input", on_change=chosen)
            choice.style("width: 360px")
            dependence = blocks.stack()
            show_term()
    with blocks.panel("Response", "The average prediction as one input alone is changed."):
        plots.picture(response, "The response to each leading input")


def _command(kept: KeptModel) -> None:
    folder, out = map(parts.beside_store, (kept.folder, kept.explanation))
    blocks.command("explain", folder, "--out", out)

"""Screening: the form of a space, and the ranked candidates of each screen that was run."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import polars as pl
from nicegui import ui

from catalode.api.store import Store
from catalode.errors import CatalodeError
from catalode.ml.inputs import Inputs
from catalode.ml.model import Model
from catalode.ml.search.space.choices import strategy_for
from catalode.ml.storage.shelf import KeptModel
from catalode.report import scores
from catalode.workbench.jobs import runner, worker
from catalode.workbench.jobs.job import Job
from catalode.workbench.kit import blocks, files
from catalode.workbench.kit.frame import screen
from catalode.workbench.kit.tables import grid
from catalode.workbench.screens.models import parts
from catalode.workbench.screens.models.fields import GivenRuns
from catalode.workbench.screens.models.model import open_view
from catalode.workbench.screens.models.progress import follow
from catalode.workbench.screens.models.space import FILE, SpaceEditor
from catalode.workbench.visit import Visit

_FORM = "form.json"
_LISTED, _MOST_LISTED, _EARLIER = 100, 5000, 20


@screen("/models/model/{name}/screen", "Models")
async def screening(visit: Visit) -> None:
    kept, model = await open_view(visit, "Screen")
    jobs = await visit.ask(lambda store: runner.listed(store, "screen", kept.name))
    job = next((it for it in jobs if it.id == visit.query.get("run")), None)
    if "run" in visit.query and job is None:
        blocks.problem("That screen is no longer kept.")
    if job and job.state == "done":
        await _candidates(visit, kept, model, job)
    elif job:
        follow(visit, job, ui.navigate.reload)
    form = blocks.stack()
    _earlier(visit, jobs)
    if visit.may_change:
        async with parts.filling(form, "Reading the model's inputs…"):
            inputs = await visit.ask(lambda store: store.inputs(model))
            _form(visit, kept, inputs, job)
    elif not jobs:
        text = "A screen ranks many candidate recipes. Those that curators run will show here."
        with blocks.empty("o_filter_alt", "No screen has been run", text):
            pass


def _form(visit: Visit, kept: KeptModel, inputs: Inputs, earlier: Job | None) -> None:
    def arguments() -> dict[str, Any]:
        count = min(max(int(top.value or _LISTED), 1), _MOST_LISTED)
        settings = {"strategy": strategy_for(editor.space()), "top": count}
        return settings | ({"given": given.path.name} if given.path else {})

    def show_command() -> None:
        with command.clear(), suppress(CatalodeError):
            _command(kept, arguments())

    async def run() -> None:
        space, settings = editor.space(), arguments()
        content = {
            worker.SPACE: space.to_toml().encode(),
            _FORM: json.dumps(editor.saved()).encode(),
        }

        def start(store: Store) -> Job:
            runs = {f"given/{given.path.name}": given.path.read_bytes()} if given.path else {}
            title = f"Screening {', '.join(space.varied)}"
            return runner.start(store, "screen", kept.name, title, settings, files=content | runs)

        ui.navigate.to(visit.link(visit.path, run=(await visit.ask(start)).id))

    lead = "Say what each input may be. The model ranks the combinations."
    with blocks.panel("Change it, and screen again" if earlier else "Set up a screen", lead):
        saved = json.loads((earlier.folder / _FORM).read_bytes()) if earlier else None
        editor = SpaceEditor(inputs, show_command, saved)
        given = GivenRuns(visit, show_command)
        command = blocks.stack()
        with blocks.actions():
            first = earlier.arguments["top"] if earlier else _LISTED
            top = ui.number("Candidates to list", value=first, min=1, max=_MOST_LISTED, precision=0)
            top.on_value_change(show_command).style("width: 160px")
            editor.download_button(visit)
            parts.action("Run the screen", run)
    show_command()


async def _candidates(visit: Visit, kept: KeptModel, model: Model, job: Job) -> None:
    names = worker.CANDIDATES, worker.PLOT, worker.SPACE
    found, plot, space = await visit.ask(lambda _: [(job.folder / n).read_bytes() for n in names])
    rows = pl.read_parquet(found)
    with blocks.panel("Candidates", f"{job.message} {scores.RANKING}"):
        parts.show_notes(job.notes, model.caveats)
        shown = rows.drop("distance", "nearest_records", "nearest_papers")
        results = pl.col("prediction", "lower", "upper").round_sig_figs(4)
        grid(parts.filled(shown.with_columns(results)), height=360)
        with blocks.actions():
            files.download_button(visit, "Its space", FILE, lambda _, it: it.write_bytes(space))
            parts.export(visit, "candidates", rows)
        parts.picture(plot, "The best candidates, with their intervals", 700)
        _command(kept, job.arguments)


def _earlier(visit: Visit, jobs: list[Job]) -> None:
    if jobs:
        with blocks.panel("This model's screens"):
            for job in jobs[:_EARLIER]:
                with ui.element("div").classes("model-line"):
                    ui.link(job.title, visit.link(visit.path, run=job.id))
                    started = datetime.fromtimestamp(job.time, UTC)
                    blocks.soft(f"{job.who}, {started:%Y-%m-%d %H:%M} UTC, {job.state}")


def _command(kept: KeptModel, arguments: dict[str, Any]) -> None:
    options = [word for name, value in arguments.items() for word in (f"--{name}", value)]
    folder = parts.beside_store(kept.folder)
    blocks.command("screen", folder, FILE, *options, "--out", "candidates.csv")

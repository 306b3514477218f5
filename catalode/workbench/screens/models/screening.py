"""Screening: the form of a space, and the ranked candidates of each screen that was run."""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import polars as pl
from nicegui import ui

from catalode.api.store import Store
from catalode.ml.inputs import Inputs
from catalode.ml.model import Model
from catalode.ml.search.space.choices import strategy_for
from catalode.ml.search.space.definition import Space
from catalode.ml.storage.shelf import KeptModel
from catalode.report import scores
from catalode.workbench.jobs import runner, worker
from catalode.workbench.jobs.job import Job
from catalode.workbench.kit import blocks, files
from catalode.workbench.kit.frame import screen
from catalode.workbench.kit.tables import grid
from catalode.workbench.kit.waiting import action, filling
from catalode.workbench.kit.wording import option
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
    jobs = await visit.ask(lambda store: runner.listed(store, "screen", kept.version))
    job = next((it for it in jobs if it.id == visit.query.get("run")), None)
    if "run" in visit.query and job is None:
        blocks.problem(
            "That screen is no longer kept, or was made by an earlier model of this name."
        )
    if job and job.state == "done":
        await _candidates(visit, kept, model, job)
    elif job:
        follow(visit, job, ui.navigate.reload)
    form = blocks.stack()
    _earlier(visit, jobs)
    if visit.may_change:
        async with filling(form, "Reading the model's inputs…"):
            inputs = await visit.ask(lambda store: store.inputs(model))
            await _form(visit, kept, inputs, job)
    elif not jobs:
        text = "A screen ranks many candidate recipes. Those that curators run will show here."
        with blocks.empty("o_filter_alt", "No screen has been run", text):
            pass


async def _form(visit: Visit, kept: KeptModel, inputs: Inputs, earlier: Job | None) -> None:
    shown: Space | None = None

    def arguments(space: Space) -> dict[str, Any]:
        count = min(max(int(top.value or _LISTED), 1), _MOST_LISTED)
        settings = {"strategy": strategy_for(space), "top": count}
        return settings | ({"given": given.path.name} if given.path else {})

    def show_command() -> None:
        with command.clear():
            if shown:
                _command(kept, arguments(shown))

    def edited(space: Space | None) -> None:
        nonlocal shown
        shown = space
        show_command()

    async def run() -> None:
        space = await editor.space(form := editor.saved())
        settings, runs = arguments(space), given.path

        def start(store: Store) -> Job:
            content = {worker.SPACE: space.to_toml().encode(), _FORM: json.dumps(form).encode()}
            content |= {f"{worker.GIVEN}/{runs.name}": runs.read_bytes()} if runs else {}
            title, version = (
                f"Screening {', '.join(space.varied)}",
                store.model(kept.version).version,
            )
            return runner.start(store, "screen", version, title, settings, files=content)

        ui.navigate.to(visit.link(visit.path, run=(await visit.ask(start)).id))

    saved, runs = await visit.ask(lambda _: _as_it_was(visit, earlier)) if earlier else (None, None)
    lead = "Say what each input may be. The model ranks the combinations."
    with blocks.panel("Change it, and screen again" if earlier else "Set up a screen", lead):
        editor = SpaceEditor(visit, inputs, saved)
        given = GivenRuns(visit, show_command, runs)
        command = blocks.stack()
        with blocks.actions():
            first = earlier.arguments["top"] if earlier else _LISTED
            top = ui.number("Candidates to list", value=first, min=1, max=_MOST_LISTED, precision=0)
            top.on_value_change(show_command).style("width: 160px")
            editor.download_button()
            action("Run the screen", run)
    await editor.watch(edited)


def _as_it_was(visit: Visit, job: Job) -> tuple[dict[str, Any], Path | None]:
    """A screen's form, and a copy of the runs that it was adjusted to."""
    name = job.arguments.get("given")
    runs = Path(shutil.copy(job.folder / worker.GIVEN / name, visit.new_folder())) if name else None
    return json.loads((job.folder / _FORM).read_bytes()), runs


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
    options = [word for name, value in arguments.items() for word in option(name, value)]
    folder = parts.beside_store(kept.folder)
    blocks.command("screen", folder, FILE, *options, "--out", "candidates.csv")

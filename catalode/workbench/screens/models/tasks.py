"""The store's tasks, each with its rows, its models and the way to train another."""

import polars as pl
from nicegui import html, ui

from catalode.api.store import Store
from catalode.errors import unknown
from catalode.ml.recipe import MODELS
from catalode.ml.storage.shelf import KeptModel
from catalode.ml.storage.shelf import table as model_table
from catalode.report.scores import amount
from catalode.schema.collection import Collection
from catalode.snapshot.snapshot import Snapshot
from catalode.workbench.jobs import runner
from catalode.workbench.jobs.job import Job
from catalode.workbench.kit import blocks, files
from catalode.workbench.kit.frame import screen
from catalode.workbench.kit.tables import table
from catalode.workbench.kit.waiting import action, filling
from catalode.workbench.kit.wording import labelled, option
from catalode.workbench.screens.home import how_to_begin
from catalode.workbench.screens.models import parts
from catalode.workbench.screens.models.progress import follow
from catalode.workbench.visit import Visit

_OWN = ""


@screen("/models", "Models")
async def tasks(visit: Visit) -> None:
    blocks.title("Models", "A task says what is to be predicted, from what, and on which records.")
    owners = await task_owners(visit)
    if not owners:
        return
    parts.section_tabs(visit, "Tasks")
    trained = [it.task for it in await _trained(visit)]
    name = visit.query.get("task") or next(it for it in (*trained, *owners) if it in owners)
    if name not in owners and name not in trained:
        raise unknown("task", name, owners)
    with blocks.columns("230px minmax(0, 1fr)"):
        _task_list(visit, owners, trained, name)
        with blocks.stack():
            about, models = blocks.stack(), _Models(visit, name)
    await models.begin()
    with about, blocks.panel(name, owners[name].tasks[name].description if name in owners else ""):
        async with filling(blocks.stack(), "Gathering its rows…"):
            models.snapshot = await visit.ask(lambda store: store.snapshot(name, as_of=visit.as_of))
            _about(visit, models.snapshot)
    models.form.set_visibility(models.snapshot is not None)
    await models.list_them()


async def task_owners(visit: Visit) -> dict[str, Collection]:
    """Each task's collection. If there are none, the page says how to get one."""
    collections = await visit.ask(lambda store: store.collections() if store.exists else {})
    owners = {task: it for it in collections.values() for task in it.tasks}
    if not collections:
        how_to_begin(visit)
    elif not owners:
        text = "Write a query of the records to learn from, and save it as a task."
        with blocks.empty("o_insights", "There is no task yet", text):
            blocks.link_button("Open the SQL editor", "/sql")
    return owners


async def _trained(visit: Visit, task: str | None = None) -> list[KeptModel]:
    """At an earlier revision, those that learned from nothing later."""
    models = await visit.ask(lambda store: store.models(task))
    return [it for it in models if visit.as_of is None or it.revision <= visit.as_of]


def choose_method() -> ui.select:
    methods = {_OWN: "The task's own"} | {name: name for name in MODELS}
    return ui.select(methods, value=_OWN, label="Method")


def _task_list(
    visit: Visit, owners: dict[str, Collection], trained: list[str], current: str
) -> None:
    groups: dict[str, list[str]] = {"": []}
    for task in dict.fromkeys([*owners, *trained]):
        owner = owners[task].name if task in owners else "Not of this store"
        alone = task == owner and len(owners[task].tasks) == 1
        groups.setdefault("" if alone else owner, []).append(task)
    with ui.element("nav").classes("panel model-tasks"):
        for collection, names in groups.items():
            if collection:
                blocks.soft(collection)
            for name in names:
                with ui.link(target=visit.link("/models", task=name)) as link:
                    link.classes("current" * (name == current))
                    ui.label(name)
                    if count := trained.count(name):
                        blocks.soft(str(count)).tooltip("Trained models")


def _about(visit: Visit, snapshot: Snapshot) -> None:
    task, target = snapshot.task, snapshot.task.target
    if snapshot.simulated:
        blocks.notice(parts.SIMULATED)
    ui.label(
        f"It predicts {labelled(target.name, target.unit)}. Rows of one group "
        f"({snapshot.grouping}) are held out together, so that a score tells what to expect of "
        "new work."
    )
    blocks.tiles(
        {
            "rows": snapshot.data.height,
            "groups": snapshot.data["group"].n_unique(),
            "feature" + "s" * (len(task.features) > 1): len(task.features),
            "records left out": sum(snapshot.exclusions.values()),
        }
    )
    with parts.folded("Features, records left out, and the snapshot"):
        features = [
            (it.name, it.type, it.unit or "", it.role, snapshot.data[it.name].count())
            for it in task.features
        ]
        header = ["feature", "type", "unit", "role", "rows that state it"]
        table(pl.DataFrame(features, header, orient="row"))
        if reasons := list(snapshot.exclusions.items())[:20]:
            table(pl.DataFrame(reasons, ["left out because", "records"], orient="row"))
        as_of = option("as-of", visit.as_of)
        blocks.command("snapshot", task.name, "--out", f"{task.name}-snapshot", *as_of)
    with blocks.actions():
        parts.export(visit, f"{task.name}-rows", snapshot.data)
        name = f"{task.name}-snapshot"
        files.download_button(visit, "Download the snapshot", name, lambda _, it: snapshot.save(it))


class _Models:
    """A task's models, those on their way, and the form that trains another."""

    def __init__(self, visit: Visit, task: str) -> None:
        self.visit, self.task = visit, task
        self.snapshot: Snapshot | None = None
        with blocks.panel():
            with ui.element("header").classes("heading items-center"):
                html.h2("Trained models")
                self.export = blocks.actions()
            self.listing, self.jobs, self.form = blocks.stack(), blocks.stack(), blocks.stack()

    async def begin(self) -> None:
        await self.list_them()
        if self.visit.as_of is not None:
            return
        jobs = await self.visit.ask(lambda store: runner.listed(store, "train", self.task))
        with self.jobs:
            for job in reversed(jobs):
                if job.unsettled:
                    follow(self.visit, job, self.list_them)
        if self.visit.may_change:
            with self.form:
                with ui.element("div").classes("model-line"):
                    self.method = choose_method().on_value_change(self._show_command)
                    action("Train a model", self._train)
                    blocks.soft("The task's own is usually the most accurate. Ridge is quick.")
                self.command = blocks.stack()
            await self._show_command()

    async def list_them(self) -> None:
        models = await _trained(self.visit, self.task)
        self.export.clear()
        with self.listing.clear():
            if not models:
                blocks.soft("None has been trained yet.")
                return
            rows = pl.DataFrame(map(self._row, models))
            table(rows, {"model": lambda it: parts.model_address(it["model"])})
        with self.export:
            parts.export(self.visit, f"{self.task}-models", model_table(models))

    def _row(self, model: KeptModel) -> dict[str, str]:
        since = ""
        if self.snapshot and self.visit.as_of is None:
            since = ", unchanged" if self.snapshot.id == model.snapshot else ", changed since"
        return {
            "model": model.name,
            "method": model.method + " (simulated data)" * model.simulated,
            "MAE on unseen groups": amount(model.mae, model.unit),
            "baseline": amount(model.baseline_mae, None),
            "trained (UTC)": f"{model.time:%Y-%m-%d %H:%M}" + f", {model.who}" * bool(model.who),
            "records": f"revision {model.revision}{since}",
        }

    async def _show_command(self) -> None:
        out = await self.visit.ask(
            lambda store: store.models_folder / runner.next_name(store, self.task)
        )
        method = option("model", self.method.value or None)
        with self.command.clear():
            blocks.command("train", self.task, *method, "--out", parts.beside_store(out))

    async def _train(self) -> None:
        method = self.method.value or None

        def start(store: Store) -> Job:
            name = runner.next_name(store, self.task)
            title = f"Training {name}" + f" ({method})" * bool(method)
            return runner.start(store, "train", self.task, title, {"model": method}, name)

        job = await self.visit.ask(start)
        with self.jobs:
            follow(self.visit, job, self.list_them)
        await self._show_command()

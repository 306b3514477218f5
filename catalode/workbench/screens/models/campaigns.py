"""The store's campaigns, and starting one."""

import polars as pl
from nicegui import ui

from catalode.api.store import Store
from catalode.errors import unknown
from catalode.ml.inputs import Inputs
from catalode.workbench.kit import blocks
from catalode.workbench.kit.frame import screen
from catalode.workbench.kit.tables import table
from catalode.workbench.kit.waiting import action, filling
from catalode.workbench.kit.wording import option
from catalode.workbench.screens.models import parts
from catalode.workbench.screens.models.space import FILE, SpaceEditor
from catalode.workbench.screens.models.tasks import choose_method, task_owners
from catalode.workbench.visit import Visit

_ABOUT = (
    "A campaign suggests a round of experiments, takes their results back, and learns from them "
    "before the next round."
)
_NEW = "/models/campaigns/new"


@screen("/models/campaigns", "Models")
async def campaigns(visit: Visit) -> None:
    parts.only_at_present(visit)
    blocks.title("Models", _ABOUT)
    if not await task_owners(visit):
        return
    parts.section_tabs(visit, "Campaigns")
    rows = await visit.ask(_listing)
    if rows.height:
        with blocks.panel():
            table(rows, {"campaign": lambda it: f"/models/campaign/{it['campaign']}"})
            blocks.command("campaign", "status")
        with blocks.actions() as place:
            parts.export(visit, "campaigns", rows)
    else:
        text = "It needs a task, and the recipes that your lab could make."
        with blocks.empty("o_science", "There is no campaign yet", text):
            place = blocks.actions()
    if visit.may_change:
        with place:
            blocks.link_button("Start a campaign", _NEW)


@screen(_NEW, "Models")
async def new_campaign(visit: Visit) -> None:
    blocks.title("Start a campaign", _ABOUT)
    if not (owners := await task_owners(visit)):
        return
    if not visit.may_change:
        blocks.problem("Only a curator can start a campaign, at the latest revision.")
        return
    task = visit.query.get("task")
    with blocks.panel("What is to be improved?"), ui.element("div").classes("model-line"):
        if task and task not in owners:
            raise unknown("task", task, owners)
        choice = ui.select(list(owners), value=task or None, label="Task").style("width: 280px")
        choice.on_value_change(lambda it: ui.navigate.to(visit.link(_NEW, task=it.value)))
        blocks.soft(owners[task].tasks[task].description if task else "")
    if task:
        async with filling(blocks.stack(), "Reading the task's inputs…"):
            await _form(visit, task, await visit.ask(lambda store: store.inputs(task)))


async def _form(visit: Visit, task: str, inputs: Inputs) -> None:
    def show_command() -> None:
        model = option("model", method.value or None)
        with command.clear():
            blocks.command("campaign", "start", name.value, task, FILE, *model)

    async def start() -> None:
        space, model = await editor.space(), method.value or None
        made = await visit.ask(lambda it: it.campaign_start(name.value, task, space, model=model))
        ui.navigate.to(f"/models/campaign/{made.name}")

    if inputs.simulated:
        blocks.notice(parts.SIMULATED)
    with blocks.panel("What could the lab make?"):
        editor = SpaceEditor(visit, inputs)
        command = blocks.stack()
        with blocks.actions():
            name = ui.input("Name", value=f"{task}_campaign", on_change=show_command)
            method = choose_method().on_value_change(show_command).style("width: 190px")
            editor.download_button()
            action("Start the campaign", start)
    show_command()
    await editor.watch()


def _listing(store: Store) -> pl.DataFrame:
    return pl.DataFrame(
        {"campaign": it.name, "task": ", ".join(it.tasks)}
        | {"rounds": len(it.rounds), "experiments": len(it.experiments)}
        for it in map(store.campaign, store.campaigns())
    )

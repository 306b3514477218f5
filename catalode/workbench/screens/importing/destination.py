"""Where a file goes, and for a new collection its name, target and group."""

from collections.abc import Awaitable, Callable

from nicegui import ui

from catalode.curate.importing.destinations import Destination
from catalode.curate.importing.plan import Plan
from catalode.curate.importing.preview import Preview
from catalode.workbench.kit import blocks
from catalode.workbench.kit.wording import counted
from catalode.workbench.screens.importing.entry import Entry

Adjust = Callable[[Callable[[Plan], Plan]], Awaitable[None]]
_GUESSED, _NONE = " guessed", ""
"""Keys that no header can be."""


def show_destination(
    shown: Preview,
    places: list[Destination],
    send_to: Callable[[Destination], Awaitable[None]],
    adjust: Adjust,
) -> None:
    plan = shown.plan
    current = next(
        at
        for at, it in enumerate(places)
        if it.plan.new == plan.new and (plan.new or it.plan.collection == plan.collection)
    )
    with blocks.panel():
        with blocks.columns("repeat(4, 1fr)"):
            options = dict(enumerate(map(_label, places)))
            ui.select(options, label="Into", value=current).on_value_change(
                lambda it: send_to(places[it.value])
            )
            if plan.new:
                Entry("Name", plan.collection, lambda text: adjust(lambda it: it.named(text)))
                _task(shown, adjust)
            else:
                about = shown.collection.description if shown.collection else ""
                with ui.element("div").classes("about"):
                    ui.label(about).classes("ellipsis")
                    blocks.soft(_sentence(places[current].reason))
        if plan.new and shown.collection:
            blocks.soft(_about_task(shown))


def _label(place: Destination) -> str:
    if place.plan.new:
        return "A new collection"
    return place.plan.collection + " (built in)" * (not place.stored)


def _task(shown: Preview, adjust: Adjust) -> None:
    if not (shown.files and shown.collection):
        return
    read = [it for it in shown.files[0].columns if it.fate == "read"]
    task, fields = shown.task, shown.collection.columns
    numbers = {it.header: it.field_name for it in read if fields[str(it.field_name)].numeric}
    target = next((h for h, name in numbers.items() if task and name == task.target), None)
    ui.select(list(numbers), label="Target", value=target, with_input=True).on_value_change(
        lambda it: it.value and adjust(lambda plan: plan.with_target(it.value))
    )
    chosen = shown.plan.group
    guessed = f"{task.group or 'none'} (suggested)" if task and chosen is None else "As suggested"
    groups = {_GUESSED: guessed, _NONE: "None"}
    groups |= {it.header: it.header for it in read if it.header != target}
    group = ui.select(groups, label="Group", value=_GUESSED if chosen is None else chosen)
    group.on_value_change(
        lambda it: adjust(
            lambda plan: plan.changed(group=None if it.value == _GUESSED else it.value)
        )
    )


def _about_task(shown: Preview) -> str:
    task = shown.task
    if task is None:
        return "There is no task: that needs a column of numbers, and another to learn it from."
    fields = counted(len(task.features or ()), "field")
    together = f"of one {task.group}" if task.group else "with equal features"
    return (
        f"A model will learn {task.target} from {fields}: those of the roles recipe, condition and "
        f"property. To score it, rows {together} are held out together."
    )


def _sentence(text: str) -> str:
    return text and f"{text[0].upper()}{text[1:]}."

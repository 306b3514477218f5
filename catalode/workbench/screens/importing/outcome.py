"""What would become of the rows, the questions that are open, and where to go afterwards."""

from collections.abc import Awaitable, Callable

from nicegui import html, ui

from catalode.curate.importing.preview import Preview
from catalode.ingest.summary import Summary
from catalode.readers.doubts import Answer
from catalode.workbench.kit import blocks, changes
from catalode.workbench.kit.waiting import action
from catalode.workbench.kit.wording import counted
from catalode.workbench.screens.importing.destination import Adjust
from catalode.workbench.visit import Visit

_FATES = ("accepted", "quarantined", "duplicates", "skipped")
_MOST_LINES = 30


def show_outcome(
    shown: Preview,
    change: Adjust,
    set_keep: Callable[[bool], Awaitable[None]],
    store: Callable[[], Awaitable[None]],
) -> None:
    def answer_button(answer: Answer) -> ui.button:
        button = ui.button(answer.label, on_click=lambda: change(lambda it: it.answered(answer)))
        return button.props("outline dense padding='1px 10px'")

    plan, summary = shown.plan, shown.summary
    with ui.element("div").classes("causes"):
        for doubt in shown.doubts[:_MOST_LINES]:
            with ui.element("div").classes("notice question").props("role=alert"):
                ui.label(doubt.message)
                for answer in doubt.answers:
                    answer_button(answer)
        if shown.versions:
            with ui.element("div").classes("notice question"):
                ui.label(shown.about_versions)
                for answer in shown.versions:
                    answer_button(answer)
        if summary:
            _causes(summary)
    with ui.row(align_items="center").classes("no-wrap"):
        if summary:
            _counts(summary)
        elif shown.doubts:
            blocks.soft("The rows are counted once this is settled.")
        else:
            ui.spinner()
            blocks.soft(f"Checking all {sum(it.rows for it in shown.files):,} rows…")
        ui.space()
        if plan.has_choices and not plan.new:
            box = ui.checkbox("Read the next such file alike", value=plan.keep_mapping)
            box.props("dense").on_value_change(lambda it: set_keep(it.value))
        action("Import", store, "o_check").classes("store").set_enabled(summary is not None)


def _counts(summary: Summary) -> None:
    for fate in _FATES:
        count = getattr(summary, fate)
        with ui.element("div").classes(f"count {fate if count else 'none'}"):
            html.b(f"{count:,}")
            html.span(f" {fate}")


def _causes(summary: Summary) -> None:
    for cause in summary.causes[:_MOST_LINES]:
        text = f"{cause.count:,} {cause.what}: {cause.cause}. "
        if cause.what not in _FATES:  # A rule's name says what should hold, not what is wrong.
            text = f"{counted(cause.count, cause.what)} from the check “{cause.cause}”. "
        with ui.element("div"):
            html.b(text).classes(cause.what)
            html.span(f"Such as {cause.example}").classes("soft")
    if len(summary.causes) > _MOST_LINES:
        blocks.soft(f"There are {len(summary.causes) - _MOST_LINES:,} further causes.")


def show_stored(visit: Visit, shown: Preview, summary: Summary) -> None:
    name, revision = summary.collection, summary.revision or 0

    async def undo() -> None:
        undone = await changes.propose(
            visit,
            "Undo this import",
            lambda store, why, dry_run: store.revert(revision, why, dry_run),
            ["revert", revision],
        )
        if undone:
            with panel.clear():
                blocks.success("The import has been undone.")

    with blocks.panel() as panel:
        stored = f"Stored in {name}, as revision {revision}."
        blocks.success(stored if summary.changed else f"{name} holds all of this already.")
        blocks.tiles({fate: getattr(summary, fate) for fate in _FATES})
        with ui.element("div").classes("causes"):
            _causes(summary)
        with ui.row():
            blocks.link_button("See the records", visit.link(f"/records/{name}"), "o_table_rows")
            onward = {}
            if summary.quarantined:
                onward["Mend the quarantine"] = visit.link("/review/quarantine", collection=name)
            if shown.collection and shown.collection.tasks:
                task = (
                    name if name in shown.collection.tasks else next(iter(shown.collection.tasks))
                )
                onward["Train a model"] = visit.link("/models", task=task)
            for text, address in onward.items():
                blocks.link_button(text, address).props("outline")
            ui.space()
            if summary.changed:
                ui.button("Undo", icon="o_undo", on_click=undo).props("flat")
        blocks.command(*shown.plan.words())

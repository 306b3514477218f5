"""A job on a page: how far it has got, a way to cancel it, and why it failed."""

import time

from nicegui import ui

from catalode.workbench.jobs import runner
from catalode.workbench.jobs.job import Job
from catalode.workbench.kit import blocks
from catalode.workbench.kit.wording import without_commands
from catalode.workbench.screens.models.parts import Refresh
from catalode.workbench.visit import Visit

_EVERY_SECONDS = 0.5


def follow(visit: Visit, job: Job, when_done: Refresh) -> None:
    """Show a job until it is done. One that fails stays, until a curator dismisses it."""
    if job.id in (it.props.get("data-job") for it in ui.context.slot.children):
        return

    async def look() -> None:
        timer.deactivate()
        latest = await visit.ask(lambda _: runner.now(job.folder))
        if box.is_deleted:
            return
        if latest and latest.state != "done":
            show(latest)
            return
        box.set_visibility(False)
        if latest and (waiting := when_done()):
            await waiting

    def show(latest: Job) -> None:
        timer.active = latest.active
        doing.text, share = _doing(latest)
        bar.value = share or 0
        bar.props["indeterminate"] = share is None and latest.state == "running"
        bar.set_visibility(latest.active)
        why.text = without_commands(latest.message)
        why.set_visibility(latest.state == "failed")
        button.text = "Cancel" if latest.active else "Dismiss"

    async def end() -> None:
        if button.text == "Cancel":
            await visit.ask(lambda store: runner.cancel(store, job))
        else:
            await visit.ask(lambda store: runner.remove(store, job))
            box.set_visibility(False)

    with ui.element("div").classes("model-job") as box:
        box.props["data-job"] = job.id
        with ui.element("div").classes("heading"):
            with ui.element("div"):
                ui.label(job.title)
                doing = blocks.soft("")
            button = ui.button(on_click=end).props("flat")
            button.set_visibility(visit.may_change)
        bar = ui.linear_progress(show_value=False, size="6px").props("rounded")
        why = blocks.problem("")
    with ui.context.client.content:  # Within the box, it would be cancelled along with the box.
        timer = ui.timer(_EVERY_SECONDS, look)
    show(job)


def follow_latest(visit: Visit, jobs: list[Job], when_done: Refresh) -> None:
    """The newest of `jobs`, if it is under way or has failed."""
    if jobs and jobs[0].unsettled:
        follow(visit, jobs[0], when_done)


def _doing(job: Job) -> tuple[str, float | None]:
    """In words, and as a share where that is known."""
    if job.state == "waiting":
        return f"Waiting for its turn: {runner.AT_ONCE} jobs run at a time.", None
    if job.state != "running":
        return job.message if job.state == "cancelled" else f"Started by {job.who}. It failed.", 0
    minutes, seconds = divmod(int(time.time() - job.time), 60)
    since = f"Started by {job.who}, {minutes}:{seconds:02} ago. You can leave this page."
    if job.step is None or job.step.done == job.step.total:
        return f"Working. {since}", None
    description, done, total = job.step
    if total is None:
        return f"{description}: {done:,}. {since}", None
    return f"{description}: {done:,} of {total:,}. {since}", done / total

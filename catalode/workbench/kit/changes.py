"""Every change is previewed, given a reason, and then stored."""

from collections.abc import Callable, Sequence

from nicegui import ui

from catalode.api.store import Store
from catalode.db.history.diff import Change
from catalode.errors import CatalodeError
from catalode.workbench.kit import blocks
from catalode.workbench.kit.tables import grid
from catalode.workbench.visit import Visit

_SHOWN = 200
_NO_REASON_YET = "REASON"


async def propose(
    visit: Visit, title: str, make: Callable[[Store, str, bool], Change], words: Sequence[object]
) -> Change | None:
    """Show what `make(store, why, dry_run)` would do, and do it if the user agrees.

    `words` are those of the command that does the same, without `--why`.
    """
    preview = await visit.ask(lambda store: make(store, _NO_REASON_YET, True))

    async def store_it() -> None:
        if not button.enabled:
            return
        trouble.clear()
        try:
            with blocks.busy(button):
                change = await visit.ask(lambda store: make(store, why.value, False))
        except CatalodeError as error:
            with trouble:
                blocks.problem(error)
            return
        ui.notify(change.outcome, type="positive")
        dialog.submit(change)

    with blocks.dialog(title) as dialog:
        show_change(preview)
        why = ui.input("Reason, for the log").props("autofocus").on("keydown.enter", store_it)
        blocks.command(*words, "--why", _NO_REASON_YET)
        trouble = blocks.stack()
        with blocks.actions():
            ui.button("Cancel", on_click=dialog.close).props("flat")
            button = ui.button("Store the change", on_click=store_it)
    return await dialog


def show_change(change: Change) -> None:
    if change.diff.height:
        grid(change.diff.head(_SHOWN), height=260)
    if change.diff.height > _SHOWN:
        blocks.soft(f"These are the first {_SHOWN} of {change.diff.height:,} lines.")
    for line in change.summary:
        ui.label(line)

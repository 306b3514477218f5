"""What stands around every screen: the sections, the user, and the way that a refusal shows."""

from collections.abc import Awaitable, Callable
from typing import Any

from nicegui import ui
from starlette.requests import Request

from catalode.errors import CatalodeError
from catalode.workbench.access.refusals import FAULT
from catalode.workbench.kit import blocks
from catalode.workbench.visit import Visit

Screen = Callable[[Visit], Awaitable[None]]

_SECTIONS = {
    "Overview": ("/", "o_home"),
    "Import": ("/import", "o_upload_file"),
    "Records": ("/records", "o_table_rows"),
    "Review": ("/review", "o_fact_check"),
    "SQL": ("/sql", "o_terminal"),
    "Models": ("/models", "o_insights"),
}
_FOR_CURATORS = {"Import"}
_PATIENCE_SECONDS = 300
"""Longer than a page may have to wait for the store's file."""


def screen(route: str, section: str) -> Callable[[Screen], Screen]:
    """Serve what the decorated function builds at `route`, within one of the sections."""

    def register(build: Screen) -> Screen:
        @ui.page(route, title=f"{section} · Catalode", response_timeout=_PATIENCE_SECONDS)
        async def page(request: Request) -> None:
            ui.on_exception(_refusal)
            visit = Visit(request)
            content = ui.element("main").classes("screen")
            try:
                _sections(visit, section)
                with content:
                    _revision_banner(visit)
                    if section in _FOR_CURATORS and not visit.may_change:
                        ui.context.client.status_code = 403
                        raise CatalodeError("Only a curator can do this, at the latest revision.")
                    await build(visit)
            except CatalodeError as error:
                with content:
                    blocks.problem(error)

        return build

    return register


def _sections(visit: Visit, current: str) -> None:
    with ui.element("nav").classes("sections"):
        with ui.link(target="/").classes("brand"):
            ui.icon("hive")
            ui.label("Catalode")
        for name, (path, icon) in _SECTIONS.items():
            if name not in _FOR_CURATORS or visit.may_change:
                with ui.link(target=visit.link(path)).classes("current" * (name == current)):
                    ui.icon(icon)
                    ui.label(name)
        with ui.element("footer"):
            ui.label(visit.user.name)
            blocks.soft(visit.user.role)


def _revision_banner(visit: Visit) -> None:
    if visit.as_of is not None:
        with ui.row().classes("notice items-center"):
            ui.label(f"This is the store as it was at revision {visit.as_of}.")
            query: dict[str, Any] = {name: visit.query.getlist(name) for name in visit.query}
            ui.link("Back to the latest", visit.link(visit.path, **query | {"as_of": None}))


def _refusal(error: Exception) -> None:
    """A click that fails says why, and leaves the page as it is."""
    with blocks.dialog("That did not work") as dialog:
        blocks.problem(error if isinstance(error, CatalodeError) else FAULT)
        with blocks.actions():
            ui.button("Close", on_click=dialog.close)

"""A figure's points."""

from pathlib import Path

from nicegui import ui

from catalode.workbench.kit import blocks
from catalode.workbench.screens.papers.article import Proceed
from catalode.workbench.visit import Visit


async def show_figure(visit: Visit, path: Path, proceed: Proceed) -> None:
    project = visit.new_folder() / f"{path.stem}.tar"
    found = await visit.ask(lambda store: store.digitise(path, out=project))
    with blocks.panel("Points", f"{found.points.height:,} were found."):
        ui.button("Use these points", on_click=lambda: proceed(project, None, None))

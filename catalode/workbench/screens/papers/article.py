"""An article's tables."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from nicegui import ui

from catalode.workbench.kit import blocks
from catalode.workbench.visit import Visit

Proceed = Callable[[Path, str | int | None, dict[str, Any] | None], Awaitable[None]]
"""The next step of an import, which takes a file, its `table` and its `article` settings."""


async def show_article(visit: Visit, path: Path, proceed: Proceed) -> None:
    article = await visit.ask(lambda store: store.tables(path))
    with blocks.panel("Tables"), ui.row():
        for name in map(article.name_of, article.tables):
            ui.button(name, on_click=lambda it=name: proceed(path, it, None)).props("outline")

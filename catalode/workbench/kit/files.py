"""Files in and out. The browser gives bytes and a name, and never a path on the server."""

import shutil
from collections.abc import Awaitable, Callable
from pathlib import Path

from nicegui import events, ui

from catalode.api.store import Store
from catalode.errors import CatalodeError
from catalode.util import limits
from catalode.workbench.kit import blocks
from catalode.workbench.visit import Visit


def drop_zone(
    visit: Visit, text: str, take: Callable[[list[Path]], Awaitable[None]], several: bool = False
) -> ui.upload:
    """A place to drop or choose files. `take` gets them under their own names."""
    most = limits.upload_bytes(visit.user.role)

    async def arrived(upload: events.MultiUploadEventArguments) -> None:
        zone.reset()
        paths = [visit.new_folder() / (file.name or "file") for file in upload.files]
        for file, path in zip(upload.files, paths, strict=True):
            await file.save(path)
        await take(paths)

    def refused() -> None:
        raise CatalodeError(
            f"An upload may have {most // 10**6:,} MB at most. The command line takes larger files."
        )

    zone = ui.upload(
        label=text,
        multiple=several,
        auto_upload=True,
        max_total_size=most,
        on_multi_upload=arrived,
        on_rejected=refused,
    )
    return zone.classes("drop-zone").props("flat")


async def download(visit: Visit, name: str, write: Callable[[Store, Path], object]) -> None:
    """Send what `write(store, path)` puts at a path of this name. A folder goes as a zip."""

    def written(store: Store) -> Path:
        write(store, path)
        return Path(shutil.make_archive(str(path), "zip", path)) if path.is_dir() else path

    path = visit.new_folder() / Path(name).name
    visit.send(await visit.ask(written))


def download_button(
    visit: Visit, text: str, name: str, write: Callable[[Store, Path], object]
) -> ui.button:
    async def clicked() -> None:
        with blocks.busy(button):
            await download(visit, name, write)

    button = ui.button(text, icon="o_download", on_click=clicked).props("outline")
    return button


def export_button(visit: Visit, stem: str, write: Callable[[Store, Path], object]) -> ui.menu:
    """Offer a table in each of its formats. `write` takes the format from the path's suffix."""
    formats = {"CSV": "csv", "Excel": "xlsx", "Parquet": "parquet", "JSON": "json"}
    with ui.button("Export", icon="o_download").props("outline"), ui.menu() as menu:
        for text, suffix in formats.items():
            ui.menu_item(text, lambda it=suffix: download(visit, f"{stem}.{it}", write))
    return menu

"""The values that instruments' files give."""

from collections.abc import Sequence
from pathlib import Path

from catalode.workbench.kit import blocks
from catalode.workbench.kit.tables import grid
from catalode.workbench.visit import Visit


async def show_instrument(visit: Visit, paths: Sequence[Path]) -> None:
    kind = await visit.ask(lambda store: store.measurement_kind(paths[0]))
    found = await visit.ask(lambda store: store.measure_each(kind or "uvvis", *paths))
    with blocks.panel("Measurements"):
        grid(found.table)

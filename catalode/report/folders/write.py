"""A folder of tables and plots."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import polars as pl
from matplotlib.figure import Figure

from catalode.report.plots.colours import RED
from catalode.report.plots.style import label
from catalode.util.progress import track
from catalode.util.safe_write import output_folder
from catalode.util.table_export import dump_table

Part = pl.DataFrame | Figure | str


def write_folder(
    out: str | Path, main: str, parts: Iterable[tuple[str, Part]], caveats: Sequence[str] = ()
) -> None:
    """Write a table as NAME.csv, a text as NAME, and a plot as NAME.png with any caveats below.

    `main` is the file by which an earlier result of this kind is known, and may be replaced.
    """
    warning = "\n".join(caveats)
    with output_folder(out, main) as draft:
        every = chain(parts, [("caveats.txt", f"{warning}\n")] if warning else [])
        for name, part in track(every, "Making tables and plots"):
            if isinstance(part, pl.DataFrame):
                dump_table(part, draft / f"{name}.csv")
            elif isinstance(part, str):
                (draft / name).write_text(part, encoding="utf-8")
            else:
                if warning:
                    part.supxlabel(label(warning), fontsize=7, color=RED, wrap=True)
                part.savefig(draft / f"{name}.png")

"""The sheet that goes to the lab."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import polars as pl

from catalode.campaign.state import LINK, Campaign, Round, asked_for, unpack
from catalode.db.database import Database
from catalode.errors import CatalodeError
from catalode.mapping.entry_sheet import write_template
from catalode.ml.search.space.binding import typed
from catalode.ml.search.space.definition import Space
from catalode.schema.collection import Collection
from catalode.util.safe_write import check_output_file, output_folder
from catalode.util.table_export import dump_table

EXPERIMENT, FAILED, PURPOSE = "Experiment of the campaign", "Failed? (yes)", "Why it was chosen"
_MOST_POINTS = 9


def check_sheet_name(path: Path) -> None:
    if path.suffix.lower() != ".xlsx":
        raise CatalodeError(f"{path}: the lab's sheet is a workbook, so end its name in .xlsx.")
    check_output_file(path, "entry sheet")


def write_sheet(collection: Collection, campaign: str, frozen: Round, path: Path) -> None:
    write_template(collection, path, sheet_rows(collection, campaign, frozen))


def sheet_rows(collection: Collection, campaign: str, frozen: Round) -> pl.DataFrame:
    """A row for each experiment, or for each of a few points of its sweep.

    Passive fields stay empty, since they are to be measured. So do predictions, which would sway.
    """
    ids = pl.Series(EXPERIMENT, [it.id for it in frozen.experiments])
    rows = asked_for(frozen.experiments).with_columns(
        ids,
        pl.lit(None, pl.String).alias(FAILED),
        pl.Series(PURPOSE, [it.purpose for it in frozen.experiments]),
        ids.alias(LINK),
        reference=pl.lit(f"campaign {campaign}, round {frozen.number}"),
    )
    label = pl.col(EXPERIMENT)
    if (space := Space.from_toml(frozen.space)).sweep:
        points = typed(space.sweep_points(), collection.columns)
        if points.width == 1 and points.dtypes[0].is_numeric() and points.height > _MOST_POINTS:
            points = points[np.linspace(0, points.height - 1, _MOST_POINTS).round().astype(int)]
        rows = rows.join(points, how="cross", maintain_order="left_right")
        label = pl.format("{}-{}", label, pl.int_range(1, pl.len() + 1).over(EXPERIMENT))
    for name in collection.key:
        if name not in rows and collection.columns[name].type == "text":
            rows = rows.with_columns(label.alias(name))
    return rows


def export(database: Database, name: str, number: int | None, out: Path) -> None:
    with database.read() as reader:
        campaign = Campaign.load(reader, name)
        frozen, collection = campaign.round(number), reader.collection(campaign.collection)
        packed = [reader.file(sha256) for sha256 in frozen.models]
    with output_folder(out, "sheet.xlsx") as draft:
        write_sheet(collection, name, frozen, draft / "sheet.xlsx")
        dump_table(frozen.table(), draft / "predictions.csv")
        (draft / "space.toml").write_text(frozen.space, encoding="utf-8")
        for task, content in zip(campaign.tasks, packed, strict=False):
            unpack(content).save(draft / task)

"""Spreadsheet damage that no single cell shows. Each sign is a reason to look, not a verdict."""

from collections.abc import Iterator

import polars as pl

from catalode.schema.collection import Collection
from catalode.schema.field import Field

DRAGGED, SORTED, PASTED = SIGNS = (
    "drag-filled series",
    "sorted on its own",
    "pasted across papers",
)
DAMAGE = pl.Schema(
    {
        "sign": pl.String(),
        "field": pl.String(),
        "source_id": pl.Int64(),
        "first_row": pl.Int64(),
        "last_row": pl.Int64(),
        "record_ids": pl.List(pl.Int64),
        "detail": pl.String(),
    }
)
_SERIES_ROWS = 6
_SORTED_VALUES, _SORTED_PAPERS = 8, 4
_PASTED_SHARE, _PASTED_PAPERS = 0.5, 5

_VALUE, _PAPERS = pl.col("value"), pl.col("paper").drop_nulls().n_unique()


def damage(collection: Collection, records: pl.DataFrame) -> pl.DataFrame:
    """A line for each stretch of a source that shows a sign. `records` hold given values only."""
    records = records.sort("source_id", "source_row")
    cited = [name for name in ("doi", "reference") if name in records]
    paper = pl.coalesce(*cited, pl.lit(None, pl.String))
    found = [DAMAGE.to_frame()]
    for name, field in collection.given.items():
        cells = records.select("record_id", "source_id", "source_row", value=name, paper=paper)
        found += [
            stretches.with_columns(sign=pl.lit(sign), field=pl.lit(name)).select(DAMAGE.names())
            for sign, stretches in _signs(field, cells.drop_nulls("value"))
        ]
    return pl.concat(found)


def _signs(field: Field, cells: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    if field.type in ("doi", "formula"):  # Dragging text counts its last number up.
        number = _VALUE.str.extract(r"(\d{1,15})$").cast(pl.Float64)
        stem = _VALUE.str.replace(r"\d{1,15}$", "")
        yield DRAGGED, _dragged(cells, (number.diff() == 1) & (stem == stem.shift()))
    if not field.numeric or field.role == "meta":
        return
    step = _VALUE.diff().cast(pl.Float64).round_sig_figs(9)
    # A condition may well be swept in even steps, but a measurement never comes out so.
    measured = field.role in ("outcome", "property")
    even = (step != 0) & ((step == step.shift()) | (step == step.shift(-1)))
    yield DRAGGED, _dragged(cells, even if measured else step == 1, step)
    for direction in (1, -1):
        yield SORTED, _sorted(cells, step * direction >= 0)
    yield PASTED, _pasted(cells, measured)


def _dragged(cells: pl.DataFrame, continues: pl.Expr, step: pl.Expr | None = None) -> pl.DataFrame:
    adjacent = continues & (pl.col("source_row").diff() == 1)
    one_step = pl.lit(True) if step is None else pl.col("step").slice(1).n_unique() == 1
    runs = _runs(cells if step is None else cells.with_columns(step=step), adjacent)
    detail = pl.format("{} rows count from {} to {}", pl.len(), _VALUE.first(), _VALUE.last())
    return _stretches(runs, "run", (pl.len() >= _SERIES_ROWS) & one_step, detail)


def _sorted(cells: pl.DataFrame, continues: pl.Expr) -> pl.DataFrame:
    """Sorting a whole table shuffles its papers. Sorting one column leaves each in a block."""
    in_blocks = pl.col("paper").rle_id().n_unique() <= 1.2 * _PAPERS
    varies_within = pl.struct("paper", "value").n_unique() > _PAPERS
    long = (_VALUE.n_unique() >= _SORTED_VALUES) & (_PAPERS >= _SORTED_PAPERS)
    detail = pl.format(
        "runs in order from {} to {} across {} papers", _VALUE.first(), _VALUE.last(), _PAPERS
    )
    return _stretches(_runs(cells, continues), "run", long & in_blocks & varies_within, detail)


def _pasted(cells: pl.DataFrame, measured: bool) -> pl.DataFrame:
    """Many papers do choose the same round condition, and zero means none."""
    chosen = (_VALUE.first() == 0) if measured else (_VALUE.first() % 1 == 0)
    cells = cells.with_columns(total=pl.len().over("source_id"))
    common = (pl.len() >= _PASTED_SHARE * pl.col("total").first()) & (_PAPERS >= _PASTED_PAPERS)
    counts = (pl.len(), pl.col("total").first(), _VALUE.first(), _PAPERS)
    detail = pl.format("{} of {} values are {}, in {} papers", *counts)
    return _stretches(cells.with_columns(same=_VALUE), "same", common & ~chosen, detail)


def _runs(cells: pl.DataFrame, continues: pl.Expr) -> pl.DataFrame:
    return cells.with_columns(run=(~continues.fill_null(False)).cum_sum())


def _stretches(cells: pl.DataFrame, by: str, suspect: pl.Expr, detail: pl.Expr) -> pl.DataFrame:
    long_enough = cells.filter(pl.len().over("source_id", by) >= _PASTED_PAPERS)
    return (
        long_enough.group_by("source_id", by, maintain_order=True)
        .agg(
            first_row=pl.col("source_row").first(),
            last_row=pl.col("source_row").last(),
            record_ids="record_id",
            detail=detail,
            suspect=suspect,
        )
        .filter("suspect")
    )

"""The selected rows for an export, in slices, so that a large collection is never held whole."""

from collections.abc import Iterator

import polars as pl

from catalode.db.browse.filters import Selection
from catalode.db.reader import ReadSession
from catalode.util.sql_sandbox import quote

_SLICE_CELLS = 2_000_000


def slices(reader: ReadSession, selection: Selection) -> Iterator[pl.DataFrame]:
    """There is always one, if only to give the columns."""
    relation = selection.relation
    if not relation.is_collection:
        yield reader.frame(selection.query)
        return
    ids = reader.frame(f"SELECT record_id {selection.rows()}{selection.order}")
    sql = f"FROM {quote(relation.name)} WHERE record_id IN (FROM _ids)"
    size = _SLICE_CELLS // len(relation.columns)
    for start in range(0, ids.height or 1, size):
        part = ids.slice(start, size)
        yield part.join(reader.frame(sql, _ids=part), "record_id", maintain_order="left")

"""Comparing two versions of a file: which new line is which old one, and which cells differ."""

import polars as pl

from catalode.ingest.duplicates import with_bounds
from catalode.ingest.sources import StoredSource
from catalode.schema.collection import Collection

OLD = "_old_line"


def paired(old: StoredSource, new: StoredSource) -> pl.DataFrame:
    """The `OLD` line of each new line that has one. Lines that are alike pair off in order."""
    collection, olds, news = new.reading.collection, _lines(old), _lines(new)
    pairs = [pl.DataFrame(schema={OLD: pl.Int64, "line": pl.Int64})]
    for same in _likenesses(collection, olds, news):
        if olds.is_empty() or news.is_empty():
            break
        before, after = (
            side.filter(pl.any_horizontal(pl.col(same).is_not_null())).select(
                "line", *same, _n=pl.int_range(pl.len()).over(same)
            )
            for side in (olds, news)
        )
        found = before.rename({"line": OLD}).join(after, [*same, "_n"], nulls_equal=True)
        pairs.append(found.select(OLD, "line"))
        olds = olds.join(found, left_on="line", right_on=OLD, how="anti")
        news = news.join(found, "line", "anti")
        if same == collection.key:  # Another key is another record.
            olds = olds.filter(pl.any_horizontal(pl.col(same).is_null()))
    return pl.concat(pairs)


def changed_cells(old: StoredSource, new: StoredSource, pairs: pl.DataFrame) -> pl.DataFrame:
    """`pairs`, once for each `field` whose value, bounds or fault the new file has changed."""
    was, now = values_at(old, pairs[OLD]), values_at(new, pairs["line"])
    by_value = (
        pairs.filter(was[name].ne_missing(now[name])).with_columns(field=pl.lit(name))
        for name in new.reading.collection.given
    )
    before = pairs.join(_remarks(old), left_on=OLD, right_on="line")
    after = pairs.join(_remarks(new), "line")
    by_remark = (
        one.join(other, ["line", "field", "text"], "anti").drop("text")
        for one, other in ((before, after), (after, before))
    )
    return pl.concat([*by_value, *by_remark]).unique()


def values_at(kept: StoredSource, lines: pl.Series) -> pl.DataFrame:
    """What a source gives on each of these lines."""
    return lines.to_frame("line").join(_lines(kept), "line", maintain_order="left")


def _likenesses(collection: Collection, old: pl.DataFrame, new: pl.DataFrame) -> list[list[str]]:
    """The fields on which two lines may agree, the surest sign first: everything, the key, the
    fields that both files give, all but one of those, and the recipe and conditions."""
    shared = [name for name in collection.given if old[name].count() and new[name].count()]
    experiment = [
        name
        for name in shared
        if name in collection.identity or collection.columns[name].role in ("recipe", "condition")
    ]
    # A changed result is likelier than an equal result of a changed experiment.
    changeable = sorted(shared, key=experiment.__contains__) if len(shared) > 2 else []
    ways = [
        [*collection.given, "_bounds"],
        collection.key if set(collection.key) <= set(shared) else [],
        shared,
        *([name for name in shared if name != other] for other in changeable),
        experiment,
    ]
    return [fields for fields in ways if fields]


def _lines(kept: StoredSource) -> pl.DataFrame:
    """A reading's values with every given field, so that two readings can be compared."""
    values = with_bounds(kept, kept.reading.batch.values)
    given = kept.reading.collection.given
    return values.with_columns(
        pl.lit(None, f.dtype).alias(n) for n, f in given.items() if n not in values
    )


def _remarks(kept: StoredSource) -> pl.DataFrame:
    """By line and field, what a cell says beside its value: its bounds, or why it is unread."""
    batch = kept.reading.batch
    text = pl.concat_str(pl.exclude("line").cast(pl.String).fill_null(""), separator=" ")
    parts = (batch.qualifiers, batch.findings.drop_nulls("field"))
    return pl.concat(part.select("line", "field", text=text) for part in parts)

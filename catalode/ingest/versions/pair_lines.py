"""Comparing two versions of a file: which new line is which old one."""

import re
from collections.abc import Iterator
from enum import IntEnum

import polars as pl

from catalode.db.reader import ReadSession
from catalode.ingest.duplicates.likeness import pair_off
from catalode.ingest.duplicates.unused_columns import UnusedColumns, compared
from catalode.ingest.sources import StoredSource
from catalode.schema.collection import Collection

OLD = "_old_line"
_CITATION = ("doi", "reference", "figure")
_NOTES = re.compile(r"(?i)note|comment|remark|descri")


class Likeness(IntEnum):
    """What two paired lines have in common."""

    IDENTICAL = 0
    EQUAL = 1
    """All that both files give."""
    RESULTS = 2
    """Several results, or the key, so that one is surely an edit of the other."""
    EXPERIMENT = 3
    """So little that one may as well be a repeat of the other's experiment."""


def paired(reader: ReadSession, old: StoredSource, new: StoredSource) -> pl.DataFrame:
    """The `OLD` line of each new line that has one, with their `likeness`."""
    collection, unused = new.reading.collection, UnusedColumns(reader)
    extra = unused.shared(old.source_id, new.source_id)
    olds, news = (unused.cells(it.source_id, extra, it.lines) for it in (old, new))
    olds = olds.rename({"line": OLD})
    pairs = [pl.DataFrame(schema={OLD: pl.Int64, "line": pl.Int64, "likeness": pl.Int32})]
    for same, likeness in list(_likenesses(collection, olds, news, extra)):
        if olds.is_empty() or news.is_empty():
            break
        if same:
            before, after = (
                side.filter(pl.any_horizontal(pl.col(same).is_not_null())).select(line, *same)
                for side, line in ((olds, OLD), (news, "line"))
            )
            found = pair_off(before, after, same, evenly=likeness > Likeness.EQUAL)
            pairs.append(found.with_columns(likeness=int(likeness)))
            olds = olds.join(found, OLD, "anti", maintain_order="left")
            news = news.join(found, "line", "anti", maintain_order="left")
        if same and same == collection.key:  # Another key is another record.
            olds = olds.filter(pl.any_horizontal(pl.col(same).is_null()))
    return pl.concat(pairs).with_columns(edited=pl.col("likeness") > int(Likeness.EQUAL))


def _likenesses(
    collection: Collection, old: pl.DataFrame, new: pl.DataFrame, extra: list[str]
) -> Iterator[tuple[list[str], Likeness]]:
    """The columns in which two lines may agree, and how alike that makes them.

    The surest sign comes first: everything, what both files give, the key, all but one column, and
    the experiment. What names the sample is always among them.
    """
    fields = collection.columns
    shared = [name for name in collection.given if old[name].count() and new[name].count()]
    columns = {name: [name] for name in shared} | {f" {n}": compared([n]) for n in extra}

    def all_but(*names: str) -> list[str]:
        return [part for name, parts in columns.items() if name not in names for part in parts]

    yield [*collection.given, "_bounds", *compared(extra)], Likeness.IDENTICAL
    yield [*all_but(), "_bounds"], Likeness.EQUAL
    yield (collection.key if set(collection.key) <= set(shared) else []), Likeness.RESULTS

    sample = [n for n in shared if fields[n].role == "recipe" or fields[n].type == "formula"]
    words = [n for n in columns if n not in shared or not fields[n].numeric]
    words = [n for n in words if not _NOTES.search(n) and n not in collection.with_role("outcome")]
    names = [n for n in words if n not in _CITATION]
    labels = [n for n in names if _labels_rows(old, columns[n]) and _labels_rows(new, columns[n])]
    sample = [*(sample or [n for n in names if n in shared][:1]), *labels]
    setting = [n for n in shared if n in collection.identity or fields[n].role == "condition"]
    results = [n for n in shared if n not in (*sample, *setting) and fields[n].numeric]
    remarks = [n for n in columns if n not in shared and n not in sample]
    yield all_but(), Likeness.RESULTS
    # A changed result is likelier than an equal result of a changed experiment.
    for name in sorted(columns, key=lambda name: (name not in results, name in setting)):
        telling = len(columns) > (2 if results or name not in setting else 4)
        if telling and name not in sample and name not in remarks:
            yield all_but(name), Likeness.RESULTS if len(results) > 1 else Likeness.EXPERIMENT
    if remarks and results:
        yield all_but(*remarks), Likeness.RESULTS if len(results) > 1 else Likeness.EXPERIMENT
    if sample or setting:
        experiment = {*sample, *setting, *words}
        yield all_but(*(n for n in columns if n not in experiment)), Likeness.EXPERIMENT


def _labels_rows(lines: pl.DataFrame, parts: list[str]) -> bool:
    """A column of names or numbers has a short one, and another, in every row."""
    rows = lines.unique("source_row").select(
        pl.coalesce(pl.col(parts).cast(pl.String)).alias("text")
    )["text"]
    return not rows.has_nulls() and rows.is_unique().all() and not rows.str.contains(" .* ").any()

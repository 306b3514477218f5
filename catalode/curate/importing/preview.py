"""What a plan would do, with a question in the place of each refusal."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace

import polars as pl

from catalode.curate.importing.arrange import Arranged, arrange, contents, read_tables
from catalode.curate.importing.columns import ColumnView, Describer
from catalode.curate.importing.plan import Plan
from catalode.db.database import Database
from catalode.errors import CatalodeError, Forbidden
from catalode.ingest.install_collection import bundle_of
from catalode.ingest.summary import Summary
from catalode.ingest.versions.recognise import replace_or_add
from catalode.mapping.normalise import attempt
from catalode.mapping.offered_conditions import Offer, offered
from catalode.mapping.parsed_file import ParsedFile, ReadOptions
from catalode.readers import archives
from catalode.readers.doubts import Answer, Doubt, Unsettled, doubts_of, without_options
from catalode.readers.notation.decimals import Decimals
from catalode.readers.notation.missing import as_text
from catalode.readers.table import Table
from catalode.readers.tables.workbook import sheet_names
from catalode.schema.collection import Collection
from catalode.schema.task import Task

QUICK_CELLS = 100_000
"""A quick preview of larger files looks at this many of their cells, and counts nothing."""
_SHOWN_ROWS, _FEWEST_ROWS, _SHOWN_CONFLICTS = 30, 300, 5
_OFFER = "The caption or footnotes offer"


@dataclass(frozen=True)
class FileView:
    name: str
    """With its sheet or table."""
    rows: int
    cells: pl.DataFrame
    """The first rows as typed. The first column has their numbers."""
    sheet: str | None
    header_rows: range | None
    decimal: str | None
    """The mark that the file's numbers show."""
    encoding: str | None
    """Where it is text, and not UTF-8."""
    has_structures: bool
    columns: list[ColumnView] = field(default_factory=list)


@dataclass
class Preview:
    """It can be stored once it has a `summary`, which it has when no doubt is left."""

    plan: Plan
    sheets: list[str] = field(default_factory=list)
    """Those of the workbooks."""
    files: list[FileView] = field(default_factory=list)
    collection: Collection | None = None
    """As it would then be."""
    doubts: list[Doubt] = field(default_factory=list)
    unreadable: str = ""
    """Why, if the file gives no table and no setting would help."""
    summary: Summary | None = None
    notes: list[str] = field(default_factory=list)
    """The summary's notices, without what they say of columns and of the command line."""
    offers: dict[str, Offer] = field(default_factory=dict)
    """By field, the conditions in an article's caption and footnotes, for `Plan.accepting`."""

    @property
    def complete(self) -> bool:
        """False for the quick preview of a large file, whose rows are still to be counted."""
        return bool(self.summary or self.doubts)

    @property
    def task(self) -> Task | None:
        """That of a new collection."""
        drafted = self.collection if self.plan.new else None
        return drafted.tasks.get(drafted.name) if drafted else None

    @property
    def about_versions(self) -> str:
        if self.summary and (replaced := self.summary.replaced):
            tally = ", ".join(f"{replaced[n]:,} {n}" for n in ("added", "changed", "removed"))
            conflicts = "".join(f" {text}" for text in replaced["conflicts"][:_SHOWN_CONFLICTS])
            return f"It takes the place of the stored version. Records: {tally}.{conflicts}"
        if self.plan.replace:
            return "It is to take the place of the stored version."
        return "It resembles a stored file, which stays as it is."

    @property
    def versions(self) -> list[Answer]:
        """Where a stored file resembles this one, the other way: to replace it, or keep both."""
        summary, plan = self.summary, self.plan
        old = plan.replace or (summary and (summary.resembles or plan.beside))
        if not isinstance(old, int):
            return []
        replacing, keeping = replace_or_add(old)
        return (
            [keeping] if plan.replace or (summary and summary.replaced) else self._usable(replacing)
        )

    def _usable(self, *answers: Answer) -> list[Answer]:
        """One source is replaced by one file."""
        return [it for it in answers if it.setting != "replace" or len(self.files) == 1]


def preview(database: Database, plan: Plan, quick: bool) -> Preview:
    shown = Preview(plan)
    try:
        shown.sheets = plan.once("sheets", None, lambda: _sheets(plan))
        _look(database, arrange(database, plan), shown, quick)
    except CatalodeError as error:
        if isinstance(error, Forbidden) or str(database.path) in str(error):
            raise  # The store is at fault, and no answer about the file would help.
        shown.doubts += doubts_of(error)
        shown.files = shown.files or [_view(table) for table in _as_far_as_read(database, plan)]
        hope = shown.files or plan.reading != ReadOptions() or shown.doubts[0].answers
        if not hope and without_options(error) == str(error):
            shown.unreadable = str(error)
    shown.doubts = [
        Doubt(without_options(it.message) or it.message, shown._usable(*it.answers), it.column)
        for it in Unsettled(*shown.doubts).doubts
    ]
    return shown


def _look(database: Database, arranged: Arranged, shown: Preview, quick: bool) -> None:
    collection = shown.collection = arranged.bundle.collection
    cells = sum(table.frame.height * table.frame.width for table, _ in arranged.files)
    in_part = quick and cells > QUICK_CELLS
    readings, told = [], set()
    for whole, mapping in arranged.files:
        most = max(QUICK_CELLS * whole.frame.height // cells, _FEWEST_ROWS) if in_part else None
        table = whole.head(most) if most else whole
        tried = attempt(table, collection, mapping)
        columns = Describer(arranged, table, mapping, tried.batch).columns()
        shown.files.append(replace(_view(whole, collection), columns=columns))
        shown.doubts += [] if in_part else tried.doubts
        shown.offers |= offered(table, collection, mapping) if table.context else {}
        told |= set(tried.of_columns)
        readings.append(ParsedFile(collection, table, mapping, tried.batch))
    # A new role has the collection's tasks and records checked again, which takes a while.
    slow = in_part or (quick and arranged.before and arranged.plan.choices.roles)
    if not (slow or shown.doubts):
        shown.summary = arranged.store(database, readings, dry_run=True)
        notes = (it for it in shown.summary.notices if it not in told and _OFFER not in it)
        shown.notes = list(filter(None, dict.fromkeys(map(without_options, notes))))


def _sheets(plan: Plan) -> list[str]:
    books = (sheet_names(*archives.gunzip(*content)) for content in contents(plan))
    return list(dict.fromkeys(name for names in books for name in names))


def _as_far_as_read(database: Database, plan: Plan) -> list[Table]:
    """A file whose header is not found is shown with all its rows, so that one can be chosen."""
    for each in (plan, plan.read_with(header_row=0)):
        with suppress(CatalodeError):
            bundle = None if plan.new else bundle_of(database, plan.collection)
            return [table for table, _ in read_tables(each, bundle)]
    return []


def _view(table: Table, collection: Collection | None = None) -> FileView:
    top = table.head(_SHOWN_ROWS)
    cells = [
        it.clear(len(it)) if collection and collection.is_private(it.name) else as_text(it)
        for it in top.frame
    ]
    return FileView(
        table.where(),
        table.frame.height,
        pl.DataFrame([top.rows.alias(" "), *cells]),  # No header is only a space.
        table.sheet,
        table.header_rows,
        Decimals(top.frame).shown,
        table.encoding,
        "structures" in table.related,
    )

"""An xlsx entry sheet for a collection, with units, drop-downs and help. It ingests as it is."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import polars as pl

from catalode.errors import CatalodeError
from catalode.schema.collection import Collection
from catalode.schema.field import Field
from catalode.util.safe_write import output_file
from catalode.util.table_export import add_sheet, workbook

_CHECKED_ROWS = 5000
_FROZEN_COLUMNS = 2
# Excel's limits for the texts of a data validation.
_LONGEST_TITLE, _LONGEST_MESSAGE = 32, 255
_HOW_TO_TYPE = {
    "number": "A number. 1.2 ± 0.1, <0.5, ~3 and 3 to 5 are understood, as is another unit",
    "integer": "A whole number",
    "boolean": "yes or no",
    "date": "A date, such as 2024-05-31",
    "text": "Any text",
    "category": "A short term",
    "formula": "A formula, such as LaNi4.7Al0.3 or 5 wt% Ni/CeO2",
    "composition": "A formula, such as Fe0.5Ti0.5",
    "amounts": "Names and amounts, such as Mo=0.7, Rb=1",
    "doi": "A DOI, such as 10.1000/abc123",
}


def write_template(
    collection: Collection, path: str | Path, rows: pl.DataFrame | None = None
) -> None:
    """`rows` pre-fill the sheet. Their columns that are no fields come first."""
    if Path(path).suffix.lower() != ".xlsx":
        raise CatalodeError(f"{path}: an entry sheet is a workbook, so end its name in .xlsx.")
    fields = collection.given
    rows = pl.DataFrame() if rows is None else rows
    empty = pl.Series(dtype=pl.String).extend_constant(None, rows.height)
    cells = {
        _header(name, field): rows.get_column(name, default=empty) for name, field in fields.items()
    }
    extra = {column.name: column for column in rows if column.name not in fields}
    with output_file(path, "entry sheet", ".xlsx") as draft, workbook(draft) as book:
        sheet = add_sheet(book, "records", pl.DataFrame(extra | cells))
        sheet.freeze_panes(1, min(len(extra), _FROZEN_COLUMNS))
        guide = add_sheet(book, "help", _help(collection))
        guide.autofit(600)
        terms = book.add_worksheet("terms")
        terms.hide()
        as_text = book.add_format({"num_format": "@"})  # or 3-5 becomes a date, and 007 a 7
        styles = {
            required: book.add_format({"bold": True, "bottom": 1, "bg_color": colour})
            for required, colour in ((True, "#FCE4B6"), (False, "#E8EEF4"))
        }
        for at, (name, field) in enumerate(fields.items(), start=len(extra)):
            header = _header(name, field)
            sheet.write_string(0, at, header, styles[field.required])
            plain = field.numeric or field.type in ("date", "boolean")
            sheet.set_column(at, at, max(len(header) + 3, 12), None if plain else as_text)
            for down, term in enumerate(_terms(field)):
                terms.write_string(down, at, term)
            prompt = {
                "input_title": name[:_LONGEST_TITLE],
                "input_message": _advice(collection, name)[:_LONGEST_MESSAGE],
            }
            sheet.data_validation(
                1, at, rows.height + _CHECKED_ROWS, at, _check(field, at) | prompt
            )


def _header(name: str, field: Field) -> str:
    return f"{name} ({field.unit})" if field.unit else name


def _terms(field: Field) -> list[str]:
    return ["yes", "no"] if field.type == "boolean" else list(field.vocabulary)


def _check(field: Field, column: int) -> dict[str, Any]:
    """Only a closed list refuses a cell, since a range or another unit is text to a spreadsheet."""
    from xlsxwriter.utility import xl_range_abs

    if terms := _terms(field):
        source = f"=terms!{xl_range_abs(0, column, len(terms) - 1, column)}"
        return {"validate": "list", "source": source, "show_error": field.closed}
    if field.range:
        low, high = (max(min(end, 1e300), -1e300) for end in field.range)
        return {
            "validate": "custom",
            "value": _range_formula(column, low, high),
            "error_type": "warning",
            "error_message": f"Ingest takes only values {_span(field.range)}.",
        }
    return {"validate": "any"}


def _range_formula(column: int, low: float, high: float) -> str:
    from xlsxwriter.utility import xl_rowcol_to_cell

    cell = xl_rowcol_to_cell(1, column)
    return f"=OR(ISTEXT({cell}),AND({cell}>={low:G},{cell}<={high:G}))"


def _span(limits: tuple[float, float]) -> str:
    low, high = limits
    if math.isinf(low) or math.isinf(high):
        return f"at least {low:g}" if math.isinf(high) else f"at most {high:g}"
    return f"from {low:g} to {high:g}"


def _advice(collection: Collection, name: str) -> str:
    field = collection.given[name]
    sentences = [
        field.description.rstrip("."),
        "Required" if field.required else "",
        "Computed if left empty" if name in collection.fillable else "",
        f"Usually {_span(field.plausible)}" if field.plausible else "",
        "One of the list" if field.closed else _HOW_TO_TYPE[field.type],
    ]
    return " ".join(f"{sentence}." for sentence in sentences if sentence)


def _help(collection: Collection) -> pl.DataFrame:
    rows = [
        (name, field.unit, _advice(collection, name), ", ".join(field.vocabulary) or None)
        for name, field in collection.given.items()
    ]
    schema = dict.fromkeys(("Column", "In", "What to enter", "Terms"), pl.String)
    return pl.DataFrame(rows, schema, orient="row")

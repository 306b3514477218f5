"""Each column of a file as a preview shows it: its field, unit and role, why, and a few cells."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Literal

import polars as pl

from catalode.curate.importing.arrange import Arranged
from catalode.mapping.cells.numbers import PURE_NUMBER
from catalode.mapping.cells.wrong_unit import mistaken_for
from catalode.mapping.choices import fields_by_column
from catalode.mapping.draft.chosen import CHOSEN
from catalode.mapping.draft.definition import LAYOUT_OF
from catalode.mapping.draft.guess import Guess
from catalode.mapping.from_reader import with_stated
from catalode.mapping.headers.infer import Inferred
from catalode.mapping.headers.likeness import Likenesses
from catalode.mapping.headers.match_columns import AUTOMATIC, is_computed, likely_fields
from catalode.mapping.headers.meaning import Names, outlets, stated_unit
from catalode.mapping.headers.recognise_layout import is_bookkeeping
from catalode.mapping.parsed_file import ADDRESS
from catalode.readers.notation.missing import as_text
from catalode.readers.table import Column, Table, written_unit
from catalode.schema.field import FieldType, Role
from catalode.schema.mapping import Mapping
from catalode.schema.units.convert import same_unit, split_header
from catalode.util.tabulate import cell_text
from catalode.validation.batch import Batch

_SHOWN_CELLS, _LOOKED_AT, _MOST_SUGGESTED = 3, 200, 100


@dataclass(frozen=True)
class ColumnView:
    header: str
    fate: Literal["read", "unused", "left out", "private"]
    reason: str
    field_name: str | None = None
    new_field: bool = False
    type: FieldType | None = None
    role: Role | None = None
    fixed_role: bool = False
    """Whether the field is one that every collection has, whose role cannot be changed."""
    measured: bool = False
    """Whether its cells can have a unit."""
    unit: str | None = None
    """In which its cells are read, unless they state their own."""
    stored_unit: str | None = None
    check: str = ""
    """What is unsure about it."""
    cells: list[tuple[str, str | None]] = field(default_factory=list)
    """A few cells as typed, each with the value that is stored. Odd ones come first."""
    likely: list[str] = field(default_factory=list)
    """Unfilled fields that it may be."""
    own_name: str = ""
    """What a new field for it would be called."""

    @property
    def converted(self) -> bool:
        return bool(self.unit) and not same_unit(self.unit or "", self.stored_unit or PURE_NUMBER)

    @property
    def usual_units(self) -> list[str]:
        """Others that its cells may be in."""
        usual = mistaken_for(self.stored_unit or PURE_NUMBER)
        return [it for it in usual if not (self.unit and same_unit(it, self.unit))]


class Describer:
    def __init__(self, arranged: Arranged, table: Table, mapping: Mapping, batch: Batch) -> None:
        self.table, self.batch = table, batch
        self.collection = arranged.bundle.collection
        self.old = arranged.before.collection.columns if arranged.before else {}
        self.mapping = with_stated(mapping, table, self.collection)
        self.choices = arranged.plan.choices.within(table)
        self.stated = arranged.plan.reading.units
        self.given = fields_by_column(table, self.mapping)
        self.likenesses, self.names = Likenesses(self.collection), Names(self.collection)
        drafted = arranged.draft.fields.iter_rows(named=True) if arranged.draft else ()
        self.drafted: dict[str, dict[str, Any]] = {row["field"]: row for row in drafted}
        rows = batch.values.select("line", "source_row").with_row_index("at").head(_LOOKED_AT)
        self.lines = rows.join(
            table.rows.cast(pl.Int64).head(2 * _LOOKED_AT).to_frame("source_row").with_row_index(),
            "source_row",
            maintain_order="left",
        )
        self.notes = _notes(batch, self.lines)
        self.suggested = 0

    def columns(self) -> list[ColumnView]:
        return list(map(self._column, self.table.columns))

    def _column(self, column: Column) -> ColumnView:
        view = self._read(column) if column.header in self.given else self._unread(column)
        if any(re.match(ADDRESS, typed) for typed, _ in view.cells):
            view = replace(view, check="it holds e-mail addresses, which readers would see")
        return replace(view, own_name=_own_name(column))

    def _read(self, column: Column) -> ColumnView:
        header, named = column.header, self.given[column.header][0]
        source = self.mapping.fields.get(named)
        # A unit of another kind sends the values to one of the field's alternatives.
        used = [it.field for it in self.batch.uses if it.position == column.position]
        name = next((it for it in used if it in outlets(self.collection, named)), named)
        kind = self.collection.given[name]
        written = stated_unit(column, named, self.collection.given[named])
        stated = source.unit if source else self.mapping.unpivot and self.mapping.unpivot.unit
        reason, check = self._why(column, name, source)
        check = self._about_unit(column, name, stated or None, written) or check
        unit = stated or written
        return ColumnView(
            header,
            "read",
            reason,
            name,
            new_field=name not in self.old,
            type=kind.type,
            role=kind.role,
            fixed_role=name not in self.collection.fields,
            measured=kind.numeric or kind.type == "amounts",
            unit=f"{source.scale:g} × {unit}" if unit and source and source.scale != 1 else unit,
            stored_unit=kind.unit,
            check=check,
            cells=self._cells(column, name if source else None),
        )

    def _about_unit(
        self, column: Column, name: str, stated: str | None, written: str | None
    ) -> str:
        """Where a unit comes from elsewhere than this file, or has no counterpart in the store."""
        chosen, old = column.header in self.stated, self.old.get(name)
        own = stated or column.unit or PURE_NUMBER
        if old and old.numeric and not old.unit and own != PURE_NUMBER:
            return f"{name} has no unit, so its other records may not be in {own}"
        if stated and written and not (chosen or same_unit(stated, written)):
            return f"the file says {written}, but the mapping reads it in {stated}"
        if not (stated and self.old) or written:
            return ""
        if not old:
            return f"this header is read in {stated} in earlier and later files too"
        kept = self.mapping.description.startswith(LAYOUT_OF) and not chosen
        return f"its header has no unit, so {stated} is taken from an earlier file" * kept

    def _why(self, column: Column, name: str, source: object) -> tuple[str, str]:
        """The reason for its field or, in a draft, for its role, and what to check."""
        header = column.header
        if row := self.drafted.get(name):
            reasons = [row["reason"].partition(": --")[0]]
            checks = ["if it was known before the test, give it another role"] * row["doubtful"]
            if remark := row["remark"]:
                (checks if remark.startswith("check") else reasons).append(remark)
            return "; ".join(reasons), "; ".join(checks)
        if header in self.choices.fields:
            unset = name not in self.old and header not in self.choices.roles
            return CHOSEN, "give it a role, if a model should learn from it" * unset
        if isinstance(source, Inferred):
            return source.evidence, "no field has this very header"
        if self.names.claims(column).keys() & outlets(self.collection, name).keys():
            return "its header names the field", ""
        if self.mapping.name == AUTOMATIC:
            return "by the file's layout", ""
        return f'as the mapping "{self.mapping.name}" says', ""

    def _unread(self, column: Column) -> ColumnView:
        header, cells = column.header, self.table.frame[column.header]
        if self.collection.is_private(header):
            return ColumnView(header, "private", "its cells stay in the kept file alone")
        view = ColumnView(header, "unused", "", cells=self._cells(column, None))
        if header in self.choices.leave_out:
            return replace(view, fate="left out", reason=CHOSEN)
        if header in self.mapping.ignore or self.mapping.ignores(header):
            return replace(view, fate="left out", reason="the mapping passes it over")
        if is_bookkeeping(header, self.table) or is_computed(column, self.collection):
            return replace(view, reason="the store computes it")
        if not cells.count():
            return replace(view, reason="it is empty")
        self.suggested += 1
        ranked = self.likenesses.rank(column, cells) if self.suggested <= _MOST_SUGGESTED else []
        if likely := likely_fields(ranked, set(self.mapping.fields)) if ranked else []:
            names = [each.field for each in likely]
            check = f"by its {likely[0].evidence} it may be {' or '.join(names)}"
            return replace(view, check=check, likely=names)
        if ranked and ranked[0].field in self.mapping.fields and ranked[0].words > 0.4:
            return replace(view, reason=f"another column fills {ranked[0].field}")
        return replace(view, reason="no field is like it")

    def _cells(self, column: Column, name: str | None) -> list[tuple[str, str | None]]:
        cells = self.table.frame[column.header]
        if name is None or name not in self.batch.values:
            typed = as_text(cells.drop_nulls().head(_LOOKED_AT)).unique(maintain_order=True)
            return [(text, None) for text in typed.head(_SHOWN_CELLS)]
        texts = as_text(cells.gather(self.lines["index"])).to_list()
        values = self.batch.values[name].gather(self.lines["at"]).to_list()
        plain: dict[str, str] = {}
        odd: dict[str, str] = {}
        for line, text, value in zip(self.lines["line"].to_list(), texts, values, strict=True):
            note = self.notes.get((line, name))
            if text is not None and (len(plain) < _SHOWN_CELLS or (note is not None and not odd)):
                stored = " ".join(filter(None, [cell_text(value), note])) or "no value"
                stored = text if note is None and _says(text, value) else stored
                (plain if note is None else odd).setdefault(text, stored)
        return list(islice((odd | plain).items(), _SHOWN_CELLS))


def _notes(batch: Batch, lines: pl.DataFrame) -> dict[tuple[int, str | None], str]:
    """By line and field, what is kept beside a value. It is empty for a cell with a finding."""
    found = batch.findings.join(lines, "line", "semi").filter(pl.col("severity") != "note")
    notes = dict.fromkeys(found.select("line", "field").rows(), "")
    for line, name, sign, low, high, spread in batch.qualifiers.join(lines, "line", "semi").rows():
        ends = [cell_text(it) for it in (low, high) if it is not None]
        words = [" to ".join(ends) if sign == "range" else f"{sign} {ends[0]}"] if ends else []
        words += ["(about)"] * (sign == "~") + [f"± {cell_text(spread)}"] * (spread is not None)
        notes[line, name] = " ".join(words)
    return notes


def _says(text: str, value: object) -> bool:
    """Whether a number is stored as it was typed, to the last digit."""
    try:
        return isinstance(value, float) and float(text) == value
    except ValueError:
        return False


def _own_name(column: Column) -> str:
    label = split_header(column.header)[0]
    return Guess(label, [], "text", pl.Series(), written_unit(column)).natural_name()

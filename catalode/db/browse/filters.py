"""Filters as people write them, such as `temperature_c > 300 K`, and the SQL of a selection."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from catalode.db.browse.elements import holds
from catalode.db.browse.names import sql_name
from catalode.db.browse.relation import Relation
from catalode.db.reader import ReadSession
from catalode.errors import CatalodeError, unknown
from catalode.schema.field import Field
from catalode.util import limits
from catalode.util.sql_sandbox import literal

COMPARISONS = ("=", "!=", "<=", ">=", "<", ">")
STATES = ("is empty", "is not empty", "is a range")
HAS_FINDINGS = "has findings"
OPEN_FINDING = "rev_to IS NULL AND waived IS NULL AND severity <> 'note'"
_TEST = re.compile(rf" *(?:({'|'.join(COMPARISONS)}|contains\b) ?(.*)|({'|'.join(STATES)}))", re.S)
_MOST, _FEW = 100, 20_000
_WHOLLY = {
    "<": "(high < {0} OR qualifier = '<' AND high = {0})",
    ">": "(low > {0} OR qualifier = '>' AND low = {0})",
    "<=": "high <= {0}",
    ">=": "low >= {0}",
}
"""That all of a range, or all that a bound allows, passes a comparison."""


@dataclass(frozen=True)
class Filter:
    text: str
    column: str | None
    test: str
    value: str
    sql: str

    @property
    def is_choice(self) -> bool:
        """Several choices for one column mean any of them."""
        return self.test in ("=", "is empty")


@dataclass(frozen=True)
class Selection:
    """The rows that pass every filter and hold every word of a search, in an order."""

    relation: Relation
    filters: list[Filter]
    search: list[str]
    """For each word, the condition that a row holds it."""
    sort: str | None

    @classmethod
    def of(
        cls, reader: ReadSession, name: str, where: Sequence[str], search: str, sort: str | None
    ) -> Selection:
        relation = Relation.of(reader, name)
        texts, words = [where] if isinstance(where, str) else where, search.lower().split()
        limits.check("This view", "filters and words", len(texts) + len(words), _MOST, "Use SQL.")
        filters = [_filter(relation, it) for it in dict.fromkeys(texts)]
        return cls(relation, filters, [_holds_word(relation, it) for it in words], sort)

    def searched(self, reader: ReadSession) -> Selection:
        """The same rows. A search is slow, so one that finds few records is made only once."""
        if not (self.search and self.relation.is_collection):
            return self
        rows = replace(self, filters=[]).rows()
        ids = reader.frame(f"SELECT record_id {rows} LIMIT {_FEW}")["record_id"]
        return replace(self, search=[among(ids)]) if len(ids) < _FEW else self

    def rows(self, *more: str, any_of: str | None = None) -> str:
        """The FROM and WHERE. `any_of` names a column whose chosen values are not to count."""
        groups: dict[tuple[str | None, str], list[str]] = {}
        for it in self.filters:
            if not it.is_choice or it.column != any_of:
                groups.setdefault((it.column, "" if it.is_choice else it.text), []).append(it.sql)
        conditions = [it[0] if len(it) == 1 else f"({' OR '.join(it)})" for it in groups.values()]
        conditions += [*self.search, *(f"({it})" for it in more)]
        where = f" WHERE {' AND '.join(conditions)}" if conditions else ""
        return f"FROM {sql_name(self.relation.name)}{where}"

    @property
    def order(self) -> str:
        """The ORDER BY. It leaves no ties, so that pages neither repeat nor miss a row."""
        relation, keys = self.relation, []
        if self.sort:
            down = self.sort.startswith("-") and self.sort not in relation.columns
            name = self.sort[down:]
            key = relation.sql(name)
            if name in relation.ranged:
                own = f"record_id = {sql_name(relation.name)}.record_id AND field = {literal(name)}"
                key = f"coalesce({key}, (SELECT coalesce(low, high) FROM qualifiers WHERE {own}))"
            keys.append(f"{key} DESC" if down else key)
        elif relation.ordered:
            return ""
        keys += ["record_id"] * relation.has_records + ["COLUMNS(*)"] * (not relation.is_collection)
        return f" ORDER BY {', '.join(keys)}"

    @property
    def query(self) -> str:
        return f"SELECT * {self.rows()}{self.order}"


def among(ids: Iterable[int]) -> str:
    """DuckDB reads one text far sooner than a long list of numbers."""
    return f"record_id IN (SELECT unnest('{list(ids)}'::BIGINT[]))"


def _holds_word(relation: Relation, word: str) -> str:
    texts = [relation.sql(n) for n, it in relation.columns.items() if it.sql_type == "VARCHAR"]
    cells = ", ".join(texts or ["''"])
    found = f"contains(lower(concat_ws(' ', {cells})), {literal(word)})"
    if relation.has_records and re.fullmatch("[0-9]{1,18}", word):
        return f"({found} OR record_id = {word})"
    return found


def _filter(relation: Relation, text: str) -> Filter:
    for name in sorted(relation.columns, key=len, reverse=True):
        if text.startswith(name) and (match := _TEST.fullmatch(text, len(name))):
            test, value = match[1] or match[3], match[2] or ""
            return Filter(text, name, test, value, _condition(relation, name, test, value))
    if text == HAS_FINDINGS and relation.has_records:
        sql = "record_id IN (SELECT record_id FROM _store.findings WHERE {})"
        return Filter(text, None, "has", "findings", sql.format(OPEN_FINDING))
    if text.startswith("has "):
        return Filter(text, None, "has", text[4:], holds(relation.columns, text[4:]))
    if (name := re.split(r"[^\w]", text)[0]) and name not in relation.columns:
        raise unknown(f"column of {relation.name} named", name, relation.columns)
    raise CatalodeError(
        f'"{text}" is not a filter. After a column\'s name, write one of {" ".join(COMPARISONS)} '
        f'or "contains" with a value, or one of: {", ".join(STATES)}.'
    )


def _condition(relation: Relation, name: str, test: str, text: str) -> str:
    column, ranged = relation.sql(name), name in relation.ranged
    if test == "is a range":
        return relation.ranges(name) if ranged else "false"
    if test == "is empty":
        return f"{column} IS NULL" + f" AND NOT {relation.ranges(name)}" * ranged
    if test == "is not empty":
        filled = f"{column} IS NOT NULL"
        return f"({filled} OR {relation.ranges(name)})" if ranged else filled
    if test == "contains":
        return f"contains(lower({column}::VARCHAR), {literal(text.lower())})"
    value = _value(relation, name, text)
    if test == "!=":
        return f"{column} IS DISTINCT FROM {value}"
    if ranged and test in _WHOLLY:
        return f"({column} {test} {value} OR {relation.ranges(name, _WHOLLY[test].format(value))})"
    return f"{column} {test} {value}"


def _value(relation: Relation, name: str, text: str) -> str:
    """What was typed, as SQL. It is read as a cell of the field would be."""
    field = relation.field(name)
    if field.sql_type == "VARCHAR":
        return literal(text)
    if not text.strip():
        raise CatalodeError(f'Give a value to compare {name} with, or write "{name} is empty".')
    if field.numeric and re.fullmatch(r"-?[0-9]{1,15}", text):
        return text
    from catalode.mapping.typed import typed_value

    value = typed_value(name, Field(unit=field.unit) if field.numeric else field, text)
    if field.numeric and len(repr(value)) < 16:  # A longer decimal may miss the nearest double.
        return repr(value)
    return f"{literal(str(value))}::{field.sql_type}"

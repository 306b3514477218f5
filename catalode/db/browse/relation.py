"""What is browsed: a collection or a view, with the type and unit of each column."""

from __future__ import annotations

from dataclasses import dataclass

from catalode.db.browse.names import sql_name
from catalode.db.browse.simulated import conditions
from catalode.db.reader import ReadSession
from catalode.errors import unknown
from catalode.schema.collection import Collection
from catalode.schema.field import Field, FieldType
from catalode.util.sql_sandbox import literal, quote

_TYPES: dict[str, FieldType] = {
    **dict.fromkeys(("double", "float", "decimal", "hugeint", "ubigint"), "number"),
    **dict.fromkeys(("bigint", "integer", "smallint", "tinyint"), "integer"),
    **dict.fromkeys(("uinteger", "usmallint", "utinyint"), "integer"),
    "boolean": "boolean",
    "date": "date",
}
_ORDERED = """SELECT 'ORDER_MODIFIER'
    IN json_extract_string(json_serialize_sql(?), '$.statements[0].node.modifiers[*].type')"""


@dataclass(frozen=True)
class Relation:
    name: str
    description: str
    columns: dict[str, Field]
    collections: list[Collection]
    """The collection itself, or those that the view reads."""
    is_collection: bool = False
    ranged: frozenset[str] = frozenset()
    """The fields in which some record has a range or a bound."""
    ordered: bool = False
    """Whether it is a view with an order of its own."""
    casts: frozenset[str] = frozenset()
    """The columns of a view whose SQL type is not one that a field can have."""

    @classmethod
    def of(cls, reader: ReadSession, name: str) -> Relation:
        if name not in reader.definitions("collection"):
            return _view(reader, name)
        collection = reader.collection(name)
        ranged = reader.rows(
            "SELECT DISTINCT field FROM qualifiers WHERE coalesce(low, high) IS NOT NULL"
        )
        return cls(
            name,
            " ".join(collection.description.split()),
            {"record_id": Field(type="integer")} | collection.columns,
            [collection],
            is_collection=True,
            ranged=frozenset(it for (it,) in ranged if it in collection.columns),
        )

    @property
    def has_records(self) -> bool:
        """Whether each row leads to a record."""
        return "record_id" in self.columns and self.columns["record_id"].type == "integer"

    def field(self, name: str) -> Field:
        if name not in self.columns:
            raise unknown(f"column of {self.name} named", name, self.columns)
        return self.columns[name]

    def sql(self, name: str) -> str:
        """A column, in the type of its field."""
        kind = self.field(name).sql_type
        return f"CAST({sql_name(name)} AS {kind})" if name in self.casts else sql_name(name)

    def ranges(self, name: str, condition: str = "coalesce(low, high) IS NOT NULL") -> str:
        """The condition that a record's field holds a range or a bound."""
        return (
            "record_id IN (SELECT record_id FROM qualifiers "
            f"WHERE field = {literal(name)} AND {condition})"
        )

    def simulated(self, reader: ReadSession) -> str:
        """The condition that a row is simulated. A view that cannot tell goes by what it reads."""
        found = conditions(reader, self.collections)
        if self.is_collection:
            return found[self.name]
        ids = [f"(SELECT record_id FROM {quote(name)} WHERE {it})" for name, it in found.items()]
        test = "record_id IN" if self.has_records else "EXISTS"
        return " OR ".join(f"{test} {it}" for it in ids) or "false"


def _view(reader: ReadSession, name: str) -> Relation:
    from catalode.db.definitions.views import description, tables_read

    views, collections = reader.views(), reader.collections()
    if name not in views:
        raise unknown("collection or view", name, views)

    def sources_of(view: str) -> set[str]:
        if view in collections:
            return {view}
        return {it for read in tables_read(views[view]) & views.keys() for it in sources_of(read)}

    read = [collections[it] for it in sorted(sources_of(name))]
    result = reader.connection.sql(f"FROM {quote(name)}")
    columns, casts = {}, set()
    for column, kind in zip(result.columns, result.types, strict=True):
        plain = Field(type=_TYPES.get(kind.id, "text"))
        # A column has a field's unit only if no other field of that name says otherwise.
        named = [it.columns[column] for it in read if column in it.columns]
        agree = all((it.sql_type, it.unit) == (plain.sql_type, named[0].unit) for it in named)
        columns[column] = named[0] if named and agree else plain
        if str(kind) != plain.sql_type:
            casts.add(column)
    ordered = bool(reader.value(_ORDERED, views[name]))
    return Relation(
        name, description(views[name]), columns, read, ordered=ordered, casts=frozenset(casts)
    )

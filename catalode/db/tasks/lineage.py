"""Which fields a column rests on: through views by sqlglot, and through derived fields.

SQL whose inputs cannot be told from its text is refused, never guessed at.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import Scope, traverse_scope

from catalode.db.reader import ReadSession
from catalode.errors import CatalodeError, unknown
from catalode.schema.collection import Collection
from catalode.schema.field import Derive
from catalode.util.sql_sandbox import quote
from catalode.util.sql_tree import parse
from catalode.validation.derive import inputs_of
from catalode.validation.sql_expressions import mentioned

Column = tuple[str, str]
_HARMLESS_TABLE_FUNCTIONS = ("RANGE", "GENERATE_SERIES", "UNNEST")


@dataclass(frozen=True)
class Lineage:
    """A column, and the columns that it is computed from."""

    relation: str
    column: str
    inputs: tuple["Lineage", ...] = ()

    def __str__(self) -> str:
        return "\n".join(
            "  " * (len(chain) - 1) + ("<- " if chain[1:] else "") + ".".join(chain[-1])
            for chain in self.chains()
        )

    def chains(self) -> Iterator[tuple[Column, ...]]:
        """The way from this column to itself and to each column that it rests on."""
        seen: set[Column] = set()
        waiting: list[tuple[Lineage, tuple[Column, ...]]] = [(self, ())]
        while waiting:
            node, way = waiting.pop()
            here = (node.relation, node.column)
            yield (*way, here)
            if here not in seen:
                seen.add(here)
                waiting += [(source, (*way, here)) for source in reversed(node.inputs)]


class Tracer:
    def __init__(self, reader: ReadSession) -> None:
        self.reader = reader
        self.collections = reader.collections()
        self.views = reader.views()
        self._columns: dict[str, list[str]] = {}
        self._queries: dict[str, TracedQuery] = {}

    def columns(self, relation: str) -> list[str]:
        if relation not in self._columns:
            described = self.reader.connection.sql(f"FROM {relation}")
            self._columns[relation] = [name.lower() for name in described.columns]
        return self._columns[relation]

    def qualified(self, tree: exp.Expr, where: str) -> exp.Expr:
        """`tree` with its stars expanded, and each column tied to its table."""
        schema: dict[str, Any] = {}
        for table in tree.find_all(exp.Table):
            name = table.name.lower()
            if table.db == "_store" or name in self.views:
                if table.alias_column_names:
                    raise _untraceable(where, f"{table.sql('duckdb')} renames columns by position")
                relation = f"_store.{quote(name)}" if table.db == "_store" else quote(name)
                table.set("db", None)
                known = dict.fromkeys(self.columns(relation), "UNKNOWN")
                schema[name] = schema.get(name, {}) | known
        try:
            return qualify(tree, dialect="duckdb", schema=schema, quote_identifiers=False)
        except sqlglot.errors.SqlglotError as error:
            raise _untraceable(where, str(error)) from None

    def trace(self, relation: str, column: str, within: frozenset[Column] = frozenset()) -> Lineage:
        if relation not in self.views:
            raise unknown("view", relation, self.views)
        if column not in self.columns(quote(relation)):
            raise unknown(f"column of {relation} named", column, self.columns(quote(relation)))
        within |= {(relation, column)}
        inputs = (
            self.trace(*source, within) if source[0] in self.views else Lineage(*source)
            for source in sorted(self._inputs(relation, column) - within)
        )
        return Lineage(relation, column, tuple(inputs))

    def fields_behind(self, view: str, column: str) -> set[Column]:
        """The fields of collections that a view's column reads, without going on to theirs."""
        waiting, fields = [self.trace(view, column)], set()
        while waiting:
            node = waiting.pop()
            if node.relation in self.collections:
                fields.add((node.relation, node.column))
            else:
                waiting += node.inputs
        return fields

    def _looked_up(self, step: Derive, collection: Collection) -> Iterator[Column]:
        """The fields of lookups that a SQL step names."""
        for lookup in mentioned(step.sql or "", collection.lookups):
            for name in mentioned(str(step.sql), self.collections[lookup].columns):
                yield lookup, name

    def _inputs(self, relation: str, column: str) -> set[Column]:
        if collection := self.collections.get(relation):
            steps = [step for step in collection.steps if column in step.fields]
            own = {(relation, name) for step in steps for name in inputs_of(step, collection)}
            return own.union(*(self._looked_up(step, collection) for step in steps))
        if relation not in self._queries:
            where = f"View {relation}"
            tree = self.qualified(parse(self.views[relation], where), where)
            self._queries[relation] = TracedQuery(tree, where)
        return self._queries[relation].inputs(self.columns(quote(relation)).index(column))


class TracedQuery:
    """One qualified SELECT, and the table columns behind each column of its result."""

    def __init__(self, tree: exp.Expr, where: str) -> None:
        self.where = where
        self.scopes = traverse_scope(tree)
        self._all_named: set[int] = set()

    @cached_property
    def _scope_of(self) -> dict[int, Scope]:
        return {id(scope.expression): scope for scope in self.scopes}

    def inputs(self, position: int) -> set[Column]:
        return self._selected(self.scopes[-1], position)

    def behind(self, expression: exp.Expr) -> set[Column]:
        """The table columns that any part of `expression` reads."""
        found = set()
        for node in expression.walk():
            if fault := _hidden_inputs(node):
                raise _untraceable(self.where, fault)
            if isinstance(node, exp.Column):
                found |= self._source_of(node)
            elif isinstance(node, exp.Window) and node.args.get("alias"):
                for window in (
                    node.parent_select.args.get("windows", []) if node.parent_select else []
                ):
                    found |= self.behind(window) if window is not node else set()
        return found

    def _selected(self, scope: Scope, position: int) -> set[Column]:
        query = scope.expression.unnest()
        if isinstance(query, exp.SetOperation):
            if query.args.get("by_name"):
                raise _untraceable(self.where, "UNION BY NAME")
            branches = (self._scope_of[id(side.unnest())] for side in (query.left, query.right))
            return set().union(*(self._selected(branch, position) for branch in branches))
        if not isinstance(query, exp.Select):  # VALUES, UNNEST or a lateral join
            return self.behind(query)
        if id(query) not in self._all_named:
            if scope.pivots or any(map(_hidden_inputs, query.selects)) or query.is_star:
                raise _untraceable(self.where, "its columns are not all named")
            self._all_named.add(id(query))
        return self.behind(query.selects[position])

    def _source_of(self, column: exp.Column) -> set[Column]:
        node: exp.Expr | None = column
        while node := node.parent if node else None:
            scope = self._scope_of.get(id(node))
            source = scope.sources.get(column.table) if scope else None
            if isinstance(source, exp.Table):
                if fault := _hidden_inputs(source):
                    raise _untraceable(self.where, fault)
                return {(source.name, column.name)} if source.name else self.behind(source)
            if isinstance(source, Scope):
                query = source.expression.unnest()
                if id(query) not in self._scope_of or any(n is query for n in _ancestors(column)):
                    raise _untraceable(self.where, "a recursive query")
                names = query.named_selects if isinstance(query, exp.Query) else [column.name]
                return self._selected(self._scope_of[id(query)], names.index(column.name))
        if column.find_ancestor(exp.Order):  # An alias of the select list, which is traced there.
            return set()
        raise _untraceable(self.where, f"{column.sql()} belongs to no table")


def _ancestors(node: exp.Expr) -> Iterator[exp.Expr]:
    while node.parent:
        node = node.parent
        yield node


def _hidden_inputs(node: exp.Expr) -> str | None:
    """What `node` is, if it reads columns without naming them."""
    hidden = isinstance(node, exp.Columns | exp.TableColumn | exp.PositionalColumn | exp.Pivot)
    if isinstance(node, exp.Star):
        hidden = not isinstance(node.parent, exp.Count)
    elif isinstance(node, exp.Dot):  # x.ln() is parsed as a function of a schema named x.
        hidden = isinstance(node.expression, exp.Func)
    elif isinstance(node, exp.Table) and isinstance(node.this, exp.Func):
        hidden = not node.this.sql("duckdb").upper().startswith(_HARMLESS_TABLE_FUNCTIONS)
    return node.sql("duckdb") if hidden else None


def _untraceable(where: str, what: str) -> CatalodeError:
    return CatalodeError(
        f"{where}: its inputs cannot be traced ({what}). "
        "Name each column, and write functions as f(x)."
    )

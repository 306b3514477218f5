"""Keeping the views in the file in step with the definitions."""

import json
import re
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import duckdb
import polars as pl

from catalode.db.definitions import view_sql
from catalode.db.reader import ReadSession
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError, unknown
from catalode.schema.collection import SYSTEM_COLUMNS, Collection
from catalode.schema.task import Task
from catalode.snapshot.outlier_fences import outliers_sql
from catalode.util.sql_sandbox import literal, quote, single_query, sql_errors

_HEAD = re.compile(
    r"((?:\s*--[^\n]*\n)*)\s*CREATE\s+(?:OR\s+REPLACE\s+)?VIEW\s+\"?(\w+)\"?\s+AS\b(.*)",
    re.I | re.S,
)


def split_views(script: str, where: str) -> dict[str, str]:
    """Each `CREATE VIEW name AS ...;` of a script, as its SELECT under its comment."""
    pieces = re.findall(r"""(?:'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|[^;])+""", script, re.S)
    views = {}
    for piece in pieces:
        if match := _HEAD.fullmatch(piece):
            comment, name, select = match.groups()
            views[name.lower()] = f"{comment.strip()}\n{select.strip()}".strip()
        elif re.sub(r"--[^\n]*", "", piece).strip():
            raise CatalodeError(
                f"{where} may hold only statements of the form CREATE VIEW name AS SELECT ...; "
                f"but has: {piece.strip()[:60]}"
            )
    return views


def join_views(views: dict[str, str]) -> str:
    """The script that `split_views` reads."""
    return "\n".join(
        f"{_comment_lines(sql)}CREATE VIEW {name} AS\n{sql.removeprefix(_comment_lines(sql))}\n;\n"
        for name, sql in views.items()
    )


def description(sql: str) -> str:
    return " ".join(line.lstrip("- ") for line in _comment_lines(sql).splitlines()).strip()


@lru_cache(maxsize=512)
def tables_read(sql: str) -> frozenset[str]:
    """The names of the tables and views that a SELECT reads, by DuckDB's own parser."""
    with duckdb.cursor() as parser:  # Threads must not share the default connection.
        tree = parser.execute("SELECT json_serialize_sql(?)", [sql]).fetchall()[0][0]
    names, own = set[str](), set[str]()

    def visit(node: dict) -> dict:
        if node.get("type") == "BASE_TABLE" and node.get("schema_name") != "_store":
            names.add(node["table_name"].lower())
        own.update(entry["key"].lower() for entry in node.get("cte_map", {}).get("map", []))
        return node

    json.loads(tree, object_hook=visit)
    return frozenset(names - own)


def refresh_views(tx: Transaction) -> None:
    """Create every view anew, each after those that it reads. A view that breaks is an error."""
    collections = tx.collections()
    planned = _planned(tx, list(collections.values()))
    tasks = {f"{n}_rows": (c, task) for c in collections.values() for n, task in c.tasks.items()}
    for name in tx.views():
        tx.rows(f"DROP VIEW IF EXISTS {quote(name)}")
    views = {}
    for name in _in_order(planned):
        sql = planned[name]
        with sql_errors(f"View {name}"):
            if name in tasks:
                own_columns = _population_columns(tx, name, sql)
                _check_named(name.removesuffix("_rows"), *tasks[name], own_columns)
                sql = view_sql.task_rows(*tasks[name], own_columns)
            tx.rows(f"CREATE VIEW {quote(name)} AS {sql}")
        tx.rows(f"COMMENT ON VIEW {quote(name)} IS {literal(description(sql))}")
        views[name] = sql
    for collection in collections.values():
        tx.connection.execute(
            ";".join(
                f"COMMENT ON COLUMN {quote(collection.name)}.{quote(name)} IS "
                f"{literal(field.comment)}"
                for name, field in collection.columns.items()
            )
        )
    tx.define("generated", "views", json.dumps(views))


def list_views(reader: ReadSession) -> pl.DataFrame:
    written = {name.rpartition("/")[2] for name in reader.definitions("view")}
    views = reader.views()
    return pl.DataFrame(
        {
            "view": name,
            "kind": "written" if name in written else "generated",
            "reads": ", ".join(sorted(tables_read(sql) & views.keys())),
            "description": description(sql),
        }
        for name, sql in views.items()
    )


def _planned(tx: Transaction, collections: list[Collection]) -> dict[str, str]:
    script = Path(__file__).with_name("system_views.sql").read_text(encoding="utf-8")
    views = [*split_views(script, "The store's own views").items()]
    views += view_sql.across_collections(collections).items()
    for collection in collections:
        views += view_sql.collection_views(collection).items()
        for name, task in collection.tasks.items():
            trained_on = f"SELECT * FROM {name}_rows WHERE excluded IS NULL"
            views.append((f"{name}_rows", view_sql.population(collection, task)))
            views.append((f"{name}_outliers", outliers_sql(task, trained_on)))
    views += [(name.rpartition("/")[2], sql) for name, sql in tx.definitions("view").items()]
    planned = {}
    for name, sql in views:
        if name in planned:
            raise CatalodeError(f'The name "{name}" is taken by another view, collection or task.')
        planned[name] = single_query(sql, f"View {name}")
    return planned


def _in_order(views: dict[str, str]) -> list[str]:
    reads = {name: sorted(tables_read(sql) & views.keys()) for name, sql in views.items()}
    try:
        return list(TopologicalSorter(reads).static_order())
    except CycleError as error:
        raise CatalodeError(
            f"Views read each other in a circle: {' -> '.join(error.args[1])}."
        ) from None


def _population_columns(tx: Transaction, name: str, population: str) -> list[str]:
    columns = [column.lower() for column in tx.connection.sql(population).columns]
    if "record_id" not in columns:
        raise CatalodeError(
            f"Task {name.removesuffix('_rows')}: its population must select record_id. "
            "Where rows are merged, give one record's id, and all of them as record_ids."
        )
    return columns


def _check_named(name: str, collection: Collection, task: Task, own_columns: list[str]) -> None:
    columns = {*own_columns, *collection.columns, *SYSTEM_COLUMNS}
    for column in (task.target, task.group, task.outliers.per, *task.outliers.columns, *task.keep):
        if column and column not in columns | {"excluded"}:
            fault = unknown(f"column of {collection.name} or the population named", column, columns)
            raise CatalodeError(f"Task {name}: {fault}")


def _comment_lines(sql: str) -> str:
    return re.match(r"(?:--[^\n]*\n)*", sql)[0]  # type: ignore[index]

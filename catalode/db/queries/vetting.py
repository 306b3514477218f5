"""What a named user's query may read. The bound plan decides, whatever views it goes through."""

import json
import re
from collections.abc import Sequence
from typing import Any

import duckdb

from catalode.db.reader import ReadSession
from catalode.errors import Forbidden

_TABLE_FUNCTIONS = {
    *("range", "generate_series", "unnest", "repeat", "repeat_row", "json_each", "json_tree"),
    *("summary", "pg_timezone_names"),
    *("duckdb_tables", "duckdb_views", "duckdb_columns", "duckdb_constraints", "duckdb_functions"),
    *("duckdb_schemas", "duckdb_types", "duckdb_keywords", "duckdb_indexes", "duckdb_sequences"),
    *("pragma_table_info", "pragma_show", "pragma_version"),
}
"""The others show the server's paths, settings or stored bytes, or run SQL that no plan shows."""
_OWN_SCANS = {
    *("seq_scan", "dummy_scan", "cte_scan", "rec_cte_scan", "delim_get", "chunk_get"),
    "empty_result",
}
_HIDDEN = {"current_setting", "getenv", "json_serialize_plan"}
"""These may be worked out while a query is bound, and then leave no trace in its plan."""
_KEPT_FILES = "_file._store.files"


def check_plan(
    reader: ReadSession, query: str, parameters: Sequence[Any], kept_files: bool
) -> None:
    """Refuse a query that scans the server's state, or `kept_files` unless they are allowed."""
    reader.rows("SET explain_output = 'all'")
    try:
        plans = dict(reader.rows(f"EXPLAIN (FORMAT json)\n{query}", *parameters))
    except duckdb.Error as error:  # Count lines as the user does.
        own = re.sub(r"(?m)(?<=^LINE )\d+", lambda it: str(int(it[0]) - 1), str(error))
        raise duckdb.Error(own) from None

    def check(step: dict[str, Any]) -> dict[str, Any]:
        if step.get("Table") == _KEPT_FILES and not kept_files:
            raise Forbidden("The query reads the kept files, which only a curator may see.")
        if step.get("children") == [] and step["name"].lower() not in _OWN_SCANS | _TABLE_FUNCTIONS:
            raise _refusal(step["name"].lower())
        return step

    json.loads(plans["logical_plan"], object_hook=check)


def check_calls(reader: ReadSession, query: str, unseen: dict[str, str]) -> None:
    """Refuse, before binding, a function in the query or in an `unseen` view that it reads."""

    def check(node: dict[str, Any]) -> dict[str, Any]:
        if node.get("error") is True:
            raise Forbidden(f"The query cannot be checked: {node['error_message']}")
        if node.get("function_name", "").lower() in _HIDDEN:
            raise _refusal(node["function_name"])
        if node.get("type") == "TABLE_FUNCTION":
            name = node["function"].get("function_name", "")
            if name.lower() not in _TABLE_FUNCTIONS:
                raise _refusal(name)
        if node.get("type") == "BASE_TABLE" and (sql := unseen.pop(node["table_name"].lower(), "")):
            check_calls(reader, sql, unseen)
        return node

    tree = reader.value("SELECT json_serialize_sql(?, skip_null := true)", query)
    json.loads(tree, object_hook=check)


def _refusal(function: str) -> Forbidden:
    return Forbidden(f"A query of a served store cannot use {function}(). Query its views instead.")

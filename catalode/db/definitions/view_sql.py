"""The SQL of the views that come from a collection's definition."""

from collections.abc import Iterable

from catalode.db.repeats.views import review_views
from catalode.db.tables import records_table
from catalode.schema.collection import SYSTEM_COLUMNS, Collection
from catalode.schema.task import Task
from catalode.util.sql_sandbox import literal, quote


def collection_views(collection: Collection) -> dict[str, str]:
    name, table = collection.name, f"_store.{records_table(collection.name)}"
    columns = _listed(["record_id", *collection.columns, *SYSTEM_COLUMNS[1:]])
    views = {
        name: f"-- {' '.join(collection.description.split())}\n"
        f"SELECT {columns} FROM {table} WHERE rev_to IS NULL",
        f"{name}_history": "-- Every version of every record.\n"
        f"SELECT rev_from, rev_to, {columns} FROM {table}",
    }
    return views | review_views(collection)


def across_collections(collections: list[Collection]) -> dict[str, str]:
    """All records in one view, and all their values: what `changes` and `provenance` build on."""

    def versions(collection: Collection, more: str = "") -> str:
        return (
            f"SELECT {literal(collection.name)} AS collection, record_id, source_id, source_row, "
            f"rev_from, rev_to{more} FROM _store.{records_table(collection.name)}"
        )

    def long_form(collection: Collection) -> str:
        names = list(collection.columns)
        derived = (
            f"coalesce(contains(_computed, ',{n},'), false)" if n in collection.given else "true"
            for n in names
        )
        return versions(
            collection,
            f""", unnest([{", ".join(map(literal, names))}]) AS field,
                unnest([{", ".join(f"CAST({quote(n)} AS VARCHAR)" for n in names)}]) AS value,
                unnest([{", ".join(derived)}]) AS derived""",
        )

    return {
        "record_versions": "-- When each version of each record held.\n"
        + "\nUNION ALL ".join(map(versions, collections)),
        "record_values": "-- Every field of every version of every record, as text.\n"
        + "\nUNION ALL ".join(map(long_form, collections)),
    }


def population(collection: Collection, task: Task) -> str:
    return (
        (task.population or f"SELECT record_id FROM {quote(collection.name)}").strip().rstrip(";")
    )


def task_rows(collection: Collection, task: Task, own_columns: list[str]) -> str:
    """A task's population, completed from the records, with the reason why a row is left out."""
    own = [f"p.{quote(name)}" for name in own_columns if name != "excluded"]
    rest = [n for n in (*collection.columns, *SYSTEM_COLUMNS) if n not in own_columns]
    target = f"{'p' if task.target in own_columns else 'r'}.{quote(task.target)}"
    reason = "p.excluded" if "excluded" in own_columns else "NULL"
    return f"""-- The rows of a task. Those with a reason in `excluded` are not trained on.
        SELECT {", ".join([*own, *(f"r.{quote(name)}" for name in rest)])},
               coalesce({reason}, e.cause, CASE WHEN NOT coalesce(isfinite({target}), false)
                   THEN {literal(f"no {task.target}")} END) AS excluded
        FROM ({population(collection, task)}
        ) AS p
        LEFT JOIN {quote(collection.name)} AS r ON r.record_id = p.record_id
        LEFT JOIN (
            SELECT record_id, min(cause) AS cause FROM _store.findings
            WHERE rev_to IS NULL AND severity = 'error' AND waived IS NULL GROUP BY record_id
        ) AS e ON e.record_id = p.record_id"""


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(quote, names))

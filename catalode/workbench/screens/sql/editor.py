"""The editor, and the list of views and columns beside it."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import polars as pl
from nicegui import html, ui

from catalode.api.store import Store
from catalode.workbench.kit import blocks

_VIEWS = """WITH words AS (SELECT keyword_name FROM duckdb_keywords()
                          WHERE keyword_category IN ('reserved', 'type_function')),
    names AS (
        SELECT table_name, column_index, column_name, lower(data_type) AS type, comment
        FROM duckdb_columns() WHERE database_name = current_database() AND schema_name = 'main'
            AND NOT internal),
    spelled AS (
        SELECT name, if(regexp_full_match(name, '[a-z_][a-z0-9_]*') AND name NOT IN (FROM words),
                        name, '"' || replace(name, '"', '""') || '"') AS sql
        FROM (SELECT table_name FROM names UNION SELECT column_name FROM names) t(name))
    SELECT table_name AS plain, v.sql,
           list({plain: column_name, sql: c.sql, type: type, comment: comment}
                ORDER BY column_index) AS columns,
           table_name IN (SELECT parse_filename(name) FROM definitions WHERE kind = 'view') AS saved
    FROM names JOIN spelled v ON v.name = table_name JOIN spelled c ON c.name = column_name
    GROUP BY ALL ORDER BY plain"""
"""Each view and column by its `plain` name, and as `sql` must spell it."""

_KINDS = ("Collections", "Lookup tables", "Saved views", "Sources, history and tasks")
_HERE = Path(__file__).parent
View = dict[str, Any]


def views_of(store: Store, as_of: int | None) -> pl.DataFrame:
    """The views with their columns, each under its `kind`, and the most used kind first."""
    if not store.exists:
        return pl.DataFrame()
    kinds = {n: _KINDS[it.lookup] for n, it in store.collections().items()}
    other = pl.when("saved").then(pl.lit(_KINDS[2])).otherwise(pl.lit(_KINDS[3]))
    kind = pl.col("plain").replace_strict(kinds, default=other).cast(pl.Enum(_KINDS))
    return store.sql(_VIEWS, as_of=as_of).with_columns(kind=kind).sort("kind", "plain")


def editor(text: str, views: pl.DataFrame, run: Callable[[], Awaitable[None]]) -> ui.codemirror:
    ui.add_css(_HERE / "sql.css")
    ui.add_head_html(f"<script>{(_HERE / 'editor.js').read_text(encoding='utf-8')}</script>")
    keys: dict[str, Any] = dict.fromkeys(("Mod-Enter", "Ctrl-Enter"), run)
    box = ui.codemirror(text, language="SQL", theme="githubLight", line_wrapping=True, keymap=keys)
    box.classes("sql-editor").props["data-views"] = views.write_json()
    ui.run_javascript(f"completeNames({box.id})")
    return box


def view_list(views: pl.DataFrame, box: ui.codemirror, show: Callable[[str], object]) -> None:
    """A click opens a view's columns, and a click on a column types its name."""

    def unfold(view: View, inside: ui.element) -> None:
        if inside.default_slot.children:
            inside.clear()
            return
        with inside:
            html.button("Show its rows").classes("sql-link").on(
                "click", lambda: show(f"SELECT * FROM {view['sql']}"), []
            )
            for column in view["columns"]:
                with html.button(column["plain"]) as line:
                    html.span(column["type"][:12]).classes("soft")
                line.props.update({"data-sql": column["sql"], "title": column["comment"] or ""})
                line.on("click", js_handler=f"(it) => typeName({box.id}, it.currentTarget)")

    @ui.refreshable
    def listing(sought: str = "") -> None:
        in_columns = pl.col("columns").list.eval(pl.element().struct["plain"]).list.join(" ")
        found = views.filter(
            (pl.col("plain") + " " + in_columns).str.contains(sought, literal=True)
        )
        for (kind,), some in found.group_by("kind", maintain_order=True):
            blocks.soft(kind).classes("group")
            for view in some.iter_rows(named=True):
                name, inside = html.button(view["plain"]), ui.element("div").classes("inside")
                name.on("click", lambda it=view, under=inside: unfold(it, under), [])
        if found.is_empty():
            blocks.soft("No view or column has that name.").classes("q-px-sm")

    with blocks.panel("Views"):
        search = ui.input(placeholder="Find a view or column").props("clearable debounce=200")
        search.on_value_change(lambda: listing.refresh((search.value or "").strip().lower()))
        with ui.element("div").classes("sql-views"):
            listing()

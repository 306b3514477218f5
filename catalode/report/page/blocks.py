"""What a page is made of. The template has a macro for each kind of block, and escapes all text."""

from __future__ import annotations

import base64
import hashlib
import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
import polars as pl

from catalode.util.safe_write import output_file
from catalode.version import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_HERE = Path(__file__).parent
_TABLE_ROWS, _VISIBLE_ROWS = 100, 15


@dataclass(frozen=True)
class PageBlock:
    kind: str
    title: str
    content: Any
    note: str = ""


@dataclass(frozen=True)
class Section:
    kind: str
    title: str
    summary: str
    facts: dict[str, Any]
    blocks: list[PageBlock | None]
    caveats: list[str] = field(default_factory=list)


def table(title: str, rows: pl.DataFrame, note: str = "") -> PageBlock | None:
    if rows.is_empty():
        return None
    if rows.height > _TABLE_ROWS:
        note = f"{note} The first {_TABLE_ROWS} of {rows.height:,}.".strip()
    elif rows.height > _VISIBLE_ROWS:
        note = f"{note} {rows.height} rows: the table scrolls.".strip()
    columns = [(c.name, c.dtype.is_numeric()) for c in rows if c.count()]
    content = {"columns": columns, "rows": rows.head(_TABLE_ROWS)[[n for n, _ in columns]].rows()}
    return PageBlock("table", title, content, note)


def picture(title: str, figure: Figure, note: str = "") -> PageBlock:
    stream = io.BytesIO()
    figure.savefig(stream, format="png")
    source = "data:image/png;base64," + base64.b64encode(stream.getvalue()).decode()
    return PageBlock(
        "picture", title, {"source": source, "width": figure.get_figwidth() * 92}, note
    )


def shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.0f}" if 1e4 <= abs(value) < 1e7 else f"{value:.4g}"
    if isinstance(value, int) and abs(value) >= 10_000:
        return f"{value:,}"
    return "" if value is None else str(value)


def write_page(sections: list[Section], path: str | Path) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["shown"] = shown
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    script = (_HERE / "page.js").read_text(encoding="utf-8")
    page = environment.get_template("page.html").render(
        sections=sections,
        version=__version__,
        style=(_HERE / "page.css").read_text(encoding="utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with output_file(path, "report", ".html") as draft:
        draft.write_text(page, encoding="utf-8")

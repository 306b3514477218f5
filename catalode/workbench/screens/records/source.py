"""The rows of a source as they were typed, drawn as the sheet that they stood in."""

from collections.abc import Sequence

from nicegui import html, ui

from catalode.db.history.cell import SourceRows

_BESIDE = 12
"""So many columns show on each side of a marked one."""


def sheet(rows: SourceRows, letters: Sequence[str] = ()) -> None:
    """Mark the cells of `rows.row` in the columns with these letters, and scroll to the first."""
    places = [at for at, letter in enumerate(rows.headers) if letter in letters] or [0]
    shown = slice(max(places[0] - _BESIDE, 0), max(places[-1], _BESIDE) + _BESIDE + 1)
    columns = list(rows.headers.items())[shown]
    with ui.element("div").classes("source-sheet") as frame, ui.element("table"):
        with ui.element("tr"):
            html.th("")
            for letter, header in columns:
                with ui.element("th").classes("marked" * (letter in letters)) as cell:
                    html.small(letter)
                    html.span(header)
                cell.props["title"] = header
        for number, cells in rows.cells.items():
            own = number == rows.row
            with ui.element("tr").classes("own" * own):
                html.th(str(number))
                for (letter, _), text in zip(columns, cells[shown], strict=True):
                    html.td(text).classes("marked" * (own and letter in letters)).props["title"] = (
                        text
                    )
    ui.run_javascript(
        f"""requestAnimationFrame(() => {{
            const sheet = getHtmlElement({frame.id}), cell = sheet?.querySelector("td.marked");
            if (cell)
                sheet.scrollLeft = cell.offsetLeft + (cell.offsetWidth - sheet.clientWidth) / 2;
        }})"""
    )

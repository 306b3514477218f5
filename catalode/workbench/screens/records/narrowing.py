"""The ways to choose rows: filters, facets and the periodic table."""

from collections.abc import Awaitable, Callable, Iterable

from nicegui import html, ui

from catalode.db.browse.filters import HAS_FINDINGS, Filter
from catalode.db.browse.page import Facet, Page
from catalode.db.browse.relation import Relation
from catalode.errors import CatalodeError
from catalode.workbench.kit import blocks
from catalode.workbench.kit.wording import labelled
from catalode.workbench.screens.records.address import Address, Go, toggle

_SIGNS = {"!=": "≠", "<=": "≤", ">=": "≥"}
_FOR_NUMBERS = (">", ">=", "<", "<=", "=", "!=")
_FOR_TEXT = ("contains", "=", "!=")
_AT_FIRST = 6


def labels(relation: Relation, names: Iterable[str]) -> dict[str, str]:
    return {name: labelled(name, relation.columns[name].unit) for name in names}


def chips(page: Page, go: Go) -> None:
    for it in page.filters:
        chip = ui.chip(_said(page.relation, it), removable=True, color=None).classes("filter")
        chip.on("remove", lambda text=it.text: go(where=toggle(text)))
    if len(page.filters) > 1:
        ui.button("Clear all", on_click=lambda: go(where=())).props("flat dense size=13px")


def _said(relation: Relation, it: Filter) -> str:
    if it.column is None:
        return it.text
    bare = it.value[-1:].isdigit() and " " not in it.value and it.test != "contains"
    unit = relation.columns[it.column].unit if bare else None
    return " ".join(filter(None, [it.column, _SIGNS.get(it.test, it.test), it.value, unit]))


def filter_dialog(page: Page, add: Callable[[str], Awaitable[None]]) -> None:
    relation = page.relation

    def offer_tests() -> None:
        if column.value is None:  # Its text has been deleted, to type another.
            return
        field = relation.columns[column.value]
        tests = [*(_FOR_TEXT if field.sql_type == "VARCHAR" else _FOR_NUMBERS)]
        tests = ["="] if field.type == "boolean" else tests
        tests += ["is empty", "is not empty", *["is a range"] * (column.value in relation.ranged)]
        test.set_options({it: _SIGNS.get(it, it) for it in tests}, value=tests[0])
        value.props["suffix"] = field.unit or ""

    async def apply(text: str = "") -> None:
        trouble.clear()
        if not text and (column.value is None or (value.visible and not value.value.strip())):
            with trouble:
                blocks.problem("Choose a column, and type a value to compare it with.")
            return
        try:
            given = f" {value.value.strip()}" * value.visible
            await add(text or f"{column.value} {test.value}{given}")
        except CatalodeError as error:
            with trouble:
                blocks.problem(error)
        else:
            dialog.close()

    names = [*page.rows.columns, *page.empty_columns]
    with blocks.dialog("Add a filter") as dialog:
        with blocks.columns("5fr 3fr 4fr"):
            first = next((it for it in names if it != "record_id"), names[0])
            column = ui.select(
                labels(relation, names), label="Column", value=first, with_input=True
            )
            test = ui.select([], label="Test")
            value = ui.input("Value").on("keydown.enter", lambda: apply())
        column.on_value_change(offer_tests)
        test.on_value_change(lambda: value.set_visibility(not str(test.value).startswith("is ")))
        offer_tests()
        blocks.soft(
            "A number may have a unit of its own, such as 573 K. "
            "A range passes a comparison if all of it does."
        )
        trouble = blocks.stack()
        with blocks.actions():
            if relation.has_records:
                flagged = ui.button(
                    "Only records with findings", on_click=lambda: apply(HAS_FINDINGS)
                )
                flagged.props("flat").classes("q-mr-auto")
            ui.button("Cancel", on_click=dialog.close).props("flat")
            ui.button("Apply", on_click=lambda: apply())


def facets(page: Page, address: Address, go: Go) -> None:
    shown = tuple(it.column for it in page.facets)
    for facet in page.facets:
        with ui.element("section").classes("records-facet") as section:
            section.props["aria-label"] = facet.column
            with ui.element("header"):
                html.h3(facet.column)
                if len(shown) > 1:
                    close = _button(go, facet=toggle(facet.column)(shown))
                    with close.props('aria-label="Remove this facet"'):
                        ui.icon("close")
            _values(facet, section, address, go)
    if others := [it for it in page.rows.columns if it not in (*shown, "record_id")]:
        more = ui.select(others, label="Count a column", with_input=True)
        more.on_value_change(lambda: more.value and go(facet=(*shown, more.value)))


def _values(facet: Facet, section: ui.element, address: Address, go: Go) -> None:
    if facet.values is None:
        blocks.soft("It has too many different values to count.")
        return
    most = max(facet.counts.values(), default=1)
    folded = len(facet.counts) > _AT_FIRST + 1
    for at, (value, count) in enumerate(facet.counts.items()):
        text = f"{facet.column} is empty" if value is None else f"{facet.column} = {value}"
        chosen = text in address.where
        with _button(go, where=toggle(text)) as button:
            html.span("empty" if value is None else value).classes("soft" * (value is None))
            html.small(f"{count:,}")
        button.props["aria-pressed"] = chosen
        button.classes("value" + " later" * (folded and at >= _AT_FIRST and not chosen))
        button.style(f"--share: {count / most:.1%}")
    if folded:
        more = html.button("Show more").classes("more")
        more.on("click", lambda: section.classes("unfolded"))
    if rest := facet.values - len(facet.counts):
        blocks.soft(f"and {rest:,} other values").classes("later")


def periodic_table(page: Page, address: Address, go: Go) -> None:
    most = max(page.elements or (), key=lambda it: it.records)
    if not most.records:
        blocks.soft("None of these rows names an element, in a formula or as a component.")
        return
    with ui.element("div").classes("elements"):
        for it in page.elements or ():
            chosen = (text := f"has {it.symbol}") in address.where
            if it.records:
                square = _button(go, it.symbol, where=toggle(text))
                square.props.update(
                    {"title": f"{it.records:,} with {it.symbol}", "aria-pressed": chosen}
                )
            else:
                square = html.span(it.symbol)
            square.style(f"grid-area: {it.row} / {it.column}; --depth: {it.depth:.2f}")
            square.classes("deep" * (it.depth > 0.6))
    blocks.soft(
        f"Click elements to filter. Darker ones are commoner: {most.symbol} has {most.records:,}."
    )


def _button(go: Go, text: str = "", /, **change: object) -> ui.element:
    return html.button(text).on("click", lambda: go(**change), [])

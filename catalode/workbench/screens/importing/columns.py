"""A row for each column of a file. Its field, type, unit and role are buttons that open a menu."""

from collections.abc import Awaitable, Callable
from functools import partial

from nicegui import html, ui

from catalode.curate.importing.columns import ColumnView
from catalode.curate.importing.plan import Plan
from catalode.curate.importing.preview import FileView, Preview
from catalode.mapping.choices import ColumnType
from catalode.schema.field import Role
from catalode.workbench.kit import blocks
from catalode.workbench.kit.pager import page_buttons
from catalode.workbench.screens.importing.destination import Adjust

_PAGE = 40
_TITLES = ("Column", "Field", "Type", "Unit", "Role", "Typed → stored", "Why")
_TYPES: dict[ColumnType, str] = {
    "number": "An amount, with or without a unit",
    "category": "One of a set of names or codes, such as a support or a facet",
    "formula": "A chemical formula, read as its elements",
    "text": "Free text, which no model learns from",
    "date": "A day",
    "boolean": "Yes or no",
    "doi": "A paper's DOI",
}
_ROLES: dict[Role, str] = {
    "recipe": "What the material is, and how it was made",
    "condition": "How it was tested",
    "property": "Measured on the material before the test",
    "outcome": "A result, so no model learns from it",
    "meta": "A name or a note, so no model learns from it",
}


class ColumnTable:
    def __init__(self, adjust: Adjust) -> None:
        self.adjust = adjust
        self.page, self.only_unsure, self.sought = 1, False, ""

    def show(self, shown: Preview, file: FileView) -> None:
        self.shown, self.file = shown, file
        self.doubts = {it.column for it in shown.doubts}
        unsure = sum(map(self._is_unsure, file.columns))
        self.only_unsure &= bool(unsure)
        if unsure or len(file.columns) > _PAGE:
            with ui.row(align_items="center"):
                if len(file.columns) > _PAGE:
                    find = ui.input(placeholder="Find a column", value=self.sought)
                    find.props("clearable debounce=200")
                    find.on_value_change(lambda it: self._turn(sought=it.value or "", page=1))
                if unsure:
                    box = ui.checkbox(f"Only the {unsure} to check", value=self.only_unsure)
                    box.props("dense color=warning")
                    box.on_value_change(lambda it: self._turn(only_unsure=it.value, page=1))
        self.rows = blocks.stack()
        self._turn()

    def _is_unsure(self, column: ColumnView) -> bool:
        return bool(column.check) or column.header in self.doubts

    def _turn(self, **state: object) -> None:
        vars(self).update(state)
        sought = self.sought.casefold() if len(self.file.columns) > _PAGE else ""
        columns = [
            it
            for it in self.file.columns
            if self._is_unsure(it) or not self.only_unsure
            if sought in f"{it.header} {it.field_name or ''}".casefold()
        ]
        pages = max(-(-len(columns) // _PAGE), 1)
        self.page = min(self.page, pages)
        with self.rows.clear():
            with ui.element("div").classes("rows file-columns"), ui.element("table"):
                with ui.element("tr"):
                    for title in _TITLES:
                        html.th(title)
                for column in columns[(self.page - 1) * _PAGE :][:_PAGE]:
                    self._row(column)
            if not columns:
                blocks.soft("No column has that in its header.")
            if pages > 1:
                with blocks.actions():
                    blocks.soft(f"Page {self.page} of {pages}")
                    page_buttons(self.page, pages, lambda it: self._turn(page=it))

    def _row(self, column: ColumnView) -> None:
        read, task = column.fate == "read", self.shown.task
        with ui.element("tr").classes(
            "unsure" if self._is_unsure(column) else "unread" * (not read)
        ):
            html.th(column.header)
            with ui.element("td"):
                added = column.new_field and not self.shown.plan.new
                text = f"{column.field_name}{' (new)' * added}" if read else column.fate
                self._chip(text, "Field", column, self._field_menu)
            with ui.element("td"):
                if column.new_field and column.type in _TYPES:
                    self._chip(column.type, "Type", column, self._type_menu)
                elif read:
                    html.span(column.type or "").classes("chip still")
            with ui.element("td"):
                if column.measured:
                    self._chip(_units(column), "Unit", column, self._unit_menu)
            with ui.element("td"):
                if task and column.field_name == task.target:
                    html.span("target").classes("chip still target")
                elif read and column.fixed_role:
                    html.span(column.role or "").classes("chip still")
                elif read:
                    self._chip(column.role or "", "Role", column, self._role_menu).classes(
                        column.role
                    )
            with ui.element("td").classes("cells"):
                ui.label("  ·  ".join(a[:80] for a, b in column.cells if b in (None, a)))
                for typed, stored in column.cells:
                    if stored not in (None, typed):
                        pair = f"{typed[:80]} → {stored[:80]}"
                        ui.label(pair).classes("whole" * (len(pair) < 60)).props["title"] = pair
            with html.td(column.reason).classes("why"):
                if column.check:
                    ui.label(column.check).classes("check")

    def _chip(
        self, text: str, part: str, column: ColumnView, fill: Callable[[ColumnView], None]
    ) -> ui.element:
        """Its menu is made at the first click, since a page has over a hundred."""

        def open_menu() -> None:
            if not chip.default_slot.children:
                with chip, ui.menu(value=True).classes("chip-menu"):
                    fill(column)

        chip = html.button(text).classes("chip").on("click", open_menu)
        chip.props["aria-label"] = f"{part} of {column.header}"
        return chip

    def _item(self, text: str, change: Callable[[Plan], Plan], hint: str = "") -> None:
        with ui.menu_item(on_click=lambda: self.adjust(change)).props("dense"), ui.item_section():
            ui.item_label(text)
            if hint:
                ui.item_label(hint).props("caption")

    def _typed(self, label: str, value: str, change: Callable[[Plan, str], Plan]) -> None:
        def entered() -> Awaitable[None]:
            return self.adjust(lambda plan: change(plan, box.value or ""))

        box = ui.input(label, value=value).props("debounce=0").on("keydown.enter", entered)
        with box.add_slot("append"):
            ui.button(icon="check", on_click=entered).props("flat dense aria-label=Use")

    def _field_menu(self, column: ColumnView) -> None:
        header, plan = column.header, self.shown.plan

        def send(plan: Plan, name: str | None) -> Plan:
            return plan.with_field(header, name)

        if plan.new and column.fate == "read":
            self._typed("The field's name", column.field_name or "", send)
        elif not plan.new and self.shown.collection:
            fields = self.shown.collection.given
            for name in column.likely:
                self._item(name, partial(send, name=name), fields[name].description)
            labels = {name: f"{name}: {it.comment}".rstrip(": ") for name, it in fields.items()}
            other = ui.select(labels, label="Another field", with_input=True)
            other.on_value_change(lambda it: self.adjust(partial(send, name=it.value)))
            self._typed("A new field", column.own_name, send)
        if header in (*plan.choices.fields, *plan.choices.unread):
            self._item("As it was found", partial(send, name=None))
        if column.fate not in ("left out", "private"):
            self._item("Leave out", lambda it: it.without(header), "It fills no field")
        if column.fate != "private":
            hint = "Nor do readers or queries see its cells"
            self._item("Keep private", lambda it: it.without(header, private=True), hint)

    def _unit_menu(self, column: ColumnView) -> None:
        def state(plan: Plan, unit: str | None) -> Plan:
            return plan.with_unit(column.header, unit)

        self._typed("The cells are in", column.unit or "", state)
        for unit in column.usual_units:
            self._item("No unit" if unit == "-" else unit, partial(state, unit=unit))
        if column.header in self.shown.plan.reading.units:
            self._item("As the file says", partial(state, unit=None))

    def _type_menu(self, column: ColumnView) -> None:
        for kind, hint in _TYPES.items():
            self._item(kind, partial(Plan.with_type, header=column.header, kind=kind), hint)

    def _role_menu(self, column: ColumnView) -> None:
        for role, hint in _ROLES.items():
            self._item(role, partial(Plan.with_role, header=column.header, role=role), hint)


def _units(column: ColumnView) -> str:
    if column.converted:
        return f"{column.unit} → {column.stored_unit or 'no unit'}"
    return column.unit or (f"? → {column.stored_unit}" if column.stored_unit else "none")

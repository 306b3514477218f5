"""Typing values, and the three changes of one record. Each is previewed and given a reason."""

from nicegui import ui

from catalode.db.history.diff import Change
from catalode.db.history.provenance import Record
from catalode.errors import CatalodeError
from catalode.schema.collection import Collection
from catalode.schema.field import Field
from catalode.workbench.kit import blocks
from catalode.workbench.kit.changes import propose
from catalode.workbench.kit.wording import labelled
from catalode.workbench.visit import Visit

_HINTS = {
    "number": "It may have its own unit, or be like 3 to 5, <2 or 4.1 ± 0.2.",
    "boolean": "Yes or no.",
    "date": "A date, such as 2024-05-31.",
    "amounts": "Names and amounts, such as Ce=2, La=0.5.",
}
_ROLES = {
    "recipe": "Recipe",
    "condition": "Conditions",
    "property": "Properties",
    "outcome": "Outcomes",
    "meta": "Labels and citation",
}


def value_input(name: str, field: Field, text: str = "") -> ui.input:
    """A box for one value, which completes a category's terms."""
    label = labelled(name, field.unit) + " *" * field.required
    terms = list(field.vocabulary) if field.closed else None
    return ui.input(label, value=text, autocomplete=terms)


def hint(field: Field) -> str:
    if field.closed:
        return f"One of: {', '.join(field.vocabulary)}."
    return _HINTS.get(field.type, "")


async def edit(visit: Visit, record: Record, name: str, text: str) -> Change | None:
    record_id, seen = record.record_id, record.revision
    return await propose(
        visit,
        f"Change {name} of record {record_id}",
        lambda store, why, dry_run: store.edit_record(record_id, {name: text}, why, seen, dry_run),
        ["record", "edit", record_id, f"{name}={text}", "--seen", seen],
    )


async def delete(visit: Visit, record: Record) -> Change | None:
    record_id, seen = record.record_id, record.revision
    return await propose(
        visit,
        f"Delete record {record_id}",
        lambda store, why, dry_run: store.delete_record(record_id, why, seen, dry_run),
        ["record", "delete", record_id, "--seen", seen],
    )


async def add(visit: Visit, collection: Collection, usual: list[str]) -> Change | None:
    """A form with the `usual` and the required fields. The others are a click away."""

    async def preview() -> None:
        values = {name: box.value for name, box in boxes.items() if box.value.strip()}
        trouble.clear()
        try:
            with blocks.busy(button):
                change = await propose(
                    visit,
                    f"Add this record to {collection.name}",
                    lambda store, why, dry: store.add_record(collection.name, values, why, dry),
                    ["record", "add", collection.name, *(f"{n}={v}" for n, v in values.items())],
                )
        except CatalodeError as error:
            with trouble:
                blocks.problem(error)
            return
        if change:
            dialog.submit(change)

    boxes: dict[str, ui.input] = {}
    rare = {n for n, it in collection.given.items() if usual and n not in usual and not it.required}
    with blocks.dialog(f"A new record of {collection.name}") as dialog:
        dialog.props("persistent")
        blocks.soft("Fill in what you know. A number may have its own unit, or be a range.")
        with ui.element("div").classes("record-form") as form:
            for role, title in _ROLES.items():
                if names := [name for name, it in collection.given.items() if it.role == role]:
                    blocks.soft(title).classes("role" + " later" * rare.issuperset(names))
                for name in names:
                    with ui.element("div").classes("later" * (name in rare)):
                        boxes[name] = value_input(name, collection.given[name]).props("stack-label")
        trouble = blocks.stack()
        with blocks.actions():
            if rare:
                more = ui.checkbox(f"Show {len(rare)} more fields").classes("q-mr-auto")
                more.on_value_change(lambda: form.classes(toggle="unfolded"))
            ui.button("Cancel", on_click=dialog.close).props("flat")
            button = ui.button("Preview", on_click=preview)
    return await dialog

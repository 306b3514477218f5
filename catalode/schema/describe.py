"""A collection's fields, rules and tasks as tables to read: a header, and rows of text."""

from catalode.schema.collection import Collection
from catalode.schema.field import Field

Listing = tuple[list[str], list[tuple[str | None, ...]]]


def fields(collection: Collection) -> Listing:
    rows: list[tuple[str | None, ...]] = [
        (name, f.type, f.unit, f.role, _origin(collection, name), _allowed(f), f.description)
        for name, f in collection.columns.items()
    ]
    return ["field", "type", "unit", "role", "value", "allowed", "description"], rows


def rules(collection: Collection) -> Listing:
    header = ["rule", "severity", "message"]
    return header, [(rule.name, rule.severity, rule.message) for rule in collection.rules]


def tasks(collection: Collection) -> Listing:
    return ["task", "target", "group", "description"], [
        (name, task.target, task.group, task.description) for name, task in collection.tasks.items()
    ]


def _origin(collection: Collection, name: str) -> str:
    if name not in collection.given:
        return "derived"
    if name in collection.fillable:
        return "given or derived"
    return "required" if collection.given[name].required else "optional"


def _allowed(field: Field) -> str | None:
    if field.closed:
        return ", ".join(field.vocabulary)
    return "{:g} to {:g}".format(*field.range) if field.range else None

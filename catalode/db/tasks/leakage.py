"""Refusing a task whose features can see its answer."""

from collections.abc import Iterator

from catalode.db import tables
from catalode.db.tasks.lineage import Column, Tracer
from catalode.errors import CatalodeError
from catalode.schema.collection import SYSTEM_COLUMNS, Collection

_HOLD_ANY_VALUE = {"record_values", *tables.VERSIONED, *tables.PERMANENT}


def check_leak(
    tracer: Tracer, collection: Collection, task: str, feature: str, column: Column
) -> None:
    """Refuse a column that rests on an outcome, in training or when it is derived for new rows."""
    table, name = column
    ways = [tracer.trace(table, name)]
    if table == collection.name:
        if name in SYSTEM_COLUMNS:
            raise CatalodeError(f"Task {task}: {name} cannot be a feature: new rows have none.")
        ways.append(tracer.trace(f"{task}_rows", name))
    answers = set(_answers(tracer, collection, task))
    telling = _HOLD_ANY_VALUE | {f"{it}_outliers" for it in collection.tasks}
    for chain in (chain for way in ways for chain in way.chains()):
        if _stored(chain[-1]) in answers or chain[-1][0] in telling:
            shown = " <- ".join([feature, *(".".join(link) for link in chain)])
            raise CatalodeError(
                f"Task {task} would leak its answer: {shown}, which is an outcome or the target. "
                "Leave that feature out. If the field is known before the experiment, "
                "give it another role."
            )
    if not any(_stored(chain[-1]) == column for chain in ways[-1].chains()):
        raise CatalodeError(
            f"Task {task} could leak its answer: its population gives a {name} that does not come "
            f"from {table}.{name}, as it does for new rows. Select that field, or leave it out."
        )


def _answers(tracer: Tracer, collection: Collection, task: str) -> Iterator[Column]:
    """Every outcome, the target, and a field of which the target is only another form."""
    for other in tracer.collections.values():
        yield from ((other.name, name) for name in other.with_role("outcome"))
    target = collection.tasks[task].target
    yield from ((collection.name, target), (f"{task}_rows", target))
    behind = tracer.fields_behind(f"{task}_rows", target)
    if len(behind) == 1:
        yield from behind


def _stored(column: Column) -> Column:
    """The field itself, where `column` is in a collection's history or its table."""
    return column[0].removesuffix("_history").removeprefix("records_"), column[1]

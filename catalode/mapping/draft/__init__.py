"""Draft a collection from a file: its fields, a task, and a mapping where the layout needs one."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass, field, replace

import polars as pl

from catalode.errors import CatalodeError
from catalode.mapping.choices import Choices, ColumnType, no_column
from catalode.mapping.draft import wording
from catalode.mapping.draft.amounts import merge_amounts
from catalode.mapping.draft.chosen import check_kept, give_roles, rename
from catalode.mapping.draft.columns import guess_columns
from catalode.mapping.draft.definition import rehearse, write_bundle
from catalode.mapping.draft.groups import choose_group, fill_names_down
from catalode.mapping.draft.guess import Guess, slug
from catalode.mapping.draft.labels import mark_labels, set_names_aside
from catalode.mapping.draft.names import give_names
from catalode.mapping.draft.papers import cite, name_origins
from catalode.mapping.draft.patterns import WEIGHTS, Pattern
from catalode.mapping.draft.roles import assign_roles, choose_target
from catalode.readers.doubts import Answer, Doubt, Unsettled
from catalode.readers.table import Table
from catalode.schema.collection_folder import Bundle
from catalode.schema.mapping import header_key
from catalode.util.tabulate import tabulate

SAMPLE_ROWS = 20_000


@dataclass(frozen=True)
class Draft:
    bundle: Bundle
    fields: pl.DataFrame
    """Each field's type, unit, role and column, the `reason` for the role, whether that is
    `doubtful`, and a `remark` where there is something to check."""
    notices: list[str] = field(default_factory=list)
    """What the reader says of the file as a whole."""

    def describe_task(self) -> str:
        for name, task in self.bundle.collection.tasks.items():
            held_out = f"of one {task.group}" if task.group else "with equal features"
            return (
                f"Task {name} learns {task.target} from the recipe, condition and property "
                f"fields. Its grouped score holds out rows {held_out} together."
            )
        return "There is no task: that needs a column of numbers, and another to learn it from."

    def __str__(self) -> str:
        shown = self.fields.drop("doubtful", "remark")
        remarks = self.fields.select("field", "remark").drop_nulls()
        notes = [*self.notices, *(f"{name}: {remark}." for name, remark in remarks.rows())]
        parts = [tabulate(shown.columns, shown.rows()), "\n".join(notes), self.describe_task()]
        if doubtful := self.fields.filter("doubtful")["field"].to_list():
            listed = f"Kept out of the features, to be safe: {', '.join(doubtful)}."
            command = f"catalode collection set {self.bundle.collection.name} {doubtful[0]}"
            advice = f"If one was known before the test: {command} --role condition"
            parts.append(f"{textwrap.fill(listed, 100)}\n{advice}")
        return "\n\n".join(filter(None, parts))


def draft_collection(
    name: str,
    table: Table,
    target: str | None = None,
    group: str | None = None,
    weights: Pattern = WEIGHTS,
) -> Draft:
    """`target` and `group` name columns of `table`. Where one is not given, it is guessed."""
    draft = Sketch.of(table, target, group, weights=weights).draft(name, Choices())
    rehearse(draft.bundle, table)
    return draft


@dataclass(frozen=True)
class Sketch:
    """The slow half of a draft: each column's type and role, before a user has changed any."""

    table: Table
    guesses: list[Guess]
    target: Guess | None
    group: Guess | None
    ungrouped: bool

    @classmethod
    def of(
        cls,
        table: Table,
        target: str | None,
        group: str | None,
        units: dict[str, str] | None = None,
        types: dict[str, ColumnType] | None = None,
        without: tuple[str, ...] = (),
        weights: Pattern = WEIGHTS,
    ) -> Sketch:
        """A `group` of "" means none. `units` and `types` are the user's, by header."""
        guesses = guess_columns(table, table.frame.head(SAMPLE_ROWS), units, types)
        guesses = [guess for guess in guesses if guess.headers[0] not in without]
        grouping = _named(guesses, group, table) if group else None
        outcome = label_columns(guesses, table, target, grouping)
        assign_roles(guesses, outcome, weights)
        return cls(table, guesses, outcome, grouping, group == "")

    def draft(self, name: str, choices: Choices) -> Draft:
        table = self.table
        copies = {it: replace(it, settings=dict(it.settings)) for it in self.guesses}
        outcome, grouping = (it and copies[it] for it in (self.target, self.group))
        check_kept(choices, outcome, grouping)
        guesses = [it for it in copies.values() if it.headers[0] not in choices.unread]
        set_names_aside(guesses)
        give_roles(guesses, choices)
        guesses = merge_amounts(guesses, grouping)
        give_roles(guesses, choices)
        rename(guesses, choices)
        paper = cite(guesses, grouping)
        give_names(guesses)
        held_out = grouping
        if not (grouping or self.ungrouped):
            held_out = choose_group(guesses, paper, table.frame.head(SAMPLE_ROWS))
        if held_out and held_out not in guesses:
            guesses.append(held_out)
        bundle = write_bundle(name, table, guesses, outcome, held_out, choices)
        encoding = [f"{table.name} was read as {table.encoding}."] if table.encoding else []
        return Draft(bundle, _list(guesses), [*encoding, *table.notices])


def label_columns(
    guesses: list[Guess], table: Table, target: str | None, grouping: Guess | None = None
) -> Guess | None:
    """Set apart the columns that describe no experiment, and return the target."""
    outcome = _named(guesses, target, table) if target else None
    if outcome:
        _check_target(outcome, grouping, table)
        outcome.type = "number"
        outcome.values = outcome.values.cast(pl.Float64)
        outcome.decide("outcome", "it is the target")
    # A group is only a label, unless it says what the catalyst is or how it was tested.
    described = f"{wording.RECIPE}|{wording.CONDITION}"
    if grouping and not (grouping.type == "formula" or grouping.unit or grouping.says(described)):
        grouping.decide("meta", "it is the group")
    name_origins(guesses)
    fill_names_down(guesses)
    mark_labels(guesses)
    if not outcome and (outcome := choose_target([g for g in guesses if g is not grouping])):
        outcome.decide("outcome", "it is the target, as guessed: --target names another")
    return outcome


def _named(guesses: list[Guess], wanted: str, table: Table) -> Guess:
    """The column that the user means, by its header with or without the unit."""
    for spell in (str, header_key, slug):
        for names in (lambda g: g.headers, lambda g: [g.label, g.natural_name()]):
            found = [guess for guess in guesses if spell(wanted) in map(spell, names(guess))]
            if len(found) == 1 and spell(wanted):
                return found[0]
    raise no_column(table, [wanted])


def _check_target(target: Guess, grouping: Guess | None, table: Table) -> None:
    if target is grouping:
        raise CatalodeError(f'"{target.headers[0]}" cannot be both the target and the group.')
    if target.type != "number" and target.values.count():
        fault = (
            f"{table.where(column=target.headers[0])} does not hold numbers, so it cannot be the "
            "target. Name a column that does."
        )
        raise Unsettled(Doubt(fault, [Answer("Drop that choice", "forget", target.headers)]))


def _list(guesses: list[Guess]) -> pl.DataFrame:
    def columns(guess: Guess) -> str:
        few = len(guess.headers) < 3
        return ", ".join(guess.headers) if few else f"{guess.headers[0]} ... {guess.headers[-1]}"

    rows = [
        (g.name, g.type, g.unit, g.role, columns(g), g.reason, g.remark or None, g.doubtful)
        for g in guesses
    ]
    texts = ("field", "type", "unit", "role", "column", "reason", "remark")
    schema = dict.fromkeys(texts, pl.String) | {"doubtful": pl.Boolean}
    return pl.DataFrame(rows, schema, orient="row")

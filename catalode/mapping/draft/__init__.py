"""Draft a collection from a file: its fields, a task, and a mapping where the layout needs one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import polars as pl

from catalode.errors import CatalodeError, unknown
from catalode.mapping.draft import roles
from catalode.mapping.draft.amounts import merge_amounts
from catalode.mapping.draft.columns import guess_column, limit_percentages
from catalode.mapping.draft.guess import Guess, slug
from catalode.mapping.draft.names import give_names
from catalode.mapping.draft.papers import cite, name_origins
from catalode.mapping.headers.meaning import REPEAT
from catalode.readers.notation.decimals import Decimals
from catalode.readers.table import Table
from catalode.schema.collection import SYSTEM_COLUMNS, Collection
from catalode.schema.collection_folder import Bundle
from catalode.schema.mapping import Mapping, header_key

SAMPLE_ROWS = 20_000
_FEW_RECIPES = 20


@dataclass(frozen=True)
class Draft:
    bundle: Bundle
    fields: pl.DataFrame
    """Each field's type, unit, role and column, with a remark where there is something to check."""

    def describe_task(self) -> str:
        for name, task in self.bundle.collection.tasks.items():
            held_out = f"of one {task.group}" if task.group else "with equal features"
            return (
                f"Task {name} learns {task.target} from the recipe, condition and property "
                f"fields. Its grouped score holds out rows {held_out} together."
            )
        return "There is no task: that needs a column of numbers, and another to learn it from."


def draft_collection(
    name: str, table: Table, target: str | None = None, group: str | None = None
) -> Draft:
    """`target` and `group` name columns of `table`. Where one is not given, it is guessed."""
    sample = table.frame.head(SAMPLE_ROWS)
    decimals = Decimals(sample, table.decimal)
    guesses = [guess_column(c, sample[c.header], decimals) for c in table.columns]
    outcome = _target(guesses, target, table)
    grouping = _named(guesses, group, table) if group else None
    if grouping is not None and grouping is outcome:
        raise CatalodeError(f'"{group}" cannot be both the target and the group.')
    if grouping:
        roles.set_group(grouping)
    name_origins(guesses)
    guesses = merge_amounts(guesses, table.columns, [g for g in (outcome, grouping) if g])
    for guess in guesses:
        roles.assign_role(guess, outcome)
    roles.set_names_aside(guesses)
    paper = cite(guesses, grouping)
    give_names(guesses)
    held_out = _group(guesses, grouping, paper, sample)
    if held_out and not any(held_out is guess for guess in guesses):
        guesses.append(held_out)
    rules = limit_percentages(guesses)
    content: dict[str, Any] = {
        "name": name,
        "description": f"Drafted from {table.name}",
        "fields": {guess.name: _field(guess) for guess in guesses},
        "derive": [{"field": guess.name, "sql": guess.sql} for guess in guesses if guess.sql],
        "rules": rules,
    }
    collection = Collection.from_dict(content, f'The collection "{name}"')
    features = collection.with_role("recipe", "condition", "property")
    if outcome and features:
        task = {"target": outcome.name, "features": features, "group": held_out and held_out.name}
        if held_out and held_out.type == "formula":
            task["group"] = collection.composition_of(held_out.name)
        collection = Collection.from_dict(content | {"tasks": {name: task}})
    return Draft(Bundle(collection.to_toml(), mappings=_mappings(guesses, table)), _list(guesses))


def _named(guesses: list[Guess], wanted: str, table: Table) -> Guess:
    """The column that the user means, by its header with or without the unit."""
    for spell in (str, header_key, slug):
        for names in (lambda g: g.headers, lambda g: [g.label, g.natural_name()]):
            found = [guess for guess in guesses if spell(wanted) in map(spell, names(guess))]
            if len(found) == 1 and spell(wanted):
                return found[0]
    raise CatalodeError(f"{table.where()}: {unknown('column', wanted, table.frame.columns)}")


def _target(guesses: list[Guess], wanted: str | None, table: Table) -> Guess | None:
    target = _named(guesses, wanted, table) if wanted else roles.choose_target(guesses)
    if target is None:
        return None
    if target.type != "number" and target.values.count():
        raise CatalodeError(
            f"{table.where(column=target.headers[0])} does not hold numbers, so it cannot be the "
            "target. Name a column that does."
        )
    target.type, target.role = "number", "outcome"
    target.remark = "the target" if wanted else "the target, guessed: --target names another"
    return target


def _field(guess: Guess) -> dict[str, Any]:
    aliases = [header for header in guess.headers if guess.aliased and header != guess.name]
    basics = {"type": guess.type, "unit": guess.unit, "role": guess.role}
    return basics | {"description": guess.label, "aliases": aliases} | guess.settings


def _group(
    guesses: list[Guess], given: Guess | None, paper: Guess | None, sample: pl.DataFrame
) -> Guess | None:
    """What a grouped fold leaves out whole: the paper, composition, sample or recipe."""
    formulas = [guess for guess in guesses if guess.type == "formula"]
    for guess in (given, paper, *formulas, *filter(roles.is_specimen, guesses)):
        if guess and (guess is given or guess.distinct >= roles.FEW_GROUPS):
            return guess
    recipe = [guess for guess in guesses if guess.role == "recipe"]
    if len(recipe) < 2:
        return None
    count = sample.select(header for guess in recipe for header in guess.headers).n_unique()
    if not _FEW_RECIPES <= count <= sample.height / 2:
        return None
    parts = ", ".join(f"coalesce({guess.name}::VARCHAR, '')" for guess in recipe)
    return Guess.derived("recipe_key", "The recipe fields together", f"concat_ws('|', {parts})")


def _mappings(guesses: list[Guess], table: Table) -> dict[str, str]:
    """None, if every field is found by its alias. Headers that are alike must be told apart."""
    keys = {
        guess.name: header_key(REPEAT.sub("", guess.headers[0]))
        for guess in guesses
        if guess.aliased
    }
    alike = {
        name
        for name, key in keys.items()
        if list(keys.values()).count(key) > 1 or key in map(header_key, SYSTEM_COLUMNS)
    }
    fields = {g.name: g.source or g.headers[0] for g in guesses if g.source or g.name in alike}
    if not fields:
        return {}
    content = {"name": "drafted", "description": f"The layout of {table.name}", "fields": fields}
    return {"drafted": Mapping.from_dict(content).to_toml()}


def _list(guesses: list[Guess]) -> pl.DataFrame:
    def columns(guess: Guess) -> str:
        few = len(guess.headers) < 3
        return ", ".join(guess.headers) if few else f"{guess.headers[0]} ... {guess.headers[-1]}"

    rows = [(g.name, g.type, g.unit, g.role, columns(g), g.remark or None) for g in guesses]
    schema = dict.fromkeys(("field", "type", "unit", "role", "column", "remark"), pl.String)
    return pl.DataFrame(rows, schema, orient="row")

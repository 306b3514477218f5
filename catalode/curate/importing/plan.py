"""All that has been decided about an import, and the changes that one click can make to it."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Container, Hashable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from catalode.mapping.choices import Choices, ColumnType
from catalode.mapping.draft.guess import slug
from catalode.mapping.option_words import option_words, reading_words
from catalode.mapping.parsed_file import ReadOptions
from catalode.readers import Readable
from catalode.readers.doubts import Answer
from catalode.schema.field import Role

T = TypeVar("T")
_LONGEST_NAME = 50


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Its settings are the arguments of `Store.ingest`. A change gives a new plan.

    A plan and those made from it read their files once, so what is stored is what was seen.
    """

    sources: Sequence[Readable]
    collection: str = ""
    new: bool = False
    target: str | None = None
    group: str | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)
    choices: Choices = field(default_factory=Choices)
    keep_mapping: bool = False
    replace: int | str | None = None
    add: bool = False
    beside: int | None = None
    """The source that `add` was the answer about."""
    _done: dict[Hashable, tuple[object, Any]] = field(
        default_factory=dict, compare=False, repr=False
    )

    def once(self, what: Hashable, given: object, work: Callable[[], T]) -> T:
        """The last result of `work` for `what`, unless it was `given` something else then."""
        done = self._done.get(what)
        if done is None or done[0] != given:
            done = self._done[what] = (given, work())
        result: T = done[1]
        return result

    @property
    def has_choices(self) -> bool:
        """Whether a later file of this layout would need anything said again."""
        way = self.reading
        stated = (way.header_row, way.decimal, way.encoding) != (None, None, None)
        return stated or bool(way.units or self.choices.fields or self.choices.leave_out)

    def into(self, collection: str, new: bool = False) -> Plan:
        """For another collection. Only how the files are read, and what is private, carry over."""
        article = {key: it for key, it in (self.reading.article or {}).items() if key != "accept"}
        reading = dataclasses.replace(self.reading, units={}, mapping=None, article=article or None)
        choices = Choices(private=self.choices.private)
        blank = Plan(sources=self.sources, reading=reading, choices=choices, _done=self._done)
        return blank.changed(collection=collection, new=new)

    def changed(self, **settings: Any) -> Plan:
        return dataclasses.replace(self, **settings)

    def named(self, text: str) -> Plan:
        """The new collection under this name, as far as a name can have its letters."""
        return self.changed(collection=as_name(text) or self.collection)

    def read_with(self, **options: Any) -> Plan:
        """With other `ReadOptions`. Another sheet or table is no version of the same source."""
        plan = self.changed(reading=dataclasses.replace(self.reading, **options))
        other = options.keys() & {"sheet", "table"}
        return plan.changed(replace=None, add=False, beside=None) if other else plan

    def with_field(self, header: str, name: str | None) -> Plan:
        """The column fills this field, or with None the one that Catalode finds for it."""
        name = name and as_name(name)
        plan = self._unsaid(header) if not self.new or header in self.choices.unread else self
        fields = {h: it for h, it in plan.choices.fields.items() if h != header and it != name}
        return plan._choosing(fields=fields | ({header: name} if name else {}))

    def with_role(self, header: str, role: Role) -> Plan:
        return self._choosing(roles=self.choices.roles | {header: role})

    def with_type(self, header: str, kind: ColumnType) -> Plan:
        """For a new field. Only a number has a unit, and no model learns from a text."""
        plan = self if kind == "number" else self.with_unit(header, None)
        roles = {h: it for h, it in self.choices.roles.items() if h != header or kind != "text"}
        return plan._choosing(types=self.choices.types | {header: kind}, roles=roles)

    def with_unit(self, header: str, unit: str | None) -> Plan:
        units = {each: it for each, it in self.reading.units.items() if each != header}
        return self.read_with(
            units=units | ({header: unit.strip()} if unit and unit.strip() else {})
        )

    def with_target(self, header: str) -> Plan:
        roles = {each: role for each, role in self.choices.roles.items() if each != header}
        group = None if self.group == header else self.group
        return self._choosing(roles=roles).changed(target=header, group=group)

    def without(self, header: str, private: bool = False) -> Plan:
        plan, kind = self._unsaid(header), "private" if private else "leave_out"
        plan = plan.changed(group=None) if plan.group == header else plan
        return plan._choosing(**{kind: (*getattr(plan.choices, kind), header)})

    @property
    def accepted(self) -> tuple[str, ...]:
        """The fields that a condition in an article's caption or footnotes fills."""
        return tuple((self.reading.article or {}).get("accept", ()))

    def accepting(self, name: str, accept: bool = True) -> Plan:
        fields = (*(it for it in self.accepted if it != name), *[name] * accept)
        return self.read_with(article=(self.reading.article or {}) | {"accept": fields})

    def answered(self, answer: Answer) -> Plan:
        column, value = answer.column or "", answer.value
        if answer.setting == "unit":
            return self.with_unit(column, value)
        if answer.setting == "field":
            return self.with_field(column, value) if value else self.without(column)
        if answer.setting == "forget":
            task = {it: None for it in ("target", "group") if getattr(self, it) in value}
            return reduce(Plan._unsaid, value, self).changed(**task)
        if answer.setting == "replace":
            return self.changed(replace=value, add=False)
        if answer.setting == "add":
            return self.changed(replace=None, add=True, beside=value)
        return self.read_with(**{answer.setting: value})

    def words(self) -> list[str]:
        """The command that does the same in the files' folder, from the word after `catalode`."""
        names = [Path(it).name if isinstance(it, str | os.PathLike) else "-" for it in self.sources]
        files = [f"./{it}" if it.startswith(("-", "~")) and it != "-" else it for it in names]
        choices = self.choices
        options = {name: getattr(self, name) for name in ("new", "target", "group")}
        options |= {"field": choices.fields, "type": choices.types, "role": choices.roles}
        options |= {"leave_out": choices.leave_out, "private": choices.private}
        last = {name: getattr(self, name) for name in ("keep_mapping", "replace", "add")}
        stated = (*option_words(options), *reading_words(self.reading), *option_words(last))
        return ["ingest", self.collection, *files, *stated]

    def _choosing(self, **choices: Any) -> Plan:
        return self.changed(choices=dataclasses.replace(self.choices, **choices))

    def _unsaid(self, header: str) -> Plan:
        old = self.choices
        return self.with_unit(header, None)._choosing(
            fields={each: it for each, it in old.fields.items() if each != header},
            types={each: it for each, it in old.types.items() if each != header},
            roles={each: it for each, it in old.roles.items() if each != header},
            leave_out=tuple(each for each in old.leave_out if each != header),
            private=tuple(each for each in old.private if each != header),
        )


def free_name(file: str, taken: Container[str]) -> str:
    """A name after this file's, for a collection or a mapping."""
    stem = as_name(Path(file.removesuffix(".gz")).stem) or "runs"
    names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def as_name(text: str) -> str:
    """`My runs (2)` as `my_runs_2`. A name stays as it is."""
    if text.isascii() and text.isidentifier() and text == text.lower() and text[0] != "_":
        return text
    name = slug(text)[:_LONGEST_NAME].rstrip("_")
    return f"x_{name}" if name[:1].isdigit() else name

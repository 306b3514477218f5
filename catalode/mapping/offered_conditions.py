"""Conditions that stand only in a table's caption or footnotes. None is used unless accepted."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from catalode.errors import CatalodeError
from catalode.readers.table import Table
from catalode.schema.collection import Collection
from catalode.schema.field import Field
from catalode.schema.mapping import Assumption, FieldSource, Mapping
from catalode.schema.units.convert import convertible
from catalode.schema.units.parse import parse_unit

_PHRASE_END = re.compile(r"[;:\n]|,(?!\d)|\.(?= [A-Z]|$)")
_CLAUSE_END = re.compile(r" (?=(?:at|in|under|with|without|for|using|after|over) )")
_TREATMENT = re.compile(
    r"(?i)\b(?:dried|calcined|annealed|reduced|activated|milled|(?:pre-?)?treated|sintered|aged"
    r"|degassed|prepared|synthesi[sz]ed|washed)\b"
)
"""What follows such a word was done to the sample, and is no condition of the measurement."""
_PARTICIPLE = re.compile(r"\S+ed$")
_ABSENT = re.compile(r"\b(?:[Nn]o|[Ww]ithout|absence of|instead of) (?!\d)")
_NUMBER = re.compile(
    r"(?<![\w.,/^–-])[<>≤≥~]? ?[-−]?\d[\d.,]*(?: ?(?:[-–±]|to|and) ?\d[\d.]*| ?× ?10[⁻⁰-⁹¹²³]+)* ?"
)
_LIST = re.compile(r"(?<= )(\d[\d.]*)(?:,? (?:or|and)|,) (?=\d)")
_ROOM = re.compile(r"(?i)\b(?:room|ambient) temperature\b")
_NARROWS = re.compile(r"[<>≤≥]|filter|cut")
"""What still describes the thing in the clause before, such as a lamp's filter."""
_UNIT_WORDS = 4
_STEM = 5


class Offer(NamedTuple):
    value: str
    quote: str


def offered(table: Table, collection: Collection, mapping: Mapping) -> dict[str, Offer]:
    """By field, of those that no column fills."""
    offers = _offers(table.context, collection)
    return {name: offer for name, offer in offers.items() if name not in mapping.fields}


def with_conditions(
    table: Table, collection: Collection, mapping: Mapping
) -> tuple[Mapping, list[str]]:
    """The mapping with the conditions that it accepts, and a notice that offers the others."""
    offers = offered(table, collection, mapping)
    wanted = mapping.article.accept if mapping.article else ()
    for name in (name for name in wanted if name != "all" and name not in offers):
        raise CatalodeError(
            f'{table.where()}: the caption and footnotes offer no value for "{name}". '
            f"They offer: {', '.join(offers) or 'nothing'}. A mapping can give any constant."
        )
    accepted = {
        name: FieldSource(
            assume=[Assumption(value=offer.value, why=f'the table says "{offer.quote}"')]
        )
        for name, offer in offers.items()
        if name in wanted or "all" in wanted
    }
    left = ", ".join(
        f'{name} = "{offer.value}"' for name, offer in offers.items() if name not in accepted
    )
    notice = (
        f"The caption or footnotes offer {left}. To use them, add --accept all, or --accept FIELD."
    )
    extended = mapping.model_copy(update={"fields": accepted | mapping.fields})
    return extended, [notice] if left else []


def _offers(context: str, collection: Collection) -> dict[str, Offer]:
    """By field. One for which the text has two values gets none."""
    fields = {
        name: field
        for name, field in collection.given.items()
        if field.role in ("condition", "recipe")
    }
    clauses = list(_clauses(_LIST.sub(r"\1 and ", context)))
    found: dict[str, dict[str, Offer]] = defaultdict(dict)
    for at, clause in enumerate(clauses):
        for name, value in (*_quantities(clause, fields), *_terms(clause, fields)):
            found[name][value.replace(" ", "")] = Offer(value, clause)
        for name, field in fields.items():
            if field.type == "text" and re.search(rf"(?i)\S+ \S+ {re.escape(name)}\b", clause):
                narrowing = filter(_NARROWS.search, clauses[at + 1 : at + 2])
                text = re.sub(
                    r"^(?:under|with|using) (?:an? )?", "", ", ".join([clause, *narrowing])
                )
                found[name][text] = Offer(text, text)
    return {name: next(iter(offers.values())) for name, offers in found.items() if len(offers) == 1}


def _clauses(context: str) -> Iterator[str]:
    """Each after the verb that governs it: `calcined at 500 °C`, `calcined for 2 h`. Those that say
    what was absent are left out."""
    for phrase in _PHRASE_END.split(context):
        verb = ""
        for clause in filter(None, map(str.strip, _CLAUSE_END.split(phrase))):
            if not _ABSENT.search(clause):
                yield f"{verb} {clause}".strip()
            if found := _PARTICIPLE.search(clause):
                verb = found[0]
            elif not _TREATMENT.match(verb):
                verb = ""


def _quantities(clause: str, fields: dict[str, Field]) -> Iterator[tuple[str, str]]:
    """Each number with a unit, for the one field that has such a unit or that the words name."""
    stated = [("RT", "°C")] if _ROOM.search(clause) else []
    for number in _NUMBER.finditer(clause):
        words = clause[number.end() :].split()[:_UNIT_WORDS]
        spellings = (" ".join(words[:count]).rstrip(".)") for count in range(len(words), 0, -1))
        if unit := next((text for text in spellings if parse_unit(text)), None):
            stated.append((f"{number[0].strip()} {unit}", unit))
    stems = _stems(clause)
    for value, unit in stated:
        fitting = {
            name: field for name, field in fields.items() if field.unit and _fits(unit, field.unit)
        }
        own = {name: _stems(" ".join([name, *field.aliases])) for name, field in fitting.items()}
        uses = Counter(stem for some in own.values() for stem in some)
        named = [name for name in fitting if any(uses[stem] == 1 for stem in stems & own[name])]
        conditions = [name for name, field in fitting.items() if field.role == "condition"]
        chosen = named if named or _TREATMENT.search(clause) else conditions
        for each in value.split(" and ") if len(chosen) == 1 else ():
            yield chosen[0], each


def _fits(unit: str, wanted: str) -> bool:
    """A plain `%` may be a share of anything."""
    given, own = parse_unit(unit), parse_unit(wanted)
    if not (given and own) or given.is_share != own.is_share:
        return False
    return convertible(unit, wanted) and (not own.is_share or given.basis == own.basis)


def _terms(clause: str, fields: dict[str, Field]) -> Iterator[tuple[str, str]]:
    """The terms of a condition's vocabulary. Short ones are too easily other words."""
    for name, field in fields.items():
        for term, synonyms in field.vocabulary.items() if field.role == "condition" else ():
            spellings = "|".join(re.escape(each) for each in (term, *synonyms) if len(each) > 3)
            if (
                spellings
                and re.search(rf"(?i)(?<![\w-])(?:{spellings})(?![\w-])", clause)
                and _is_meant(clause)
            ):
                yield name, term


def _is_meant(clause: str) -> bool:
    """A term counts beside an amount or nearly alone, and not in a title's prose or a recipe."""
    plain = bool(_NUMBER.search(clause)) or len(clause.split()) < 4
    return plain and not _TREATMENT.search(clause)


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in re.findall(r"[a-z]{4,}", text.casefold())}

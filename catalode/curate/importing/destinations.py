"""Which collection a file belongs in: one that its columns fit, or a new one."""

from __future__ import annotations

import re
from dataclasses import dataclass

from catalode.curate.importing.arrange import contents, read_tables
from catalode.curate.importing.plan import Plan, free_name
from catalode.db.database import Database
from catalode.errors import CatalodeError
from catalode.ingest.install_collection import mappings_of
from catalode.mapping.choices import fields_by_column
from catalode.mapping.draft import wording
from catalode.mapping.draft.guess import spaced
from catalode.mapping.headers.match_columns import (
    AUTOMATIC,
    choose_mapping,
    complete_mapping,
    is_computed,
)
from catalode.mapping.headers.meaning import outlets
from catalode.mapping.headers.recognise_layout import is_bookkeeping, is_export, recognise
from catalode.readers.doubts import Unsettled, doubts_of
from catalode.readers.table import Table
from catalode.schema.collection import Collection
from catalode.schema.collection_folder import Bundle, built_in, built_in_names
from catalode.schema.editing.keywords import keywords
from catalode.schema.mapping import Mapping
from catalode.schema.units.convert import split_header

_SAMPLE_ROWS = 300
_WORTH_A_LOOK, _SOME, _NEARLY_ALL = 0.25, 0.5, 0.8
"""Shares of a file's columns that a collection knows."""
_MANY = 6
_POINTS = 4
"""So many to a series make a curve."""


@dataclass(frozen=True)
class Destination:
    plan: Plan
    """Takes the files there."""
    stored: bool
    """Whether the store has the collection already."""
    fits: bool
    reason: str
    share: float = 0
    """Of the file's columns, those that the collection knows."""


def destinations(database: Database, plan: Plan) -> list[Destination]:
    """Those that fit, the best first, then a new collection, and then the others."""
    held, taken = {}, set(keywords())
    if database.exists:
        with database.glance() as reader:
            taken |= set(reader.views())
            for name, text in reader.definitions("collection").items():
                held[name] = Bundle(text, mappings=reader.mapping_texts(name))
    bundles = {name: built_in(name) for name in built_in_names()} | held
    plain, may_help = _first_table(plan, None)
    found = []
    for name, bundle in bundles.items():
        # Only a stored header row or encoding can make more of a file than its layout does.
        laid_out = any(
            it.header_row is not None or it.encoding for it in mappings_of(bundle).values()
        )
        table = _first_table(plan, bundle)[0] if laid_out or may_help else plain
        fits, reason, share = _fit(table, bundle) if table else (False, "", 0.0)
        found.append(Destination(plan.into(name), name in held, fits, reason, share))
    found.sort(key=lambda it: (-it.share, not it.stored, it.plan.collection))
    name = free_name(contents(plan)[0][0], taken | set(bundles))
    new = Destination(plan.into(name, new=True), False, True, "drafted from this file")
    return [*(it for it in found if it.fits), new, *(it for it in found if not it.fits)]


def _first_table(plan: Plan, bundle: Bundle | None) -> tuple[Table | None, bool]:
    """Or else none, and whether known headers may help. Of like sheets, any one will do."""
    try:
        return read_tables(plan, bundle)[0][0].head(_SAMPLE_ROWS), False
    except CatalodeError as error:
        unsettled = isinstance(error, Unsettled)
        sheets = [it for it in doubts_of(error)[0].answers if it.setting == "sheet"]
        return _first_table(plan.answered(sheets[0]), bundle) if sheets else (None, unsettled)


def _fit(table: Table, bundle: Bundle) -> tuple[bool, str, float]:
    """Any table has a formula and a temperature, so a result must be among the known columns."""
    collection, stored = bundle.collection, mappings_of(bundle)
    try:
        layout = recognise(table, collection, stored.values())
    except Unsettled:
        return True, "several of its mappings know this layout", 2.0
    mapping = complete_mapping(table, collection, layout or Mapping(name=AUTOMATIC))
    if _WORTH_A_LOOK * len(table.columns) <= len(mapping.columns) + 2:
        mapping = choose_mapping(table, collection, stored)
    given = fields_by_column(table, mapping)
    columns = [it for it in table.columns if not is_bookkeeping(it.header, table)]
    columns = [it for it in columns if it.header in given or table.frame[it.header].count()]
    aside = {*mapping.known_headers, *collection.private}
    known = sum(
        it.header in given or it.header in aside or is_computed(it, collection) for it in columns
    )
    share = known / max(len(columns), 1)
    filled = {*mapping.fields, *table.constants, *(n for names in given.values() for n in names)}
    filled = {each for name in filled & set(collection.given) for each in outlets(collection, name)}
    required = {name for name, it in collection.given.items() if it.required}
    needed = required - set(collection.fillable) | set(collection.key if collection.lookup else ())
    roles = {collection.given[name].role for name in filled}
    telling = collection.lookup or roles - {"meta"}
    enough = share >= (_SOME if "outcome" in roles else _NEARLY_ALL)
    fits = bool(needed <= filled and telling and enough and known > 1)
    if layout and fits:
        return True, f'the mapping "{layout.name}" knows this layout', 1 + share
    if collection.tasks and collection.name in built_in_names() and not is_export(table):
        results = (h for h, names in given.items() if collection.given[names[0]].role == "outcome")
        fits = fits and (any(map(_is_particular, results)) or share * known >= _MANY)
        fits = fits and not _is_a_curve(table, given, collection)
    return fits, f"it knows {known} of the {len(columns)} columns", share


def _is_a_curve(table: Table, given: dict[str, list[str]], collection: Collection) -> bool:
    """An isotherm's points are no capacities: nothing but results would tell them apart."""
    inputs = [h for h, names in given.items() if collection.given[names[0]].role != "outcome"]
    digitised = any("digitised" in names for names in given.values())
    return digitised and table.frame.select(inputs).n_unique() * _POINTS <= table.frame.height


def _is_particular(header: str) -> bool:
    """A "Conversion (%)" may be of any reaction, while an "NO conversion" says which."""
    words = spaced(split_header(header)[0])
    return len(words) > 1 and not re.fullmatch(f"{wording.RESULT}|rate", words)

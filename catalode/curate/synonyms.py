"""Variant spellings of one category, offered for joining, and joined in its vocabulary."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import polars as pl
import tomlkit
from rapidfuzz import process
from rapidfuzz.distance import OSA

from catalode.curate.update_definition import update_collection
from catalode.db.definitions.define import stored_bundle
from catalode.db.edits import Edits, apply, propose, stored
from catalode.db.reader import ReadSession
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError, unknown
from catalode.schema.collection import Collection
from catalode.util.sql_sandbox import quote
from catalode.validation.derive import as_given

ALIKE, NEAR = "written alike", "one letter apart"
_SHORTEST_NEAR = 7
_SCHEMA = {
    "field": str,
    "term": str,
    "variant": str,
    "records": int,
    "why": str,
    "term_records": int,
}


def spellings(reader: ReadSession, collection: Collection, field: str | None) -> pl.DataFrame:
    """Each category's spellings, the commonest first."""
    counts = (
        reader.frame(
            f"""SELECT ? AS field, {quote(name)} AS spelling, count(*) AS records
                FROM {quote(collection.name)} WHERE {quote(name)} IS NOT NULL
                GROUP BY 1, 2 ORDER BY 3 DESC, 2""",
            name,
        )
        for name in _categories(collection, field)
    )
    none = pl.DataFrame(schema={"field": pl.String, "spelling": pl.String, "records": pl.Int64})
    return pl.concat([none, *counts])


def variant_spellings(
    reader: ReadSession, collection: Collection, field: str | None
) -> pl.DataFrame:
    """A line for each spelling that may be another's `variant`. The commoner one is the `term`.

    `records` counts those that have the variant, and `term_records` those that have the term.
    """
    lines = []
    for (name,), held in spellings(reader, collection, field).group_by("field"):
        counts = dict(held.drop("field").rows())
        terms = list(collection.columns[name].vocabulary)
        for term, variant, why in _clusters([*terms, *(it for it in counts if it not in terms)]):
            if variant not in terms:
                lines.append((name, term, variant, counts[variant], why, counts.get(term, 0)))
    return pl.DataFrame(lines, _SCHEMA, orient="row").sort("field", "term", maintain_order=True)


def join_synonyms(
    tx: Transaction, collection: Collection, field: str | None, joins: Mapping[str, str]
) -> list[str]:
    """Write the variants into the definition, whose change reads the sources again."""
    if not (changed := _vocabularies(tx, collection, field, joins)):
        return ["No spellings differ only in case, spaces or hyphens."]
    bundle = stored_bundle(tx, collection.name)
    definition: Any = tomlkit.parse(bundle.definition)
    for name, terms in changed.items():
        (vocabulary := tomlkit.inline_table()).update(terms)
        definition["fields"][name].pop("vocabulary", None)
        definition["fields"][name]["vocabulary"] = vocabulary
    _respell(tx, collection, changed)
    notices = update_collection(tx, replace(bundle, definition=tomlkit.dumps(definition)))
    tx.detail = f"{collection.name}: joined spellings of {', '.join(changed)}"
    return notices


def _respell(
    tx: Transaction, collection: Collection, vocabularies: dict[str, dict[str, list[str]]]
) -> None:
    """No source gives what a curator has typed, so reading them again would leave it."""
    before = stored(tx, collection)
    base = as_given(collection, before).with_columns(
        pl.col(name).replace({word: term for term, words in terms.items() for word in words})
        for name, terms in vocabularies.items()
    )
    apply(tx, propose(tx, collection, Edits(base.select("record_id")), base, before))


def _vocabularies(
    reader: ReadSession, collection: Collection, field: str | None, joins: Mapping[str, str]
) -> dict[str, dict[str, list[str]]]:
    """The vocabularies that change if each variant of `joins` becomes a synonym of its term.

    With no `joins`, those are the variants that are written alike.
    """
    if not joins:
        alike = variant_spellings(reader, collection, field).filter(why=ALIKE)
        lines = alike.select("field", "variant", "term").rows()
    elif field is None:
        raise CatalodeError("Name the field whose spellings are to be joined.")
    else:
        held = spellings(reader, collection, field)["spelling"]
        for variant in joins.keys() - {*held, *collection.columns[field].vocabulary}:
            raise unknown(f"{field} spelled", variant, held)
        if chained := joins.keys() & set(joins.values()):
            raise CatalodeError(f'"{min(chained)}" cannot be both a variant and a term.')
        lines = [(field, variant, term) for variant, term in joins.items()]
    changed: dict[str, dict[str, list[str]]] = {}
    for name, variant, term in lines:
        terms = changed.setdefault(name, dict(collection.columns[name].vocabulary))
        term = next((it for it, words in terms.items() if term in words), term)
        if term == variant:
            raise CatalodeError(f'"{joins[variant]}" is a spelling of "{variant}" already.')
        terms[term] = [*terms.get(term, []), variant, *terms.pop(variant, [])]
    return changed


def _categories(collection: Collection, field: str | None) -> list[str]:
    names = [name for name, it in collection.given.items() if it.type == "category"]
    if field is not None and field not in names:
        raise unknown(f"category field of {collection.name} named", field, names)
    return [field] if field else names


def _clusters(texts: list[str]) -> Iterator[tuple[str, str, str]]:
    """`texts` have the preferred ones first."""
    alike = defaultdict(list)
    for spelling in texts:
        alike[_fingerprint(spelling)].append(spelling)
    terms: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for key, (first, *variants) in alike.items():
        yield from ((first, variant, ALIKE) for variant in variants)
        # Numbers tell 1-propanol from 2-propanol, and a first letter methanol from ethanol.
        rivals = terms[key[:1], *re.findall(r"\d+", key)]
        near = process.extractOne(key, rivals, scorer=OSA.distance, score_cutoff=1)
        if near and len(key) >= _SHORTEST_NEAR and re.search("[a-z]{5}", first):
            yield alike[near[0]][0], first, NEAR
        else:
            rivals.append(key)


def _fingerprint(text: str) -> str:
    """Without spacing, hyphens and letter case, except where case tells Co from CO."""
    plain = re.sub(r"[‐-―−]", "-", unicodedata.normalize("NFKC", text)).rstrip(".")
    words = re.split(r"[\s_]+|(?<=[^\W\d])-(?=\w)|(?<=\w)-(?=[^\W\d])", plain)
    is_word = re.search(r"[a-z]{3}|[A-Z]{5}", plain)
    joined = "".join(
        a + " " * (a[-1:].isdigit() and b[:1].isdigit())
        for a, b in zip(words, [*words[1:], ""], strict=True)
    )
    return joined.casefold() if is_word else joined

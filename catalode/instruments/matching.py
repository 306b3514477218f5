"""Which record a sample is, by its name. A name that only resembles a record's is no match."""

from __future__ import annotations

import re
from collections.abc import Sequence

from catalode.errors import nearest
from catalode.instruments.folder import Sample

Words = tuple[str, ...]
Record = tuple[int, str]
_OF_ANY_FILE = {"spectrum", "scan", "raw", "data", "rawdata", "export", "sample", "probe"}
_OF_THE_KIND = {
    "uvvis": "uv vis drs abs absorbance trans transmittance refl reflectance",
    "xrd": "pxrd gixrd",
    "hydrogen": "h2 gc",
}
"""Words that say what was measured, and not of what."""
_DATE = r"(?<![a-z\d])20\d\d([-_.]?)[01]\d\1[0-3]\d(?:[-_t ]\d\d([-_.:]?)\d\d\2\d\d)?(?![a-z\d])"
_COPY = r"(?<=\s)(?:#\d+|\(\d\d?\))$"
"""The count that a program gives to a second file, or a second scan, of one name."""
_WORD = re.compile(rf"{_COPY}|\d+\.\d+|(?<![^\W_])h2(?![^\W_])|\d+|[^\W\d_]+|[+%*'′]")


def match(samples: list[Sample], fields: Sequence[list[Record]], shared: bool) -> None:
    """Give each sample its records, or a reason. A name may be `shared` by several records.

    Each of `fields` names the records in its own way, and the first that has a name counts.
    """
    indexes: list[dict[Words, list[Record]]] = [{} for _ in fields]
    for index, records in zip(indexes, fields, strict=True):
        for record in records:
            index.setdefault(_words(record[1]), []).append(record)
    for sample in samples:
        kind = sample.measurement.settings["kind"]
        spare = {kind, *_OF_THE_KIND.get(kind, "").split(), *_OF_ANY_FILE}
        stated = sample.measurement.stated.get("sample")
        cuts = {name: _cuts(name, spare) for name in (stated, sample.stem) if name}
        found = {name: _records(name, each, indexes) for name, each in cuts.items()}
        fitting = min(filter(None, found.values()), key=len, default=[])
        ids = [record_id for record_id, _ in fitting]
        if not fitting:
            known = [name for records in fields for _, name in records]
            guess = nearest(next(iter(cuts), ""), known)
            tried = " or ".join(f'"{name}"' for name in cuts)
            hint = f' The nearest is "{guess}".' if guess else ""
            sample.unattached = f"no record is named {tried}.{hint}"
        elif not all(_agrees(fitting, found[name], cuts[name]) for name in cuts):
            sample.unattached = (
                f'the file is named "{sample.stem}", but states "{stated}". Correct one of the two.'
            )
        elif len(spellings := dict.fromkeys(f'"{name}"' for _, name in fitting)) > 1:
            sample.unattached = f"it may be {' or '.join(spellings)}. Name it as its record is."
        elif ids[1:] and not shared:
            listed = ", ".join(map(str, ids[:10]))
            sample.unattached = f"records {listed} all have this name. To fill in each, give --by."
        else:
            sample.records = ids


def _cuts(name: str, spare: set[str]) -> list[Words]:
    """The whole name, and then what is left of it without dates and `spare` words."""
    words = _words(re.sub(_DATE, " ", name.lower()))
    own = [number for number, word in enumerate(words) if word not in spare] or [0]
    # The number of "scan 7" is the instrument's own count.
    counted = all(word.isdecimal() for word in words[own[0] : own[-1] + 1])
    starts = range(1 if counted else own[0] + 1)
    cuts = [words[a:b] for a in starts for b in range(own[-1] + 1, len(words) + 1)]
    return [cut for cut in [_words(name), *sorted(cuts, key=len, reverse=True)] if cut]


def _records(
    name: str, cuts: list[Words], indexes: list[dict[Words, list[Record]]]
) -> list[Record]:
    """Of names that differ only in case or separators, as Co and CO do, the one spelt as here."""
    records = next((index[cut] for cut in cuts for index in indexes if cut in index), [])
    for fits in (name.__eq__, name.__contains__):
        if same := [record for record in records if fits(record[1])]:
            return same
    return records


def _agrees(fitting: list[Record], own: list[Record], cuts: list[Words]) -> bool:
    """Whether a file's other name allows these records. S10 is not S1, even with no record."""
    if own:
        return {record_id for record_id, _ in fitting} <= {record_id for record_id, _ in own}
    return _without_numbers(_words(fitting[0][1])) not in map(_without_numbers, cuts)


def _without_numbers(words: Words) -> Words:
    return tuple("0" if word[0].isdecimal() else word for word in words)


def _words(name: str) -> Words:
    """Case and separators do not count, but a decimal point, a sign and a prime do."""
    return tuple(_WORD.findall(name.casefold()))

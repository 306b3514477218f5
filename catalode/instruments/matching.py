"""Which record a sample is, by its name. A name that only resembles a record's is no match."""

from __future__ import annotations

import re
from collections import Counter

from catalode.errors import nearest
from catalode.instruments.folder import Sample

Words = tuple[str, ...]
_OF_ANY_FILE = {"spectrum", "scan", "raw", "data", "rawdata", "export", "sample", "probe"}
_OF_THE_KIND = {
    "uvvis": "uv vis drs abs absorbance trans transmittance refl reflectance",
    "xrd": "pxrd gixrd",
    "hydrogen": "h2 gc",
}
"""Words that say what was measured, and not of what."""
_DATE = r"(?<![a-z\d])20\d\d([-_.]?)[01]\d\1[0-3]\d(?:[-_t ]\d\d([-_.:]?)\d\d\2\d\d)?(?![a-z\d])"


def match(samples: list[Sample], records: list[tuple[int, str]], shared: bool) -> None:
    """Give each sample that has no records yet its own, or a reason. A name may be `shared`."""
    files = Counter(sample.path for sample in samples)
    known: dict[Words, list[tuple[int, str]]] = {}
    for record in records:
        known.setdefault(_words(record[1]), []).append(record)
    for sample in [sample for sample in samples if not sample.records]:
        stem = re.sub(r"(?i)(\.[a-z]\w{1,9})(\.gz)?$", "", sample.path.name)
        stated = sample.measurement.stated.get("sample")
        names = [*filter(None, [stated, stem if files[sample.path] == 1 else None])]
        kind = sample.measurement.settings["kind"]
        spare = {kind, *_OF_THE_KIND.get(kind, "").split(), *_OF_ANY_FILE}
        found = {tuple(it) for name in names if (it := _records(name, spare, known))}
        if not found:
            guess = nearest(names[0], [name for _, name in records])
            tried = " or ".join(f'"{name}"' for name in dict.fromkeys(names))
            hint = f' The nearest is "{guess}".' if guess else ""
            sample.unattached = f"no record is named {tried}.{hint}"
        elif len(found) > 1:
            sample.unattached = f'the file is named "{stem}", but states "{stated}": two records.'
        elif len(fitting := found.pop()) > 1 and not shared:
            ids = ", ".join(str(record_id) for record_id, _ in fitting[:10])
            sample.unattached = f"records {ids} all have this name. To fill in each, give --by."
        else:
            sample.records, sample.unattached = [record_id for record_id, _ in fitting], None


def _records(
    name: str, spare: set[str], known: dict[Words, list[tuple[int, str]]]
) -> list[tuple[int, str]]:
    """Those of the whole name, or else of what is left without dates and `spare` words."""
    whole, words = _words(name), _words(re.sub(_DATE, " ", name.lower()))
    own = [number for number, word in enumerate(words) if word not in spare] or [0]
    # The number of "scan 7" is the instrument's own count.
    counted = len(own) == 1 and "".join(words[own[0] :][:1]).isdecimal()
    starts = range(1 if counted else own[0] + 1)
    cuts = [words[a:b] for a in starts for b in range(own[-1] + 1, len(words) + 1)]
    for cut in [whole, *sorted(cuts, key=len, reverse=True)]:
        if cut and cut in known:
            return [record for record in known[cut] if record[1] == name] or known[cut]
    return []


def _words(name: str) -> Words:
    """Case and separators do not count, but a decimal point and a sign do."""
    return tuple(
        re.findall(r"\d+\.\d+|(?<![^\W_])h2(?![^\W_])|\d+|[^\W\d_]+|[+%]", name.casefold())
    )

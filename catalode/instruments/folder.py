"""Many samples at once: every file of a folder, and every sample of each file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from catalode.errors import CatalodeError
from catalode.instruments.analysis import analyse, checked_kind
from catalode.instruments.columns import Signals
from catalode.instruments.kinds.kind import Kind
from catalode.instruments.samples import read_samples
from catalode.instruments.settings import Settings
from catalode.science.instruments.measurement import Measurement
from catalode.util import limits
from catalode.util.progress import track
from catalode.util.tabulate import tabulate

if TYPE_CHECKING:
    from catalode.db.history.diff import Change

MOST_FILES = 10_000
_NAMED = 3
"""Samples that a remark is listed with, before the rest are counted."""


@dataclass
class Sample:
    paths: list[Path]
    """Its file, and that of a film's reflectance."""
    file: str
    """As it is shown: its path within the folder."""
    stem: str | None
    """The name that it has from its file, unless it shares the file with others."""
    part: str | None
    """Its name among the several of its file."""
    measurement: Measurement
    records: list[int] = field(default_factory=list)
    """The records that it is attached to."""
    unattached: str | None = None
    """Why it has none, or why one refused it."""

    @property
    def label(self) -> str:
        return f"{self.file}: {self.part}" if self.part else self.file


@dataclass
class Measurements:
    samples: list[Sample] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)
    """The files and samples that could not be read, with the reason."""
    change: Change | None = None
    """What attaching did."""

    @property
    def table(self) -> pl.DataFrame:
        """A row for each sample, with each value and its error."""
        columns: dict[str, list[Any]] = {
            "file": [sample.file for sample in self.samples],
            "sample": [sample.measurement.stated.get("sample") for sample in self.samples],
        }
        for name in self.names:
            columns[name] = [it.measurement.values.get(name) for it in self.samples]
            if any(errors := [it.measurement.errors.get(name) for it in self.samples]):
                columns[f"{name}_error"] = errors
        columns["notes"] = [" ".join(it.measurement.notes) or None for it in self.samples]
        return pl.DataFrame(columns)

    def to_dict(self) -> dict[str, Any]:
        samples = [
            {"file": it.file, "sample": it.measurement.stated.get("sample")}
            | it.measurement.to_dict()
            | {"records": it.records, "unattached": it.unattached}
            for it in self.samples
        ]
        revision = self.change and self.change.revision
        return {"samples": samples, "failed": self.failed, "revision": revision}

    def __str__(self) -> str:
        names = self.names
        rows = [[it.label, *map(it.measurement.texts().get, names)] for it in self.samples]
        if self.change:
            names.append("record")
            for row, sample in zip(rows, self.samples, strict=True):
                row.append(", ".join(map(str, sample.records)))
        unattached = [f"  {it.label}: {it.unattached}" for it in self.samples if it.unattached]
        parts = [
            tabulate(["sample", *names], rows),
            "\n".join(self.remarks()),
            _listed("Not read", [f"  {reason}" for reason in self.failed.values()]),
            _listed("Not attached", unattached),
            self._outcome(),
        ]
        return "\n\n".join(filter(None, parts))

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(n for it in self.samples for n in it.measurement.values))

    def remarks(self) -> Iterator[str]:
        """Each note and each reason for a missing value once, with the samples that it is of."""
        remarks: dict[str, list[str]] = {}
        for sample in self.samples:
            for remark in reasons(sample.measurement) + sample.measurement.notes:
                remarks.setdefault(remark, []).append(sample.label)
        for remark, labels in remarks.items():
            more = f" and {len(labels) - _NAMED:,} more" if len(labels) > _NAMED else ""
            named = ", ".join(labels[:_NAMED]) + more
            yield f"{remark} [{'all' if len(labels) == len(self.samples) else named}]"

    def _outcome(self) -> str:
        if self.change is None:
            return ""
        count = f"{sum(bool(it.records) for it in self.samples):,} of {len(self.samples):,} samples"
        if self.change.dry_run:
            return f"Dry run: {count} would be attached, and nothing was stored."
        if self.change.revision is None:
            return "Nothing changed."
        return f"Attached {count}, as revision {self.change.revision}."


def reasons(measurement: Measurement) -> list[str]:
    """Why values are missing, in a sentence for each cause."""
    missing: dict[str, list[str]] = {}
    for name, reason in measurement.withheld.items():
        missing.setdefault(reason, []).append(name)
    return [f"No {', '.join(names)}: {reason}." for reason, names in missing.items()]


def measure_each(
    name: str, paths: Sequence[str | Path], settings: Settings, skip: Sequence[Path] = ()
) -> Measurements:
    """A file that fails is listed, and stops no other. `skip` has the results' own files."""
    kind, found = checked_kind(name, settings), Measurements()
    own = {path.resolve() for path in skip}
    files = {path: shown for path, shown in _files(paths) if path.resolve() not in own}
    for stem, group in track(groups := _groups(kind, files), "Measuring", len(groups)):
        read = {}
        for path in group:
            try:
                read[path] = read_samples(kind, path, settings)
            except Exception as error:
                found.failed[files[path]] = _reason(error, files[path], path)
        if pair := _pair(kind, read):
            with suppress(CatalodeError):  # They are two samples after all.
                result = analyse(name, [read[path][0] for path in pair], settings)
                shown = " + ".join(files[path] for path in pair)
                found.samples.append(Sample(pair, shown, stem, None, result))
                continue
        for path, samples in read.items():
            shown, alone = files[path], len(samples) == 1 and settings.sample is None
            for sample in samples:
                label = f"{shown}: {sample.part}" if sample.part else shown
                try:
                    result = analyse(name, [sample], settings)
                except Exception as error:
                    found.failed[label] = _reason(error, label, path)
                    continue
                own_name = _stem(path) if alone else None
                found.samples.append(Sample([path], shown, own_name, sample.part, result))
    if not found.samples:
        listed = _listed("Not read", [f"  {reason}" for reason in found.failed.values()][:20])
        raise CatalodeError(
            f"No sample could be measured.\n{listed}"
            if listed
            else f"There is no {name} file to measure."
        )
    return found


def _stem(path: Path) -> str:
    return re.sub(r"(?i)(\.[a-z]\w{1,9})(\.gz)?$", "", path.name)


def _groups(kind: Kind, paths: Iterable[Path]) -> list[tuple[str, list[Path]]]:
    """A folder's files whose names differ only in the word for their signal, and the name left."""
    groups: dict[tuple[Path, str], list[Path]] = {}
    for path in paths:
        stem = re.sub(kind.signal_word, "", _stem(path), count=1).strip("_ .-")
        groups.setdefault((path.parent, stem), []).append(path)
    return [(stem, group) for (_, stem), group in groups.items()]


def _pair(kind: Kind, read: dict[Path, list[Signals]]) -> list[Path]:
    """The two files of one measurement, in their order, if that is what these are."""
    if kind.complete_each_other and [len(samples) for samples in read.values()] == [1, 1]:
        for pair in permutations(read):
            if kind.complete_each_other(*(read[path][0] for path in pair)):
                return list(pair)
    return []


def _files(paths: Sequence[str | Path]) -> Iterator[tuple[Path, str]]:
    """Each file and how to show it. Hidden files and a workbook's lock are passed over."""
    names = Counter(Path(given).name for given in paths)
    for given in paths:
        top = Path(given).expanduser()
        if not top.is_dir():
            yield top, top.name if names[top.name] == 1 else str(given)
            continue
        inside = []
        for path in top.rglob("*"):
            place = path.relative_to(top)
            if path.is_file() and not any(part.startswith((".", "~$")) for part in place.parts):
                inside.append((path, (top / place if len(paths) > 1 else place).as_posix()))
                limits.check(str(top), "files", len(inside), MOST_FILES, "Name a smaller folder.")
        yield from sorted(inside)


def _reason(error: Exception, label: str, path: Path) -> str:
    """The message, starting with the sample's label."""
    if not isinstance(error, CatalodeError):
        return f"{label}: the analysis failed ({type(error).__name__}: {error})."
    text = str(error)
    return (
        label + text.removeprefix(path.name) if text.startswith(path.name) else f"{label}: {text}"
    )


def _listed(title: str, lines: list[str]) -> str:
    return "\n".join([f"{title} ({len(lines):,}):", *lines]) if lines else ""

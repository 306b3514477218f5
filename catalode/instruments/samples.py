"""The samples of a file that holds several: in a series column, side by side, or end to end."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import polars as pl

from catalode.errors import CatalodeError, unknown
from catalode.instruments.columns import Signals, stem
from catalode.instruments.formats import read_export
from catalode.instruments.formats.scans import refuse_map
from catalode.instruments.kinds.kind import Kind
from catalode.instruments.settings import Settings
from catalode.readers.table import Column
from catalode.science.instruments.traces import sweeps


def read_samples(kind: Kind, path: str | Path, settings: Settings) -> list[Signals]:
    """Where there are several, each has a `part` that no other has."""
    samples = [
        sample
        for block in read_export(path, settings)
        for series in _by_series(kind, block)
        for column in _side_by_side(kind, series, settings)
        for sample in _end_to_end(kind, column)
    ]
    # Cary's files start with the scans that the others were corrected by.
    samples = [it for it in samples if not re.match(r"Baseline \d+%T", it.part or "")] or samples
    if len(samples) > 1:
        names = [it.part or it.stated.sample or "scan" for it in samples]
        for number, (sample, name) in enumerate(zip(samples, names, strict=True), 1):
            repeat = f" #{names[:number].count(name)}" if names.count(name) > 1 else ""
            sample.part = name + repeat
    if settings.sample is None:
        return samples
    named = {it.part or it.stated.sample or Path(it.table.name).stem: it for it in samples}
    if settings.sample not in named:
        raise CatalodeError(f"{samples[0].table.name}: {unknown('sample', settings.sample, named)}")
    return [named[settings.sample]]


def _by_series(kind: Kind, file: Signals) -> list[Signals]:
    column = file.series()
    if column is None or (kind.keeps_series and kind.keeps_series(file)):
        return [file]
    names = file.table.frame[column.header].cast(pl.String).forward_fill()
    distinct = names.drop_nulls().unique(maintain_order=True)
    if len(names) < 3 * len(distinct):  # It names the readings, such as a GC's injections.
        return [file]
    return [file.rows_where(names.eq_missing(name), name) for name in distinct]


def _side_by_side(kind: Kind, file: Signals, settings: Settings) -> list[Signals]:
    """Readings beside one x column, or each beside its own."""
    if kind.readings is None:
        return [file]
    x_role, y_role = kind.roles
    readings = [file.need(y_role, "")] if y_role in file.chosen else kind.readings(file, settings)
    xs = file.repeats_of_first() if x_role not in file.chosen else []
    samples = []
    for column in readings:
        chosen, part = file.chosen | {y_role: column.header}, file.part
        x = next((it for it in reversed(xs) if it.position < column.position), None)
        own = (x and _title(file, x)) or (_name(column, readings) if readings[1:] else None)
        part = " ".join(filter(None, [part, own])) or None
        sample = replace(file, chosen=chosen, part=part, notes=list(file.notes))
        if x and len(xs) > 1:
            chosen[x_role] = x.header
            sample = sample.rows_where(file.table.frame[x.header].is_not_null(), part)
        samples.append(sample)
    return samples


def _name(column: Column, readings: list[Column]) -> str:
    """The part of its header that tells it from the others."""
    if column.group and len({it.group for it in readings}) == len(readings):
        return column.group
    endings = {"".join(re.findall(r"\s*[(\[][^(\[]*$", it.header)) for it in readings}
    return column.header.removesuffix(endings.pop() if len(endings) == 1 else "") or column.header


def _title(file: Signals, x: Column) -> str | None:
    """The name over a pair of columns, as Cary writes it."""
    headers = [stem(column.header) for column in file.table.columns]
    lines = [line for line in file.preamble.splitlines() if line.strip()]
    for above, line in pairwise(lines):
        if header := re.match(rf'"?{re.escape(headers[0])}"?([,;\t])', line):
            cells = [cell.strip('" ') for cell in above.split(header[1])]
            if len(cells) >= max(len(headers) - 1, 2) and not any(cells[1::2]):
                return "".join(cells[x.position :][:1]) or None
    return x.group if len(file.repeats_of_first()) > 1 else None


def _end_to_end(kind: Kind, file: Signals) -> list[Signals]:
    """Scans in the same columns, each of which goes over the range again."""
    if kind.sweep is None:
        return [file]
    scans = sweeps(kind.sweep(replace(file, notes=[])))
    if not scans.any():
        return [file]
    if "angle" in kind.roles:
        refuse_map(file.table.name, scans[-1] + 1)
    return [file.rows_where(pl.Series(scans == n), file.part) for n in range(scans[-1] + 1)]

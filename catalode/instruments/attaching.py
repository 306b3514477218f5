"""A measurement's values as a record's fields, for one sample or for many in one revision."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from catalode.curate.statement import attach
from catalode.db.reader import ReadSession
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError, unknown
from catalode.instruments.folder import Sample
from catalode.instruments.matching import match
from catalode.readers import archives, load
from catalode.schema.collection import Collection
from catalode.science.instruments.measurement import Measurement
from catalode.util.sql_sandbox import quote

SAMPLE = "sample"
"""The field that names a sample, in a collection whose key is something else."""


class Refused(CatalodeError):
    """Some samples could not be attached, so the revision must be made again without them."""


def field_values(
    result: Measurement, collection: Collection, only: Sequence[str]
) -> dict[str, str]:
    names = [name for name in result.values if name in collection.given]
    for name in only:
        if name not in names and name not in result.withheld:
            raise unknown(f"value for {collection.name}", name, names)
    names = [name for name in names if not only or name in only]
    if not names:
        wanted = [name for name in result.withheld if name in (only or collection.given)]
        reasons = "".join(f"\n  {name}: {result.withheld[name]}" for name in wanted)
        raise CatalodeError(f"There is no value for {collection.name} to attach.{reasons}")
    values = {}
    for name in names:
        error = result.errors.get(name)
        values[name] = f"{result.values[name]}" + (f" ± {error}" if error else "")
    # A collection may give an error a field of its own: thickness_error_nm for thickness_nm.
    for field in collection.given:
        name = field.replace("_error_", "_")
        if name != field and name in names and name in result.errors:
            values[field] = str(result.errors[name])
    return values


def as_one_file(files: Sequence[Path]) -> tuple[str, bytes]:
    if len(files) == 1:
        return load(files[0])
    with tempfile.TemporaryDirectory() as folder:
        for number, file in enumerate(files, 1):
            shutil.copyfile(file, Path(folder) / f"{number}_{file.name}")
        return f"{files[0].stem}.zip", archives.pack(Path(folder))


def find_records(
    reader: ReadSession, collection: Collection, samples: list[Sample], by: str | None
) -> None:
    """By the field `by`, or else by the collection's key and then its sample field."""
    fields = [*(collection.key if len(collection.key) == 1 else []), SAMPLE]
    fields = [name for name in dict.fromkeys(fields) if name in collection.columns]
    if by is not None:
        collection.field(by)
    elif not fields:
        raise CatalodeError(f"Say which field of {collection.name} names the samples, with --by.")
    for field in [by] if by else fields:
        records = reader.rows(
            f"SELECT record_id, CAST({quote(field)} AS VARCHAR) FROM {quote(collection.name)} "
            f"WHERE {quote(field)} IS NOT NULL ORDER BY 1"
        )
        if records or by or field == fields[0]:
            match(samples, records, shared=by is not None)


def attach_each(
    tx: Transaction, collection: Collection, samples: list[Sample], only: Sequence[str]
) -> list[str]:
    """Attach the samples that have records. Those that fail lose them, and `Refused` is raised."""
    values = _undisputed_values(collection, samples, only)
    names = {name for each in values.values() for name in each}
    any_given = " OR ".join(["false", *(f"{quote(name)} IS NOT NULL" for name in names)])
    filled = set(
        tx.frame(f"SELECT record_id FROM {quote(collection.name)} WHERE {any_given}")[:, 0]
    )
    # A record that has a value is the likeliest to refuse, so little is lost by trying those first.
    doubtful = {number for number in values if filled & set(samples[number].records)}
    changed = False
    for numbers in (sorted(doubtful), sorted(values.keys() - doubtful)):
        for number in numbers:
            sample = samples[number]
            try:
                for record in sample.records:
                    file, settings = load(sample.path), sample.measurement.settings
                    attach(tx, collection, record, values[number], file, settings)
                    changed |= tx.changed
            except CatalodeError as error:
                _leave(sample, error)
        if not all(samples[number].records for number in numbers):
            raise Refused
    tx.changed = changed
    tx.detail = f"{len(values):,} measured samples of {collection.name}"
    return []


def _undisputed_values(
    collection: Collection, samples: list[Sample], only: Sequence[str]
) -> dict[int, dict[str, str]]:
    """By the sample's place. Two that disagree about one record both lose it."""
    values: dict[int, dict[str, str]] = {}
    claims: dict[tuple[int, str], list[int]] = {}
    for number, sample in enumerate(samples):
        try:
            if sample.records:
                values[number] = field_values(sample.measurement, collection, only)
        except CatalodeError as error:
            _leave(sample, error)
        for cell in ((record, name) for record in sample.records for name in values[number]):
            claims.setdefault(cell, []).append(number)
    for (record, name), rivals in claims.items():
        if len({values[number][name] for number in rivals}) > 1:
            labels = " and ".join(samples[number].label for number in rivals[:5])
            for number in rivals:
                _leave(samples[number], f"{labels} give record {record} different {name}.")
    return {number: each for number, each in values.items() if samples[number].records}


def _leave(sample: Sample, reason: object) -> None:
    text = " ".join(str(reason).split()).removeprefix("Nothing was changed, because: ")
    sample.records, sample.unattached = [], text

"""A measurement's values as a record's fields, for one sample or for many in one revision."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from catalode.curate.attachments import Attachment, attach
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


def attach_each(
    tx: Transaction,
    collection: Collection,
    samples: list[Sample],
    by: str | None,
    only: Sequence[str],
) -> None:
    """Each sample is left with the records that took its values, and with why any did not."""
    match(samples, _record_names(tx, collection, by), shared=by is not None)
    owners, attachments = [], []
    for number, values in _undisputed_values(collection, samples, only).items():
        sample = samples[number]
        file, settings = as_one_file(sample.paths), sample.measurement.settings
        owners += [sample] * len(sample.records)
        attachments += [Attachment(record, values, file, settings) for record in sample.records]
    if attachments:
        for record, message, line in attach(tx, collection, attachments).rows():
            sample = owners[line - 1]
            sample.records = [other for other in sample.records if other != record]
            sample.unattached = f"{sample.unattached or ''} record {record}: {message}".strip()
    count = sum(bool(sample.records) for sample in samples)
    tx.detail = f"{count:,} measured samples of {collection.name}"


def _record_names(
    reader: ReadSession, collection: Collection, by: str | None
) -> list[list[tuple[int, str]]]:
    """In the field `by`, or else in the collection's key and then in its sample field."""
    fields = [*(collection.key if len(collection.key) == 1 else []), SAMPLE]
    fields = [name for name in dict.fromkeys(fields) if name in collection.columns]
    if by is not None:
        collection.field(by)
    elif not fields:
        raise CatalodeError(f"Say which field of {collection.name} names the samples, with --by.")
    return [
        reader.rows(
            f"SELECT record_id, CAST({quote(field)} AS VARCHAR) FROM {quote(collection.name)} "
            f"WHERE {quote(field)} IS NOT NULL ORDER BY 1"
        )
        for field in ([by] if by else fields)
    ]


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
    sample.records, sample.unattached = [], " ".join(str(reason).split())

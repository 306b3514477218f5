"""Analyse instruments' files, and attach the values to records."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalode.api.base import StoreBase
from catalode.errors import CatalodeError, unknown
from catalode.util.arguments import Names, listed
from catalode.util.progress import note

if TYPE_CHECKING:
    from catalode.db.history.diff import Change
    from catalode.db.transaction import Transaction
    from catalode.science.instruments.measurement import Measurement


class Instruments(StoreBase):
    def measure(
        self,
        kind: str,
        *files: str | Path,
        plot: str | Path | None = None,
        record: int | str | None = None,
        only: Names = (),
        why: str | None = None,
        **settings: Any,
    ) -> Measurement:
        """Analyse an instrument's export. The store is touched only to attach to `record`."""
        from catalode.instruments import measure

        result = measure(kind, files, **settings)
        if plot is not None:
            from catalode.report.plots.instruments import plot_measurement
            from catalode.report.plots.style import save

            save(plot_measurement(result), plot)
        if record is not None:
            self._attach_measurement(
                record, result, [Path(file) for file in files], listed(only), why
            )
        return result

    def attach(
        self,
        record: int | str,
        values: dict[str, Any],
        file: str | Path | tuple[str, bytes],
        settings: dict[str, Any] | None = None,
        why: str | None = None,
    ) -> Change:
        """Fill in a record, named by id or key, with values worked out from a file that is kept.

        Values are in their fields' units, or text such as "3.2 ± 0.1 eV".
        """
        from catalode.curate.statement import attach
        from catalode.db.history.provenance import find_record

        try:
            raw = file if isinstance(file, tuple) else (Path(file).name, Path(file).read_bytes())
        except OSError as error:
            raise CatalodeError(f"Cannot read {file}: {error.strerror}.") from None

        def work(tx: Transaction) -> list[str]:
            attach(tx, *find_record(tx, record), values, raw, settings or {})
            return []

        return self._change("attach", why, False, work)

    def _attach_measurement(
        self,
        record: int | str,
        result: Measurement,
        files: list[Path],
        only: Sequence[str],
        why: str | None,
    ) -> None:
        from catalode.db.history.provenance import find_record

        with self.database.read() as reader:
            collection, _ = find_record(reader, record)
        names = [name for name in result.values if name in collection.given]
        for name in only:
            if name not in names:
                raise unknown(f"value for {collection.name}", name, names)
        if not names:
            reasons = "".join(f"\n  {name}: {why}" for name, why in result.withheld.items())
            raise CatalodeError(f"There is no value for {collection.name} to attach.{reasons}")
        values = {}
        for name in only or names:
            error = result.errors.get(name)
            values[name] = f"{result.values[name]}" + (f" ± {error}" if error else "")
        # A collection may give an error a field of its own: thickness_error_nm for thickness_nm.
        for field in collection.given:
            if (
                name := field.replace("_error_", "_")
            ) != field and name in result.errors.keys() & values:
                values[field] = str(result.errors[name])
        change = self.attach(record, values, _as_one_file(files), result.settings, why)
        if change.revision is None:
            note(f"Record {record} has these values already.")
        else:
            note(f"Attached {', '.join(values)} to record {record}, as revision {change.revision}.")


def _as_one_file(files: list[Path]) -> Path | tuple[str, bytes]:
    from catalode.readers.archives import pack

    if len(files) == 1:
        return files[0]
    with tempfile.TemporaryDirectory() as folder:
        for number, file in enumerate(files, 1):
            shutil.copyfile(file, Path(folder) / f"{number}_{file.name}")
        return f"{files[0].stem}.zip", pack(Path(folder))

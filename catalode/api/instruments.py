"""Analyse instruments' files, and attach the values to records."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalode.api.base import StoreBase
from catalode.errors import CatalodeError
from catalode.util.arguments import Names, listed
from catalode.util.progress import note

if TYPE_CHECKING:
    import polars as pl

    from catalode.db.history.diff import Change
    from catalode.db.transaction import Transaction
    from catalode.instruments.folder import Measurements
    from catalode.instruments.outline import Outline
    from catalode.instruments.recognise import FileKind
    from catalode.schema.collection import Collection
    from catalode.science.instruments.measurement import Measurement


class Instruments(StoreBase):
    def file_kind(self, file: str | Path) -> FileKind:
        """Whether a file is an "article", a "figure", an "instrument"'s export or a "table".

        They go to `tables`, `digitise`, `measure` and `ingest`. A file in doubt is a table.
        """
        from catalode.instruments.recognise import file_kind

        return file_kind(Path(file).expanduser())

    def measurement_kind(self, *files: str | Path) -> str | None:
        """The kind of measurement that most of the files seem to be, or "lamp", or None."""
        from catalode.instruments.recognise import measurement_kind

        return measurement_kind([Path(file).expanduser() for file in files])

    def measure(
        self,
        kind: str,
        *files: str | Path,
        plot: str | Path | None = None,
        record: int | str | None = None,
        only: Names = (),
        why: str | None = None,
        dry_run: bool = False,
        columns: Mapping[str, str] | None = None,
        units: Mapping[str, str] | None = None,
        sample: str | None = None,
        sheet: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        signal: str | None = None,
        direct: bool | None = None,
        edge_ev: tuple[float, float] | None = None,
        substrate_index: float | None = None,
        film_index: float | None = None,
        instrument_width_deg: float | None = None,
        wavelength_nm: float | None = None,
        anode: str | None = None,
        light_min: tuple[float, float] | None = None,
        settle_min: float | None = None,
        size_um: Sequence[float] | None = None,
        level: str | None = None,
        temperature_c: Sequence[float] | None = None,
        calibration: Mapping[float, str] | None = None,
        headspace_ml: float | None = None,
        injection_ml: float | None = None,
        sampled_ml: float | None = None,
        flow_ml_min: float | None = None,
        liquid_ml: float | None = None,
        gas_temperature_c: float | None = None,
        gas_pressure_atm: float | None = None,
    ) -> Measurement:
        """Analyse one sample's export. The store is touched only to attach to `record`.

        `columns` and `units` are by role, and `sample` picks one of a file's several. The settings
        from `signal` on are the options of the kinds' commands:

        - uvvis: `signal`, `direct`, `edge_ev`, `substrate_index`, `film_index`
        - xrd: `instrument_width_deg`, `wavelength_nm`, `anode`
        - nox: `light_min` (on, off), `settle_min`
        - afm: `size_um`, `level`
        - pct: `temperature_c`, one for each file
        - hydrogen: `light_min`, `calibration` as in `{5200: "1000 ppm"}`, the volumes, and the
          gas's temperature and pressure
        """
        from catalode.instruments.analysis import measure
        from catalode.instruments.settings import Settings

        settings = Settings(
            columns=columns,
            units=units,
            sample=sample,
            sheet=sheet,
            decimal=decimal,
            encoding=encoding,
            signal=signal,
            direct=direct,
            edge_ev=edge_ev,
            substrate_index=substrate_index,
            film_index=film_index,
            instrument_width_deg=instrument_width_deg,
            wavelength_nm=wavelength_nm,
            anode=anode,
            light_min=light_min,
            settle_min=settle_min,
            size_um=size_um,
            level=level,
            temperature_c=temperature_c,
            calibration=calibration,
            headspace_ml=headspace_ml,
            injection_ml=injection_ml,
            sampled_ml=sampled_ml,
            flow_ml_min=flow_ml_min,
            liquid_ml=liquid_ml,
            gas_temperature_c=gas_temperature_c,
            gas_pressure_atm=gas_pressure_atm,
        )
        result = measure(kind, files, settings)
        if plot is not None:
            from catalode.report.plots.instruments import plot_measurement
            from catalode.report.plots.style import save

            save(plot_measurement(result), plot)
        if record is not None:
            change, fields = self._attach_measured(record, result, files, only, why, dry_run)
            if dry_run:
                note(f"Dry run: {fields} would be attached to record {record}.")
            elif change.revision is None:
                note(f"Record {record} has these values already.")
            else:
                note(f"Attached {fields} to record {record}, as revision {change.revision}.")
        return result

    def measure_each(
        self,
        kind: str,
        *paths: str | Path,
        settings: Mapping[str, Any] | None = None,
        plot: str | Path | None = None,
        out: str | Path | None = None,
        into: str | None = None,
        by: str | None = None,
        only: Names = (),
        why: str | None = None,
        dry_run: bool = False,
    ) -> Measurements:
        """Analyse every sample in files and folders, with `settings` named as in `measure`.

        `into` names a collection, whose records are found by the samples' names and filled in as
        one revision. With `by`, they are all the records that have the name in that field.
        """
        from catalode.instruments.folder import measure_each
        from catalode.instruments.settings import Settings
        from catalode.util.table_export import check_output_table, write_table

        check_output_table(out, "table of measurements", *paths)
        collection = None
        if into is not None:
            with self.database.read() as reader:
                collection = reader.collection(into)
            for name in listed(only):
                collection.field(name)
        elif by is not None or dry_run:
            raise CatalodeError("Name the collection whose records to match, with --into.")
        own = [Path(path) for path in (plot, out, self.path) if path is not None]
        found = measure_each(kind, paths, Settings.of(settings or {}), own)
        if plot is not None:
            from catalode.report.plots.instruments import plot_sheet
            from catalode.report.plots.style import save

            save(plot_sheet({it.label: it.measurement for it in found.samples}), plot)
        if out is not None:
            write_table(found.table, out, "table of measurements")
        if collection is not None:
            from catalode.instruments.attaching import attach_each

            def work(tx: Transaction) -> list[str]:
                attach_each(tx, collection, found.samples, by, listed(only))
                return []

            found.change = self._change("attach", why, dry_run, work)
        return found

    def attach(
        self,
        record: int | str,
        values: dict[str, Any],
        file: str | Path | tuple[str, bytes],
        settings: dict[str, Any] | None = None,
        why: str | None = None,
        dry_run: bool = False,
    ) -> Change:
        """Fill in a record, named by id or key, with values worked out from a file that is kept.

        Values are in their fields' units, or text such as "3.2 ± 0.1 eV".
        """
        from catalode.curate.attachments import Attachment, attach
        from catalode.curate.statement import refuse
        from catalode.db.history.provenance import find_record

        if not values:
            raise CatalodeError("Give at least one field's value to attach.")
        try:
            raw = file if isinstance(file, tuple) else (Path(file).name, Path(file).read_bytes())
        except OSError as error:
            raise CatalodeError(f"Cannot read {file}: {error.strerror}.") from None

        def work(tx: Transaction) -> list[str]:
            collection, record_id = find_record(tx, record)
            refuse(attach(tx, collection, [Attachment(record_id, values, raw, settings or {})]))
            tx.detail = f"{', '.join(values)} of record {record_id} from {raw[0]}"
            return []

        return self._change("attach", why, dry_run, work)

    def attach_measurement(
        self,
        record: int | str,
        result: Measurement,
        files: Sequence[str | Path],
        only: Names = (),
        why: str | None = None,
        dry_run: bool = False,
    ) -> Change:
        """Attach what `measure` has given for `files`, as its `record` does."""
        return self._attach_measured(record, result, files, only, why, dry_run)[0]

    def outline(
        self, kind: str, file: str | Path, settings: Mapping[str, Any] | None = None
    ) -> Outline:
        """The settings and roles of a kind, and a file's sheets, columns and samples."""
        from catalode.instruments.outline import outline
        from catalode.instruments.settings import Settings

        return outline(kind, Path(file).expanduser(), Settings.of(settings or {}))

    def collections_for(self, values: Names) -> dict[str, Collection]:
        """The collections that have a field for any of a measurement's values."""
        from catalode.instruments.outline import takers

        if not self.exists:
            return {}
        with self.database.read() as reader:
            return takers(reader, listed(values))

    def records_for(self, values: Names, text: str = "", most: int = 20) -> pl.DataFrame:
        """Records of those collections that have `text` as their id or name, or hold its words.

        `record` describes each in a few values. Those that are so `named` come first.
        """
        from catalode.instruments.outline import find_records, takers

        with self.database.read() as reader:
            return find_records(reader, takers(reader, listed(values)).values(), text, most)

    def _attach_measured(
        self,
        record: int | str,
        result: Measurement,
        files: Sequence[str | Path],
        only: Names,
        why: str | None,
        dry_run: bool,
    ) -> tuple[Change, str]:
        """With the names of the fields."""
        from catalode.db.history.provenance import find_record
        from catalode.instruments.attaching import as_one_file, field_values

        with self.database.read() as reader:
            collection, _ = find_record(reader, record)
        values = field_values(result, collection, listed(only))
        file = as_one_file([Path(it).expanduser() for it in files])
        return self.attach(record, values, file, result.settings, why, dry_run), ", ".join(values)

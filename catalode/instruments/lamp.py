"""A lamp's spectrum from a spectrometer's export, and its rows in the store."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from catalode.errors import CatalodeError
from catalode.instruments.columns import Signals, stem
from catalode.instruments.formats import read_export
from catalode.instruments.settings import Settings
from catalode.instruments.stated import quantity_of
from catalode.instruments.wavelengths import WAVELENGTH, wavelength_column, wavelengths_nm
from catalode.readers.table import Column, Table
from catalode.science.instruments.measurement import Measurement, Panel, Trace
from catalode.science.instruments.traces import sweeps
from catalode.science.light import LightError, Spectrum
from catalode.science.light.detector import edge_end_nm, is_padding, without_noise
from catalode.science.light.records import SPECTRA
from catalode.science.light.wording import LONGEST, tidy

if TYPE_CHECKING:
    from catalode.db.transaction import Transaction

_PHOTONS = re.compile(
    r"(?i)(mol|photons?|quanta|[µμu]e)\b[^\n,;:]{0,20}\bnm\b|(photon|quantum) irradiance|\bqntm\b"
)
_FIELDS = {"power": "irradiance", "photons": "photon_irradiance"}


@dataclass
class LampFile:
    table: Table
    """Two columns: the wavelengths in nm, and the readings that count as light."""
    quantity: str
    spectrum: Spectrum
    notes: list[str]

    @classmethod
    def read(
        cls,
        path: str | Path,
        column: str | None = None,
        unit: str | None = None,
        range_nm: tuple[float, float] | None = None,
        sheet: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
    ) -> LampFile:
        """`unit` is "power", "photons" or a unit of either."""
        if range_nm and range_nm[0] >= range_nm[1]:
            raise CatalodeError("--range takes the shorter wavelength first.")
        chosen = {} if column is None else {"irradiance": column}
        settings = Settings(chosen, sheet=sheet, decimal=decimal, encoding=encoding)
        file, *others = read_export(path, settings)
        columns = [_wavelength_of(file, reading := _reading(file)), reading]
        x, y, series = wavelengths_nm(file), file.numbers(reading), file.series()
        if others or sweeps(x).any() or (series and file.table.frame[series.header].n_unique() > 1):
            raise CatalodeError(f"{file.table.where()} holds several spectra. Export one.")
        quantity = _quantity(file, reading, unit)
        y = y * _per_nm(file, reading, x)
        order = np.flatnonzero(np.isfinite(x + y))
        order = order[np.argsort(x[order], kind="stable")]
        light = _light(file, x[order], y[order], range_nm)
        kept = np.isfinite(light)
        x, y, order = x[order][kept], light[kept], order[kept]
        try:
            spectrum = Spectrum.measured(x, y / x if quantity == "photons" else y)
        except LightError as error:
            raise CatalodeError(f"{file.table.where()}: {error}") from None
        frame = pl.DataFrame({columns[0].header: x, columns[1].header: y})
        rows = file.table.rows.gather(order)
        plain = [Column(it.header, it.position) for it in columns]
        read = file.table
        table = Table(read.name, read.content, frame, rows, plain, read.sheet, decimal=".")
        return cls(table, quantity, spectrum, file.notes)

    @property
    def measurement(self) -> Measurement:
        """The spectrum as it counts, to be looked at."""
        x, y = self.spectrum.wavelength_nm, self.spectrum.irradiance
        curve = Trace("", x, y / y.max())
        seen = Measurement(
            notes=self.notes, panels=[Panel("Wavelength (nm)", "Relative power", [curve])]
        )
        for name, value in (("from_nm", x[0]), ("to_nm", x[-1]), ("peak_nm", x[y.argmax()])):
            seen.give(name, value)
        return seen

    def store(self, tx: Transaction, name: str) -> None:
        from catalode.db.edits import recheck_dependents, remove
        from catalode.ingest.insert import land
        from catalode.ingest.install_collection import ensure
        from catalode.ingest.sources import keep
        from catalode.mapping.normalise import normalise
        from catalode.mapping.parsed_file import ParsedFile
        from catalode.schema.mapping import Mapping

        if not name.strip() or len(name) > LONGEST:
            raise CatalodeError(f"A lamp's name has 1 to {LONGEST} characters.")
        ensure(tx, SPECTRA)
        spectra = tx.collection(SPECTRA)
        stored = tx.frame(f"SELECT record_id, lamp FROM {SPECTRA}")
        same = [each for each in stored["lamp"].unique() if tidy(each) == tidy(name)]
        remove(tx, spectra, stored.filter(stored["lamp"].is_in(same)).select("record_id"))
        wavelength, reading = self.table.frame.columns
        fields = {
            "lamp": {"constant": name},
            "wavelength_nm": {"column": wavelength, "unit": "nm"},
            _FIELDS[self.quantity]: reading,
        }
        mapping = Mapping.from_dict({"name": "lamp", "fields": fields}, "The lamp")
        batch = normalise(self.table, spectra, mapping)
        land(tx, keep(tx, ParsedFile(spectra, self.table, mapping, batch)))
        recheck_dependents(tx, SPECTRA)
        tx.detail = f'{SPECTRA}: "{name}" from {self.table.name}'


def _reading(file: Signals) -> Column:
    if "irradiance" in file.chosen:
        return file.need("irradiance", "")
    xs = file.headed(WAVELENGTH) or file.number_columns[:1]
    others = [column for column in file.number_columns if column not in xs]
    calibrated = [it for it in others if quantity_of(file.label(it)) in _FIELDS]
    if len(calibrated or others) != 1:
        raise CatalodeError(
            f"{file.table.where()} has {len(others)} columns besides the wavelength. Choose the "
            "lamp's by header or by number, as in --column 2."
        )
    return (calibrated or others)[0]


def _wavelength_of(file: Signals, reading: Column) -> Column:
    """The nearest to its left, where each spectrum has its own."""
    if before := [it for it in file.repeats_of_first()[1:] if it.position < reading.position]:
        file.chosen["wavelength"] = before[-1].header
    return wavelength_column(file)


def _quantity(file: Signals, column: Column, unit: str | None) -> str:
    """Whether the readings are of power or of photons."""
    header = stem(file.label(column))
    label = header if quantity_of(header) else file.stated.signal
    if not re.search(r"(?i)w(att)?\b", label or "") and quantity_of(label) in (None, "power"):
        # "Irradiance" may be either, so a unit of photons anywhere among the settings tells more.
        named = _PHOTONS.search(file.preamble)
        label = named[0] if named else label
    stated, given = quantity_of(label), unit if unit in _FIELDS else quantity_of(unit)
    if unit is not None and given not in _FIELDS:
        raise CatalodeError(f'A spectrum\'s --unit is power or photons, and not "{unit}".')
    if stated in _FIELDS and given not in (None, stated):
        raise file.contradiction(f'{stated} ("{label}")', f"--unit {unit}")
    if stated == "counts" and given is None:
        raise CatalodeError(
            f'{file.table.where()} holds raw counts ("{label}"), which depend on the detector. '
            "Export calibrated irradiance. If these are calibrated, give --unit power or photons."
        )
    if stated not in (None, "counts", *_FIELDS):
        raise CatalodeError(
            f'{file.table.where()} holds {stated} ("{label}"), and no lamp\'s light.'
        )
    if not (stated or given or file.stated.mention == "power"):
        file.assume("the spectrum is calibrated, and in power rather than photons", "--unit")
    return given or stated or "power"


def _per_nm(file: Signals, column: Column, x: np.ndarray) -> np.ndarray | float:
    """A density over energy or wavenumber is one over wavelength, but for a factor 1/λ²."""
    label = f"{file.label(column)} {file.stated.signal or ''}"
    if re.search(r"(?i)(/|per |[ (*·])ev\b|/ ?\(?cm\^?-1", label):
        return (np.nanmedian(x) / x) ** 2
    written = replace(file, notes=[]).numbers(wavelength_column(file))
    if np.nanargmax(written) != np.nanargmax(x) and not re.search(r"[nµμu]m\b", label):
        file.notes.append("The readings are taken as per nm. If they are per eV, head them so.")
    return 1.0


def _light(
    file: Signals, x: np.ndarray, y: np.ndarray, range_nm: tuple[float, float] | None
) -> np.ndarray:
    """Zero for the detector's own signal, and NaN outside the range."""
    if len(np.unique(x)) < 3:
        return y
    edge, light = edge_end_nm(x, y), without_noise(x, y).copy()
    noise = (y - light).clip(0).sum() / (y.clip(0).sum() or 1)
    if edge is not None and range_nm is None:
        light[x < edge] = 0
        if light.clip(0).sum() < 0.1 * y.clip(0).sum():
            raise CatalodeError(
                f"{file.table.where()}: nearly all of the signal is at its height where the "
                f"spectrum starts, and dies away up to {edge:.0f} nm, as a detector's edge does. "
                "Say which wavelengths are the lamp's, with --range LOW HIGH."
            )
        file.assume(f"what dies away up to {edge:.0f} nm is the detector's edge", "--range")
    elif edge is not None and range_nm and light[(x >= range_nm[0]) & (x < edge)].any():
        file.notes.append(f"The signal below {edge:.0f} nm looks like the detector's edge.")
    if noise > 0.002:
        file.notes.append(f"Noise about zero, {100 * noise:.2g}% of the signal, is left out.")
    low, high = range_nm or (0, np.inf)
    return np.where((x >= low) & (x <= high) & ~is_padding(y), light, np.nan)

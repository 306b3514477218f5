"""Light as a person or an instrument gives it: typed quantities, and a spectrometer's export."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalode.errors import CatalodeError
from catalode.science.light import LightError, Spectrum
from catalode.science.light.flux import NO_INTENSITY
from catalode.science.light.spectrum import HC_EV_NM
from catalode.science.light.wording import LONGEST, tidy

if TYPE_CHECKING:
    from catalode.db.transaction import Transaction
    from catalode.readers.table import Table

_COUNTS_PHOTONS = r"(?i)mol\b|photon|quanta|einstein"


def read_quantity(given: str | float, what: str, *units: str) -> tuple[float, str]:
    """The number in the first of `units` that fits it. A bare number is in the first of all."""
    no_number = CatalodeError(f'The {what} must be one number, zero or more, not "{given}".')
    if not isinstance(given, str) or re.fullmatch(r"\d+(\.\d+)?", given):
        if float(given) < 0:
            raise no_number
        return float(given), units[0]
    from catalode.readers.notation.missing import Unreadable
    from catalode.readers.notation.number import read_number
    from catalode.schema.units.convert import convert, convertible

    try:
        number = read_number(given.strip())
    except Unreadable as error:
        raise CatalodeError(f"The {what}: {error}") from None
    if number is None or number.value is None or number.value < 0:
        raise no_number
    stated = number.unit or units[0]
    for unit in units:
        if convertible(stated, unit):
            return convert(number.value, stated, unit), unit
    raise CatalodeError(f'The {what} "{given}" needs a unit such as {units[0]}.')


def read_intensity(given: str | float, area_cm2: float | None) -> tuple[float | None, float | None]:
    """As mW/cm², or else as photons per cm² and second."""
    value, unit = read_quantity(given, "intensity", "mW/cm2", "photons/cm2/s", "photons/s", "W")
    if unit == "W":
        raise CatalodeError(f'"{given}" is a power. {NO_INTENSITY}')
    if unit == "photons/s":
        if not area_cm2:
            raise CatalodeError(f'"{given}" is for the whole reactor. Give the area too.')
        value /= area_cm2
    return (value, None) if unit == "mW/cm2" else (None, value)


def read_band_gap(given: str | float) -> float:
    """In eV, from an energy or an absorption edge."""
    value, unit = read_quantity(given, "band gap", "eV", "nm")
    return HC_EV_NM / value if unit == "nm" and value else value


@dataclass
class LampFile:
    """A spectrometer's export, and how its columns become rows of `spectra`."""

    table: Table
    fields: dict[str, Any]
    unused: list[str]
    spectrum: Spectrum

    @classmethod
    def read(
        cls, path: str | Path, column: str | None = None, sheet: str | None = None
    ) -> LampFile:
        """Power against wavelength. A column headed in photons or moles is converted."""
        from catalode.instruments.columns import Signals

        signals = Signals.read(path, sheet)
        table = signals.table
        wavelength = signals.find("wavelength", r"wavel|lambda|λ|^nm$") or table.columns[0]
        others = [each for each in table.columns if each != wavelength]
        if column is not None:
            signals.chosen["irradiance"] = column
            others = [signals.need("irradiance", "")]
        if len(others) != 1:
            raise CatalodeError(
                f"{table.where()} has {len(others)} columns besides the wavelength. Choose the "
                "lamp's by header or by number, as in --column 2."
            )
        x = signals.quantity("wavelength", wavelength, "nm", assumed="nm")
        y = signals.numbers(others[0])
        photons = re.search(_COUNTS_PHOTONS, signals.label(others[0]))
        try:
            spectrum = Spectrum.measured(x, y / x.clip(1) if photons else y)
        except LightError as error:
            raise CatalodeError(f"{table.where()}: {error}") from None
        unit = signals.unit("wavelength", wavelength) or "nm"
        fields = {
            "wavelength_nm": {"column": wavelength.header, "unit": unit},
            "photon_irradiance" if photons else "irradiance": others[0].header,
        }
        unused = [each.header for each in table.columns if each not in (wavelength, *others)]
        return cls(table, fields, unused, spectrum)

    def store(self, tx: Transaction, name: str) -> None:
        from catalode.db.edits import delete, recheck_dependents
        from catalode.ingest.insert import land
        from catalode.ingest.install_collection import ensure
        from catalode.ingest.sources import keep
        from catalode.mapping.normalise import normalise
        from catalode.mapping.parsed_file import ParsedFile
        from catalode.schema.mapping import Mapping

        if not name.strip() or len(name) > LONGEST:
            raise CatalodeError(f"A lamp's name has 1 to {LONGEST} characters.")
        ensure(tx, "spectra")
        spectra = tx.collection("spectra")
        stored = tx.frame("SELECT record_id, lamp FROM spectra")
        same = [each for each in stored["lamp"].unique() if tidy(each) == tidy(name)]
        delete(tx, spectra, stored.filter(stored["lamp"].is_in(same)).select("record_id"))
        fields = {"lamp": {"constant": name}, **self.fields}
        layout = {"name": "lamp", "fields": fields, "ignore": self.unused}
        mapping = Mapping.from_dict(layout, "The lamp")
        batch = normalise(self.table, spectra, mapping)
        land(tx, keep(tx, ParsedFile(spectra, self.table, mapping, batch)))
        recheck_dependents(tx, "spectra")
        tx.detail = f'spectra: "{name}" from {self.table.name}'

"""A UV-visible export: wavelengths, and which signal stands beside them."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from catalode.errors import CatalodeError, unknown
from catalode.instruments.columns import Signals, stem
from catalode.instruments.kinds.kind import Kind
from catalode.instruments.settings import Settings
from catalode.instruments.stated import quantity_of
from catalode.instruments.wavelengths import WAVELENGTH, wavelengths_nm
from catalode.readers.table import Column
from catalode.science.instruments.measurement import Measurement
from catalode.science.instruments.swanepoel import GLASS_INDEX
from catalode.science.instruments.traces import in_order
from catalode.science.instruments.uvvis import analyse_spectrum

SIGNALS = ("transmittance", "absorbance", "reflectance", "kubelka-munk")
_READ = (*SIGNALS, "log(1/R)")
_NAMED_TRANSMITTANCE = r"(?i:transm)|^%?T[_ .-]|[_ -]%?T[_ .-](?!\d)"
"""Before a number, as in TiO2_T_500, a T is a temperature."""
_SIGNAL_WORD = r"(?:^|[_ .-])%?(?:[TR]|(?i:trans(?:m\w*?)?|refl[a-z]*))%?(?=$|[_ .-])"
_MOST_ABSORBANCE = 12.0
"""Spectrometers write an overload as 10 at most."""


def readings(file: Signals, settings: Settings) -> list[Column]:
    if settings.signal not in (None, *SIGNALS):
        raise unknown("signal", str(settings.signal), SIGNALS)
    others = [it for it in file.number_columns if it not in file.headed(WAVELENGTH)]
    headed = {it: quantity_of(_header(file, it)) for it in others}
    headed = {column: signal for column, signal in headed.items() if signal in _READ}
    if not headed:
        return file.beside("signal", WAVELENGTH)
    asked = [column for column, signal in headed.items() if signal == settings.signal]
    if len(file.repeats_of_first()) > 1:
        return list(headed)
    # Beside one wavelength column, different signals are forms of the same readings.
    first = min(headed.values(), key=_READ.index)
    return asked or [column for column, signal in headed.items() if signal == first]


def belong_together(files: Sequence[Signals], settings: Settings) -> bool:
    """Whether they are a film's transmission and then its reflectance."""
    first, second = (quantity_of(_label(file)) for file in files)
    through = (first or settings.signal) in (None, "transmittance", "absorbance")
    if not through:
        return False
    named = re.search(_NAMED_TRANSMITTANCE, files[1].table.name) or files[1].stated.mention
    return second == "reflectance" or (second is None and named in (None, "reflectance"))


def complete_each_other(first: Signals, second: Signals) -> bool:
    """An absorbance beside a reflectance may be the same readings of a powder."""
    signals = [quantity_of(_label(file)) for file in (first, second)]
    return signals == ["transmittance", "reflectance"]


def analyse(files: Sequence[Signals], settings: Settings) -> Measurement:
    wavelength, reading, signal = _spectrum(files[0], settings.signal)
    options = settings.given("direct", "edge_ev", "substrate_index", "film_index")
    if files[1:]:
        through = 100 * 10 ** -reading.clip(-1, 10) if signal == "absorbance" else reading
        options["reflectance"] = _film_reflectance(files[1], wavelength, through)
    result = analyse_spectrum(wavelength, reading, signal, **options)
    if settings.direct is None and "band_gap_ev" in result.values:
        result.assume("the gap is indirect, as in anatase", "--direct or --indirect")
    if settings.substrate_index is None and "thickness_nm" in result.values:
        result.assume(f"the film is on glass of index {GLASS_INDEX}", "--substrate-index")
    if label := _label(files[0]):
        result.stated["signal"] = quantity_of(label)
    result.settings["signal"] = signal
    return result


def _header(file: Signals, column: Column) -> str:
    """Empty where A, R or T is a sample's name, as it is beside B, or beside P25."""
    header = stem(file.label(column))
    others = (stem(file.label(it)) for it in file.number_columns[1:])
    names = (it for it in others if re.fullmatch(r"[B-D]|[A-Z][\w-]*\d", it))
    is_name = re.fullmatch(r"[ART](_\w+)?", header) and not all(map(quantity_of, names))
    return "" if is_name else header


def _label(file: Signals) -> str | None:
    """The words in which the file says what the signal is: its header, or else a setting."""
    header = _header(file, file.need("signal", ""))
    # "Counts" alone is also how people head any reading.
    vague = quantity_of(header) is None or header.lower() == "counts"
    return file.stated.signal if vague else header


def _spectrum(file: Signals, given: str | None) -> tuple[np.ndarray, np.ndarray, str]:
    """Wavelength, the readings (shares in %), and what they are readings of."""
    wavelength, column = wavelengths_nm(file), file.need("signal", "")
    reading, label = file.numbers(column), _label(file)
    stated = quantity_of(label)
    if stated == "log(1/R)":
        stated, reading, label = "reflectance", 100 * 10 ** -reading.clip(-1, 10), f"{label} %"
    if stated not in (None, *SIGNALS):
        raise CatalodeError(
            f'{file.table.where()} holds {stated} ("{label}"). Export the transmittance, '
            "absorbance, reflectance or Kubelka-Munk function."
        )
    if stated and given and stated != given:
        raise file.contradiction(f'{stated} ("{label}")', f"--signal {given}")
    high = np.nanquantile(reading, 0.9)
    signal = stated or given or _hinted(file, high)
    if signal == "absorbance" and np.nanmedian(reading) > _MOST_ABSORBANCE:
        raise CatalodeError(
            f"{file.table.where(None, column.header)} is mostly above {_MOST_ABSORBANCE:g}, which "
            "no absorbance is. If it is in %, head it %T or %R."
        )
    if signal in ("absorbance", "kubelka-munk"):
        return wavelength, reading, signal
    headed, unit = "%" in f"{label}{file.label(column)}", file.units.get("signal")
    if headed and unit not in (None, "%") and high > 1.5:
        raise file.contradiction("the signal in %", f"--unit signal={unit}")
    if unit is None and headed and high <= 1 and np.nanmax(reading) <= 1.5:
        raise CatalodeError(
            f"{file.table.where(None, column.header)} is headed %, and stays below 1. "
            "Give --unit signal=fraction or --unit signal=%."
        )
    percent = unit == "%" if unit else headed or high > 1.5
    if not (percent or unit):
        file.assume(f"the {signal} is a fraction of 1", "--unit signal=%")
    return wavelength, reading if percent else 100 * reading, signal


def _hinted(file: Signals, high: float) -> str:
    """By a title, or by a file's name, where the readings are of a size to fit."""
    named = re.search(_NAMED_TRANSMITTANCE, file.table.name) and "transmittance"
    signal = file.stated.mention or named
    if signal not in SIGNALS or (high < 6) != (signal == "absorbance"):
        raise CatalodeError(
            f"{file.table.where()} does not say what it measures. "
            "Give --signal transmittance, absorbance, reflectance or kubelka-munk."
        )
    file.assume(f"{signal}, by the file's {'title' if file.stated.mention else 'name'}", "--signal")
    return str(signal)


def _film_reflectance(
    file: Signals, wavelength: np.ndarray, transmittance: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    at, percent = in_order(*_spectrum(file, "reflectance")[:2])
    total = np.nanmedian(transmittance + np.interp(wavelength, at, percent))
    if total > 110:
        raise CatalodeError(
            f"A second file is the same film's reflectance, but with {file.table.name} the light "
            f"would add up to {total:.0f}%. For several samples, give their folder."
        )
    file.notes.append(f"{file.table.name} is taken as the same film's reflectance.")
    return at, percent


KIND = Kind(
    ("wavelength", "signal"),
    ("signal", "direct", "edge_ev", "substrate_index", "film_index"),
    analyse,
    readings,
    wavelengths_nm,
    belong_together=belong_together,
    most_files=2,
    signal_word=_SIGNAL_WORD,
    complete_each_other=complete_each_other,
)

"""A UV-visible export: wavelengths, and which of three signals stands beside them."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from catalode.errors import CatalodeError, unknown
from catalode.instruments.columns import Signals
from catalode.schema.units.convert import convertible
from catalode.science.instruments.measurement import Measurement
from catalode.science.instruments.uvvis import analyse_spectrum
from catalode.science.light.spectrum import HC_EV_NM

SIGNALS = {
    "transmittance": r"transm|% ?t\b|^t\b|^t_",
    "absorbance": r"\babs|^a\b|^od\b|optical density",
    "reflectance": r"refl|% ?r\b|^r\b|^r_",
}
_WAVELENGTH = r"wave|lambda|λ|^nm\b|^wl\b|energy"


def _wavelength_nm(file: Signals) -> np.ndarray:
    column = file.need("wavelength", _WAVELENGTH, 0)
    unit = file.unit("wavelength", column) or "nm"
    with np.errstate(divide="ignore"):
        if unit.lower() == "ev":
            wavelength = HC_EV_NM / file.numbers(column)
        elif unit != "nm" and convertible(unit, "1/nm"):
            wavelength = 1 / file.quantity("wavelength", column, "1/nm")
        else:
            wavelength = file.quantity("wavelength", column, "nm", unit)
    if not (np.nanmin(wavelength) > 50 and 200 < np.nanmedian(wavelength) < 3500):
        raise CatalodeError(
            f"{file.table.where(None, column.header)}: these are not UV-visible wavelengths in "
            f"{unit}. Give their unit, as in --unit wavelength=eV."
        )
    return wavelength


def _spectrum(file: Signals, signal: str | None) -> tuple[np.ndarray, np.ndarray, str]:
    """Wavelength, the readings (in % unless they are absorbance), and what they are readings of."""
    if signal not in (None, *SIGNALS):
        raise unknown("signal", str(signal), SIGNALS)
    named = (name for name in SIGNALS if _headed(file, name))
    signal = signal or next(named, None)
    column = file.need("signal", SIGNALS.get(signal or "", "(?!)"), 1)
    reading = file.numbers(column)
    high = np.nanquantile(reading, 0.9)
    if signal is None:
        if high < 6 or re.search(r"(?i)refl|(^|[_ -])%?R[_ .-]", file.table.name):
            raise CatalodeError(
                f"{file.table.where()} does not say what it measures. "
                "Give --signal transmittance, absorbance or reflectance."
            )
        signal = "transmittance"
    unit = file.units.get("signal") or ("%" if "%" in file.label(column) or high > 1.5 else "")
    if signal != "absorbance" and unit != "%":
        reading = 100 * reading
    elif signal != "absorbance" and high <= 1 and "signal" not in file.units:
        raise CatalodeError(
            f"{file.table.where(None, column.header)} is headed %, and stays below 1. "
            "Give --unit signal=fraction or --unit signal=%."
        )
    return _wavelength_nm(file), reading, signal


def _headed(file: Signals, signal: str) -> bool:
    column = file.find("signal", SIGNALS[signal])
    return column is not None and bool(re.search(SIGNALS[signal], file.label(column).lower()))


def analyse(*files: Signals, signal: str | None = None, **settings: Any) -> Measurement:
    wavelength, reading, signal = _spectrum(files[0], signal)
    reflectance = _spectrum(files[1], "reflectance")[:2] if files[1:] else None
    result = analyse_spectrum(wavelength, reading, signal, reflectance=reflectance, **settings)
    result.settings["signal"] = signal
    return result

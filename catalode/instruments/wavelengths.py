"""The x axis of a spectrum, which a sample's and a lamp's share."""

from __future__ import annotations

import numpy as np

from catalode.errors import CatalodeError
from catalode.instruments.columns import Signals
from catalode.readers.table import Column
from catalode.schema.units.convert import conversion, convertible
from catalode.science.light.spectrum import HC_EV_NM

WAVELENGTH = r"wave|lambda|λ|^nm\b|^wl\b|^(photon )?energy\b.*\bev\b|^(photon )?energy$|^h[νv]\b"
_UNITS = ("nm", "eV", "1/nm")


def wavelength_column(file: Signals) -> Column:
    headed = [it for it in file.headed(WAVELENGTH) if it in file.number_columns]
    if "wavelength" in file.chosen or not file.number_columns:
        return file.need("wavelength", WAVELENGTH)
    return (headed or file.number_columns)[0]


def wavelengths_nm(file: Signals) -> np.ndarray:
    """From wavelengths, energies or wavenumbers. With no unit, only nm fits the range."""
    column = wavelength_column(file)
    unit = file.unit("wavelength", column, _UNITS, file.stated.x_unit) or "nm"
    unit = "eV" if unit.lower() == "ev" else unit
    target = next((each for each in _UNITS if convertible(unit, each)), None)
    values = conversion(unit, target)(file.numbers(column)) if target else np.zeros(1)
    with np.errstate(divide="ignore"):
        wavelength = values if target == "nm" else (HC_EV_NM if target == "eV" else 1) / values
    if not (np.nanmin(wavelength) > 50 and 200 < np.nanmedian(wavelength) < 3500):
        raise CatalodeError(
            f"{file.table.where(None, column.header)}: these are not UV-visible wavelengths in "
            f"{unit}. If that is not their unit, give it, as in --unit wavelength=eV."
        )
    return wavelength

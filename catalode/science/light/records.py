"""Photon fluxes and efficiencies for the records of a collection."""

from __future__ import annotations

import numpy as np
import polars as pl

from catalode.science.columns import floats, known
from catalode.science.derivation import derivation
from catalode.science.light.flux import NO_INTENSITY, count_photons, efficiencies
from catalode.science.light.sources import light_source
from catalode.science.light.spectrum import LightError, Spectrum
from catalode.science.light.wording import read_band

_NO_GAP = LightError("no band gap", "AcP needs the photocatalyst's band gap.")
_NO_LAMP = LightError("no lamp", 'AcP needs the kind of lamp, such as "xenon arc".')
_NUMBERS = ("acp", "uncertainty", "app")
_TEXTS = ("source", "basis", "field", "cause", "message")

SPECTRA = "spectra"
"""The lookup that holds measured lamps."""


def measured_spectra(spectra: pl.DataFrame) -> dict[str, Spectrum]:
    """The lamps of the `spectra` table."""
    lamps = {}
    for (name,), points in spectra.partition_by("lamp", as_dict=True).items():
        try:
            lamps[name] = Spectrum.measured(points["wavelength_nm"], points["irradiance"])
        except LightError as error:
            raise LightError(error.cause, f'spectra, lamp "{name}": {error}') from None
    return lamps


@derivation
def photon_flux(
    lamp: pl.Series,
    intensity_mw_cm2: pl.Series,
    photons_cm2_s: pl.Series,
    band: pl.Series,
    band_gap_ev: pl.Series,
    spectra: pl.DataFrame,
) -> pl.DataFrame:
    """`acp`, its `uncertainty`, `app`, and the `source` and `basis` of the spectrum used."""
    own = measured_spectra(spectra)
    power, photons, gap = (floats(each) for each in (intensity_mw_cm2, photons_cm2_s, band_gap_ev))
    unlit = np.isnan(power) & np.isnan(photons)
    numbers = {name: np.full(len(lamp), np.nan) for name in _NUMBERS}
    texts = {name: np.full(len(lamp), None, object) for name in _TEXTS}

    def report(rows: np.ndarray, error: LightError, about: pl.Series = lamp) -> None:
        texts["field"][rows] = about.name
        texts["cause"][rows], texts["message"][rows] = error.cause, str(error)

    setups = pl.DataFrame({"lamp": lamp, "band": band}).with_row_index()
    for (text, meter), group in setups.partition_by("lamp", "band", as_dict=True).items():
        rows = group["index"].to_numpy()
        if text is None:
            report(rows[~unlit[rows]], _NO_LAMP)
            continue
        try:
            source = light_source(text, own)
            texts["source"][rows], texts["basis"][rows] = str(source), source.lamp.basis
            counts = count_photons(source, read_band(meter), power[rows], photons[rows], gap[rows])
        except LightError as error:
            report(rows, error)
            continue
        for name, values in counts.items():
            numbers[name][rows] = values
        if source.caveat:
            report(rows, LightError("spectrum starts late", source.caveat))
        report(rows[np.isnan(gap[rows])], _NO_GAP, band_gap_ev)
        report(rows[unlit[rows]], NO_INTENSITY, intensity_mw_cm2)
    words = [pl.Series(name, values.tolist(), pl.String) for name, values in texts.items()]
    return known(numbers).with_columns(words)


@derivation
def photon_yields(
    rate_umol_h: pl.Series, area_cm2: pl.Series, acp_cm2_s: pl.Series, app_cm2_s: pl.Series
) -> pl.DataFrame:
    """`photonic_efficiency_pct` and `apparent_quantum_yield_pct` of hydrogen evolution."""
    return known(efficiencies(*map(floats, (rate_umol_h, area_cm2, acp_cm2_s, app_cm2_s))))

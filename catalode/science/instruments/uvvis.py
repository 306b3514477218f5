"""A UV-visible spectrum: visible transmittance, band gap and film thickness."""

import numpy as np

from catalode.science.instruments.film import own_absorbance
from catalode.science.instruments.measurement import Measurement, Panel, Trace
from catalode.science.instruments.swanepoel import GLASS_INDEX, film_thickness
from catalode.science.instruments.tauc import band_gap
from catalode.science.instruments.traces import in_order, noise

VISIBLE_NM = (380.0, 750.0)
GLASS_EDGE_EV = 3.7
CEILINGS = (1.8, 3.0)
"""Noise, and at last stray light, bend the absorbance somewhere between these."""


def visible_transmittance(wavelength_nm: np.ndarray, transmittance_pct: np.ndarray) -> Measurement:
    """The mean of the readings over 380-750 nm, weighted where their steps are far from even."""
    wavelength, transmittance = in_order(wavelength_nm, transmittance_pct)
    low, high = VISIBLE_NM
    result = Measurement()
    inside = (wavelength >= low) & (wavelength <= high)
    grid = np.r_[low, wavelength[inside], high]
    if wavelength[0] > low + 2 or wavelength[-1] < high - 2 or np.diff(grid).max() > 25:
        return result.withhold(
            f"the spectrum ({wavelength[0]:.0f}-{wavelength[-1]:.0f} nm) does not cover "
            f"all of {low:.0f}-{high:.0f} nm",
            "vlt_pct",
        )
    steps = np.diff(wavelength[inside])
    if steps.max() < 1.25 * steps.min():
        mean = transmittance[inside].mean()
    else:
        mean = np.trapezoid(np.interp(grid, wavelength, transmittance), grid) / (high - low)
    if not 0 <= mean <= 100:
        return result.withhold(f"the mean is {mean:.1f}%: check the baseline", "vlt_pct")
    result.give("vlt_pct", mean)
    return result


def analyse_spectrum(
    wavelength_nm: np.ndarray,
    reading: np.ndarray,
    signal: str = "transmittance",
    *,
    direct: bool = False,
    edge_ev: tuple[float, float] | None = None,
    substrate_index: float = GLASS_INDEX,
    film_index: float | None = None,
    reflectance: tuple[np.ndarray, np.ndarray] | None = None,
) -> Measurement:
    """`reading` is transmittance in %, absorbance, or a powder's diffuse reflectance in % or its
    "kubelka-munk" function.

    A film's `reflectance` (nm, %) takes its fringes out of the absorbance that the gap comes from.
    """
    wavelength, reading = in_order(wavelength_nm, reading)
    fraction = 10 ** -np.clip(reading, -1, 10) if signal == "absorbance" else reading / 100
    lit = np.clip(fraction, 1e-6, None)
    if signal in ("reflectance", "kubelka-munk"):
        remitted = signal == "reflectance"
        kubelka_munk = (1 - np.minimum(lit, 1)) ** 2 / (2 * lit) if remitted else reading
        gap = band_gap(wavelength, kubelka_munk, direct=direct, edge_ev=edge_ev, ceiling=20)
        curves = [Trace("measured", wavelength, reading)]
        label = "Reflectance (%)" if remitted else "Kubelka-Munk F(R)"
        gap.panels.insert(0, Panel("Wavelength (nm)", label, curves))
        return gap.withhold("it needs a transmittance spectrum", "vlt_pct", "thickness_nm")

    result = visible_transmittance(wavelength, 100 * fraction)
    shown = np.where((fraction > -0.05) & (fraction < 1.1), 100 * fraction, np.nan)
    band = VISIBLE_NM if result.values else None
    curves = [Trace("measured", wavelength, shown)]
    result.panels.append(Panel("Wavelength (nm)", "Transmittance (%)", curves, band=band))
    thickness, film = film_thickness(wavelength, 100 * fraction, substrate_index, film_index)
    if reflectance is not None:
        at, percent = in_order(*reflectance)
        reflected = np.interp(wavelength, at, percent) / 100
        absorbance = -np.log10(lit / (1 - np.clip(reflected, 0, 0.9)))
    elif film is not None:
        absorbance = own_absorbance(1e3 / wavelength, lit, film, substrate_index)
    else:
        absorbance = -np.log10(lit)
    ceiling = np.clip(-np.log10(4 * noise(fraction[fraction < 0.1]) + 1e-9), *CEILINGS)
    fringed = reflectance is None and film is None
    if signal == "absorbance" and _is_past_stray_light(reading):
        absorbance, ceiling, fringed = reading, np.inf, False
        result.notes.append(
            f"An absorbance that rises smoothly to {reading.max():.2g} is beyond most "
            "spectrometers. If it is a powder's Kubelka-Munk function, only the gap holds."
        )
    gap = band_gap(
        wavelength, absorbance, direct=direct, edge_ev=edge_ev, ceiling=ceiling, fringed=fringed
    )
    if gap.values.get("band_gap_ev", 0) > GLASS_EDGE_EV:
        gap.notes.append("Ordinary glass absorbs here too: this may be the substrate's edge.")
    return result | gap | thickness


def _is_past_stray_light(absorbance: np.ndarray) -> bool:
    """Whether the readings go on smoothly, well above where a transmittance turns into noise."""
    above = absorbance[absorbance > CEILINGS[1]]
    steps = np.abs(np.diff(absorbance))[absorbance[1:] > CEILINGS[1]]
    return bool(
        len(above) >= 10
        and np.median(above) > 1.1 * CEILINGS[1]
        and noise(above) < 0.01 * np.median(above)
        and np.median(steps) > 0  # An overload is written as one value, over and over.
        and steps.max() < 0.25 * above.max()
    )

"""The optical band gap by Tauc's method (Mater. Res. Bull. 3, 37, 1968).

Reflection and scattering add to the absorbance below the gap, and would pull the intercept down.
So a straight baseline is taken off first, and baseline and edge are found in turn.
"""

import numpy as np
from scipy.ndimage import median_filter

from catalode.science.instruments.measurement import Measurement, Panel, Trace
from catalode.science.instruments.traces import binned, in_order, noise, standard_errors
from catalode.science.light.spectrum import HC_EV_NM

STEP_EV = 0.01
VAGUEST_EV = 0.15
_DEEPEST_FRINGE = 0.12  # in absorbance, for an index of 2.3 on glass
STRAIGHT = 0.012
"""A stretch is straight when its scatter about a line is below this share of its rise."""


def band_gap(
    wavelength_nm: np.ndarray,
    absorbance: np.ndarray,
    *,
    direct: bool = False,
    edge_ev: tuple[float, float] | None = None,
    ceiling: float = np.inf,
    fringed: bool = False,
) -> Measurement:
    """`edge_ev` fixes the stretch to extrapolate. Absorbance above `ceiling` is not trusted.

    A `fringed` absorbance still holds whatever a film reflects.
    """
    energy, absorbance = in_order(HC_EV_NM / np.asarray(wavelength_nm), absorbance)
    energy, absorbance, _ = binned(np.round(energy / STEP_EV), energy, absorbance)
    smooth = median_filter(absorbance, 7, mode="nearest")
    dark = np.flatnonzero((smooth > ceiling) & (np.minimum.accumulate(smooth) < 0.7 * ceiling))
    if len(dark) and edge_ev is None:
        energy, absorbance = energy[: dark[0]], absorbance[: dark[0]]
    result = Measurement(settings={"direct": direct})
    no_edge = "the spectrum has no absorption edge with a baseline below it"
    if len(energy) < 15:
        return result.withhold(no_edge, "band_gap_ev")

    baseline = np.full_like(energy, smooth[: len(energy)].min())
    for _ in range(4):
        tauc = _tauc(energy, absorbance - baseline, direct)
        if edge_ev is None:
            edge = _straightest_rise(energy, tauc)
        else:
            edge = (energy >= edge_ev[0]) & (energy <= edge_ev[1])
        if edge.sum() < 4:
            return result.withhold(no_edge, "band_gap_ev")
        slope, gap = _extrapolate(energy[edge], tauc[edge])
        below = (energy > gap - 1) & (energy < gap - (0.2 if direct else 0.05))
        if below.sum() < 4:
            return result.withhold(no_edge, "band_gap_ev")
        baseline, earlier = _baseline(energy, absorbance, below), baseline
        if np.array_equal(baseline, earlier):
            break

    line = np.array([gap, energy[edge][-1]])
    shown = (energy > gap - 1) & (energy < line[1] + 0.4)
    curves = [Trace("measured, less baseline", energy[shown], tauc[shown])]
    y_label = f"{'(αhν)²' if direct else '√(αhν)'} (arbitrary units)"
    if edge_ev is None and not _stands_out(energy, absorbance, baseline, edge, below):
        return result.withhold(no_edge, "band_gap_ev")
    fitted = slope * (energy[edge] - gap)
    scatter = standard_errors(np.c_[np.full(edge.sum(), slope), fitted], tauc[edge] - fitted)[0]
    # Under the edge the baseline is unseen, and may wander as much as it does below.
    doubt = max(np.std((absorbance - baseline)[below]), min(np.ptp(baseline[below]), 0.03))
    if fringed:
        doubt = max(doubt, min(np.ptp(smooth[: np.flatnonzero(below)[-1]]), _DEEPEST_FRINGE))
    moved = (_tauc(energy, absorbance - baseline + step, direct) for step in (doubt, -doubt))
    shifts = [abs(_extrapolate(energy[edge], each[edge])[1] - gap) for each in moved]
    error = np.hypot(scatter, max(shifts) if fringed else shifts[0])
    if error > VAGUEST_EV:
        return result.withhold(
            "the edge is too weak beside the fringes or the noise. For a thin film, give its "
            "reflectance too",
            "band_gap_ev",
        )
    result.give("band_gap_ev", gap, error)
    curves.append(Trace("extrapolation", line, slope * (line - gap), "fit"))
    marks = {f"{gap:.2f} eV": (gap, 0.0)}
    band = (energy[edge][0], line[1])
    result.panels.append(Panel("Photon energy (eV)", y_label, curves, marks=marks, band=band))
    return result


def _tauc(energy: np.ndarray, absorbance: np.ndarray, direct: bool) -> np.ndarray:
    return (np.clip(absorbance, 0, None) * energy) ** (2 if direct else 0.5)


def _extrapolate(energy: np.ndarray, tauc: np.ndarray) -> tuple[float, float]:
    """The slope of a line through the points, and the energy at which it meets zero."""
    slope, intercept = np.polyfit(energy, tauc, 1)
    return slope, -intercept / slope if slope > 0 else -np.inf


def _straightest_rise(energy: np.ndarray, tauc: np.ndarray) -> np.ndarray:
    """Of all straight stretches, the one with the greatest product of rise and slope."""
    x = energy - energy.mean()
    sums = np.cumsum([np.ones_like(x), x, tauc, x * x, x * tauc, tauc * tauc], axis=1)
    sums = np.pad(sums, ((0, 0), (1, 0)))
    first, last = np.nonzero(np.triu(tauc[:, None] < tauc, 4))
    if not len(first):
        return np.zeros(len(x), bool)
    count, sx, sy, sxx, sxy, syy = (row[last + 1] - row[first] for row in sums)
    sxx, sxy, syy = sxx - sx * sx / count, sxy - sx * sy / count, syy - sy * sy / count
    slope, width = sxy / sxx, x[last] - x[first]
    rise = slope * width
    scatter = np.sqrt(np.clip(syy - slope * sxy, 0, None) / (count - 2))
    jitter = np.r_[0, 0, np.cumsum(np.diff(tauc, 2) ** 2 / 6)]
    jitter = np.sqrt((jitter[last] - jitter[first + 1]) / (count - 2))
    allowed = np.minimum(np.hypot(STRAIGHT * rise, jitter), 0.05 * rise)
    score = np.where(scatter < allowed, rise * slope, 0)
    best, index = score.argmax(), np.arange(len(x))
    return (index >= first[best]) & (index <= last[best]) & (score[best] > 0)


def _baseline(energy: np.ndarray, absorbance: np.ndarray, below: np.ndarray) -> np.ndarray:
    """Losses that grow with energy are scattering. A fall is a fringe, and is not carried on."""
    slope = max(np.polyfit(energy[below], absorbance[below], 1)[0], 0)
    return absorbance[below].mean() + slope * (energy - energy[below].mean())


def _stands_out(
    energy: np.ndarray,
    absorbance: np.ndarray,
    baseline: np.ndarray,
    edge: np.ndarray,
    below: np.ndarray,
) -> bool:
    """Whether the rise is more than a fringe, noise or the steady growth of scattering."""
    excess = absorbance - baseline
    rise = excess[edge][-3:].mean()
    # Scattering grows with at most the fourth power of the energy.
    losses = (median_filter(absorbance, 5, mode="nearest") - absorbance.min() + 0.02) / energy**4
    foot = (energy >= energy[below][0]) & (energy <= energy[edge][0])
    steep = losses[edge].max() > 1.3 * losses[foot].min()
    ripple = np.ptp(median_filter(excess[energy <= energy[below][-1]][-150:], 5))
    stays_up = np.median(excess[np.flatnonzero(edge)[-1] :]) > 0.5 * rise
    return bool(rise > max(0.1, 10 * noise(absorbance), 1.5 * ripple) and steep and stays_up)

"""What an array spectrometer records that is not light.

Its response falls away towards either end, where the calibration multiplies dark noise and stray
light many times over. In the ultraviolet, that can outweigh all of a lamp's active photons.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

EDGE_STARTS_BELOW_NM = 250.0
_EDGE_NM = 100.0
_NOISE_NM = 10.0


def edge_end_nm(wavelength_nm: np.ndarray, reading: np.ndarray) -> float | None:
    """Where a signal ends that is at its height as the calibration begins, and only dies away.

    A lamp's line rises about as slowly as it falls, and a continuum does not fall within 60 nm.
    """
    start = int((np.abs(reading) > 1e-5 * reading.max()).argmax())
    x, y = wavelength_nm[start:], reading[start:]
    inside = x <= x[0] + _EDGE_NM
    if x[0] >= EDGE_STARTS_BELOW_NM or inside.sum() < 10:
        return None
    x, y = x[inside], _windows(x, y, 1.5).mean(axis=1)[inside]
    top = int(y[x <= x[0] + 10].argmax())
    fallen = np.flatnonzero(y[top:] < 0.15 * y[top])
    if y[top] <= 0 or not len(fallen):
        return None
    fall = x[top + fallen[0]] - x[top]
    if not max(5, 2 * (x[top] - x[0])) < fall < 60:
        return None
    x, y = x[top:], y[top:]
    rising = np.flatnonzero(y > 1.5 * np.minimum.accumulate(y).clip(0) + 0.02 * y[0])
    rising = rising[rising > fallen[0]]
    return float(x[y[: rising[0] if len(rising) else None].argmin()])


def is_padding(reading: np.ndarray) -> np.ndarray:
    """The zeros that cut bright light off at an array's last pixels, which have no calibration."""
    zeros = np.logical_and.accumulate(reading[::-1] == 0)[::-1]
    cut_off = reading[~zeros][-5:].sum() / 5 > reading.mean() / 2
    return zeros & (len(reading) > 500 and zeros.mean() < 0.1 and cut_off)


def without_noise(wavelength_nm: np.ndarray, reading: np.ndarray) -> np.ndarray:
    """Zero where readings swing about zero. Dropping only those below it would leave light."""
    if (reading >= 0).all():
        return reading
    near = np.sort(_windows(wavelength_nm, reading, _NOISE_NM, least=2), axis=1)
    swing = -near[:, 1]  # The lowest alone may be a dead pixel.
    dark = (np.median(near, axis=1) < swing) & (reading < 4 * swing)
    return np.where(dark, 0.0, reading)


def _windows(x: np.ndarray, y: np.ndarray, reach_nm: float, least: int = 0) -> np.ndarray:
    """A row for each reading, of those within reach on either side."""
    half = int(np.clip(reach_nm * (len(x) - 1) / np.ptp(x), least, 100))
    return sliding_window_view(np.pad(y, half, mode="reflect"), 2 * half + 1)

"""Anatase and rutile in titania: their shares by Spurr and Myers' formula, and a size for each."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import least_squares

from catalode.science.instruments.crystals.diffraction import (
    ANATASE_CELL,
    CU_K_ALPHA_NM,
    PHASES,
    SAME_LINE_DEG,
    bragg_angles,
    line_angle,
    pseudo_voigt,
    scherrer,
)
from catalode.science.instruments.measurement import Measurement, Panel, Trace
from catalode.science.instruments.traces import standard_errors

SHARES = ("anatase_pct", "rutile_pct")
ANATASE_WEIGHT = 0.8
"""Rutile's share by weight is 1 / (1 + 0.8 A / R), for the areas of the two main lines."""
_LINES = {"anatase": ("101", "200"), "rutile": ("110", "101")}
"""A phase's main line, and the one that confirms it."""
_BROOKITE_121_NM = 0.290


def phase_shares(
    angle: np.ndarray,
    counts: np.ndarray,
    width_deg: float,
    instrument_width_deg: float,
    wavelength_nm: float,
    panel: Panel,
) -> Measurement:
    """Fit anatase (101) and rutile (110) together. `width_deg` is a first guess at both widths."""
    result, scale = Measurement(), wavelength_nm / CU_K_ALPHA_NM
    lines = np.array([line_angle(name, main, wavelength_nm) for name, (main, _) in _LINES.items()])
    low, high = lines + np.array([-1, 1]) * max(0.8 * scale, width_deg)
    if angle[0] > low or angle[-1] < high:
        return result.withhold(f"the scan does not cover {low:.0f}-{high:.0f}°", *SHARES)
    reach = max(2.5 * scale, 2.5 * width_deg)
    near = (angle > lines[0] - reach) & (angle < lines[1] + reach)
    x, y = angle[near], counts[near]
    if len(x) < 25:
        return result.withhold("the scan's steps are too coarse", *SHARES)
    background = ((x - x.mean()) / np.ptp(x))[:, None] ** np.arange(3)

    def design(p: np.ndarray) -> np.ndarray:
        centres = lines + p[0] + np.array([0, p[1]])
        return np.c_[pseudo_voigt(x[:, None] - centres, p[2:4], p[4]), background]

    def residuals(p: np.ndarray) -> np.ndarray:
        return design(p) @ p[5:] - y

    shift = np.clip(min(x[y.argmax()] - lines, key=abs), -0.45 * scale, 0.45 * scale)
    start = np.array([shift, 0, width_deg, width_deg, 0.5])
    narrowest = min(max(width_deg / 8, 2 * np.median(np.diff(x))), 0.9 * width_deg)
    limits = np.array([SAME_LINE_DEG * scale, 0.12 * scale])
    widest = max(3 * width_deg, scale)
    bounds = (
        [*-limits, narrowest, narrowest, 0, *[-np.inf] * 5],
        [*limits, widest, widest, 1, *[np.inf] * 5],
    )
    linear = np.linalg.lstsq(design(start), y)[0]
    fit = least_squares(residuals, np.r_[start, linear], bounds=bounds, x_scale="jac", ftol=1e-5)
    # Counts scatter most on the peaks, which is where the areas and widths come from.
    fitted = np.maximum(y + fit.fun, 0.02 * np.ptp(y))
    errors = standard_errors(fit.jac / np.sqrt(fitted)[:, None], fit.fun / np.sqrt(fitted))
    widths, areas, area_errors = fit.x[2:4], fit.x[5:7], errors[5:7]
    seen = (areas > 3 * area_errors) & (areas > 0.005 * areas.max())
    if not seen.any():
        return result.withhold("neither anatase (101) nor rutile (110) is there", *SHARES)
    for index in np.flatnonzero(seen):
        name, (main, second) = list(_LINES.items())[index]
        centre = line_angle(name, second, wavelength_nm) + fit.x[0]
        # A little rutile has its (101) on the flank of anatase's (103), (004) and (112).
        beside = bragg_angles(["103", "004", "112"], *ANATASE_CELL, wavelength_nm) + fit.x[0]
        others = [(line, widths[0]) for line in beside if name == "rutile" and seen[0]]
        area, error = line_area(
            angle, counts, centre, widths[seen].min() if others else widths[index], others
        )
        if area + 3 * error < 0.2 * areas[index] * PHASES[name][1][second] / 100:
            return result.withhold(
                f"the peak at {lines[index]:.1f}° comes without {name} ({second}), so it is of "
                f"another phase, or of crystals that lie on ({main})",
                *SHARES,
            )

    weights = np.array([ANATASE_WEIGHT, 1])
    weighted = np.where(seen, areas, 0) * weights
    shares = weighted / weighted.sum()
    if not seen.all():  # A line that is not there has no width to fit.
        alike = design(np.r_[fit.x[:2], np.repeat(widths[seen], 2), fit.x[4]])
        area_errors = standard_errors(alike, fit.fun)[:2]
    error = np.linalg.norm(shares[::-1] * area_errors * weights) / weighted.sum()
    if error > 0.1:
        return result.withhold("the two peaks are too weak or too broad to tell apart", *SHARES)
    for name, share in zip(SHARES, shares, strict=True):
        result.give(name, 100 * share, 100 * error)
    for index in np.flatnonzero(seen & (errors[2:4] < 0.25 * widths)):
        peak = (lines[index], widths[index], errors[2 + index])
        if size := scherrer(*peak, instrument_width_deg, wavelength_nm):
            result.give(f"{list(_LINES)[index]}_size_nm", *size)
    if seen.all() or not any(curve.style == "fit" for curve in panel.curves):
        label = "" if any(curve.style == "fit" for curve in panel.curves) else "fit"
        panel.curves.append(Trace(label, x, y + fit.fun, "fit"))
    if seen[1]:
        centre = lines[1] + fit.x[:2].sum()
        panel.marks["rutile"] = (centre, float(np.interp(centre, x, y + fit.fun)))
    brookite = 2 * np.degrees(np.arcsin(wavelength_nm / 2 / _BROOKITE_121_NM)) + fit.x[0]
    area, error = line_area(angle, counts, brookite, widths[areas.argmax()])
    if seen[0] and area > max(5 * error, 0.03 * areas[0]):
        result.notes.append("There is a peak at brookite's (121). Brookite counts as anatase here.")
    return result


def line_area(
    angle: np.ndarray,
    counts: np.ndarray,
    centre: float,
    width: float,
    others: Sequence[tuple[float, float]] = (),
) -> tuple[float, float]:
    """The area of a peak of known place and width, and its error: infinite outside the scan.

    `others` are the places and widths of peaks that overlap it.
    """
    near = np.abs(angle - centre) < max(2.5 * width, 0.6)
    if near.sum() < 8 or not angle[0] + width < centre < angle[-1] - width:
        return 0.0, np.inf
    offset = angle[near] - centre
    peaks = [pseudo_voigt(angle[near] - at, wide, 0.5) for at, wide in [(centre, width), *others]]
    design = np.column_stack([*peaks, offset**0, offset])
    solution = np.linalg.lstsq(design, counts[near])[0]
    return solution[0], standard_errors(design, design @ solution - counts[near])[0]

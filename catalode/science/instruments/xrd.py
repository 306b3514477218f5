"""An X-ray diffraction pattern: Scherrer crystal size, and the phases and texture of titania."""

import numpy as np
from scipy.interpolate import BSpline
from scipy.ndimage import gaussian_filter1d, grey_opening, median_filter
from scipy.optimize import least_squares

from catalode.science.instruments.crystals.diffraction import (
    ANATASE,
    ANATASE_CELL,
    ANODES_NM,
    CU_K_ALPHA_NM,
    RUTILE,
    RUTILE_CELL,
    SAME_LINE_DEG,
    bragg_angles,
    line_angle,
    pseudo_voigt,
    scherrer,
)
from catalode.science.instruments.crystals.phases import SHARES, line_area, phase_shares
from catalode.science.instruments.measurement import Measurement, Panel, Trace
from catalode.science.instruments.traces import in_order, noise, standard_errors, thinned

TEXTURE_PLANES = ("101", "200", "211", "220")
TEXTURES = tuple(f"texture_{plane}" for plane in TEXTURE_PLANES)


def analyse_pattern(
    two_theta_deg: np.ndarray,
    counts: np.ndarray,
    *,
    instrument_width_deg: float = 0.0,
    wavelength_nm: float = CU_K_ALPHA_NM,
) -> Measurement:
    """The size comes from the strongest peak, unless that is a substrate's under anatase.

    Widths subtract in quadrature.
    """
    angle, counts = thinned(4000, *in_order(two_theta_deg, counts))
    settings = {"instrument_width_deg": instrument_width_deg, "wavelength_nm": wavelength_nm}
    result = Measurement(settings=settings)
    panel = Panel("2θ (°)", "Intensity (counts)", [Trace("measured", angle, counts)])
    result.panels.append(panel)
    peak = _strongest_peak(angle, counts)
    if peak is None:
        names = ("crystal_size_nm", *SHARES, *TEXTURES)
        return result.withhold("the pattern has no peak that spans two or more steps", *names)

    film = _film_on_substrate(angle, counts, peak, wavelength_nm)
    centre, width, width_error, lorentzian = film or peak
    result.give("peak_two_theta_deg", centre)
    result.give("peak_width_deg", width, width_error)
    if size := scherrer(centre, width, width_error, instrument_width_deg, wavelength_nm):
        result.give("crystal_size_nm", *size)
        if not instrument_width_deg:
            result.notes.append("With no --instrument-width, the crystal size is a lower limit.")
    else:
        result.withhold(
            f"the peak ({width:.3f}°) is hardly wider than the instrument's own width, "
            "so the crystals are too large to size",
            "crystal_size_nm",
        )
    if film:
        result.notes.append(f"The size is of anatase (101), not of the peak at {peak[0]:.1f}°.")
        result.withhold("the peaks of another phase would distort it", *SHARES, *TEXTURES)
    else:
        texture = _texture(angle, counts, (centre, width, lorentzian), wavelength_nm, panel)
        if _off_titania(centre, wavelength_nm) > _tolerance(wavelength_nm):
            result.withhold(f"the strongest peak ({centre:.1f}°) is not of titania", *SHARES)
        else:
            result |= phase_shares(angle, counts, width, instrument_width_deg, wavelength_nm, panel)
        result |= texture
    if len(panel.curves) == 1:
        panel.marks[f"{centre:.2f}°"] = (centre, float(np.interp(centre, angle, counts)))
    return result


def likelier_anode(two_theta_deg: np.ndarray, counts: np.ndarray) -> str | None:
    """An anode other than copper, with which the pattern has three lines of anatase."""
    angle, counts = thinned(4000, *in_order(two_theta_deg, counts))
    if peak := _strongest_peak(angle, counts):
        for anode, nm in ANODES_NM.items():
            first, *others = bragg_angles(["101", "200", "204"], *ANATASE_CELL, nm)
            shift = peak[0] - first
            areas = (line_area(angle, counts, line + shift, peak[1]) for line in others)
            if abs(shift) < _tolerance(nm) / 2 and all(area > 5 * error for area, error in areas):
                return None if anode == "Cu" else anode
    return None


def _tolerance(wavelength_nm: float) -> float:
    return SAME_LINE_DEG * wavelength_nm / CU_K_ALPHA_NM


def _off_titania(centre: float, wavelength_nm: float) -> float:
    """The distance to the nearest line of anatase, or to rutile's main line."""
    lines = bragg_angles(list(ANATASE), *ANATASE_CELL, wavelength_nm)
    return float(abs(centre - np.r_[lines, line_angle("rutile", "110", wavelength_nm)]).min())


def _strongest_peak(angle: np.ndarray, counts: np.ndarray) -> tuple[float, ...] | None:
    """Centre, width, the width's error and the Lorentzian share. A glass hump is no peak."""
    step = np.median(np.diff(angle))
    if len(angle) < 30 or step <= 0:
        return None
    smooth = gaussian_filter1d(median_filter(counts, 3), max(0.06 / step, 0.7))
    span = min(int(7 / step) + 3, len(angle))
    # An opening follows a background that only falls, such as air scatter at low angles.
    floor = grey_opening(np.pad(smooth, span, mode="edge"), span)[span:-span]
    excess = smooth - floor
    # Smoothing would run the needles of a single crystal together.
    needles = median_filter(counts, 3) - floor
    if needles.max() > max(2.5 * excess.max(), 50 * noise(counts)):
        excess = needles
    top = excess.argmax()
    feet = np.r_[0, np.flatnonzero(excess <= excess[top] / 2), len(angle) - 1]
    centre, width = angle[top], step * max(feet[feet >= top][0] - feet[feet <= top][-1], 2)
    near = np.abs(angle - centre) < max(3.5 * width, 10 * step)
    x, y = angle[near], counts[near]

    def residuals(p: np.ndarray) -> np.ndarray:
        return p[3] * pseudo_voigt(x - p[0], p[1], p[2]) + p[4] + p[5] * (x - centre) - y

    start = [centre, width, 0.5, excess[top] * width, np.median(floor[near]), 0]
    bounds = ([x[0], step / 4, 0, 0, -np.inf, -np.inf], [x[-1], 180, 1, np.inf, np.inf, np.inf])
    fit = least_squares(residuals, start, bounds=bounds, x_scale="jac")
    errors = standard_errors(fit.jac[:, [0, 1, 3, 4, 5]], fit.fun)
    centre, width, lorentzian, area = fit.x[:4]
    if area < 6 * errors[2] or area / width < 1.5 * noise(y) or not 1.5 * step < width < 4:
        return None
    return centre, width, errors[1], lorentzian


def _film_on_substrate(
    angle: np.ndarray, counts: np.ndarray, strongest: tuple[float, ...], wavelength_nm: float
) -> tuple[float, ...] | None:
    """Anatase (101), if the strongest peak lies at no line of titania or is far sharper."""
    anatase = line_angle("anatase", "101", wavelength_nm)
    same, (centre, width) = _tolerance(wavelength_nm), strongest[:2]
    near = (angle > anatase - 6 * same) & (angle < anatase + 1.8 * same)  # then tin oxide's (110)
    if abs(centre - anatase) < same or near.sum() < 30:
        return None
    film = _strongest_peak(angle[near], counts[near])
    if film is None or abs(film[0] - anatase) > same:
        return None
    rutile = abs(centre - line_angle("rutile", "110", wavelength_nm)) <= same
    sharper = width < film[1] / 2 and not rutile
    return film if sharper or _off_titania(centre, wavelength_nm) > same else None


def _texture(
    angle: np.ndarray,
    counts: np.ndarray,
    strongest: tuple[float, float, float],
    wavelength_nm: float,
    panel: Panel,
) -> Measurement:
    """Fit every anatase line at once, as (211) and (220) each overlap a neighbour."""
    centre, width, lorentzian = strongest
    result, planes = Measurement(), list(ANATASE)
    expected = bragg_angles(planes, *ANATASE_CELL, wavelength_nm)
    rutile = bragg_angles(list(RUTILE), *RUTILE_CELL, wavelength_nm)
    chosen = [planes.index(plane) for plane in TEXTURE_PLANES]
    low, high = expected[chosen].min() - 1, expected[chosen].max() + 1
    if angle[0] > low or angle[-1] < high:
        return result.withhold(f"the scan does not cover {low:.0f}-{high:.0f}°", *TEXTURES)
    shift = min(centre - np.r_[expected, rutile[0]], key=abs)
    if abs(shift) > _tolerance(wavelength_nm):
        return result.withhold(f"the strongest peak ({centre:.1f}°) is not of anatase", *TEXTURES)

    inside = (angle > low - 6) & (angle < high + 8)
    x, y = angle[inside], counts[inside]
    knots = np.pad(np.linspace(x[0], x[-1], 9), 3, mode="edge")
    background = BSpline.design_matrix(x, knots, 3).toarray()
    weight = 1 / np.sqrt(np.maximum(gaussian_filter1d(y, 5), 0.02 * np.ptp(y)))

    def design(p: np.ndarray) -> np.ndarray:
        a, c = ANATASE_CELL * (1 + p[:2])
        lines = np.r_[bragg_angles(planes, a, c, wavelength_nm), rutile] + p[2]
        widths = np.repeat(p[[3, 6]], [len(planes), len(rutile)])
        widths = widths * np.exp(p[4] * (lines - centre) / 50)
        peaks = pseudo_voigt(x[:, None] - lines, widths, p[5])
        anatase, others = np.split(peaks, [len(planes)], axis=1)
        return np.c_[anatase, others @ list(RUTILE.values()) / 100, background] * weight[:, None]

    def solve(p: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        matrix = design(p)
        gram = matrix.T @ matrix
        areas = np.linalg.solve(
            gram + 1e-9 * gram.max() * np.eye(len(gram)), matrix.T @ (y * weight)
        )
        return areas, matrix @ areas - y * weight

    start = np.array([0, 0, shift, width, 0.15, np.clip(lorentzian, 0.01, 0.99), width])
    bounds = (
        [-0.01, -0.01, -0.6, width / 2, -0.3, 0, width / 5],
        [0.01, 0.01, 0.6, width * 4, 1, 1, width * 2],
    )
    fit = least_squares(lambda p: solve(p)[1], start, bounds=bounds, x_scale="jac", ftol=1e-4)
    areas, residuals = solve(fit.x)
    errors = standard_errors(design(fit.x), residuals)
    seen = areas > 4 * errors
    if seen[: len(planes)].sum() < 2 or not seen[chosen].any():
        return result.withhold("fewer than two anatase peaks stand above the noise", *TEXTURES)
    left_over = gaussian_filter1d(residuals / weight, 2)
    if not seen[planes.index("101")] and np.abs(left_over).max() > 0.25 * np.ptp(y):
        return result.withhold("(101) is missing, and strong peaks are not of anatase", *TEXTURES)

    standard = np.array([ANATASE[plane] for plane in TEXTURE_PLANES])
    ratios, spread = np.clip(areas[chosen], 0, None) / standard, errors[chosen] / standard
    slopes = (np.eye(len(ratios)) - ratios[:, None] / ratios.sum()) / ratios.mean()
    uncertainty = np.linalg.norm(slopes * spread, axis=1)
    if uncertainty.max() > 0.5:
        return result.withhold("the weak anatase peaks are lost in the noise", *TEXTURES)
    for name, ratio, error in zip(TEXTURES, ratios, uncertainty, strict=True):
        result.give(name, ratio / ratios.mean(), error)
    fitted = y + residuals / weight
    panel.curves.append(Trace("fit", x, fitted, "fit"))
    for plane, line in zip(TEXTURE_PLANES, expected[chosen] + shift, strict=True):
        panel.marks[f"({plane})"] = (line, float(np.interp(line, x, fitted)))
    return result

"""An X-ray diffraction pattern: Scherrer crystal size, and Harris texture of anatase."""

import numpy as np
from scipy.interpolate import BSpline
from scipy.ndimage import gaussian_filter1d, grey_opening, median_filter
from scipy.optimize import least_squares

from catalode.science.instruments.measurement import Measurement, Panel, Trace
from catalode.science.instruments.traces import in_order, noise, standard_errors, thinned

CU_K_ALPHA_NM = 0.15406
SHAPE_FACTOR = 0.9
_SAME_LINE_DEG = 0.5

# Tetragonal a and c in nm, and the nominal intensities of a random powder. A test compares them
# with the pattern that pymatgen calculates from each crystal structure.
ANATASE_CELL = (0.37852, 0.95139)
ANATASE = {
    "101": 100, "103": 10, "004": 20, "112": 10, "200": 35, "105": 20, "211": 20,
    "213": 4, "204": 14, "116": 6, "220": 6, "215": 10, "301": 4,
}  # fmt: skip
RUTILE_CELL = (0.45933, 0.29592)
RUTILE = {
    "110": 100, "101": 50, "200": 8, "111": 25, "210": 10, "211": 60, "220": 20,
    "002": 10, "310": 10, "301": 20, "112": 12,
}  # fmt: skip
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
        return result.withhold("the pattern has no diffraction peak", "crystal_size_nm", *TEXTURES)

    film = _film_on_substrate(angle, counts, peak, wavelength_nm)
    centre, width, width_error, lorentzian = film or peak
    result.give("peak_two_theta_deg", centre)
    result.give("peak_width_deg", width, width_error)
    if width < 1.1 * instrument_width_deg + 2 * width_error:
        result.withhold(
            f"the peak ({width:.3f}°) is hardly wider than the instrument's own width, "
            "so the crystals are too large to size",
            "crystal_size_nm",
        )
    else:
        squared = width**2 - instrument_width_deg**2
        broadening = np.radians(np.sqrt(squared)) * np.cos(np.radians(centre / 2))
        size = SHAPE_FACTOR * wavelength_nm / broadening
        result.give("crystal_size_nm", size, size * width * width_error / squared)
        if not instrument_width_deg:
            result.notes.append("With no --instrument-width, the crystal size is a lower limit.")
    if film:
        result.notes.append(f"The size is of anatase (101), not of the peak at {peak[0]:.1f}°.")
        return result.withhold("the peaks of another phase would distort it", *TEXTURES)
    return result | _texture(angle, counts, (centre, width, lorentzian), wavelength_nm, panel)


def bragg_angles(planes: list[str], a: float, c: float, wavelength_nm: float) -> np.ndarray:
    """2θ of a tetragonal cell's planes, in degrees."""
    miller = np.array([[int(digit) for digit in plane] for plane in planes])
    sine = wavelength_nm / 2 * np.linalg.norm(miller / [a, a, c], axis=1)
    return 2 * np.degrees(np.arcsin(np.minimum(sine, 1)))


def _pseudo_voigt(offset: np.ndarray, width: np.ndarray | float, lorentzian: float) -> np.ndarray:
    """A peak of unit area, whose full width at half maximum is `width`."""
    squared = (2 * offset / width) ** 2
    gaussian = np.sqrt(np.log(2) / np.pi) * np.exp(-np.log(2) * np.minimum(squared, 200))
    return 2 / width * (lorentzian / np.pi / (1 + squared) + (1 - lorentzian) * gaussian)


def _strongest_peak(angle: np.ndarray, counts: np.ndarray) -> tuple[float, ...] | None:
    """Centre, width, the width's error and the Lorentzian share. A glass hump is no peak."""
    step = np.median(np.diff(angle))
    if len(angle) < 30 or step <= 0:
        return None
    smooth = gaussian_filter1d(median_filter(counts, 3), max(0.06 / step, 0.7))
    span = min(int(7 / step) + 3, len(angle))
    # An opening follows a background that only falls, such as air scatter at low angles.
    floor = grey_opening(smooth, span, mode="nearest")
    excess = smooth - floor
    top = excess.argmax()
    feet = np.r_[0, np.flatnonzero(excess <= excess[top] / 2), len(angle) - 1]
    centre, width = angle[top], step * max(feet[feet >= top][0] - feet[feet <= top][-1], 2)
    near = np.abs(angle - centre) < max(3.5 * width, 10 * step)
    x, y = angle[near], counts[near]

    def residuals(p: np.ndarray) -> np.ndarray:
        return p[3] * _pseudo_voigt(x - p[0], p[1], p[2]) + p[4] + p[5] * (x - centre) - y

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
    lines = bragg_angles(list(ANATASE), *ANATASE_CELL, wavelength_nm)
    lines = np.r_[lines, bragg_angles(["110"], *RUTILE_CELL, wavelength_nm)]
    centre, width = strongest[:2]
    near = (angle > lines[0] - 3) & (angle < lines[0] + 0.9)  # tin oxide's (110) comes next
    if abs(centre - lines[0]) < _SAME_LINE_DEG or near.sum() < 30:
        return None
    film = _strongest_peak(angle[near], counts[near])
    if film is None or abs(film[0] - lines[0]) > _SAME_LINE_DEG:
        return None
    offsets = abs(centre - lines)
    sharper = width < film[1] / 2 and offsets[-1] > _SAME_LINE_DEG
    return film if sharper or offsets.min() > _SAME_LINE_DEG else None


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
    if abs(shift) > _SAME_LINE_DEG:
        return result.withhold(f"the strongest peak ({centre:.1f}°) is not of anatase", *TEXTURES)

    inside = (angle > low - 6) & (angle < high + 8)
    x, y = angle[inside], counts[inside]
    knots = np.pad(np.linspace(x[0], x[-1], 9), 3, mode="edge")
    background = BSpline.design_matrix(x, knots, 3).toarray()
    weight = 1 / np.sqrt(np.maximum(gaussian_filter1d(y, 5), 0.02 * np.ptp(y)))

    def design(p: np.ndarray) -> np.ndarray:
        a, c = ANATASE_CELL * (1 + p[:2])
        lines = np.r_[bragg_angles(planes, a, c, wavelength_nm), rutile] + p[2]
        widths = p[3] * np.exp(p[4] * (lines - centre) / 50)
        peaks = _pseudo_voigt(x[:, None] - lines, widths, p[5])
        anatase, others = np.split(peaks, [len(planes)], axis=1)
        return np.c_[anatase, others @ list(RUTILE.values()) / 100, background] * weight[:, None]

    def solve(p: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        matrix = design(p)
        gram = matrix.T @ matrix
        areas = np.linalg.solve(
            gram + 1e-9 * gram.max() * np.eye(len(gram)), matrix.T @ (y * weight)
        )
        return areas, matrix @ areas - y * weight

    start = np.array([0, 0, shift, width, 0.15, np.clip(lorentzian, 0.01, 0.99)])
    bounds = ([-0.01, -0.01, -0.6, width / 2, -0.3, 0], [0.01, 0.01, 0.6, width * 2, 1, 1])
    fit = least_squares(lambda p: solve(p)[1], start, bounds=bounds, x_scale="jac", ftol=1e-4)
    areas, residuals = solve(fit.x)
    errors = standard_errors(design(fit.x), residuals)
    seen = areas > 4 * errors
    if seen[: len(planes)].sum() < 2 or not seen[chosen].any():
        return result.withhold("fewer than two anatase peaks stand above the noise", *TEXTURES)

    standard = np.array([ANATASE[plane] for plane in TEXTURE_PLANES])
    ratios, spread = np.clip(areas[chosen], 0, None) / standard, errors[chosen] / standard
    slopes = (np.eye(len(ratios)) - ratios[:, None] / ratios.sum()) / ratios.mean()
    uncertainty = np.linalg.norm(slopes * spread, axis=1)
    if uncertainty.max() > 0.5:
        return result.withhold("the weak anatase peaks are lost in the noise", *TEXTURES)
    for name, ratio, error in zip(TEXTURES, ratios, uncertainty, strict=True):
        result.give(name, ratio / ratios.mean(), error)
    if seen[len(planes)] and areas[len(planes)] > 0.1 * areas[: len(planes)].max():
        result.notes.append("The pattern also shows rutile.")
    fitted = y + residuals / weight
    panel.curves.append(Trace("fit", x, fitted, "fit"))
    for plane, line in zip(TEXTURE_PLANES, expected[chosen] + shift, strict=True):
        panel.marks[f"({plane})"] = (line, float(np.interp(line, x, fitted)))
    return result

"""Film thickness from interference fringes (Swanepoel, J. Phys. E 16, 1214, 1983).

The fringes' positions give index times thickness, and their depth gives the index. A film of
150 nm shows too few fringes to draw envelopes through, so Swanepoel's expression for a film on a
thick transparent substrate is fitted to the whole transparent part of the spectrum.
Lengths are in µm here, and k is 1 / wavelength.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter
from scipy.optimize import least_squares

from catalode.science.instruments.film import IDEAL, PARAMETERS, dispersion, transmittance
from catalode.science.instruments.fringes import Order, likely_orders
from catalode.science.instruments.measurement import Measurement, Panel, Trace
from catalode.science.instruments.traces import in_order, noise, standard_errors, thinned

GLASS_INDEX = 1.52
_TRIAL_STEPS = 4
LEAST_ERROR = 0.005
"""Cauchy's formula holds no better than this for a real film."""


@dataclass(frozen=True)
class _Fit:
    parameters: np.ndarray
    residuals: np.ndarray
    thickness_error: float
    """Relative."""
    information: float
    """The Bayesian information criterion: lower is better."""


def film_thickness(
    wavelength_nm: np.ndarray,
    transmittance_pct: np.ndarray,
    substrate_index: float = GLASS_INDEX,
    film_index: float | None = None,
) -> tuple[Measurement, np.ndarray | None]:
    """The thickness, and the film's parameters if they explain the spectrum down to its noise.

    With `film_index`, only the fringes' positions count, and their depth may be anything.
    """
    result = Measurement(settings={"substrate_index": substrate_index})
    no_fringes = "the spectrum has no interference fringes that fit a film"
    k, measured = _transparent_part(wavelength_nm, transmittance_pct)
    if len(np.unique(k)) < 30:
        return result.withhold(no_fringes, "thickness_nm"), None
    orders = likely_orders(k, 1 / measured, inverted=(film_index or np.inf) < substrate_index)
    fringes = 2 * orders[0].optical_thickness * np.ptp(k)
    k, measured = thinned(int(max(400, 40 * fringes)), k, measured)
    starts = [_start(order, substrate_index, film_index) for order in orders]
    fits = _contenders(k, measured, substrate_index, starts)
    best = min(fits, key=lambda fit: fit.information)

    fitted = measured + best.residuals
    mean = transmittance(k, best.parameters, substrate_index, coherent=False)
    swing, misfit = np.std(fitted - mean), np.std(best.residuals)
    optical = best.parameters[0] * dispersion(k, best.parameters)
    turns = np.count_nonzero(np.diff(np.sign(np.diff(fitted))))
    unexplained = np.sqrt(max(misfit**2 - noise(measured) ** 2, 0))
    # A bump or two may be anything, unless they are deep and the fit leaves next to nothing.
    vague = turns <= 4 and best.thickness_error > 0.05 and film_index is None
    faintest, loosest = (0.002, 0.8) if turns > 4 else (0.01, 0.15)
    if turns < 2 or swing < max(faintest, noise(measured) / 2, unexplained / loosest) or vague:
        return result.withhold(no_fringes, "thickness_nm"), None

    curves = [
        Trace("measured", 1e3 / k, 100 * measured),
        Trace("fit", 1e3 / k, 100 * fitted, "fit"),
    ]
    result.panels.append(Panel("Wavelength (nm)", "Transmittance (%)", curves))
    middle = len(k) // 2
    # A thick film's order of interference may be in doubt: a neighbouring one fits nearly as well.
    rivals = [fit.parameters for fit in fits if fit.information < best.information + 20]
    spread = np.ptp([each[0] * dispersion(k[middle], each) for each in rivals]) / optical[middle]
    doubt = np.hypot(spread, LEAST_ERROR)
    result.give("optical_thickness_nm", 1e3 * optical[middle], 1e3 * optical[middle] * doubt)
    index = film_index or best.parameters[1] * optical[middle] / best.parameters[0]
    damped = best.parameters[-1] * k[middle] ** 2 > 0.7
    if film_index is None and (damped or best.thickness_error > 0.05 or unexplained > 0.4 * swing):
        return result.withhold(
            "the fringes are too faint or uneven to give the film's refractive index. "
            "Give it with --film-index",
            "thickness_nm",
        ), None
    thickness = 1e3 * optical[middle] / index
    error = doubt if film_index else np.hypot(doubt, best.thickness_error)
    result.give("thickness_nm", thickness, thickness * error)
    result.give("refractive_index", index)
    result.notes.append(f"Index and optical thickness are those at {1e3 / k[middle]:.0f} nm.")
    return result, best.parameters if unexplained < 0.1 * swing and not damped else None


def _transparent_part(wavelength_nm: np.ndarray, transmittance_pct: np.ndarray) -> list[np.ndarray]:
    """k and transmittance, between the absorption edge and the detector's noisy ends."""
    k, measured = in_order(1e3 / np.asarray(wavelength_nm), np.asarray(transmittance_pct) / 100)
    size = max(len(k) // 40, 5)
    jitter = median_filter(np.abs(np.gradient(np.gradient(measured))), size, mode="nearest")
    level = median_filter(measured, size, mode="nearest")
    quiet = (jitter <= 5 * np.median(jitter) + 1e-3) & (level < 1.1) & (k > 0.4) & (k < 4)
    if not quiet.any():
        return [k[:0], measured[:0]]
    clear = quiet & (level > max(0.7 * np.quantile(level[quiet], 0.95), 0.05))
    kept = np.maximum.accumulate(clear) & np.maximum.accumulate(clear[::-1])[::-1]
    kept &= (measured > 0.02) & (measured < 1.2)
    return [k[kept], measured[kept]]


def _start(order: Order, s: float, film_index: float | None) -> np.ndarray:
    start = np.array([start for start, _, _ in PARAMETERS.values()])
    big_n = 4 * s * order.depth + (s * s + 1) / 2
    index = np.sqrt(big_n + np.sqrt(max(big_n**2 - s * s, 0))) / (1 + 3 * order.dispersion)
    start[:3] = order.optical_thickness, film_index or max(index, s + 0.03), order.dispersion
    return start


def _contenders(
    k: np.ndarray, measured: np.ndarray, s: float, starts: list[np.ndarray]
) -> list[_Fit]:
    """An ideal and a full fit for each order of interference that a first few steps leave in."""
    fits: list[_Fit] = []
    for start in starts:
        # A thick film's orders lie too close together to be told apart so soon.
        if abs(start[0] / starts[0][0] - 1) > 0.1:
            trial = _fit(k, measured, s, start, len(PARAMETERS), _TRIAL_STEPS)
            if trial.information > min(fit.information for fit in fits) + len(k):
                continue
        fits += [_fit(k, measured, s, start, free) for free in (IDEAL, len(PARAMETERS))]
    return fits


def _fit(
    k: np.ndarray, measured: np.ndarray, s: float, start: np.ndarray, free: int, steps: int = 40
) -> _Fit:
    _, lowest, highest = np.array(list(PARAMETERS.values()))[:free].T
    nudges = 1e-7 * np.eye(len(start), free + 1, 1)

    def residuals(varied: np.ndarray) -> np.ndarray:
        return transmittance(k, np.concatenate([varied, start[free:]]), s) - measured

    def slopes(varied: np.ndarray) -> np.ndarray:
        """By differences, with all the nudged films worked out at once."""
        films = np.concatenate([varied, start[free:]])[:, None] + nudges
        spectra = transmittance(k, films[:, :, None], s)
        return (spectra[1:] - spectra[0]).T / 1e-7

    first = np.clip(start[:free], lowest + 1e-4, highest - 1e-4)
    fit = least_squares(
        residuals, first, slopes, (lowest, highest), x_scale="jac", max_nfev=steps, ftol=1e-4
    )
    # Change variables, so that the first is the thickness alone and the second scales the index.
    jacobian = fit.jac[:, [0, 1, 2, *range(IDEAL, free)]].copy()
    jacobian[:, 1] = fit.jac[:, 0] * fit.x[0] + fit.jac[:, 1] * fit.x[1]
    error = standard_errors(jacobian, fit.fun)[0] / fit.x[0]
    information = len(k) * np.log(np.mean(fit.fun**2) + 1e-8) + free * np.log(len(k))
    return _Fit(np.r_[fit.x, start[free:]], fit.fun, error, information)

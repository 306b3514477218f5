"""Pressure-composition isotherms of a hydride: plateau, capacity, hysteresis, dH and dS."""

from dataclasses import dataclass

import numpy as np
from scipy.constants import R, zero_Celsius

from catalode.science.instruments.measurement import Measurement, Panel, Trace
from catalode.science.instruments.plateau import Plateau, find_plateau
from catalode.science.instruments.traces import standard_errors

SAME_TEMPERATURE_K = 2.0
LEAST_SPAN_K = 5.0
THERMODYNAMICS = ("enthalpy_kj_mol", "entropy_j_mol_k")


@dataclass(frozen=True)
class _Isotherm:
    temperature_c: float
    capacity: float
    absorption: Plateau | None
    desorption: Plateau | None

    @property
    def plateau(self) -> Plateau | None:
        return self.desorption or self.absorption


def analyse_isotherms(
    temperature_c: np.ndarray,
    pressure_atm: np.ndarray,
    content: np.ndarray,
    desorbing: np.ndarray | None = None,
    *,
    per_metal: bool = False,
) -> Measurement:
    """`content` is in wt%, or atoms per metal atom. Temperature may be NaN for a single isotherm.

    Without `desorbing`, the points are in the order measured, and desorption follows the fullest.
    The plateau, capacity and hysteresis given are those of the isotherm nearest to 25 °C.
    """
    capacity = "capacity_h_per_m" if per_metal else "capacity_wt_pct"
    panel = Panel("H/M" if per_metal else "Hydrogen (wt%)", "Pressure (atm)", log_y=True)
    result = Measurement(panels=[panel])
    read = np.isfinite(pressure_atm) & np.isfinite(content)
    isotherms = []
    for rows in _by_temperature(temperature_c, read):
        x, p, temperature = content[rows], pressure_atm[rows], temperature_c[rows].mean()
        falling = _after_fullest(x) if desorbing is None else desorbing[rows]
        plateaus = [find_plateau(x[branch], p[branch]) for branch in (~falling, falling)]
        isotherms.append(_Isotherm(temperature, x.max(), *plateaus))
        label = f"{temperature:.0f} °C" if np.isfinite(temperature) else "measured"
        panel.curves.append(Trace(label, x, p, "points"))
        for plateau in filter(None, plateaus):
            ends = np.array([plateau.low, plateau.high])
            panel.curves.append(Trace("", ends, np.exp([*map(plateau.ln_p, ends)]), "guide"))

    flat = [(isotherm, isotherm.plateau) for isotherm in isotherms if isotherm.plateau]
    if not flat:
        names = ("pressure_atm", capacity, "hysteresis", *THERMODYNAMICS)
        return result.withhold("no isotherm has a plateau", *names)
    nearest, plateau = min(
        flat, key=lambda pair: (not pair[0].desorption, abs(pair[0].temperature_c - 25))
    )
    if np.isfinite(nearest.temperature_c):
        result.give("temperature_c", round(nearest.temperature_c, 1))
    pressure = np.exp(plateau.ln_p(plateau.middle))
    branch = "desorption" if nearest.desorption else "absorption"
    prefix = "" if nearest.desorption else "absorption_"
    result.give(f"{prefix}pressure_atm", pressure, pressure * plateau.scatter)
    if any(branch and branch.filled for branch in (nearest.absorption, nearest.desorption)):
        result.give(capacity, nearest.capacity)
    else:
        result.withhold("the isotherm ends before its plateau does", capacity)
    if nearest.absorption and nearest.desorption:
        result.give("hysteresis", nearest.absorption.ln_p(plateau.middle) - np.log(pressure))
    else:
        result.withhold("it needs a plateau in both absorption and desorption", "hysteresis")
    if not per_metal:
        result.give("plateau_slope", plateau.slope)
    if plateau.high - plateau.low < nearest.capacity / 2:
        result.notes.append("The plateau spans under half of the capacity: there may be a second.")
    same_branch = {each.temperature_c: getattr(each, branch) for each, _ in flat}
    return result | _van_t_hoff({t: found for t, found in same_branch.items() if found}, prefix)


def _by_temperature(temperature_c: np.ndarray, read: np.ndarray) -> list[np.ndarray]:
    """Masks of the isotherms. A logged temperature wanders a little within one."""
    known = np.unique(temperature_c[read & np.isfinite(temperature_c)])
    if not len(known):
        return [read] if read.any() else []
    runs = np.split(known, np.flatnonzero(np.diff(known) > SAME_TEMPERATURE_K) + 1)
    return [read & (temperature_c >= run[0]) & (temperature_c <= run[-1]) for run in runs]


def _after_fullest(content: np.ndarray) -> np.ndarray:
    starts_full = content[0] >= 0.9 * content.max()
    return starts_full | (np.arange(len(content)) > content.argmax())


def _van_t_hoff(plateaus: dict[float, Plateau], prefix: str) -> Measurement:
    """ln P = dS / R - dH / (R T), at one hydrogen content where the plateaus share one."""
    result = Measurement()
    if np.ptp(list(plateaus)) < LEAST_SPAN_K or len(plateaus) < 2:
        reason = f"it needs plateaus at two or more temperatures, {LEAST_SPAN_K:g} K apart"
        return result.withhold(reason, *THERMODYNAMICS)
    low, high = max(p.low for p in plateaus.values()), min(p.high for p in plateaus.values())
    if low >= high:
        return result.withhold("the plateaus share no hydrogen content", *THERMODYNAMICS)
    coldness = 1e3 / (np.array(list(plateaus)) + zero_Celsius)
    ln_p = np.array([plateau.ln_p((low + high) / 2) for plateau in plateaus.values()])
    slope, intercept = np.polyfit(coldness, ln_p, 1)
    fitted = intercept + slope * coldness
    if slope >= 0:
        return result.withhold("the plateau does not rise with temperature", *THERMODYNAMICS)
    errors = R * standard_errors(np.vander(coldness, 2), ln_p - fitted)
    for name, value, error in zip(THERMODYNAMICS, (-slope, intercept), errors, strict=True):
        result.give(prefix + name, R * value, error if len(plateaus) > 2 else None)
    fit = Trace("van 't Hoff", coldness, fitted, "fit")
    curves = [Trace("plateaus", coldness, ln_p, "points"), fit]
    result.panels.append(Panel("1000 / T (1/K)", "ln(P / 1 atm)", curves))
    return result

"""A run of hydrogen evolution, as an amount that accumulates or as a rate read in a gas stream."""

from itertools import pairwise

import numpy as np
from scipy.ndimage import median_filter

from catalode.errors import CatalodeError
from catalode.science.instruments.lit_periods import (
    Period,
    cycle_starts,
    rising_periods,
    runs,
    strays,
)
from catalode.science.instruments.measurement import Measurement, Panel, Trace
from catalode.science.instruments.traces import in_order, noise
from catalode.science.kinetics import FEWEST_POINTS, SLOWING, Rate, steady_rate

_GAS_CONSTANT = 82.057366e-6  # mL atm / (µmol K)
_SLOWS = "The run slows towards its end, so this is a mean rate."


def gas_umol_per_ml(temperature_c: float, pressure_atm: float) -> float:
    return pressure_atm / (_GAS_CONSTANT * (temperature_c + 273.15))


def calibrated(area: np.ndarray, standards: list[tuple[float, float]]) -> np.ndarray:
    """Peak areas as amounts, by the line through (area, amount) standards, or one and zero."""
    areas, amounts = np.transpose(standards)
    if not np.ptp(amounts):
        areas, amounts = np.r_[0, areas], np.r_[0, amounts]
    slope, intercept = np.polyfit(amounts, areas, 1) if np.ptp(amounts) else (0, 0)
    if slope <= 0 or not np.ptp(areas):
        raise CatalodeError("In the calibration, the peak area must grow with the hydrogen.")
    return (area - intercept) / slope


def analyse_run(
    time_h: np.ndarray,
    amount_umol: np.ndarray,
    *,
    light_min: tuple[float, float] | None = None,
    per: str = "",
    sampled: float = 0.0,
) -> Measurement:
    """The rate while lit, in each cycle. The amount may be `per` "g" of catalyst or "L".

    The share of the gas that is `sampled` at each reading is added back to the later ones.
    """
    time, amount = in_order(_running(time_h), amount_umol)
    steady_rate(time, amount)  # refuses too few readings
    result, unit = Measurement(), "/".join(filter(None, ["µmol", per]))
    span, failed = (time[0], time[-1]), strays(amount)
    starts = np.flatnonzero(~failed)[cycle_starts(amount[~failed])]
    # A failed injection has taken its gas all the same.
    taken = sampled * np.where(failed, np.interp(time, time[~failed], amount[~failed]), amount)
    amount = amount + np.concatenate([np.cumsum(it) - it for it in np.split(taken, starts[1:])])
    curves = [Trace("measured", time, amount, "points")]
    if failed.any():
        times = ", ".join(f"{60 * each:g}" for each in time[failed][:5])
        result.notes.append(f"Readings far below both neighbours are left out, at {times} min.")
    kept = ~failed & _lit(time, light_min)
    cycle_of = np.searchsorted(starts, np.flatnonzero(kept), side="right")
    time, amount = time[kept], amount[kept]
    fits: list[tuple[Period, Rate]] = []
    for cycle in np.unique(cycle_of):
        x, y = time[cycle_of == cycle], amount[cycle_of == cycle]
        for on, off in [(x[0], x[-1])] if light_min else rising_periods(x, y):
            inside = (x >= on) & (x <= off)
            if len(np.unique(x[inside])) >= FEWEST_POINTS:
                fits.append(((on, off), steady_rate(x[inside], y[inside])))
    fits = [fit for fit in fits if fit[1].rate_umol_h > 2 * fit[1].error_umol_h]
    # Among the ups and downs of mere scatter, some are bound to look like a rise.
    scatter = noise(amount) if len(amount) > 8 * len(fits) else 0.0
    fits = [(period, r) for period, r in fits if r.rate_umol_h * np.ptp(period) > 3 * scatter]
    band = (fits[0][1].start_h, fits[0][0][1]) if fits else None
    result.panels.append(Panel("Time (h)", f"H₂ ({unit})", curves, band=band))
    if not fits:
        return result.withhold("hydrogen does not grow by more than its scatter", _rate_name(per))

    _give_rates(result, [(rate.rate_umol_h, rate.error_umol_h) for _, rate in fits], per)
    if len(x) >= FEWEST_POINTS and fits[-1][0][1] <= x[0]:
        result.values.pop("retained_pct", None)
        result.errors.pop("retained_pct", None)
        reason = f"hydrogen does not rise after {60 * x[0]:g} min. If the lamp was on, it is zero"
        result.withhold(reason, "retained_pct")
    result.give("induction_h", round(fits[0][1].induction_h, 4))
    for number, ((on, off), rate) in enumerate(fits):
        line = np.array([on + rate.induction_h, off])
        steady = rate.intercept_umol + rate.rate_umol_h * line
        curves.append(Trace("" if number else "steady rate", line, steady, "fit"))
    if not light_min and fits[0][0] != span:
        _note_light(result, [period for period, _ in fits])
    if any(rate.slowing for _, rate in fits):
        result.notes.append(_SLOWS)
    return result


def analyse_flow(
    time_h: np.ndarray,
    rate_umol_h: np.ndarray,
    *,
    light_min: tuple[float, float] | None = None,
    per: str = "",
) -> Measurement:
    """The level that the rate settles at while lit, less that of the dark before it."""
    time, rate = in_order(_running(time_h), rate_umol_h)
    result, unit = Measurement(), "/".join(filter(None, ["µmol", per, "h"]))
    curves = [Trace("measured", time, rate, "points")]
    result.panels.append(Panel("Time (h)", f"H₂ ({unit})", curves))
    smooth, scatter = median_filter(rate, 3, mode="nearest"), noise(rate)
    lit = _lit(time, light_min)
    if not light_min:
        # A stream that is never dark has its floor at zero.
        floor = smooth.min() if smooth.min() < 0.3 * smooth.max() else 0.0
        lit = smooth > floor + max(0.15 * (smooth.max() - floor), 4 * scatter)
    periods = [(first, last) for first, last in runs(lit) if last - first >= FEWEST_POINTS]
    dark = rate[: periods[0][0]] if periods else rate[:0]
    zero = float(np.median(dark)) if len(dark) >= FEWEST_POINTS else 0.0
    rates, falls = [], False
    for first, last in periods:
        # The reactor takes time to fill with hydrogen, and to empty again.
        level = np.median(rate[(first + last) // 2 : last]) - zero
        full = first + np.flatnonzero(smooth[first:last] - zero >= 0.98 * level - scatter)
        settled = rate[full[0] : full[-1] + 1] if len(full) > 1 else rate[first:last]
        rates.append((settled.mean() - zero, settled.std(ddof=1) / np.sqrt(len(settled))))
        falls |= rate[last - 1 - (last - first) // 5] - zero < SLOWING * rates[-1][0] - 3 * scatter
        ends = time[full[[0, -1]] if len(full) > 1 else [first, last - 1]]
        label = "steady rate" if len(rates) == 1 else ""
        curves.append(Trace(label, ends, np.full(2, settled.mean()), "fit"))
    if not rates or rates[0][0] <= 3 * rates[0][1]:
        return result.withhold("hydrogen does not stand above its scatter", _rate_name(per))
    _give_rates(result, rates, per)
    if falls:
        result.notes.append(_SLOWS)
    if abs(zero) > 0.01 * rates[0][0]:
        result.notes.append(f"The reading before the light, {zero:.3g} {unit}, is taken off.")
    if not light_min and not lit.all():
        _note_light(result, [(time[first], time[last - 1]) for first, last in periods])
    return result


def _running(time_h: np.ndarray) -> np.ndarray:
    """A clock that starts again with each cycle, as one that runs on."""
    time = np.array(time_h, float)
    read = np.flatnonzero(np.isfinite(time))
    pieces = np.split(read, np.flatnonzero(np.diff(time[read]) < 0) + 1)
    spans = [(time[piece[0]], time[piece[-1]]) for piece in pieces if len(piece) >= FEWEST_POINTS]
    if len(spans) == len(pieces) > 1 and max(a for a, _ in spans) < min(b for _, b in spans):
        for earlier, piece in pairwise(pieces):
            time[piece] += time[earlier[-1]] - time[piece[0]] + np.median(np.diff(time[piece]))
    return time


def _lit(time_h: np.ndarray, light_min: tuple[float, float] | None) -> np.ndarray:
    on, off = light_min or (-np.inf, np.inf)
    lit = (60 * time_h >= on - 1e-6) & (60 * time_h <= off + 1e-6)
    if light_min and lit.sum() < FEWEST_POINTS:
        raise CatalodeError(
            f"Fewer than {FEWEST_POINTS} readings lie between {on:g} and {off:g} min. The run goes "
            f"from {60 * time_h[0]:g} to {60 * time_h[-1]:g} min: give --light in minutes."
        )
    return lit


def _rate_name(per: str) -> str:
    return "_".join(filter(None, ["rate_umol", per.lower(), "h"]))


def _give_rates(result: Measurement, rates: list[tuple[float, float]], per: str) -> None:
    """The first cycle's is the rate of the fresh catalyst."""
    result.give(_rate_name(per), *rates[0])
    if len(rates) > 1:
        for number, rate in enumerate(rates, 1):
            result.give(f"cycle_{number}_{_rate_name(per)}", *rate)
        (first, first_error), (last, last_error) = rates[0], rates[-1]
        error = np.hypot(last_error, first_error * last / first) / first
        result.give("retained_pct", 100 * last / first, 100 * error)
        result.notes.append(f"The rate is that of the first of {len(rates)} cycles.")


def _note_light(result: Measurement, periods: list[Period]) -> None:
    times = ", ".join(f"{60 * on:.4g}-{60 * off:.4g}" for on, off in periods)
    result.assume(f"the lamp was on while hydrogen rose, at {times} min", "--light")

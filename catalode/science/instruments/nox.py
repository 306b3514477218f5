"""A dark, light, dark test of NO removal, after ISO 22197-1.

The dark readings are the inlet and the lit readings the outlet (Lin et al., J. Mater. Chem. A,
2024, doi:10.1039/d4ta01319k). The inlet is interpolated between both dark periods, which cancels a
steady drift of the analyser. While the sample adsorbs NO in the dark, the reading is no inlet.
"""

import numpy as np
from scipy.ndimage import median_filter

from catalode.science.instruments.measurement import Measurement, Panel, Trace
from catalode.science.instruments.traces import in_order, noise, thinned

NAMES = ("no_conversion_pct", "nox_conversion_pct", "no2_selectivity_pct")
SETTLE_MIN = 3.0
_NO_STEP = (
    "NO shows no single dark, light, dark step. If the sample is inactive or the run has another "
    "shape, say when the lamp was on with --light"
)


def analyse_trace(
    time_min: np.ndarray,
    no_ppm: np.ndarray,
    no2_ppm: np.ndarray | None,
    *,
    light_min: tuple[float, float] | None = None,
    settle_min: float = SETTLE_MIN,
) -> Measurement:
    """Readings within `settle_min` after a switch are left out. The light is found from NO."""
    time, no, no2 = in_order(time_min, no_ppm, 0 * no_ppm if no2_ppm is None else no2_ppm)
    result = Measurement(settings={"settle_min": settle_min})
    curves = [Trace("NO", time, no), Trace("NO₂", time, no2), Trace("NOx", time, no + no2)]
    curves = curves[:1] if no2_ppm is None else curves
    flowing = _gas_flowing(no, ends_dark=light_min is None)
    time, gases = time[flowing], np.c_[no, no2][flowing]
    free = ~_adsorbing(gases[:, 0])
    light = light_min or _find_light(time[free], gases[free, 0]) or _find_light(time, gases[:, 0])
    result.panels.append(Panel("Time (min)", "Concentration (ppm)", curves, band=light))
    if light is None:
        return result.withhold(_NO_STEP, *NAMES)
    on, off = light
    # A switch that is found from the signal lies part-way down the analyser's response.
    early = 0 if light_min else settle_min / 3
    lit = (time >= on + min(settle_min, (off - on) / 2)) & (time < off - early)
    before = time < on - early
    after = time >= off + min(settle_min, max(time[-1] - off, 0) / 2) + 1e-9
    darks = _inlets(gases[:, 0], [period for period in (before, after) if period.sum() >= 3])
    if lit.sum() < 3 or not darks or min(gases[dark, 0].mean() for dark in darks) <= 0:
        return result.withhold("there are too few readings of NO in the light or the dark", *NAMES)

    centres = [time[dark].mean() for dark in darks]
    shares = [np.interp(time[lit].mean(), centres, row) for row in np.eye(len(darks))]
    inlet = np.array(shares) @ [gases[dark].mean(axis=0) for dark in darks]
    outlet = gases[lit].mean(axis=0)
    unlit = [period & free for period in (before, after) if (period & free).sum() >= 3] or darks
    if not light_min and not _is_step(time, gases[:, 0], unlit, inlet[0], outlet[0]):
        return result.withhold(_NO_STEP, *NAMES)
    covariance = np.zeros((4, 4))
    for share, dark in zip(shares, darks, strict=True):
        covariance[:2, :2] += share**2 * _covariance_of_mean(gases[dark])
    covariance[2:, 2:] = _covariance_of_mean(gases[lit])
    levels = np.r_[inlet, outlet]
    # Each figure is a ratio of two sums of NO in, NO2 in, NO out and NO2 out.
    removed = np.array([1, 0, -1, 0])
    ratios = [(removed, [1, 0, 0, 0]), ([1, 1, -1, -1], [1, 1, 0, 0]), ([0, -1, 0, 1], removed)]
    if no2_ppm is None:
        result.withhold("it needs a column of NO₂ or NOx (--column no2=HEADER)", *NAMES[1:])
        del ratios[1:]
    elif removed @ levels <= 3 * np.sqrt(removed @ covariance @ removed):
        result.withhold("too little NO is converted to tell what it becomes", NAMES[2])
        ratios.pop()
    for name, (above, below) in zip(NAMES, np.array(ratios), strict=False):
        ratio = above @ levels / (below @ levels)
        gradient = (above - ratio * below) / (below @ levels)
        error = np.sqrt(gradient @ covariance @ gradient)
        # Noise can take a figure past what is possible: NO2 is made from NO, and not destroyed.
        possible = {
            NAMES[1]: min(ratio, result.values.get(NAMES[0], 0) / 100),
            NAMES[2]: np.clip(ratio, 0, 1),
        }.get(name, ratio)
        result.give(
            name, 100 * (possible if abs(possible - ratio) < 3 * error else ratio), 100 * error
        )
    result.give("inlet_no_ppm", levels[0])
    if (dipped := before & ~np.any(darks, axis=0)).any():
        span = f"{time[dipped][0]:.4g}-{time[dipped][-1]:.4g} min"
        result.notes.append(f"NO is low in the dark at {span}, as in adsorption. That is no inlet.")
    if not light_min:
        result.assume(f"the lamp was on while NO was low, at {on:.4g}-{off:.4g} min", "--light")
    result.settings["light_min"] = [round(float(on), 2), round(float(off), 2)]
    for label, period, level in [("inlet", time, levels[0]), ("outlet", time[lit], levels[2])]:
        curves.append(Trace(f"NO {label}", period[[0, -1]], np.full(2, level), "guide"))
    return result


def _gas_flowing(no: np.ndarray, ends_dark: bool) -> slice:
    """Leaves out the ramps at either end, while the reactor fills and is flushed."""
    smooth = median_filter(no, 5, mode="nearest")

    def ramp(readings: np.ndarray) -> int:
        empty = int((readings > 0.05 * readings.max()).argmax()) if ends_dark else 0
        start = readings[: empty + (len(readings) - empty) // 4 + 1]
        full = start >= 0.998 * start.max() - 2 * noise(no)
        return int(full.argmax()) if start[0] < 0.3 * start.max() else 0

    return slice(ramp(smooth), len(no) - ramp(smooth[::-1]))


def _adsorbing(no: np.ndarray) -> np.ndarray:
    """The first dip of NO, if it is deepest at its start and then dies away, as light's is not."""
    smooth, dip = median_filter(no, 3, mode="nearest"), np.zeros(len(no), bool)
    depth = np.median(no[:3]) - smooth
    deep = np.flatnonzero(depth > max(6 * noise(no), 0.02 * smooth.max()))
    if len(deep):
        depth = depth[deep[0] :]
        over = np.flatnonzero(depth < 0.1 * np.maximum.accumulate(depth))
        depth = depth[: over[0] if len(over) else 0]
        if len(depth) >= 3 and np.median(depth) < 0.5 * depth.max():
            dip[deep[0] : deep[0] + len(depth)] = True
    return dip


def _inlets(no: np.ndarray, darks: list[np.ndarray]) -> list[np.ndarray]:
    """The dark periods' readings at the full level, without adsorption's dip or a flush."""
    scatter, tops, inlets = noise(no), [], []
    for dark in darks:
        smooth = median_filter(no[dark], 5, mode="mirror")
        tops.append(float(np.quantile(smooth, 0.9)))
        inlets.append(dark.copy())
        if tops[-1] - smooth.min() > max(6 * scatter, 0.02 * tops[-1]):
            inlets[-1][dark] = np.minimum(smooth, no[dark] + 2 * scatter) >= (
                0.998 * tops[-1] - 2 * scatter
            )
    full = zip(inlets, tops, strict=True)
    return [inlet for inlet, top in full if top > 0.5 * max(tops) and inlet.sum() > 1]


def _find_light(time: np.ndarray, no: np.ndarray) -> tuple[float, float] | None:
    """The interval whose lowering best explains NO, beside a steady drift."""
    if len(time) < 12:
        return None
    time, no = thinned(600, time, no)
    trend = np.linalg.qr(np.c_[np.ones_like(time), time])[0]
    ripple = no - trend @ (trend.T @ no)
    sums = np.pad(np.cumsum(np.c_[ripple, trend], axis=0), ((1, 0), (0, 0)))
    least = max(len(time) // 25, 3)
    on, off = np.triu_indices(len(time) - 2 * least + 1, least) + np.array(least)
    inside = sums[off] - sums[on]
    drop = -inside[:, 0] / np.sqrt(off - on - (inside[:, 1:] ** 2).sum(axis=1))
    best = drop.argmax()
    unexplained = max(ripple @ ripple - drop[best] ** 2, 0)
    scatter = np.sqrt(unexplained / (len(time) - 3)) + 1e-9 * np.abs(no).max()
    return (time[on[best]], time[off[best]]) if drop[best] > 5.5 * scatter else None


def _is_step(
    time: np.ndarray, no: np.ndarray, darks: list[np.ndarray], inlet: float, outlet: float
) -> bool:
    """Unlike a curved drift or a second cycle, it has dark periods on one line, each above it."""
    dark, drop = np.any(darks, axis=0), inlet - outlet
    off_line = no[dark] - np.polynomial.Polynomial.fit(time[dark], no[dark], 1)(time[dark])
    straight = off_line.var() < (0.2 * drop) ** 2 + 2 * noise(no) ** 2
    return bool(straight and min(no[each].mean() for each in darks) - outlet > 0.25 * drop)


def _covariance_of_mean(readings: np.ndarray) -> np.ndarray:
    """An analyser smooths its output, so its readings count as fewer than they are."""
    centred = readings - readings.mean(axis=0)
    lagged = (centred[1:] * centred[:-1]).sum(axis=0) / ((centred**2).sum(axis=0) + 1e-300)
    memory = np.clip(lagged.max(), 0, 1)
    return np.cov(readings.T) / max(len(readings) * (1 - memory) / (1 + memory), 2)

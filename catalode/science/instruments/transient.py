"""A transient absorption decay: the charge population at 10 µs, and its half-life from then.

The decay is smoothed by a sum of exponentials with no negative term. That describes power laws,
stretched exponentials and simple decays alike, so no mechanism is assumed.
"""

import numpy as np
from scipy.optimize import nnls

from catalode.science.instruments.measurement import Measurement, Panel, Trace
from catalode.science.instruments.traces import binned, in_order, noise

START_S = 10e-6
BINS_PER_DECADE = 25
NAMES = ("charge_population_mod", "charge_half_life_ms")


def analyse_decay(time_s: np.ndarray, absorbance_mod: np.ndarray) -> Measurement:
    """Time counts from the pulse. Readings before it, if any, set the zero."""
    time, signal = in_order(time_s, absorbance_mod)
    result = Measurement()
    if (time < 0).sum() >= 5:
        signal = signal - np.median(signal[time < 0])
    # The first microseconds hold scattered laser light and the amplifier's rise.
    time, signal = time[time >= START_S / 2], signal[time >= START_S / 2]
    if len(time) < 10 or not time[0] <= 1.1 * START_S <= time[-1]:
        result.panels.append(Panel("Time (s)", "ΔA (mΔOD)", [Trace("measured", time, signal)]))
        return result.withhold("the trace does not cover 10 µs after the pulse", *NAMES)

    scatter = noise(signal)
    time, signal, counts = binned(np.floor(np.log10(time) * BINS_PER_DECADE), time, signal)
    curves = [Trace("measured", 1e3 * time, signal, "points")]
    panel = Panel("Time (ms)", "ΔA (mΔOD)", curves, log_x=True)
    result.panels.append(panel)
    sign = np.sign(signal[time <= 3 * START_S].mean())
    # A signal that changes sign is another species' from there on.
    reversed_ = (sign * signal < -5 * scatter / np.sqrt(counts)) & (time > 3 * START_S)
    if reversed_.any():
        time, signal, counts = (each[: reversed_.argmax()] for each in (time, signal, counts))
    lifetimes = np.geomspace(START_S / 2, 100 * time[-1], 60)
    weight = np.sqrt(np.minimum(counts, 100))
    design = np.exp(-time[:, None] / lifetimes) * weight[:, None]
    grid = np.geomspace(START_S, time[-1], 600)
    on_grid = np.exp(-grid[:, None] / lifetimes)

    def smooth(readings: np.ndarray) -> np.ndarray:
        return on_grid @ nnls(design, readings * weight, maxiter=5000)[0]

    decay = smooth(sign * signal)
    draws = np.random.default_rng(0).normal(0, scatter / np.sqrt(counts), (40, len(time)))
    repeats = [smooth(np.interp(time, grid, decay, sign * signal[0]) + draw) for draw in draws]
    error = np.std([repeat[0] for repeat in repeats])
    if decay[0] <= max(5 * error, scatter):
        return result.withhold("no signal stands above the noise at 10 µs", *NAMES)
    early = (time >= START_S) & (time <= max(3 * START_S, time[np.argmax(time >= START_S)]))
    misfit = np.mean(np.interp(time, grid, decay)[early] - sign * signal[early])
    if abs(misfit) > 0.1 * decay[0] + 4 * scatter / np.sqrt(early.sum()):
        return result.withhold("the signal grows after 10 µs, so it is no decay", *NAMES)
    result.give(NAMES[0], decay[0], error)
    curves.append(Trace("fit", 1e3 * grid, sign * decay, "fit"))
    panel.marks["10 µs"] = (1e3 * START_S, sign * decay[0])
    if sign < 0:
        result.notes.append("The signal is a bleach. Its size is given.")
    if decay[-1] > decay[0] / 2:
        return result.withhold(f"the signal has not halved by {1e3 * time[-1]:.3g} ms", NAMES[1])

    halved = [1e3 * np.interp(-curve[0] / 2, -curve, grid) for curve in (decay, *repeats)]
    result.give(NAMES[1], halved[0] - 1e3 * START_S, np.std(halved[1:]))
    panel.marks["half"] = (halved[0], sign * decay[0] / 2)
    return result

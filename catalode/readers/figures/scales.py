"""Which scale an axis has: the values of its labels are checked against their spacing."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from catalode.errors import CatalodeError
from catalode.readers.figures.axes import SCALES, Scale, between, share_of, spans
from catalode.readers.figures.rulers import Ruler

_SLACK = 1.5
"""How far, in the figure's pixels, a tick may lie from where its value belongs."""


def fit_labels(
    places: np.ndarray, values: np.ndarray, ruler: Ruler, scale: Scale | None, slack: float
) -> tuple[Scale, np.ndarray, float] | None:
    """For labels that were read: their scale, the best places of the first and the last, and the
    scatter of the ticks. None if no scale fits."""
    fits = {}
    for it in [scale] if scale else SCALES:
        if values[0] != values[-1] and all(spans(it, values[0], value) for value in values):
            shares = share_of(it, values[0], values[-1], values)
            line = np.polyfit(shares, places, 1)
            misses = np.polyval(line, shares) - places
            if abs(misses).max() < slack:
                fits[it] = (it, np.polyval(line, [0, 1]), float(misses.std()))
    if len(places) == 2 and not scale:
        shown = _scale_of_two(places, values[0], values[-1], ruler)
        return fits.get(shown) if shown else None
    best = min(fits.values(), key=lambda fit: fit[2], default=None)
    # Over a short range every scale fits.
    linear = fits.get("linear")
    return linear if linear and best and linear[2] < 2 * best[2] + 0.1 * slack else best


def infer_scale(
    name: str, ends: Sequence[float], ruler: Ruler, scale: Scale | None, grain: float, zoom: float
) -> Scale:
    """The scale on which the labels between the two `ends` get round values."""
    first, last = ends
    places = np.array([label.at for label in ruler.labels])
    if len(places) == 2:
        return scale or scale_between(name, places, first, last, ruler)
    slack = max(grain * _SLACK / abs(places[-1] - places[0]), 0.002) * (1 if ruler.ticked else 3)
    shares = (places - places[0]) / (places[-1] - places[0])
    choices = [it for it in ([scale] if scale else SCALES) if spans(it, first, last)]
    roundness = {it: _roundness(it, first, last, shares, slack) for it in choices}
    best = max(choices, key=roundness.__getitem__, default=None)
    if best and roundness[best] > 0.55:
        return best
    implied = between(best or "linear", first, last, shares[:3])
    low, high = (f"{place / zoom:.1f}" for place in places[[0, -1]])
    raise CatalodeError(
        f"The {name} axis seems to have {len(places)} labelled ticks. From {first:g} to {last:g} "
        f"they would be {', '.join(f'{it:.4g}' for it in implied)} and so on, which is unlikely. "
        "Give the values of the first and the last label. If you did, see with --plot which ticks "
        f"were found, and give two with their places, as in "
        f"--{name} {first:g}@{low} {last:g}@{high}."
    )


def scale_between(name: str, places: np.ndarray, first: float, last: float, ruler: Ruler) -> Scale:
    if found := _scale_of_two(places, first, last, ruler):
        return found
    raise CatalodeError(
        f"The ticks {first:g} and {last:g} do not show the scale of the {name} axis. "
        f"Give --{name}-scale as linear, log or reciprocal."
    )


def _roundness(scale: Scale, first: float, last: float, shares: np.ndarray, slack: float) -> float:
    """How many digits fewer the labels need than arbitrary values would, at this resolution."""
    even = np.linspace(0, 1, len(shares))
    if abs(shares - even).max() < slack:
        step = abs(last - first) / (len(shares) - 1)
        if scale == "linear" and _is_round(step):
            return 8
        ratio = max(first / last, last / first) ** (1 / (len(shares) - 1)) if scale == "log" else 0
        if ratio and (_is_whole(math.log10(ratio)) or _is_whole(math.log2(ratio))):
            return 9
        if scale == "linear":
            return 0
    low, high = np.sort(
        [between(scale, first, last, shares[1:-1] + it) for it in (-slack, slack)], 0
    )
    if not np.isfinite([low, high]).all():
        return 0
    width = high - low
    units = 10.0 ** np.floor(np.log10(width))[:, None] * [0.5, 1, 5, 10, 50, 100, 500, 1000]
    hit = np.ceil(low[:, None] / units) * units <= high[:, None]
    saved = np.log10((units * hit).max(axis=1) / width)
    return float(saved.mean() if saved.min() > 0.1 else 0)


def _is_round(step: float) -> bool:
    mantissa = step / 10 ** math.floor(math.log10(step) + 1e-9)
    return _is_whole(mantissa) or any(
        math.isclose(mantissa, it) for it in (1.2, 1.25, 1.5, 2.5, 7.5)
    )


def _is_whole(number: float) -> bool:
    return round(number) > 0 and math.isclose(number, round(number), rel_tol=1e-6)


def _scale_of_two(places: np.ndarray, first: float, last: float, ruler: Ruler) -> Scale | None:
    """By the minor ticks between two labels. Without any, 1 and 10 could be on either scale."""
    low, high = sorted(places)
    steps = np.diff([low, *(it.at for it in ruler.marks if low + 2 < it.at < high - 2), high])
    if not spans("log", first, last):
        return "linear"
    decades = abs(math.log10(last / first))
    if len(steps) > 1 and np.ptp(steps) < 0.15 * steps.mean():
        return "log" if math.isclose(decades, len(steps)) else "linear"
    if len(steps) > 4 and steps.max() > 3 * steps.min():
        return "log" if len(steps) > 4 * decades else None
    return None if _is_whole(decades) or len(steps) > 1 else "linear"

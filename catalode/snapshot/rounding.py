"""How far the numbers of a column may have been rounded, judged by their digits."""

import numpy as np

_MOST_DIGITS = 7


def rounding_error(values: np.ndarray, rounded: bool = True) -> np.ndarray:
    """Half of each value's last digit. A conversion of units hides digits, but not their steps."""
    floor = np.nan_to_num(abs(values)) * 10.0**-_MOST_DIGITS
    if not rounded:
        return floor
    size = 10 ** np.floor(np.log10(np.where(abs(values) > 0, abs(values), 1)))
    digits = np.full(len(values), np.inf)
    for count in range(_MOST_DIGITS, 0, -1):
        scaled = values / size * 10 ** (count - 1)
        digits[abs(scaled - np.round(scaled)) < 1e-7] = count
    if np.isinf(digits[np.isfinite(values)]).mean() > 0.5:
        return floor + _step(values) / 2
    # The zeros of 4500 are digits, unless the whole column has only two.
    usual = np.quantile(digits[np.isfinite(digits)], 0.9)
    last = np.fmin(size * 10 ** (1 - digits), np.fmax(size * 10 ** (1 - usual), 1))
    return floor + last / 2


def is_set(values: np.ndarray) -> bool:
    """Whether values were chosen, and so are exact: they repeat, or stand evenly apart."""
    known = values[np.isfinite(values)]
    gaps = np.diff(np.unique(known))
    return len(gaps) < min(len(known) / 2, 25) or bool(np.ptp(gaps) <= 1e-6 * gaps.min())


def _step(values: np.ndarray) -> float:
    """The largest step of which the gaps between values are whole multiples, or zero."""
    gaps = np.sort(np.diff(np.unique(values[np.isfinite(values)])))
    gaps = gaps[gaps > 1e-9 * np.nanmax(abs(values))][:50]
    if len(gaps) < 4:
        return 0
    steps = gaps[0] / np.arange(1, 200)
    multiples = gaps / steps[:, None]
    fitting = steps[(abs(multiples - np.round(multiples)) < 1e-4).all(axis=1)]
    return float(fitting[0]) if len(fitting) else 0

"""Light through a film on a thick transparent substrate (Swanepoel, J. Phys. E 16, 1214, 1983).

Lengths are in µm, k is 1 / wavelength, s is the substrate's index, and x is the share of the light
that one crossing of the film leaves.
"""

import numpy as np

# name: start, lowest, highest
PARAMETERS = {
    "optical_thickness": (1.0, 0.02, 1000.0),  # index times thickness, at long wavelengths
    "index": (2.0, 1.05, 5.0),
    "cauchy_2": (0.0, 0.0, 0.15),
    "cauchy_4": (1e-5, 0.0, 0.02),
    "edge_height": (0.05, 0.0, 1e3),
    "edge_position": (0.1, -1.5, 0.5),
    "edge_width": (0.05, 0.005, 0.3),
    "grey_loss": (0.0, -0.12, 3.0),  # below zero for a spectrum taken against bare substrate
    "haze_2": (0.0, -0.02, 2.0),
    "haze_4": (0.0, 0.0, 2.0),
    "damping": (0.0, 0.0, 2.0),  # by uneven thickness or the slit's width
}
IDEAL = 7
"""An even, clear film needs only this many of the parameters."""


def dispersion(k: np.ndarray, parameters: np.ndarray) -> np.ndarray:
    """The index, as a multiple of that at long wavelengths."""
    return 1 + k**2 * (parameters[2] + parameters[3] * k**2)


def transmittance(
    k: np.ndarray, parameters: np.ndarray, s: float, coherent: bool = True
) -> np.ndarray:
    """With the absorption edge placed from the last of `k`. Only a `coherent` film has fringes."""
    height, position, width, grey = parameters[4:8]
    # Exponential far below the edge (Urbach) and quadratic above it (Tauc).
    edge = height * (10 * width * np.logaddexp(0, (k - k[-1] - position) / width)) ** 2
    return _through(k, np.exp(-np.minimum(edge + grey, 30)), parameters, s, coherent)


def own_absorbance(
    k: np.ndarray, measured: np.ndarray, parameters: np.ndarray, s: float
) -> np.ndarray:
    """The absorbance of one crossing, free of reflection and fringes, by bisection."""
    absorbance, step = np.full(len(k), 3.9), 2.0
    while step > 1e-5:
        too_clear = _through(k, 10**-absorbance, parameters, s) > measured
        absorbance, step = absorbance + np.where(too_clear, step, -step), step / 2
    return absorbance


def _through(
    k: np.ndarray, x: np.ndarray, parameters: np.ndarray, s: float, coherent: bool = True
) -> np.ndarray:
    """A x / (B - C x cos φ + D x²), written as a mean times fringes so that they can be damped."""
    optical, index, *_, haze_2, haze_4, damping = parameters
    growth = dispersion(k, parameters)
    n = index * growth
    above, below, square = n + 1, n - 1, n * n
    # NumPy has a quick way for squares, and none for cubes.
    steady = above**2 * above * (n + s * s) + (below * x) ** 2 * below * (n - s * s)
    swing = 2 * above * below * (square - s * s) * x
    root = np.sqrt(np.maximum(steady**2 - swing**2, 1))
    mean = np.exp(-(k**2) * (haze_2 + haze_4 * k**2)) * (16 * s) * square * x / root
    r = coherent * swing / (steady + root) * np.exp(-damping * k * k)
    return mean * (1 - r * r) / (1 - 2 * r * np.cos(4 * np.pi * optical * growth * k) + r * r)

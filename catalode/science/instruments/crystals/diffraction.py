"""Powder diffraction: anodes, the lines of titania, a peak's profile and Scherrer's equation."""

import numpy as np

CU_K_ALPHA_NM = 0.15406
ANODES_NM = {
    "Cu": CU_K_ALPHA_NM, "Co": 0.17890, "Mo": 0.07093, "Cr": 0.22897, "Fe": 0.19360, "Ag": 0.05594,
}  # fmt: skip
"""The wavelength of Kα₁."""
SHAPE_FACTOR = 0.9
SAME_LINE_DEG = 0.5
"""How far a peak may lie from a line that it is taken for, with Cu Kα."""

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
PHASES = {"anatase": (ANATASE_CELL, ANATASE), "rutile": (RUTILE_CELL, RUTILE)}


def bragg_angles(planes: list[str], a: float, c: float, wavelength_nm: float) -> np.ndarray:
    """2θ of a tetragonal cell's planes, in degrees."""
    miller = np.array([[int(digit) for digit in plane] for plane in planes])
    sine = wavelength_nm / 2 * np.linalg.norm(miller / [a, a, c], axis=1)
    return 2 * np.degrees(np.arcsin(np.minimum(sine, 1)))


def pseudo_voigt(offset: np.ndarray, width: np.ndarray | float, lorentzian: float) -> np.ndarray:
    """A peak of unit area, whose full width at half maximum is `width`."""
    squared = (2 * offset / width) ** 2
    gaussian = np.sqrt(np.log(2) / np.pi) * np.exp(-np.log(2) * np.minimum(squared, 200))
    return 2 / width * (lorentzian / np.pi / (1 + squared) + (1 - lorentzian) * gaussian)


def line_angle(phase: str, plane: str, wavelength_nm: float) -> float:
    return float(bragg_angles([plane], *PHASES[phase][0], wavelength_nm)[0])


def scherrer(
    centre: float, width: float, width_error: float, instrument_width: float, wavelength_nm: float
) -> tuple[float, float] | None:
    """The size in nm and its error, from degrees of 2θ, if the crystals broaden the peak."""
    if width < 1.1 * instrument_width + 2 * width_error:
        return None
    squared = width**2 - instrument_width**2
    broadening = np.radians(np.sqrt(squared)) * np.cos(np.radians(centre / 2))
    size = SHAPE_FACTOR * wavelength_nm / broadening
    return size, size * width * width_error / squared

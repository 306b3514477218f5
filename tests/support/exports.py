"""Made-up readings with known answers, for files in the layouts that instruments write."""

import numpy as np

import catalode

NM = np.arange(800.0, 279, -2)


def measure(kind, paths, **settings):
    return catalode.open("unused.duckdb").measure(kind, *paths, **settings)


def rows(*columns, separator="\t"):
    lines = (separator.join(f"{x:.6g}" for x in row) for row in zip(*columns, strict=True))
    return "\n".join(lines)


def absorption(gap_ev=3.2, direct=False):
    """Over NM, by Tauc's law: an absorbance or a Kubelka-Munk function."""
    energy = 1239.84 / NM
    excess = np.clip(energy - gap_ev, 0, None)
    return 0.005 + (4 * np.sqrt(excess) if direct else 30 * excess**2) / energy


def reflectance_pct(gap_ev=3.2):
    remission = absorption(gap_ev)
    return 100 * (1 + remission - np.sqrt(remission**2 + 2 * remission))


def anatase_peak(wavelength_nm=0.15406, size_nm=20):
    """2θ and counts around (101), whose spacing is 0.352 nm."""
    theta = np.arcsin(wavelength_nm / 2 / 0.352)
    width = np.degrees(0.9 * wavelength_nm / size_nm / np.cos(theta))
    offset = 0.02 * np.arange(-200, 201)
    counts = np.random.default_rng(0).poisson(50 + 3000 * 0.5 ** (2 * offset / width) ** 2)
    return np.round(2 * np.degrees(theta), 2) + offset, counts.astype(float)

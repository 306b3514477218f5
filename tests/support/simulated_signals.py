"""Simulated instrument signals with known answers, for the tests and the accuracy benchmark.

None is made with the model that its analysis fits: films come from Fresnel's coefficients and a
Sellmeier index, diffraction peaks are true Voigt profiles at tabulated angles, and so on.
"""

import numpy as np
from scipy.signal import lfilter
from scipy.special import voigt_profile

ANATASE_LINES = {
    "101": (25.281, 100), "103": (36.947, 10), "004": (37.801, 20), "112": (38.576, 10),
    "200": (48.050, 35), "105": (53.891, 20), "211": (55.062, 20), "213": (62.121, 4),
    "204": (62.690, 14), "116": (68.762, 6), "220": (70.311, 6), "215": (75.032, 10),
}  # fmt: skip
RUTILE_LINES = [
    (27.447, 100), (36.086, 50), (39.188, 8), (41.226, 25), (44.052, 10), (54.323, 60),
    (56.642, 20), (62.742, 10), (64.040, 10), (69.010, 20), (69.790, 12),
]  # fmt: skip


def film_spectrum(thickness_nm, rng, gap_ev=3.2, direct=False, noise=0.2, index=2.2, haze=0.0):
    """Wavelength (nm) and transmittance (%) of an absorbing film on thick glass."""
    wavelength = np.arange(250.0, 1001.0)
    energy = 1239.84 / wavelength
    excess = np.clip(energy - gap_ev, 0, None)
    alpha_per_nm = (0.02 * np.sqrt(excess) if direct else 0.06 * excess**2) / energy
    n = np.sqrt(1 + (index**2 - 1) / (1 - (205 / np.maximum(wavelength, 300)) ** 2))
    n = n + 1j * alpha_per_nm * wavelength / (4 * np.pi)
    glass = 1.52
    top, bottom = (1 - n) / (1 + n), (n - glass) / (n + glass)
    crossing = np.exp(2j * np.pi * n * thickness_nm / wavelength)
    echo = 1 + top * bottom * crossing**2
    through = glass * np.abs((1 + top) * (1 + bottom) * crossing / echo) ** 2
    back = np.abs((bottom + top * crossing**2) / echo) ** 2
    rear = ((glass - 1) / (glass + 1)) ** 2
    clear = np.exp(-haze * (550 / wavelength) ** 2)
    transmittance = 100 * clear * through * (1 - rear) / (1 - rear * back)
    return wavelength, transmittance + rng.normal(0, noise, len(wavelength))


def anatase_pattern(size_nm, rng, texture=None, instrument_deg=0.1, height=1500, rutile=(0, 30)):
    """2θ and Poisson counts, over the hump of a glass substrate. `texture` scales some lines.

    `rutile` is its share by weight and its size. A gram of it scatters 0.8 times as much.
    """
    angle = np.arange(10, 80, 0.02)
    peaks = np.zeros_like(angle)
    share, rutile_nm = rutile
    lines = [
        (centre, (1 - share) * intensity * (texture or {}).get(plane, 1), size_nm)
        for plane, (centre, intensity) in ANATASE_LINES.items()
    ]
    lines += [(centre, 0.8 * share * intensity, rutile_nm) for centre, intensity in RUTILE_LINES]
    for centre, intensity, size in lines:
        broadening = np.degrees(0.9 * 0.15406 / (size * np.cos(np.radians(centre / 2))))
        width = np.hypot(broadening, instrument_deg)
        # Equal Gaussian and Lorentzian widths give a Voigt profile 1.6376 times as wide.
        profile = voigt_profile(angle - centre, width / 1.6376 / 2.3548, width / 1.6376 / 2)
        peaks += intensity * profile
    glass = 40 + 120 * np.exp(-(((angle - 24) / 8) ** 2))
    return angle, rng.poisson(glass + height * peaks / peaks.max()).astype(float)


def hydrogen_run(rate_umol_h, rng, readings=40, dark=0.25, leak=0.3, noise=0.01):
    """Hours and µmol over 4 h, dark for a share at each end. In the last, hydrogen leaks away."""
    time = np.linspace(0, 4, readings)
    on, off = 4 * dark, 4 - 4 * dark
    amount = rate_umol_h * (np.clip(time, on, off) - on - leak * np.clip(time - off, 0, None))
    return time, amount + rng.normal(0, noise * amount.max(), readings)


def nox_trace(conversion_pct, selectivity_pct, rng, noise_ppm=0.005, drift=0.0):
    """Minutes, NO and NO2 (ppm): 10 min dark, 30 lit, 10 dark, through a slow analyser."""
    time = np.arange(0, 50, 1 / 6)
    lit = lfilter([0.4], [1, -0.6], (time >= 10) & (time < 40))
    removed = 3 * conversion_pct / 100 * lit
    no, no2 = rng.normal(0, noise_ppm, (2, len(time)))
    gain = 1 + drift * (time - 25) / 50
    return time, gain * (3 - removed) + no, gain * (0.05 + selectivity_pct / 100 * removed) + no2


def power_law_decay(population_mod, half_life_ms, rng, noise=0.03):
    """Seconds and mΔOD, as an oscilloscope and then a slower card record them."""
    time = np.r_[np.arange(-100e-6, 3.6e-3, 0.4e-6), np.arange(3.6e-3, 1, 1e-4)]
    exponent = np.log(2) / np.log(1 + half_life_ms / 0.01)
    decay = (np.maximum(time, 1e-6) / 10e-6) ** -exponent * (time > 0)
    return time, population_mod * (0.1 + decay + rng.normal(0, noise, len(time)))


def rippled_surface(amplitude_nm, period_um, rng, pixels=256, noise_nm=0.2):
    """A tilted 5 µm square of ridges in nm, then its true Rq and area per 25 µm²."""
    x = np.arange(pixels) * 5 / pixels
    ridges = amplitude_nm * np.cos(2 * np.pi * x / period_um)
    height = ridges + 30 * x + 12 * x[:, None] + rng.normal(0, noise_nm, (pixels, pixels))
    slope = 2 * np.pi * amplitude_nm / (1e3 * period_um) * np.sin(np.linspace(0, np.pi, 2001)[1:])
    return height, amplitude_nm / np.sqrt(2), 25 * np.sqrt(1 + slope**2).mean()


def isotherms(enthalpy_kj, entropy_j, rng, temperatures_c=(25, 50, 75), hysteresis=0.3, slope=0.3):
    """°C, atm and wt% of a hydride of 1.4 wt%, absorbing and then desorbing at each temperature."""
    filling = np.r_[np.linspace(0.01, 0.1, 5), np.linspace(0.15, 0.85, 15), np.linspace(0.9, 1, 5)]
    shape = slope * (filling - 0.5) + 2 * np.log(np.minimum(filling / 0.1, 1))
    shape += 20 * np.clip(filling - 0.9, 0, None)
    loops = []
    for celsius in temperatures_c:
        middle = (entropy_j - 1e3 * enthalpy_kj / (celsius + 273.15)) / 8.314463
        ln_p = middle + np.r_[shape + hysteresis, shape[-2::-1]]
        content = 1.4 * np.r_[filling, filling[-2::-1]]
        jitter = rng.normal(0, [[0.1], [0.015], [0.002]], (3, len(content)))
        loops.append([celsius + jitter[0], np.exp(ln_p + jitter[1]), content + jitter[2]])
    return np.concatenate(loops, axis=1)

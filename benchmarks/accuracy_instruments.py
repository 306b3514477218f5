"""The instrument analyses, on real exports and on simulated signals whose answers are known.

Each simulated figure is the worst error over its cases, with fresh noise in each. A value that an
analysis withholds fails the run. Films are 0.15-2 µm thick, with 0.2% noise and varied index, band
gap and haze. Mixed titania has 5-95% rutile. Hydrogen runs have 1% noise, and are dark for their
first and last quarter, which the analysis must find. `simulated_signals.py` makes the signals, by
other models than the analyses fit, except that rutile's scattering is Spurr and Myers'.
"""

import numpy as np

import catalode
from benchmarks.harness import Figure, Influence, data_folder
from catalode.science.instruments.afm import analyse_map
from catalode.science.instruments.hydrogen import analyse_run
from catalode.science.instruments.isotherms import analyse_isotherms
from catalode.science.instruments.nox import analyse_trace
from catalode.science.instruments.transient import analyse_decay
from catalode.science.instruments.uvvis import analyse_spectrum
from catalode.science.instruments.xrd import analyse_pattern
from tests.support import simulated_signals as simulated

INFLUENCE = Influence(
    "yes",
    "The exports and the kinds of simulated signal were at hand while the analyses were written.",
)


def measure() -> list[Figure]:
    errors: dict[tuple[str, str], list[float]] = {}
    for what, unit, found, true in _recoveries(np.random.default_rng(2024)):
        error = 100 * (found / true - 1) if unit == "%" else found - true
        errors.setdefault((what, unit), []).append(abs(error))
    return _real_files() + [
        Figure(f"Simulated: {what}, worst error of {len(each)}", max(each), unit)
        for (what, unit), each in errors.items()
    ]


def _real_files() -> list[Figure]:
    def uvvis(name, **settings):
        return (
            catalode.open()
            .measure("uvvis", data_folder() / "instruments" / name, **settings)
            .values
        )

    repeats = [uvvis(f"Square1_SpotA_Rep{n}.csv")["optical_thickness_nm"] for n in (1, 2)]
    gap = uvvis("spectrum_1.txt", direct=True)["band_gap_ev"]
    return [
        Figure(
            "TiO2 film: visible transmittance", uvvis("T_TNT_1h.txt")["vlt_pct"], "%", goal="47.4"
        ),
        Figure(
            "Thick film: difference of two repeats' optical thickness",
            100 * np.ptp(repeats) / np.mean(repeats),
            "%",
            goal="within 3",
        ),
        Figure("Absorbance file: direct band gap", gap, "eV", 2.859, "its author", "within 0.1"),
    ]


def _recoveries(rng):
    for thickness in np.geomspace(150, 2000, 30):
        gap, index, haze = rng.uniform([3.0, 1.9, 0], [3.4, 2.4, 0.1])
        spectrum = simulated.film_spectrum(thickness, rng, gap, index=index, haze=haze)
        found = analyse_spectrum(*spectrum).values
        yield "Swanepoel thickness", "%", found["thickness_nm"], thickness
        yield "indirect band gap", "eV", found["band_gap_ev"], gap
    for size in np.geomspace(6, 50, 10):
        texture = dict(zip(("101", "200", "211", "220"), rng.uniform(0.5, 3, 4), strict=True))
        pattern = simulated.anatase_pattern(size, rng, texture)
        found = analyse_pattern(*pattern, instrument_width_deg=0.1).values
        yield "Scherrer size", "%", found["crystal_size_nm"], size
        for plane, share in texture.items():
            true = 4 * share / sum(texture.values())
            yield "texture coefficient", "", found[f"texture_{plane}"], true
    for conversion in np.geomspace(1, 50, 10):
        found = analyse_trace(*simulated.nox_trace(conversion, 60, rng, drift=0.01)).values
        yield "NO conversion", "points", found["no_conversion_pct"], conversion
        yield "NO2 selectivity", "points", found["no2_selectivity_pct"], 60
    for half_life in np.geomspace(0.05, 20, 10):
        found = analyse_decay(*simulated.power_law_decay(0.2, half_life, rng)).values
        yield "charge population", "%", found["charge_population_mod"], 0.2
        yield "charge half-life", "%", found["charge_half_life_ms"], half_life
    for amplitude in np.geomspace(5, 150, 10):
        heights, roughness, area = simulated.rippled_surface(amplitude, 0.5, rng)
        found = analyse_map(heights, (5, 5)).values
        yield "roughness", "%", found["roughness_nm"], roughness
        yield "surface area", "%", found["surface_area_um2"], area
    for enthalpy in np.linspace(22, 45, 10):
        found = analyse_isotherms(*simulated.isotherms(enthalpy, 110, rng)).values
        yield "desorption enthalpy", "%", found["enthalpy_kj_mol"], enthalpy
        yield "desorption entropy", "%", found["entropy_j_mol_k"], 110
    for share in np.linspace(0.05, 0.95, 10):
        sizes = rng.uniform([8, 15], [30, 50])
        pattern = simulated.anatase_pattern(sizes[0], rng, rutile=(share, sizes[1]))
        found = analyse_pattern(*pattern, instrument_width_deg=0.1).values
        yield "rutile share", "points", found["rutile_pct"], 100 * share
    for readings in np.geomspace(13, 3000, 10):
        found = analyse_run(*simulated.hydrogen_run(50, rng, int(readings))).values
        yield "hydrogen rate while lit", "%", found["rate_umol_h"], 50

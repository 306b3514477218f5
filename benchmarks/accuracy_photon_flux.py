"""Photon fluxes, flagged records and fitted rates, each against an outside answer.

The AM1.5G and 365 nm values follow from the standard table and from hc/λ. The rates are those
printed by Haghshenas et al.
"""

import tempfile
from pathlib import Path

import catalode
from benchmarks.harness import Figure, Influence, data_folder
from catalode.demo.photo_her import PUBLIC_FILES
from catalode.readers import read
from catalode.science.light import active_flux

INFLUENCE = Influence(
    "partly",
    "The blacklight and xenon models were set with the measured tubes and the in-house photon "
    "fluxes in view, so those figures show agreement and are no blind test.",
)
FLUX = "photons/cm²/s"
TUBES = ["TLD-36W-BLB-108.csv", "Q-Panel_UVA-340.csv"]
RATES = [65.2, 82.6, 493.5, 484.9]


def _off(ratios: list[float]) -> float:
    return 100 * max(abs(ratio - 1) for ratio in ratios)


def measure() -> list[Figure]:
    data = data_folder()
    anatase, rutile = (active_flux("AM 1.5G", 100, gap) for gap in (3.2, 3.0))
    exact = {
        "AcP of one sun at 3.2 eV": (anatase.acp_cm2_s, 6.60e15),
        "AcP of one sun at 3.0 eV": (rutile.acp_cm2_s, 1.160e16),
        "ApP of one sun": (anatase.app_cm2_s, 4.30e17),
        "AcP of 1 mW/cm² at 365 nm": (active_flux("365 nm", 1, 3.2).acp_cm2_s, 1.84e15),
    }
    runs = read(data / PUBLIC_FILES[1]).frame.select("Mean", "BG", "PP").cast(float).drop_nulls()
    xenon = [active_flux("Xe", mw, gap).acp_cm2_s / flux for mw, gap, flux in runs.rows()]
    with tempfile.TemporaryDirectory() as folder:
        store = catalode.open(Path(folder) / "photo_her.duckdb")
        tubes = [
            store.acp("blacklight", 1, gap)["acp_cm2_s"]
            / store.acp(None, 1, gap, spectrum=data / "spectra" / tube)["acp_cm2_s"]
            for gap in (3.2, 3.0, 3.1, 3.3)
            for tube in TUBES
        ]
        kinetics = data / "photo_her/kinetic_data_of_exp_validations.xlsx"
        rates = [
            store.measure("hydrogen", kinetics, sheet=f"Cond {run}").values["rate_umol_h"] / rate
            for run, rate in enumerate(RATES, 1)
        ]
        accepted = store.ingest("photo_her", *(data / name for name in PUBLIC_FILES[:2])).accepted
        flagged = store.sql("FROM findings WHERE cause = 'reported acp impossible'").height
        unread = store.sql("FROM photo_her_lamps WHERE spectrum IS NULL").height
    return [
        *(Figure(what, a, FLUX, b, "reference", "within 1%") for what, (a, b) in exact.items()),
        Figure("Blacklight model, worse of two tubes at 3.2 eV", _off(tubes[:2]), "%", goal="10"),
        Figure("The same, at the worst gap from 3.0 to 3.3 eV", _off(tubes), "%"),
        Figure(f"Xenon model, worst of {len(xenon)} in-house runs", _off(xenon), "%", goal="30"),
        Figure("Fitted rate, worst of the paper's four runs", _off(rates), "%", goal="4"),
        Figure("Literature and in-house rows stored", accepted, goal="945"),
        Figure("Impossible reported AcP values flagged", flagged, goal="473"),
        Figure("Lamp texts neither read nor settled", unread, goal="0"),
    ]

import json

import numpy as np
from pytest import approx

from tests.support import simulated_signals as simulated


def save(path, header, columns):
    np.savetxt(
        path, np.transpose(columns), delimiter=",", header=header, comments="", encoding="utf-8"
    )
    return path


def test_prints_and_draws_with_no_store(cli, store, tmp_path):
    spectrum = simulated.film_spectrum(400, np.random.default_rng(0))
    film = save(tmp_path / "film.csv", "Wavelength (nm),T (%)", spectrum)
    printed = json.loads(
        cli("measure", "uvvis", film, "--json", "--plot", tmp_path / "fit.png").stdout
    )
    assert printed["values"]["thickness_nm"] == approx(400, rel=0.02)
    assert (tmp_path / "fit.png").read_bytes().startswith(b"\x89PNG")
    assert not store.path.exists()


def test_attaches_values_settings_and_file_and_never_overwrites(cli, store, tmp_path):
    sample = "012_TiEt_600_160_3"
    (tmp_path / "samples.csv").write_text(f"sample,vlt_pct\n{sample},50\n")
    cli("ingest", "nox_coatings", tmp_path / "samples.csv")
    first, second, idle = (
        save(
            tmp_path / f"{conversion}.csv",
            "Time (min),NO (ppm),NO2 (ppm)",
            simulated.nox_trace(conversion, 70, np.random.default_rng(0)),
        )
        for conversion in (22, 10, 0)
    )
    assert "none: NO shows no" in cli("measure", "nox", idle).stdout
    assert "no value" in cli("measure", "nox", idle, "--attach", sample, ok=False).output
    cli("measure", "nox", first, "--settle", 4, "--attach", sample)
    assert "curate" in cli("measure", "nox", second, "--attach", sample, ok=False).output

    assert store.sql("SELECT glazing_score FROM nox_coatings").item() == approx(
        50 * 22 * 30, rel=0.02
    )
    assert '"settle_min": 4.0' in str(store.show(sample))
    digest = store.sql("SELECT sha256 FROM sources WHERE name = '22.csv'").item()
    with store.database.read() as reader:
        assert reader.file(digest) == first.read_bytes()


def test_isotherms_in_two_files_fill_in_a_hydride(cli, store, tmp_path):
    (tmp_path / "alloys.csv").write_text("formula,reference\nLaNi5,notebook 3\n")
    cli("ingest", "hydrides", tmp_path / "alloys.csv")
    rng, header = np.random.default_rng(0), "T (°C),P (atm),H (wt%)"
    files = [
        save(tmp_path / f"{t}.csv", header, simulated.isotherms(30.8, 108, rng, [t]))
        for t in (25, 70)
    ]
    cli("measure", "pct", *files, "--attach", store.sql("SELECT record_id FROM hydrides").item())
    found = store.sql("SELECT enthalpy_kj_mol, capacity_wt_pct FROM hydrides").row(0)
    assert found == approx((30.8, 1.4), rel=0.02)

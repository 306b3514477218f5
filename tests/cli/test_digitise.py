import json
import tarfile

import numpy as np
import pytest
from matplotlib.figure import Figure

from tests.support.plots import saved

HOURS = np.arange(1, 7.0)
TICKS = ("--x", 0, 8, "--y", 0, 200, "--x-title", "Time (h)", "--y-title", "H2 (µmol)")


@pytest.fixture
def picture(tmp_path, monkeypatch):
    figure = Figure(figsize=(4, 3), layout="constrained")
    axes = figure.subplots()
    axes.plot(HOURS, 20 * HOURS, "o-", color="red", label="Pt/TiO2")
    axes.plot(HOURS, 5 * HOURS, "s-", color="blue", label="Bare TiO2")
    axes.set(xlim=(0, 8), ylim=(0, 200))
    axes.legend(loc="upper left")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "h2.png").write_bytes(saved(figure))
    return tmp_path / "h2.png"


def test_from_a_picture_to_records_and_to_a_measurement(cli, store, picture):
    names = ("--name", "Pt/TiO2", "--name", "TiO2", "--set", "figure=Fig. 2")
    shown = cli(
        "digitise", picture, *TICKS, *names, "--out", "h2.tar", "--plot", "check.png"
    ).stdout
    assert "Pt/TiO2  #ff0000 red   markers" in shown
    cli("collection", "new", "runs", "--from", "h2.tar")
    cli("ingest", "runs", "h2.tar")
    records = store.sql("SELECT * FROM runs WHERE series = 'TiO2' ORDER BY time_h")
    assert records["h2_umol"].to_numpy() == pytest.approx(5 * HOURS, abs=0.5)
    assert records.select("digitised", "figure").unique().rows() == [(True, "Fig. 2")]
    cli("extract", 1, "--out", "kept.tar")
    with tarfile.open("kept.tar") as kept:
        assert kept.extractfile("wpd_project/figure.png").read() == picture.read_bytes()
    rate = store.measure("hydrogen", "h2.tar", sheet="Pt/TiO2").values["rate_umol_h"]
    assert rate == pytest.approx(20, rel=0.01)


def test_a_project_is_renamed_and_mended_without_a_new_search(cli, store, picture):
    cli("digitise", picture, *TICKS, "--out", "h2.tar")
    kept = json.loads(cli("digitise", "h2.tar", "--keep", 2, "--name", "TiO2", "--json").stdout)
    assert [series["name"] for series in kept["series"]] == ["TiO2"]
    assert kept["series"][0]["y"] == pytest.approx(5 * HOURS, abs=0.5)
    figure = store.digitise("h2.tar")
    figure.series[0].places, figure.series[0].spread = figure.series[0].places[:2], 1
    store.digitise(figure, out="mended.csv")
    assert len(picture.with_name("mended.csv").read_text(encoding="utf-8").splitlines()) == 9
    assert "give the picture" in cli("digitise", "h2.tar", "--x", 0, 4, ok=False).output


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--x", 0, 7, "--y", 0, 200), "which is unlikely"),
        (("--x", "0@5", 8, "--y", 0, 200), "both with their places"),
        (("--x", "0,5", 8), "decimal point"),
        ((*TICKS, "--name", "one"), "2 series and 1 names"),
        ((*TICKS, "--keep", 3), "no series 3"),
        ((*TICKS, "--colour", "reddish"), "is no colour"),
        ((*TICKS, "--ignore", "1,2,3"), "is no box"),
        ((*TICKS, "--out", "points.doc"), "end the name in .tar"),
        ((*TICKS, "--plot", "h2.png"), "h2.png"),
        ((*TICKS, "--page", 2), "no page 2"),
    ],
)
def test_a_mistake_gets_a_message(cli, picture, options, message):
    before = picture.read_bytes()
    assert message in cli("digitise", picture, *options, ok=False).output
    assert picture.read_bytes() == before

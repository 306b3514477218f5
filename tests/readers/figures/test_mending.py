"""Points placed and dropped by hand, on a plot whose every value has a known place."""

import io
import json
import tarfile

import numpy as np
import pytest
from PIL import Image

from catalode import CatalodeError
from catalode.readers import read
from catalode.workbench.screens.papers.figure_command import digitise_options
from tests.support.plots import RATES, TEMPERATURES, place_of, rate_plot


@pytest.fixture(scope="module")
def figures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("figures")
    for form in ("png", "pdf"):
        (folder / f"plot.{form}").write_bytes(rate_plot(form))
    return folder


def with_values(tracing):
    for axis, ends in zip(tracing.axes, [(100, 500), (0.1, 1000)], strict=True):
        tracing = tracing.with_axis(axis.with_value(0, ends[0]).with_value(1, ends[1]))
    return tracing


def repeated(store, cli, tracing, figure):
    """The tracing's points, whose project the command line must write byte for byte."""
    ours, theirs = (store.path.with_name(name) for name in ("ours.tar", "theirs.tar"))
    found = store.digitise(tracing.scene, out=ours, **tracing.options)
    cli("digitise", figure, *digitise_options(tracing.options), "--out", theirs)
    assert ours.read_bytes() == theirs.read_bytes()
    return found


@pytest.mark.parametrize(("form", "dpi"), [("png", 100), ("pdf", 72)])
def test_found_points_are_mended_and_the_command_repeats_it(store, cli, figures, form, dpi):
    figure = figures / f"plot.{form}"
    tracing = store.trace(figure).in_plot(1)
    assert (tracing.lacks is None) == (form == "pdf")
    tracing = with_values(tracing)
    assert [axis.scale for axis in tracing.axes] == ["linear", "log"]
    assert [value for _, value in tracing.axes[0].readings] == [200, 300, 400]
    tracing = tracing.without_points(0, tracing.found_places(0)[1])
    tracing = tracing.without_points(0, (*place_of(320, 900, dpi), *place_of(490, 1, dpi)))
    tracing = tracing.with_point(0, place_of(220, 3, dpi)).renamed(0, "Pt")
    tracing = tracing.with_new_series().with_new_series().with_point(2, place_of(400, 0.5, dpi))
    found = repeated(store, cli, tracing, figure)
    assert found.points["series"].to_list() == ["Pt", "Pt", "Pt", "series 2"]
    assert found.points["x"].to_list() == pytest.approx([150, 220, 300, 400], abs=1.5)
    assert found.points["y"].to_list() == pytest.approx([RATES[0], 3, RATES[2], 0.5], rel=0.04)
    table = read(store.path.with_name("ours.tar"))
    assert table.frame["placed"].to_list() == ["by search", "by hand"] * 2
    assert table.remarks["source_row"].to_list() == [3, 5]
    box = table.places.filter(source_row=3).select("x0", "top", "x1", "bottom").row(0)
    assert np.reshape(box, (2, 2)).mean(axis=0) == pytest.approx(place_of(220, 3, dpi), abs=0.1)


def test_a_plot_is_digitised_from_nothing(store, cli, tmp_path):
    """Its ticks lie on axes that are turned by a twentieth, and y is logarithmic."""
    Image.new("RGB", (500, 400), "white").save(figure := tmp_path / "blank.png")
    tracing = store.trace(figure).in_region()
    for place in [(50, 330), (450, 350), (50, 330), (65, 30)]:
        assert tracing.lacks
        tracing = tracing.with_tick(*tracing.next_tick, place)
    tracing = with_values(tracing).with_point(0, (257.5, 190))
    assert "Choose the scale of the y axis" in tracing.lacks
    tracing = tracing.with_axis(tracing.axes[1].with_scale("log")).with_skew(True)
    found = repeated(store, cli, tracing, figure)
    assert found.points.row(0)[1:3] == pytest.approx((300, 10))


def test_a_colour_adds_its_series_and_bars_have_no_x(store, cli, figures):
    figure = figures / "plot.png"
    bare = with_values(store.trace(figure).in_plot(1)).without_found()
    with pytest.raises(CatalodeError, match="no marker or line at that place"):
        bare.with_colour_at(place_of(400, 0.5))
    found = repeated(store, cli, bare.with_colour_at(place_of(150, RATES[0])), figure)
    assert found.points["x"].to_list() == pytest.approx(TEMPERATURES, abs=1.5)
    bars = bare.without_found(bars=True).with_point(0, place_of(200, 30)).renamed(0, "Au")
    cells = repeated(store, cli, bars, figure).cells()
    assert cells.columns == ["series", "y", "placed", "digitised"]
    assert float(cells["y"][0].split()[0]) == pytest.approx(30, rel=0.03)


def test_values_that_do_not_fit_the_labels_are_doubted(store, figures):
    x = with_values(store.trace(figures / "plot.png").in_plot(1)).axes[0]
    assert x.doubt is None
    assert "would not be round" in x.with_scale("linear").with_value(1, 537).doubt
    assert "cannot reach zero" in x.with_scale("log").with_value(0, 0).lacks
    assert "must differ" in x.with_value(1, 100).lacks


def test_places_that_name_nothing_are_refused(store, figures):
    scene = store.trace(figures / "plot.pdf").scene
    for message, options in {
        "no point at 5,5": {"drop": {1: [(5, 5)]}},
        "No series 2 was found": {"drop": {2: [(5, 5)]}},
        "A new one is 2": {"add": {3: [(5, 5)]}},
        "900,5 is no place": {"add": {1: [(900, 5)]}},
        "nan,5 is no place": {"add": {1: [(float("nan"), 5)]}},
        "No point is left": {"drop": {1: [(0, 0, 400, 400)]}},
    }.items():
        with pytest.raises(CatalodeError, match=message):
            store.digitise(scene, **options)


def test_a_point_that_was_added_in_webplotdigitizer_is_marked_too(store, figures, tmp_path):
    store.digitise(figures / "plot.pdf", out=tmp_path / "plot.tar")
    with tarfile.open(fileobj=io.BytesIO((tmp_path / "plot.tar").read_bytes())) as archive:
        project = json.load(archive.extractfile("wpd_project/wpd.json"))
    project["datasetColl"][0]["data"].append({"x": 300, "y": 300})
    (tmp_path / "mended.json").write_text(json.dumps(project))
    assert store.digitise(tmp_path / "mended.json").by_hand.tolist() == [False] * 5 + [True]

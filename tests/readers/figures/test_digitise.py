"""Seeded plots of simulated data, and two published figures with their data."""

import io
import re

import numpy as np
import pypdfium2
import pytest
from matplotlib.figure import Figure
from PIL import Image
from scipy.spatial import KDTree

from catalode import CatalodeError
from tests.support.plots import LINES, MARKERS, NAMES, draw, published_isotherms, saved, score

X, Y = np.array([1, 3, 5, 7, 9.0]), np.array([12, 35, 48, 71, 88.0])


@pytest.fixture
def digitise(store, tmp_path):
    def run(content, *ticks, **options):
        (tmp_path / "figure").write_bytes(content)
        return store.digitise(tmp_path / "figure", *ticks, **options)

    return run


def simple(columns=1, **sharing):
    figure = Figure(figsize=(4 * columns, 3), layout="constrained")
    panels = figure.subplots(1, columns, squeeze=False, **sharing)[0]
    for number, axes in enumerate(panels):
        axes.plot(X, Y - 10 * number, "o", color="red")
        axes.set(xlim=(0, 10), ylim=(0, 100))
    return figure, panels[0]


def assert_points(found, x=X, y=Y):
    assert found.points["x"].to_numpy() == pytest.approx(x, abs=0.004 * np.ptp(x))
    assert found.points["y"].to_numpy() == pytest.approx(y, abs=0.004 * np.ptp(y))


@pytest.mark.parametrize("kind", MARKERS + LINES)
def test_series_are_found_through_jpeg_noise(digitise, kind):
    plot = draw(kind, 1 if kind == "crowded" else 3, "jpeg")
    found = digitise(plot.content, plot.x, plot.y)
    assert (found.axes.x.scale, found.axes.y.scale) == plot.scales
    assert len(found.series) == len(plot.series)
    assert min(score(plot, found, kind in LINES)) > 0.9


def cloud(count, size):
    random, figure = np.random.default_rng(0), Figure(figsize=(5, 4))
    x = random.normal(5, 1.5, count)
    points = np.column_stack([x, x + random.normal(0, 1, count)])
    figure.add_subplot(xlim=(0, 10), ylim=(0, 10)).plot(*points.T, "o", markersize=size)
    return saved(figure), points


def test_a_cloud_of_markers_gives_true_points(digitise):
    content, points = cloud(300, 4)
    found = digitise(content, (0, 10), (0, 10)).points.select("x", "y").to_numpy()
    assert len(found) > 250
    assert KDTree(points).query(found)[0].max() < 0.05


@pytest.mark.parametrize(
    ("count", "size", "cause"), [(400, 1.5, "a cloud of dots"), (4000, 4, "too full")]
)
def test_a_cloud_that_cannot_be_told_apart_gives_no_lines(digitise, count, size, cause):
    with pytest.raises(CatalodeError, match=cause):
        digitise(cloud(count, size)[0], (0, 10), (0, 10))


@pytest.mark.parametrize("kind", ["black", "error bars", "edged", "dashed"])
def test_a_vector_figure_gives_its_own_points_ticks_and_names(digitise, kind):
    plot = draw(kind, 1, "pdf")
    found = digitise(plot.content)
    assert score(plot, found, kind in LINES, within=0.001) == (1, 1)
    assert [series.name for series in found.series] == list(NAMES[: len(plot.series)])
    assert (found.axes.x.title, found.axes.y.title) == ("T (K)", "P (bar)")


@pytest.mark.parametrize(("form", "least"), [("png", 0.9), ("pdf", 1)])
def test_the_published_isotherms(store, data, form, least):
    folder = data.parent / "articles" / "figures"
    plot = published_isotherms(folder)
    ticks = (plot.x, plot.y) if form == "png" else ()
    found = store.digitise(folder / f"final_expt_PCT.{form}", *ticks)
    recalled, right = score(plot, found)
    assert recalled >= least
    assert right == 1
    assert [round(found.axes.values(it.places)[:, 0].max(), 1) for it in found.series] == [
        1.1,
        1.3,
        2.1,
    ]


def test_the_uncertainty_covers_the_error_and_follows_the_resolution(digitise):
    coarse, fine = (
        digitise(saved(simple()[0], dpi=dpi), (0, 10), (0, 100)).points for dpi in (100, 300)
    )
    assert (abs(coarse["y"] - Y) < 2 * coarse["y_error"]).all()
    assert coarse["y_error"].mean() / fine["y_error"].mean() == pytest.approx(3, rel=0.2)


def test_a_panel_is_chosen_and_takes_the_axis_that_it_shares(digitise, tmp_path):
    content = saved(simple(2, sharey=True)[0])
    with pytest.raises(CatalodeError, match=r"2 plots. Choose one with --panel"):
        digitise(content, (0, 10), (0, 100), plot=tmp_path / "panels.png")
    assert (tmp_path / "panels.png").exists()
    found = digitise(content, (0, 10), (0, 100), panel=2)
    assert_points(found, y=Y - 10)
    assert "that of panel 1" in str(found)


def test_an_inset_is_no_part_of_its_plot(digitise):
    figure, axes = simple()
    axes.inset_axes((0.66, 0.14, 0.3, 0.36)).plot(X, Y, "o", color="red")
    assert_points(digitise(saved(figure, "pdf"), panel=1))


def test_a_second_y_axis_must_be_chosen(digitise):
    figure, axes = simple()
    axes.twinx().plot(X, 9 - Y / 20, "s", color="blue")
    with pytest.raises(CatalodeError, match="second y axis"):
        digitise(saved(figure, "pdf"))
    assert_points(digitise(saved(figure, "pdf"), y_axis="right", colours="blue"), y=9 - Y / 20)


@pytest.mark.parametrize("y", [Y * 1e-7, Y * 1e7, -Y, 1000 + Y / 1000])
def test_a_factor_an_offset_and_minus_signs_are_read(digitise, y):
    figure = Figure(figsize=(4, 3), layout="constrained")
    figure.subplots().plot(X, y, "o")
    assert_points(digitise(saved(figure, "pdf")), y=y)


def test_a_cropped_and_turned_page(digitise):
    document = pypdfium2.PdfDocument(saved(simple()[0], "pdf"))
    turned, buffer = pypdfium2.PdfDocument.new(), io.BytesIO()
    page, form = turned.new_page(400, 500), document.page_as_xobject(0, turned).as_pageobject()
    form.transform(pypdfium2.PdfMatrix().rotate(90, ccw=True).translate(300, 100))
    page.insert_obj(form)
    page.gen_content()
    page.set_cropbox(40, 50, 350, 450)
    page.set_rotation(90)
    turned.save(buffer)
    assert_points(digitise(buffer.getvalue()))


def test_a_spreadsheet_plot_with_only_level_grid_lines(digitise):
    figure, axes = simple()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, pad=8)
    for level in range(0, 101, 20):
        axes.axhline(level, color="#d9d9d9", lw=0.8, clip_on=False, zorder=0)
    assert_points(digitise(saved(figure), (0, 10), (0, 100)))


def test_a_plot_with_no_axes_takes_its_region_and_the_places_of_ticks(digitise):
    figure = Figure(figsize=(4, 3))
    axes = figure.add_axes((0.1, 0.1, 0.8, 0.8), xlim=(0, 10), ylim=(0, 100))
    axes.plot(X, Y, "o")
    axes.set_axis_off()
    content, ticks = saved(figure, dpi=200), ([(0, 80), (10, 720)], [(0, 540), (100, 60)])
    with pytest.raises(CatalodeError, match="No plot with labelled axes"):
        digitise(content, *ticks)
    assert_points(digitise(content, *ticks, region=(80, 60, 720, 540)))
    part = digitise(content, *ticks, region=(80, 60, 720, 540), ignore=[(480, 0, 800, 600)])
    assert part.points["x"].to_numpy() == pytest.approx(X[:3], abs=0.03)


def test_a_spectrum_in_arbitrary_units(digitise):
    figure, x = Figure(figsize=(4, 3), layout="constrained"), np.linspace(20, 60, 800)
    axes = figure.add_subplot(xlim=(20, 60), ylim=(0, 1), yticks=[], ylabel="Intensity (a.u.)")
    axes.plot(x, 0.1 + 0.8 * np.exp(-(((x - 37) / 0.5) ** 2)), color="black", lw=1)
    with pytest.raises(CatalodeError, match="arbitrary units") as refusal:
        digitise(saved(figure), (20, 60))
    ticks = np.array(re.findall(r"(\d)@(\d+(?:\.\d)?)", str(refusal.value)), dtype=float)
    peak = digitise(saved(figure), (20, 60), ticks).points.sort("y").row(-1, named=True)
    assert (peak["x"], peak["y"]) == pytest.approx((37, 0.9), rel=0.01)


@pytest.mark.parametrize("marker", ["x", "+", "*"])
def test_crosses_and_stars(digitise, marker):
    figure = Figure(figsize=(4, 3), layout="constrained")
    figure.add_subplot(xlim=(0, 10), ylim=(0, 100)).plot(X, Y, marker, ms=8)
    assert_points(digitise(saved(figure, dpi=200), (0, 10), (0, 100)))
    assert_points(digitise(saved(figure, "pdf")))


def test_a_fitted_line_is_left_out_unless_lines_are_asked_for(digitise):
    figure, axes = simple()
    axes.plot(X, 9.4 * X + 4, color="black")
    for form, ticks in (("png", [(0, 10), (0, 100)]), ("pdf", [])):
        assert_points(digitise(saved(figure, form), *ticks))
        line = digitise(saved(figure, form), *ticks, find="lines", colours="black").points
        assert np.polyfit(line["x"], line["y"], 1) == pytest.approx([9.4, 4], abs=0.3)


def test_transparent_grey_and_turned_images(digitise):
    image = Image.open(io.BytesIO(saved(simple()[0])))
    clear = Image.new("RGBA", image.size, "black")
    clear.putalpha(image.convert("L").point(lambda level: 255 - level))
    exif = Image.Exif()
    exif[0x0112] = 6
    for copy, options in ((clear, {}), (image.rotate(90, expand=True), {"exif": exif})):
        buffer = io.BytesIO()
        copy.save(buffer, "PNG", **options)
        assert_points(digitise(buffer.getvalue(), (0, 10), (0, 100)))


def test_what_is_no_readable_picture_is_refused(digitise):
    content, huge = saved(simple()[0]), io.BytesIO()
    Image.new("1", (8000, 8000)).save(huge, "PNG")
    for bad, message in (
        (content[:2000], "damaged image"),
        (b"x,y\n1,2\n", "neither a PDF nor an image"),
        (huge.getvalue(), "more than 50,000,000 pixels"),
        (content, "6 on the x axis and 6 on the y axis.*--x FIRST LAST --y FIRST LAST"),
    ):
        with pytest.raises(CatalodeError, match=message):
            digitise(bad)

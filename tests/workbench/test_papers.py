"""Articles, figures and instruments' files, from the drop zone to the store."""

import shlex

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.exports import NM, absorption, rows
from tests.support.pdf_writer import WIDTH, Page, pdf
from tests.support.plots import place_of, rate_plot
from tests.support.workbench import MARKUP

NAME = "<img src=x onerror=console.error(1)>"


@pytest.fixture
def drop(page, tmp_path, monkeypatch):
    """The files are left in the working folder, where the commands that are shown find them."""
    monkeypatch.chdir(tmp_path)
    page.visit("/import")

    def files(contents):
        for name, content in contents.items():
            (tmp_path / name).write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        page.locator("input[type=file]").set_input_files([tmp_path / name for name in contents])

    return files


class Pointer:
    """The mouse, at places of a picture that is `width` wide."""

    def __init__(self, page, width):
        self.page, self.width = page, width

    def at(self, place):
        self.page.locator(".canvas:visible").scroll_into_view_if_needed()
        box = self.page.locator(".sheet:visible").bounding_box()
        return [
            box[way] + it * box["width"] / self.width for way, it in zip("xy", place, strict=True)
        ]

    def click(self, place, **how):
        self.page.mouse.click(*self.at(place), **how)

    def drag(self, start, end):
        self.page.mouse.move(*self.at(start))
        self.page.mouse.down()
        self.page.mouse.move(*self.at(end), steps=2)
        self.page.mouse.up()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose(page, label, option):
    page.get_by_label(label, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()


def shown(page, holding):
    """The words of the command that holds this text."""
    return shlex.split(page.locator(".command code", has_text=holding).last.inner_text())[1:]


def import_into(page, collection):
    expect(page.get_by_label("Into", exact=True)).to_be_visible()
    press(page, "Import")
    expect(page.get_by_role("status").filter(has_text=collection)).to_be_visible()


def test_a_table_is_corrected_on_its_page(page, lab, cli, drop):
    joined = [["Metal", "T/C Rate"], ["Pt", "120 34"], ["Au", "160 78"], ["Pt", "180 12"]]
    first = Page().table(100, (50, 200), joined, f"Table 1. {MARKUP[:40]}")
    bare = (
        Page()
        .prose(50, 60, 3)
        .rows(200, (50, 200, 300), [["Metal", "T (°C)", "Rate"], ["Au", "90", "5"]])
    )
    drop({f"{NAME}.pdf": pdf(first, bare)})
    cells, pointer = page.locator(".printed td"), Pointer(page, WIDTH)
    expect(page.locator(".printed td.unsure")).to_have_text(["120 34", "160 78", "180 12"])
    expect(page.locator("g.unsure")).to_have_count(3)

    pointer.click((400, 140))
    expect(page.locator("g.column")).to_have_count(2)
    pointer.click((400, 140), button="right")
    expect(page.locator("g.column")).to_have_count(1)
    pointer.click((300, 140))
    expect(page.locator("g.column")).to_have_count(2)
    pointer.drag((300, 140), (216, 140))
    expect(cells.nth(5)).to_have_text("34")
    expect(page.locator(".printed td.unsure")).to_have_count(0)
    bottom = page.locator("g.region").bounding_box()
    page.mouse.move(bottom["x"] + 400, bottom["y"] + bottom["height"] - 1)
    page.mouse.down()
    page.mouse.move(*pointer.at((420, 149)), steps=2)
    page.mouse.up()
    expect(cells).to_have_count(9)
    printed = cli(*shown(page, "tables"), "--format", "csv").stdout
    assert printed.split() == ["Metal,T/C,Rate", "Pt,120,34", "Au,160,78"]
    press(page, "Undo")
    expect(cells).to_have_count(12)

    press(page, "Next page")
    expect(page.get_by_alt_text("Page 2")).to_be_visible()
    pointer.drag((40, 185), (350, 220))
    expect(cells).to_have_text(["Metal", "T (°C)", "Rate", "Au", "90", "5"])
    press(page, "Use this table")
    expect(page.locator(".canvas")).to_be_hidden()
    press(page, "Back to the article")
    expect(page.locator(".table-step")).to_be_hidden()
    press(page, "Use this table")
    import_into(page, "runs")
    assert lab.sql("SELECT metal, temperature_c, rate FROM runs").rows() == [("Au", 90, 5)]

    # A marked-up article has no page, and shows its tables alone.
    text = MARKUP.replace("<", "&lt;")
    lines = [["Screening", text], ["Metal", "Rate"], ["Pt", "7"]]
    table = "".join(f"<tr><td>{one}</td><td>{other}</td></tr>" for one, other in lines)
    table = f"<table><caption>Table 1. {text}</caption>{table}</table>"
    drop({"a.html": f"<html><title>{text}</title>{table}"})
    expect(page.locator(".printed td").nth(1)).to_have_text(MARKUP)
    expect(page.locator(".canvas")).to_have_count(0)
    choose(page, "Header rows", "2")
    expect(page.locator(".printed td.heading-cell")).to_have_count(4)


def test_a_figure_is_calibrated_and_mended(page, lab, cli, drop, tmp_path):
    drop({f"{NAME}.png": rate_plot()})
    pointer, count = Pointer(page, 500), page.locator(".series.current .soft")
    expect(count).to_have_text("5 points")
    for label, text in {
        "Tick x1": "100", "Tick x2": "500", "Tick y1": "0.1", "Tick y2": "1e3",
        "x axis, with its unit": "T (°C)", "y axis, with its unit": "rate",
        "Name of series 1": "Pt", "The series' names give": "metal", "Figure": MARKUP,
    }.items():  # fmt: skip
        page.get_by_label(label, exact=True).fill(text)
    expect(page.locator("g.reading.y text")).to_have_text(["1", "10", "100"])

    pointer.click(place_of(450, 300), button="right")
    expect(count).to_have_text("4 points")
    pointer.drag(place_of(220, 8), place_of(220, 3))
    expect(count).to_have_text("4 points, 1 by hand")
    expect(page.locator(".lens:visible")).to_have_count(1)
    page.keyboard.press("Delete")
    expect(count).to_have_text("3 points")
    page.keyboard.press("Control+z")
    expect(count).to_have_text("4 points, 1 by hand")
    press(page, "Erase")
    expect(page.get_by_text("drag a box around many")).to_be_visible()
    pointer.drag(place_of(270, 500), place_of(420, 5))
    expect(count).to_have_text("2 points, 1 by hand")
    press(page, "New series")
    page.get_by_label("Name of series 2").fill("Au")
    pointer.click(place_of(400, 0.5))
    expect(count).to_have_text("1 point, 1 by hand")

    cli(*shown(page, "--name Au"))
    press(page, "Use these points")
    import_into(page, "runs")
    records = lab.sql("SELECT record_id, metal, temperature_c, rate FROM runs ORDER BY 1")
    assert records["metal"].to_list() == ["Pt", "Pt", "Au"]
    assert records["temperature_c"].to_list() == pytest.approx([150, 220, 400], abs=2)
    assert records["rate"].to_list() == pytest.approx([0.4, 3, 0.5], rel=0.05)
    noted = lab.findings(cause="placed by hand")["record_id"]
    assert noted.to_list() == records["record_id"][1:].to_list()
    lab.extract(f"{NAME}.tar", tmp_path / "kept.tar")
    assert (tmp_path / "kept.tar").read_bytes() == (tmp_path / f"{NAME}.tar").read_bytes()
    lab.crop(noted[0], tmp_path / "point.png")


def test_fits_are_seen_and_attached(page, store, cli, drop, tmp_path):
    (tmp_path / "films.csv").write_text(
        f"sample,precursor\nF1,TTIP\nF2,TTIP\nF3,TTIP\n{MARKUP},TTIP"
    )
    store.ingest("nox_coatings", tmp_path / "films.csv")

    def spectrum(header, gap, direct=True):
        return f"Wavelength (nm)\t{header}\n{rows(NM, absorption(gap, direct=direct))}"

    def attach(button):
        press(page, button)
        page.get_by_label("Reason, for the log").fill("From the spectrometer")
        words = shown(page, "--why")
        press(page, "Store the change")
        expect(page.get_by_label("Reason, for the log")).to_be_hidden()
        return words

    def gaps():
        return store.sql("SELECT band_gap_ev FROM nox_coatings ORDER BY record_id")["band_gap_ev"]

    drop({f"{NAME}.txt": spectrum(NAME, 3.0)})
    expect(page.get_by_role("alert")).to_contain_text("does not say what it measures")
    choose(page, "Signal", "Absorbance")
    choose(page, "Band gap", "Direct")
    expect(page.locator(".command", has_text="--direct")).to_be_visible()
    page.get_by_label("Find the record").fill("onerror")
    expect(page.locator(".record-id")).to_have_count(1)
    page.locator(".record-id").click()
    page.get_by_role("checkbox", name="vlt_pct").click()
    words = attach("Attach…")
    assert gaps().to_list() == [None, None, None, pytest.approx(3.0, abs=0.03)]
    assert store.sql("SELECT count(vlt_pct) FROM nox_coatings").item() == 0
    assert "has these values already" in cli(*words).output

    drop(
        {
            f"{name}.txt": spectrum("Abs", gap, direct=False)
            for name, gap in {"F1": 3.2, "F2": 2.8, "X": 3}.items()
        }
    )
    expect(page.locator(".command", has_text="F1.txt")).to_be_visible()
    words = attach("Attach…")
    assert gaps().to_list()[:3] == [
        pytest.approx(3.2, abs=0.03),
        pytest.approx(2.8, abs=0.03),
        None,
    ]
    assert "Nothing changed" in cli(*words).output

    drop({"rig.csv": "Wavelength (nm),Irradiance\n340,0\n355,0.2\n365,1\n375,0.3\n390,0"})
    expect(page.get_by_text("peak_nm")).to_be_visible()
    cli(*attach("Add the lamp…"))
    assert store.sql("SELECT count(*) FROM spectra WHERE lamp = 'rig'").item() == 5


def test_a_figure_is_read_from_nothing(page, store, cli, drop, tmp_path):
    Image.new("RGB", (500, 400), "white").save(tmp_path / "blank.png")
    drop({"blank.png": (tmp_path / "blank.png").read_bytes()})
    pointer = Pointer(page, 500)
    page.get_by_role("checkbox", name="Bar chart").click()
    for tick, place, value in [("y1", (50, 350), "0"), ("y2", (50, 50), "60")]:
        expect(page.get_by_text(f"Click tick {tick}")).to_be_visible()
        pointer.click(place)
        expect(page.get_by_label(f"Tick {tick}")).to_be_focused()
        page.keyboard.type(value)
    expect(page.get_by_text("Click the top of each bar")).to_be_visible()
    for number, (place, name) in enumerate([((150, 200), "Pt"), ((250, 300), "Au")], 1):
        pointer.click(place)
        expect(page.get_by_label(f"Name of series {number}")).to_be_focused()
        page.keyboard.type(name)
    before = shown(page, "--name Au")
    pointer.click((250, 300))
    page.keyboard.press("Shift+ArrowUp")
    expect(page.locator(".command")).not_to_contain_text(before[before.index("--name") - 1])
    cli(*shown(page, "--name Au"))
    points = store.digitise(tmp_path / "blank.tar").points
    assert points["series"].to_list() == ["Pt", "Au"]
    assert points["y"].to_list() == pytest.approx([30, 10.7], abs=0.4)
    press(page, "Values")
    with page.expect_download() as download:
        press(page, "Project, with the picture")
    assert download.value.path().read_bytes() == (tmp_path / "blank.tar").read_bytes()

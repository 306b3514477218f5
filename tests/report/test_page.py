"""The report, in a real browser with no network."""

import polars as pl
import pytest

import catalode
from catalode.demo.hydrides import SPACE, simulate
from catalode.report.page import records, results
from tests.support.toy import add_toy, toy_rows

ATTACK = "</script><script>window.hacked = 1</script><img src=x onerror='window.hacked = 1'>"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    store = catalode.open(folder / "store.duckdb")
    store.ingest("hydrides", simulate())
    typed = (
        f'formula,T (K),dH (kJ/mol),reference\nLaNi5,298.150,3-5,"{ATTACK}"\n"{ATTACK}",300,30,x\n'
    )
    store.ingest("hydrides", ("<b>lab.csv", typed.encode()))
    model = store.train("hydrides", folder / "model", model="ridge")
    screen = store.screen(model, SPACE, folder / "candidates.csv")
    store.campaign_start("tife", "hydrides", SPACE, strategy="exhaustive", model="ridge")
    store.campaign_suggest("tife", folder / "round.xlsx", size=2)
    subjects = ("hydrides", folder / "model", folder / "candidates.csv", screen, "tife")
    store.report(*subjects, out=folder / "report.html")
    return folder / "report.html"


@pytest.fixture(scope="module")
def page(browser, report):
    page, faults = browser.new_page(offline=True), []
    page.on("request", lambda it: it.url.startswith(("file:", "data:")) or faults.append(it.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.goto(report.as_uri())
    yield page
    page.close()
    assert faults == []


def test_each_subject_has_its_section_and_every_picture_shows(page):
    assert page.locator("h2 small").all_text_contents() == [
        "collection",
        "model",
        "screen",
        "screen",
        "campaign",
    ]
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) == 6 and all(widths)
    assert "simulated" in page.locator("#section-2 .caveat").first.inner_text()
    assert page.locator(".elements div", has_text="La").inner_text().split() == ["La", "1"]


def test_a_record_is_found_and_opens_its_provenance_as_text(page):
    page.fill(".records input", "lani5")
    assert page.locator(".records tbody tr").count() == 1
    page.click(".records tbody tr")
    shown = page.inner_text("dialog")
    assert all(
        text in shown for text in ("298.150", "<b>lab.csv, column B", "3.0 to 5.0 kJ/mol", ATTACK)
    )
    assert page.evaluate("window.hacked") is None
    page.keyboard.press("Escape")


def test_a_large_collection_is_sampled_and_says_so(store, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(records, "_CELLS", 200)
    store.ingest("hydrides", pl.DataFrame({"formula": [f"LaNi{n}" for n in range(1, 500)]}))
    cli("report", "--out", tmp_path / "r.html")
    text = (tmp_path / "r.html").read_text()
    assert "of the 499" in text and 0 < text.count('"id":') <= 70


def test_a_screens_file_is_labelled_with_its_first_models_target(store, tmp_path, monkeypatch):
    add_toy(store, toy_rows())
    models = [store.train(task, model="ridge") for task in store.definition("toy").tasks]
    (tmp_path / "c.csv").write_text("rank,time_h,prediction,in_domain\n1,2,5.0,true\n")
    labels = []
    monkeypatch.setattr(results, "label", lambda name, unit: labels.append(name) or name)
    store.report(*models, tmp_path / "c.csv", out=tmp_path / "r.html")
    assert ([model.task.target.name for model in models], labels[-1]) == (["rate", "wear"], "rate")

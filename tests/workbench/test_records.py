import re
import shlex

import polars as pl
from playwright.sync_api import expect

import catalode
from catalode.schema.collection_folder import Bundle
from catalode.workbench.access.users import Users
from tests.support.pdf_writer import Page, pdf
from tests.support.workbench import MARKUP, Tab

ALLOYS = """
name = "alloys"
private = ["operator"]
[fields]
formula = { type = "formula", role = "recipe" }
phase = { type = "category", role = "property" }
temperature_c = { unit = "degC", role = "condition", plausible = [0, 500] }
capacity = { role = "outcome" }
never = { role = "outcome" }
"""


def cells_of(page, header):
    place = page.locator(".ag-header-cell", has_text=header).get_attribute("col-id")
    return lambda row: page.locator(f'.records-grid [row-index="{row}"] [col-id="{place}"]')


def shown_command(within):
    return shlex.split(within.locator(".command code").last.inner_text())[1:]


def store_change(page, why):
    page.get_by_label("Reason, for the log").fill(why)
    page.get_by_role("button", name="Store the change").click()


def test_without_a_store_or_a_record_the_screens_say_so(server, store):
    for path, said in [
        ("/records", "This store is empty"),
        ("/records/runs", "This store is empty"),
        ("/record/7", "See all records"),
    ]:
        with Tab(server, server.token, path) as tab:
            assert tab.having(said)


def test_records_are_narrowed_sorted_plotted_and_exported(page, store, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = pl.DataFrame(
        {
            "formula": [f"{'LaNi' if n % 2 else 'TiFe'}{n}" for n in range(1, 251)],
            "phase": [MARKUP if n % 5 else "cubic" for n in range(1, 251)],
            "temperature_c": ["3 to 5", "900", *map(str, range(3, 251))],
            "capacity": range(1, 251),
            "operator": "a secret",
            MARKUP: MARKUP,
        }
    )
    store.add_collection(Bundle(ALLOYS))
    store.ingest("alloys", ("simulated <img src=x>.csv", rows.write_csv().encode()))
    store.add_view("hot", f'SELECT record_id, phase AS "{MARKUP}" FROM alloys WHERE capacity = 2')
    page.visit("/records")
    page.get_by_role("link", name=re.compile("alloys.*Holds simulated data")).click()
    page.wait_for_function("() => window.did_handshake && location.pathname != '/records'")
    count, temperature = page.locator(".footer [role=status]"), cells_of(page, "temperature_c")
    expect(count).to_have_text("1–100 of 250 records")
    expect(page.locator(".ag-header-cell", has_text="temperature_c")).to_contain_text("degC")
    expect(page.get_by_text("Holds simulated data")).to_be_visible()
    expect(temperature(0)).to_have_text("3 to 5")
    expect(temperature(1)).to_have_class(re.compile("warning"))

    temperature(1).click()
    expect(page.locator(".source-sheet td.marked")).to_have_text("900")
    expect(page.locator(".source-sheet")).to_contain_text(MARKUP)
    expect(page.locator(".source-sheet")).not_to_contain_text("secret")
    page.get_by_role("button", name="Close").click()

    page.get_by_role("button", name="Last page").click()
    expect(count).to_have_text("201–250 of 250 records")
    page.locator(".records-facet button", has_text=MARKUP).click()
    expect(count).to_have_text("1–100 of 200 records")
    page.get_by_role("button", name="Elements").click()
    page.get_by_role("button", name="La", exact=True).click()
    expect(count).to_have_text("100 records")
    page.get_by_role("button", name="Filter").click()
    page.get_by_role("combobox", name="Column", exact=True).click()
    page.get_by_role("option", name="temperature_c").click()
    expect(page.get_by_role("dialog")).to_contain_text("degC")
    for text in ("5 kg", "500 K"):
        page.get_by_label("Value").fill(text)
        page.get_by_role("button", name="Apply").click()
        expect(page.get_by_role("alert")).to_have_count(int("kg" in text))
    expect(count).to_have_text("10 records")
    for first in ("227", "249"):
        expect(page.locator(".working")).to_have_count(0)
        page.locator(".ag-header-cell", has_text="temperature_c").click()
        expect(temperature(0)).to_have_text(first)

    expected = [n for n in range(249, 226, -2) if n % 5]
    page.visit(f"{page.url}&x=capacity&y=temperature_c&colour=phase&log=y")
    expect(temperature(1)).to_have_text("247")
    printed = cli(*shown_command(page.locator(".records-browser")), "--format", "csv").stdout
    assert pl.read_csv(printed.encode())["capacity"].to_list() == expected
    page.get_by_role("button", name="Export").click()
    cli(*shown_command(page.locator(".q-menu")))
    assert pl.read_csv("alloys.csv")["capacity"].to_list() == expected
    with page.expect_download() as download:
        page.get_by_text("CSV", exact=True).click()
    assert pl.read_csv(download.value.path())["capacity"].to_list() == expected
    expect(page.get_by_text("10 points.")).to_be_visible()
    chart = page.locator(".nicegui-echart")
    expect(chart.locator("canvas")).to_be_visible()
    x, y = chart.evaluate("it => getElement(it).chart.convertToPixel('grid', [247, 247])")
    chart.click(position={"x": x, "y": y})
    expect(page.get_by_role("link", name="Record 247")).to_be_visible()
    page.locator(".filter", has_text="has La").get_by_role("button").click()
    expect(count).to_have_text("20 records")
    page.get_by_label("Search").fill("nothing such")
    expect(page.get_by_role("heading", name="Nothing matches")).to_be_visible()

    page.visit("/records/hot")
    expect(page.locator(".ag-header-cell", has_text=MARKUP)).to_be_visible()
    page.locator(".ag-cell", has_text=MARKUP).click()
    expect(page.get_by_role("heading", name="Record 2")).to_be_visible()
    expect(page.get_by_text("This record is simulated")).to_be_visible()


def test_a_record_is_edited_added_and_deleted(page, lab, csv, cli, column):
    lab.ingest("runs", csv("Pt,300,2,10"))
    (record,) = column("record_id")
    page.visit("/records/runs")
    temperature, box = cells_of(page, "temperature_c"), page.get_by_label("New value")
    temperature(0).click()
    box.fill("-500")
    box.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was changed")

    ana = catalode.open(lab.path, catalode.User("ana", "curator"))
    ana.edit_record(record, {"temperature_c": 310}, MARKUP)
    box.fill("373,15 K")
    box.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text(
        'ana changed temperature_c from "300" to "310"'
    )
    expect(page.get_by_role("alert")).to_contain_text('Yours is "373,15 K"')
    page.get_by_role("button", name="Preview").click()
    assert "100.0" in cli(*shown_command(page.get_by_role("dialog")), "--dry-run").output
    ana.edit_record(record, {"rate": 12}, "another field")
    store_change(page, "as in the notebook")
    expect(temperature(0)).to_have_text("100")
    expect(page.locator(".record-event").first).to_contain_text("310.0 → 100.0")
    assert (column("temperature_c"), column("rate")) == ([100], [12])

    page.get_by_role("button", name="Add a record").click()
    form = page.get_by_role("dialog")
    form.get_by_label("metal").fill("gold")
    form.get_by_label("mass_g").fill("500 mg")
    form.get_by_label("rate", exact=True).fill("4")
    form.get_by_role("button", name="Preview").click()
    store_change(page, "run 12")
    expect(page.get_by_role("heading", name=f"Record {record + 1}")).to_be_visible()
    assert column("specific_rate") == [6, 8]

    page.wait_for_function("() => window.did_handshake")
    page.get_by_role("button", name="specific_rate").click()
    expect(page.locator(".record-cell pre")).to_have_text("rate / mass_g")
    page.locator(".record-cell").get_by_role("button", name="mass_g").click()
    expect(page.locator(".source-sheet td.marked")).to_have_text("500 mg")
    page.get_by_role("button", name="Delete").click()
    store_change(page, "entered twice")
    page.get_by_role("link", name="See it as it was").click()
    expect(page.locator(".record-values")).to_contain_text("0.5 g")
    expect(box).to_have_count(0)
    assert column("record_id") == [record]


def test_only_a_curator_sees_the_crop_of_a_page(server, store):
    rows = [["Alloy", "T (K)", "Capacity (wt%)"], ["TiFe", "313", "1.8"], ["LaNi5", "298", "1.4"]]
    store.ingest("hydrides", ("a.pdf", pdf(Page().table(100, (50, 200, 350), rows, "Table 1. A"))))
    record = store.sql("SELECT min(record_id) FROM hydrides").item()
    (users := Users(server.path)).path.unlink(missing_ok=True)
    for token, pictures in ((server.token, 1), (users.add("rea", "reader"), 0)):
        with Tab(server, token, f"/record/{record}?field=temperature_c") as tab:
            assert tab.having("page 1") and not tab.alerts
            assert str(tab.elements).count("data:image/png") == pictures

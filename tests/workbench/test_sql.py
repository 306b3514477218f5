import shlex
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.support.workbench import MARKUP


def test_a_query_is_completed_run_exported_saved_and_stopped(page, lab, csv, cli):
    def button(name):
        return page.get_by_role("button", name=name, exact=True)

    lab.ingest("runs", csv("Pt,300,1,5", "Au,310,2,7"))
    lab.curate("UPDATE metals SET note = '{}'".format(MARKUP.replace("'", "''")), "test")
    lab.add_view("odd", f'SELECT 1 AS "{MARKUP}"')
    page.visit("/sql")
    page.locator(".cm-content").fill("FROM runs SELECT record_id, ")
    page.keyboard.type("temp")
    page.get_by_role("option", name="temperature_c").click()
    button("runs").click()
    page.locator(".cm-content").press_sequentially(", ")
    page.locator("[data-sql=rate]").click()
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("2 rows")
    query = "FROM runs SELECT record_id, temperature_c, rate"
    assert page.url.endswith(urlencode({"query": query}))
    button("Export").click()
    with page.expect_download() as download:
        page.get_by_text("CSV").click()
    assert download.value.path().read_text() == cli("sql", query, "--format", "csv").stdout

    button("Save as task").click()
    page.get_by_label("Name", exact=True).fill("hot")
    expect(shown := page.get_by_role("dialog").locator("code")).to_contain_text("add hot")
    words = shlex.split(shown.inner_text())[1:]
    button("Save").click()
    page.wait_for_url("**/models?task=hot")
    assert lab.definition("runs").tasks["hot"].population == query
    saved = lab.definition("runs").tasks["hot"]
    cli(*words, "--replace")
    assert lab.definition("runs").tasks["hot"] == saved

    page.visit("/sql?" + urlencode({"query": "SELECT record_id, note, odd.* FROM metals, odd;"}))
    expect(page.get_by_role("gridcell", name=MARKUP).first).to_be_visible()
    button("Save as view").click()
    page.get_by_label("Name", exact=True).fill("runs")
    button("Save").click()
    expect(page.get_by_role("alert")).to_contain_text("taken")
    page.get_by_label("Name", exact=True).fill("notes")
    button("Save").click()
    expect(button("notes")).to_be_visible()
    assert lab.sql("FROM notes")["note"][0] == MARKUP
    page.get_by_role("gridcell", name="2", exact=True).click()
    page.wait_for_url("**/record/2")

    page.visit("/sql?as_of=3&query=SELECT+sum(hash(range))+FROM+range(1000000000000000)")
    button("Stop").click()
    expect(page.get_by_text("The query was stopped.")).to_be_visible()
    page.locator(".cm-content").fill("FROM runs")
    button("Run").click()
    expect(page.get_by_role("status")).to_contain_text("0 rows")
    expect(button("Save as view")).to_have_count(0)

from playwright.sync_api import expect

from tests.support.workbench import MARKUP


def test_an_empty_store_says_how_to_begin(page):
    page.visit("/")
    expect(page.get_by_role("heading", name="This store is empty")).to_be_visible()
    expect(page.get_by_role("link", name="Import a file")).to_have_attribute("href", "/import")


def test_the_overview_counts_what_waits_and_keeps_the_revision(page, lab, csv):
    lab.ingest("runs", csv("Pt,300,1,5", "Pt,300,2,-1"), why=MARKUP)
    page.visit("/")
    expect(page.get_by_role("link", name="1 in quarantine")).to_be_visible()
    expect(page.get_by_text(MARKUP)).to_be_visible()
    page.visit("/?as_of=3")
    expect(page.get_by_text("as it was at revision 3")).to_be_visible()
    expect(page.get_by_role("link", name="runs")).to_have_attribute("href", "/records/runs?as_of=3")
    page.visit("/?as_of=99")
    expect(page.get_by_role("alert")).to_contain_text("There is no revision 99")

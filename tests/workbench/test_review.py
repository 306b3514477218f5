import re
import shlex

import httpx
import openpyxl
from playwright.sync_api import expect

from catalode.readers import read
from catalode.workbench.access.users import Users
from tests.support.workbench import MARKUP, Tab, bearer

NAME = "<img src=x onerror=console.error(1)>.csv"
HEADER = f'metal,T (°C),mass_g,rate,doi,"{MARKUP}"'


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def store_it(page, meanwhile=None):
    """Agree to the preview. Gives the words of the command that it showed."""
    dialog = page.get_by_role("dialog").filter(has_text="Store the change")
    dialog.get_by_label("Reason, for the log").fill(MARKUP)
    words = shlex.split(dialog.locator("code").inner_text())[1:]
    if meanwhile:
        meanwhile(words)
    press(dialog, "Store the change")
    if not meanwhile:
        expect(dialog).to_be_hidden()
    return words


def downloaded(page, name):
    with page.expect_download() as coming:
        page.get_by_text(name, exact=True).click()
    return coming.value.path().read_bytes()


def test_rows_are_mended_waived_and_undone(page, server, lab, csv, cli, column, tmp_path):
    rows = ["Pt,1,1,-1,,a", f'Pt,2,1,-1,,"{MARKUP}"', "Pt,3,1,-3,,", f'Au,4,"{MARKUP}",4,,']
    path = csv(*rows, "Au,950,1,5,,", name=NAME, header=HEADER)
    lab.ingest("runs", path)
    page.visit("/review")
    expect(page.locator(".open td.marked")).to_have_text("-1")
    expect(page.locator(".open")).to_contain_text(NAME)
    page.get_by_label("rate").fill("1")
    page.get_by_text("Also 1 other row with the same cell").click()
    page.get_by_role("button", name="Mend", exact=True).evaluate("it => {it.click(); it.click()}")
    store_it(page)
    expect(page.get_by_role("link", name="Quarantine (1)")).to_be_visible()
    assert column("rate") == [4, 5, 1, 1]

    # Someone runs the command that the preview shows, before it is agreed to.
    press(page, "Waive")
    store_it(page, lambda words: cli(*words))
    expect(page.locator(".notice.bad")).to_contain_text("no such open finding")
    expect(page.locator(".notice.bad")).not_to_contain_text("catalode")
    assert (column("rate")[-1], lab.log().height) == (-3, 6)
    press(page, "Cancel")
    press(page, "Waive")
    press(page, "Look again")
    expect(page.get_by_role("heading", name="Nothing is in quarantine")).to_be_visible()

    page.visit("/review/findings?collection=runs&cause=not a number")
    expect(page.get_by_label("mass_g")).to_have_value(MARKUP)
    press(page, "Workbook")
    (book := tmp_path / "repair.xlsx").write_bytes(downloaded(page, "Rows with this cause"))
    assert read(book).frame["mass_g"].to_list() == [MARKUP]
    mended = openpyxl.load_workbook(book)
    next(it for row in mended.active for it in row if it.value == MARKUP and it.row > 1).value = 2
    mended.save(book)
    page.locator("input[type=file]").set_input_files(book)
    store_it(page)
    expect(page.get_by_role("heading", name="implausible value")).to_be_visible()
    assert column("mass_g")[0] == 2
    page.get_by_role("button", name="implausible value").click()
    expect(page).to_have_url(re.compile("implausible\\+value"))

    page.visit("/review/log?action=repair")
    expect(page.locator(".rows tr")).to_have_count(3)
    page.get_by_role("link", name="5", exact=True).click()
    expect(page.get_by_text(f"Reason: {MARKUP}")).to_be_visible()
    page.wait_for_function("() => window.did_handshake")
    press(page, "Export")
    assert downloaded(page, "CSV").count(b"added") == 2
    press(page, "Undo")
    store_it(page)
    expect(page.get_by_role("link", name="Undone by revision 8")).to_be_visible()
    assert lab.quarantine().height == 2

    with Tab(server, server.token, "/review/quarantine?as_of=4") as tab:
        assert tab.having("Quarantine (3)") and not tab.having("Mend") + tab.having("Waive")
    page.visit("/review/sources/2")
    expect(page.get_by_role("heading", name=NAME)).to_be_visible()
    assert downloaded(page, "The file as it came") == path.read_bytes()


def test_repeats_are_merged_spellings_joined_and_a_paper_retracted(page, lab, csv):
    spelled = [f'"{it}",{n},1,1,,' for n, it in enumerate([MARKUP, MARKUP, MARKUP.upper()])]
    lab.ingest("runs", csv("Pt,300,2,5,,", "Au,9,1,7,,", *spelled, name=NAME, header=HEADER))
    lab.ingest("runs", csv("Pt,300,2,8,10.1000/b,", "Au,9,1,7.1,,", name="b.csv", header=HEADER))
    page.visit("/review/repeats")
    disputed = page.locator(".panel").filter(has_text="The results differ")
    expect(disputed.locator(".differs th")).to_have_text(["rate"])
    press(disputed, "Keep this one")
    expect(disputed.get_by_role("button", name="Merge into record 8")).to_be_visible()
    press(disputed, "5")
    expect(disputed.get_by_role("button", name="5")).to_have_attribute("aria-pressed", "true")
    press(disputed, "Merge into record 8")
    assert "merge runs 3 8 --keep 8 --take rate=3" in " ".join(store_it(page))
    expect(disputed).to_be_hidden()
    assert lab.sql("SELECT record_id, rate FROM runs WHERE metal = 'Pt'").rows() == [(8, 5)]

    lab.curate("UPDATE runs SET reference = 'Smith' WHERE record_id = 9", "meanwhile")
    press(page, "Merge 1 repeat")
    press(page, "Preview")
    expect(page.locator(".notice.bad")).to_contain_text("changed record 9 since you looked")

    page.visit("/review/spellings")
    page.get_by_text(f"{MARKUP.upper()} (1 record)").click()
    press(page, "Join")
    store_it(page)
    expect(page.get_by_role("heading", name="No spellings of runs look like")).to_be_visible()
    assert lab.spellings("runs").row(0) == ("metal", MARKUP.upper(), 3)

    page.visit("/review/sources")
    press(page, "Retract a paper")
    page.get_by_label("Its DOI").fill("https://doi.org/10.1000/b")
    press(page, "Preview")
    store_it(page)
    assert lab.sql("FROM runs WHERE metal = 'Pt'").is_empty()


def test_an_empty_store_says_how_to_begin(server, store):
    with Tab(server, server.token, "/review") as tab:
        assert tab.having("This store is empty")


def test_a_reader_is_offered_no_change_no_file_and_no_private_cell(server, lab, csv, redefine):
    redefine('name = "runs"', 'name = "runs"\nprivate = ["who"]')
    lab.ingest("runs", csv("Pt,1,-1,Lovelace", "Pt,950,1,Lovelace", header="metal,T (°C),rate,who"))
    reader = bearer(Users(server.path).add("reviewer", "reader"))
    for view, shown in {
        "quarantine": "is impossible",
        "findings": "is unusual",
        "log/5": "1 added",
        "sources/2": "impossible value",
    }.items():
        text = httpx.get(f"{server.origin}/review/{view}", headers=reader, timeout=60).text
        assert shown in text
        assert not re.findall('Lovelace|"(?:Mend|Waive|Workbook|Undo|The file as it came)"', text)

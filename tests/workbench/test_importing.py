"""The import screen: from a dropped file to records."""

import shlex

from playwright.sync_api import expect

import catalode
from tests.support.workbench import MARKUP

NAME = "<b>my {{7*7}} runs.csv"
HEADER = f"Paper,Support,Temp,Operator,{MARKUP},Yield (%)"
RUNS = [
    f"Lee 2019,CeO2,773,ann@lab.org,{MARKUP},12.5",
    "Lee 2019,TiO2,873,ann@lab.org,B,31.2",
    "Diaz 2021,CeO2,973,bo@lab.org,A,24.9",
    "Diaz 2021,TiO2,873,bo@lab.org,B,18.3",
    "Roy 2022,CeO2,773,ann@lab.org,A,41.7",
    "Roy 2022,TiO2,973,bo@lab.org,B,36,4",
]


def drop(page, *paths):
    page.set_input_files("input[type=file]", paths)


def shows_command(page, words):
    expect(page.locator(".table-step:not(.working) .command")).to_contain_text(words)


def type_in(page, chip, label, text):
    page.get_by_label(chip, exact=True).click()
    page.get_by_label(label).fill(text)
    page.get_by_label(label).press("Enter")


def pick(page, chip, item):
    page.get_by_label(chip, exact=True).click()
    page.locator(".chip-menu").get_by_text(item, exact=True).click()


def store_it(page):
    page.locator(".table-step:not(.working)").get_by_role("button", name="Import").dblclick()
    expect(page.get_by_text("Stored in")).to_be_visible()


def test_a_strangers_file_becomes_records_and_a_task_in_a_new_store(
    page, store, csv, cli, tmp_path, monkeypatch
):
    page.visit("/import")
    drop(page, csv(header="", name="empty.csv"))
    expect(page.locator(".notice.bad")).to_contain_text("empty.csv is empty")
    drop(page, csv(*RUNS, header=HEADER, name=NAME))
    expect(page.locator(".verdict")).to_contain_text("1 quarantined: too many cells")
    expect(page.locator(".unsure", has_text="Operator")).to_contain_text("e-mail")
    expect(page.locator(".file-columns th", has_text=MARKUP)).to_be_visible()

    pick(page, "Field of Operator", "Keep private")
    shows_command(page, "--private Operator")
    type_in(page, "Unit of Temp", "The cells are in", "lightyears")
    expect(page.get_by_text('"lightyears" is not a known unit')).to_be_visible()
    type_in(page, "Unit of Temp", "The cells are in", "K")
    shows_command(page, "Temp=K")
    pick(page, f"Type of {MARKUP}", "text")
    shows_command(page, "=text")
    pick(page, "Role of Support", "condition")
    shows_command(page, "=condition")
    page.get_by_label("Name", exact=True).fill("Bench runs")
    page.get_by_role("button", name="Import").dispatch_event("click")  # The field is not yet left.
    shows_command(page, "ingest bench_runs")
    page.get_by_role("button", name="The file as read").click()
    expect(page.get_by_role("gridcell", name=MARKUP)).to_be_visible()
    assert not store.exists
    store_it(page)

    assert store.sql("FROM bench_runs")["temp_k"].to_list() == [773, 873, 973, 873, 773]
    assert store.definition("bench_runs").tasks["bench_runs"].features == ["support", "temp_k"]
    expect(page.get_by_role("link", name="Train a model")).to_have_attribute(
        "href", "/models?task=bench_runs"
    )
    monkeypatch.chdir(tmp_path)
    words = shlex.split(page.locator(".table-step .command code").inner_text())
    cli("--db", "same.duckdb", *words[1:])
    assert catalode.open("same.duckdb").rows("FROM bench_runs") == store.rows("FROM bench_runs")

    page.get_by_role("button", name="Undo").click()
    page.get_by_label("Reason").fill("Only a trial")
    page.get_by_role("button", name="Store the change").click()
    expect(page.get_by_text("The import has been undone")).to_be_visible()
    assert "bench_runs" not in store.collections()


def test_a_question_is_answered_once_and_an_edited_file_replaces_its_source(page, lab, csv):
    header, rows = "metal,T,mass_g,r", [f"Pt,{300 + 11 * n},1,{n}" for n in range(6)]
    page.visit("/import")
    drop(page, csv(*rows, header=header))
    page.get_by_label("Into").click()
    page.get_by_role("option", name="runs", exact=True).click()
    page.locator(".question").get_by_role("button", name="K", exact=True).click()
    shows_command(page, "T=K")
    page.get_by_label("Field of r", exact=True).click()
    page.get_by_label("Another field").click()
    page.get_by_role("option", name="rate", exact=True).click()
    shows_command(page, "r=rate")
    expect(page.locator(".file-columns")).to_contain_text("300 → 26.85")
    store_it(page)

    drop(page, csv("Pt,300,1,99", *rows[1:4], header=header))
    page.get_by_role("button", name="Replace it").click()
    expect(page.locator(".verdict")).to_contain_text("1 changed, 2 removed")
    store_it(page)
    stored = lab.rows("SELECT temperature_c, rate FROM runs ORDER BY record_id")[1]
    assert stored == [(26.85, 99), (37.85, 1), (48.85, 2), (59.85, 3)]

    page.get_by_role("button", name="Entry sheet").click()
    with page.expect_download() as sheet:
        page.locator(".q-menu").get_by_text("runs", exact=True).click()
    assert sheet.value.suggested_filename == "runs.xlsx"

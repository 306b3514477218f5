"""From an article's table to records that lead back to the page."""

import json
import re
from pathlib import Path

import pytest
from PIL import Image

from catalode import CatalodeError
from catalode.readers import read_bytes
from tests.support.pdf_writer import Page, pdf

XS = (50, 200, 350)
RATES = [
    ["Photocatalyst", "Cocatalyst", "Rate (µmol h^{−1})"],
    ["TiO_{2}", "Pt", "120"],
    ["CdS", "Au", "45^{b}"],
]
HYDRIDES = [
    ["Alloy", "T (K)", "Capacity (wt%)"],
    ["TiFe", "313", "1.8"],
    ["LaNi_{5}", "298", "1.4"],
]


@pytest.fixture
def paper(tmp_path):
    first = Page().text(50, 40, "Made-up Letters 12 (2021) 345").text(350, 40, "doi:10.1000/abc.1")
    first.text(50, 100, "Hydrogen from light and from metals", 18)
    first.text(50, 125, "Jo Roe^{a}, Al B. Poe^{b,*} and Li Wu^{a}", 11).prose(50, 170, 12)
    second = Page().table(100, XS, RATES, "Table 1. Hydrogen evolution^{a}")
    second.text(50, 162, "^{a} 50 mg, 10 vol% methanol, 300 W Xe lamp.", 8).text(
        50, 172, "^{b} At 60 °C.", 8
    )
    (tmp_path / "paper.pdf").write_bytes(
        pdf(first, second.table(300, XS, HYDRIDES, "Table 2. Alloys"))
    )
    return tmp_path / "paper.pdf"


def records(*rows, **options):
    cells = "".join(
        "<tr>" + "".join(c if c.startswith("<") else f"<td>{c}</td>" for c in row) + "</tr>"
        for row in rows
    )
    return read_bytes("a.html", f"<table>{cells}</table>".encode(), **options)


def test_records_cite_the_article_and_lead_back_to_the_page(store, paper, tmp_path):
    assert store.ingest("hydrides", paper, table=2).accepted == 2
    store.ingest("photo_her", paper, table="Table 1")
    assert store.sql("SELECT formula, temperature_c, doi, figure FROM hydrides").rows() == [
        ("TiFe", pytest.approx(39.85), "10.1000/abc.1", "Table 2"),
        ("LaNi5", pytest.approx(24.85), "10.1000/abc.1", "Table 2"),
    ]
    assert store.sql("SELECT title, authors, year FROM publications").rows() == [
        ("Hydrogen from light and from metals", "Jo Roe and Al B. Poe and Li Wu", 2021)
    ]
    ((record, page, box),) = store.sql(
        "SELECT record_id, page, box FROM provenance WHERE as_typed = '313'"
    ).rows()
    assert (page, box) == (2, pytest.approx([200, 326, 215, 335], abs=1))
    store.crop(record, tmp_path / "crop.png", "temperature_c")
    colours = Image.open(tmp_path / "crop.png").getcolors(1 << 16)
    assert (213, 94, 0) in {colour for _, colour in colours}


def test_conditions_in_a_footnote_are_offered_and_used_only_when_accepted(store, paper):
    query = "SELECT catalyst_mass_g, alcohol, alcohol_vol_pct, lamp, temperature_c FROM photo_her"
    summary = store.ingest("photo_her", paper, table=1)
    assert any('catalyst_mass_g = "50 mg"' in notice for notice in summary.notices)
    assert set(store.sql(query).rows()) == {(None,) * 5}
    store.ingest("photo_her", paper, table=1, article={"accept": ["alcohol"]}, replace="paper.pdf")
    assert set(store.sql(query).rows()) == {(None, "methanol", None, None, None)}
    store.ingest("photo_her", paper, table=1, article={"accept": ["all"]}, replace="paper.pdf")
    assert set(store.sql(query).rows()) == {(0.05, "methanol", 10, "300 W Xe lamp", None)}
    with pytest.raises(CatalodeError, match='offer no value for "time_h"'):
        store.ingest("photo_her", paper, table=1, article={"accept": ["time_h"]})


def test_a_curators_region_is_kept_with_the_source(store, paper):
    article = {"page": 2, "region": [45, 305, 540, 337], "column_lines": [150, 300]}
    store.ingest("hydrides", paper, article=article)
    assert store.sql("SELECT formula, figure FROM hydrides").rows() == [("TiFe", "Table 2")]
    (settings,) = store.sql("SELECT settings FROM sources WHERE collection = 'hydrides'").row(0)
    assert "column_lines" in settings and "337" in settings


def test_unsure_cells_get_findings_and_unsplit_rows_wait(store, tmp_path):
    path = tmp_path / "pasted.txt"
    path.write_text("Table 3\nAlloy T (K) Capacity (wt%)\nTiFe 313 1.8\nPd 0.6\nMg 573 7.6\n")
    summary = store.ingest("hydrides", path, article={"doi": "https://doi.org/10.1000/xyz"})
    assert (summary.accepted, summary.quarantined) == (2, 1)
    assert set(store.sql("SELECT doi FROM hydrides")["doi"]) == {"10.1000/xyz"}
    scan = Page().picture(0, 0, 595, 842).table(100, XS, HYDRIDES, "Table 1.").prose(50, 300, 5)
    (tmp_path / "scan.pdf").write_bytes(pdf(scan))
    store.ingest("hydrides", tmp_path / "scan.pdf")
    messages = store.sql("SELECT message FROM findings WHERE field = 'capacity_wt_pct'")["message"]
    assert any(text.startswith('"1.4" was recognised from a scanned page') for text in messages)


def test_sections_and_cells_that_span_rows_reach_every_record():
    table = records(
        ["Alloy", "T (K)", "P (bar)"],
        ['<td colspan="3">As cast</td>'],
        ['<td rowspan="2">TiFe</td>', "300", "4"],
        ["320", "8"],
        ['<td colspan="3">Annealed</td>'],
        ["Pd", "400", "1"],
    )
    assert table.frame.rows() == [
        ("TiFe", "300", "4", "As cast"),
        ("TiFe", "320", "8", "As cast"),
        ("Pd", "400", "1", "Annealed"),
    ]
    assert table.skipped == {2: "heads a section", 5: "heads a section"}


def test_a_table_with_one_sample_in_each_column():
    rows = ["Property", "TiFe", "Pd"], ["T (K)", "300", "400"], ["P (bar)", "4", "1"]
    table = records(*rows)
    assert table.frame.columns == ["Sample", "T (K)", "P (bar)"]
    assert table.frame.rows() == [("TiFe", "300", "4"), ("Pd", "400", "1")]
    assert records(*rows, article={"transpose": False}).frame.columns == rows[0]


def test_a_table_that_is_a_picture_is_refused():
    content = b"<article><table-wrap><label>Table 1</label><graphic/></table-wrap></article>"
    with pytest.raises(CatalodeError, match="shows Table 1 as a picture"):
        read_bytes("a.xml", content)


def test_the_command_prints_tables_for_people_and_for_programs(cli, paper):
    def printed(*arguments, **given):
        return cli("tables", *arguments, **given).stdout

    first, second = json.loads(printed(paper, "--format", "json"))
    assert (first["label"], first["page"], first["footnotes"][1]) == ("Table 1", 2, "ᵇ At 60 °C.")
    assert second["rows"][1] == ["TiFe", "313", "1.8"]
    shown = printed(paper, "--table", 2)
    assert "Table 2, page 2: Alloys" in shown and "Read as: --page 2 --region 50," in shown
    pasted = printed("-", "--format", "csv", input="Alloy T (K)\nTiFe 313\n")
    assert pasted.splitlines() == ["Alloy,T (K)", "TiFe,313"]


@pytest.mark.parametrize("name", ["PMC5448358", "PMC7065120", "PMC4709698"])
def test_real_articles_give_the_same_from_pdf_and_xml(store, data, name):
    """Among them are a rotated table on three pages, and captions beside and under tables."""
    read, right = (
        store.tables(data.parent / f"articles/pairs/{name}.{kind}") for kind in ("pdf", "xml")
    )

    def numbers(article):
        cells = (
            cell
            for table in article.tables
            for cell in table.cells
            if cell.row >= table.header_rows
        )
        texts = ("".join(filter(str.isdigit, cell.text)) for cell in cells)
        return list(filter(None, texts))

    assert numbers(read) == numbers(right)
    assert (read.citation.doi, read.citation.year) == (right.citation.doi, right.citation.year)


def test_the_tutorials_article_goes_into_hydrides(cli, store, data, tmp_path):
    tutorial = (Path(__file__).parents[3] / "docs/tutorials/article.md").read_text()
    (tmp_path / "table3.toml").write_text(tutorial.partition("```toml")[2].partition("```")[0])
    paper = data.parent / "articles/domain/hydride_actamat_2025.pdf"
    cli("ingest", "hydrides", paper, "--mapping", tmp_path / "table3.toml")
    found = store.sql("FROM hydrides")
    assert found["absorption_enthalpy_kj_mol"].to_list() == [
        -31.3,
        -30.2,
        -38.2,
        -36.5,
        -39.3,
        -40.5,
    ]
    assert set(found["doi"]) == {"10.1016/j.actamat.2025.121226"}


def test_a_collection_is_drafted_from_a_table_and_its_model_predicts_for_one(cli, tmp_path):
    rows = [["T (K)", "Loading (wt%)", "Yield (%)"]]
    rows += [[str(300 + 10 * at), str(1 + at % 4), str(5 + 2 * at)] for at in range(24)]
    page = (
        Page().table(60, XS, rows, "Table 1.").table(500, XS, [r[:2] for r in rows[:3]], "Table 2.")
    )
    paper = tmp_path / "paper.pdf"
    paper.write_bytes(pdf(page))
    cli("collection", "new", "runs", "--from", paper, "--table", 1, "--target", "Yield (%)")
    cli("ingest", "runs", paper, "--table", 1)
    cli("train", "runs", "--model", "ridge", "--out", tmp_path / "model")
    cli("predict", tmp_path / "model", paper, "--table", 2, "--out", tmp_path / "predicted.csv")
    assert len((tmp_path / "predicted.csv").read_text().splitlines()) == 3


@pytest.mark.parametrize(
    ("note", "offered"),
    [
        ("20 mg; without methanol", {"catalyst_mass_g"}),
        ("20 mg in water with no methanol", {"catalyst_mass_g", "alcohol"}),
        ("samples dried at 80 °C for 12 h; 20 mg", {"catalyst_mass_g"}),
        ("washed with ethanol, irradiated at 25 °C for 5 h", {"temperature_c", "time_h"}),
    ],
)
def test_what_was_absent_or_done_to_the_sample_is_not_offered(store, tmp_path, note, offered):
    path = tmp_path / "pasted.txt"
    path.write_text(
        f"Table 2\nPhotocatalyst Rate (µmol/h)\nTiO2 120\nCdS 45\nNote: {note}.\n", "utf-8"
    )
    notices = " ".join(store.ingest("photo_her", path, dry_run=True).notices)
    assert set(re.findall(r'(\w+) = "', notices)) == offered
    assert "methanol" not in notices

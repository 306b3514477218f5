"""Tables are found in PDFs of known layout, and read cell for cell."""

import io
import random

import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure

from catalode import CatalodeError
from catalode.readers.articles import read_article
from catalode.readers.raw_file import RawFile
from catalode.schema.mapping import ArticleSettings
from catalode.util import limits
from tests.support.pdf_writer import Page, pdf

XS = (50, 200, 300, 420)
ROWS = [
    ["Catalyst", "T (°C)", "Conversion (%)", "Ref."],
    ["Ni/CeO2", "300", "72.5 ± 0.4", "[13]"],
    ["5 wt% Ru/TiO2", "−250", "80.1", "This work"],
    ["Ni/SiO2", "350", "<0.5", "[15]"],
]


def article(*pages, table=None, **settings):
    content = pdf(*pages)
    return read_article(
        RawFile("a.pdf", content, table_label=table, article=ArticleSettings(**settings))
    )


def only(*pages, **settings):
    return article(*pages, **settings).table()


def test_a_table_has_its_label_caption_page_and_footnotes():
    page = Page().prose(50, 60, 3).table(120, XS, ROWS, "Table 2. Methanation at 1 bar.")
    page.text(50, 195, "^{a} After 1 h.", 8).text(50, 205, "^{b} At 5 bar.", 8).prose(50, 240, 5)
    table = only(Page().prose(50, 60, 5), page)
    assert (table.label, table.caption, table.page) == ("Table 2", "Methanation at 1 bar.", 2)
    assert table.rows == ROWS
    assert table.footnotes == ["ᵃ After 1 h.", "ᵇ At 5 bar."]
    assert not table.unsure


@pytest.mark.parametrize("fonttype", [3, 42])
def test_a_page_drawn_by_matplotlib(fonttype):
    figure, content = Figure(figsize=(8, 11)), io.BytesIO()
    figure.text(0.1, 0.9, "Table 1. Results")
    for down, row in enumerate(ROWS):
        for x, text in zip((0.1, 0.35, 0.5, 0.75), row, strict=True):
            figure.text(x, 0.87 - 0.025 * down, text)
    with rc_context({"pdf.fonttype": fonttype}):
        figure.savefig(content, format="pdf")
    assert read_article(RawFile("a.pdf", content.getvalue())).table().rows == ROWS


def test_scripts_stay_apart_from_digits():
    rows = [
        ["Alloy", "Rate (mol g^{−1})", "Group"],
        ["Ti_{0.9}Fe", "2.5 × 10^{4}", "P6_{3}/mmc"],
        ["LaNi_{5}", "7^{2}", "1.5^{a}"],
    ]
    assert only(Page().table(100, XS, rows, "Table 1.")).rows == [
        ["Alloy", "Rate (mol g⁻¹)", "Group"],
        ["Ti0.9Fe", "2.5 × 10⁴", "P6₃/mmc"],
        ["LaNi5", "7²", "1.5ᵃ"],
    ]


def test_symbols_that_the_file_names_wrongly_are_read_by_their_shape():
    rows = [["Sample", "Rate (@{m}mol/h)"], ["A", "@{-}31"], ["B", "12"]]
    table = only(Page().table(100, XS, rows, "Table 1."))
    assert table.rows == [["Sample", "Rate (μmol/h)"], ["A", "−31"], ["B", "12"]]


def test_tables_in_both_columns_of_a_page_and_a_mention_of_one():
    left, right = [row[:2] for row in ROWS], [row[2:] for row in ROWS]
    page = Page().table(100, (50, 200), left, "Table 1. Left", 290).prose(50, 190, 6)
    page.table(100, (305, 450), right, "Table 2. Right").prose(305, 190, 3)
    page.text(305, 226, "Table 1. The same holds for all of the other samples", 10)
    found = article(page)
    assert [table.rows for table in found.tables] == [left, right]
    assert not found.notices


@pytest.mark.parametrize("turned", [False, True])
def test_a_rotated_table_has_its_boxes_where_a_viewer_shows_them(turned):
    page = Page(sideways=True, turned=turned).table(100, XS, ROWS, "Table 1. Wide")
    table = only(page)
    assert table.rows == ROWS
    left, top, right, bottom = next(cell.box for cell in table.cells if cell.text == "300")
    assert (left, bottom) == pytest.approx((200, 135) if turned else (126, 642), abs=1)
    assert (right - left > bottom - top) == turned
    again = only(page, page=1, region=table.region, column_lines=tuple(table.column_lines))
    assert again.rows == ROWS


def test_captions_under_their_tables():
    other = [["Gas", "Flow"], ["H2", "40"], ["CO2", "10"]]
    page = Page().table(60, XS, ROWS).text(50, 140, "Table 1. First")
    page.table(150, XS, other).text(50, 217, "Table 2. Second").prose(50, 250, 4)
    assert [table.rows for table in article(page).tables] == [ROWS, other]


def test_a_caption_in_the_margin():
    page = Page().text(50, 112, "Table 1 Results of the").text(50, 123, "first series")
    table = only(page.table(100, (200, 300, 360, 470), ROWS))
    assert (table.caption, table.rows) == ("Results of the first series", ROWS)


def test_a_scheme_between_the_caption_and_the_table():
    page = Page().text(50, 60, "Table 1. Screening").picture(100, 70, 400, 190)
    assert only(page.text(150, 200, "1a").text(350, 200, "2a").table(205, XS, ROWS)).rows == ROWS


def test_text_that_is_clipped_away_is_not_read():
    page = Page().table(100, XS, ROWS, "Table 1.").clipped_away(Page().prose(60, 120, 5))
    assert only(page).rows == ROWS


@pytest.mark.parametrize("caption", [None, "Table 1 (continued)"])
@pytest.mark.parametrize("repeats_header", [False, True])
def test_a_table_that_runs_over_pages(caption, repeats_header):
    body = [[str(at), f"{at}.5", f"{at}.25"] for at in range(1, 101)]
    header = [["Run", "T (K)", "Yield (%)"]]
    pages = [Page().text(50, 30, "Made-up Letters").text(290, 815, f"S{n}") for n in (1, 2, 3)]
    pages[0].prose(50, 80, 4).table(200, XS, header + body[:42], "Table 1. Runs")
    for page, rows in zip(pages[1:], (body[42:95], body[95:]), strict=True):
        if repeats_header:
            page.table(60, XS, header + rows, caption)
        else:
            page.text(50, 60, caption or "").rule(66).rows(78, XS, rows)
    table = only(*pages)
    assert table.rows == header + body
    assert {cell.page for cell in table.cells if cell.text == "100.5"} == {3}


def test_what_only_opens_the_next_page_is_no_part_of_a_table():
    labels = Page().rows(
        90, (60, 100, 140, 500), [["1", "", "", "4"], ["", "2", "3", ""], ["5", "6"]]
    )
    assert only(Page().table(700, XS, ROWS, "Table 1."), labels).rows == ROWS


def test_spanning_headers_and_wrapped_cells():
    page = Page().text(50, 100, "Table 1.").rule(106).rule(121, 200, 345).rule(121, 380, 500)
    page.rows(117, (50, 245, 410), [["Alloy", "Absorption", "Desorption"]])
    xs = (50, 200, 300, 380, 460)
    page.rows(
        132, xs, [["", "Plateau", "T (K)", "Plateau", "T (K)"], ["", "(bar)", "", "(bar)"]], 10
    )
    page.rule(147).rows(159, xs, [["TiFe, annealed for", "9", "300", "4", "301"], ["two days"]], 10)
    page.rows(183, xs, [["LaNi5", "3", "298", "2", "299"], ["Pd", "1", "400", "1", "401"]]).rule(
        202
    )
    table = only(page)
    assert table.header_rows == 2
    assert table.rows[:3] == [
        ["Alloy", "Absorption", "", "Desorption", ""],
        ["", "Plateau (bar)", "T (K)", "Plateau (bar)", "T (K)"],
        ["TiFe, annealed for two days", "9", "300", "4", "301"],
    ]
    assert [cell.columns for cell in table.cells[:3]] == [1, 2, 2]


def test_a_label_in_the_middle_of_its_rows_spans_them():
    rows = [["Catalyst", "T", "X"], *(["", str(t), str(t / 10)] for t in range(200, 250, 10))]
    page = Page().table(100, XS, rows, "Table 1.").text(50, 139.5, "Pt").text(50, 172, "Pd")
    spans = [(cell.text, cell.row, cell.rows) for cell in only(page).cells if cell.column == 0]
    assert spans == [("Catalyst", 0, 1), ("Pt", 1, 2), ("Pd", 3, 3)]


def test_a_label_on_the_first_of_its_rows_spans_those_under_it():
    names = ["Pt", "", "", "Pd", "", "", "Au", "", "", "Ag", "", ""]
    rows = [["Catalyst", "T", "X"], *([name, "300", str(at)] for at, name in enumerate(names))]
    cells = only(Page().table(100, XS, rows, "Table 1.")).cells
    assert [(c.row, c.rows) for c in cells if c.column == 0][1:] == [
        (1, 3),
        (4, 3),
        (7, 3),
        (10, 3),
    ]


def test_seeded_tables_are_read_back():
    for seed in range(20):
        draw = random.Random(seed)
        width, height = draw.randint(2, 8), draw.randint(2, 25)
        rows = [["Sample", *(f"Value {at}" for at in range(1, width))]]
        for at in range(height):
            values = (f"{draw.uniform(0, 999):.{draw.randint(0, 3)}f}" for _ in range(1, width))
            rows.append(
                [
                    f"Run {at}",
                    *(v if draw.random() < 0.85 or at in (0, height - 1) else "" for v in values),
                ]
            )
        xs = [50 + at * draw.choice([55, 58]) for at in range(width)]
        page = Page().table(100, xs, rows, "Table 1.").prose(50, 150 + 13 * height, 4)
        assert only(page).rows == rows, seed


def test_an_unsure_cell_is_named_and_column_lines_settle_it():
    rows = [["Sample", "Low High"], ["A", "12 34"], ["B", "56 78"]]
    page = Page().table(100, XS, rows, "Table 1.")
    assert [cell.text for cell in only(page).unsure] == ["12 34", "56 78"]
    table = only(page, column_lines=(150, 211))
    assert (table.rows[1:], table.unsure) == ([["A", "12", "34"], ["B", "56", "78"]], [])
    with pytest.raises(CatalodeError, match="reaches from 50 to 545 points"):
        only(page, column_lines=(900,))


def test_a_table_with_no_caption_is_found_by_its_page_or_region():
    pages = Page().prose(50, 60, 5), Page().table(100, XS, ROWS)
    with pytest.raises(CatalodeError, match=r"holds no table\. No caption starts with a label"):
        only(*pages)
    assert only(*pages, page=2).rows == ROWS
    table = only(*pages, table="S4", page=2, region=(45, 105, 280, 150))
    assert (table.label, table.rows) == ("Table S4", [row[:2] for row in ROWS[:3]])
    with pytest.raises(CatalodeError, match="page 2 has no text in that region"):
        only(*pages, page=2, region=(0, 500, 100, 600))


def test_scans_are_refused_or_doubted():
    def scan():
        return Page().picture(0, 0, 595, 842)

    with pytest.raises(CatalodeError, match=r"a\.pdf: pages 1, 2 are scanned"):
        article(scan(), scan())
    mixed = article(Page().table(100, XS, ROWS, "Table 1."), scan())
    assert mixed.notices == ["Page 2 is scanned, with no text to read."]
    recognised = only(scan().table(100, XS, ROWS, "Table 1.").prose(50, 300, 5))
    assert recognised.unsure == recognised.cells


def test_damaged_encrypted_and_long_files_are_refused_by_name(monkeypatch):
    keys = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<%s>/U<%s>>>/ID[<00><00>]" % (
        (b"ab" * 32,) * 2
    )
    monkeypatch.setattr(limits, "PDF_PAGES", 2)
    for content, cause in (
        (pdf(Page())[:150], "is a damaged PDF"),
        (pdf(Page(), trailer=keys), "is encrypted"),
        (pdf(Page(), Page(), Page()), "has more than 2 pages"),
    ):
        with pytest.raises(CatalodeError, match=f"a.pdf {cause}"):
            read_article(RawFile("a.pdf", content))


@pytest.mark.parametrize("caption", [None, "Table 1 (continued)"])
@pytest.mark.parametrize("units", [False, True])
@pytest.mark.parametrize("repeats_header", [False, True])
def test_a_header_alone_at_the_foot_of_a_page(caption, units, repeats_header):
    header = [["Run", "T", "Yield"], ["", "(K)", "(%)"]][: 1 + units]
    body = [[f"R{at}", f"{at}.5", f"{at}.25"] for at in range(6)]

    def headed(page, y):
        return page.rule(y).rows(y + 11, XS, header, 10).rule(y + 5 + 10 * len(header))

    first = headed(Page().prose(50, 600, 8).text(50, 725, "Table 1. Runs"), 731)
    second = Page().text(50, 60, caption or "")
    second = headed(second, 66) if repeats_header else second.rule(91)
    table = only(first, second.rows(103, XS, body).rule(175).prose(50, 220, 4))
    assert table.rows == [["Run", "T (K)", "Yield (%)"] if units else header[0], *body]
    assert (table.caption, table.header_rows, table.unsure) == ("Runs", 1, [])


def test_a_label_that_is_longer_than_its_cells_spans_nothing():
    page = Page().text(50, 100, "Table 1.").rule(106).rule(134).rule(178)
    page.rows(117, XS, [["", "Energy (eV)", "Energy (eV)"], ["", "Ti-rich", "Fe-rich"]], 12)
    page.rows(123, XS, [["Substituent", "", "", "Site"]])
    body = [["Al", "0.05", "1.70", "Ti"], ["V", "0.50", "2.16", "Fe"], ["Y", "2.88", "1.22", "Fe"]]
    assert only(page.rows(146, XS, body)).rows == [
        ["Substituent", "Energy (eV) Ti-rich", "Energy (eV) Fe-rich", "Site"],
        *body,
    ]


def test_labels_over_groups_that_repeat_span_them_wherever_they_stand():
    xs = (50, 200, 270, 340, 470)
    page = Page().text(50, 100, "Table 1.").rule(106).rule(135).rule(165)
    page.rows(117, (50, 200, 455), [["Dye", "First order", "Second order"]])
    page.rows(130, xs, [["", "k", "R", "k", "R"]])
    table = only(page.rows(147, xs, [["A", "1", "2", "3", "4"], ["B", "5", "6", "7", "8"]]))
    assert table.rows[:2] == [["Dye", "First order", "", "Second order", ""], ["", *"kRkR"]]


def test_rows_under_a_second_header_are_held_back():
    rows = [["Sample", "T (K)", "Yield (%)"], ["A", "300", "12"], ["B", "trace", "not run"]]
    rows += [["C", "310", "14"], ["Sample", "T (K)", "Yield (%)"], ["D", "320", "16"]]
    rows += [["Sample", "P (bar)", "Time (h)"], ["E", "5", "2"], ["F", "6", "3"]]
    table = only(Page().table(100, XS, rows, "Table 1."))
    assert [(cell.row, cell.unusable) for cell in table.unsure] == [(7, True), (8, True)]


def test_a_further_line_of_numbers_in_one_row_is_in_doubt():
    rows = [["Dye", "Catalyst", "Dose"], *([f"D{at}", "ZnO", str(at)] for at in range(4))]
    page = Page().text(50, 100, "Table 1.").rule(106).rule(122).rule(208).rows(117, XS, rows, 17)
    assert [cell.text for cell in only(page.rows(195, XS, [["Red", "", "9"]])).unsure] == ["Red"]


def test_prose_with_no_space_between_its_rows_is_right_or_in_doubt():
    phrases = ["Wet impregnation", "Calcined in air", "then dried", "Ball milling", "Ni on ceria"]
    phrases += ["Stable for days", "with some coke", "Argon flow", "Fast sintering", "Sol gel"]
    silent = []
    for seed in range(40):
        draw, rows = random.Random(seed), []
        lines = [["Catalyst", "Method", "Remark"]]
        for _ in range(5):
            firsts = draw.sample([each for each in phrases if each[0].isupper()], 3)
            ends = [draw.choice(phrases) * (draw.random() < 0.3) for _ in firsts]
            ends[0] *= not all(ends)  # A line that fills every column is a row to any reader.
            lines += [firsts, ends] if any(ends) else [firsts]
            rows.append([" ".join(cell).strip() for cell in zip(firsts, ends, strict=True)])
        table = only(Page().table(100, (50, 200, 350), lines, "Table 1."))
        doubted = {cell.row + step for cell in table.unsure for step in (-1, 0, 1)}
        wrong = {at for at, row in enumerate(table.rows) if at and row not in rows}
        silent += [(seed, table.rows[at]) for at in wrong - doubted]
    assert not silent


def test_a_hyphen_that_the_file_calls_soft_is_not_lost():
    rows = [["Alloy", "Enthalpy", "T"], ["TiFe", "-28", "10-20"], ["Pd", "-31", "30"]]
    content = pdf(Page().table(100, XS, rows, "Table 1."), soft_hyphens=True)
    assert read_article(RawFile("a.pdf", content)).table().rows == rows


def test_lines_that_are_left_in_place_keep_a_spanning_header_whole():
    page = (
        Page().text(50, 100, "Table 1.").rule(106).text(215, 117, "Rate of the first run in light")
    )
    page.rule(120, 200, 370).rows(131, XS, ROWS[:1]).rule(135).rows(147, XS, ROWS[1:]).rule(200)
    found = only(page)
    *left, last = found.column_lines
    assert found.rows[0][1] == "Rate of the first run in light"
    assert only(page, column_lines=(*map(round, left), last + 3)).rows == found.rows


def test_a_curator_says_how_many_lines_the_header_has():
    page = Page().table(100, XS, ROWS, "Table 1.").table(300, XS, ROWS, "Table 2.")
    table = article(page, table="#2", header_rows=2).table("#2")
    assert table.rows[table.header_rows :] == ROWS[2:]

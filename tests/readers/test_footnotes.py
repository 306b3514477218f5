"""Superscripts and footnote marks: an exponent or a note, and never a digit."""

import pytest
import xlsxwriter
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.style import Style, TextProperties
from odf.table import Table, TableCell, TableRow
from odf.text import P, Span

from catalode.readers import read, read_bytes
from catalode.readers.notation.marks import split_footnotes

# Text, with raised runs after ^ and lowered ones after _.
RICH = [
    [["Alloy"], ["dH (kJ mol", "^-1", ")", "^a"], ["P (Pa)"], ["T (", "^o", "C)"]],
    [["LaNi", "_5"], ["30.8"], ["10", "^5"], ["25"]],
    [["TiFe"], ["28", "^2"], ["4×10", "^5"], ["30", "^b,c"]],
    [["ZrV", "_2"], ["20.2", "^7"], ["2000000×10", "^−", "^1"], ["105"]],
]


def write_xlsx(path, **options):
    with xlsxwriter.Workbook(path, options) as book:
        fonts = {mark: book.add_format({"font_script": n}) for n, mark in enumerate("^_", 1)}
        sheet = book.add_worksheet()
        for row, cells in enumerate(RICH):
            for column, runs in enumerate(cells):
                parts = [
                    it for r in runs for it in ((fonts[r[0]], r[1:]) if r[0] in fonts else [r])
                ]
                (sheet.write_rich_string if runs[1:] else sheet.write)(row, column, *parts)


def write_xls(path):
    book = xlwt.Workbook()
    fonts = {
        "^": xlwt.easyfont("escapement superscript"),
        "_": xlwt.easyfont("escapement subscript"),
    }
    sheet = book.add_sheet("data")
    for row, cells in enumerate(RICH):
        for column, runs in enumerate(cells):
            parts = [(run[1:], fonts[run[0]]) if run[0] in fonts else run for run in runs]
            sheet.write_rich_text(row, column, parts)
    book.save(path)


def write_ods(path):
    book, sheet = OpenDocumentSpreadsheet(), Table(name="data")
    for name, position in (("T1", "super 58%"), ("T2", "-33% 58%")):
        book.automaticstyles.addElement(style := Style(name=name, family="text"))
        style.addElement(TextProperties(textposition=position))
    for cells in RICH:
        sheet.addElement(row := TableRow())
        for runs in cells:
            row.addElement(cell := TableCell(valuetype="string"))
            cell.addElement(text := P())
            for run in runs:
                if name := {"^": "T1", "_": "T2"}.get(run[0]):
                    text.addElement(Span(stylename=name, text=run[1:]))
                else:
                    text.addText(run)
    book.spreadsheet.addElement(sheet)
    book.save(path)


WRITERS = {
    "shared.xlsx": write_xlsx,
    "inline.xlsx": lambda path: write_xlsx(path, constant_memory=True),
    "a.xls": write_xls,
    "a.ods": write_ods,
}


@pytest.mark.parametrize("name", WRITERS)
def test_superscript_formatting_is_never_a_digit(tmp_path, store, name):
    WRITERS[name](tmp_path / name)
    assert read(tmp_path / name).frame.columns[1::2] == ["dH (kJ mol-1)", "T (oC)"]
    store.ingest("hydrides", tmp_path / name)
    found = store.sql(
        "SELECT formula, enthalpy_kj_mol, round(pressure_atm * 101325, 3), temperature_c "
        "FROM hydrides ORDER BY source_row"
    )
    assert found.rows() == [
        ("LaNi5", 30.8, 1e5, 25),
        ("TiFe", 28, 4e5, 30),
        ("ZrV2", 20.2, 2e5, 105),
    ]
    notes = store.sql("SELECT message FROM findings WHERE cause = 'footnote mark'")["message"]
    assert '"20.2⁷" has the footnote mark 7' in notes


def test_a_source_of_format_1_is_read_as_it_was(tmp_path):
    write_xlsx(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx", rules=1).frame.row(1) == ("TiFe", "282", "4×105", "30b,c")
    table = read_bytes("a.csv", b"name,x\nA,1*\nB,2,3\nC,4\na,at 5 bar only\n", rules=1)
    assert (table.rows.to_list(), table.frame["x"][0]) == ([2, 4, 5], "1*")
    assert read_bytes("a.csv", b"s,\nX,Y\n1,2\n3,4\n", rules=1).frame.width == 2
    assert table.skipped == {3: "has more cells than the header's 2"}


def lifted(cells, footer="", header="x"):
    rows = "".join(f"s\t{cell}\t1\n" for cell in cells)
    return read_bytes("a.tsv", f"name\t{header}\tn\n{rows}{footer}".encode(), header_row=1)


@pytest.mark.parametrize(
    ("cell", "bare"),
    [
        *[
            (cell, "7.5")
            for cell in ("7.5ᵃ", "7.5 ᵃ⁾", "7.5ᵃᵇ", "7.5[a]", "7.5**", "7.5†", "7.5¹²")
        ],
        *[(cell, "7.5") for cell in ("7.5¹²⁻¹⁴", "7.5³,⁴", "7.5[¹²]", "7.5a", "7.5 a,b")],
        ("110²", "110"),
        ("45%²", "45%"),
        ("10⁵ᵃ", "10⁵"),
        ("2×10⁻³a", "2×10⁻³"),
        ("3 ± 1ᵇ", "3 ± 1"),
        ("5 bar*", "5 bar"),
        ("300 °C*", "300 °C"),
        ("–ᵃ", "–"),
        ("Pt/Cᵃ", "Pt/C"),
        *[(cell, "LaNi5") for cell in ("LaNi5¹²", "LaNi5 [⁷]", "LaNi5⁽³⁻⁵⁾")],
        *[(cell, cell) for cell in ("MoS²", "Pt⁰", "Re = 10⁵", "(2 ± 1)×10³", "CO3²⁻")],
        *[(cell, cell) for cell in ("10⁵", "3·10⁻²", "1e⁵", "5 m²", "5 s⁻¹", "5h", "2ⁿᵈ", "25ᵒ")],
        *[
            (cell, cell)
            for cell in ("CO*", "2H*", "2 OH*", "*", "NOˣ", "Ni²⁺", "Ca", "H[z]", "Buᵗ")
        ],
    ],
)
def test_marks_on_cells(cell, bare):
    table = lifted([cell, "1", "2"], "a At 5 bar. b After 1 h.")
    assert table.frame["x"][0] == bare
    assert table.remarks["source_row"].to_list() == [2] * (cell != bare)


def test_a_unit_is_no_mark_even_under_its_footnote():
    for header in ("t [h]", "t / h", "Time h"):
        table = lifted(["5 h", 1, 2], "g Dry. h Wet.", header)
        assert (table.frame[header][0], table.remarks.height) == ("5 h", 0)


def test_a_row_of_stars_takes_no_time():
    stars = "*" * 90 + " z" + "ᵃ" * 90 + "z*"
    assert lifted([stars, 1], header=stars).frame.height == 2


def test_compound_numbers_keep_their_letters():
    assert lifted(["1a", "2a", "2b"], "a At 5 bar. b After 1 h.").frame["x"][0] == "1a"
    assert lifted(["3a", "3b", 4, 5, 6], "a At 5 bar. b After 1 h.").frame["x"][0] == "3a"


def test_a_power_of_ten_among_citations_is_doubted():
    assert lifted(["10²", "12³"]).remarks.filter(severity="warning")["source_row"].to_list() == [2]
    assert lifted(["3.10⁵", "12³"]).remarks.filter(severity="warning").height == 1


@pytest.mark.parametrize(
    ("header", "bare"),
    [
        *[(h, "Yield (%)") for h in ("Yield (%)c", "Yield (%) a", "Yieldᶜ (%)", "Yield[a] (%)")],
        *[(h, "Yield (%)") for h in ("Yield* (%)", "Yield¹ (%)", "Yieldᵃ (%)ᵇ", "Yield (%)[c]")],
        ("YIELD (%)A", "YIELD (%)"),
        ("Yield（%）a", "Yield（%）"),
        ("TOF b / h-1", "TOF / h-1"),
        ("S (m² g⁻¹)ᵃ,ᵇ", "S (m² g⁻¹)"),
        *[(h, h) for h in ("R²", "E(H*)", "ΔG H*", "t [h]", "time [s]", "(CH2)n", "Area", "Ea")],
        *[(h, h) for h in ("V / cm³", "T (ᵒC)", "ΔHᵒ (kJ/mol)", "rate / mmol²", "Eᶜ")],
    ],
)
def test_marks_on_headers(header, bare):
    assert lifted([1, 2], "a At 5 bar. b After 1 h.", header).columns[1].header == bare


def test_headers_that_differ_only_in_their_marks_keep_them_and_their_unit():
    columns = lifted(["1\t2"], header="Y (%)a\tY (%)b").columns
    assert [(c.header, c.unit) for c in columns[1:3]] == [("Y (%)a", "%"), ("Y (%)b", "%")]


@pytest.mark.parametrize(
    "line",
    [
        "a At 5 bar, in a tube. b After 1 h.",
        "ᵃAt 5 bar, in a tube. ᵇ After 1 h.",
        "[a] At 5 bar, in a tube. [b] After 1 h.",
        "Notes: a) At 5 bar, in a tube.; b) After 1 h.",
    ],
)
def test_a_line_of_footnotes(line):
    assert split_footnotes(line) == {"a": "At 5 bar, in a tube.", "b": "After 1 h."}


@pytest.mark.parametrize("footer", ["a At 5 bar, 300, dry", "a,At 5 bar", "\nᵃ Dry\nᵇ Wet,,"])
def test_a_footnote_is_no_record(footer):
    table = read_bytes("a.csv", f"name,x,y\nA,1,2\nB,3,4\n{footer}\n".encode())
    assert table.rows.to_list() == [2, 3]
    assert set(table.skipped.values()) == {"is a footnote"}


@pytest.mark.parametrize(
    "last",
    [
        *("a,1,2", "a,n.a.,", "b Fe2O3,1,", "a,made by hand,2", "*OH,1,"),
        *("* + CO -> *CO,-1.2,n.a.", "x = 0.1,3,", "g C3N4 bulk powder,330,8", "(a) Pt on C,1e3,"),
    ],
)
def test_a_record_is_no_footnote(last):
    assert read_bytes("a.csv", f"name,x,y\nA,1,2\n{last}\n".encode()).frame.height == 2


def test_a_table_pasted_from_a_paper(store):
    text = (
        "Alloy\tT (°C)a\tCapacity (wt%)\nTiFe\t30\t1.8c\nLaNi5\t25\t1.4*\nMg2Ni\t300\t3.6 (3.2)\n"
        "Pd\t\t0.6 [12]\na Of the bath. b Unused. c At 5 bar.\n"
    )
    summary = store.ingest("hydrides", ("a.tsv", text.encode()))
    assert (summary.accepted, summary.skipped) == (4, 1)
    found = store.sql("SELECT temperature_c, capacity_wt_pct FROM hydrides ORDER BY source_row")
    assert found.rows() == [(30, 1.8), (25, 1.4), (300, 3.6), (None, 0.6)]
    notes = store.sql("SELECT source_row, message FROM findings WHERE severity = 'note'").rows()
    assert (2, '"1.8c" has the footnote mark c: "At 5 bar."') in notes
    assert sorted(row for row, message in notes if "Of the bath" in message) == [2, 3, 4]
    assert sorted(row for row, message in notes if "brackets" in message) == [4, 5]

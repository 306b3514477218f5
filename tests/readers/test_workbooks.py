import datetime

import openpyxl
import pytest
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

from catalode import CatalodeError
from catalode.readers import read

HEADER = ["formula", "dH", "T"]
MAY = [HEADER, ["TiFe", 28.1, 30], ["LaNi5", 30.8, 25]]
JUNE = [HEADER, ["Mg2Ni", 64.5, 300]]


@pytest.fixture
def save(tmp_path):
    def write(edit=lambda sheet: None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        edit(sheet)
        book.save(tmp_path / "runs.xlsx")
        return tmp_path / "runs.xlsx"

    return write


def test_cells_read_as_a_spreadsheet_shows_them(save):
    cells = [0.45, 45, 1e-12, "#DIV/0!", datetime.datetime(2019, 3, 5), True, "=A2*2", 0.07]

    def formats(sheet):
        sheet["A2"].number_format = sheet["A9"].number_format = "0.0%"
        sheet["A3"].number_format = '0"%"'

    table = read(save(formats, data=[["value", "n"], *([cell, 1] for cell in cells)]))
    shown = ["45%", "45", "1e-12", "#DIV/0!", "2019-03-05", "true", "=A2*2", "7%"]
    assert table.frame["value"].to_list() == shown


def test_percent_cells_of_xls(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    sheet.write(0, 0, "conversion")
    sheet.write(1, 0, 0.45, xlwt.easyxf(num_format_str="0%"))
    book.save(tmp_path / "a.xls")
    assert read(tmp_path / "a.xls").frame.rows() == [("45%",)]


def test_percent_cells_of_ods(tmp_path):
    book, sheet = OpenDocumentSpreadsheet(), Table(name="data")
    header, row = TableRow(), TableRow()
    for name in ("X", "Y"):
        header.addElement(cell := TableCell(valuetype="string"))
        cell.addElement(P(text=name))
    row.addElement(TableCell(valuetype="percentage", value=0.45, numbercolumnsrepeated=2))
    sheet.addElement(header)
    sheet.addElement(row)
    book.spreadsheet.addElement(sheet)
    book.save(tmp_path / "a.ods")
    assert read(tmp_path / "a.ods").frame.rows() == [("45%", "45%")]


def test_typed_numbers_follow_the_decimal_mark_of_text_beside_them(save):
    path = save(data=[["mixed", "typed"], ["1,5", 1.234], [1.234, 2]])
    assert read(path, decimal=",").frame.rows() == [("1,5", 1.234), ("1,2340", 2.0)]


def test_merged_headers_and_cells(save):
    def merge(sheet):
        for cells in ("A2:A3", "B2:C2", "D2:D3", "A4:A5"):
            sheet.merge_cells(cells)

    rows = [
        [],
        ["paper", "Metals", None, "T"],
        [None, "Pt", "Au"],
        ["Ann", 1, 0, 25],
        [None, 0, 2, 9],
    ]
    table = read(save(merge, data=rows))
    assert table.frame.columns == ["paper", "Pt", "Au", "T"]
    assert [column.group for column in table.columns[1:3]] == ["Metals", "Metals"]
    assert table.frame["paper"].to_list() == ["Ann", "Ann"]
    assert table.rows.to_list() == [4, 5]


@pytest.mark.parametrize("known", [(), HEADER])
def test_records_on_two_sheets_need_a_choice(save, known):
    path = save(May=MAY, June=JUNE)
    with pytest.raises(CatalodeError, match=r'"May" \(2 rows\), "June" .*--sheet'):
        read(path, known=known)
    assert read(path, sheet="june").sheet == read(path, sheet="2").sheet == "June"
    with pytest.raises(CatalodeError, match='Did you mean "June"'):
        read(path, sheet="Jnue")


@pytest.mark.parametrize("known", [(), HEADER])
def test_notes_and_filtered_copies_are_passed_over_aloud(save, known):
    path = save(Notes=[["Read me"], ["Made in May"]], May=MAY, Best=MAY[:2], Blank=[])
    for table in (read(path, known=known), read(path, sheet="May")):
        assert table.sheet == "May"
        assert 'not "Notes", "Best".' in table.notices[0]


def test_a_hidden_sheet_is_named_too(save):
    path = save(lambda sheet: setattr(sheet, "sheet_state", "hidden"), May=MAY, June=JUNE)
    assert 'not "June" (hidden).' in read(path).notices[0]


def test_several_sheets_are_one_revision(save, store):
    header = ["formula", "dH (kJ/mol)", "T (°C)"]
    path = save(May=[header, *MAY[1:]], June=[header, *JUNE[1:]], July=[header, ["Pd", 39, 25]])
    summary = store.ingest("hydrides", path, sheet=["may", "2"])
    assert (summary.accepted, summary.revision) == (3, 1)
    assert str(summary).count('read sheet "May", "June", not "July"') == 1
    assert store.sources()["sheet"].to_list() == ["May", "June"]


def test_a_stray_far_cell_is_refused_before_it_fills_the_memory(save):
    with pytest.raises(CatalodeError, match="stray cells"):
        read(save(lambda sheet: sheet.cell(1_000_000, 16_000, "x"), May=MAY))


def test_the_water_gas_shift_workbook(data):
    table = read(data / "other" / "WGS.xlsx")
    assert table.frame.shape == (4360, 84)
    assert (table.rows[0], table.columns[3].group) == (10, "Base Metal (wt %)")

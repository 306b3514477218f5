"""Every format gives the same table."""

import gzip
import json

import pandas as pd
import polars as pl
import pytest
import xlwt

from catalode import CatalodeError
from catalode.readers import read, read_bytes

HEADERS = ["formula", "T (°C)", "pressure", "remark"]
ROWS = [
    ["TiFe", 25, 1e-12, 'says "no plateau", twice'],
    ["LaNi5", -30, 0.1234567890123456, None],
    ["Mg2Ni", None, "3-5", "Müller; µm\nsecond line"],
    ["Pd", 300, 1.234, "007"],
]
RECORDS = [dict(zip(HEADERS, row, strict=True)) for row in ROWS]


def frame():
    return pd.DataFrame(ROWS, columns=HEADERS, dtype=object)


def text_frame():
    return pl.DataFrame([[c and str(c) for c in row] for row in ROWS], HEADERS, orient="row")


def write_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for down, row in enumerate([HEADERS, *ROWS]):
        for across, cell in enumerate(row):
            sheet.write(down, across, cell)
    book.save(path)


WRITERS = {
    "a.csv": lambda path: frame().to_csv(path, index=False),
    "windows.CSV": lambda path: frame().to_csv(
        path, index=False, sep=";", encoding="cp1252", lineterminator="\r\n"
    ),
    "mac.csv": lambda path: frame().to_csv(path, index=False, lineterminator="\r", quoting=1),
    "bom.csv": lambda path: frame().to_csv(path, index=False, encoding="utf-8-sig", quoting=1),
    "a.tsv": lambda path: frame().to_csv(path, index=False, sep="\t"),
    "utf16.txt": lambda path: frame().to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "a.csv.gz": lambda path: frame().to_csv(path, index=False),
    "a.csv.zip": lambda path: frame().to_csv(path, index=False),
    "a.xlsx": lambda path: frame().to_excel(path, index=False, engine="xlsxwriter"),
    "a.ods": lambda path: frame().to_excel(path, index=False, engine="odf"),
    "a.xls": write_xls,
    "a.json": lambda path: path.write_text(json.dumps(RECORDS, indent=1)),
    "wrapped.json": lambda path: path.write_text(json.dumps({"count": 4, "data": RECORDS})),
    "lists.json": lambda path: path.write_text(json.dumps(frame().to_dict("list"))),
    "columns.json": lambda path: path.write_text(json.dumps(frame().to_dict())),
    "index.json": lambda path: path.write_text(json.dumps(frame().to_dict("index"))),
    "split.json": lambda path: path.write_text(json.dumps(frame().to_dict("split"))),
    "a.jsonl": lambda path: path.write_text("\n" + "\n".join(map(json.dumps, RECORDS))),
    "a.json.gz": lambda path: path.write_bytes(gzip.compress(json.dumps(RECORDS).encode())),
    "a.parquet": lambda path: text_frame().write_parquet(path),
}
FRAMES = {"pandas": frame, "polars": text_frame, "lazy": lambda: text_frame().lazy()}


@pytest.fixture(params=[*WRITERS, *FRAMES])
def source(request, tmp_path):
    if request.param in FRAMES:
        return FRAMES[request.param]()
    WRITERS[request.param](tmp_path / request.param)
    return tmp_path / request.param


def test_every_cell_is_read_exactly(source):
    table = read(source)
    assert [column.header for column in table.columns] == table.frame.columns == HEADERS
    for expected_row, row in zip(ROWS, table.frame.rows(), strict=True):
        for expected, cell in zip(expected_row, row, strict=True):
            assert (float(cell) if isinstance(expected, int | float) else cell) == expected
    assert table.rows.to_list() == [2, 3, 4, 5]
    assert not table.skipped


def test_kept_bytes_give_the_same_table(source):
    table = read(source)
    again = read_bytes(table.name, table.content, sheet=table.sheet)
    assert again.frame.equals(table.frame)
    assert again.content == table.content == read(source).content


@pytest.mark.parametrize("name", [n for n in WRITERS if not n.lower().endswith(("sv", "txt"))])
def test_a_cut_off_file_is_refused_by_name(name, tmp_path):
    WRITERS[name](tmp_path / name)
    content = (tmp_path / name).read_bytes()
    with pytest.raises(CatalodeError, match=name):
        read_bytes(name, content[: len(content) // 2 - 3])


@pytest.mark.parametrize("name", WRITERS)
def test_an_empty_file_is_refused(name):
    with pytest.raises(CatalodeError, match="is empty"):
        read_bytes(name, b"")


def test_typed_frame_columns_lose_nothing():
    table = read(
        pl.DataFrame(
            {
                "single": pl.Series([0.1, float("nan")], dtype=pl.Float32),
                "id": pl.Series([2**64 - 1, 1], dtype=pl.UInt64),
                "day": pl.Series(["2024-03-05", None]).str.to_datetime(),
                "amounts": [{"Mo": 0.7}, None],
            }
        )
    )
    assert table.frame.row(0) == (0.1, str(2**64 - 1), "2024-03-05", '{"Mo": 0.7}')
    assert table.frame.row(1) == (None, "1", None, None)


def test_a_named_pandas_index_is_a_column():
    assert read(frame().set_index("formula")).frame.columns == HEADERS


@pytest.mark.parametrize(
    ("source", "cause"), [([1, 2], "not a list"), ("absent.csv", "Cannot read absent.csv")]
)
def test_what_is_no_source_is_refused(source, cause):
    with pytest.raises(CatalodeError, match=cause):
        read(source)

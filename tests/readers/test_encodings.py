"""From bytes to text."""

import gzip

import pytest

from catalode import CatalodeError
from catalode.readers import read, read_bytes

WESTERN = ["25 °C", "5 µmol/g", "Müller", "3 m²/g ± 1", "Sánchez–Pérez", "Lee’s “best”", "3 Å"]
CHINESE = ["300℃", "王伟 2019", "储氢合金的测试", "α-Fe2O3（商用）", "Al2O3·H2O", "25 °C"]
CASES = [
    *((text, "cp1252") for text in WESTERN),
    *((text, "gbk") for text in CHINESE),
    *(
        (text, e)
        for text in {*WESTERN, *CHINESE, "γ ≥ 3"}
        for e in ("utf-8", "utf-8-sig", "utf-16")
    ),
]


@pytest.mark.parametrize("plain_rows", [0, 300])
def test_one_cell_with_symbols_settles_the_encoding(plain_rows):
    for text, encoding in CASES:
        content = "Alloy,note\n" + "LaNi5,none given\n" * plain_rows + f"TiFe,{text}\n"
        table = read_bytes("a.csv", content.encode(encoding), header_row=1)
        assert table.frame.row(-1) == ("TiFe", text), encoding
        assert (table.encoding is None) == encoding.startswith("utf-8")


@pytest.mark.parametrize(
    ("path", "encoding"),
    [
        ("zif_orr/database_unfilled.csv", "gb18030"),
        ("pem_electrolyser/database_unfilled_CD.csv", "gb18030"),
        ("acid_oer_literature/OER_activity.csv", "gb18030"),
        ("perovskite_co2_photo/perovskite_full.csv", "cp1252"),
    ],
)
def test_public_tables(data, path, encoding):
    assert read(data.parent / "tables" / path).encoding == encoding


def test_the_summary_names_an_encoding_that_is_not_utf_8(store):
    content = gzip.compress("Alloy,reference\nTiFe,王伟 2019\n".encode("gbk"))
    summary = store.ingest("hydrides", ("a.csv.gz", content))
    assert "a.csv.gz was read as gb18030" in str(summary)
    assert "encoding" not in summary.mappings[0]
    assert store.sql("SELECT reference FROM hydrides").item() == "王伟 2019"
    plain = store.ingest("hydrides", ("b.csv", "Alloy,reference\nLaNi5,Müller\n".encode()))
    assert "was read as" not in str(plain)


def test_any_other_encoding_can_be_named(store):
    content = "Alloy,reference\nZrV2,Dvořák\n".encode("cp1250")
    summary = store.ingest("hydrides", ("a.csv", content), encoding="Windows-1250")
    assert "read as cp1250" in str(summary)
    assert store.sql("SELECT reference FROM hydrides").item() == "Dvořák"


@pytest.mark.parametrize("encoding", ["klingon", "hex", "rot13"])
def test_an_unknown_encoding_is_refused(encoding):
    with pytest.raises(CatalodeError, match="There is no encoding"):
        read_bytes("a.csv", b"a,b\n1,2\n", encoding=encoding)


def test_bytes_that_do_not_fit_are_refused_with_their_line():
    with pytest.raises(CatalodeError, match="line 3 is not text in utf-8"):
        read_bytes("a.csv", b"a,b\n1,2\nM\xfcller,3\n", encoding="utf8")


def test_a_header_that_was_garbled_earlier_is_named(store):
    summary = store.ingest("hydrides", ("a.csv", "Alloy,Î”H (kJ/mol)\nTiCo,54\n".encode()))
    assert 'Retype it as "ΔH (kJ/mol)"' in str(summary)

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalode import CatalodeError
from catalode.readers import read, read_bytes
from catalode.readers.tables import large_csv
from catalode.util import limits

HEADER = "formula,dH,T\n"
BODY = "TiFe,28.1,30\nLaNi5,30.8,25\nMg2Ni,64.5,300\n"
ROWS = [tuple(line.split(",")) for line in BODY.splitlines()]


def table_of(text, name="a.csv", **options):
    return read_bytes(name, text.encode(), **options)


def errors(table):
    return table.remarks.filter(severity="error").select("source_row", "cause").rows()


@pytest.mark.parametrize("known", [(), ("Formula", "dH")])
@pytest.mark.parametrize(
    ("text", "first_row"),
    [
        ("Hydrides of May\n\n" + HEADER + BODY, 4),
        ("Hydrides of May,,\n,,\n" + HEADER + BODY, 4),
        ("# Exported: 5 May, 2024\n# By: us, them, all\n" + HEADER + BODY, 4),
        ("Operator:,Ann\nDate:,2024-05-05\n" + HEADER + BODY, 4),
        ("Operator,Ann\n\n" + HEADER + BODY, 4),
        ("sep=;\n" + (HEADER + BODY).replace(",", ";"), 3),
        ("Alloy,Values,\n" + HEADER + BODY, 3),
        (HEADER + ",kJ/mol,°C\n" + BODY, 3),
        (HEADER + "\nname,kJ/mol,K\n" + BODY, 4),
        (HEADER + BODY + "\nData from Smith (2020)\nn = 3\n", 2),
        (HEADER + "-,[kJ/mol],(K)\n" + BODY, 3),
        ((HEADER + BODY).replace(",", "\xa0, ").replace("\n", " \n"), 2),
        ((HEADER + BODY).replace("\n", ",\n") + ",,,\n\n", 2),
        ("\n" + "".join(f",{line}\n" for line in (HEADER + BODY).splitlines()), 3),
        (HEADER + BODY.replace("TiFe,28.1,", '"TiFe" , "28.1",'), 2),
    ],
)
def test_layout_does_not_change_the_records(text, first_row, known):
    table = table_of(text, known=known)
    assert table.frame.columns == ["formula", "dH", "T"]
    assert table.frame.rows() == ROWS
    assert table.rows[0] == first_row


@pytest.mark.parametrize(
    "text",
    [
        "formula dH (kJ/mol) T\n" + BODY.replace(",", " "),
        "formula   dH (kJ/mol)   T\n" + BODY.replace(",", "    "),
        "| formula | dH (kJ/mol) | T |\n|---|--:|---|\n"
        + "".join(f"| {' | '.join(row)} |\n" for row in ROWS),
    ],
)
def test_text_tables(text):
    table = table_of(text, "a.txt")
    assert (table.frame.columns, table.frame.rows()) == (["formula", "dH (kJ/mol)", "T"], ROWS)


def test_a_gap_in_a_text_table_never_shifts_a_value():
    table = table_of((HEADER + BODY).replace(",", "  ") + "Pd        25\n", "a.txt")
    assert table.frame.head(3).rows() == ROWS
    assert errors(table) == [(5, "too few cells")]


def test_units_and_groups_stay_with_their_columns():
    table = table_of(",Calcination,,Reaction,\nname,T,time,T,P\n,K,h,°C,bar\nA,773,4,250,1\n")
    assert [(c.header, c.unit, c.group) for c in table.columns[1:]] == [
        ("Calcination T", "K", "Calcination"),
        ("time", "h", "Calcination"),
        ("Reaction T", "°C", "Reaction"),
        ("P", "bar", "Reaction"),
    ]


@pytest.mark.parametrize("row", ["K,n/a,RT", "Pd,high,low", "Pd,,", "none,-,-", "Pd,3-5,5-Mar"])
def test_a_first_record_with_no_numbers_is_not_taken_for_a_header(row):
    table = table_of(f"{HEADER}{row}\n{BODY}")
    assert table.frame.columns == ["formula", "dH", "T"]
    assert table.rows.to_list() == [2, 3, 4, 5]


def test_rows_with_no_record_are_listed_with_their_reason():
    table = table_of(
        f"{HEADER}{BODY}\n{HEADER}Pd\nV,1,5,2\n# checked, twice\nTotal,123.4,355\n"
        "* measured on cooling\n//,,\n"
    )
    assert table.rows.to_list() == [2, 3, 4, 7, 8]
    assert table.skipped == {
        6: "repeats the header",
        9: "is a note",
        10: "is a total of other rows",
        11: "is a footnote",
        12: "holds only punctuation",
    }


def test_a_units_row_of_dashes_is_no_record():
    assert table_of(f"{HEADER},-,-\n{BODY * 2}").frame.rows() == ROWS * 2


def test_an_overlong_row_far_down_costs_no_other_row():
    table = table_of(f"{HEADER}{BODY * 200}V,1,5,2\n{BODY}")
    assert table.frame.rows() == [*ROWS * 200, ("V", "1", "5 | 2"), *ROWS]
    assert errors(table) == [(602, "too many cells")]


def test_a_note_with_many_commas_is_no_overlong_row():
    table = table_of(f"{HEADER}{BODY}# one, two, three, four\n{BODY}Note: a, b, c, and d\n")
    assert (table.frame.rows(), errors(table)) == (ROWS * 2, [])


def test_the_most_columns_can_be_read():
    headers = [f"c{n}" for n in range(limits.COLUMNS)]
    table = table_of(",".join(headers) + ("\nTiFe" + ",1*" * (limits.COLUMNS - 1)) * 2)
    assert table.frame.columns == headers


@pytest.mark.parametrize(
    ("text", "headers"),
    [
        ("name,Area,T\n,H2 peak,Kelvins\nA,1,2\n", ["name", "Area H2 peak", "T Kelvins"]),
        ("Lab,Smith,Project,X\nname,dH,T,P\nA,1,2,3\n", ["name", "dH", "T", "P"]),
        ("2-theta,1st run,3rd\n1,2,3\n", ["2-theta", "1st run", "3rd"]),
    ],
)
def test_unusual_headers(text, headers):
    assert table_of(text).frame.columns == headers


def test_repeated_and_empty_headers_keep_their_cells():
    assert table_of(",T,T\n1,2,3\n").frame.columns == ["column A", "T", "T #2"]


def test_semicolons_win_over_decimal_commas():
    assert table_of("T, K;P, bar\n1,5;2,5\n3,5;4,5\n").frame.row(0) == ("1,5", "2,5")
    titled = table_of("Enthalpies, in kJ\nformula;dH\n" + "TiFe;1,5\n" * 30)
    assert titled.frame.columns == ["formula", "dH"]


@pytest.mark.parametrize("mark", "|;")
def test_a_mark_inside_every_record_is_no_separator(mark):
    rows = [(name, "1.5", f"TiFe {mark} 2.5 {mark} Pd") for name in ("Mg", "Ti", "V")]
    text = "formula,value,nearest\n" + "".join(",".join(row) + "\n" for row in rows)
    assert table_of(text).frame.rows() == table_of(f"Best alloys\n{text}").frame.rows() == rows


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_one_column_is_not_split(name):
    cells = ["TiFe", "Ti1.3Fe + 6 wt.% Mm", "Mg2Ni (M)", "(Ti,Zr)Mn2"]
    assert table_of("\n".join(["formula", *cells]), name).frame["formula"].to_list() == cells


def test_numbers_can_be_headers():
    text = "catalyst,150,200,250\nA,5,20,60\nB,7,30,80\n"
    for options in ({"known": ["catalyst"]}, {"header_row": 1}):
        assert table_of(text, **options).frame.columns == ["catalyst", "150", "200", "250"]
    assert table_of("catalyst,150 °C,200 °C\nA,5,20\n").frame.rows() == [("A", "5", "20")]


def test_a_file_with_no_header_needs_the_option():
    with pytest.raises(CatalodeError, match="--header-row"):
        table_of(BODY)
    assert table_of(BODY, header_row=0).frame.rows() == ROWS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + 'TiFe,"28.1,30\n' + BODY, "row 2: a quotation mark"),
        (HEADER + BODY.replace(".", ","), "row 2 has more cells"),
    ],
)
def test_cells_that_cannot_be_told_apart_are_refused(text, cause):
    with pytest.raises(CatalodeError, match=cause):
        table_of(text)


@pytest.mark.parametrize("last", ["Pd,x", '"Pd" , "x" '])
def test_a_quoted_cell_keeps_its_spaces(last):
    table = table_of(f'formula,notes\nTiFe, "the ""best"" , so far"\nV,"a ""b"" \nc"\n{last}\n')
    assert table.frame["notes"].to_list() == ['the "best" , so far', 'a "b" \nc', "x"]


def test_inch_marks_are_not_quotes():
    table = table_of(HEADER + '2" disc,1,2\n3" disc,3,4\n')
    assert table.frame["formula"].to_list() == ['2" disc', '3" disc']


@given(
    st.lists(st.text('ab1,;"\t\n é±', max_size=8).map(lambda text: f"x{text}x"), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_any_text_comes_back(texts, separator, encoding):
    stream = io.StringIO()
    rows = [(str(number), text) for number, text in enumerate(texts)]
    csv.writer(stream, delimiter=separator).writerows([("run", "remark"), *rows])
    assert read_bytes("a.csv", stream.getvalue().encode(encoding)).frame.rows() == rows


@given(st.text('aT1.,;"\t\n\r #-*', max_size=40), st.sampled_from(["a.csv", "a.txt"]))
def test_any_text_gives_a_table_or_a_message(text, name):
    try:
        table = table_of(text, name)
    except CatalodeError as error:
        assert name in str(error)
    else:
        assert table.frame.height == len(table.rows)


def test_the_hydpark_export_is_all_accounted_for(data):
    table = read(data / "hydrides" / "Sandia_Hydride_Database_final.csv")
    assert table.rows.to_list() == list(range(2, 2724))
    assert list(table.skipped) == [2724]


def test_a_second_table_in_another_order_is_refused():
    with pytest.raises(CatalodeError, match="row 6 starts another table"):
        table_of(f"{HEADER}{BODY}\nformula,T,dH\nPd,25,39\n")


def test_records_above_the_known_header_are_listed():
    table = table_of(f"gas,flow,purity\nH2,50,99\n\n{HEADER}{BODY}", known=["formula", "dH"])
    assert (table.frame.rows(), table.skipped) == (ROWS, {2: "stands above the header"})


@pytest.mark.parametrize(("last", "value"), [("1e-12", 1e-12), ("3-5", "3-5")])
def test_a_large_file_gives_number_fields_as_numbers_if_all_are(monkeypatch, last, value):
    monkeypatch.setattr(large_csv, "LARGE_BYTES", 0)
    table = table_of(f'"A\ntitle"\n\n{HEADER}{BODY * 200}\nPd,{last},007\n', numbers=["dH"])
    assert (table.rows[-1], table.frame.row(-1)) == (605, ("Pd", value, "007"))
    assert table.frame.height == 601

"""Tables in JATS, Elsevier's XML, HTML, docx and pasted text."""

import io
import zipfile

import pytest

from catalode import CatalodeError
from catalode.readers.articles import read_article
from catalode.readers.articles.article import Citation
from catalode.readers.raw_file import RawFile

ROWS = [
    ["Catalyst", "Rate (μmol g⁻¹)", ""],
    ["", "UV", "Visible"],
    ["TiO2", "1.2 × 10⁴", "7ᵃ"],
    ["", "−3 ± 1", "12; 345"],
]
CITATION = Citation("10.1000/abc", "Water on TiO2", ["Roe, Jo"], 2020, "Made-up Letters")
TABLE = """<table><thead><tr><th rowspan="2">Catalyst</th>
<th colspan="2">Rate (μmol g<sup>−1</sup>)</th></tr><tr><th>UV</th><th>Visible</th></tr></thead>
<tbody><tr><td rowspan="9">TiO<sub>2</sub></td><td>1.2 × 10<sup>4</sup></td><td>7<sup>a</sup></td>
</tr><tr><td>&minus;3 &plusmn; 1</td><td>12<br/>345</td></tr></tbody></table>"""
JATS = f"""<!DOCTYPE article SYSTEM "absent.dtd"><article><front>
<journal-meta><journal-title>Made-up Letters</journal-title></journal-meta><article-meta>
<article-id pub-id-type="doi">10.1000/abc</article-id>
<title-group><article-title>Water on TiO<sub>2</sub></article-title></title-group>
<contrib-group><contrib contrib-type="author"><name><surname>Roe</surname>
<given-names>Jo</given-names></name></contrib><contrib contrib-type="editor"><name>
<surname>Poe</surname></name></contrib></contrib-group><pub-date><year>2020</year></pub-date>
</article-meta></front><body><table-wrap><label>Table 2.</label><caption><p>Rates</p></caption>
{TABLE}<table-wrap-foot><fn><label>a</label><p>After 1 h.</p></fn></table-wrap-foot></table-wrap>
</body></article>"""
ELSEVIER = """<full-text-retrieval-response xmlns:ce="ce" xmlns:p="prism" xmlns:m="mml"><coredata>
<p:doi>10.1000/abc</p:doi><p:coverDate>2020-05-01</p:coverDate>
<p:publicationName>Made-up Letters</p:publicationName></coredata>
<ce:table><ce:label>Table 2</ce:label>
<ce:caption><ce:simple-para>Rates</ce:simple-para></ce:caption>
<tgroup><colspec colname="a"/><colspec colname="b"/><colspec colname="c"/><thead>
<row><entry morerows="1">Catalyst</entry>
<entry namest="b" nameend="c">Rate (μmol g<ce:sup>−1</ce:sup>)</entry></row>
<row><entry>UV</entry><entry>Visible</entry></row></thead><tbody>
<row><entry morerows="1"><ce:italic>TiO</ce:italic>
  <ce:inf>2</ce:inf></entry>
<entry>1.2 × <m:math><m:msup><m:mn>10</m:mn><m:mn>4</m:mn></m:msup></m:math></entry>
<entry>7<ce:cross-ref><ce:sup>a</ce:sup></ce:cross-ref></entry></row>
<row><entry colname="b">−3<ce:hsp/>± 1</entry><entry>12<ce:br/>345</entry></row></tbody></tgroup>
<ce:table-footnote><ce:label>a</ce:label><ce:note-para>After 1 h.</ce:note-para></ce:table-footnote>
</ce:table><head><ce:title>Water on TiO<ce:inf>2</ce:inf></ce:title><ce:author>
<ce:given-name>Jo</ce:given-name><ce:surname>Roe</ce:surname></ce:author></head>
</full-text-retrieval-response>"""
HTML = f"""<!DOCTYPE html><html><head><meta name="citation_doi" content="10.1000/abc">
<meta name="citation_title" content="Water on TiO2"><meta name="citation_author" content="Roe, Jo">
<meta name="citation_date" content="2020/05/01">
<meta name="citation_journal_title" content="Made-up Letters"></head><body>
<table><tr><td>Home<td>Search<tr><td>Help<td>Log in</table>
<div><h3>Table 2</h3><div>Rates<script>let x</script></div><div><div>{TABLE}</div></div>
<div class="table-footnotes"><p><sup>a</sup> After 1 h.</p></div></div>
<p>Prose.</p></body></html>"""


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def cell(*runs, settings=""):
    return f"<w:tc><w:tcPr>{settings}</w:tcPr><w:p>{''.join(runs)}</w:p></w:tc>"


def docx():
    up, down = (f'<w:vertAlign w:val="{way}script"/>' for way in ("super", "sub"))
    start, goes_on = '<w:vMerge w:val="restart"/>', cell(settings="<w:vMerge/>")
    micro = '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>'
    rate = run("Rate (") + micro + run("mol g") + run("-1", up) + run(")")
    tracked = f"<w:del><w:r><w:delText>9</w:delText></w:r></w:del><w:ins>{run('−3 ± 1')}</w:ins>"
    rows = [
        cell(run("Catalyst"), settings=start) + cell(rate, settings='<w:gridSpan w:val="2"/>'),
        goes_on + cell(run("UV")) + cell(run("Visible"), run("draft", "<w:vanish/>")),
        cell(run("TiO"), run("2", down), settings=start)
        + cell(run("1.2 × 10"), run("4", up))
        + cell(run("7"), run("a", up)),
        goes_on + cell(tracked) + cell(run("12"), "</w:p><w:p>", run("345")),
    ]
    table = f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>"
    note = f"<w:p>{run('a', up)}{run(' After 1 h.')}</w:p><w:p>{run('Prose.')}</w:p>"
    body = f"<w:p>{run('Table 2. Rates')}</w:p>{table}{note}"
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(
            "word/document.xml", f'<w:document xmlns:w="w"><w:body>{body}</w:body></w:document>'
        )
    return packed.getvalue()


def article(name, content):
    return read_article(RawFile(name, content.encode() if isinstance(content, str) else content))


@pytest.mark.parametrize(
    ("name", "content"),
    [("jats.xml", JATS), ("elsevier.xml", ELSEVIER), ("page.html", HTML), ("si.docx", docx())],
    ids=["jats", "elsevier", "html", "docx"],
)
def test_every_format_gives_the_same_table(name, content):
    found = article(name, content)
    table = found.table()
    assert (table.label, table.caption, table.footnotes) == ("Table 2", "Rates", ["ᵃ After 1 h."])
    assert table.rows == ROWS
    assert {(c.text, c.rows, c.columns) for c in table.cells if c.rows * c.columns > 1} == {
        ("Catalyst", 2, 1),
        ("Rate (μmol g⁻¹)", 1, 2),
        ("TiO2", 2, 1),
    }
    assert found.citation == (Citation() if name == "si.docx" else CITATION)


def test_entities_are_never_followed(tmp_path):
    (tmp_path / "other.txt").write_text("42")
    declared = f'<!ENTITY far SYSTEM "{(tmp_path / "other.txt").as_uri()}"><!ENTITY near "43">'
    rows = "<tr><td>A</td><td>B</td></tr><tr><td>&far;</td><td>&near;</td></tr>"
    content = f"<!DOCTYPE article [{declared}]><article><table>{rows}</table></article>"
    table = article("a.xml", content).table()
    assert table.rows[1] == ["\ufffd", "\ufffd"]
    assert len(table.unsure) == 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xml", JATS[:900], "a.xml is damaged XML"),
        ("a.docx", docx()[:200], "a.docx cannot be unpacked"),
        (
            "a.docx",
            b"\xd0\xcf\x11\xe0" + bytes(600),
            "a.docx is encrypted, damaged or in Word's old",
        ),
        ("a.html", '<table><tr><td colspan="999999">1</td></tr></table>', "2,000 columns"),
        ("a.html", "<html><p>Sign in to read this.</p></html>", "a.html holds no table"),
        ("a.parquet", b"PAR1" + bytes(100), "a.parquet is no article"),
    ],
    ids=range(6),
)
def test_files_that_cannot_be_read_are_refused_by_name(name, content, cause):
    with pytest.raises(CatalodeError, match=cause):
        article(name, content).table()


def test_a_table_is_chosen_by_label_number_or_place():
    wraps = (
        f"<table-wrap><label>{label}</label></table-wrap>" for label in ("Table 1", "Table S1")
    )
    found = article("a.xml", f"<article>{''.join(wraps)}</article>")
    chosen = [found.table(name).label for name in (1, "table 1", "s1", "TABLE S-1", "#2")]
    assert chosen == ["Table 1"] * 2 + ["Table S1"] * 3
    found.tables.reverse()
    assert [found.table(name).label for name in ("1", "#1")] == ["Table 1", "Table S1"]
    found.tables.reverse()
    for name, fault in ((None, "has 2 tables"), (3, 'has no table "3"')):
        with pytest.raises(
            CatalodeError, match=f"{fault}. Choose with --table from: Table 1, Table S1"
        ):
            found.table(name)


def test_text_pasted_from_a_pdf_viewer():
    table = article(
        "stdin",
        "Table 2 Made-up results\nat 1 bar\nCatalyst SBET (m2 g−1) Time CO2 conversion (%) Ref.\n"
        "10Ni/Al2O3 152 30 min 41.2 ± 0.3 [12]\n5 wt% Ru/TiO2 48 45 min < 0.5 This work\n"
        "Ni/ZrO2 – 20 min 55.0 (52.1) [14]\nNi/SiO2 310 [15]\na From 3 runs.\n",
    ).table()
    assert (table.caption, table.footnotes) == ("Made-up results at 1 bar", ["a From 3 runs."])
    assert table.rows[:4] == [
        ["Catalyst", "SBET (m2 g−1)", "Time", "CO2 conversion (%)", "Ref."],
        ["10Ni/Al2O3", "152", "30 min", "41.2 ± 0.3", "[12]"],
        ["5 wt% Ru/TiO2", "48", "45 min", "< 0.5", "This work"],
        ["Ni/ZrO2", "–", "20 min", "55.0 (52.1)", "[14]"],
    ]
    assert [cell.text for cell in table.cells if cell.unusable] == ["Ni/SiO2 310 [15]"]


def test_pasted_columns_of_words_follow_the_header():
    table = article("stdin", "Metal Support Yield\nPt TiO2 12\nPd CeO2 15\n").table()
    assert table.rows == [["Metal", "Support", "Yield"], ["Pt", "TiO2", "12"], ["Pd", "CeO2", "15"]]


def test_pasted_text_with_tabs_keeps_its_empty_cells():
    table = article("stdin", "Table 1\tResults\nMetal\tT\tYield\nPt\t\t12\n").table()
    assert (table.label, table.rows) == ("Table 1", [["Metal", "T", "Yield"], ["Pt", "", "12"]])


def small_table(cells):
    rows = "".join(f"<tr><td>A</td><td>{each}</td></tr>" for each in cells)
    return f"<table><thead><tr><th>Sample</th><th>Rate</th></tr></thead>{rows}</table>"


@pytest.mark.parametrize(
    ("name", "marked_up", "text"),
    [
        ("a.xml", '12<xref ref-type="bibr">34</xref>', "12 [34]"),
        ("a.xml", "<math><mn>2</mn><msqrt><mn>3</mn></msqrt></math>", "2√(3)"),
        ("a.xml", "<math><mn>2</mn><mfenced><mn>3</mn></mfenced></math>", "2(3)"),
        ("a.xml", "<math><mn>1</mn><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "1 1/2"),
        ("a.xml", "3&nbsp;&plusmn; 1 &lt; &amp;lt;", "3 ± 1 < &lt;"),
        ("a.html", '12<a href="#note">1</a>', "12 [1]"),
        ("a.html", '[<a href="#b1">1</a>,<a href="#b2">2</a>]', "[1,2]"),
        ("a.html", "<s>3</s>4", "4"),
        ("a.html", '6<span class="sr-only">2</span>', "6"),
    ],
)
def test_digits_of_different_elements_never_make_one_number(name, marked_up, text):
    assert article(name, small_table([marked_up])).table().rows[1] == ["A", text]


def test_a_cell_may_span_all_further_rows():
    rows = '<tr><td rowspan="0">Pt</td><td>3</td></tr><tr><td>4</td></tr>'
    table = article("a.html", f"<table><tr><th>Sample</th><th>T</th></tr>{rows}</table>").table()
    assert table.rows[1:] == [["Pt", "3"], ["", "4"]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", f'\n<?xml version="1.0"?>{small_table("7")}'),
        ("a.xml", small_table("7").encode("utf-16")),
        ("a.html", small_table("7").encode("utf-16")),
    ],
    ids=["empty line", "xml in utf-16", "html in utf-16"],
)
def test_markup_as_editors_save_it(name, content):
    assert article(name, content).table().rows == [["Sample", "Rate"], ["A", "7"]]


def test_a_row_of_words_is_no_second_header_where_samples_are_columns():
    text = "Table 1\nProperty\tA\tB\nArea (m2/g)\t12\t14\nPhase\tB\tA\nSize (nm)\t3\t4\n"
    assert not article("a.txt", text).table().unsure

"""A workbook's sheet of numbered references, and the column of records that cites them."""

from __future__ import annotations

import re
from dataclasses import replace

import polars as pl

from catalode.readers.notation.missing import as_text
from catalode.readers.raw_file import loose
from catalode.readers.table import Citations, Column, Table

COLUMNS = 15
"""A wider sheet is no list of references."""
_ABOUT = re.compile(
    r"^refs?(?:no|nr|id|num.*)?$|reference|publication|paper|literature|biblio|cit[ae]|source"
)
_HEADERS = {
    "doi": r"doi.*",
    "authors": r"(?:first)?authors?(?:names?)?",
    "title": r"(?:article|paper|publication)?title",
    "journal": r"journal(?:name)?|sourcetitle",
    "volume": r"vol(?:ume)?",
    "pages": r"pages?",
    "year": r"(?:publication)?year(?:ofpublication)?",
    "reference": r"(?:full)?(?:ref|reference|citation|source|publication|paper)s?",
}
_NUMBERED = re.compile(r"(?i)(?:ref\.? ?)?[\[(]?(\d{1,6})[\])]?\.?(?:\s+(\S.*))?", re.DOTALL)
_CITING = re.compile(r"(?i)(?:refs?\.? ?)?[\[(]?\d+(?:\]? ?[-–,;] ?\[?\d+)*[\])]?")
_DOI = r"(10\.\d{4,9}/\S*[^\s.,;])"
_ENOUGH, _LONGEST_RANGE = 0.8, 50


def with_references(table: Table, sheet: str, grid: pl.DataFrame) -> Table | None:
    """`table` with the publications of the sheet, if it lists those that a column cites."""
    listed = _read_list(sheet, grid)
    if listed is None:
        return None
    label, papers = listed
    named = [c for c in table.columns if loose(c.header) == label or _ABOUT.search(loose(c.header))]
    for column in sorted(named, key=lambda column: loose(column.header) != label):
        if cited := _cited(as_text(table.frame[column.header]), papers):
            frame = papers.drop("number", "row")
            columns = [Column(header, position) for position, header in enumerate(frame.columns)]
            related = Table(table.name, table.content, frame, papers["row"], columns, sheet)
            notice = (
                f'{table.name}: sheet "{sheet}" lists {frame.height:,} publications, which '
                f'column "{column.header}" of "{table.sheet}" cites by number.'
            )
            cells = as_text(table.frame[column.header]).drop_nulls().unique(maintain_order=True)
            if lost := [cell for cell in cells if cell not in cited and _CITING.fullmatch(cell)]:
                notice += (
                    f" Not listed, or listed twice, and so kept as numbers: {', '.join(lost[:9])}."
                )
            return replace(
                table,
                related={"publications": related},
                citations=Citations(column.header, cited),
                notices=[*table.notices, notice],
            )
    return None


def _read_list(sheet: str, grid: pl.DataFrame) -> tuple[str, pl.DataFrame] | None:
    """The header over the numbers, and each paper's `number`, `row` and fields."""
    grid = grid.select(cells for cells in grid if cells.count())
    rows = {number: row for number, row in enumerate(grid.iter_rows(), 1) if any(row)}
    numbered = {n: found for n, row in rows.items() if (found := _NUMBERED.fullmatch(row[0] or ""))}
    if not numbered or len({found[1] for found in numbered.values()}) < _ENOUGH * len(numbered):
        return None
    above = [row for n, row in rows.items() if n < min(numbered)]
    headers = [loose(cell or "") for cell in above[-1]] if above else [""]
    places = {
        name: at
        for name, pattern in _HEADERS.items()
        for at in reversed(range(1, len(headers)))
        if re.fullmatch(pattern, headers[at])
    }
    if not (places.keys() - {"year", "volume", "pages"} or _ABOUT.search(loose(sheet))):
        return None
    papers = []
    for row in (n for n in rows if n in numbered or (places and n > min(numbered))):
        number, text = numbered[row].groups() if row in numbered else (None, rows[row][0])
        paper = {name: rows[row][at] for name, at in places.items()}
        written = ", ".join(filter(None, (text, *rows[row][1:])))
        if any(map(str.isalpha, written)) or paper.get("doi"):
            paper["reference"] = " ".join((paper.get("reference") or written).split())
            if authors := paper.get("authors"):
                paper["authors"] = _with_ands(authors)
            papers.append({"number": number and str(int(number)), "row": row, **paper})
    if not papers:
        return None
    frame = pl.DataFrame(papers, dict.fromkeys(papers[0], pl.String) | {"row": pl.Int64})
    doi = pl.coalesce(pl.col(n).str.extract(_DOI) for n in ("doi", "reference") if n in frame)
    return headers[0] or "#", frame.with_columns(doi=doi)


def _with_ands(authors: str) -> str:
    """As BibTeX parts them. Initials after a comma, as in `Lee, A.`, belong to the name before."""
    if ";" in authors or re.fullmatch(r"[^\s,.]+, [^,]+(?: and [^,]+, [^,]+)*", authors):
        parts = re.split(r";|&|\band\b", authors)
    else:
        parts = re.split(r",(?! ?(?:[A-Z]\.?[ -]?){1,3}(?:[,&]|and\b|$))|&|\band\b", authors)
    return " and ".join(filter(None, (part.strip(" ,") for part in parts)))


def _cited(cells: pl.Series, papers: pl.DataFrame) -> dict[str, tuple[str, str | None]]:
    """Each distinct cell's reference and DOI, if nearly all that cite by number are listed."""
    papers = papers.unique(["number", "reference"]).unique("number", keep="none")
    listed = {n: paper for n, *paper in papers.select("number", "reference", "doi").iter_rows()}
    distinct = cells.drop_nulls().unique()
    citing = {text: _numbers(text) for text in distinct if _CITING.fullmatch(text)}
    cited = {
        text: ("; ".join(listed[n][0] for n in numbers), listed[numbers[0]][1])
        for text, numbers in citing.items()
        if set(numbers) <= listed.keys()
    }
    return cited if len(cited) >= max(_ENOUGH * len(citing), len(distinct) / 2) else {}


def _numbers(cell: str) -> list[str]:
    """Those that a cell cites: `1-3, 7` cites four."""
    numbers: list[str] = []
    for first, last in re.findall(r"0*(\d{1,6})(?:\]? ?[-–] ?\[?(\d{1,6}))?", cell):
        span = range(int(first), int(last or first) + 1)
        numbers += map(str, span) if 0 < len(span) <= _LONGEST_RANGE else [f"{first}-{last}"]
    return numbers

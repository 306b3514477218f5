"""The 54 tables of twelve open articles from seven publishers, read from their PDFs.

The right answer is the same article's JATS file. The unit is a pair of filled cells that stand side
by side in a row, compared by their letters, digits, points and minus signs. Time is CPU time,
imports aside, and the best of three. Catalode reads each whole article, and also its DOI, title and
authors.

Camelot runs in its best mode, stream, and is told which pages hold a table. Its figures are left
out unless CATALODE_CAMELOT_PYTHON names the Python of an environment that has it.
"""

import json
import os
import re
import subprocess
import time
import unicodedata
from collections import Counter
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import catalode
from benchmarks.harness import Figure, Influence, data_folder

INFLUENCE = Influence(
    "yes",
    "These articles were at hand while the reader was written, so expect less on others.",
)
Rows = list[list[str]]


def neighbours(rows: Rows) -> Counter:
    def plain(cell: str) -> str:
        text = re.sub("[−–‐‑—]", "-", unicodedata.normalize("NFKC", cell)).lower()
        return re.sub(r"[^a-z0-9.-]", "", text)

    return Counter(pair for row in rows for pair in pairwise(filter(None, map(plain, row))))


def f1(pdfs: list[Path], readings: list[Rows]) -> float:
    found = total = 0
    for pdf, rows in zip(pdfs, readings, strict=True):
        printed = ElementTree.parse(pdf.with_suffix(".xml")).iter("tr")
        right = neighbours([["".join(cell.itertext()) for cell in row] for row in printed])
        read = neighbours(rows)
        found, total = found + (right & read).total(), total + right.total() + read.total()
    return 2 * found / total


def camelot(python: str, pdfs: list[Path], pages: list[set[int]]) -> tuple[list[Rows], float]:
    command = [python, str(Path(__file__).with_name("_camelot_tables.py"))]
    for pdf, numbers in zip(pdfs, pages, strict=True):
        command += [str(pdf), ",".join(map(str, sorted(numbers)))]
    results = [json.loads(line) for line in subprocess.check_output(command).splitlines()]
    return [rows for rows, _ in results], sum(spent for _, spent in results)


def measure() -> list[Figure]:
    pdfs, store = (
        sorted((data_folder().parent / "articles" / "pairs").glob("*.pdf")),
        catalode.open(),
    )
    python = os.environ.get("CATALODE_CAMELOT_PYTHON")
    ours, theirs, their_f1 = [], [], None
    for _ in range(3):
        started = time.process_time()
        articles = [store.tables(pdf).tables for pdf in pdfs]
        ours.append(time.process_time() - started)
        if python:
            pages = [{cell.page for table in each for cell in table.cells} for each in articles]
            readings, spent = camelot(python, pdfs, pages)
            theirs.append(spent)
            their_f1 = f1(pdfs, readings)
    score = f1(pdfs, [[row for table in each for row in table.rows] for each in articles])
    rival = "Camelot" if python else ""
    return [
        Figure("F1 of the tables read from PDF", score, "", their_f1, rival, "at least 0.92"),
        Figure(
            "Read twelve articles",
            min(ours),
            "CPU s",
            min(theirs, default=None),
            rival,
            "no slower",
        ),
    ]

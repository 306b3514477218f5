"""Write a store with the faults that the first release could leave. Run it with that release.

PYTHONPATH=RELEASE python make_used.py writes format1_used.zip beside this file. Rows are made up.
"""

import os
import tempfile
import zipfile
from pathlib import Path

import openpyxl

import catalode

HEADER = "Alloy,dH (kJ/mol),T (K),P (bar),capacity (wt%),doi"
TIFE, LANI = "TiFe,28.1,303,4.1,1.86,10.1000/a", "LaNi5,30.8,298,1.8,1.49,10.1000/b"


def file(name, *rows, header=HEADER, encoding="utf-8"):
    Path(name).write_bytes("\n".join([header, *rows]).encode(encoding))
    return name


def use(store):
    def ingest(*arguments, **options):
        store.ingest("hydrides", file(*arguments), **options)

    ingest("a.csv", TIFE, LANI, "Mg2Ni,60-65,573,3.2,3.6,10.1000/c")  # revision 1
    store.export("hydrides", "own.xlsx")
    store.ingest("hydrides", "own.xlsx")  # 2: doubles
    other = catalode.open("other.duckdb")
    other.ingest("hydrides", file("other.csv", "ZrCr2,36,298,0.01,1.8,10.1000/d"))
    other.export("hydrides", "theirs.csv")
    store.ingest("hydrides", "theirs.csv")  # 3: frozen
    store.curate("UPDATE hydrides SET pressure_atm = 8 WHERE formula = 'ZrCr2'", "Typo")  # 4
    ingest("typo.csv", "TiCo,45,403,2,1.4,")  # 5
    ingest("right.csv", "TiCo,54,403,2,1.4,")  # 6
    ingest("typo.csv", "TiCo,54,403,2,1.4,", "TiCr2,20,213,9,2.4,", replace="typo.csv")  # 7: twins
    for cycle in (1, 500):  # 8 and 9: a lost row
        header = "Alloy,Cycle,capacity (wt%)"
        store.ingest("hydrides", file(f"{cycle}.csv", f"VTi,{cycle},3", header=header))
    for capacity in (1.7, 1.1):  # 10 and 11: an edited file
        ingest("log.csv", "CaNi5,32,298,0.5,1.9,", f"ZrMn2,53,440,1,{capacity},")
    ingest("gone.csv", "PdAg,40,300,0.1,0.5,10.1000/r")  # 12
    store.retract("https://doi.org/10.1000/r", "Retracted")  # 13
    ingest("back.csv", "PdAu,41,300,0.1,0.4,10.1000/r")  # 14: a retracted paper
    rows = ["YNi5,25,300,9,1,é", "YCo5,-1,300,9,1,", "too,1,1,1,1,many,cells", "YFe2,-2,300,9,1,"]
    header = HEADER.replace("doi", "notes")
    store.ingest(
        "hydrides", file("messy.csv", *rows, "YMn2,5,300,9,1,", header=header, encoding="cp1252")
    )
    store.export_for_repair(store.quarantine().head(1), "repair.xlsx")
    book = openpyxl.load_workbook("repair.xlsx")
    book.active["E2"] = "31"
    book.save("repair.xlsx")
    store.repair("repair.xlsx")  # 16
    store.curate("UPDATE hydrides SET capacity_wt_pct = 1.5 WHERE formula = 'YNi5'", "Typo")  # 17
    store.curate("DELETE FROM hydrides WHERE formula = 'YMn2'", "Doubtful")  # 18


if __name__ == "__main__":
    os.environ["CATALODE_USER"] = "catalode"
    target = Path(__file__).resolve().with_name("format1_used.zip")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        store = catalode.open("used.duckdb")
        use(store)
        store.backup("store.duckdb")
        with zipfile.ZipFile(target, "w", zipfile.ZIP_LZMA) as archive:
            archive.write("store.duckdb")

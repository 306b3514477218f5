import shutil

import openpyxl
import polars as pl
import pyarrow.parquet
import pytest
from matplotlib.figure import Figure
from PIL import Image

from catalode import CatalodeError
from catalode.report.plots.style import save
from catalode.util.safe_write import check_output_file, check_output_folder, output_folder
from catalode.util.table_export import write_table

ROWS = pl.DataFrame({"x": [1.5, 2.5]})


def test_a_folder_is_written_whole_or_not_at_all(tmp_path):
    out = tmp_path / "result"
    with output_folder(out, "a") as draft:
        (draft / "a").write_text("first")
    with pytest.raises(KeyboardInterrupt), output_folder(out, "a") as draft:
        (draft / "a").write_text("second")
        raise KeyboardInterrupt
    assert ((out / "a").read_text(), list(tmp_path.iterdir())) == ("first", [out])
    (out / "notes.txt").write_text("mine")
    with pytest.raises(CatalodeError, match=r"notes\.txt"), output_folder(out, "a"):
        pass


def test_a_folder_gives_way_only_to_its_own_kind_and_never_as_an_input(tmp_path):
    with output_folder(tmp_path / "m", "model.json") as draft:
        (draft / "model.json").write_text("{}")
    copy = shutil.copytree(tmp_path / "m", tmp_path / "copy")
    (copy / ".DS_Store").write_text("left by a Mac")
    check_output_folder(copy, "model.json", tmp_path / "m", ROWS, None, "a name" * 100)
    with pytest.raises(CatalodeError, match="another kind"):
        check_output_folder(copy, "shap_values.csv")
    for read in (copy, str(copy / "model.json")):
        with pytest.raises(CatalodeError, match="which this command reads"):
            check_output_folder(copy, "model.json", read)


@pytest.mark.parametrize("suffix", [".csv", ".json", ".xlsx", ".parquet"])
def test_a_table_gives_way_only_to_its_own_kind(tmp_path, suffix):
    path = tmp_path / f"t{suffix}"
    for _ in range(2):
        write_table(ROWS, path, "predictions")
    with pytest.raises(CatalodeError, match="predictions, not export"):
        write_table(ROWS, path, "export")
    with pytest.raises(CatalodeError, match="which this command reads"):
        check_output_file(path, "predictions", path)


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".png", ".svg", ".pdf"])
def test_a_sealed_result_is_known_on_another_machine_until_it_is_edited(tmp_path, suffix):
    path, kind = tmp_path / f"a{suffix}", "table" if suffix in (".xlsx", ".parquet") else "plot"
    write_table(ROWS, path) if kind == "table" else save(Figure(), path)
    whole = path.read_bytes()
    copy = tmp_path / f"b{suffix}"
    copy.write_bytes(whole)
    check_output_file(copy, kind)
    for edited in (whole + b"\n", whole[:20] + b"?" + whole[21:]):
        copy.write_bytes(edited)
        with pytest.raises(CatalodeError, match="not as Catalode wrote it"):
            check_output_file(copy, kind)


def test_other_programs_read_a_sealed_file(tmp_path):
    for suffix in (".xlsx", ".parquet"):
        write_table(ROWS, tmp_path / f"a{suffix}")
    save(Figure(), tmp_path / "a.png")
    assert pyarrow.parquet.read_table(tmp_path / "a.parquet")["x"].to_pylist() == [1.5, 2.5]
    assert pl.read_parquet(tmp_path / "a.parquet").equals(ROWS)
    with Image.open(tmp_path / "a.png") as image:
        image.verify()
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert book.active["A3"].value == 2.5
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(CatalodeError, match="not as Catalode wrote it"):
        write_table(ROWS, tmp_path / "a.xlsx")

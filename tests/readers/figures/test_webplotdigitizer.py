import io
import json
import tarfile

import numpy as np
import pytest

from catalode import CatalodeError
from catalode.readers import read_bytes
from catalode.readers.figures.axes import Axes, Axis, Tick
from catalode.readers.figures.digitised import Digitised, Series
from catalode.readers.figures.project import dump_project, load_figure

EXPORT = "10Ni/CeO2,,10Ni/Al2O3,\nX,Y,X,Y\n200.3,4.1,199.8,1.0\n250.1,31.7,,\n"
POINTS = [
    ("10Ni/CeO2", "200.3", "4.1", "true"),
    ("10Ni/CeO2", "250.1", "31.7", "true"),
    ("10Ni/Al2O3", "199.8", "1.0", "true"),
]
TICKS = [
    {"px": 100, "py": 500, "dx": "0", "dy": "1"},
    {"px": 600, "py": 500, "dx": "10", "dy": "1"},
    {"px": 100, "py": 500, "dx": "0", "dy": "1"},
    {"px": 100, "py": 100, "dx": "10", "dy": "1e2"},
]
DATASET = {"name": "LaNi5", "axesName": "XY", "data": [{"x": 350, "y": 300}]}


def project(*datasets, **axes):
    plain = {"name": "XY", "type": "XYAxes", "isLogY": True, "calibrationPoints": TICKS}
    others = {"name": "Polar", "type": "PolarAxes"}
    document = {"version": [4, 2], "axesColl": [plain | axes, others]}
    return json.dumps(document | {"datasetColl": datasets or [DATASET]}).encode()


def rows(content, name="points", **options):
    return read_bytes(name, content, **options).frame.rows()


@pytest.mark.parametrize(
    "content",
    [
        EXPORT.encode(),
        EXPORT.replace("2,,", "2,10Ni/CeO2,", 1).encode(),
        EXPORT.replace("\n", "\r\n").encode("utf-8-sig"),
        EXPORT.replace(",", ";").encode(),
        EXPORT.replace(",", "\t").encode("utf-16"),
        ("Figure 3\n\n" + EXPORT.replace("Y\n", "Y\n,,,\n")).encode(),
    ],
)
def test_an_export_gives_a_row_for_each_point_with_its_series(content):
    assert rows(content) == POINTS


def test_a_name_may_hold_a_comma_although_it_is_not_quoted():
    content = EXPORT.replace("10Ni/CeO2", "Ni, aged").encode()
    assert [row[0] for row in rows(content)] == ["Ni, aged", "Ni, aged", "10Ni/Al2O3"]


def test_a_sheet_is_one_series():
    assert rows(EXPORT.encode(), sheet="10Ni/Al2O3") == POINTS[2:]
    with pytest.raises(CatalodeError, match='Did you mean "10Ni/CeO2"'):
        rows(EXPORT.encode(), sheet="10Ni/CeO")


def test_a_plain_table_of_x_and_y_is_no_export():
    assert read_bytes("a.csv", b"Run 4,\nx,y\n1,2\n3,4\n").frame.columns == ["x", "y"]
    assert read_bytes("a.csv", b"x,y\n1,2\n3,4\n").frame.columns == ["x", "y"]


def test_projects_of_both_versions_alone_or_in_a_tar():
    old = {"version": [3, 8], "axesType": "XYAxes", "calibration": TICKS, "dataSeries": [DATASET]}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        member = tarfile.TarInfo("mine/wpd.json")
        member.size = len(project())
        archive.addfile(member, io.BytesIO(project()))
    version_3 = json.dumps({"wpd": old | {"axesParameters": {"isLogY": True}}}).encode()
    for content in (project(), version_3, packed.getvalue()):
        assert rows(content) == [("LaNi5", "5.000 ± 0.020", "10.00 ± 0.12", "true")]


def test_ticks_that_were_clicked_askew_are_levelled_if_the_project_says_so():
    askew = [TICKS[0], TICKS[1] | {"py": 460}, *TICKS[2:]]
    assert rows(project(calibrationPoints=askew, noRotation=True))[0][2].startswith("10.00")
    assert rows(project(calibrationPoints=askew))[0][2].startswith(f"{10**0.9:.3f}")


def test_bars_keep_their_labels_and_error_bars_their_groups():
    bar = DATASET | {"data": [{"x": 350, "y": 300, "metadata": {"label": "TiO2"}}]}
    bars = project(bar, type="BarAxes", calibrationPoints=TICKS[2:])
    assert rows(bars) == [("LaNi5", "50.50 ± 0.25", "TiO2", "true")]
    point = {"x": 350, "y": 300, "tuple": 0, "group": 1}
    grouped = DATASET | {"groupNames": ["mean", "upper"], "data": [point]}
    assert rows(project(grouped))[0][3:5] == ("1", "upper")


def test_a_dataset_that_cannot_be_read_is_named():
    table = read_bytes("p.json", project(DATASET, DATASET | {"name": "rose", "axesName": "Polar"}))
    assert table.frame.height == 1
    assert '"rose"' in table.notices[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (project(DATASET | {"data": []}), "has no points"),
        (project(DATASET | {"axesName": ""}), 'other axes or none: "LaNi5"'),
        (project(DATASET | {"data": [{"x": None, "y": 1}]}), "damaged"),
        (project(calibrationPoints=TICKS[:3]), "damaged"),
        (project(calibrationPoints=[TICKS[0] | {"dx": "2020/01/01"}, *TICKS[1:]]), "is a date"),
        (project(isLogX=True), "cannot have both 0 and 10"),
        (b"\x89PNG\r\n", "catalode digitise p.json"),
    ],
)
def test_what_cannot_be_read_gets_a_message(content, message):
    with pytest.raises(CatalodeError, match=f"p.json.*{message}"):
        read_bytes("p.json", content)


def test_a_saved_figure_comes_back_whole_and_with_the_same_bytes():
    x = Axis(Tick(300, 10, 90), Tick(600, 110, 90), "reciprocal", "T (K)")
    y = Axis(Tick(1, 10, 90), Tick(100, 10, 10), "log", "P (bar)")
    series = Series(np.array([[60.0, 50.0]]), 0.5, (1, 2, 3), "open markers", "Mg₂Ni")
    figure = Digitised(Axes(x, y), [series], b"\x89PNG", "formula", {"figure": "2"}, {"page": 4})
    again = load_figure("f.tar", dump_project(figure), None)
    assert again.cells().to_dicts() == [
        {"series": "Mg₂Ni", "formula": "Mg₂Ni", "T (K)": "400.0 ± 1.3", "P (bar)": "10.00 ± 0.29"}
        | {"figure": "2", "digitised": "true"}
    ]
    assert (again.axes, again.picture, again.origin) == (figure.axes, b"\x89PNG", {"page": 4})
    assert dump_project(again) == dump_project(figure)

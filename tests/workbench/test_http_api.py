import io
import json
import zipfile

import httpx
import pytest

from catalode.snapshot.snapshot import Snapshot
from catalode.workbench.access.users import Users
from tests.support.workbench import bearer


@pytest.fixture
def api(server):
    (users := Users(server.path)).path.unlink(missing_ok=True)
    headers = bearer(users.add("script", "curator"))
    with httpx.Client(
        base_url=f"{server.origin}/api", headers=headers, timeout=60, trust_env=False, verify=False
    ) as client:
        yield client


def test_ingest_gives_what_the_command_prints(api, lab, csv, cli):
    path = csv("Pt,300,1,5", "Au,310,1,-1", header="metal,T,mass_g,rate")
    file = {"file": ("../..\\x/runs.csv", path.read_bytes())}
    printed = cli("ingest", "runs", path, "--unit", "T=K", "--dry-run", "--json").stdout
    tried = api.post("/ingest/runs?dry-run=true", files=file, data={"unit": "T=K"})
    assert tried.json() == json.loads(printed) and lab.log().height == 3
    strict = api.post("/ingest/runs", files=file, data={"unit": "T=K", "strict": "true"})
    assert (strict.status_code, strict.json()["quarantined"]) == (400, 1)
    assert api.post("/ingest/runs", files=file, data={"unit": "T=K", "why": "rig 2"}).is_success
    assert lab.log().select("who", "why").row(-1) == ("script", "rig 2")
    assert lab.sources()["name"][-1] == "runs.csv"


def test_a_mistake_gets_400_with_a_message_that_names_no_folder(api, lab, tmp_path):
    (mapping := tmp_path / "m.toml").write_text('name = "m"')
    file = {"file": ("a.csv", b"metal\nPt\n")}
    for address, request, said in [
        ("/ingest/rums", {"files": file}, 'Did you mean "runs"'),
        ("/ingest/runs", {"files": {"file": ("a.xlsx", b"PK\3\4")}}, "a.xlsx"),
        ("/ingest/runs", {"files": {"file": ("..", b"")}}, "upload"),
        ("/ingest/runs", {"files": file, "data": {"mapping": str(mapping)}}, "no mapping"),
        ("/ingest/runs", {"files": file, "data": {"dryrun": "1"}}, 'Did you mean "dry_run"'),
        ("/ingest/runs", {"files": file, "data": {"header_row": "x"}}, "header_row"),
        ("/ingest/runs", {"data": {"file": str(mapping)}}, "multipart"),
        ("/sql", {"content": b"SELECT 1"}, "JSON object"),
        ("/sql", {"json": {}}, "query"),
        ("/sql", {"json": {"query": "DELETE FROM metals"}}, "only reads"),
        ("/sql", {"json": {"query": "SELECT nope"}}, "LINE 1: SELECT nope"),
        ("/sql", {"json": {"query": "SELECT 'infinity'::DATE"}}, "years 1 to 9999"),
        ("/sql", {"json": {"query": "SELECT ?"}}, "parameter"),
        ("/sql", {"json": {"query": "SELECT 1", "as_of": 99}}, "no revision 99"),
    ]:
        answer = api.post(address, **request)
        assert (answer.status_code, said in answer.json()["error"]) == (400, True), answer.text
        assert str(tmp_path.parent) not in answer.text
    assert api.get("/snapshot/rums").status_code == 400
    assert lab.log().height == 3
    lab.path.unlink()
    assert "no store at catalode.duckdb." in api.post("/sql", json={"query": "SELECT 1"}).text


def test_sql_gives_strict_json_and_a_reader_gets_a_snapshot(api, server, lab, csv, tmp_path):
    lab.ingest("runs", csv(*(f"Pt,{300 + n},{1 + n % 3},{n * n % 17}" for n in range(20))))
    api.headers.update(bearer(Users(server.path).add("rea", "reader")))

    def sql(query, **more):
        return api.post("/sql", json={"query": query, **more})

    plain = "SELECT 'nan'::DOUBLE AS a, 'inf'::DOUBLE AS b, DATE '2024-05-31' AS c, 'hi'::BLOB AS d"
    row = {"a": None, "b": None, "c": "2024-05-31", "d": "aGk="}
    assert sql(plain).json() == [row]
    assert sql(f"{plain}, 1.25 AS e, sum(2) AS f, fractions('Mg1') AS g").json() == [
        row | {"e": 1.25, "f": 2, "g": {"Mg": 1}}
    ]
    count = "SELECT count(*) AS n FROM runs WHERE metal = ?"
    assert [sql(count, parameters=["Pt"], as_of=it).json()[0]["n"] for it in (3, None)] == [0, 20]
    assert sql("FROM runs WHERE false").json() == []
    assert sql("FROM _store.files").status_code == 403
    zipfile.ZipFile(io.BytesIO(api.get("/snapshot/runs").content)).extractall(tmp_path / "got")
    assert Snapshot.load(tmp_path / "got").id == lab.snapshot("runs").id

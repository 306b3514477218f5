import csv
import dataclasses
import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from catalode.remote import public_files

CONTENT = b"formula\nTiFe\n"
FILE = public_files.PublicFile(
    file="alloys/my table #1.csv",
    repository="lab/data",
    commit="abc",
    path="raw/my table #1.csv",
    sha256=hashlib.sha256(CONTENT).hexdigest(),
    citation="A test's own table",
    licence="CC0",
)


@pytest.fixture
def served(tmp_path):
    path = tmp_path / "server/lab/data/abc" / FILE.path
    path.parent.mkdir(parents=True)
    path.write_bytes(CONTENT)
    return path


@pytest.fixture
def mirror(served, tmp_path, monkeypatch):
    """A local server that holds the catalogue's one file."""
    monkeypatch.setenv("CATALODE_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(public_files, "public_files", lambda names: [FILE])
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "server")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_downloads_once_and_shows_the_credit(cli, mirror, served):
    shown = cli("fetch", "alloys", "--mirror", mirror).stdout
    assert "downloaded" in shown and FILE.citation in shown and "CC0" in shown
    assert (public_files.data_folder() / FILE.file).read_bytes() == CONTENT
    served.unlink()
    assert [each.status for each in public_files.fetch(mirror=mirror)] == ["present"]


def test_never_replaces_a_file_that_differs(cli, mirror):
    edited = public_files.data_folder() / FILE.file
    edited.parent.mkdir(parents=True)
    edited.write_text("my corrections")
    assert "differs" in cli("fetch", "--mirror", mirror).stdout
    assert edited.read_text() == "my corrections"


def test_keeps_nothing_of_a_wrong_download(cli, mirror, served):
    served.write_bytes(b"something else")
    assert "checksum" in cli("fetch", "--mirror", mirror, ok=False).stderr
    assert not [path for path in public_files.data_folder().rglob("*") if path.is_file()]


def test_names_the_servers_answer(cli, mirror, served):
    served.unlink()
    assert "404" in cli("fetch", "--mirror", mirror, ok=False).stderr


def test_refuses_a_mirror_that_is_no_web_address(cli, mirror):
    assert "http" in cli("fetch", "--mirror", "nowhere", ok=False).stderr


def test_names_select_files(cli):
    assert len(public_files.public_files(["hydrides", "SCR.csv"])) == 4
    assert 'Did you mean "hydrides"' in cli("fetch", "--list", "hydride", ok=False).stderr


def test_data_folder_defaults_to_the_cache(monkeypatch):
    monkeypatch.delenv("CATALODE_DATA", raising=False)
    assert "catalode" in public_files.data_folder().parts


def test_catalogue_matches_the_list_of_sources(data):
    if not (data / "upstream.tsv").exists():
        pytest.skip("needs upstream.tsv in the data folder")
    with (data / "upstream.tsv").open(encoding="utf-8") as rows:
        listed = sorted(map(tuple, list(csv.reader(rows, delimiter="\t"))[1:]))
    assert [dataclasses.astuple(file)[:5] for file in public_files.public_files()] == listed

"""No token, a revoked one, a reader's, and another site can each change nothing."""

import re
import signal
import socket
import subprocess

import httpx
import pytest
from playwright.sync_api import expect
from starlette.responses import RedirectResponse
from starlette.testclient import TestClient
from websockets.exceptions import ConnectionClosed, InvalidStatus

from catalode.util import limits
from catalode.workbench.access.callers import Callers, without_folders
from catalode.workbench.access.guard import Guard
from catalode.workbench.access.site import Site
from catalode.workbench.access.users import Users
from tests.support.workbench import Server, Tab, bearer, open_socket

CELL = "/record/3?field=rate"
FILE = {"file": ("more.csv", b"metal,rate\nAu,7\n")}


@pytest.fixture
def users(server):
    (users := Users(server.path)).path.unlink(missing_ok=True)
    return users


@pytest.fixture
def http(server):
    with httpx.Client(base_url=server.origin, timeout=60, trust_env=False, verify=False) as client:
        yield client


@pytest.fixture
def one_run(lab, csv):
    lab.ingest("runs", csv("Pt,300,1,5"))


def upload_address(tab):
    return next(it["props"]["url"] for it in tab.elements.values() if "upload" in it["tag"])


def test_the_printed_address_gives_the_page_and_a_cookie_that_is_not_the_token(server, http, store):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=\w{48}", server.address)
    page = http.get(server.address)
    assert page.status_code == 200 and server.token not in f"{page.text}{page.headers}"
    assert "HttpOnly" in page.headers["set-cookie"]
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    missing = http.get("/nowhere")
    assert missing.status_code == 404 and "No such page" in missing.text
    assert http.post("/api/sql", json={"query": "SELECT 1"}).status_code == 401
    script = re.search(r'src="([^"]*nicegui\.js)"', page.text)[1]
    assert http.get(script).status_code == 200
    assert http.get(script, headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    http.cookies.clear()
    assert {http.get(it).status_code for it in ("/", "/?token=é", script, "/nowhere")} == {401}
    assert server.token not in server.log.read_text()


def test_no_outsider_changes_anything_by_call_upload_or_socket(server, http, users, lab, one_run):
    own, reader, gone = bearer(server.token), users.add("rea", "reader"), users.add("x", "curator")
    users.revoke("x")
    other_port = f"http://127.0.0.1:{httpx.URL(server.origin).port + 1}"
    outsiders = [
        ({}, 401),
        (bearer("wrong"), 401),
        (bearer(gone), 401),
        (bearer(reader), 403),
        (bearer(users.add("other", "curator")) | {"Origin": other_port}, 403),
        (own | {"Origin": "https://example.org"}, 403),
        (own | {"Origin": "null"}, 403),
        (own | {"Host": "example.org"}, 403),
    ]
    before = lab.path.read_bytes()
    with Tab(server, server.token, "/import") as drop, Tab(server, server.token, CELL) as cell:
        for headers, status in outsiders:
            for address in ("/api/ingest/runs", upload_address(drop)):
                assert http.post(address, headers=headers, files=FILE).status_code == status
            with pytest.raises(InvalidStatus):
                open_socket(server, headers, cell.id)
        assert http.get("/import", headers=bearer(reader)).status_code == 403
        cell.propose(6)
        with Tab(server, reader, CELL) as readers:
            assert not readers.having("New value")
            readers.socket.send(cell.event("Store the change", "click").replace("42", "421", 1))
            while not (answer := readers.socket.recv(60)).startswith("431"):
                pass
            assert answer == "431[false]"
        assert lab.path.read_bytes() == before
        cell.click("Store the change")
        cell.until(lambda: cell.told("notify"))
        assert http.post(upload_address(drop), headers=own, files=FILE).status_code == 200
    assert lab.log().height == 5


def test_revoking_ends_an_open_page_before_its_next_click(server, users, lab, one_run):
    with Tab(server, users.add("ada", "curator"), CELL) as cell:
        cell.propose(6)
        click = cell.event("Store the change", "click")
        users.revoke("ada")
        with pytest.raises(ConnectionClosed):
            cell.socket.send(click)
            cell.until(lambda: False)
    assert lab.log().height == 4


def test_a_download_is_for_its_own_user(server, http, users, lab):
    ada, bob = users.add("ada", "reader"), users.add("bob", "curator")
    with Tab(server, ada, "/sql?query=FROM+metals") as tab:
        tab.click("CSV")
        address = tab.until(lambda: tab.told("download"))[0]["src"]
        assert [http.get(address, headers=it).status_code for it in ({}, bearer(bob))] == [401, 403]
        assert "Pt,5.65" in http.get(address, headers=bearer(ada)).text


def test_a_body_is_refused_at_its_limit_whether_or_not_it_states_its_size(server, http, store):
    body = [b" " * limits.REQUEST_BYTES, b"{}"]
    for content in (b"".join(body), iter(body)):
        answer = http.post("/api/sql", headers=bearer(server.token), content=content)
        assert (answer.status_code, "2 MB" in answer.json()["error"]) == (413, True)
    headers = bearer(server.token) | {
        "Content-Length": limits.UPLOAD_BYTES + 1,
        "Host": "localhost",
    }
    with socket.create_connection(("127.0.0.1", httpx.URL(server.origin).port)) as line:
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        line.sendall(f"POST /api/ingest/runs HTTP/1.1\r\n{head}\r\n".encode())
        assert b" 413 " in line.recv(100)


def test_a_person_signs_in_and_is_signed_out_by_a_revocation(server, signed_in, users, store, cli):
    token, cookies = cli("user", "add", "ada").stdout.strip(), signed_in.cookies()
    signed_in.clear_cookies()
    try:
        with signed_in.new_page() as page:
            page.goto("/")
            page.get_by_label("Token").fill(token)
            page.get_by_role("button", name="Sign in").click()
            page.wait_for_function("() => window.did_handshake", timeout=60_000)
            assert page.url == f"{server.origin}/"
            expect(page.locator("footer")).to_have_text("adareader")
            cli("user", "revoke", "ada")
            expect(page.get_by_role("heading", name="Sign in")).to_be_visible(timeout=60_000)
    finally:
        signed_in.add_cookies(cookies)


def test_tokens_are_kept_hashed_in_a_private_file(cli, users):
    token = cli("user", "add", "Ada L.", "--role", "curator").stdout.strip()
    assert token not in users.path.read_text() and users.path.stat().st_mode & 0o777 == 0o600
    assert "already" in cli("user", "add", "ada l.", ok=False).output
    assert "cannot name" in cli("user", "add", "a\nb", ok=False).output
    assert 'mean "Ada L."' in cli("user", "revoke", "Ada L", ok=False).output
    assert "Ada L.,curator" in cli("user", "list", "--format", "csv").stdout
    users.path.chmod(0o644)
    assert "chmod 600" in cli("user", "list", ok=False).output
    callers = Callers(users.path.with_suffix(""), "own", "launch")
    tokens = (token, "launch", "launch")
    assert [bool(callers.with_cookie(callers.cookie_for(it))) for it in tokens] == [0, 1, 0]


def test_an_unsafe_start_and_a_busy_port_are_refused(server, cli, users, monkeypatch):
    def refusal(*options):
        return cli("serve", *options, ok=False).output

    monkeypatch.setattr(Site, "listen", None)
    assert re.search("named users.*TLS", refusal("--host", "0.0.0.0"))
    assert "named users" in refusal("--proxy", "https://example.org")
    users.add("ada", "curator")
    assert "TLS" in refusal("--host", "0.0.0.0")
    assert "with https" in refusal("--proxy", "http://example.org")
    assert "PEM" in refusal("--cert", server.log)
    monkeypatch.undo()
    port = httpx.URL(server.origin).port
    assert "in use" in refusal("--port", port)
    monkeypatch.setattr("catalode.workbench.access.site.DEFAULT_PORT", port)
    with Site().listen(None) as listening:
        assert listening.getsockname()[1] != port


def test_behind_a_proxy_only_its_origin_counts():
    site = Site(proxy="https://Lab.example.org/")
    hosts = ("lab.example.org", "127.0.0.1:8642", "example.org", "lab.example.org/x", "[", "")
    assert [site.is_own_host(it) for it in hosts] == [1, 1, 0, 0, 0, 0]
    assert site.for_group and site.own_origin("127.0.0.1:8642") == "https://lab.example.org"


def test_behind_a_proxy_a_redirect_stays_encrypted(tmp_path):
    site, callers = Site(proxy="https://lab.example.org"), Callers(tmp_path / "a", "own", None)
    guard = Guard(RedirectResponse("http://127.0.0.1:1/records?page=2"), site, 1, callers)
    answer = TestClient(guard, "http://127.0.0.1:1", follow_redirects=False).get("/?token=own")
    assert answer.headers["location"] == "https://lab.example.org/records?page=2"


def test_a_group_is_served_over_tls_and_ctrl_c_leaves_nothing(tmp_path):
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost -keyout key -out cert"
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    token = Users(path := tmp_path / "lab.duckdb").add("ada", "curator")
    with Server(path, "--name", "localhost", "--cert", "cert", "--key", "key") as server:
        assert re.fullmatch(r"https://localhost:\d+/", server.address)
        page = httpx.get(f"{server.address}?token={token}", verify=False, timeout=60)
        assert page.status_code == 200 and "Secure" in page.headers["set-cookie"]
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(60) == 0
    assert len(server.log.read_text().splitlines()) == 1
    assert len(list(tmp_path.iterdir())) == len(["cert", "key", "users", "log"])


def test_a_message_keeps_file_names_and_loses_folders(tmp_path):
    store = tmp_path / "my lab" / "a.duckdb"
    said = f"{store} and '{tmp_path}/up/b.csv' hold mol/g/h, 1 /g/h and https://doi.org/10.1/x."
    kept = "a.duckdb and 'b.csv' hold mol/g/h, 1 /g/h and https://doi.org/10.1/x."
    assert without_folders(said, store) == kept

"""The client, over HTTP, against a local server with each quirk reported of Catalysis-hub."""

import base64
import json
import random
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from catalode.errors import CatalodeError
from catalode.remote.cathub import client, rate_limit
from catalode.remote.cathub.client import Client
from catalode.remote.cathub.pull import Pull, Query
from catalode.remote.cathub.rate_limit import Allowance, Exhausted

KEY = "secret-key-123"


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def reaction(number):
    return {
        "id": encoded(f"Reaction:{number}"),
        "surfaceComposition": "Pt",
        "facet": ("111", "111+5%", "111-5%")[number % 3],
        "dftFunctional": "PBE+U" if number >= 400 else "RPBE+U",
        "sites": '{"H": "fcc"}',
        "reactants": '{"star": 1, "H2gas": 0.5}',
        "products": '{"Hstar": 1}' if number % 10 else '{"OHstar": 1}',
        "reactionEnergy": -number / 1000,
        "publication": {
            "pubId": "Some2020",
            "doi": "10.1000/x",
            "authors": '["A, B"]',
            "pages": "--",
        },
    }


def backend_matches(text, value):
    """Text with a `+` or a leading `~` is split, and each part is sought as by SQL's ILIKE."""
    if not text.startswith("~") and "+" not in text:
        return text == value
    parts = (re.escape(part.replace("~", "")) for part in text.split("+"))
    return all(re.search(it.replace("%", ".*").replace("_", "."), value, re.I) for it in parts)


class Hub(BaseHTTPRequestHandler):
    def do_POST(self):
        hub = self.server
        query = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["query"]
        hub.queries.append(query)
        hub.times.append(hub.clock.now)
        if len(hub.times) > 500:
            return self.answer(403)
        if sum(time > hub.clock.now - 60 for time in hub.times) > 10:
            hub.too_fast += 1
            return self.answer(429)
        if self.headers["X-API-Key"] != KEY:
            return self.answer(401)
        if (fault := hub.faults.pop(len(hub.queries), None)) is not None:
            return self.answer(*fault) if fault else self.connection.close()
        if "node" not in query:  # The backend looks for a reaction's field for ever.
            return self.answer(504)
        return self.answer(200, {"data": {"reactions": self.page(query)}})

    def page(self, query):
        given = {k: json.loads(v) for k, v in re.findall(r'(\w+): ("(?:[^"\\]|\\.)*"|\d+)', query)}
        rows = [reaction(number) for number in range(self.server.count)]
        rows = [r for r in rows if given.get("products") in (None, *json.loads(r["products"]))]
        for name in {"facet", "dftFunctional", "surfaceComposition"} & set(given):
            rows = [row for row in rows if backend_matches(given[name], row[name])]
        total = len(rows) + self.server.overcount
        if given.get("order") != "id":
            random.Random(len(self.server.queries)).shuffle(rows)
        size = 1 if "InputFile" in query else min(given["first"], 200)
        start = (
            int(base64.b64decode(given["after"]).split(b":")[1]) + 1 if given.get("after") else 0
        )
        start = start if start < len(rows) else max(len(rows) - size, 0)
        sent = rows[start : start + size]
        cursor = encoded(f"arrayconnection:{start + len(sent) - 1}")
        info = {"hasNextPage": True, "endCursor": cursor}
        return {"totalCount": total, "pageInfo": info, "edges": [{"node": row} for row in sent]}

    def answer(self, status, body=None, headers=()):
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    clock = SimpleNamespace(now=1.8e9, time=lambda: clock.now)
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    server = HTTPServer(("127.0.0.1", 0), Hub)
    vars(server).update(
        queries=[], times=[], faults={}, clock=clock, count=450, overcount=0, too_fast=0
    )
    for module in (rate_limit, client):
        monkeypatch.setattr(module, "time", clock)
    monkeypatch.setattr(rate_limit, "user_state_path", lambda _: tmp_path / "state")
    monkeypatch.setenv("CATHUB_API_KEY", KEY)
    monkeypatch.setenv("CATHUB_URL", f"http://127.0.0.1:{server.server_port}/graphql")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def pull(path, **query):
    job = Pull(Client(None, Allowance()), Query(**query), path)
    job.plan()
    job.run()
    return job


def test_a_pull_says_its_cost_and_ingests_every_reaction_once(hub, cli, store, tmp_path):
    options = ["cathub", "pull", "--adsorbate", "H", "--out", tmp_path / "h.jsonl"]
    assert "take 3 requests" in cli(*options, "--dry-run").output
    assert len(hub.queries) == 1
    assert not (tmp_path / "h.jsonl").exists()
    output = cli(*options).output
    assert len(hub.queries) == 1 + 1 + 3
    assert "445 of 450" in cli("cathub", "allowance").output
    found = store.sql("SELECT reaction_id, adsorbate, reference FROM adsorption")
    assert sorted(found.rows()) == sorted((str(n), "H", "Some2020") for n in range(450) if n % 10)
    assert store.sql("SELECT authors, pages FROM publications").rows() == [("A, B", None)]
    assert not any("username" in query for query in hub.queries)
    assert KEY not in output
    assert not any(KEY.encode() in p.read_bytes() for p in tmp_path.rglob("*") if p.is_file())


@pytest.mark.parametrize(
    ("query", "numbers"),
    [
        ({"facet": "111+5%"}, range(1, 450, 3)),
        ({"functional": "PBE+U"}, range(400, 450)),
        ({"functional": "~pbe+u", "facet": "111"}, range(0, 450, 3)),
    ],
)
def test_only_what_was_asked_for_is_kept(hub, store, tmp_path, capsys, query, numbers):
    hub.faults = dict.fromkeys(range(3, 7), (503,)) if len(query) == 1 else {}
    if hub.faults:
        with pytest.raises(CatalodeError, match="does not answer"):
            store.pull_cathub(tmp_path / "p.jsonl", **query)
    store.pull_cathub(tmp_path / "p.jsonl", **query)
    found = store.sql("SELECT CAST(reaction_id AS INT) FROM adsorption ORDER BY 1").to_series()
    assert found.to_list() == list(numbers)
    told = capsys.readouterr().err
    assert "At most" in told and "of its query's" not in told


def test_a_filter_that_only_the_service_finds_matched_is_no_match(hub, store, tmp_path):
    with pytest.raises(CatalodeError, match="No reaction matches"):
        store.pull_cathub(tmp_path / "p.jsonl", functional="BE+U")


def test_geometry_stops_short_of_the_daily_limit_and_goes_on_the_next_day(
    hub, tmp_path, monkeypatch
):
    monkeypatch.setattr(rate_limit, "PER_DAY", 25)
    hub.count, path = 30, tmp_path / "g.jsonl"
    for _ in range(2):
        with pytest.raises(Exhausted, match="same command after"):
            pull(path, geometry=True)
        assert len(hub.queries) == 25
    hub.clock.sleep(86_400)
    assert len(pull(path, geometry=True).ids) == 30
    assert len(hub.queries) == 30 + 2
    assert hub.too_fast == 0


def test_the_daily_limit_is_under_the_one_that_suspends(hub):
    for _ in range(450):
        Allowance().take()
    with pytest.raises(Exhausted):
        Allowance().take()


def test_passing_failures_are_retried_and_counted(hub, tmp_path):
    hub.faults = {2: (502,), 3: (), 5: (429, None, [("Retry-After", "90")])}
    assert len(pull(tmp_path / "p.jsonl").ids) == 450
    assert hub.times[5] - hub.times[4] >= 90
    assert Allowance().left() == 450 - len(hub.queries) == 450 - 7


def test_a_pull_resumes_after_an_outage_and_a_torn_page(hub, tmp_path):
    hub.faults, path = dict.fromkeys(range(4, 8), (503,)), tmp_path / "p.jsonl"
    with pytest.raises(CatalodeError, match="does not answer"):
        pull(path)
    path.write_bytes(path.read_bytes()[:-50])
    assert len(pull(path).ids) == 450
    pages = [json.loads(line)["data"]["reactions"] for line in path.read_text().splitlines()]
    assert [len(page["edges"]) for page in pages] == [200, 200, 50]


def test_a_last_page_that_repeats_ends_the_pull_and_the_shortfall_is_told(hub, tmp_path):
    hub.overcount = 5
    with pytest.raises(CatalodeError, match="450 distinct reactions, but counts 455"):
        pull(tmp_path / "p.jsonl")
    assert len(hub.queries) == 5


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ((401,), "refused the key"),
        ((403,), "suspended"),
        (
            (200, {"data": None, "errors": [{"message": f"bad {KEY}"}]}),
            "rejected the query: bad <key>",
        ),
        ((308, None, [("Location", "/moved")]), "has moved to /moved"),
        ((200, "<html>"), "no GraphQL answer"),
    ],
)
def test_a_refusal_is_not_retried(hub, tmp_path, fault, message):
    hub.faults = {1: fault}
    with pytest.raises(CatalodeError, match=message):
        pull(tmp_path / "p.jsonl")
    assert len(hub.queries) == 1


def test_nothing_is_sent_without_a_key_or_written_over_another_file(hub, tmp_path, monkeypatch):
    (tmp_path / "notes.txt").write_text("mine")
    pull(tmp_path / "p.jsonl")
    sent = len(hub.queries)
    for path in ("notes.txt", "p.jsonl"):
        with pytest.raises(CatalodeError, match="not a pull of this query"):
            pull(tmp_path / path, adsorbate="H")
    monkeypatch.delenv("CATHUB_API_KEY")
    with pytest.raises(CatalodeError, match="Set CATHUB_API_KEY"):
        pull(tmp_path / "new.jsonl")
    assert (len(hub.queries), (tmp_path / "notes.txt").read_text()) == (sent, "mine")


def test_a_users_text_stays_text_in_the_query():
    assert r'pubId: "a\") { username } #", ' in Query(publication='a") { username } #').page()

"""Curators, readers and the command line at one served store, and a server killed among them.

Each edit adds one to a count that the curators share, so a lost edit leaves the count short.
"""

import random
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import count
from urllib.parse import urlencode

import catalode
from catalode.schema.collection_folder import Bundle
from catalode.workbench.access.users import Users
from tests.support.workbench import Server, Tab

DEFINITION = (
    'name = "runs"\n[fields.x]\n[fields.y]\n[fields.z]\n[[derive]]\nfield = "z"\nsql = "x + y"'
)
PAGES = {
    "/records/runs?" + urlencode({"where": "x > 3", "sort": "-y"}): "runs",
    "/record/2?field=y": "History",
    "/sql?" + urlencode({"query": "SELECT sum(y) FROM runs"}): "1 row",
    "/": "Latest changes",
}
"""What readers open, each with a text that shows it to be complete."""


@dataclass
class Outcome:
    edits: list = field(default_factory=list)
    """The user, record and value of each edit that a page reported as stored."""
    refused: list = field(default_factory=list)
    errors: list = field(default_factory=list)
    seconds: dict = field(default_factory=lambda: {"edit": [], "page": [], "command": []})


def fill(path, records):
    store = catalode.open(path)
    store.add_collection(Bundle(DEFINITION))
    store.ingest(
        "runs", ("runs.csv", "".join(["x,y\n", *(f"{n},0\n" for n in range(records))]).encode())
    )
    return store


def begin_edit(tab):
    """Propose one more than the open cell shows, and give that value."""
    props = tab.elements[str(tab.find("New value"))]["props"]
    value = int(float(props.get("value", props.get("model-value")))) + 1
    tab.propose(value)
    return value


def crowd(server, curators, readers, seconds, shared_records):
    """Everyone goes on until the time is up, and finishes what they have begun."""
    users, outcome = Users(server.path), Outcome()

    def edit(name, token, _):
        record = random.randint(1, shared_records)
        with Tab(server, token, f"/record/{record}?field=y") as tab:
            value = begin_edit(tab)
            if not tab.alerts:
                start = time.monotonic()
                tab.click("Store the change")
                tab.until(lambda: tab.told("notify") or tab.alerts)
            if tab.alerts:
                stale = "edited meanwhile" in tab.alerts[0]
                (outcome.refused if stale else outcome.errors).append(tab.alerts[0])
            elif "Stored" in tab.told("notify")[0]["message"]:
                outcome.edits.append((name, record, value))
                outcome.seconds["edit"].append(time.monotonic() - start)
            else:
                outcome.errors.append(tab.told("notify")[0]["message"])

    def browse(_, token, turn):
        page, start = list(PAGES)[turn % len(PAGES)], time.monotonic()
        with Tab(server, token, page) as tab:
            tab.until(lambda: tab.having(PAGES[page]) or tab.alerts)
            outcome.errors += tab.alerts
        outcome.seconds["page"].append(time.monotonic() - start)

    def command(_, __, turn):
        writing = ["record", "edit", "1", f"x={turn + 1}", "--why", "beside the server"]
        words = ["sql", "SELECT sum(y) FROM runs"] if turn % 2 else writing
        start = time.monotonic()
        line = [sys.executable, "-m", "catalode", "--db", server.path, *words]
        if (done := subprocess.run(line, capture_output=True, text=True)).returncode:
            outcome.errors.append(done.stderr)
        outcome.seconds["command"].append(time.monotonic() - start)

    def go_on(work, name, token, first):
        for turn in count(first):
            try:
                work(name, token, turn)
            except Exception as error:
                outcome.errors.append(repr(error))
            if time.monotonic() > end:
                return

    people = [(command, None, None, 0)]
    for work, role, number in ((edit, "curator", curators), (browse, "reader", readers)):
        people += [(work, f"{role}{n}", users.add(f"{role}{n}", role), n) for n in range(number)]
    with Tab(server, server.token, "/"):
        logged, end = len(server.log.read_text()), time.monotonic() + seconds
    with ThreadPoolExecutor(len(people)) as pool:
        list(pool.map(lambda it: go_on(*it), people))
    outcome.errors += ["a traceback"] * server.log.read_text()[logged:].count("Traceback")
    return outcome


def lost(store, edits):
    """The edits that the log lacks under their user's name, and any that a count is short of."""
    logged = store.rows(
        """SELECT who, record_id, after::DOUBLE FROM changes JOIN revisions USING (revision)
           WHERE field = 'y'"""
    )[1]
    counts = Counter(dict(store.rows("SELECT record_id, y::INT FROM runs")[1]))
    short = Counter(record for _, record, _ in edits) - counts
    return (Counter(edits) - Counter(logged)).total() + short.total()


def kill_during_edits(store, kills):
    """How often a server, killed after the last click, left the old value, the new, or worse."""
    outcomes, draw = Counter(), random.Random(0)
    for _ in range(kills):
        with Server(store.path) as server:
            with Tab(server, server.token, "/record/1?field=y") as tab:
                begin_edit(tab)
                start = time.monotonic()
                tab.click("Store the change")
                tab.until(lambda tab=tab: tab.told("notify"))
                took = time.monotonic() - start
            with Tab(server, server.token, "/record/1?field=y") as tab:
                value = begin_edit(tab)
                tab.click("Store the change")
                time.sleep(draw.uniform(0, 1.2 * took))
                server.process.kill()
        ((found,),) = store.rows("SELECT y FROM runs WHERE record_id = 1")[1]
        whole = {value - 1: "old", value: "new"} if store.check() == [] else {}
        outcomes[whole.get(found, "broken")] += 1
    return outcomes

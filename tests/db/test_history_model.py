"""Random sequences of verbs, against a plain model, at every revision.

The model knows only which files are current and which corrections hold. From these it works out
the records, with no memory of the way there.
"""

import os
import random
from collections import Counter
from dataclasses import dataclass, field, replace

import openpyxl
import pytest

from catalode import CatalodeError

HEADER = "No.,metal,T (°C),mass_g,rate,Cycle"
IMPOSSIBLE = 2000
SEEDS = range(*map(int, os.environ.get("CATALODE_SEEDS", "0 2").split()))
QUERY = "SELECT metal, temperature_c, mass_g, rate, specific_rate FROM runs"


@dataclass(frozen=True)
class State:
    files: dict = field(default_factory=dict)
    """By source id, rows of (metal, temperature, rate, cycle). A mass of 2 g goes with each."""
    masses: dict = field(default_factory=dict)
    """Corrections, by the temperature of the anchor row that they belong to."""
    deleted: frozenset = frozenset()

    def records(self):
        """Equal rows of one file are replicates, and those of different files are one."""
        most = Counter()
        for rows in self.files.values():
            most |= Counter(row for row in rows if row[2] < IMPOSSIBLE)
        return sorted(
            (metal, t, self.masses.get(t, 2), rate, rate / self.masses.get(t, 2))
            for metal, t, rate, _ in most.elements()
            if t not in self.deleted
        )

    def undone(self, before, then):
        def parts(now, old, new):
            kept = {key: value for key, value in now.items() if new.get(key) == old.get(key)}
            return kept | {key: value for key, value in old.items() if new.get(key) != value}

        files = parts(self.files, before.files, then.files)
        deleted = self.deleted - (then.deleted - before.deleted) | (before.deleted - then.deleted)
        return State(files, parts(self.masses, before.masses, then.masses), deleted)


class Walk:
    """Does each step to the store, and gives what the model makes of it.

    Curators only touch anchor rows, which every file has once, so that it is plain to which
    rows a correction belongs. The first file stays, in some version.
    """

    ANCHORS = tuple(("Pt", t, 1, 1) for t in (501, 502, 503))

    def __init__(self, lab, folder, seed):
        self.lab, self.folder, self.draw = lab, folder, random.Random(seed)
        self.states, self.count, self.repairs = {3: State()}, 0, {}

    @property
    def now(self):
        return self.states[max(self.states)]

    def row(self):
        draw = self.draw
        rate = draw.choice([1, 1, 2, 2, IMPOSSIBLE + draw.randrange(10**6)])
        return (draw.choice(["Pt", "Au"]), 20, rate, draw.choice([1, 1, 1, 2]))

    def store(self, rows, **options):
        self.count += 1
        rows = [*rows, *self.ANCHORS]
        self.draw.shuffle(rows)
        lines = (f"{n},{m},{t},2,{rate},{cycle}" for n, (m, t, rate, cycle) in enumerate(rows, 1))
        content = "\n".join([HEADER, *lines]).encode() + b"\n" * self.count
        self.lab.ingest("runs", (f"{self.count}.csv", content), **options)
        return {self.lab.sources()["source_id"].max(): tuple(rows)}

    def ingest(self):
        rows = [self.row() for _ in range(self.draw.randint(1, 4))]
        return replace(self.now, files=self.now.files | self.store(rows, add=True))

    def replace(self):
        old = self.draw.choice(list(self.now.files))
        rows = [row for row in self.now.files[old] if row not in self.ANCHORS]
        rows = [row if self.draw.random() < 0.5 else self.row() for row in rows]
        rows = [row for row in (*rows, self.row()) if self.draw.random() < 0.8]
        others = {source: it for source, it in self.now.files.items() if source != old}
        return replace(self.now, files=others | self.store(rows, replace=old))

    def update(self):
        t, mass = self.draw.choice(self.ANCHORS)[1], self.draw.choice([4, 5])
        self.lab.curate(f"UPDATE runs SET mass_g = {mass} WHERE temperature_c = {t}", "weighed")
        masses = self.now.masses | ({} if t in self.now.deleted else {t: mass})
        return replace(self.now, masses=masses)

    def delete(self):
        t = self.draw.choice(self.ANCHORS)[1]
        self.lab.curate(f"DELETE FROM runs WHERE temperature_c = {t}", "bad run")
        return replace(self.now, deleted=self.now.deleted | {t})

    def repair(self):
        waiting = self.lab.quarantine()
        if waiting.is_empty():
            return self.now
        source, row = waiting["source_id", "source_row"].row(0)
        out = self.folder / f"repair{max(self.states)}.xlsx"
        self.lab.export_for_repair(waiting.head(1), out)
        book, rate = openpyxl.load_workbook(out), self.draw.choice([1, 2])
        book.active["H2"] = str(rate)
        book.save(out)
        self.lab.repair(out)
        rows = list(self.now.files[source])
        rows[row - 2] = (*rows[row - 2][:2], rate, rows[row - 2][3])
        self.repairs[max(self.states) + 1] = source
        return replace(self.now, files=self.now.files | {source: tuple(rows)})

    def revert(self):
        revisions = [it for it in self.states if it > 4]
        if not revisions:
            return self.now
        revision = self.draw.choice([*revisions, revisions[-1]])
        before, then = self.states[revision - 1], self.states[revision]
        moved = {
            it for it in {*before.files, *then.files} if before.files.get(it) != then.files.get(it)
        }
        plain = all(self.now.files.get(it) == then.files.get(it) for it in moved)
        if not plain and (moved & set(self.repairs.values())):
            return self.now  # A repair is no file of its own in this model.
        try:
            self.lab.revert(revision)
        except CatalodeError as error:
            assert "cannot be reverted" in str(error) and revision != revisions[-1]
            return self.now
        return self.now.undone(before, then) if plain else self.now

    def export(self):
        out = self.folder / f"export{self.draw.choice(['.csv', '.xlsx', '.parquet', '.json'])}"
        if self.lab.export("runs", out):
            assert self.lab.ingest("runs", out, dry_run=True).accepted == 0
        return self.now


def records(store, **options):
    return sorted(store.rows(QUERY, **options)[1])


@pytest.mark.parametrize("seed", SEEDS)
def test_records_follow_from_the_current_sources(lab, tmp_path, seed):
    walk = Walk(lab, tmp_path, seed)
    verbs = ["ingest", "replace", "revert"] * 3 + ["revert", "update", "delete", "repair", "export"]
    for verb in ["ingest", "ingest", *walk.draw.choices(verbs, k=14)]:
        state = getattr(walk, verb)()
        latest = lab.rows("SELECT max(revision) FROM revisions")[1][0][0]
        assert records(lab) == state.records(), "\n".join(lab.log()["detail"])
        walk.states[latest] = state

    for revision in walk.draw.sample(list(walk.states), 3):
        assert records(lab, as_of=revision) == walk.states[revision].records()
    assert lab.check() == []


@pytest.mark.parametrize("seed", SEEDS)
def test_keyed_records_hold_what_the_current_sources_say(lab, seed):
    """Each file gives some of the true facts, so a record is the union of those about its key."""
    draw, states = random.Random(seed), {3: {}}
    for step in range(12):
        now, verb = states[max(states)], draw.choice(["ingest", "replace", "revert"])
        if verb == "revert" and len(states) > 1:
            revision = draw.choice(list(states)[1:])
            before, then = states[revision - 1], states[revision]
            try:
                if lab.revert(revision).revision:
                    now = State(now).undone(State(before), State(then)).files
            except CatalodeError as error:
                assert "source" in str(error)
        else:
            facts = [
                (metal, draw.choice([None, 4.0]), draw.choice([None, "foil"]))
                for metal in draw.choices(["Ni", "Cu", "Ag"], k=draw.randint(1, 3))
            ]
            lines = (",".join(str(it or "") for it in fact) for fact in facts)
            file = f"{step}.csv", ("\n".join(["metal,work_ev,note", *lines]) + "\n" * step).encode()
            old = draw.choice(list(now)) if verb == "replace" and now else None
            lab.ingest("metals", file, replace=old, add=old is None)
            now = {source: it for source, it in now.items() if source != old}
            now[lab.sources()["source_id"].max()] = facts
        states[lab.log().height], known = now, {}
        for metal, *values in (fact for facts in now.values() for fact in facts):
            known[metal] = [a or b for a, b in zip(values, known.get(metal, values), strict=True)]
        found = lab.rows("SELECT metal, work_ev, note FROM metals WHERE metal NOT IN ('Pt', 'Au')")
        assert sorted(found[1]) == sorted((metal, *it) for metal, it in known.items())
    assert lab.check() == []

"""Random ingests, curations and reverts, against a plain dictionary, at every revision."""

import random
from collections import Counter

import pytest

from catalode import CatalodeError


class Model:
    """For each revision: record -> (mass, rate)."""

    def __init__(self):
        self.states = {3: {}}
        self.last_id = 2

    @property
    def now(self):
        return self.states[max(self.states)]

    def ingested(self, rows):
        ids = range(self.last_id + 1, self.last_id + 1 + len(rows))
        self.last_id += len(rows)
        return self.now | dict(zip(ids, rows, strict=True))

    def reverted(self, revision):
        """The new state, or None where a later change stands in the way."""
        before, then, state = self.states[revision - 1], self.states[revision], dict(self.now)
        for record in {*before, *then}:
            old, new, current = before.get(record), then.get(record), state.get(record)
            if old == new or current == old:
                continue
            if current != new:
                return None
            state[record] = old
        return {record: row for record, row in state.items() if row}


@pytest.mark.parametrize("seed", range(2))
def test_every_revision_equals_the_model(lab, csv, seed):
    draw, model, done = random.Random(seed), Model(), Counter()
    for step in range(14):
        action = (
            draw.choice(["ingest", "update", "delete", "revert", "revert"]) if step else "ingest"
        )
        rate, other = draw.randrange(3), draw.randrange(3)
        if action == "ingest":
            rows = [(step + 1, draw.randrange(3)) for _ in range(draw.randint(2, 4))]
            state = model.ingested(rows)
            lab.ingest("runs", csv(*(f"Pt,20,{mass},{rate}" for mass, rate in rows)))
        elif action == "update":
            state = {i: (m, other if r == rate else r) for i, (m, r) in model.now.items()}
            lab.curate(f"UPDATE runs SET rate = {other} WHERE rate = {rate}", "test")
        elif action == "delete":
            state = {i: row for i, row in model.now.items() if row[1] != rate}
            lab.curate(f"DELETE FROM runs WHERE rate = {rate}", "test")
        else:
            revision = draw.choice(list(model.states)[1:])
            if (state := model.reverted(revision)) is None:
                with pytest.raises(CatalodeError, match="cannot be reverted"):
                    lab.revert(revision)
                continue
            try:
                lab.revert(revision)
            except CatalodeError as error:  # A record cannot come back without its source.
                assert "source" in str(error) or "rests on it" in str(error)
                continue
        done[action] += 1
        if lab.log().height > max(model.states):
            model.states[max(model.states) + 1] = state
        assert state == model.now

    assert len(done) > 2
    for revision, state in model.states.items():
        found = lab.rows("SELECT record_id, mass_g, rate, specific_rate FROM runs", as_of=revision)[
            1
        ]
        assert sorted(found) == sorted((i, m, r, r / m) for i, (m, r) in state.items())
    assert lab.check() == []

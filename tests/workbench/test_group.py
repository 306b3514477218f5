from catalode.workbench.access.users import Users
from tests.support.crowd import crowd, fill, kill_during_edits, lost


def test_curators_and_readers_at_once_lose_no_edit_and_meet_no_error(server, store):
    fill(store.path, 10)
    Users(store.path).path.unlink(missing_ok=True)
    found = crowd(server, curators=4, readers=4, seconds=1, shared_records=2)
    assert found.errors == [] and found.edits and len(found.edits + found.refused) >= 4
    assert lost(store, found.edits) == 0
    assert lost(store, [*found.edits, ("nobody", 9, 1)]) > 0


def test_a_server_killed_during_an_edit_leaves_the_store_whole(tmp_path):
    outcomes = kill_during_edits(fill(tmp_path / "lab.duckdb", 10), 1)
    assert outcomes["old"] + outcomes["new"] == 1

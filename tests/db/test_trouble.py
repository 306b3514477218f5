"""Damage and Ctrl-C give a true message, and no traceback."""

import signal

import pytest

from catalode import CatalodeError
from catalode.db.transaction import Transaction

HEADERS, BLOCK = 3 * 4096, 262_144


@pytest.fixture
def whole(lab, csv):
    lab.ingest("runs", csv(*(f"Pt,{n % 900},{n},{n % 997}" for n in range(1, 3_000))))
    return lab.path.read_bytes()


def test_check_reads_every_block_that_is_in_use(lab, whole, tmp_path):
    noticed = 0
    for start in range(HEADERS + 100, len(whole), BLOCK):
        lab.path.write_bytes(whole[:start] + b"\xff" * 8 + whole[start + 8 :])
        try:
            assert lab.check() == []
        except CatalodeError as error:
            noticed += "is damaged" in str(error)
        else:
            lab.backup(tmp_path / f"{start}.duckdb")
    assert noticed >= 3


@pytest.mark.parametrize("size", [100, HEADERS, 2 * BLOCK])
def test_a_torn_file_is_called_damaged(lab, whole, cli, csv, tmp_path, size):
    lab.path.write_bytes(whole[:size])
    for words in (["check"], ["show", 3], ["backup", "--out", tmp_path / "b"], ["revert", 4]):
        assert "is damaged" in cli(*words, ok=False).output
    assert lab.path.read_bytes() == whole[:size]


@pytest.mark.parametrize(
    ("step", "said", "rate"),
    [("retire", "Nothing was stored.", 1), ("commit", "Revision 5 was stored.", 2)],
)
def test_ctrl_c_says_whether_the_change_was_stored(lab, csv, column, monkeypatch, step, said, rate):
    lab.ingest("runs", csv("Pt,1,1,1"))
    original = getattr(Transaction, step)

    def interrupted(*arguments):
        signal.raise_signal(signal.SIGINT)
        original(*arguments)

    monkeypatch.setattr(Transaction, step, interrupted)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt) as caught:
            lab.curate("UPDATE runs SET rate = 2 * rate", "double")
    finally:
        signal.signal(signal.SIGINT, handler)
    assert (caught.value.__notes__, column("rate")) == ([said], [rate])

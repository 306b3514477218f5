import threading

from catalode.util.progress import listening, note, track


def test_a_listener_gets_its_own_threads_notices_and_steps(capsys):
    steps = []
    with listening(steps.append) as notes:
        note("mine")
        other = threading.Thread(target=note, args=["another user's"])
        other.start()
        other.join()
        assert list(track("ab", "Reading")) == ["a", "b"]
    note("afterwards")
    assert notes == ["mine"]
    assert steps == [("Reading", 0, 2), ("Reading", 1, 2), ("Reading", 2, 2)]
    assert capsys.readouterr().err == "another user's\nafterwards\n"

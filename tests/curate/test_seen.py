"""Two curators look at revision 5. One of them is quicker."""

import pytest

from catalode import CatalodeError

HOT, NEGATIVE = 1, 3


@pytest.fixture
def looked(lab, csv, once):
    def make():
        lab.ingest("runs", csv("Pt,950,1,5", "Pd,20,x,6", "Pt,30,1,-1"))
        lab.ingest("runs", csv("Pt,950,1,5.1", "PD,40,1,7", "Rh,1,1,1", name="theirs.csv"))

    return once(make)


def correct(record, change="rate = 9"):
    return lambda it: it.curate(f"UPDATE runs SET {change} WHERE record_id = {record}", "quick")


def mend(it, **seen):
    return it.repair_finding(NEGATIVE, {"rate": "1"}, alike=True, **seen)


def mend_rate(it, **seen):
    return it.repair_finding(HOT, {"rate": "50"}, **seen)


def waive(it, **seen):
    return it.waive(why="fine", cause="impossible value", retry=True, **seen)


def merge(it, **seen):
    return it.merge("runs", 3, 5, why="one run", **seen)


def join(it, **seen):
    return it.join_synonyms("runs", "metal", {"PD": "Pd"}, **seen)


def undo(it, **seen):
    return it.revert(5, **seen)


def retry(it, **seen):
    return it.retry(**seen)


def more(it):
    it.ingest("runs", ("more.csv", "metal,T (°C),mass_g,rate\nAu,7,3,-1\n".encode()))


def test_a_change_of_what_has_changed_meanwhile_is_refused(looked, redefine):
    before = looked.path.read_bytes()
    for quick, *slow in [
        (mend, mend, waive),
        (more, mend, waive),
        (lambda _: redefine("range = [0, 1000]", "range = [-5, 1000]"), retry),
        (correct(3), mend_rate, merge),
        (correct(5, "rate = '5.1 ± 1'"), merge, undo),
        (lambda it: it.join_synonyms("runs", "metal", {"Pd": "PD"}), join),
    ]:
        looked.path.write_bytes(before)
        quick(looked)
        for change in slow:
            with pytest.raises(CatalodeError, match=r"since|no such open finding|already"):
                change(looked, seen=5)
        assert looked.log().height == 6


def test_changes_elsewhere_are_no_hindrance_and_a_second_undo_does_nothing(looked):
    correct(7)(looked)
    made = [slow(looked, seen=5).revision for slow in (mend, merge, join)]
    assert made == [7, 8, 9]
    with pytest.raises(CatalodeError, match=r"changed record 7 since you looked, in revision 6"):
        looked.merge("runs", 4, 7, why="one run", seen=5)
    assert [looked.revert(7, seen=9).revision for _ in range(2)] == [10, None]

import json

import mlcroissant
import pytest

from catalode.schema.collection_folder import Bundle

TASK = """name = "t"
fields = { x.role = "condition", y.role = "outcome" }
[tasks.t]
target = "y"
"""
DATASET = """[tasks.t.dataset]
licence = "https://creativecommons.org/licenses/by/4.0/"
url = "https://example.org/runs"
authors = ["A. Author"]
organisations = ["An Institute"]
published = 2024-03-05
cite_as = "@misc{runs, title = {Runs}}"
"""
CREDIT = {"license", "url", "creator", "datePublished", "citeAs"}


@pytest.fixture
def described(store, tmp_path):
    def describe(definition):
        store.add_collection(Bundle(definition))
        store.ingest("t", ("a.csv", b"x,y,doi\n1,5,10.1000/a\n2,3,10.1000/b\n"))
        store.snapshot("t", tmp_path / "s")
        return tmp_path / "s/croissant.json"

    return describe


def test_a_tasks_credit_satisfies_mlcroissant(described, caplog):
    metadata = mlcroissant.Dataset(described(TASK + DATASET)).metadata
    assert not metadata.ctx.issues.warnings and not caplog.records
    assert [it.name for it in metadata.creators] == ["A. Author", "An Institute"]
    assert metadata.date_published.date().isoformat() == "2024-03-05"
    assert (metadata.url, metadata.cite_as[:10]) == ("https://example.org/runs", "@misc{runs")


def test_no_credit_is_made_up(described):
    assert not CREDIT & json.loads(described(TASK).read_text()).keys()

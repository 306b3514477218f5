import polars as pl
import pytest

from catalode import CatalodeError
from catalode.schema.collection_folder import Bundle

DEFINITION = """name = "t"
# How it was made
fields = { method = { type = "category", role = "recipe" }, y.role = "outcome" }
"""


def fill(store, *spellings):
    store.add_collection(Bundle(DEFINITION))
    store.ingest("t", pl.DataFrame({"method": spellings, "y": range(len(spellings))}))


def test_variants_are_offered_under_the_commonest_spelling(store):
    fill(store, "Sol gel", "sol-gel", "sol-gel", "impregnation", "impregnation", "impregnaton")
    assert store.synonyms("t").select("term", "variant", "why").rows() == [
        ("impregnation", "impregnaton", "one letter apart"),
        ("sol-gel", "Sol gel", "written alike"),
    ]


def test_different_chemicals_are_no_variants(store):
    fill(
        store,
        "methanol",
        "ethanol",
        "1-propanol",
        "2-propanol",
        "Co",
        "CO",
        "NiO/Al2O3",
        "NiS/Al2O3",
        "Pt-1",
        "Pt1",
        "1-2",
        "12",
        "CeO2-x",
        "CeO2+x",
    )
    assert store.synonyms("t").select("term", "variant").rows() == [("Pt-1", "Pt1")]


def test_joining_changes_the_records_and_later_files(store, cli):
    fill(store, "Sol gel", "sol-gel", "sol-gel", "IWI", "impregnation", "impregnaton")
    cli("synonyms", "t", "--join-alike")
    cli("synonyms", "t", "method", "--join", "IWI=impregnation")
    store.ingest("t", pl.DataFrame({"method": ["IWI"], "y": [9]}))
    counts = dict(store.sql("SELECT method, count(*) FROM t GROUP BY 1").rows())
    assert counts == {"sol-gel": 3, "impregnation": 3, "impregnaton": 1}
    assert "# How it was made" in store.sql("SELECT body FROM definitions WHERE name = 't'").item()
    with pytest.raises(CatalodeError, match='Did you mean "impregnaton"'):
        store.join_synonyms("t", "method", {"impregnato": "impregnation"})


def test_a_spelling_may_hold_an_equals_sign(store, cli):
    fill(store, "x = 0.1", "x=0.1")
    cli("synonyms", "t", "method", "--join", "x=0.1=x = 0.1")
    assert store.spellings("t")["spelling"].to_list() == ["x = 0.1"]


def test_a_built_in_vocabulary_takes_a_synonym(store):
    store.ingest("hydrides", ("a.csv", b"formula,class,capacity (wt%)\nTiV,bcc alloy,3\n"))
    store.join_synonyms("hydrides", "material_class", {"bcc alloy": "SS"})
    assert store.sql("SELECT material_class FROM hydrides").item() == "SS"
    assert store.definition("hydrides").fields["material_class"].vocabulary["AB2"] == ["Laves"]

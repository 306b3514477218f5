import sys

import numpy as np
import polars as pl
import pytest
from pytest import approx
from python_calamine import CalamineWorkbook

from catalode.schema.collection_folder import built_in
from catalode.science import alcohols


@pytest.fixture(scope="module")
def published(data):
    book = CalamineWorkbook.from_path(data / "photo_her/ATI_engineered_features.xlsx")
    header, *rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    return pl.DataFrame(rows, schema=header, orient="row")


@pytest.fixture(scope="module")
def seed():
    return pl.read_csv(built_in("alcohols").seed)


def test_the_papers_descriptors_give_its_indicator(published):
    columns = "^(AMW|number_.*|polarity|.*global.*|min.*_2_.*|max.*_3_.*)$"
    table = published.select(columns).to_numpy()
    ours, theirs = alcohols.first_component(table, table), published["L_pca_feature"]
    assert ours * theirs.std() == approx(theirs.to_numpy())


def test_our_indicator_follows_the_published_one(published, seed):
    both = seed.join(published, left_on="alcohol", right_on="name")
    assert both["ati_published"].to_list() == approx(both["L_pca_feature"].to_list(), abs=1e-4)
    assert np.corrcoef(alcohols.type_indicator(both["smiles"]), both["ati_published"])[0, 1] > 0.97


@pytest.mark.parametrize("smiles", ["CO", "CC(C)O", "OCCO"])
def test_the_table_is_what_rdkit_gives(smiles):
    assert alcohols.compute_descriptors(smiles) == approx(alcohols.tabulated()[smiles], rel=0.02)


def test_an_alcohol_never_seen_continues_its_series():
    series = alcohols.type_indicator(["CO", "CCO", "CCCO", "CCCCO", "CCCCCO"])
    assert (np.diff(series) < 0).all()
    assert alcohols.descriptors("CCCCCO")[:4] == approx((88.15, 12, 2, 1), abs=0.01)


@pytest.mark.parametrize("smiles", ["glycerol", "CO.O", "C" * 40, "O=C=O", "[Pt]", "CO methanol"])
def test_what_is_not_a_scavenger_gets_a_finding(smiles):
    row = alcohols.describe(pl.Series([smiles])).row(0, named=True)
    assert row["ati"] is None and smiles in row["message"]


def test_only_a_new_alcohol_needs_rdkit(seed, monkeypatch):
    monkeypatch.setitem(sys.modules, "rdkit.Chem.AllChem", None)
    described = alcohols.describe(pl.Series([*seed["smiles"], "CCCCCCO"]))
    assert described["ati"].null_count() == 1
    assert '"chem" extra' in described["message"][-1]

import sys

import numpy as np
import polars as pl
import pytest
from matminer.featurizers.composition import ElementProperty, Meredig, Miedema
from pymatgen.core import Composition

from catalode import CatalodeError
from catalode.demo.hydrides import SPACE, simulate
from catalode.ml import Model, Recipe
from catalode.ml.features import matminer_sets
from catalode.ml.features.encoder import Encoder
from catalode.ml.recipe import MATMINER_SETS, SETS
from catalode.snapshot.task import Variable


def encoded(descriptors, formulas):
    frame = pl.DataFrame({"a": formulas})
    encoder = Encoder.learn(frame, [Variable("a", "composition")], descriptors)
    return pl.DataFrame(encoder.encode(frame), encoder.columns, orient="row")


@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("Meredig", Meredig),
        ("Miedema", Miedema),
        ("ElementProperty.megnet_el", lambda: ElementProperty.from_preset("megnet_el")),
    ],
)
def test_the_values_are_matminers(name, theirs):
    formulas = ["LaNi5", "TiFe0.9Mn0.1"]
    expected = [theirs().featurize(Composition(it)) for it in formulas]
    np.testing.assert_allclose(encoded([f"matminer:{name}"], formulas), expected, 1e-5, 1e-7)


def test_all_sets_go_together_and_leave_gaps_where_matminer_has_no_data():
    table = encoded(SETS, ["TiFe", "TiO2", "Fe", "no formula"])
    assert len(MATMINER_SETS) == 15 and not np.isinf(table.to_numpy()).any()
    assert table["a: Miedema Miedema_deltaH_inter"].is_nan().to_list() == [False, True, False, True]


def test_a_definition_cannot_name_other_code():
    for name in ("matminer:CohesiveEnergy", "matminer:os.system", "matminer:Meredig.__init__"):
        with pytest.raises(CatalodeError, match="no set of descriptors"):
            Recipe.from_dict({"descriptors": [name]})


def test_a_model_on_them_is_saved_explained_and_screened(store, tmp_path, monkeypatch):
    store.ingest("hydrides", simulate().head(30))
    recipe = {"name": "ridge", "descriptors": ["fractions", "matminer:YangSolidSolution"]}
    trained, folder = store.train("hydrides", tmp_path / "m", recipe), tmp_path / "m"
    alloys = pl.DataFrame({"formula": ["TiFe0.8Mn0.2"]})
    assert store.predict(folder, alloys).equals(trained.predict(alloys))
    assert "composition: YangSolidSolution Yang delta" in store.explain(folder, alloys).names
    store.screen(folder, SPACE, tmp_path / "best.csv")
    assert pl.read_csv(tmp_path / "best.csv").height

    matminer_sets._featuriser.cache_clear()
    monkeypatch.setitem(sys.modules, "matminer.featurizers.composition", None)
    with pytest.raises(CatalodeError, match='the "matminer" extra'):
        Model.load(folder)

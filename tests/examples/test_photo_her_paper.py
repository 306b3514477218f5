import runpy
from pathlib import Path

import numpy as np

from catalode.demo.photo_her import simulate
from catalode.ml import Dataset, cross_validate

EXAMPLE = Path(__file__).parents[2] / "examples" / "photo_her_paper.py"


def test_active_learning_leaves_an_easier_test_set_than_chance(store):
    example = runpy.run_path(str(EXAMPLE))
    store.ingest("photo_her", simulate())
    data = Dataset.of(store.snapshot("photo_her"))
    chosen = example["active_learning"](data, size=140)
    assert len(set(chosen)) == 140

    folds = np.where(np.isin(np.arange(len(data)), chosen), -1, 0)
    left, usual = (cross_validate(data, example["FOREST"], it) for it in (folds, "random"))
    assert left.scores["mae"] < usual.scores["mae"]

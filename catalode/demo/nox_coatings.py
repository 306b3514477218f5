"""From a lab's coatings to ranked deposition recipes. The samples are simulated."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from catalode.demo.simulated_coatings import simulate

if TYPE_CHECKING:
    from catalode.api.store import Store
    from catalode.ml.two_stage.grid_search import Grids

__all__ = ["PUBLIC_FILES", "SPACE", "run", "simulate"]

PUBLIC_FILES: list[str] = []
"""The paper's table of NOx results is unpublished."""
SPACE = Path(__file__).parent / "spaces" / "coatings.toml"


def run(store: Store, out: Path) -> None:
    print("Do measured properties help to predict NO conversion? With two quick learners:")
    quick: Grids = {"linear": {}, "svr": {"C": [10], "gamma": [0.03]}}
    print(store.two_stage("nox_coatings", folds="grouped", grids=quick))
    print("`catalode two-stage nox_coatings` tries all five, by leave-one-out.\n")

    long_tailed = {"name": "gaussian_process", "log_target": True}
    model = store.train("nox_coatings", store.models_folder / "nox_coatings", model=long_tailed)
    others = [
        store.train(task, store.models_folder / task, model="gaussian_process")
        for task in ("nox_coatings_selectivity", "nox_coatings_vlt")
    ]
    print("Recipes that stay 70% transparent, by glazing score:")
    print(store.screen(model, SPACE, out / "candidates.csv", others))

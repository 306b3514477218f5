"""Study a task's features, and a model's errors."""

from __future__ import annotations

import importlib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalode.api.modelling import ModellingVerbs
from catalode.errors import unknown
from catalode.util.progress import note
from catalode.util.safe_write import check_output_folder

if TYPE_CHECKING:
    from catalode.ml.recipe import ModelChoice
    from catalode.ml.studies.study import Study
    from catalode.snapshot.snapshot import Snapshot

_OF_FEATURES = {
    "rank": "studies.features.select.rank",
    "select": "studies.features.select.select",
    "ablate": "studies.features.select.ablate",
    "reduce": "studies.features.reduction.reduce",
}
_OF_MODELS = {
    "learning": "studies.learning.learning_curve",
    "clusters": "studies.clusters.leave_clusters_out",
    "errors": "studies.errors.error_by_bin",
    "scramble": "studies.robustness.scramble",
    "seeds": "studies.robustness.seed_agreement",
}


class StudyingVerbs(ModellingVerbs):
    def features(self, kind: str, task: Snapshot | str | Path, **settings: Any) -> Study:
        """`rank`, `select`, `ablate` or `reduce` a task's features. See `study` for `settings`."""
        return self._study(_OF_FEATURES, kind, task, **settings)

    def study(self, kind: str, task: Snapshot | str | Path, **settings: Any) -> Study:
        """Run the study `learning`, `clusters`, `errors`, `scramble` or `seeds` of a model.

        `task` is a task of this store, or a snapshot's or a model's folder. `out` is a folder for
        the tables and plots. `model`, `split`, `seed`, `drop_outliers`, `as_of` and `folds` are as
        in `compare`. Other `settings` are the study's own, as docs/studies.md lists them.
        """
        return self._study(_OF_MODELS, kind, task, **settings)

    def _study(
        self,
        known: Mapping[str, str],
        kind: str,
        task: Snapshot | str | Path,
        out: str | Path | None = None,
        model: ModelChoice = None,
        drop_outliers: bool = False,
        as_of: int | None = None,
        folds: str | Path | None = None,
        **settings: Any,
    ) -> Study:
        from catalode.ml.dataset import Dataset
        from catalode.ml.model import Model
        from catalode.snapshot.snapshot import Snapshot

        if kind not in known:
            raise unknown("study", kind, known)
        if out is not None:
            check_output_folder(out)
        snapshot = self.training_rows(task, drop_outliers, as_of, folds)
        is_folder = not isinstance(task, Snapshot) and not self._names_a_task(task)
        if is_folder and (Path(str(task)) / "model.json").exists():
            model = Model.load(str(task)).recipe.choose(model)
        caveats = ["This study is of simulated data."] * snapshot.simulated
        if hindsight := Dataset.of(snapshot).recipe.choose(model).hindsight:
            caveats.append(hindsight)
        for caveat in caveats:
            note(f"Warning: {caveat}")
        if "split" in settings:
            settings["folds"] = settings.pop("split")
        module, _, function = f"catalode.ml.{known[kind]}".rpartition(".")
        study = getattr(importlib.import_module(module), function)(snapshot, model, **settings)
        if out is not None:
            from catalode.report.folders.study import contents
            from catalode.report.folders.write import write_folder

            write_folder(out, contents(study), caveats)
        return study

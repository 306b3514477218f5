"""Study a task's features, a model's errors, and two-stage strategies."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from catalode.api.base import StoreBase
from catalode.errors import CatalodeError, unknown
from catalode.util.arguments import Names, listed
from catalode.util.progress import note
from catalode.util.safe_write import check_output_folder
from catalode.util.sql_sandbox import quote

if TYPE_CHECKING:
    from catalode.ml.recipe import ModelChoice
    from catalode.ml.studies.study import Study
    from catalode.ml.two_stage.grid_search import Grids
    from catalode.ml.two_stage.nested import Comparison
    from catalode.readers import Readable
    from catalode.snapshot.snapshot import Snapshot

_Kinds = dict[str, Callable[..., "Study"]]


class Studies(StoreBase):
    def features(
        self,
        kind: str,
        task: Snapshot | str | Path,
        *,
        out: str | Path | None = None,
        model: ModelChoice = None,
        split: str | None = None,
        seed: int = 0,
        drop_outliers: bool = False,
        as_of: int | None = None,
        folds: str | Path | None = None,
        method: str | None = None,
        keep: int | None = None,
        threshold: float | None = None,
        features: Sequence[Names] | None = None,
        methods: Names | None = None,
        components: Sequence[int] | None = None,
    ) -> Study:
        """`rank`, `select`, `ablate` or `reduce` a task's features, as `study` studies a model.

        `select` takes `method`, `keep` and `threshold`, `ablate` takes `features`, and `reduce`
        takes `methods` and `components`.
        """
        from catalode.ml.studies.features.reduction import reduce
        from catalode.ml.studies.features.select import ablate, rank, select

        kinds: _Kinds = {"rank": rank, "select": select, "ablate": ablate, "reduce": reduce}
        run = _bound(
            kinds,
            kind,
            folds=split,
            seed=seed,
            method=method,
            keep=keep,
            threshold=threshold,
            features=features,
            methods=methods,
            components=components,
        )
        return self._studied(run, kind, task, out, model, drop_outliers, as_of, folds)

    def study(
        self,
        kind: str,
        task: Snapshot | str | Path,
        *,
        out: str | Path | None = None,
        model: ModelChoice = None,
        split: str | None = None,
        seed: int = 0,
        drop_outliers: bool = False,
        as_of: int | None = None,
        folds: str | Path | None = None,
        sizes: Sequence[int] | None = None,
        method: str | None = None,
        width: float | None = None,
        repeats: int | None = None,
    ) -> Study:
        """Run the study `learning`, `clusters`, `errors`, `scramble` or `seeds` of a model.

        `task` is a task of this store, or a snapshot's or a model's folder. `out` is a folder for
        the tables and plots. `learning` takes `sizes`, `clusters` takes `method`, `errors` takes
        `width`, and the last two take `repeats`. The other settings are as in `compare`.
        """
        from catalode.ml.studies.clusters import leave_clusters_out
        from catalode.ml.studies.errors import error_by_bin
        from catalode.ml.studies.learning import learning_curve
        from catalode.ml.studies.robustness import scramble, seed_agreement

        kinds: _Kinds = {
            "learning": learning_curve,
            "clusters": leave_clusters_out,
            "errors": error_by_bin,
            "scramble": scramble,
            "seeds": seed_agreement,
        }
        run = _bound(
            kinds,
            kind,
            folds=split,
            seed=seed,
            sizes=sizes,
            method=method,
            width=width,
            repeats=repeats,
        )
        return self._studied(run, kind, task, out, model, drop_outliers, as_of, folds)

    def two_stage(
        self,
        task: str | Path | Snapshot,
        out: str | Path | None = None,
        *,
        targets: Names = (),
        strategies: Names = (),
        folds: str | None = None,
        learners: Names = (),
        grids: Grids | None = None,
        recipes: Readable | None = None,
        seed: int = 0,
    ) -> Comparison:
        """Compare the six ways to use a recipe and measured properties, by nested folds.

        `recipes`, a file or a frame, are predicted into the folder `out`.
        """
        from catalode.mapping.prediction_rows import read_new_rows
        from catalode.ml.two_stage.columns import StageColumns
        from catalode.ml.two_stage.grid_search import GRIDS
        from catalode.ml.two_stage.nested import compare_strategies

        check_output_folder(out, "scores.csv", task, recipes)
        if out is None and recipes is not None:
            raise CatalodeError("Predictions for new recipes need a folder. Give --out.")
        snapshot, records = self._training_rows(task), None
        if isinstance(task, str) and self._names_a_task(task):
            query = f"FROM {quote(snapshot.task.collection.name)}"
            records = self.sql(query, as_of=snapshot.about["revision"])
        new = None if recipes is None else read_new_rows(snapshot.task, recipes)
        grids = grids or GRIDS
        grids = {name: grids.get(name, {}) for name in listed(learners) or grids}
        study = StageColumns.of(snapshot, records, listed(targets))
        comparison = compare_strategies(
            study, strategies=listed(strategies), folds=folds, grids=grids, seed=seed
        )
        if out is not None:
            from catalode.report.folders.two_stage import write_comparison

            write_comparison(comparison, out, new)
        return comparison

    def _studied(
        self,
        run: Callable[..., Study],
        kind: str,
        task: Snapshot | str | Path,
        out: str | Path | None,
        model: ModelChoice,
        drop_outliers: bool,
        as_of: int | None,
        folds: str | Path | None,
    ) -> Study:
        from catalode.ml.dataset import Dataset

        check_output_folder(out, f"{kind}.csv", task, model, folds)
        snapshot = self._training_rows(task, drop_outliers, as_of, folds)
        model = self._model_choice(task, model)
        caveats = ["This study is of simulated data."] * snapshot.simulated
        if hindsight := Dataset.of(snapshot).recipe.choose(model).hindsight:
            caveats.append(hindsight)
        for caveat in caveats:
            note(f"Warning: {caveat}")
        study = run(snapshot, model)
        if out is not None:
            from catalode.report.folders.study import contents
            from catalode.report.folders.write import write_folder

            write_folder(out, f"{study.kind}.csv", contents(study), caveats)
        return study


def _bound(kinds: _Kinds, kind: str, **settings: object) -> Callable[..., Study]:
    """The study of that kind, with the settings that were given."""
    if kind not in kinds:
        raise unknown("study", kind, kinds)
    given = {name: value for name, value in settings.items() if value is not None}
    for name in given.keys() - inspect.signature(kinds[kind]).parameters:
        raise CatalodeError(f"The study {kind} takes no {'split' if name == 'folds' else name}.")
    return partial(kinds[kind], **given)

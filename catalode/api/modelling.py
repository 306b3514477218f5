"""Train, compare and predict."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalode.api.base import StoreBase
from catalode.errors import CatalodeError
from catalode.util.progress import note
from catalode.util.safe_write import check_output_file, check_output_folder

if TYPE_CHECKING:
    import polars as pl

    from catalode.ml.model import Model
    from catalode.ml.recipe import ModelChoice
    from catalode.snapshot.snapshot import Snapshot


class ModellingVerbs(StoreBase):
    def train(
        self,
        task: Snapshot | str | Path,
        out: str | Path | None = None,
        model: ModelChoice = None,
        budget: float | None = None,
        seed: int = 0,
        base: Model | str | Path | None = None,
        repeats: int = 1,
        leave_out: str | Sequence[str] = (),
        drop_outliers: bool = False,
        as_of: int | None = None,
        folds: str | Path | None = None,
    ) -> Model:
        """Train on a task or a snapshot, as `catalode.ml.train` does, and write it to `out`."""
        from catalode.ml.model import open_model
        from catalode.ml.training.train import train

        if out is not None:
            check_output_folder(out)
        snapshot = self.training_rows(task, drop_outliers, as_of, folds)
        source = None if base is None else open_model(base)
        columns = [leave_out] if isinstance(leave_out, str) else leave_out
        trained = train(snapshot, model, budget, seed, source, repeats, columns)
        if out is not None:
            trained.save(out)
        return open_model(trained)

    def compare(
        self,
        task: Snapshot | str | Path,
        models: Sequence[ModelChoice] | None = None,
        split: str = "grouped",
        seed: int = 0,
        drop_outliers: bool = False,
        as_of: int | None = None,
        folds: str | Path | None = None,
    ) -> pl.DataFrame:
        """Rank models on the same folds: `grouped`, `random`, `leave-one-out` or a column's."""
        from catalode.ml.evaluation.compare import compare

        snapshot = self.training_rows(task, drop_outliers, as_of, folds)
        if snapshot.simulated:
            note("Warning: These scores are of simulated data.")
        return compare(snapshot, models, split, seed)

    def predict(
        self, model: Model | str | Path, source: Any, out: str | Path | None = None, **options: Any
    ) -> pl.DataFrame:
        """Predict each row of a file or a frame. `options` are `ingest`'s. No store is needed."""
        from catalode.ml.model import open_model
        from catalode.util.table_export import check_table_suffix, write_table

        if out is not None:
            check_table_suffix(out)
            check_output_file(out)
        predictions = open_model(model).predict(source, **options)
        if out is not None:
            write_table(predictions, out)
        if predictions.height and predictions["prediction"].is_null().all():
            each = "" if out is None else f" {out} gives the reason for each."
            raise CatalodeError(
                f"No row could be predicted.{each} The first: {predictions['domain_reason'][0]}"
            )
        return predictions

    def training_rows(
        self,
        task: Snapshot | str | Path,
        drop_outliers: bool = False,
        as_of: int | None = None,
        folds: str | Path | None = None,
    ) -> Snapshot:
        """The snapshot of a task of this store, or the one in a snapshot's or a model's folder."""
        from catalode.snapshot.snapshot import Snapshot

        if not isinstance(task, Snapshot):
            if self._names_a_task(task):
                return self.snapshot(str(task), None, drop_outliers, as_of, folds)
            inside = Path(task) / "snapshot"
            task = Snapshot.load(inside if (Path(task) / "model.json").exists() else task)
        if as_of is not None or folds is not None:
            raise CatalodeError("A snapshot's rows and folds are fixed. Name its task instead.")
        return replace(task, drop_outliers=True) if drop_outliers else task

    def _names_a_task(self, task: str | Path) -> bool:
        """A bare name is the store's task if there is one, even beside a folder of that name."""
        if isinstance(task, Path) or not task.isidentifier():
            return False
        if not any((Path(task) / name).exists() for name in ("manifest.json", "model.json")):
            return True
        if not self.path.exists():
            return False
        with self.database.read() as reader:
            return f"{task}_rows" in reader.views()

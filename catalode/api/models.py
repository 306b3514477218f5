"""Train, compare, predict and explain, and keep models beside the store."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalode.api.base import StoreBase
from catalode.db.users import own_name
from catalode.errors import CatalodeError
from catalode.util.arguments import Names, listed
from catalode.util.progress import note
from catalode.util.safe_write import check_output_folder

if TYPE_CHECKING:
    import polars as pl

    from catalode.ml.evaluation.compare import Contenders
    from catalode.ml.explain.explanation import Explanation
    from catalode.ml.inputs import Inputs
    from catalode.ml.model import Model
    from catalode.ml.recipe import ModelChoice
    from catalode.ml.storage.shelf import KeptModel
    from catalode.readers import Readable
    from catalode.schema.mapping import Mapping
    from catalode.snapshot.snapshot import Snapshot


class Models(StoreBase):
    @cached_property
    def models_folder(self) -> Path:
        """Where this store's models are kept: `lab.models` for `lab.duckdb`."""
        return self.path.with_name(f"{self.path.stem}.models")

    def models(self, task: str | None = None) -> list[KeptModel]:
        """The models in `models_folder`, or those of one task, the newest first."""
        from catalode.ml.storage.shelf import listed

        return [it for it in listed(self.models_folder) if task in (None, it.task)]

    def model(self, name: str) -> KeptModel:
        """One of `models`, by its name or its `version`. Its `load()` gives the model itself."""
        from catalode.ml.storage.shelf import find

        return find(self.models_folder, name)

    def delete_model(self, name: str) -> None:
        """Remove one of `models` for good, with its explanation."""
        from catalode.ml.storage.shelf import remove

        self.database.require_curator("delete a model")
        remove(self.model(name))

    def inputs(self, of: Model | Snapshot | str | Path) -> Inputs:
        """What to state for a prediction by a model or on a task, and what its rows hold."""
        from catalode.db.tasks.compile_features import freeze
        from catalode.ml.inputs import Inputs
        from catalode.ml.model import Model

        if isinstance(of, Model):
            return Inputs.of(of.snapshot)
        if self._names_a_task(of):
            with self.database.read() as reader:
                task = freeze(reader, str(of))
                if not reader.value(f"SELECT count(*) FROM {of}_rows WHERE excluded IS NULL"):
                    return Inputs.before_any_rows(task)
        return Inputs.of(self._training_rows(of))

    def train(
        self,
        task: Snapshot | str | Path,
        out: str | Path | None = None,
        model: ModelChoice = None,
        budget: float | None = None,
        seed: int = 0,
        base: Model | str | Path | None = None,
        repeats: int = 1,
        leave_out: Names = (),
        drop_outliers: bool = False,
        as_of: int | None = None,
        folds: str | Path | None = None,
    ) -> Model:
        """Train on a task or a snapshot, as `catalode.ml.train` does, and write it to `out`.

        From a model's folder, it trains that model's recipe again on that model's rows.
        A model written into `models_folder` is listed with the name of who trained it.
        """
        from catalode.ml.model import open_model
        from catalode.ml.storage.shelf import sign
        from catalode.ml.training.train import train

        folder = None if self._names_a_task(task) else task
        check_output_folder(out, "model.json", folder, base, model, folds)
        kept = out is not None and Path(out).resolve().parent == self.models_folder.resolve()
        if kept:
            self.database.require_curator("keep a model")
        snapshot = self._training_rows(task, drop_outliers, as_of, folds)
        source = None if base is None else open_model(base)
        model = self._model_choice(task, model)
        trained = train(snapshot, model, budget, seed, source, repeats, leave_out)
        if out is not None:
            trained.save(out)
            if kept:
                sign(Path(out).resolve(), self.user.name if self.user else own_name())
        return open_model(trained)

    def compare(
        self,
        task: Snapshot | str | Path,
        models: Contenders = None,
        split: str = "grouped",
        seed: int = 0,
        drop_outliers: bool = False,
        as_of: int | None = None,
        folds: str | Path | None = None,
    ) -> pl.DataFrame:
        """Rank models, or any scikit-learn regressors, on the same folds.

        `split` is `grouped`, `random`, `leave-one-out` or a column whose classes are left out.
        `cgcnn` and `ogcnn` are graph networks for tasks on surfaces, and need the extra `graphs`.
        With one of them, the result also gives each model's `seconds`.
        """
        from catalode.ml.evaluation.compare import compare

        snapshot = self._training_rows(task, drop_outliers, as_of, folds)
        if snapshot.simulated:
            note("Warning: These scores are of simulated data.")
        return compare(snapshot, models, split, seed, partial(self._geometries, as_of=as_of))

    def _geometries(self, ids: list[str], as_of: int | None) -> dict[str, str]:
        """Those of these structures that the store has. A snapshot only names them."""
        if not self.path.exists():
            return {}
        with self.database.read(as_of) as reader:
            if "structures" not in reader.definitions("collection"):
                return {}
            query = "SELECT structure_id, geometry FROM structures WHERE structure_id IN ?"
            return dict(reader.rows(query, ids))

    def predict(
        self,
        model: Model | str | Path,
        source: Readable,
        out: str | Path | None = None,
        *,
        given: Readable | None = None,
        mapping: Mapping | str | Path | None = None,
        sheet: str | None = None,
        header_row: int | None = None,
        decimal: str | None = None,
        units: dict[str, str] | None = None,
        encoding: str | None = None,
        table: str | int | None = None,
        article: dict[str, Any] | None = None,
    ) -> pl.DataFrame:
        """Predict each row of a file or a frame, read as `ingest` reads. No store is needed.

        `given` holds a few measured runs from the same rig, to which the results are adjusted.
        """
        from catalode.ml.model import open_model
        from catalode.util.table_export import check_output_table, write_table

        check_output_table(out, "predictions", source, given)
        predictions = open_model(model).predict(
            source,
            given=given,
            mapping=mapping,
            sheet=sheet,
            header_row=header_row,
            decimal=decimal,
            units=units,
            encoding=encoding,
            table=table,
            article=article,
        )
        if out is not None:
            write_table(predictions, out, "predictions")
        if predictions.height and predictions["prediction"].is_null().all():
            each = "" if out is None else f" {out} gives the reason for each."
            raise CatalodeError(
                f"No row could be predicted.{each} The first: {predictions['domain_reason'][0]}"
            )
        return predictions

    def explain(
        self,
        model: Model | str | Path,
        source: Readable | None = None,
        out: str | Path | None = None,
        features: Names = (),
        waterfalls: int | Sequence[int] = (),
        sample: int | None = None,
        *,
        mapping: Mapping | str | Path | None = None,
        sheet: str | None = None,
        header_row: int | None = None,
        decimal: str | None = None,
        units: dict[str, str] | None = None,
        encoding: str | None = None,
        table: str | int | None = None,
        article: dict[str, Any] | None = None,
    ) -> Explanation:
        """SHAP values of a file's or a frame's rows, or else of up to `sample` training rows.

        `sample` is by default 1,000, or down to 200 for a large kernel model.
        `out` is a folder for the tables and plots. These look closely at `features`, by default
        the most important, and at the `waterfalls`: row numbers of the file, or else record ids.
        The file is read as `ingest` reads. No store is needed.
        """
        from catalode.mapping.parsed_file import ReadOptions
        from catalode.ml.explain.explainer import Explainer
        from catalode.ml.explain.rows import Cases
        from catalode.ml.explain.terms import find
        from catalode.ml.model import open_model

        check_output_folder(out, "shap_values.csv", model, source)
        opened = replace(open_model(model), runs=None)
        explainer = Explainer.of(opened)
        focus = [find(explainer.terms, name).name for name in listed(features)]
        waterfalls = listed(waterfalls)
        if source is None:
            cases = Cases.of_training(opened, sample or explainer.affordable(1000), waterfalls)
        else:
            reading = ReadOptions(
                mapping=mapping,
                sheet=sheet,
                header_row=header_row,
                decimal=decimal,
                units=units or {},
                encoding=encoding,
                table=table,
                article=article,
            )
            cases = Cases.of_source(opened, source, reading, waterfalls)
        explanation = replace(explainer.explain(cases.features), rows=cases.labels)
        if out is not None:
            from catalode.report.folders.explanation import contents
            from catalode.report.folders.write import write_folder

            drawn = cases.waterfalls(explanation.prediction)
            parts = contents(explainer, explanation, cases.features, focus, drawn)
            write_folder(out, "shap_values.csv", parts, opened.caveats)
        return explanation

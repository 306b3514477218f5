"""Analyse instrument files, and compare two-stage strategies."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalode.api.curating import CuratingVerbs
from catalode.api.modelling import ModellingVerbs
from catalode.errors import CatalodeError, unknown
from catalode.util.progress import note

if TYPE_CHECKING:
    from catalode.ml.two_stage.learners import Grids
    from catalode.ml.two_stage.nested import Comparison
    from catalode.science.instruments.measurement import Measurement
    from catalode.snapshot.snapshot import Snapshot


class MeasuringVerbs(ModellingVerbs, CuratingVerbs):
    def measure(
        self,
        kind: str,
        *files: str | Path,
        plot: str | Path | None = None,
        record: int | str | None = None,
        only: Sequence[str] = (),
        why: str | None = None,
        **settings: Any,
    ) -> Measurement:
        """Analyse an instrument's export. The store is touched only to attach to `record`."""
        from catalode.instruments import measure

        result = measure(kind, files, **settings)
        if plot is not None:
            from catalode.report.plots.instruments import plot_measurement
            from catalode.report.plots.style import save

            save(plot_measurement(result), plot)
        if record is not None:
            self._attach_measurement(record, result, [Path(file) for file in files], only, why)
        return result

    def _attach_measurement(
        self,
        record: int | str,
        result: Measurement,
        files: list[Path],
        only: Sequence[str],
        why: str | None,
    ) -> None:
        from catalode.db.history.provenance import find_record

        with self.database.read() as reader:
            collection, _ = find_record(reader, record)
        names = [name for name in result.values if name in collection.given]
        for name in only:
            if name not in names:
                raise unknown(f"value for {collection.name}", name, names)
        if not names:
            reasons = "".join(f"\n  {name}: {why}" for name, why in result.withheld.items())
            raise CatalodeError(f"There is no value for {collection.name} to attach.{reasons}")
        values = {}
        for name in only or names:
            error = result.errors.get(name)
            values[name] = f"{result.values[name]}" + (f" ± {error}" if error else "")
        # A collection may give an error a field of its own: thickness_error_nm for thickness_nm.
        for field in collection.given:
            if (
                name := field.replace("_error_", "_")
            ) != field and name in result.errors.keys() & values:
                values[field] = str(result.errors[name])
        change = self.attach(record, values, _as_one_file(files), result.settings, why)
        if change.revision is None:
            note(f"Record {record} has these values already.")
        else:
            note(f"Attached {', '.join(values)} to record {record}, as revision {change.revision}.")

    def two_stage(
        self,
        task: str | Path | Snapshot,
        out: str | Path | None = None,
        *,
        targets: Sequence[str] = (),
        strategies: Sequence[str] = (),
        folds: str | None = None,
        learners: Sequence[str] = (),
        grids: Grids | None = None,
        recipes: Any = None,
        seed: int = 0,
    ) -> Comparison:
        """Compare the six ways to use a recipe and measured properties, by nested folds.

        `recipes`, a file or a frame, are predicted into the folder `out`.
        """
        from catalode.mapping.prediction_rows import read_new_rows
        from catalode.ml.two_stage.columns import StageColumns
        from catalode.ml.two_stage.learners import GRIDS
        from catalode.ml.two_stage.nested import compare_strategies
        from catalode.util.safe_write import check_output_folder
        from catalode.util.sql_sandbox import quote

        if out is not None:
            check_output_folder(out)
        elif recipes is not None:
            raise CatalodeError("Predictions for new recipes need a folder. Give --out.")
        snapshot, records = self.training_rows(task), None
        if isinstance(task, str) and self._names_a_task(task):
            query = f"FROM {quote(snapshot.task.collection.name)}"
            records = self.sql(query, as_of=snapshot.about["revision"])
        new = None if recipes is None else read_new_rows(snapshot.task, recipes)
        grids = grids or GRIDS
        grids = {name: grids.get(name, {}) for name in learners or grids}
        study = StageColumns.of(snapshot, records, targets)
        comparison = compare_strategies(
            study, strategies=strategies, folds=folds, grids=grids, seed=seed
        )
        if out is not None:
            from catalode.report.folders.two_stage import write_comparison

            write_comparison(comparison, out, new)
        return comparison


def _as_one_file(files: list[Path]) -> Path | tuple[str, bytes]:
    from catalode.readers.archives import pack

    if len(files) == 1:
        return files[0]
    with tempfile.TemporaryDirectory() as folder:
        for number, file in enumerate(files, 1):
            shutil.copyfile(file, Path(folder) / f"{number}_{file.name}")
        return f"{files[0].stem}.zip", pack(Path(folder))

"""The folder of models beside a store. Each is an ordinary model folder, listed without loading.

`NAME.json` says who trained the model `NAME` and when, and `NAME.shap` is its explanation.
"""

from __future__ import annotations

import json
import shutil
import tomllib
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalode.errors import CatalodeError, unknown
from catalode.util.progress import note

if TYPE_CHECKING:
    import polars as pl

    from catalode.ml.model import Model

_LOADED_AT_ONCE = 4


@dataclass(frozen=True)
class KeptModel:
    name: str
    folder: Path
    task: str
    method: str
    snapshot: str
    revision: int
    """Of the store, when its rows were taken."""
    rows: int
    unit: str | None
    mae: float
    """On grouped folds, as is `baseline_mae`."""
    baseline_mae: float
    simulated: bool
    who: str | None
    """Unknown for a folder that was copied here."""
    time: datetime

    @classmethod
    def read(cls, folder: Path) -> KeptModel:
        about, scores = _json(folder / "snapshot/manifest.json"), _json(folder / "scores.json")
        recipe = tomllib.loads((folder / "recipe.toml").read_text(encoding="utf-8"))
        label = _json(_label(folder)) if _label(folder).exists() else {}
        written = label.get("time", (folder / "model.json").stat().st_mtime)
        return cls(
            name=folder.name,
            folder=folder,
            task=about["task"],
            method="padre:" * recipe.get("padre", False) + recipe.get("name", "blend"),
            snapshot=about["id"],
            revision=about["revision"],
            rows=about["rows"],
            unit=about["columns"][about["target"]]["unit"],
            mae=scores["grouped"]["mae"],
            baseline_mae=scores["baseline"]["grouped"]["mae"],
            simulated=bool(about["about"]["simulated"]),
            who=label.get("who"),
            time=datetime.fromtimestamp(written, UTC),
        )

    @property
    def explanation(self) -> Path:
        """Where the workbench looks for the folder that `explain` writes of this model."""
        return _explanation(self.folder)

    def shap_values(self) -> tuple[pl.DataFrame, pl.DataFrame] | None:
        """From that folder, if it is there: each row's SHAP values, and the terms' own values."""
        import polars as pl

        files = [self.explanation / f"{name}_values.csv" for name in ("shap", "term")]
        if not all(file.exists() for file in files):
            return None
        values, terms = (pl.read_csv(it.read_bytes(), infer_schema_length=None) for it in files)
        return values, terms

    def shap_method(self) -> str:
        """How those values were found, in a sentence."""
        path = self.explanation / "method.txt"
        return path.read_text(encoding="utf-8").strip() if path.exists() else ""

    def load(self) -> Model:
        return _loaded(self.folder, (self.folder / "model.json").stat().st_mtime_ns)


def listed(shelf: Path) -> list[KeptModel]:
    """The newest first."""
    found = []
    for manifest in shelf.glob("*/model.json"):
        try:
            found.append(KeptModel.read(manifest.parent))
        except (OSError, ValueError, KeyError, TypeError):
            note(f"Warning: {manifest.parent.name} is not a whole model, so it is not listed.")
    return sorted(found, key=lambda it: (it.time, it.name), reverse=True)


def find(shelf: Path, name: str) -> KeptModel:
    """A name is only ever compared with the list, so it can lead nowhere else."""
    models = {it.name: it for it in listed(shelf)}
    if name not in models:
        raise unknown("model", name, models)
    return models[name]


def sign(folder: Path, who: str) -> None:
    """Note who has just trained this model. What explained an earlier one of its name goes."""
    shutil.rmtree(_explanation(folder), ignore_errors=True)
    label = {"who": who, "time": datetime.now(UTC).timestamp()}
    _label(folder).write_text(json.dumps(label), encoding="utf-8")


def remove(model: KeptModel) -> None:
    """Of a link to a folder elsewhere, only the link goes."""
    try:
        model.folder.unlink() if model.folder.is_symlink() else shutil.rmtree(model.folder)
        _label(model.folder).unlink(missing_ok=True)
    except OSError as error:
        raise CatalodeError(f"Cannot delete the model {model.name}: {error.strerror}.") from error
    shutil.rmtree(model.explanation, ignore_errors=True)


@lru_cache(_LOADED_AT_ONCE)
def _loaded(folder: Path, _written: int) -> Model:
    from catalode.ml.model import Model

    return Model.load(folder)


def _label(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.json")


def _explanation(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.shap")


def _json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))

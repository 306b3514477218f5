"""The folder of models beside a store. Each is an ordinary model folder, listed without loading.

A name can pass from one model to another, so what belongs to a model goes by its *version*: the
name and a checksum of its manifest. `VERSION.json` says who trained it and when, and
`VERSION.shap` is its explanation.
"""

from __future__ import annotations

import json
import re
import shutil
import tomllib
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalode.errors import CatalodeError, unknown
from catalode.util.progress import note
from catalode.util.safe_write import checksum

if TYPE_CHECKING:
    import polars as pl

    from catalode.ml.model import Model

_LOADED_AT_ONCE = 4
_VERSION = re.compile(r"(.+)\.[0-9a-f]{8}")
_BESIDE = (".json", ".shap")


@dataclass(frozen=True)
class KeptModel:
    name: str
    version: str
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
        version = _version(folder)
        label = _json(path) if (path := folder.with_name(f"{version}.json")).exists() else {}
        written = label.get("time", (folder / "model.json").stat().st_mtime)
        return cls(
            name=folder.name,
            version=version,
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
        return self.folder.with_name(f"{self.version}.shap")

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
        """The model, unless it has been deleted or replaced since it was listed."""
        try:
            if _version(self.folder) == self.version:
                return _loaded(self.folder, self.version)
        except OSError:
            pass
        raise _gone(self.name)


def listed(shelf: Path) -> list[KeptModel]:
    """The newest first."""
    found = []
    for manifest in shelf.glob("[!.]*/model.json"):
        try:
            found.append(KeptModel.read(manifest.parent))
        except (OSError, ValueError, KeyError, TypeError):
            note(f"Warning: {manifest.parent.name} is not a whole model, so it is not listed.")
    return sorted(found, key=lambda it: (it.time, it.name), reverse=True)


def table(models: list[KeptModel]) -> pl.DataFrame:
    import polars as pl

    header = "model task method mae baseline_mae unit rows revision who time_utc simulated"
    rows = [
        (
            *(it.name, it.task, it.method, float(f"{it.mae:.3g}"), float(f"{it.baseline_mae:.3g}")),
            *(it.unit, it.rows, it.revision, it.who, f"{it.time:%Y-%m-%d %H:%M}", it.simulated),
        )
        for it in models
    ]
    return pl.DataFrame(rows, header.split(), orient="row", infer_schema_length=None)


def find(shelf: Path, name: str) -> KeptModel:
    """By name or version. That is only ever compared with the list, so it can lead nowhere else."""
    models = listed(shelf)
    for model in models:
        if name in (model.name, model.version):
            return model
    if version := _VERSION.fullmatch(name):
        raise _gone(version[1])
    raise unknown("model", name, [it.name for it in models])


def sign(folder: Path, who: str) -> None:
    """Note who has just trained this model. What belonged to earlier ones of its name goes."""
    _clear_beside(folder)
    label = {"who": who, "time": datetime.now(UTC).timestamp()}
    folder.with_name(f"{_version(folder)}.json").write_text(json.dumps(label), encoding="utf-8")


def remove(model: KeptModel) -> None:
    """Of a link to a folder elsewhere, only the link goes."""
    try:
        model.folder.unlink() if model.folder.is_symlink() else shutil.rmtree(model.folder)
        _clear_beside(model.folder)
    except OSError as error:
        raise CatalodeError(f"Cannot delete the model {model.name}: {error.strerror}.") from error


@lru_cache(_LOADED_AT_ONCE)
def _loaded(folder: Path, _version: str) -> Model:
    from catalode.ml.model import Model

    return Model.load(folder)


def _version(folder: Path) -> str:
    return f"{folder.name}.{checksum(folder / 'model.json')[:8]}"


def _gone(name: str) -> CatalodeError:
    return CatalodeError(f"The model {name} has been deleted or trained anew. Open it again.")


def _clear_beside(folder: Path) -> None:
    for path in folder.parent.iterdir():
        version = _VERSION.fullmatch(path.stem)
        if path.suffix in _BESIDE and version and version[1] == folder.name:
            shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink()


def _json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))

"""A model on disk: recipe, snapshot, scores, card and fitted arrays."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import polars as pl

from catalode.errors import CatalodeError
from catalode.ml.dataset import Dataset
from catalode.ml.predictor import Predictor
from catalode.ml.recipe import Recipe
from catalode.ml.storage.card import card
from catalode.ml.storage.npz import read_arrays, write_arrays
from catalode.ml.trained import Trained
from catalode.ml.uncertainty.intervals import Intervals
from catalode.snapshot.snapshot import Snapshot
from catalode.snapshot.task import read_parquet
from catalode.util.progress import note
from catalode.util.safe_write import checksum
from catalode.util.table_export import dump_json
from catalode.version import __version__

T = TypeVar("T", bound=Trained)

FORMAT = 1
_CHECKED_ROWS = 8
# These vouch for each other: with one changed, the scores would be those of another model.
_SEALED = ("recipe.toml", "scores.json", "out_of_fold.parquet", "snapshot/manifest.json")
_RUNS = "given.parquet"


def write_model(model: Trained, folder: Path) -> None:
    model.snapshot.write(folder / "snapshot")
    if model.base:
        (folder / "base").mkdir()
        write_model(model.base, folder / "base")
    write_arrays(model.predictor, folder / "fitted.npz")
    model.out_of_fold.write_parquet(folder / "out_of_fold.parquet")
    if model.runs is not None:
        model.runs.write_parquet(folder / _RUNS)
    (folder / "recipe.toml").write_text(model.recipe.to_toml(), encoding="utf-8")
    (folder / "card.md").write_text(card(model), encoding="utf-8")
    _write_json(model.scores, folder / "scores.json")
    intervals = model.intervals
    manifest = {
        "format": FORMAT,
        "task": model.task.name,
        "snapshot": model.snapshot.id,
        "seed": model.seed,
        "transferred": model.base is not None,
        "given": model.runs is not None,
        "guessed": model.data.guessed,
        "caveats": model.caveats,
        "intervals": [intervals.usual.tolist(), intervals.powers.tolist(), intervals.width],
        "reach": model.reach,
        "check": _check(model.predictor, model.data).tolist(),
        "versions": _versions(),
        "files": {name: checksum(folder / name) for name in _SEALED},
    }
    _write_json(manifest, folder / "model.json")


def read_model(kind: type[T], folder: Path) -> T:
    """The model in `folder`. If its fitted part no longer predicts as it did, it is refitted."""
    try:
        manifest = json.loads((folder / "model.json").read_text(encoding="utf-8"))
        if manifest["format"] > FORMAT:
            raise CatalodeError(f"{folder} was written by a newer Catalode. Upgrade to read it.")
        _check_sealed(folder, manifest.get("files", {}))
        scores = json.loads((folder / "scores.json").read_text(encoding="utf-8"))
        usual, powers, width = manifest["intervals"]
        intervals = Intervals(np.array(usual, float), np.array(powers, float), float(width))
        seed, reach, check = int(manifest["seed"]), float(manifest["reach"]), manifest["check"]
        base = read_model(kind, folder / "base") if manifest["transferred"] else None
        out_of_fold = read_parquet(folder / "out_of_fold.parquet")
        runs = read_parquet(folder / _RUNS) if manifest.get("given") else None
    except (OSError, ValueError, KeyError, TypeError, pl.exceptions.PolarsError) as error:
        raise CatalodeError(
            f"{folder} is not a whole model ({error}). `catalode train TASK --out DIR` makes one."
        ) from None
    snapshot, recipe = Snapshot.load(folder / "snapshot"), Recipe.from_file(folder / "recipe.toml")
    data = Dataset.unchecked(snapshot, manifest.get("guessed", True))
    predictor = _read_predictor(folder / "fitted.npz", data, check)
    if predictor is None:
        note(
            f"{folder}: its fitted part cannot be read, or no longer predicts as it did, so it is "
            "refitted from the snapshot inside. To spare the wait next time, train it again."
        )
        predictor = _refit(data, recipe, seed, base)
    return kind(
        snapshot, recipe, seed, predictor, scores, out_of_fold, intervals, reach, base, runs
    )


def _write_json(content: dict[str, Any], path: Path) -> None:
    with path.open("w", encoding="utf-8") as stream:
        dump_json(content, stream)


def _check_sealed(folder: Path, checksums: dict[str, str]) -> None:
    for name in _SEALED:
        if name in checksums and checksum(folder / name) != checksums[name]:
            raise CatalodeError(
                f"{folder / name} has been changed since the model was trained. Restore it, or "
                f"train a new one: `catalode train {folder} --model RECIPE.toml --out DIR`."
            )


def _read_predictor(path: Path, data: Dataset, check: list[float]) -> Predictor | None:
    try:
        predictor = read_arrays(path)
        same = np.allclose(_check(predictor, data), check, rtol=1e-6, atol=1e-6 * data.y.std())
    except CatalodeError:  # An extra is missing, which a new fit would need too.
        raise
    except Exception:  # Whatever else is wrong with the file, the remedy is the same.
        return None
    return predictor if same else None


def _refit(data: Dataset, recipe: Recipe, seed: int, base: Trained | None) -> Predictor:
    from catalode.ml.evaluation.cross_validate import fitter
    from catalode.ml.training.transfer import transfer_fitter

    return (transfer_fitter(base, data, recipe, seed) if base else fitter(data, recipe, seed))(None)


def _check(predictor: Predictor, data: Dataset) -> np.ndarray:
    """Predictions for a few training rows, by which a change in the code or the file shows."""
    return predictor.estimate(data.features.gather_every(1 + len(data) // _CHECKED_ROWS))


def _versions() -> dict[str, Any]:
    libraries = ("numpy", "scipy", "scikit-learn", "lightgbm")
    return {"catalode": __version__} | {name: version(name) for name in libraries}

"""Snapshots of the public tables, for the accuracy benchmarks."""

import tempfile
from pathlib import Path

import catalode
from benchmarks.harness import Figure, data_folder, folds_file
from catalode.ml import Model
from catalode.snapshot.snapshot import Snapshot

EXAMPLES = Path(__file__).parent.parent / "examples"


def public_snapshot(collection: str, file: str, fixed_folds: bool = False) -> Snapshot:
    """The default task of a built-in or example collection, from that one file alone."""
    with tempfile.TemporaryDirectory() as folder:
        store = catalode.open(Path(folder) / "benchmark.duckdb")
        if (EXAMPLES / collection / "collection.toml").exists():
            store.add_collection(EXAMPLES / collection)
        store.ingest(collection, data_folder() / file)
        return store.snapshot(collection, folds=folds_file(collection) if fixed_folds else None)


def coverage(model: Model) -> Figure:
    what = f"{model.task.name}: rows of unseen groups inside their 90% interval"
    return Figure(what, 100 * model.scores["intervals"]["coverage"], "%", goal="86 to 94")

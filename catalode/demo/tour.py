"""Running each collection's demo, on the public files where they are on disk."""

import importlib
import shlex
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

import catalode
from catalode.api.store import Store
from catalode.errors import unknown
from catalode.remote.public_files import data_folder
from catalode.util.safe_write import output_file

COLLECTIONS = ("photo_her", "adsorption", "scr", "nox_coatings", "hydrides")
"""Each has a module here with `PUBLIC_FILES`, `simulate` and `run`."""


def tour(out: Path, names: Sequence[str] = ()) -> None:
    """The demo keeps a store of its own in `out`, so that simulated rows never meet real ones."""
    for name in set(names) - set(COLLECTIONS):
        raise unknown("demo of", name, COLLECTIONS)
    chosen = [name for name in COLLECTIONS if name in names or not names]
    path, page = out / "demo.duckdb", out / "report.html"
    with output_file(path, "demo store") as draft:
        store = catalode.open(draft)
        store.models_folder = catalode.open(path).models_folder
        simulated = [name for name in chosen if not _visit(store, name, out / name)]
        subjects: list[str | Path] = []
        for name in reversed(chosen):
            subjects += [name, store.models_folder / name, *(out / name).glob("candidates.csv")]
        store.report(*subjects, out=page)

    print(f"\nThe report is {page}. Open it in a browser.")
    if simulated:
        print(f"SIMULATED data stood in for {', '.join(simulated)}.")
    if fetchable := [name for name in simulated if _demo(name).PUBLIC_FILES]:
        print(f"For the public files: catalode fetch {' '.join(fetchable)}")
    print("To browse its records and try its models in the workbench:")
    print(f"  catalode --db {shlex.quote(str(path))} serve")


def _visit(store: Store, name: str, out: Path) -> bool:
    """Run one collection's demo, and say whether it had the public files."""
    demo = _demo(name)
    files = [data_folder() / file for file in demo.PUBLIC_FILES]
    public = bool(files) and all(file.exists() for file in files)
    print(f"\n=== {name}, on {'public' if public else 'SIMULATED'} data ===", flush=True)
    for source in files if public else [("simulated.csv", demo.simulate().write_csv().encode())]:
        summary = store.ingest(name, source)
        label = source.name if isinstance(source, Path) else source[0]
        print(f"{label}: {summary.headline}")
    demo.run(store, out)
    return public


def _demo(name: str) -> ModuleType:
    return importlib.import_module(f"{__package__}.{name}")

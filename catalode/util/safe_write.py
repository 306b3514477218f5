"""Writing results: whole or not at all, and only ever over an unedited result of the same kind.

A file's kind is a word, which `seal` keeps inside it. CSV and the like have no room for that, so
theirs is on a receipt in the user's cache. A folder's kind shows in its `main` file, such as
`model.json`, and it lists its own checksums.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from catalode.errors import CatalodeError
from catalode.util.seal import seal, sealed_kind

_CONTENTS = ".catalode"
_LEFT_BY_FILE_BROWSERS = (".DS_Store", "Thumbs.db", "desktop.ini")


@contextmanager
def output_file(path: str | Path, kind: str, suffix: str | None = None) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` if the block ends well.

    `suffix` names the format where the path does not. With "", the bytes stay as written.
    """
    path = Path(path)
    check_output_file(path, kind)
    with _draft_beside(path) as draft:
        yield draft
        sealed = seal(draft, kind, path.suffix.lower() if suffix is None else suffix)
        draft.replace(path)
    if not sealed:
        with suppress(OSError):  # With no receipt, the file is merely protected next time.
            _receipt(path).parent.mkdir(parents=True, exist_ok=True)
            _receipt(path).write_text(f"{_stamp(path)}\n{kind}", encoding="utf-8")


@contextmanager
def output_folder(path: str | Path, main: str) -> Iterator[Path]:
    """A draft folder to fill, which takes the place of `path` if the block ends well."""
    path = Path(path).resolve()
    check_output_folder(path, main)
    with _draft_beside(path) as draft:
        draft.mkdir()
        yield draft
        (draft / _CONTENTS).write_text("\n".join(_listing(draft)), encoding="utf-8")
        check_output_folder(path, main)
        if path.exists():
            path.rename(draft.with_name(f"{draft.name}.old"))
        draft.rename(path)


def check_output_file(path: str | Path | None, kind: str, *inputs: object) -> None:
    """Refuse a file that is anything but an earlier `kind`. Call it before long work."""
    if path is None or not Path(path).exists():
        return
    path = Path(path)
    if not path.is_file():
        raise CatalodeError(f"{path} is not a file. Give the name of a file to write.")
    _refuse_inputs(path, inputs)
    if path.stat().st_size == 0 or (found := _kind_of(path)) == kind:
        return
    cause = f"is another kind of result ({found}, not {kind})" if found else ""
    raise CatalodeError(
        f"{path} exists, and {cause or 'is not as Catalode wrote it'}. "
        "Choose another name, or remove it."
    )


def check_plot_file(path: str | Path | None) -> None:
    if path is not None and Path(path).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise CatalodeError(f"{path}: end a plot's name in .png, .svg or .pdf.")
    check_output_file(path, "plot")


def check_output_folder(path: str | Path | None, main: str, *inputs: object) -> None:
    """Refuse a folder that is anything but an earlier result with a file `main`."""
    if path is None or not Path(path).exists():
        return
    path = Path(path).resolve()
    if not path.is_dir():
        raise CatalodeError(f"{path} is a file. Give the name of a folder to write.")
    if path == Path.cwd():
        raise CatalodeError("The result needs a folder of its own, not the working folder.")
    _refuse_inputs(path, inputs)
    contents = path / _CONTENTS
    ours = contents.read_text(encoding="utf-8").splitlines() if contents.exists() else []
    if foreign := next((line for line in _listing(path) if line not in ours), None):
        raise CatalodeError(
            f"{path} holds {foreign.partition('  ')[2]}, which is not as Catalode wrote it. "
            "Choose another folder, or move what you want to keep."
        )
    if ours and not (path / main).exists() and any(_listing(path)):
        raise CatalodeError(
            f"{path} is another kind of result: it has no {main}. "
            "Choose another folder, or remove it."
        )


def _refuse_inputs(path: Path, inputs: tuple[object, ...]) -> None:
    """`inputs` are a command's arguments. Those that are no paths are passed over."""
    for given in inputs:
        if isinstance(given, str | os.PathLike) and os.path.exists(given):  # noqa: PTH110
            place = Path(given).resolve()
            if any(path.samefile(it) for it in (place, *place.parents)):
                raise CatalodeError(
                    f"Writing {path} would replace {given}, which this command reads. "
                    "Give the result another name."
                )


def _kind_of(path: Path) -> str | None:
    with suppress(OSError):
        stamp, _, kind = _receipt(path).read_text(encoding="utf-8").partition("\n")
        if stamp == _stamp(path):
            return kind
    with suppress(OSError):
        return sealed_kind(path)
    return None


@contextmanager
def _draft_beside(path: Path) -> Iterator[Path]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix=f".{path.name}.", suffix=".draft", dir=path.parent))
        try:
            yield folder / path.name
        finally:
            shutil.rmtree(folder, ignore_errors=True)
    except OSError as error:
        raise CatalodeError(f"Cannot write {path}: {error.strerror or error}.") from error


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _listing(folder: Path) -> Iterator[str]:
    """The folder's files, as `sha256sum` lists them."""
    for path in sorted(folder.rglob("*")):
        if not (path.is_dir() or path == folder / _CONTENTS or path.name in _LEFT_BY_FILE_BROWSERS):
            name = path.relative_to(folder).as_posix()
            yield f"{checksum(path) if path.is_file() else ''}  {name}"


def _receipt(path: Path) -> Path:
    name = hashlib.sha256(bytes(path.resolve())).hexdigest()
    return user_cache_path("catalode") / "written" / name


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"

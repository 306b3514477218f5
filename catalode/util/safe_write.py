"""Writing results: whole or not at all, and never over something that Catalode did not write."""

from __future__ import annotations

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from catalode.errors import CatalodeError

_CONTENTS = ".catalode"


@contextmanager
def output_file(path: str | Path) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` if the block ends well."""
    path = Path(path)
    check_output_file(path)
    with _draft_beside(path) as draft:
        yield draft
        draft.replace(path)
    with suppress(OSError):  # With no receipt, the file is merely protected next time.
        _receipt(path).parent.mkdir(parents=True, exist_ok=True)
        _receipt(path).write_text(_stamp(path))


@contextmanager
def output_folder(path: str | Path) -> Iterator[Path]:
    """A draft folder to fill, which takes the place of `path` if the block ends well."""
    path = Path(path).resolve()
    check_output_folder(path)
    with _draft_beside(path) as draft:
        draft.mkdir()
        yield draft
        (draft / _CONTENTS).write_text("\n".join(_listing(draft)), encoding="utf-8")
        check_output_folder(path)
        if path.exists():
            path.rename(draft.with_name(f"{draft.name}.old"))
        draft.rename(path)


def check_output_file(path: str | Path) -> None:
    """Refuse a file that Catalode did not write, or that has been edited since."""
    path = Path(path)
    if path.exists() and not path.is_file():
        raise CatalodeError(f"{path} is not a file. Give the name of a file to write.")
    if not path.exists() or path.stat().st_size == 0:
        return
    if not _receipt(path).exists() or _receipt(path).read_text() != _stamp(path):
        raise CatalodeError(
            f"{path} exists, and is not as Catalode wrote it. Choose another name, or remove it."
        )


def check_plot_file(path: str | Path) -> None:
    if Path(path).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise CatalodeError(f"{path}: end a plot's name in .png, .svg or .pdf.")
    check_output_file(path)


def check_output_folder(path: str | Path) -> None:
    """Refuse a folder that holds anything but an earlier result. Call it before long work."""
    path = Path(path).resolve()
    if not path.exists():
        return
    if not path.is_dir():
        raise CatalodeError(f"{path} is a file. Give the name of a folder to write.")
    if path == Path.cwd():
        raise CatalodeError("The result needs a folder of its own, not the working folder.")
    contents = path / _CONTENTS
    ours = contents.read_text(encoding="utf-8").splitlines() if contents.exists() else []
    if foreign := next((line for line in _listing(path) if line not in ours), None):
        raise CatalodeError(
            f"{path} holds {foreign.partition('  ')[2]}, which is not as Catalode wrote it. "
            "Choose another folder, or move what you want to keep."
        )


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
        if not path.is_dir() and path != folder / _CONTENTS:
            name = path.relative_to(folder).as_posix()
            yield f"{checksum(path) if path.is_file() else ''}  {name}"


def _receipt(path: Path) -> Path:
    name = hashlib.sha256(bytes(path.resolve())).hexdigest()
    return user_cache_path("catalode") / "written" / name


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"

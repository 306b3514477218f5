"""Open gzip, zip and tar files within the stated limits.

Members are returned as bytes and never written to disk, so no name can reach outside a folder.
"""

from __future__ import annotations

import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from catalode.errors import CatalodeError
from catalode.util import limits

_Member = tuple[str, int, Callable[[], bytes]]


def is_zip(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def is_tar(content: bytes) -> bool:
    return content[257:262] == b"ustar"


def gunzip(name: str, content: bytes) -> tuple[str, bytes]:
    """The name and content inside a gzip. Any other file is returned as it is."""
    if not content.startswith(b"\x1f\x8b"):
        return name, content
    with damage_reported(name), gzip.GzipFile(fileobj=io.BytesIO(content)) as packed:
        unpacked = read_stream(name, "bytes when unpacked", packed)
    path = PurePosixPath(name)
    inner_name = {".gz": path.stem, ".tgz": f"{path.stem}.tar"}.get(path.suffix.lower(), name)
    return inner_name, unpacked


def read_stream(name: str, what: str, stream: IO[bytes] | gzip.GzipFile) -> bytes:
    """All of a stream whose length is not known beforehand."""
    whole = io.BytesIO()
    while block := stream.read(1 << 24):
        whole.write(block)
        limits.check(name, what, whole.tell(), limits.FILE_BYTES)
    return whole.getvalue()


def unpack(
    name: str, content: bytes, wanted: Callable[[str], bool] = lambda path: True
) -> dict[str, bytes]:
    """The `wanted` regular files of a zip or tar, by path. Links and hidden files are left out."""
    with damage_reported(name):
        members = _within_limits(name, (_zipped if is_zip(content) else _tarred)(content))
        return {path: load() for path, _, load in members if not _hidden(path) and wanted(path)}


def pack(folder: Path) -> bytes:
    """A folder as a zip whose bytes depend only on the files' paths and contents."""
    files = (
        (path.relative_to(folder).as_posix(), path.stat().st_size, path.read_bytes)
        for path in folder.rglob("*")
        if path.is_file() and not _hidden(path.relative_to(folder).as_posix())
    )
    members = _within_limits(str(folder), files)
    if not members:
        raise CatalodeError(f"The folder {folder} holds no files.")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, _, load in sorted(members, key=lambda member: member[0]):
            archive.writestr(zipfile.ZipInfo(path), load(), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _zipped(content: bytes) -> Iterator[_Member]:
    archive = zipfile.ZipFile(io.BytesIO(content))
    for entry in archive.infolist():
        if not entry.is_dir():
            yield entry.filename, entry.file_size, partial(archive.read, entry)


def _tarred(content: bytes) -> Iterator[_Member]:
    archive = tarfile.open(fileobj=io.BytesIO(content))  # noqa: SIM115  (in memory)
    for entry in archive:
        if entry.isfile() and (member := archive.extractfile(entry)):
            yield entry.name, entry.size, member.read


def _within_limits(name: str, members: Iterator[_Member]) -> list[_Member]:
    checked: list[_Member] = []
    total = 0
    for raw_path, size, load in members:
        path = PurePosixPath(raw_path.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts:
            raise CatalodeError(
                f'{name} holds "{raw_path}", a path outside the archive. '
                "Pack it again with relative paths."
            )
        checked.append((str(path), size, load))
        total += size
        limits.check(name, "bytes when unpacked", total, limits.UNPACKED_BYTES)
        limits.check(name, "files", len(checked), limits.ARCHIVE_MEMBERS)
    return checked


def _hidden(path: str) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in path.split("/"))


@contextmanager
def damage_reported(name: str) -> Iterator[None]:
    damage = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError)
    try:
        yield
    except (*damage, ValueError, RuntimeError) as error:  # the last is for a password
        raise CatalodeError(f"{name} cannot be unpacked ({error}). Get a whole copy.") from error

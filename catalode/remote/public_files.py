"""Download the public data files, which are not Catalode's to ship."""

from __future__ import annotations

import csv
import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple
from urllib.parse import quote

from platformdirs import user_cache_path

from catalode.errors import CatalodeError, unknown
from catalode.util.safe_write import checksum, output_file

UPSTREAM = "https://raw.githubusercontent.com"
_TIMEOUT_S = 30


@dataclass(frozen=True)
class PublicFile:
    """A row of `public_files.csv`. `file` is the path under the data folder."""

    file: str
    repository: str
    commit: str
    path: str
    sha256: str
    citation: str
    licence: str

    @property
    def names(self) -> tuple[str, ...]:
        """What selects this file: its folder, its name, or the two together."""
        return *PurePosixPath(self.file).parts, self.file

    def address(self, server: str = UPSTREAM) -> str:
        return f"{server.rstrip('/')}/{self.repository}/{self.commit}/{quote(self.path)}"


class Fetched(NamedTuple):
    source: PublicFile
    path: Path
    status: Literal["downloaded", "present", "differs"]


def data_folder() -> Path:
    """Where the public files are: `CATALODE_DATA`, or else the user's cache."""
    chosen = os.environ.get("CATALODE_DATA")
    return Path(chosen).expanduser() if chosen else user_cache_path("catalode") / "data"


def public_files(names: Sequence[str] = ()) -> list[PublicFile]:
    """The catalogue's files that `names` select, or all of them."""
    with Path(__file__).with_name("public_files.csv").open(encoding="utf-8", newline="") as rows:
        files = [PublicFile(**row) for row in csv.DictReader(rows)]
    known = {name for file in files for name in file.names}
    for name in names:
        if name not in known:
            raise unknown("public data set or file", name, {n for n in known if "/" not in n})
    return [file for file in files if not names or set(names) & set(file.names)]


def fetch(*names: str, mirror: str | None = None) -> list[Fetched]:
    """Bring the named data sets or files, or all, into `data_folder()`.

    A download counts only if its checksum is right. A file that is already there is never replaced.
    """
    return list(fetch_each(public_files(names), mirror))


def fetch_each(files: Sequence[PublicFile], mirror: str | None = None) -> Iterator[Fetched]:
    if mirror and not mirror.startswith(("http://", "https://")):
        raise CatalodeError(f'The mirror "{mirror}" must start with http:// or https://.')
    for source in files:
        path = data_folder() / source.file
        try:
            if path.exists():
                intact = checksum(path) == source.sha256
                yield Fetched(source, path, "present" if intact else "differs")
            else:
                _download(source, source.address(mirror or UPSTREAM), path)
                yield Fetched(source, path, "downloaded")
        except OSError as error:
            raise CatalodeError(
                f"Cannot use {path}: {error.strerror}. Set CATALODE_DATA to another folder."
            ) from error


def _download(source: PublicFile, address: str, path: Path) -> None:
    import httpx

    try:
        answer = httpx.get(address, timeout=_TIMEOUT_S, follow_redirects=True)
        cause = None if answer.is_success else f"it answered {answer.status_code}"
    except (httpx.RequestError, httpx.InvalidURL):
        cause = "no whole answer came"
    if cause:
        raise CatalodeError(
            f"Cannot download {address}: {cause}. Try again, or save the file as {path}."
        )
    if hashlib.sha256(answer.content).hexdigest() != source.sha256:
        raise CatalodeError(f"{address} lacks the checksum of {source.file}, so it was not kept.")
    with output_file(path, "public file", "") as draft:
        draft.write_bytes(answer.content)

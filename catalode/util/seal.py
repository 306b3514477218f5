"""A mark inside a result that says what kind it is, and shows whether it has been edited since.

It stands where each format lets a reader pass over it, so it travels with the file.
"""

import hashlib
import mmap
import re
import struct
import zlib
from collections.abc import Callable
from pathlib import Path

_START = b"catalode-seal "
_SEAL = re.compile(_START + rb"\(([\w -]{1,40})\) ([0-9a-f]{64})")
_DIGITS = 64

# Where to cut a file, and what to write before and after the seal.
_Place = tuple[int, bytes, Callable[[bytes], bytes]]


def _in_zip(content: mmap.mmap, size: int) -> _Place:
    """The archive's comment, whose length is the last two bytes of a zip that has none."""
    return len(content) - 2, struct.pack("<H", size), lambda _: b""


def _in_markup(content: mmap.mmap, size: int) -> _Place:
    return len(content), b"<!-- ", lambda _: b" -->\n"


def _in_pdf(content: mmap.mmap, size: int) -> _Place:
    """A comment before the trailer's last lines, where it moves no object."""
    tail = content[content.rfind(b"startxref") :]
    return len(content) - len(tail), b"% ", lambda _: b"\n" + tail


def _in_png(content: mmap.mmap, size: int) -> _Place:
    """A text chunk before the closing one."""
    head, end = b"tEXtComment\0", content[-12:]
    return (
        len(content) - len(end),
        struct.pack(">I", size + len(head) - 4) + head,
        lambda seal: struct.pack(">I", zlib.crc32(head + seal)) + end,
    )


def _in_parquet(content: mmap.mmap, size: int) -> _Place:
    """Between the data and the footer, which readers find from the file's end."""
    footer = content[-8 - struct.unpack("<I", content[-8:-4])[0] :]
    return len(content) - len(footer), b"", lambda _: footer


_PLACES = {
    ".xlsx": _in_zip,
    ".html": _in_markup,
    ".htm": _in_markup,
    ".svg": _in_markup,
    ".pdf": _in_pdf,
    ".png": _in_png,
    ".parquet": _in_parquet,
}


def seal(path: Path, kind: str, suffix: str) -> bool:
    """Mark a file that was just written in the format of `suffix`, if that has room for a mark."""
    if suffix not in _PLACES:
        return False
    label = _START + f"({kind}) ".encode()
    with path.open("r+b") as stream:
        with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
            cut, before, after = _PLACES[suffix](content, len(label) + _DIGITS)
            mark = label + _digest(content, cut, before, len(after(label)))
        stream.seek(cut)
        stream.write(before + mark + after(mark))
    return True


def sealed_kind(path: Path) -> str | None:
    """The kind of result that a file is, or None if it has no mark or has changed."""
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        start = data.rfind(_START)
        found = start >= 0 and _SEAL.match(data[start : start + 200])
        if found and found[2] == _digest(data, start, b"", len(data) - start - found.end()):
            return found[1].decode()
    return None


def _digest(content: mmap.mmap, end: int, more: bytes, following: int) -> bytes:
    """Of all that stands before the seal, and of how many bytes follow it."""
    with memoryview(content) as whole, whole[:end] as start:
        digest = hashlib.sha256(start)
    digest.update(more + str(following).encode())
    return digest.hexdigest().encode()

import gzip
import io
import os
import tarfile
import zipfile

import pytest

from catalode import CatalodeError
from catalode.readers import archives, read, read_bytes
from catalode.util import limits


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, links=()):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
        for name, target in links:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = tarfile.SYMTYPE, target
            archive.addfile(entry)
    return buffer.getvalue()


@pytest.mark.parametrize("pack", [zipped, tarred])
class TestUnpack:
    def test_gives_the_visible_files(self, pack):
        content = pack({"./a/POSCAR": b"1", "__MACOSX/a/._POSCAR": b"2", ".DS_Store": b"3"})
        assert archives.unpack("a", content) == {"a/POSCAR": b"1"}

    @pytest.mark.parametrize("path", ["../up", "/root", "a/../../up", "..\\up"])
    def test_refuses_paths_outside(self, pack, path):
        with pytest.raises(CatalodeError, match="outside the archive"):
            archives.unpack("a", pack({path: b"1"}))

    @pytest.mark.parametrize("limit", ["UNPACKED_BYTES", "ARCHIVE_MEMBERS"])
    def test_refuses_too_much(self, pack, limit, monkeypatch):
        monkeypatch.setattr(limits, limit, 1)
        with pytest.raises(CatalodeError, match="the limit"):
            archives.unpack("a", pack({"a": b"1", "b": b"2"}))

    def test_several_tables_are_not_read_in_part(self, pack):
        content = pack({"may.csv": b"a,b\n1,2\n", "june.csv": b"a,b\n3,4\n"})
        with pytest.raises(CatalodeError, match="2 tables"):
            read_bytes("a", content)


def test_links_are_not_followed():
    assert archives.unpack("a", tarred({"a": b"1"}, [("b", "a")])) == {"a": b"1"}


def test_a_folder_packs_to_the_same_bytes_whenever_it_was_saved(tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n1,2\n")
    before = read(tmp_path).content
    os.utime(tmp_path / "a.csv", (0, 0))
    assert read(tmp_path).content == before


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(CatalodeError, match=r"huge\.csv has more than"):
        read(tmp_path / "huge.csv")


def test_a_gzip_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    with pytest.raises(CatalodeError, match="when unpacked"):
        read_bytes("a.csv.gz", gzip.compress(b"1,2\n" * 1000))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"a," * limits.COLUMNS + b"a\n", "columns"),
        ("a.csv", b"a," * 1000 + b"\n" * 500_000, "cells"),
        ("a.json", b"[" * 100_000, "nested too deeply"),
        ("a.pdf", b"%PDF-1.7", "a.pdf"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "catalode digitise"),
    ],
    ids=["wide", "sparse", "deep", "pdf", "png"],
)
def test_what_is_no_table_is_refused(name, content, cause):
    with pytest.raises(CatalodeError, match=cause):
        read_bytes(name, content)

"""A lab's own structures: one file, a folder or an archive.

Energies come from a table that names the files, or from the total energies of adsorbed structures,
clean slabs and gases. Structures that the table does not name are numbered on after its rows.
"""

from __future__ import annotations

import re
from pathlib import PurePosixPath

from catalode.errors import CatalodeError
from catalode.readers import archives
from catalode.readers.cathub.database import SQLITE
from catalode.readers.raw_file import RawFile
from catalode.readers.structures.ase_files import NAMED, one_for_each_run, read_calculations
from catalode.readers.table import Table
from catalode.readers.tables import packed, workbook_formats

_ASE_JSON = re.compile(rb'\s*\{\s*"1"\s*:\s*\{.{0,4000}?"(cell|ctime|calculator)"', re.DOTALL)


def accepts(name: str, content: bytes) -> bool:
    if archives.is_zip(content):
        return workbook_formats.kind(name, content) is None
    if content.startswith(SQLITE):
        return b"reaction_system" not in content
    return bool(archives.is_tar(content) or NAMED.search(name) or _ASE_JSON.match(content))


def read(source: RawFile) -> Table:
    is_archive = archives.is_zip(source.content) or archives.is_tar(source.content)
    alone = {PurePosixPath(source.name).name: source.content}
    files = archives.unpack(source.name, source.content) if is_archive else alone
    found, faults = read_calculations(files)
    if is_archive and not found and not faults:
        return packed.read(source)
    if not found:
        causes = " ".join(f"{path}: {why}." for path, why in list(faults.items())[:3])
        raise CatalodeError(f"{source.name} holds no structure that can be read. {causes}")
    from catalode.readers.structures.energy_table import Finder, find_energy_list
    from catalode.readers.structures.entries import tabulate

    runs = one_for_each_run(found)
    others = {path: content for path, content in files.items() if path not in found}
    listed = find_energy_list(source, others, Finder(runs))
    table = tabulate(source, {path: found[path] for path in runs.values()}, listed, others)
    first = max([1, *table.rows, *table.skipped]) + 1
    table.skipped |= {
        row: f"not read: {path}: {why}" for row, (path, why) in enumerate(faults.items(), first)
    }
    return table

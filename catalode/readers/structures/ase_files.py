"""Files of structures, in any format that ASE reads."""

from __future__ import annotations

import re
import tempfile
import warnings
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from catalode.errors import CatalodeError
from catalode.readers import archives
from catalode.util import limits
from catalode.util.progress import track

if TYPE_CHECKING:
    from ase import Atoms

NAMED = re.compile(
    r"(POSCAR|CONTCAR|OUTCAR)(?!.*\.(csv|tsv|xlsx?|json)$)|vasprun.*\.xml$"
    r"|\.(traj|xyz|extxyz|cif|vasp|poscar|pwo|pwi|pdb|xsf|cell|castep|gen|xsd|res)$",
    re.IGNORECASE,
)
"""Names that promise a structure. Any other file may still hold one."""
_VASP_FILES = ("OUTCAR", "vasprun.xml", "CONTCAR", "POSCAR")
_NOT_WANTED = re.compile(
    r"(CHGCAR|CHG|WAVECAR|XDATCAR|AECCAR\d|LOCPOT|ELFCAR|DOSCAR|PROCAR)$"
    r"|\.(bz2|xz|zip|tar|tgz|pckl|pkl|pickle|py|png|jpe?g|pdf|md|csv|tsv|xlsx?|ods|parquet)$"
)
_COLLECTIONS, _SEQUENCES = ("db", "json"), ("traj", "extxyz", "xyz", "cif")
_UNPORTABLE = re.compile(r"[^\w.-]|\.$|^(?=(con|prn|aux|nul|com\d|lpt\d)\b)", re.A | re.I)
_LONGEST_NAME = 100
_ONE_STEP = 0.5  # Å


@dataclass
class Calculation:
    atoms: Atoms
    energy: float | None = None
    labels: dict[str, Any] = field(default_factory=dict)
    """What the file itself says of the structure, such as the key-value pairs of a database."""


def read_calculations(files: dict[str, bytes]) -> tuple[dict[str, Calculation], dict[str, str]]:
    """The structures by path, and why each file that should hold one cannot be read.

    A relaxation gives its last step, and a file of several structures one each, as `path@2`.
    """
    found: dict[str, Calculation] = {}
    faults = {}
    contents = _unpacked(files)
    scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    with scratch as folder, warnings.catch_warnings(action="ignore"):
        copies = _on_disk(contents, Path(folder))
        for path in track(sorted(contents), "Reading structures"):
            if why := _unfinished(path, contents):
                faults[path] = why
                continue
            try:
                calculations = _read(copies[path], contents[path])
            except Exception as error:  # ASE's hundred parsers raise what they like.
                if NAMED.search(PurePosixPath(path).name):
                    cause = str(error).replace(str(copies[path]), path) or type(error).__name__
                    faults[path] = f"it cannot be read ({cause})"
                continue
            for number, each in enumerate(calculations, 1):
                found[path if len(calculations) == 1 else f"{path}@{number}"] = each
    return found, faults


def one_for_each_run(found: dict[str, Calculation]) -> dict[str, str]:
    """Each path, with the one that stands for it: of a run's input and outputs, the most complete.

    A run is a folder's VASP files, or an idealised structure and others of its atoms beside it.
    """
    folders, runs = defaultdict(list), defaultdict(list)
    for path in found:
        folders[str(PurePosixPath(path).parent)].append(path)
    for folder, paths in folders.items():
        starts = [path for path in paths if found[path].atoms.info["idealised"]]
        alike = len({found[path].atoms.get_chemical_formula() for path in paths}) == 1
        for path in paths:
            together = PurePosixPath(path).name in _VASP_FILES or (alike and len(starts) == 1)
            runs[folder if together else path].append(path)

    def rank(path: str) -> tuple:
        place = next((i for i, name in enumerate(_VASP_FILES) if path.endswith(name)), 0)
        return found[path].energy is None, found[path].atoms.info["idealised"], place

    return {path: min(run, key=rank) for run in runs.values() for path in run}


def read_structure(path: str | Path) -> Atoms:
    """The one structure in a user's file."""
    try:
        found, faults = read_calculations({Path(path).name: Path(path).read_bytes()})
    except OSError as error:
        raise CatalodeError(f"Cannot read {path}: {error.strerror}.") from error
    if len(found) != 1:
        cause = next(iter(faults.values()), f"it holds {len(found) or 'no'} structures")
        raise CatalodeError(f"{path}: {cause}. Give one structure, as CIF, POSCAR or extxyz.")
    return next(iter(found.values())).atoms


def _unpacked(files: dict[str, bytes]) -> dict[str, bytes]:
    """The files that may hold a structure, out of any gzip."""
    contents, size = {}, 0
    for path, packed in files.items():
        if not _NOT_WANTED.search(path.removesuffix(".gz")):
            contents[path.removesuffix(".gz")] = content = archives.gunzip(path, packed)[1]
            size += len(content)
            limits.check("The archive", "bytes when unpacked", size, limits.UNPACKED_BYTES)
    return contents


def _on_disk(contents: dict[str, bytes], root: Path) -> dict[str, Path]:
    """Copies for ASE, which tells a format by the file's name and looks for others beside it.

    Windows and macOS take Co/ and CO/ for one folder, and Windows refuses names such as 10->9 and
    con.xyz. So folders become numbers, and a name keeps only what every system allows.
    """
    folders: dict[tuple[PurePosixPath, int], int] = {}
    namesakes: Counter[tuple[PurePosixPath, str]] = Counter()
    copies = {}
    for path in sorted(contents):
        parent, name = PurePosixPath(path).parent, PurePosixPath(path).name
        name = _UNPORTABLE.sub("_", name[-_LONGEST_NAME:])
        name = name.upper() if name.upper() in _VASP_FILES else name
        namesakes[parent, name.lower()] += 1
        number = folders.setdefault((parent, namesakes[parent, name.lower()]), len(folders))
        copies[path] = root / str(number) / name
        copies[path].parent.mkdir(exist_ok=True)
        copies[path].write_bytes(contents[path])
    return copies


def _unfinished(path: str, contents: dict[str, bytes]) -> str | None:
    """ASE would take the last step of a VASP run for its result, however the run ended."""
    name = PurePosixPath(path).name
    if name == "vasprun.xml" and b"</modeling>" not in contents[path][-200:]:
        return "the run did not finish"
    log = contents.get(path.removesuffix(name) + "OUTCAR")
    if name not in ("OUTCAR", "vasprun.xml") or log is None:
        return None
    if b"General timing and accounting" not in log:
        return "the run did not finish"
    relaxes = re.search(rb"IBRION +=  *[123] ", log) and re.search(rb"NSW +=  *(?![01] )\d", log)
    unconverged = relaxes and b"reached required accuracy" not in log
    return "the relaxation did not converge" if unconverged else None


def _read(path: Path, content: bytes) -> list[Calculation]:
    import ase.io
    from ase.io.formats import filetype

    kind = filetype(str(path), guess=True)
    if kind in _COLLECTIONS:
        import ase.db

        rows = ase.db.connect(path, type=kind, use_lock_file=False).select(include_data=False)
        frames = [_with_info(row.toatoms(), row.key_value_pairs) for row in rows]
    else:
        index = ":" if kind in _SEQUENCES else "-1:"
        frames = _last_steps(ase.io.read(path, index, kind, do_not_split_by_at_sign=True))
    if not frames or not all(map(len, frames)):
        raise ValueError("it holds no atoms")
    return [_calculation(atoms, content) for atoms in frames]


def _with_info(atoms: Atoms, info: dict[str, Any]) -> Atoms:
    atoms.info.update(info)
    return atoms


def _last_steps(frames: list[Atoms]) -> list[Atoms]:
    """A slab in another cell, as in a strain series, or with other labels, is no next step."""
    from catalode.science.surfaces.adsorbate import displacements
    from catalode.science.surfaces.slabs import is_slab

    def words(atoms: Atoms) -> dict[str, str]:
        return {key: value for key, value in atoms.info.items() if isinstance(value, str)}

    def continues(atoms: Atoms, after: Atoms) -> bool:
        same = atoms.numbers.tolist() == after.numbers.tolist() and words(atoms) == words(after)
        if same and abs(atoms.cell.array - after.cell.array).max() > 1e-4 and is_slab(atoms):
            return False
        return same and displacements(after, atoms).max(initial=0) < _ONE_STEP

    followers = [*frames[1:], None]
    return [a for a, b in zip(frames, followers, strict=False) if b is None or not continues(a, b)]


def _calculation(atoms: Atoms, content: bytes) -> Calculation:
    from catalode.science.surfaces.geometry import bears_mark, check_cell

    check_cell(atoms)
    shares = [share for site in atoms.info.get("occupancy", {}).values() for share in site.values()]
    if min(shares, default=1) < 0.999:
        raise ValueError("some sites are partly occupied, and an ordered cell is needed")
    energy = atoms.calc.results.get("energy") if atoms.calc else None
    labels = {k: v for k, v in atoms.info.items() if isinstance(v, str) or hasattr(v, "real")}
    atoms.info = {"idealised": bears_mark(atoms, content)}
    scalars = {str(key): str(v) for key, v in labels.items() if not getattr(v, "shape", ())}
    return Calculation(atoms, None if energy is None else float(energy), scalars)

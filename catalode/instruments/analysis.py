"""One measurement, from one sample's file or files."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from catalode.errors import CatalodeError, unknown
from catalode.instruments.columns import Signals
from catalode.instruments.kinds.by_name import kind_named
from catalode.instruments.kinds.kind import Kind
from catalode.instruments.samples import read_samples
from catalode.instruments.settings import READING, Settings
from catalode.science.instruments.measurement import Measurement


class SeveralSamples(CatalodeError):
    """What was given as one measurement is several."""

    def __init__(self, cause: str, remedy: str = "Measure them with `measure_each`.") -> None:
        super().__init__(f"{cause} {remedy}")
        self.cause = cause


def measure(name: str, paths: Sequence[str | Path], settings: Settings) -> Measurement:
    kind = checked_kind(name, settings)
    if not paths:
        raise CatalodeError("Give the instrument's file.")
    if folders := [path for path in paths if Path(path).expanduser().is_dir()]:
        raise SeveralSamples(f"{folders[0]} is a folder of files.")
    if len(paths) > kind.most_files:
        raise SeveralSamples(f"These {len(paths):,} {name} files are of several samples.")
    files = []
    for path in paths:
        first, *others = read_samples(kind, path, settings)
        if others:
            names = ", ".join(f'"{each.part}"' for each in [first, *others][:12])
            raise SeveralSamples(
                f"{first.table.name} holds {1 + len(others)} samples ({names}).",
                "Choose one with --sample or --column, or measure all with `measure_each`.",
            )
        files.append(first)
    if files[1:] and kind.belong_together and not kind.belong_together(files, settings):
        raise SeveralSamples("These files are of different samples.")
    return analyse(name, files, settings)


def checked_kind(name: str, settings: Settings) -> Kind:
    """The kind of that name, which must have every setting and role that is given."""
    kind = kind_named(name)
    for setting in settings.given().keys() - READING - set(kind.settings):
        raise unknown(f"{name} setting", setting, kind.settings + READING)
    for role in {*(settings.columns or ()), *(settings.units or ())} - set(kind.roles):
        raise unknown(f"{name} column role", role, kind.roles)
    return kind


def analyse(name: str, files: Sequence[Signals], settings: Settings) -> Measurement:
    """The result's settings are enough to do so again."""
    result = kind_named(name).analyse(files, settings)
    first = files[0]
    result.notes = [*dict.fromkeys(note for file in files for note in file.notes), *result.notes]
    if sample := first.part or first.stated.sample:
        result.stated = {"sample": sample} | result.stated
    used = {"kind": name, "sample": first.part} | settings.given() | result.settings
    result.settings = {setting: value for setting, value in used.items() if value is not None}
    return result

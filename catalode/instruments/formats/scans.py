"""What the vendors' readers share: arrays as signals, and telling a diffraction map from scans."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import polars as pl

from catalode.errors import CatalodeError
from catalode.instruments.columns import Signals
from catalode.instruments.stated import Pair, Stated
from catalode.readers.raw_file import RawFile

MOST_SCANS = 8
"""More scans than this in one file are a map."""


def signals(source: RawFile, columns: dict[str, np.ndarray], pairs: Iterable[Pair]) -> Signals:
    if len({len(column) for column in columns.values()}) > 1:
        raise damaged(source, "its positions and readings differ in number")
    table = source.table(pl.DataFrame(columns, nan_to_null=True))
    return Signals(table, stated=Stated.of(pairs=pairs))


def scan(source: RawFile, angle: np.ndarray, counts: np.ndarray, pairs: Iterable[Pair]) -> Signals:
    return signals(source, {"2θ": angle, "Intensity": counts}, pairs)


def numbers(source: RawFile, text: str | None, width: int = 1) -> np.ndarray:
    """Rows of `width` numbers, as its columns."""
    try:
        return np.array((text or "").replace(",", ".").split(), float).reshape(-1, width).T
    except ValueError as error:
        cause = str(error)[:80] if "float" in str(error) else "a row of readings is cut short"
        raise damaged(source, cause) from None


def damaged(source: RawFile, cause: str) -> CatalodeError:
    return CatalodeError(f"{source.name} is damaged ({cause}). Export it again.")


def refuse_map(name: str, scans: int, stated: bool = False) -> None:
    if stated or scans > MOST_SCANS:
        what = "a map" if stated else "a map or a series"
        raise CatalodeError(
            f"{name} is {what} of {scans:,} scans, not one pattern. Export a single 2θ scan."
        )

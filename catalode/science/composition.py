"""Compositions as text, and whole columns of them as matrices.

The key of a composition lists its elements from A to Z with their atomic fractions to six
significant digits, as in `Fe0.5Ti0.5`. It is itself a formula, and is its own key.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import polars as pl

from catalode.science.derivation import derivation
from catalode.science.elements import INDEX, SYMBOLS
from catalode.science.formula import FormulaError, read_formula
from catalode.science.formula.plain import Terms, read_plain

_DIGITS = 6
# Lifts a value that lies on a rounding tie clear of it, so that float noise cannot change a key.
_NUDGE = 1 + 1e-11
# The rounded fractions of a key add up to one only this closely. They are not scaled again.
_KEY_SUM_ERROR = 5e-6

_ALPHABET = pl.Series(sorted(SYMBOLS))
_RANK = np.argsort(np.argsort(SYMBOLS))
_REMARKS = {"row": pl.Int64} | dict.fromkeys(("system", "cause", "message", "severity"), pl.String)

Texts = pl.Series | Iterable[str | None]


def to_key(amounts: Mapping[str, float]) -> str:
    """The key of a composition, given in any multiple of its atomic fractions."""
    total = sum(amounts.values())
    scale = _NUDGE / (1 if abs(total - 1) < _KEY_SUM_ERROR else total)
    return "".join(
        symbol + _decimal(amounts[symbol] * scale) for symbol in sorted(amounts) if amounts[symbol]
    )


def to_keys(matrix: np.ndarray, elements: Sequence[str] = SYMBOLS) -> pl.Series:
    """The key of each row of amounts, whose columns are `elements`. An empty row gives null."""
    row, column = np.nonzero(matrix > 0)
    element = np.array([INDEX[symbol] for symbol in elements])[column]
    return _spell(Terms(row, element, matrix[row, column]), len(matrix))["key"]


def fraction_matrix(formulas: Texts, elements: Sequence[str] = SYMBOLS) -> np.ndarray:
    """Atomic fractions, a row per key or formula and a column per element of `elements`.

    The row of a text with no definite composition, or of a null, is all zeros.
    """
    texts = pl.Series(formulas if isinstance(formulas, pl.Series) else list(formulas))
    (row, element, amount), _ = _read(texts.cast(pl.String))
    fraction = amount / np.bincount(row, amount)[row]
    column_of = np.full(len(SYMBOLS), -1)
    column_of[[INDEX[symbol] for symbol in elements]] = np.arange(len(elements))
    column = column_of[element]
    cell = (row * len(elements) + column)[column >= 0]
    shape = len(texts), len(elements)
    cells = np.bincount(cell, fraction[column >= 0], minlength=shape[0] * shape[1])
    return cells.astype(float, copy=False).reshape(shape)


def amount_matrix(
    amounts: pl.Series, names: Sequence[str] | None = None
) -> tuple[np.ndarray, list[str]]:
    """Texts such as `Mo=0.7, Rb=1` as a matrix, and its columns: `names`, or all that occur."""
    pairs = (
        amounts.cast(pl.String)
        .str.extract_all(r"[^=]+=[^,]*(?:, ?|$)")
        .to_frame("pair")
        .with_row_index("row")
        .explode("pair")
        .drop_nulls()
        .select("row", pl.col("pair").str.split_exact("=", 1).struct.rename_fields(["name", "n"]))
        .unnest("pair")
        .with_columns(pl.col("n").str.strip_chars(", ").cast(pl.Float64, strict=False))
    )
    names = sorted(pairs["name"].unique()) if names is None else list(names)
    pairs = pairs.with_columns(pl.col("name").cast(pl.Enum(names), strict=False)).drop_nulls("name")
    matrix = np.zeros((len(amounts), len(names)))
    matrix[pairs["row"].to_numpy(), pairs["name"].to_physical().to_numpy()] = pairs["n"].to_numpy()
    return matrix, names


@derivation
def describe(formulas: pl.Series) -> pl.DataFrame:
    """The `key` and chemical `system` of each formula, and any `cause`, `message` and `severity`.

    A series, or a catalyst with no loading, has no key, but may still have a system.
    """
    terms, remarks = _read(formulas.cast(pl.String))
    return (
        _spell(terms, len(formulas))
        .with_columns(row=pl.int_range(pl.len()))
        .join(pl.DataFrame(remarks, _REMARKS, orient="row"), "row", "left", maintain_order="left")
        .select("key", pl.coalesce("system", "system_right"), "cause", "message", "severity")
    )


def _read(texts: pl.Series) -> tuple[Terms, list[tuple]]:
    """Read the plain texts at once, and each distinct one of the rest with the parser."""
    plain = read_plain(texts)
    left = texts.is_not_null().to_numpy(writable=True)
    left[plain.row] = False
    rows = np.flatnonzero(left)
    others = texts.gather(rows).to_list()
    read = {text: _read_one(text) for text in set(others)}
    terms: list[tuple[int, int, float]] = []
    remarks = []
    for row, text in zip(rows.tolist(), others, strict=True):
        fractions, remark = read[text]
        terms += [(row, INDEX[symbol], fraction) for symbol, fraction in fractions.items()]
        if remark:
            remarks.append((row, *remark))
    if not terms:
        return plain, remarks
    columns = zip(plain, zip(*terms, strict=True), strict=True)
    return Terms(*map(np.concatenate, columns)), remarks


def _read_one(text: str) -> tuple[dict[str, float], tuple | None]:
    try:
        fractions, remarks = read_formula(text)
    except FormulaError as error:
        system = "-".join(sorted(error.elements)) or None
        return {}, (system, error.cause, str(error), "warning")
    if not remarks:
        return fractions, None
    # A warning leads, and a phase note comes last.
    first = min(remarks, key=lambda r: (r.severity != "warning", r.cause == "phase note"))
    message = " ".join(remark.message for remark in remarks)
    return fractions, (None, first.cause, f'"{text}": {message}', first.severity)


def _spell(terms: Terms, length: int) -> pl.DataFrame:
    """The key and the system of each of `length` rows."""
    cell = terms.row * 128 + _RANK[terms.element]
    order = np.argsort(cell, kind="stable")
    cell = cell[order]
    firsts = np.flatnonzero(np.diff(cell, prepend=-1))
    row, rank = cell[firsts] >> 7, cell[firsts] & 127
    amount = np.add.reduceat(terms.amount[order], firsts)
    total = np.bincount(row, amount)[row]
    fraction = amount * _NUDGE / np.where(abs(total - 1) < _KEY_SUM_ERROR, 1, total)

    # polars writes 1 as "1.0", and a small number with an exponent.
    digits = pl.Series(fraction).round_sig_figs(_DIGITS).cast(pl.String)
    if (odd := np.flatnonzero((fraction < 1e-4) | (fraction > 0.9999))).size:
        digits = digits.scatter(odd, [_decimal(value) for value in fraction[odd]])
    symbols = _ALPHABET.gather(rank)
    last = np.diff(row, append=length) > 0

    def join(pieces: pl.Series, separator: str) -> pl.Series:
        ends = pl.Series([separator, "\n"]).gather(last.astype(np.uint32))
        lines = (pieces + ends).str.join("").str.split("\n").explode().head(-1)
        return lines.clear(length).scatter(row[last], lines)

    return pl.DataFrame({"key": join(symbols + digits, ""), "system": join(symbols, "-")})


def _decimal(fraction: float) -> str:
    return np.format_float_positional(fraction, _DIGITS, unique=False, fractional=False, trim="-")

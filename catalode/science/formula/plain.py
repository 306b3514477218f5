"""Plain formulas, a whole column at a time: symbols, numbers and one level of round brackets.

This gives what the parser gives. A text on which the parser might remark is left to it.
"""

from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

import numpy as np
import polars as pl

from catalode.science.elements import SYMBOLS
from catalode.science.formula.doubts import SUSPECT
from catalode.science.formula.names import NO_FORMULA
from catalode.science.formula.spelling import MAX_LENGTH, SOLVATE

_NUMBER = r"(?:(?:0|[1-9][0-9]{0,5})(?:\.[0-9]{1,12})?|\.[0-9]{1,12})?"
_TERM = f"(?:{'|'.join(SYMBOLS)}){_NUMBER}"
_PLAIN = rf"^(?:{_TERM}|\((?:{_TERM})+\){_NUMBER})+$"
# Adducts, and structure types such as (C14).
_REMARKABLE = rf"{SUSPECT}|\.\d*{SOLVATE}|\([CP]\d\d\)"
_TO_COMMAS = bytes.maketrans(f"{ascii_uppercase}()\n".encode(), b"," * 29)

_ELEMENT_OF = np.zeros((128, 128), np.uint8)
for _index, _symbol in enumerate(SYMBOLS):
    _ELEMENT_OF[ord(_symbol[0]), ord(_symbol[1:] or "\0")] = _index


class Terms(NamedTuple):
    """Amounts of elements in many formulas. An element may stand more than once in a row."""

    row: np.ndarray
    element: np.ndarray
    amount: np.ndarray


def read_plain(texts: pl.Series) -> Terms:
    """The terms of those `texts` that are plain, without the terms whose amount is zero."""
    is_plain = (
        texts.str.contains(_PLAIN)
        & ~texts.str.contains(_REMARKABLE)
        & ~texts.is_in(sorted(NO_FORMULA))
        & (texts.str.len_bytes() <= MAX_LENGTH)
    ).fill_null(False)
    joined = (texts.filter(is_plain).str.join("\n").item() + "\n").encode()
    chars = np.frombuffer(joined + b"\n", np.uint8)

    # A token is a symbol, a bracket or a line's end, with the number that follows it.
    starts = np.flatnonzero((chars - np.uint8(ord("A")) < 26) | (chars <= ord(")")))
    first, second = chars[starts[:-1]], chars[starts[:-1] + 1]
    second[second < ord("a")] = 0
    amount = _numbers(joined)

    opens, closes = first == ord("("), first == ord(")")
    if opens.any():
        group = np.cumsum(opens)
        inside = group > np.cumsum(closes)
        amount[inside] *= amount[closes][group[inside] - 1]
    kept = (first >= ord("A")) & (amount > 0)
    row = is_plain.arg_true().to_numpy()[np.cumsum(first == ord("\n"))[kept]]
    return Terms(row.astype(np.int64), _ELEMENT_OF[first[kept], second[kept]], amount[kept])


def _numbers(text: bytes) -> np.ndarray:
    """The number that ends each token of `text`, or 1 where there is none."""
    parted = text.translate(_TO_COMMAS, ascii_lowercase.encode())[1:].decode()
    numbers = pl.Series([parted]).str.split(",").explode().cast(pl.Float64, strict=False)
    return numbers.fill_null(1.0).to_numpy(writable=True)

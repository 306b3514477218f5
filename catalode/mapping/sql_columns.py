"""A mapping's SQL, over the file's own columns."""

import re

import polars as pl

from catalode.errors import CatalodeError
from catalode.mapping.cells.numbers import parse_numbers
from catalode.mapping.cells.result import ColumnFault
from catalode.readers.notation.decimals import SAMPLE, Decimals
from catalode.readers.notation.missing import as_text, missing_text
from catalode.schema.mapping import header_key

_TOKEN = re.compile(r"""'(?:[^']|'')*'|--.*|"((?:[^"]|"")+)"|\b([^\W\d]\w*)\b(?!\s*\()""")
_NOT_FOUND = re.compile(r'Referenced column "?(.+?)"? (?:was )?not found')
_USUAL_WORDS = re.compile(
    r"(?i)case|when|then|else|end|and|or|not|null|is|in|as|i?like|between|varchar|double"
)


class AbsentColumn(ColumnFault):
    """SQL reads a column that the file lacks."""

    def __init__(self, name: str, what: str) -> None:
        self.name = name
        super().__init__(
            f'there is no column "{name}", which {what} reads. Correct the mapping, or the header.'
        )


def names_in(sql: str, headers: list[str]) -> list[str]:
    """The columns that `sql` reads: every quoted name, and the bare words among `headers`."""
    known = {header_key(header) for header in headers}
    names = [
        quoted.replace('""', '"') or word
        for quoted, word in _TOKEN.findall(sql)
        if quoted or (word and header_key(word) in known)
    ]
    return list(dict.fromkeys(names))


def absent_name(sql: str, headers: list[str]) -> str | None:
    """A bare word that `sql` reads as a column, and that is not among `headers`.

    Only the database can tell such a word from one of its own, so it is asked where one is left.
    """
    named = names_in(sql, headers)
    words = (word for _, word in _TOKEN.findall(sql) if word and word not in named)
    if all(map(_USUAL_WORDS.fullmatch, words)):
        return None
    try:
        evaluate(sql, dict.fromkeys(named, pl.Series(values=[None])), 1, "the SQL")
    except ColumnFault as fault:  # Any other fault is told when the real cells are read.
        return fault.name if isinstance(fault, AbsentColumn) else None
    return None


def typed(cells: pl.Series, decimals: Decimals) -> pl.Series:
    """A column of nothing but plain numbers as numbers, and any other as text."""
    if cells.dtype != pl.String:
        return cells
    text = cells.set(missing_text(cells).fill_null(False), None)
    if text.null_count() == len(text):
        return pl.Series(values=[None] * len(text))
    sample = text.head(SAMPLE)
    has_numbers = (
        sample.drop_nulls().is_empty() or sample.str.contains(r"^[-+−]?[\d.,]+([eE].*)?$").any()
    )
    if not has_numbers or sample.str.contains(r"^0\d").any():
        return text
    values, numbers, faults = parse_numbers(text, decimals)
    plain = numbers.filter(pl.col("unit").is_null() & pl.col("qualifier").is_null())
    if plain.height:
        values = values.fill_null(text.replace_strict(plain["text"], plain["value"], default=None))
    if faults or plain.height < numbers.height:
        # So that TRY_CAST reads 1,5 as it reads 1.5.
        return text if decimals.reads_points else as_text(values).fill_null(text)
    whole = ((values == values.floor()) & (values.abs() < 2**31)).all()
    return values.cast(pl.Int64) if whole else values


def evaluate(sql: str, columns: dict[str, pl.Series], height: int, what: str) -> pl.Series:
    """One value for each row. `what` names the expression in a message."""
    from catalode.util.sql_sandbox import query

    # SQL does not tell Co from CO, so each column gets a name that cannot be mistaken.
    aliases = {name: f"column {number}" for number, name in enumerate(columns)}

    def rename(token: re.Match[str]) -> str:
        name = (token[1] or "").replace('""', '"') or token[2]
        return f'"{aliases[name]}"' if name in aliases else token[0]

    order = {"row in file": pl.int_range(height, eager=True)}
    frame = pl.DataFrame(order | {aliases[name]: cells for name, cells in columns.items()})
    select = f'SELECT ({_TOKEN.sub(rename, sql)}\n) AS value FROM file ORDER BY "row in file"'
    misshapen = ColumnFault(f"{what} must give one number, text or date for each row.")
    try:
        result = query(select, what, file=frame)
    except pl.exceptions.ComputeError:
        raise misshapen from None
    except CatalodeError as error:
        message = str(error).split("\n")[0]
        if absent := _NOT_FOUND.search(message):
            raise AbsentColumn(absent[1], what) from None
        for name, alias in aliases.items():
            message = re.sub(rf"\b{alias}\b", name.replace("\\", r"\\"), message)
        texts = [f'"{name}"' for name, cells in columns.items() if cells.dtype == pl.String]
        if texts and "VARCHAR" in message:
            message += (
                f" Not every cell of {', '.join(texts)} is a plain number. "
                f"TRY_CAST({texts[0]} AS DOUBLE) reads those that are."
            )
        raise ColumnFault(message) from None
    values = result.to_series()
    if result.shape != (height, 1) or values.dtype.is_nested() or values.dtype == pl.Binary:
        raise misshapen
    return as_text(values).cast(pl.Float64) if values.dtype.is_decimal() else values

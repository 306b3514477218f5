"""What reading a field's cells gives, and how results for distinct cells reach every line."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from catalode.readers.doubts import Answer
from catalode.readers.notation.missing import Unreadable
from catalode.schema.field import Field
from catalode.validation.batch import FINDINGS


class ColumnFault(Exception):
    """What is wrong with a whole column, and the remedy. `line` is an example, if one helps."""

    def __init__(
        self,
        message: str,
        line: int | None = None,
        header: str | None = None,
        answers: Sequence[Answer] = (),
    ) -> None:
        super().__init__(message)
        self.line, self.header, self.answers = line, header, answers


@dataclass
class CellValues:
    """By field, since a cell's unit may send its value to one of the field's alternatives."""

    values: dict[str, pl.Series] = field(default_factory=dict)
    conversions: dict[str, str] = field(default_factory=dict)
    qualifiers: list[pl.DataFrame] = field(default_factory=list)
    findings: list[pl.DataFrame] = field(default_factory=list)

    def report(
        self, cells: pl.Series, faults: dict[str, Unreadable], name: str, field: Field
    ) -> None:
        """A finding on each line whose cell is among `faults`."""
        if not faults:
            return
        distinct = pl.DataFrame(
            [(text, fault.cause, str(fault)) for text, fault in faults.items()],
            schema=["text", "cause", "message"],
            orient="row",
        )
        severity = "error" if field.required else "warning"
        found = on_lines(cells, distinct).with_columns(
            field=pl.lit(name), severity=pl.lit(severity)
        )
        self.findings.append(found.select(FINDINGS.names()))


def on_lines(cells: pl.Series, distinct: pl.DataFrame) -> pl.DataFrame:
    """The row of `distinct` for each cell that equals its `text`, with the cell's `line`."""
    lines = cells.is_in(distinct["text"].implode()).arg_true()
    chosen = pl.DataFrame({"line": lines.cast(pl.Int64), "text": cells.gather(lines)})
    return chosen.join(distinct, on="text", maintain_order="left")


def findings(lines: pl.Series, name: str, severity: str, cause: str, message: str) -> pl.DataFrame:
    """The same finding on each of `lines`."""
    constants = dict(zip(FINDINGS.names()[1:], (name, severity, cause, message), strict=True))
    frame = lines.cast(pl.Int64).to_frame("line")
    return frame.with_columns(pl.lit(text).alias(column) for column, text in constants.items())

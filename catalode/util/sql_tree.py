"""SQL as a syntax tree."""

import sqlglot
from sqlglot import exp

from catalode.errors import CatalodeError


def parse(sql: str, where: str) -> exp.Expr:
    try:
        return sqlglot.parse_one(sql, dialect="duckdb")
    except (sqlglot.errors.SqlglotError, RecursionError) as error:
        raise CatalodeError(f"{where} cannot be parsed: {str(error).splitlines()[0]}") from None

"""The words that SQL does not take as a column's name without quotes."""

from functools import cache

from catalode.util import sql_sandbox

_KEYWORDS = """SELECT keyword_name FROM duckdb_keywords()
    WHERE keyword_category NOT IN ('unreserved', 'column_name')"""


@cache
def keywords() -> frozenset[str]:
    return frozenset(sql_sandbox.query(_KEYWORDS).to_series())

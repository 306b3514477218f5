"""Names in a query that people will read."""

import re

from catalode.schema.editing.keywords import keywords
from catalode.util.sql_sandbox import quote


def sql_name(name: str) -> str:
    """In quotes only where SQL needs them."""
    plain = re.fullmatch("[a-z][a-z0-9_]*", name) and name not in keywords()
    return name if plain else quote(name)

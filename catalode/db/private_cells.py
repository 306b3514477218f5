"""Taking the cells of private columns out of the store's tables."""

from catalode.db.reader import ReadSession
from catalode.mapping.parsed_file import ADDRESS
from catalode.readers.table import CELL_SEPARATOR
from catalode.schema.collection import Collection


def hide_private(session: ReadSession, collection: Collection) -> None:
    """Blank the private columns, and any e-mail address, in every source that there has been.

    The cells are only a copy of the kept file, so they are changed in place, for all revisions.
    """
    sources = """SELECT source_id, list(header ORDER BY ordinal) FROM _store.source_columns
        WHERE source_id IN (SELECT source_id FROM _store.sources WHERE collection = ?) GROUP BY 1"""
    for source_id, headers in session.rows(sources, collection.name) if collection.private else ():
        hidden = [at for at, header in enumerate(headers, start=1) if collection.is_private(header)]
        session.rows(
            """UPDATE _store.source_rows SET cells = array_to_string(list_transform(
                   string_split(cells, $1),
                   lambda cell, i: if(i IN $2::BIGINT[] OR regexp_matches(cell, $3), '', cell)), $1)
               WHERE source_id = $4 AND ($5 OR contains(cells, '@'))""",
            *(CELL_SEPARATOR, hidden, ADDRESS, source_id, bool(hidden)),
        )

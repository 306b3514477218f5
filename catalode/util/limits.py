"""The stated limits on input. Anything past one is refused before the work starts."""

from catalode.errors import CatalodeError

FILE_BYTES = 2_000_000_000
"""A file, or the one file inside a gzip."""
UPLOAD_BYTES = 500_000_000
"""One upload to the workbench, by a curator."""
READER_UPLOAD_BYTES = 20_000_000
REQUEST_BYTES = 2_000_000
"""Any other request to it, or a message on a page's socket."""
QUERY_SECONDS = 60
"""One query of a named user, as are the limits down to `QUERIES_AT_ONCE`."""
QUERY_TURN_SECONDS = 3
"""After this long it gives way to a change that waits, and starts again."""
QUERY_ROWS = 1_000_000
QUERY_BYTES = 200_000_000
QUERY_MEMORY = 2_000_000_000
QUERIES_AT_ONCE = 2
"""A user's further queries wait."""
SEARCH_SECONDS = 3_600
"""A screen or a campaign's suggestion in the workbench."""
SEARCH_MEMORY_SHARE = 0.5
"""Of the computer's memory, for the same."""
UNPACKED_BYTES = 1_000_000_000
"""All members of an archive or a workbook together."""
ARCHIVE_MEMBERS = 200_000
JSON_BYTES = 500_000_000
COLUMNS = 2_000
TABLE_CELLS = 400_000_000
"""Rows times columns, since short rows and Parquet both grow when they are read."""
SHEET_CELLS = 50_000_000
"""The rectangle from A1 to a sheet's last filled row and column."""
PDF_PAGES = 1_000
PIXELS = 50_000_000
"""An image, or a PDF's page when it is drawn."""
DRAWN_POINTS = 2_000_000
"""All the paths of a PDF's page together, when a figure on it is digitised."""
MARKUP_BYTES = 100_000_000
"""An article as XML or HTML, or the text of a docx."""


def upload_bytes(role: str) -> int:
    return UPLOAD_BYTES if role == "curator" else READER_UPLOAD_BYTES


def check(where: str, what: str, size: int, limit: int, remedy: str = "Split it.") -> None:
    """Refuse `size` of `what` (a plural, such as "columns") if it is past `limit`."""
    if size > limit:
        raise CatalodeError(f"{where} has more than {limit:,} {what}, which is the limit. {remedy}")

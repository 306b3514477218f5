"""Looking into an article before its tables are ingested."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalode.api.base import StoreBase

if TYPE_CHECKING:
    from catalode.readers.articles.article import Article


class Articles(StoreBase):
    def tables(
        self,
        file: str | Path,
        table: str | int | None = None,
        article: dict[str, Any] | None = None,
        encoding: str | None = None,
    ) -> Article:
        """An article's tables as printed, or the one called `table`, and its citation.

        `article` may give a `page`, a `region` on it and `column_lines`, as for `ingest`.
        """
        from catalode.readers import archives, load
        from catalode.readers.articles import read_article
        from catalode.readers.encoding import encoding_named
        from catalode.readers.raw_file import RawFile
        from catalode.schema.mapping import ArticleSettings

        found = read_article(
            RawFile(
                *archives.gunzip(*load(Path(file).expanduser())),
                encoding=encoding and encoding_named(encoding),
                table_label=None if table is None else str(table),
                article=ArticleSettings.from_dict(article or {}, "The article's settings"),
            )
        )
        if table is not None:
            found.tables = [found.table(table)]
        return found

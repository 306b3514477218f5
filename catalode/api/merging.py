"""Making one compilation of several: repeats of a report, and variant spellings."""

from __future__ import annotations

from typing import TYPE_CHECKING

from catalode.api.base import StoreBase, reason

if TYPE_CHECKING:
    import polars as pl

    from catalode.db.history.diff import Change
    from catalode.db.repeats.review import Repeats
    from catalode.db.transaction import Transaction


class Merging(StoreBase):
    def repeats(self, collection: str, *records: int, shown: int = 5) -> Repeats:
        """The experiments that several sources report, or these `records`, side by side."""
        from catalode.db.repeats.review import review

        with self.database.read() as reader:
            return review(reader, reader.collection(collection), records, shown)

    def merge(
        self,
        collection: str,
        *records: int,
        why: str,
        keep: str | int = "first",
        combine: bool = False,
        take: dict[str, int] | None = None,
        disagreeing: bool = False,
        dry_run: bool = False,
    ) -> Change:
        """Make one record of these `records`, or else of each report that sources repeat.

        `keep` is a record's id, or `first`, `last`, `fullest` or `source:ID`. `combine` fills its
        gaps from the others, and `take` names the record to give a field. `disagreeing` also merges
        experiments that each source reports once, with different results.
        """
        from catalode.curate.merge import merge

        def work(tx: Transaction) -> list[str]:
            held = tx.collection(collection)
            return merge(tx, held, records, keep, combine, take or {}, disagreeing)

        return self._change("merge", reason(why), dry_run, work)

    def synonyms(self, collection: str, field: str | None = None) -> pl.DataFrame:
        """The spellings of a category that may be variants of a commoner one."""
        from catalode.curate.synonyms import variant_spellings

        with self.database.read() as reader:
            return variant_spellings(reader, reader.collection(collection), field)

    def join_synonyms(
        self,
        collection: str,
        field: str | None = None,
        joins: dict[str, str] | None = None,
        why: str | None = None,
        dry_run: bool = False,
    ) -> Change:
        """Make each variant in `joins` a synonym of its term, in the records and in later files.

        By default, those are all the variants that differ only in case, spaces or hyphens.
        """
        from catalode.curate.synonyms import join_synonyms

        def work(tx: Transaction) -> list[str]:
            return join_synonyms(tx, tx.collection(collection), field, joins or {})

        return self._change("define", why, dry_run, work)

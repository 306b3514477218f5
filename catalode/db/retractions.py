"""Papers that have been retracted. A row that cites one has an error, whenever it comes."""

import polars as pl

from catalode.db.reader import ReadSession
from catalode.db.tables import PUBLICATIONS, records_table
from catalode.schema.collection import Collection
from catalode.validation.batch import FINDINGS

RETRACTED = "retracted paper"
_CITING = ("doi", "reference")


def retracted_papers(reader: ReadSession) -> list[str]:
    """Those that `retract` was given, and those that the publications mark."""
    sql = "SELECT paper FROM _store.retractions WHERE rev_to IS NULL"
    if "retracted" in reader.collection(PUBLICATIONS).columns:
        sql += f""" UNION SELECT doi FROM _store.{records_table(PUBLICATIONS)}
                    WHERE rev_to IS NULL AND retracted"""
    return [paper for (paper,) in reader.rows(sql)]


def citing(reader: ReadSession, collection: Collection, papers: list[str]) -> pl.DataFrame:
    """The ids of the records whose doi or reference is one of `papers`."""
    cites = " OR ".join(f"CAST({name} AS VARCHAR) IN $1" for name in _CITING)
    table = records_table(collection.name)
    sql = f"SELECT record_id FROM _store.{table} WHERE rev_to IS NULL AND ({cites})"
    return reader.frame(sql, papers)


def retraction_errors(
    reader: ReadSession, collection: Collection, values: pl.DataFrame
) -> pl.DataFrame:
    if collection.lookup or not (papers := retracted_papers(reader)):
        return FINDINGS.to_frame()
    remedy = " has been retracted. Leave the row out, or waive this to use it all the same."
    return pl.concat(
        values.filter(pl.col(name).cast(pl.String).is_in(papers)).select(
            "line",
            field=pl.lit(name),
            severity=pl.lit("error"),
            cause=pl.lit(RETRACTED),
            message=pl.col(name).cast(pl.String) + remedy,
        )
        for name in _CITING
    )

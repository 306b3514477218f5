"""Taking a retracted paper's reports out, also where they have been merged with others."""

from dataclasses import dataclass

import polars as pl

from catalode.curate.revert_rows import held
from catalode.db.edits import Edits, apply, delete, propose, recheck_dependents, stored
from catalode.db.retractions import citing, retracted_papers
from catalode.db.tables import PUBLICATIONS, records_table
from catalode.db.transaction import Transaction
from catalode.errors import CatalodeError
from catalode.ingest.duplicates.reports import STANDS, lines_of
from catalode.ingest.duplicates.taken import MERGED, give_back, taken_cells
from catalode.ingest.settle import let_go, settle_records
from catalode.ingest.sources import read_again
from catalode.ingest.versions.carry_over import carry_over
from catalode.mapping.cells.categories import read_doi
from catalode.readers.notation.missing import Unreadable
from catalode.schema.collection import Collection
from catalode.validation.derive import as_given


@dataclass
class _Report:
    """A record, or one that was merged into it, with the paper that it cited by itself."""

    record_id: int
    merged_into: int | None
    doi: str | None
    reference: str | None

    def cites(self, papers: list[str]) -> bool:
        return self.doi in papers or self.reference in papers


def retract(tx: Transaction, paper: str) -> list[str]:
    try:
        doi = read_doi(paper)
    except Unreadable:
        doi = None
    papers = sorted({paper, doi or paper})
    notices = _take_out(tx, papers)
    _mark_publication(tx, doi)
    if not (tx.changed or notices):
        raise CatalodeError(f'No record has "{paper}" as its doi or its reference.')
    _keep_out(tx, papers)
    tx.detail = f"retracted {paper}"
    return notices


def follow_marks(tx: Transaction, changed: Collection) -> list[str]:
    """After a change by hand: a publication that it has marked as retracted is retracted."""
    if changed.name != PUBLICATIONS or "retracted" not in changed.columns:
        return []
    marked = f"SELECT doi FROM _store.{records_table(PUBLICATIONS)} WHERE retracted AND"
    now, before = f"{marked} rev_from = $1 AND rev_to IS NULL", f"{marked} rev_to = $1"
    for doi, revision in tx.rows(
        f"""SELECT paper, rev_from FROM _store.retractions
            WHERE rev_to IS NULL AND paper IN ({before} EXCEPT {now})""",
        tx.revision,
    ):
        raise CatalodeError(
            f"Nothing was changed, because revision {revision} has retracted {doi}, and removed "
            "its records. Undo that revision with `catalode revert`, and they return."
        )
    papers = [doi for (doi,) in tx.rows(f"{now} EXCEPT {before} ORDER BY 1", tx.revision)]
    if not papers:
        return []
    notices = _take_out(tx, papers)
    _keep_out(tx, papers)
    return [
        *(f"{doi} is retracted: its records go, and later rows stay out." for doi in papers),
        *notices,
    ]


def _take_out(tx: Transaction, papers: list[str]) -> list[str]:
    notices = []
    for name, collection in tx.collections().items():
        if not collection.lookup:
            notices += _part_merged(tx, collection, papers)
            delete(tx, collection, citing(tx, collection, papers))
            recheck_dependents(tx, name)
    return notices


def _keep_out(tx: Transaction, papers: list[str]) -> None:
    retraction = pl.DataFrame({"paper": papers})
    tx.retire("retractions", retraction)
    tx.add("retractions", retraction)


def _mark_publication(tx: Transaction, doi: str | None) -> None:
    sql = f"SELECT record_id FROM {PUBLICATIONS} WHERE doi = ? AND retracted IS NOT true"
    if (ids := tx.frame(sql, doi)).height:
        cells = ids.with_columns(field=pl.lit("retracted"))
        edits = Edits(ids.with_columns(retracted=True), cells, by_hand=True)
        apply(tx, propose(tx, tx.collection(PUBLICATIONS), edits))


def _part_merged(tx: Transaction, collection: Collection, papers: list[str]) -> list[str]:
    """The paper's reports go, with the values taken from them. Those of other papers stay."""
    retracted = [*papers, *retracted_papers(tx)]
    going, removed, returning, notices = set[int](), [], [], list[str]()
    for kept, reports in _merges_citing(tx, collection, papers).items():
        going |= (gone := _of_paper(reports, retracted))
        others = [it for it in reports.values() if it.record_id not in gone]
        if kept in gone:
            removed.append(kept)
            back = [it.record_id for it in others if it.merged_into in gone]
            returning += back
            notices += (
                f"Record {it} returns: it is from another paper, and was merged into {kept}."
                for it in back
            )
        else:
            notices.append(
                f"Record {kept} is from another paper, and stays without the values that it took "
                "from this one."
            )
    if going:
        delete(tx, collection, _ids(removed))
        _bring_back(tx, collection, _ids(returning))
        taken = taken_cells(tx, collection).filter(pl.col("report").is_in(list(going)))
        give_back(tx, collection, taken)
    if returning:
        notices += settle_records(tx, collection)
    return notices


def _merges_citing(
    tx: Transaction, collection: Collection, papers: list[str]
) -> dict[int, dict[int, _Report]]:
    """By the record that was kept, the reports of each merge in which one cites the paper."""
    table = f"_store.{records_table(collection.name)}"
    own = ", ".join(
        f"""coalesce((
                SELECT min(as_read) FROM _store.origins o
                WHERE o.record_id = r.record_id AND field = '{name}' AND by_hand
                  AND o.rev_to IS NOT DISTINCT FROM r.rev_to
                  AND o.source_id IN (SELECT source_id FROM _store.sources WHERE kind = 'file')
            ), r.{name}::VARCHAR) AS {name}"""
        for name in ("doi", "reference")
    )
    merges: dict[int, dict[int, _Report]] = {}
    for kept, *report in tx.rows(
        f"""{MERGED}
        SELECT m.record_id AS kept, r.record_id, l.record_id AS merged_into, {own}
        FROM (FROM _merged UNION SELECT record_id, record_id FROM _merged) m
        JOIN (FROM {table} WHERE {STANDS}) r ON r.record_id = m.report
        LEFT JOIN _links l ON l.report = m.report
        WHERE m.record_id IN (SELECT record_id FROM {table} WHERE rev_to IS NULL) ORDER BY 1, 2"""
    ):
        merges.setdefault(kept, {})[report[0]] = _Report(*report)
    return {
        kept: reports
        for kept, reports in merges.items()
        if any(it.cites(papers) for it in reports.values())
    }


def _of_paper(reports: dict[int, _Report], papers: list[str]) -> set[int]:
    """Only another DOI tells a report from the paper's. One with none is a copy of its record."""

    def doi_of(report: _Report) -> str | None:
        into = reports.get(report.merged_into or 0)
        return report.doi or (doi_of(into) if into else None)

    dois = {None, *(doi_of(it) for it in reports.values() if it.cites(papers))}
    return {record for record, it in reports.items() if doi_of(it) in dois}


def _bring_back(tx: Transaction, collection: Collection, ids: pl.DataFrame) -> None:
    """Merged records return with their ids and corrections, as their files give them now."""
    if ids.is_empty():
        return
    sql = "SELECT record_id, merged_at FROM _store.deletions WHERE rev_to IS NULL"
    merged = tx.frame(sql).join(ids, "record_id")
    tx.retire("deletions", ids)
    for (at,), rows in merged.partition_by("merged_at", as_dict=True, include_key=False).items():
        for table in ("origins", "qualifiers", "findings"):
            tx.add(table, held(tx, table, rows, at - 1))
        base = as_given(collection, stored(tx, collection, rows, at - 1))
        apply(tx, propose(tx, collection, Edits(rows), base))
    own = lines_of(tx, collection, ids).filter("own")
    for (source_id,), lines in own.partition_by("source_id", as_dict=True).items():
        carry_over(tx, read_again(tx, source_id), lines)
    let_go(tx, collection)


def _ids(records: list[int]) -> pl.DataFrame:
    return pl.DataFrame({"record_id": records}, {"record_id": pl.Int64})

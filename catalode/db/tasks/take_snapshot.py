"""Taking a task's snapshot from the store."""

from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import polars as pl

from catalode.db.browse.simulated import SIMULATED
from catalode.db.definitions.views import tables_read
from catalode.db.reader import ReadSession
from catalode.db.repeats.pairs import find_repeats, with_firsts
from catalode.db.tables import PUBLICATIONS
from catalode.db.tasks.compile_features import freeze
from catalode.errors import CatalodeError
from catalode.snapshot.folds import EXPERIMENT, read_folds, reports_of, shared_groups, with_folds
from catalode.snapshot.snapshot import Snapshot, content_order, flag_outliers, rounded
from catalode.snapshot.task import CompiledTask, features_of, unmet_requirement
from catalode.util.sql_sandbox import quote, sql_errors
from catalode.version import __version__


def take_snapshot(
    reader: ReadSession, name: str, drop_outliers: bool = False, folds: str | Path | None = None
) -> Snapshot:
    """With `folds`, the rows are exactly those that the file lists, and none is merged."""
    task = freeze(reader, name)
    settings = task.definition
    records = reader.frame(f"FROM {quote(task.collection.name)}")
    with sql_errors(f"Task {name}"):
        population = reader.frame(f"FROM {name}_rows")
    if folds is not None:
        population = _listed(task, records, population, folds)
    else:
        unmet = unmet_requirement(task, population)
        population = population.with_columns(pl.col("excluded").fill_null(unmet))
    kept = population.filter(pl.col("excluded").is_null())
    _check_population(task, kept, population)
    expected = (name for name in task.reads if name not in settings.optional)
    task = replace(task, always_known=tuple(n for n in expected if not kept[n].has_nulls()))

    fenced = [*settings.outliers.columns, *filter(None, [settings.outliers.per])]
    inputs = kept.select(list(dict.fromkeys([*task.reads, *task.inputs, *settings.keep, *fenced])))
    features = features_of(task, kept)
    group, grouping = _groups(task, kept, features)
    citation = [pl.col(column) for column in ("doi", "reference") if column in kept]
    rows = kept.select(
        "record_id",
        "source_row",
        group=group,
        reference=pl.coalesce(*citation, pl.lit(None, pl.String)),
    ).hstack([*features, kept[settings.target].cast(pl.Float64)])
    content = rows.drop("record_id", "source_row").with_columns(
        column.alias(f"_{column.name}") for column in inputs
    )
    order = content_order(content)
    rows, inputs = rows[order], inputs[order]
    if folds is None:
        reports = _reports(reader, task, kept[order])
        if not reports.is_unique().all():
            rows = rows.with_columns(
                shared_groups(rows["group"], reports, kept["source_id"][order])
            )
            inputs = inputs.with_columns(reports)
        rows = with_folds(rows, reports)
    else:
        rows = rows.hstack(kept.select("fold_random", "fold_grouped")[order])
        grouping = f"the folds of {Path(folds).name}"

    if not (experiments := _experiments(task, kept[order], rows)).is_unique().all():
        inputs = inputs.with_columns(experiments)

    used = records.join(_members(kept), "record_id", "semi")
    sources = reader.frame(
        "SELECT name, sheet, sha256 FROM sources WHERE source_id IN (FROM _used)",
        _used=used.select("source_id").unique(),
    )
    about = {
        "revision": reader.latest,
        "grouping": grouping,
        "simulated": is_simulated(used, sources["name"]),
        "sources": sources.to_dicts(),
        "views": _views_behind(reader, f"{name}_rows"),
        "versions": {"catalode": __version__} | {it: version(it) for it in ("duckdb", "polars")},
    }
    snapshot = Snapshot(
        task=task,
        rows=rows.with_columns(flag_outliers(task, rows, inputs)),
        inputs=inputs,
        excluded=_excluded(records.join(used, "record_id", "anti"), population),
        drop_outliers=drop_outliers or settings.outliers.drop,
        about=about,
        bibliography=_bibliography(reader, used, sources),
    )
    snapshot.check_relation()
    return snapshot


def is_simulated(records: pl.DataFrame, files: pl.Series) -> bool:
    """Whether a record's reference or a file's name marks it as simulated."""
    labels = [files, records["reference"].cast(pl.String)] if "reference" in records else [files]
    return any(texts.str.contains(SIMULATED).any() for texts in labels)


def _listed(
    task: CompiledTask, records: pl.DataFrame, population: pl.DataFrame, path: str | Path
) -> pl.DataFrame:
    folds = read_folds(path)
    listed = records.join(folds, "source_row").with_columns(excluded=None)
    if listed["source_id"].n_unique() > 1:
        raise CatalodeError(
            f"{path} lists rows of one file, but {task.collection.name} has several sources. "
            "Ingest that file alone into another store."
        )
    own = [name for name in population.columns if name not in listed and name != "record_ids"]
    listed = listed.join(population.select("record_id", *own), "record_id", "left")
    scored = listed.drop_nulls(task.target.name)
    if missing := sorted(folds.join(scored, "source_row", "anti")["source_row"]):
        raise CatalodeError(
            f"{path} lists {len(missing)} rows that are not records with a {task.target.name}, "
            f"such as row {missing[0]}. See the set_aside view."
        )
    return scored


def _check_population(task: CompiledTask, kept: pl.DataFrame, population: pl.DataFrame) -> None:
    if kept.is_empty():
        reasons = population["excluded"].value_counts(sort=True).rows()
        why = "; ".join(f"{reason}: {count}" for reason, count in reasons[:5])
        raise CatalodeError(f"Task {task.name} has no rows to train on ({why or 'no records'}).")
    if kept["record_id"].is_duplicated().any() or kept["source_id"].has_nulls():
        raise CatalodeError(
            f"Task {task.name}: each row of its population needs the record_id of a record, once."
        )


def _groups(
    task: CompiledTask, kept: pl.DataFrame, features: pl.DataFrame
) -> tuple[pl.Series, str]:
    """Rows of no known group stay together. Short of two groups, replicates form the groups."""
    if name := task.definition.group:
        groups = kept[name].cast(pl.String).fill_null("(none)")
        if groups.n_unique() > 1:
            return groups, name
    recipe = [feature.name for feature in task.features if feature.role == "recipe"]
    if recipe and features.n_unique(recipe) > 2:
        features, grouping = features[recipe], "equal recipes"
    else:
        grouping = "equal features"
    rank = rounded(features).select(pl.struct(pl.all()).rank("dense")).to_series()
    return rank.cast(pl.String), grouping


def _experiments(task: CompiledTask, kept: pl.DataFrame, rows: pl.DataFrame) -> pl.Series:
    """A number for each row, equal where one paper's rows differ in nothing but their results."""
    fields = task.collection.columns.items()
    stated = [n for n, it in fields if it.role not in ("meta", "outcome") and n in kept]
    alike = rows.drop("record_id", "source_row", task.target.name, "^fold_(random|grouped)$")
    alike = alike.with_columns(kept[n].alias(f"_{n}") for n in stated if n != task.target.name)
    return rounded(alike).select(pl.struct(pl.all()).rank("dense").alias(EXPERIMENT)).to_series()


def _reports(reader: ReadSession, task: CompiledTask, kept: pl.DataFrame) -> pl.Series:
    """For each row, the place of the first that gives the same report."""
    places = _members(kept.with_columns(_row=pl.int_range(pl.len())), "_row")
    reports = with_firsts(find_repeats(reader, task.collection))
    linked = places.join(reports, "record_id").select("_row", to=pl.min("_row").over("first"))
    return reports_of(kept.height, linked.iter_rows())


def _members(population: pl.DataFrame, column: str = "excluded") -> pl.DataFrame:
    """A line for each record behind each row, with that row's `column`."""
    members = population.select("record_id", column)
    if "record_ids" not in population:
        return members
    merged = population.select(pl.col("record_ids").alias("record_id"), column).explode("record_id")
    return pl.concat([members, merged], how="vertical_relaxed")


def _excluded(unused: pl.DataFrame, population: pl.DataFrame) -> pl.DataFrame:
    reasons = (
        _members(population).group_by("record_id").agg(pl.col("excluded").cast(pl.String).min())
    )
    return (
        unused.join(reasons, "record_id", "left")
        .select(
            "record_id", "source_row", reason=pl.col("excluded").fill_null("not in the population")
        )
        .sort("record_id")
    )


def _views_behind(reader: ReadSession, name: str) -> dict[str, str]:
    views, found, waiting = reader.views(), {}, [name]
    while waiting:
        view = waiting.pop()
        if view in views and view not in found:
            found[view] = views[view]
            waiting += tables_read(views[view])
    return dict(sorted(found.items()))


def _bibliography(reader: ReadSession, used: pl.DataFrame, sources: pl.DataFrame) -> str:
    """BibTeX for each paper behind the rows, and for each file."""
    from catalode.snapshot.citations import entry

    entries = [entry("misc", title=name, note=f"sha256 {sha}") for name, _, sha in sources.rows()]
    if "doi" in used:
        known = reader.frame(f"FROM {PUBLICATIONS}")
        if "reference" not in known:  # The store keeps the definition that it was made with.
            known = known.with_columns(reference=pl.lit(None, pl.String))
        listed = {it.get(name): it for name in ("reference", "doi") for it in known.to_dicts()}
        cited = pl.concat([used.select("doi", "reference"), _cited_together(used, known)])
        cited = cited.group_by(pl.coalesce("doi", "reference").alias("_paper")).agg(
            pl.col("doi", "reference").min()
        )
        for paper, doi, note in (
            cited.drop_nulls("_paper").sort("doi", "reference", nulls_last=True).rows()
        ):
            about = listed.get(paper, {})
            fields = {
                name: about.get(name) for name in ("title", "journal", "year", "volume", "pages")
            }
            kind = "article" if about.get("journal") else "misc"
            entries.append(entry(kind, doi=doi, note=note, author=about.get("authors"), **fields))
    return "\n".join(dict.fromkeys(entries))


def _cited_together(used: pl.DataFrame, publications: pl.DataFrame) -> pl.DataFrame:
    """The publications that stand in a record's reference beside others, parted by semicolons."""
    papers = publications.select("doi", "reference").drop_nulls("reference")
    if papers.is_empty():
        return papers
    parts = "; " + papers["reference"] + "; "
    cited = "; " + used["reference"].drop_nulls().unique() + "; "
    found = cited.str.extract_many(parts.to_list(), overlapping=True).explode().drop_nulls()
    return papers.filter(parts.is_in(found.implode()))

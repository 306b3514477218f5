"""The audit of a whole collection: a Great Expectations suite made from its definition."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from catalode.errors import require_extra
from catalode.schema.collection import Collection
from catalode.util.tabulate import tabulate
from catalode.validation.spreadsheet_damage import SIGNS, damage

_USUAL_SHARE = 0.95
_DRIFT_ROWS = 10
_LOOK_ALIKES = {"<": "‹", ">": "›", '"': "”", "'": "’", "$": "＄"}

Expectation = tuple[str, str, dict[str, Any]]
"""What it asks in our words, Great Expectations' class, and that class's arguments."""


@dataclass(frozen=True)
class Audit:
    expectations: pl.DataFrame
    """For each: `batch`, `column`, `asks`, whether it `holds`, and what was `observed`."""
    damage: pl.DataFrame

    def to_dict(self) -> dict[str, object]:
        return {"expectations": self.expectations.to_dicts(), "damage": self.damage.to_dicts()}

    def __str__(self) -> str:
        failed = self.expectations.filter(~pl.col("holds")).drop("holds")
        signs = self.damage.drop("record_ids")
        parts = [
            f"{self.expectations['holds'].sum()} of {self.expectations.height} expectations hold."
        ]
        parts += [tabulate(rows.columns, rows.rows()) for rows in (failed, signs) if rows.height]
        return "\n\n".join(parts)


def audit(collection: Collection, records: pl.DataFrame, given: pl.DataFrame, site: Path) -> Audit:
    """Audit all `records`, and the newest source against the rest. `site` gets the HTML docs."""
    signs = damage(collection, given)
    # Great Expectations writes observed values into its pages as they are.
    records = records.with_columns(pl.col(pl.String).str.replace_many(_LOOK_ALIKES))
    marked = records.select("record_id", *collection.columns).with_columns(
        pl.col("record_id")
        .is_in(signs.filter(sign=sign)["record_ids"].explode().implode())
        .alias(sign)
        for sign in SIGNS
    )
    batches = {"all records": (marked, list(_of_definition(collection, marked)))}
    latest = records["source_id"].sort()[-1]
    new, rest = (marked.filter((records["source_id"] == latest) == it) for it in (True, False))
    if min(new.height, rest.height) >= _DRIFT_ROWS:
        batches[f"source {latest}"] = (new, list(_of_the_rest(collection, new, rest)))
    return Audit(pl.DataFrame(_validate(collection.name, batches, site)), signs)


def _of_definition(collection: Collection, records: pl.DataFrame) -> Iterator[Expectation]:
    targets = {task.target for task in collection.tasks.values()}
    for name, field in collection.columns.items():
        if field.required or name in targets:
            share = _USUAL_SHARE if field.required else 0.5
            yield (
                f"is {share:.0%} filled",
                "ExpectColumnValuesToNotBeNull",
                {"column": name, "mostly": share},
            )
        if not records[name].count():
            continue
        for asks, ends, share in (
            ("is possible", field.range, 1),
            ("is mostly plausible", field.plausible, _USUAL_SHARE),
        ):
            low, high = (
                end if abs(end) < float("inf") else None for end in ends or (float("inf"),) * 2
            )
            if low is not None or high is not None:
                yield (
                    asks,
                    "ExpectColumnValuesToBeBetween",
                    {"column": name, "min_value": low, "max_value": high, "mostly": share},
                )
        if field.vocabulary:
            share = 1 if field.closed else _USUAL_SHARE
            terms = [term.translate(str.maketrans(_LOOK_ALIKES)) for term in field.vocabulary]
            yield (
                "is in its vocabulary",
                "ExpectColumnValuesToBeInSet",
                {"column": name, "value_set": terms, "mostly": share},
            )
        if field.numeric and field.role == "outcome" and records[name].count() >= _DRIFT_ROWS:
            yield (
                "varies",
                "ExpectColumnUniqueValueCountToBeBetween",
                {"column": name, "min_value": 2},
            )
    for sign in SIGNS:
        yield (
            "is found nowhere",
            "ExpectColumnValuesToBeInSet",
            {"column": sign, "value_set": [False]},
        )


def _of_the_rest(
    collection: Collection, new: pl.DataFrame, rest: pl.DataFrame
) -> Iterator[Expectation]:
    """Drift: what the earlier sources lead one to expect of a new one."""
    for name, field in collection.given.items():
        known = rest[name].drop_nulls()
        if field.role == "meta" or known.len() < _DRIFT_ROWS:
            continue
        if known.len() >= _USUAL_SHARE * rest.height:
            yield (
                "is filled, as the rest is",
                "ExpectColumnValuesToNotBeNull",
                {"column": name, "mostly": 0.5},
            )
        if not new[name].count():
            continue
        if field.numeric:
            ends = {"min_value": known.quantile(0.05), "max_value": known.quantile(0.95)}
            yield (
                "has its median in the rest's middle 90%",
                "ExpectColumnMedianToBeBetween",
                {"column": name, **ends},
            )
        elif field.type == "category":
            terms = known.unique().sort().to_list()
            yield (
                "mostly uses the rest's terms",
                "ExpectColumnValuesToBeInSet",
                {"column": name, "value_set": terms, "mostly": 0.5},
            )


def _validate(
    name: str, batches: dict[str, tuple[pl.DataFrame, list[Expectation]]], site: Path
) -> Iterator[dict[str, Any]]:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    gx = require_extra("great_expectations", "audit")
    types = require_extra("great_expectations.data_context.types.base", "audit")
    backend = {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(site.resolve())}
    builder = {"class_name": "SiteBuilder", "show_how_to_buttons": False, "store_backend": backend}
    config = types.DataContextConfig(
        store_backend_defaults=types.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        data_docs_sites={"audit": builder},
        analytics_enabled=False,
        progress_bars=types.ProgressBarsConfig(globally=False),
    )
    context = gx.get_context(project_config=config, mode="ephemeral")
    asset = context.data_sources.add_pandas("catalode").add_dataframe_asset(name)
    for batch, (records, expectations) in batches.items():
        label = f"{name}, {batch}"
        members = [
            getattr(gx.expectations, kind)(**arguments, meta={"asks": asks})
            for asks, kind, arguments in expectations
        ]
        suite = context.suites.add(gx.ExpectationSuite(label, expectations=members))
        data = asset.add_batch_definition_whole_dataframe(label)
        run = context.validation_definitions.add(
            gx.ValidationDefinition(name=label, data=data, suite=suite)
        )
        for each in run.run(batch_parameters={"dataframe": records.to_pandas()}).results:
            share = each.result.get("unexpected_percent")
            yield {
                "batch": batch,
                "column": each.expectation_config.kwargs["column"],
                "asks": each.expectation_config.meta["asks"],
                "holds": bool(each.success),
                "observed": f"{each.result.get('observed_value')}"
                if share is None
                else f"{share:.1f}% not",
            }
    context.build_data_docs()

"""Where a campaign stands: each experiment's fate, the best so far, and the models' errors."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import polars as pl

from catalode.campaign.state import LINK, Campaign, Round, unpack
from catalode.db.database import Database
from catalode.db.reader import ReadSession
from catalode.ml.prediction import assess
from catalode.ml.search.objectives import Objectives
from catalode.ml.search.space.sql import ID
from catalode.ml.search.summary import brief
from catalode.schema.collection import Collection
from catalode.snapshot.task import prepare
from catalode.validation.derive import inputs_of, steps_for

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_POINTS = {"round": pl.Int64, "experiment": pl.String} | dict.fromkeys(
    ("measured", "prediction", "lower", "upper"), pl.Float64
)
_RESULTS = {"experiment": pl.String, "result": pl.Float64, "_loss": pl.Float64}


@dataclass(frozen=True, eq=False)
class Status:
    campaign: Campaign
    target: str
    unit: str | None
    objective: str
    """What `result` is: the first objective, worked out from the measurements."""
    experiments: pl.DataFrame
    """Each one's `state`, what was asked for and made, its frozen prediction, and its `result`.
    A result that is no number, such as `<0.5`, stands under `reported`."""
    points: pl.DataFrame
    """Each measurement, beside what its round's frozen model says of the sample as it was made."""

    @property
    def rounds(self) -> pl.DataFrame:
        """For each round: its counts, the best result up to it, and its model's error."""
        states = ((pl.col("state") == it).sum().alias(it) for it in ("done", "failed", "pending"))
        counts = self.experiments.group_by("round", maintain_order=True).agg(
            *states, pl.col("best_so_far").last()
        )
        measured = pl.col("measured")
        errors = self.points.group_by("round").agg(
            mae=(measured - pl.col("prediction")).abs().mean(),
            within_interval=measured.is_between("lower", "upper").mean(),
        )
        return counts.join(errors, "round", "left", maintain_order="left")

    @property
    def shown(self) -> pl.DataFrame:
        """`experiments`, with what was made only where it differs from what was asked for."""
        table, varied = self.experiments, self.campaign.current_space().varied
        same = [f"{n}_made" for n in varied if (table[f"{n}_made"] == table[n]).all()]
        return table.drop(*same, *([] if table["reported"].count() else ["reported"]))

    def figure(self) -> Figure:
        from catalode.report.plots.search import campaign_figure

        return campaign_figure(
            self.experiments, self.points, self.objective, self.target, self.unit
        )

    def __str__(self) -> str:
        head = f"Campaign {self.campaign.name}, on {', '.join(self.campaign.tasks)}."
        if not self.campaign.rounds:
            return f"{head} It has had no round yet."
        table = self.shown.drop("round", "best_so_far")
        parts = (brief(self.rounds, []), brief(table, self.campaign.current_space().varied))
        return "\n\n".join([f"{head} A result is the measured {self.objective}.", *parts])


def status(database: Database, name: str) -> Status:
    with database.read() as reader:
        campaign = Campaign.load(reader, name)
        collection, records = reader.collection(campaign.collection), campaign.records(reader)
        targets = [collection.tasks[task].target for task in campaign.tasks]
        bounds = _bounds(reader, collection, targets[0], records)
        packed = {it.number: reader.file(it.models[0]) for it in campaign.rounds if it.models}
    judge = Objectives.of(campaign.current_space(), targets)
    done = records.join(bounds, "record_id", "left", maintain_order="left").filter(
        pl.any_horizontal(pl.col(targets[0], "_bound").is_not_null())
    )
    records = records.drop_nulls(targets[0])
    points = [_points(it, packed[it.number], records) for it in campaign.rounds if it.models]
    first = next(iter(judge.objectives.values()))
    return Status(
        campaign,
        targets[0],
        collection.columns[targets[0]].unit,
        first.name or (targets[0] if first.sql == "prediction" else first.sql),
        _experiments(campaign, collection, done, _results(judge, records)),
        pl.concat([pl.DataFrame(schema=_POINTS), *points]),
    )


def _bounds(
    reader: ReadSession, collection: Collection, target: str, records: pl.DataFrame
) -> pl.DataFrame:
    """The records whose target, or an outcome behind it, was reported as a bound or a range."""
    behind = {n for step in steps_for(collection, [target]) for n in inputs_of(step, collection)}
    return reader.frame(
        """SELECT record_id, string_agg(if(field = $1, '', field || ' ') || coalesce(
               format('{:g} to {:g}', low, high), format('{}{:g}', qualifier, coalesce(low, high))
           ), ', ' ORDER BY field) AS _bound
           FROM qualifiers SEMI JOIN _unknown USING (record_id)
           WHERE field IN $2 AND coalesce(low, high) IS NOT NULL GROUP BY record_id""",
        target,
        [target, *behind.intersection(collection.with_role("outcome"))],
        _unknown=records.filter(pl.col(target).is_null()).select("record_id"),
    )


def _experiments(
    campaign: Campaign, collection: Collection, records: pl.DataFrame, results: pl.DataFrame
) -> pl.DataFrame:
    varied = campaign.current_space().varied
    schema: dict[str, Any] = {
        "round": pl.Int64,
        "experiment": pl.String,
        "purpose": pl.String,
        "_failed": pl.Boolean,
    }
    schema |= {name: collection.columns[name].dtype for name in varied}
    schema |= dict.fromkeys(("prediction", "lower", "upper"), pl.Float64)
    rows = [
        it.asked | it.expected | {"round": each.number, "experiment": it.id}
        | {"purpose": it.purpose, "_failed": it.failed}
        for each in campaign.rounds
        for it in each.experiments
    ]  # fmt: skip
    made = records.group_by(experiment=LINK).agg(
        pl.col(varied).first().name.suffix("_made"),
        reported=pl.col("_bound").drop_nulls().first(),
        _done=pl.lit(True),
    )
    table = pl.DataFrame(rows, schema).join(made, "experiment", "left", maintain_order="left")
    table = table.join(results, "experiment", "left", maintain_order="left")
    state = pl.when("_done").then(pl.lit("done")).when("_failed").then(pl.lit("failed"))
    record = pl.when(pl.col("_loss") == pl.col("_loss").cum_min()).then("result")
    return table.select(
        "round",
        "experiment",
        "purpose",
        state.otherwise(pl.lit("pending")).alias("state"),
        *(column for name in varied for column in (name, f"{name}_made")),
        "prediction",
        "lower",
        "upper",
        "result",
        "reported",
        best_so_far=record.forward_fill(),
    )


def _results(judge: Objectives, records: pl.DataFrame) -> pl.DataFrame:
    """Each experiment's first objective. One that broke a constraint cannot be the best."""
    rows = records.drop_nulls(judge.targets).sort(LINK)
    if rows.is_empty():
        return pl.DataFrame(schema=_RESULTS)
    owner = pl.col(LINK).rle_id() if judge.space.sweep else pl.int_range(pl.len())
    rows = judge.with_columns(rows.with_columns(owner.alias(ID)), predicted=False)
    rows = judge.with_predictions(
        rows, [rows[name].cast(pl.Float64).to_numpy() for name in judge.targets]
    )
    allowed = judge.allowed(rows, predicted=True)[ID].implode()
    each = rows.unique(ID, keep="first", maintain_order=True).select(
        experiment=LINK,
        result=pl.Series(next(iter(judge.values(rows).values()))).fill_nan(None),
        _loss=pl.when(pl.col(ID).is_in(allowed)).then(judge.losses(rows)["_loss_0"].fill_nan(None)),
    )
    return each.group_by("experiment").mean()


def _points(frozen: Round, packed: bytes, records: pl.DataFrame) -> pl.DataFrame:
    own = records.filter(pl.col(LINK).is_in([it.id for it in frozen.experiments]))
    if own.is_empty():
        return pl.DataFrame(schema=_POINTS)
    model = unpack(packed)
    # The passive values are those that the round assumed: nobody knew the measured ones yet.
    given = own.select(name for name in model.task.inputs if name in own).with_columns(
        pl.lit(value).alias(name) for name, value in frozen.passive.items()
    )
    verdict = assess(model, prepare(model.task, given)).select("prediction", "lower", "upper")
    about = own.select(
        round=pl.lit(frozen.number), experiment=LINK, measured=model.task.target.name
    )
    return about.hstack(verdict).cast(pl.Schema(_POINTS))

"""A round: train on all that is known, choose the next experiments, and freeze both."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from catalode.campaign.sheets import check_sheet_name, write_sheet
from catalode.campaign.start import (
    DESIGN,
    check_strategy,
    learnable,
    searched_space,
    space_text,
)
from catalode.campaign.state import LINK, Campaign, Experiment, Round, asked_for, pack
from catalode.db.database import Database
from catalode.db.reader import ReadSession
from catalode.db.tasks.take_snapshot import take_snapshot
from catalode.errors import CatalodeError
from catalode.ml.model import adjusted, open_model
from catalode.ml.search.candidate_key import keys
from catalode.ml.search.problem import Problem
from catalode.ml.search.screening import History, Screen, screen
from catalode.ml.search.space.binding import average, typed
from catalode.ml.search.space.definition import Space, SpaceLike
from catalode.ml.search.strategies.design import design
from catalode.ml.search.summary import brief
from catalode.ml.training.train import FEWEST_ROWS, train
from catalode.readers import Readable
from catalode.schema.collection import Collection
from catalode.util.progress import note
from catalode.util.sql_sandbox import quote


@dataclass(frozen=True, eq=False)
class Suggestion:
    round: Round
    sheet: Path
    screen: Screen | None
    """None for a first design."""

    @property
    def experiments(self) -> pl.DataFrame:
        return self.round.table()

    def __str__(self) -> str:
        space = Space.from_toml(self.round.space)
        basis = f"snapshot {self.round.snapshot}" if self.screen else "no model"
        lines = [
            f"Round {self.round.number}: {self.round.strategy}, on {basis}.",
            *(f"Passive: {name} = {value}" for name, value in self.round.passive.items()),
            "",
            brief(self.experiments.drop(*space.fixed), keep=space.varied),
        ]
        return "\n".join(lines)


def suggest(
    database: Database,
    name: str,
    out: str | Path | None,
    size: int,
    repeats: int,
    reference: int | None,
    space: SpaceLike | None,
    strategy: str | None,
    evaluations: int | None,
    trust_all: bool,
    given: Readable | None,
) -> Suggestion:
    with database.read() as reader:
        campaign = Campaign.load(reader, name)
        if space is not None:
            campaign = campaign.model_copy(update={"space": space_text(space)})
        check_strategy(strategy := strategy or campaign.strategy)
        number, collection = len(campaign.rounds) + 1, reader.collection(campaign.collection)
        check_sheet_name(sheet := Path(out or f"{name}-round-{number}.xlsx"))
        searched = searched_space(reader, campaign)
        history = _history(campaign, searched, collection, campaign.records(reader))
        control = None if reference is None else _reference(reader, campaign, searched, reference)
        if strategy != DESIGN and not learnable(reader, campaign):
            note(f"A model needs {FEWEST_ROWS} results that differ, so this round is a design.")
            strategy = DESIGN
        snapshots = [take_snapshot(reader, task) for task in campaign.tasks if strategy != DESIGN]

    if snapshots:
        Problem.checked(searched, snapshots)
    seed = campaign.seed + number - 1
    models = [open_model(train(it, campaign.model, seed=campaign.seed)) for it in snapshots]
    if given is not None and not models:
        note("Warning: A design uses no model, so the given runs play no part in this round.")
    if models := adjusted(models, given):
        search = partial(screen, models[0], searched, None, models[1:], history, seed=seed)
        result = search(strategy=strategy, top=size, evaluations=evaluations, trust_all=trust_all)
        chosen = result.candidates.drop("rank", "measured")
    else:
        result, chosen = None, _design(searched, collection, history, size, seed)
    if chosen.height < size:
        note(f"The search found only {chosen.height} new experiments.")
    experiments = _experiments(campaign, collection, chosen, repeats, control)
    packed = [pack(model) for model in models]

    with database.write("campaign") as tx:
        latest = Campaign.load(tx, name)
        if len(latest.rounds) >= number:
            raise CatalodeError(
                f"Round {number} of {name} was suggested meanwhile. See its status."
            )
        frozen = Round(
            number=number,
            strategy=strategy,
            space=campaign.space,
            snapshot=snapshots[0].id if snapshots else None,
            models=[tx.keep_file(content) for content in packed],
            passive={n: result.problem.conditions[n] for n in searched.passive} if result else {},
            experiments=experiments,
        )
        latest.model_copy(
            update={"space": campaign.space, "rounds": [*latest.rounds, frozen]}
        ).save(tx)
        tx.detail = f"{name}: round {number}, {len(experiments)} experiments"
        write_sheet(collection, name, frozen, sheet)
    return Suggestion(frozen, sheet, result)


def _history(
    campaign: Campaign, space: Space, collection: Collection, records: pl.DataFrame
) -> History:
    empty = records.select(*space.varied, *space.fixed).clear()
    target = collection.tasks[campaign.tasks[0]].target
    # No model learns from a result such as <0.5, so its surroundings are avoided as if it were due.
    learnt = set((records.drop_nulls(target) if target in records else records)[LINK])
    waiting = [it for it in campaign.experiments if not it.failed and it.id not in learnt]
    asked, pending = (
        pl.concat([empty, asked_for(each)], how="diagonal_relaxed").select(empty.columns)
        for each in (campaign.experiments, waiting)
    )
    passive: dict[str, Any] = {}
    for each in campaign.rounds:
        own = [it.id for it in each.experiments if it.purpose != "reference"]
        for name in space.passive:
            made = records.filter(pl.col(LINK).is_in(own)).select(LINK, name).drop_nulls().unique()
            passive |= {name: average(made[name])} if made.height else {}
    count = sum(it.purpose in ("exploit", "explore") for it in campaign.experiments)
    return History(asked, pending.drop_nulls(space.varied), count, passive)


def _design(
    space: Space, collection: Collection, history: History, size: int, seed: int
) -> pl.DataFrame:
    fields = {name: collection.columns[name] for name in history.asked.columns}
    tried = keys(history.asked, fields).implode()
    rows = design(space, size, seed, lambda it: ~keys(typed(it, fields), fields).is_in(tried))
    return typed(rows, fields).with_columns(purpose=pl.lit(DESIGN))


def _reference(
    reader: ReadSession, campaign: Campaign, space: Space, record: int
) -> dict[str, Any]:
    columns = ", ".join(map(quote, space.varied))
    found = reader.frame(
        f"SELECT {columns} FROM {quote(campaign.collection)} WHERE record_id = ?", record
    )
    if found.drop_nulls().is_empty():
        raise CatalodeError(
            f"The reference must be a record of {campaign.collection} that gives "
            f"{', '.join(space.varied)}, and record {record} is not."
        )
    return found.row(0, named=True)


def _experiments(
    campaign: Campaign,
    collection: Collection,
    chosen: pl.DataFrame,
    repeats: int,
    control: dict[str, Any] | None,
) -> list[Experiment]:
    space = campaign.current_space()
    fixed = typed(pl.DataFrame([space.fixed]), collection.columns).to_dicts()
    rows: list[dict[str, Any]] = [{"purpose": "best"} | row for row in chosen.to_dicts()]
    rows += [rows[i % len(rows)] | {"purpose": "repeat"} for i in range(repeats)]
    rows += [control | {"purpose": "reference"}] if control else []
    return [
        Experiment(
            id=f"{campaign.name}-{len(campaign.rounds) + 1}-{i:02}",
            purpose=row["purpose"],
            asked={name: row[name] for name in space.varied} | (fixed[0] if space.fixed else {}),
            expected={n: v for n, v in row.items() if n not in ("purpose", *space.named)},
        )
        for i, row in enumerate(rows, start=1)
    ]

"""Starting a campaign, and checking its space against its tasks before any model exists."""

from pathlib import Path
from typing import Any

from catalode.campaign.state import Campaign
from catalode.db.database import Database
from catalode.db.reader import ReadSession
from catalode.db.tasks.compile_features import freeze
from catalode.db.tasks.take_snapshot import take_snapshot
from catalode.errors import CatalodeError, unknown
from catalode.ingest.install_collection import ensure
from catalode.ml.recipe import ModelChoice, Recipe
from catalode.ml.search.objectives import Objectives
from catalode.ml.search.problem import Problem
from catalode.ml.search.screening import STRATEGIES
from catalode.ml.search.space import binding
from catalode.ml.search.space.definition import Space, SpaceLike
from catalode.ml.training.train import FEWEST_ROWS
from catalode.schema.base import read_text
from catalode.schema.collection_folder import built_in, built_in_names
from catalode.util.sql_sandbox import quote
from catalode.validation.sql_expressions import mentioned

DESIGN = "design"


def start(
    database: Database,
    name: str,
    tasks: list[str],
    space: SpaceLike,
    strategy: str,
    model: ModelChoice,
    seed: int,
) -> Campaign:
    check_strategy(strategy)
    content: dict[str, Any] = {"name": name, "tasks": tasks, "space": space_text(space)}
    content |= {"strategy": strategy, "model": _model_settings(model), "seed": seed}

    def commit(dry_run: bool) -> Campaign:
        with database.write("campaign", dry_run=dry_run) as tx:
            if name in tx.definitions("campaign"):
                raise CatalodeError(f"There is a campaign {name} already. Choose another name.")
            if not any(tasks[0] in each.tasks for each in tx.collections().values()):
                for owner in (
                    it for it in built_in_names() if tasks[0] in built_in(it).collection.tasks
                ):
                    ensure(tx, owner)
            owners = {tx.collection_of_task(task).name for task in tasks}
            if len(owners) > 1:
                raise CatalodeError("A campaign's tasks must all belong to one collection.")
            campaign = Campaign.from_dict(content | {"collection": owners.pop()}, "The campaign")
            searched = searched_space(tx, campaign)
            if learnable(tx, campaign):
                Problem.checked(searched, [take_snapshot(tx, task) for task in tasks])
            campaign.save(tx)
            tx.detail = f"{name}: started on {', '.join(tasks)}"
        return campaign

    if not database.exists:  # A refusal must not leave an empty store behind.
        commit(dry_run=True)
    return commit(dry_run=False)


def learnable(reader: ReadSession, campaign: Campaign) -> bool:
    tasks = reader.collection(campaign.collection).tasks
    return all(
        reader.value(
            f"SELECT count(*) >= ? AND count(DISTINCT {quote(tasks[task].target)}) > 1 "
            f"FROM {task}_rows WHERE excluded IS NULL",
            FEWEST_ROWS,
        )
        for task in campaign.tasks
    )


def check_strategy(strategy: str) -> None:
    if strategy not in (*STRATEGIES, DESIGN):
        raise unknown("strategy", strategy, (*STRATEGIES, DESIGN))


def space_text(space: SpaceLike) -> str:
    loaded = Space.load(space)
    return read_text(space) if isinstance(space, str | Path) else loaded.to_toml()


def searched_space(reader: ReadSession, campaign: Campaign) -> Space:
    """The campaign's space, less the fixed conditions that are for the lab's sheet alone."""
    space, collection = campaign.current_space(), reader.collection(campaign.collection)
    tasks = [freeze(reader, task) for task in campaign.tasks]
    binding.fields_of(space, collection.columns)
    if derived := [
        n for n in (*space.varied, *space.fixed, *space.swept) if n not in collection.given
    ]:
        raise CatalodeError(
            f"{derived[0]} is computed, so a lab cannot set it. Name what it rests on."
        )
    read = {*binding.read_by(tasks), *mentioned(space.all_sql, space.fixed)}
    space = space.model_copy(update={"fixed": {n: v for n, v in space.fixed.items() if n in read}})
    binding.check_read(space, tasks)
    Objectives.of(space, [task.target.name for task in tasks])
    return space


def _model_settings(model: ModelChoice) -> dict[str, Any] | str | None:
    """The choice of model in a form that needs no file."""
    if isinstance(model, Path) or (isinstance(model, str) and model.endswith(".toml")):
        model = Recipe.from_file(model)
    Recipe().choose(model)
    return model.model_dump(exclude_unset=True) if isinstance(model, Recipe) else model
